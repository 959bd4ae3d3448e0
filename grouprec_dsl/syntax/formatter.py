"""One canonical layout for a text: the printer's, with the author's comments and blank lines put back."""

from collections import defaultdict, deque
from collections.abc import Sequence

from grouprec_dsl.diagnostics import Source
from grouprec_dsl.syntax import nodes
from grouprec_dsl.syntax.outline import BRACKETS, Piece, carries_on, outline
from grouprec_dsl.syntax.parser import parse
from grouprec_dsl.syntax.printer import INDENT, body, heading
from grouprec_dsl.syntax.tokens import Token, scan

WIDTH = 100


def format_source(source: Source) -> str:
    """Raises `GrcError` if the text does not parse."""
    program = parse(source)
    text = program.span.text
    tokens = list(scan(text))
    layout = _Layout(text, [token for token in tokens if token.kind == "comment"])
    layout.statements(program.statements, outline(tokens), "", len(text))
    return "".join(line + "\n" for line in layout.lines)


class _Layout:
    def __init__(self, text: str, comments: list[Token]) -> None:
        self.text = text
        self.comments = deque(comments)
        self.lines: list[str] = []
        self.position = 0
        """How far into the text has been laid out."""
        self.at_top = True
        """Whether nothing is written yet in this block, or in the text."""

    def statements(self, statements: Sequence[nodes.Node], pieces: Sequence[Piece], indent: str, end: int) -> None:
        for statement, piece in zip(statements, pieces, strict=True):
            self._comments_before(piece.tokens[0].start, indent)
            self._keep_blank_line(piece.tokens[0].start)
            if isinstance(statement, nodes.Item | nodes.Block):
                self._block(statement, piece)
            else:
                self._statement(str(statement), piece.tokens, indent, indent)
        self._comments_before(end, indent)

    def _block(self, block: nodes.Item | nodes.Block, piece: Piece) -> None:
        opening = heading(block) + " {"
        self._statement(opening, piece.tokens, "", INDENT)
        self.at_top = True
        self.statements(body(block), piece.body, INDENT, block.span.end)
        self.lines.append("}")
        self.position, self.at_top = block.span.end, False
        # A short block that came out with no comments goes on one line.
        if len(piece.body) < 2 and len(str(block)) <= WIDTH:
            bare = [opening, *(INDENT + str(member) for member in body(block)), "}"]
            if self.lines[-len(bare) :] == bare:
                self.lines[-len(bare) :] = [str(block)]

    def _statement(self, printed: str, typed: list[Token], indent: str, next_indent: str) -> None:
        """Breaks lines only where a statement carries on: when one is too long, and to keep a comment in its place."""
        parts = _parts(printed)
        notes = self._inner_comments(typed, len(parts))
        self.lines += [indent + comment.text.rstrip() for comment in notes[-1]]
        self.lines.append(indent + parts[0])
        hanging = indent + 2 * INDENT
        for index, part in enumerate(parts[1:]):
            for comment in notes[index]:
                self._comment(comment, hanging)
            if notes[index] or len(f"{self.lines[-1]} {part}") > WIDTH:
                self.lines.append(hanging + part)
            else:
                self.lines[-1] += f" {part}"
        for comment in notes[len(parts) - 1]:
            self._comment(comment, next_indent)
        self.position = typed[-1].end

    def _inner_comments(self, typed: list[Token], part_count: int) -> dict[int, list[Token]]:
        """The comments within a statement, by the part that they follow. Those under -1 go above the statement."""
        notes: dict[int, list[Token]] = defaultdict(list)
        part = 0
        for index, token in enumerate(typed[:-1]):
            ends_part = _ends_part(typed, index)
            while self.comments and self.comments[0].start < typed[index + 1].start:
                opens = part == 0 and token.text in BRACKETS and not notes[0]
                notes[-1 if opens else min(part, part_count - 1)].append(self.comments.popleft())
            part += ends_part
        return notes

    def _comments_before(self, end: int, indent: str) -> None:
        while self.comments and self.comments[0].start < end:
            comment = self.comments.popleft()
            if not self._trails(comment):
                self._keep_blank_line(comment.start)
            self._comment(comment, indent)
            self.position = comment.end

    def _comment(self, comment: Token, indent: str) -> None:
        if self._trails(comment) and not any(token.kind == "comment" for token in scan(self.lines[-1])):
            self.lines[-1] += f"  {comment.text.rstrip()}"
        else:
            self.lines.append(indent + comment.text.rstrip())
            self.at_top = False

    def _trails(self, comment: Token) -> bool:
        before = self.text[self.text.rfind("\n", 0, comment.start) + 1 : comment.start]
        return any(token.text != ";" for token in scan(before))

    def _keep_blank_line(self, start: int) -> None:
        if not self.at_top and self.text.count("\n", self.position, start) > 1:
            self.lines.append("")
        self.at_top = False


def _parts(printed: str) -> list[str]:
    """A statement, cut after each comma, `and` and `or`."""
    tokens = list(scan(printed))
    cuts = [token.end for index, token in enumerate(tokens) if _ends_part(tokens, index)]
    return [printed[start:end].strip() for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def _ends_part(tokens: list[Token], index: int) -> bool:
    return carries_on(tokens[max(index - 1, 0) : index + 1])
