"""Cuts a text into statements and blocks without parsing them, so that each can fail on its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from grouprec_dsl.syntax.tokens import Token

BRACKETS = {"(": ")", "[": "]"}
_ONLY_START_STATEMENTS = {"choose", "include", "prefer", "maximize", "maximise", "minimize", "minimise"}


@dataclass
class Piece:
    """One statement's tokens, without comments and line ends. A block's run up to its `{`, and it has a body."""

    tokens: list[Token]
    body: list["Piece"] = field(default_factory=list)
    closing_brace: Token | None = None

    @property
    def opens_block(self) -> bool:
        return self.tokens[-1].text == "{"

    @property
    def opens_item(self) -> bool:
        return self.opens_block and self.tokens[0].text.lower() == "item"


def outline(tokens: Sequence[Token], *, unfinished: bool = False) -> list[Piece]:
    """The top-level statements. In an `unfinished` text, brackets still open at the end may yet be closed."""
    top: list[Piece] = []
    open_blocks: list[Piece] = []
    for run in _runs(tokens, unfinished):
        if run[0].text == "}" and open_blocks:
            open_blocks.pop().closing_brace = run[0]
            continue
        piece = Piece(run)
        (open_blocks[-1].body if open_blocks else top).append(piece)
        if piece.opens_block:
            open_blocks.append(piece)
    return top


def carries_on(tokens: Sequence[Token]) -> bool:
    """Whether a line end after these tokens leaves the statement open: after a comma, `and` or `or`."""
    if tokens[-1].text.lower() not in ("and", "or"):
        return tokens[-1].text == ","
    # With no operand before it, as in `votes > or`, the word is a column.
    return len(tokens) > 1 and (tokens[-2].kind != "sign" or tokens[-2].text in ")]%")


def unclosed_brackets(tokens: Sequence[Token]) -> tuple[list[Token], list[Token]]:
    """Those that a later statement cuts off, and those still open at the end."""
    cut_off: list[Token] = []
    still_open: list[Token] = []
    starts_line = True
    for token in tokens:
        if token.text in BRACKETS:
            still_open.append(token)
        elif still_open and token.text in ")]":
            still_open.pop()
        elif token.text in "{};" or (starts_line and token.text.lower() in _ONLY_START_STATEMENTS):
            cut_off += still_open
            still_open = []
        starts_line = token.kind == "newline"
    return cut_off, still_open


def _runs(tokens: Sequence[Token], unfinished: bool) -> Iterator[list[Token]]:
    cut_off, still_open = unclosed_brackets(tokens)
    # A bracket that is never closed must not swallow the statements after it.
    ignored = set(cut_off if unfinished else cut_off + still_open)
    run: list[Token] = []
    depth = 0
    ended = False
    for token in tokens:
        if token.kind == "newline":
            ended = ended or (bool(run) and depth == 0 and not carries_on(run))
        elif token.kind != "comment":
            if token.text in ";}" or (ended and token.text != "{"):
                if run:
                    yield run
                run, depth = [], 0
            ended = False
            if token.text != ";":
                run.append(token)
            if token.text in "{}":
                yield run
                run, depth = [], 0
            elif token.text in BRACKETS and token not in ignored:
                depth += 1
            elif depth and token.text in ")]":
                depth -= 1
    if run:
        yield run
