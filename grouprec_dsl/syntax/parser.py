"""Text to AST. Statements are parsed one at a time, so one run finds the errors of all."""

import re
from dataclasses import replace
from typing import Any

from lark import UnexpectedInput

from grouprec_dsl.diagnostics import Diagnostic, GrcError, Source, Span, error
from grouprec_dsl.syntax import nodes
from grouprec_dsl.syntax.builder import Builder, too_deep
from grouprec_dsl.syntax.explanations import explain
from grouprec_dsl.syntax.grammar import Start, failure_position, lark_parser
from grouprec_dsl.syntax.limits import MAX_CHARACTERS, MAX_DEPTH, MAX_ERRORS
from grouprec_dsl.syntax.misfit import Misfit
from grouprec_dsl.syntax.outline import Piece, carries_on, outline, unclosed_brackets
from grouprec_dsl.syntax.tokens import Token, scan, span_of

# No rule of the grammar holds more than this many symbols on the parser's stack for one level of nesting.
_SYMBOLS_PER_LEVEL = 8


def parse(text: str | Source) -> nodes.Program:
    """The AST of a text. Raises a `GrcError` that holds all of its errors."""
    program, errors = parse_recovering(_as_source(text))
    if errors:
        raise GrcError(*errors)
    return program


def parse_recovering(source: Source) -> tuple[nodes.Program, list[Diagnostic]]:
    """The statements that parse, and the errors of those that do not."""
    reader = _Reader(_as_source(source))
    try:
        for piece in outline(_tokens(reader.source)):
            reader.read(piece)
    except GrcError as refusal:
        reader.errors += refusal.diagnostics
    return nodes.Program(tuple(reader.statements), span=reader.source.span), reader.errors


def parse_expression(text: str | Source) -> nodes.Expression:
    source = _as_source(text)
    tokens = [token for token in _tokens(source) if token.kind not in ("comment", "newline")]
    if not tokens:
        raise error(source.span, "expected a value or a condition, but found nothing")
    expression: nodes.Expression = _parse(source, tokens, "expression")
    return expression


def is_incomplete(text: str) -> bool:
    """Whether the last statement goes on: a bracket or block is open, or it ends in `and`, `or` or a comma."""
    tokens = list(scan(text))
    pieces = outline(tokens, unfinished=True)
    if not pieces or any(token.kind == "unclosed" for token in tokens):
        return False
    last = pieces[-1]
    if last.opens_block:
        return last.closing_brace is None
    ended = any(token.text == ";" and token.start > last.tokens[-1].start for token in tokens)
    return not ended and (carries_on(last.tokens) or bool(unclosed_brackets(tokens)[1]))


def _as_source(text: str | Source) -> Source:
    source = Source("<text>", text) if isinstance(text, str) else text
    # Spans count lines by line feeds. The swap moves no character.
    return replace(source, text=re.sub(r"\r(?!\n)", "\n", source.text)) if "\r" in source.text else source


def _tokens(source: Source) -> list[Token]:
    if len(source.text) > MAX_CHARACTERS:
        message = f"this text has {len(source.text):,} characters, and the limit is {MAX_CHARACTERS:,}"
        raise error(Span(source, 0, 0), message, "many users' own constraints can go in a `constraints` column")
    tokens = []
    depth = 0
    for token in scan(source.text):
        tokens.append(token)
        if token.kind == "sign":
            depth = max(depth + (token.text in "([{") - (token.text in ")]}"), 0)
            # Each faulty statement may leave a bracket open. Past that, the rest is not worth scanning.
            if depth > MAX_DEPTH + MAX_ERRORS:
                raise too_deep(span_of(source, [token]))
    return tokens


def _parse(source: Source, tokens: list[Token], start: Start) -> Any:
    span = span_of(source, tokens)
    parser = lark_parser().parse_interactive(span.text, start)
    try:
        for _ in parser.iter_parse():
            if len(parser.parser_state.state_stack) > MAX_DEPTH * _SYMBOLS_PER_LEVEL:
                raise too_deep(span)
        tree = parser.feed_eof()  # type: ignore[no-untyped-call]
    except UnexpectedInput as failure:
        raise explain(Misfit(span, tokens, span.start + failure_position(failure, span.text), start)) from None
    return Builder(span).build(tree)


class _Reader:
    """Gathers a text's statements and errors. It raises only to give up on the rest of the text."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.statements: list[nodes.Statement] = []
        self.errors: list[Diagnostic] = []

    def read(self, piece: Piece) -> None:
        statement = self._attempt(piece, "statement")
        if piece.opens_block:
            statement = self._block(statement, piece)
        if statement:
            self.statements.append(statement)

    def _block(self, head: nodes.Item | nodes.Block | None, piece: Piece) -> nodes.Statement | None:
        if piece.closing_brace is None:
            self._unclosed(piece)
            return None
        body = tuple(filter(None, (self._member(inner, piece) for inner in piece.body)))
        span = span_of(self.source, [*piece.tokens, piece.closing_brace])
        if isinstance(head, nodes.Item):
            return replace(head, attributes=body, span=span)
        return head and replace(head, constraints=body, span=span)

    def _unclosed(self, block: Piece) -> None:
        """Of what follows, keeps what cannot have been meant for the block. Whose the constraints are is unknown."""
        self._report(error(span_of(self.source, block.tokens[-1:]), "this `{` is never closed", "add a `}`"))
        for piece in block.body:
            if piece.opens_block:
                self.read(piece)
            elif isinstance(statement := self._attempt(piece, "statement"), nodes.SetUp):
                self.statements.append(statement)

    def _member(self, piece: Piece, block: Piece) -> Any:
        if piece.opens_block:
            span = span_of(self.source, piece.tokens)
            self._report(error(span, "a block cannot hold another block", "move it below the `}` of the outer one"))
            return None
        member = self._attempt(piece, "attribute" if block.opens_item else "statement")
        if isinstance(member, nodes.SetUp):
            message = f"`{piece.tokens[0].text}` sets up the whole problem, and a user's block takes only constraints"
            self._report(error(member.span, message, "move it out of the block"))
            return None
        return member

    def _attempt(self, piece: Piece, start: Start) -> Any:
        try:
            return _parse(self.source, piece.tokens, start)
        except GrcError as failure:
            self._report(failure)
            return None

    def _report(self, failure: GrcError) -> None:
        if len(self.errors) == MAX_ERRORS:
            raise error(failure.diagnostics[0].span, f"there are over {MAX_ERRORS} errors, so the rest was not read")
        self.errors += failure.diagnostics
