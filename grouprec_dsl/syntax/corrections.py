"""Hints that show a statement as it should have been written."""

from typing import NamedTuple

from grouprec_dsl.diagnostics import Span
from grouprec_dsl.syntax.tokens import scan

_CONTEXT = 80


class Edit(NamedTuple):
    """Puts `text` in place of the source's characters `start` to `end`."""

    start: int
    end: int
    text: str

    def applied_to(self, statement: Span) -> str:
        source = statement.source.text
        return source[statement.start : self.start] + self.text + source[self.end : statement.end]


def write(statement: Span, *alternatives: Edit) -> str:
    return "write " + " or ".join(f"`{_corrected(statement, edit)}`" for edit in alternatives)


def _corrected(statement: Span, edit: Edit) -> str:
    """The edited statement on one line. Of a long one, only the part near the edit."""
    text = edit.applied_to(statement)
    first = edit.start - statement.start - _CONTEXT
    last = edit.start - statement.start + min(len(edit.text), _CONTEXT) + _CONTEXT
    line, end = "… " if first > 0 else "", None
    for token in scan(text[:last]):
        if token.start >= first and token.kind not in ("comment", "newline"):
            line += token.text if end in (None, token.start) else f" {token.text}"
            end = token.end
    return line + (" …" if last < len(text) else "")
