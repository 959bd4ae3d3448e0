"""Places in users' text, what is wrong there, and the error that carries it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Literal

_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True, slots=True)
class Source:
    """A named text: a .grc file, a typed line, or one cell of a table."""

    name: str
    text: str = field(default="", repr=False)
    row: int | None = None
    """For a place in a table: the row, as a spreadsheet numbers it."""
    header: str | None = None
    """For a place in a table: the column."""

    @property
    def span(self) -> "Span":
        return Span(self, 0, len(self.text))


@dataclass(frozen=True, slots=True)
class Span:
    """The characters `start` to `end` of a source. Lines and columns count from 1."""

    source: Source
    start: int
    end: int

    @property
    def file(self) -> str:
        return self.source.name

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        """The line of a text, or the row of a table."""
        return self.source.row or self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def source_line(self) -> str:
        """The whole line on which the span starts."""
        return self.source.text[self.start - self.column + 1 :].partition("\n")[0].rstrip("\r")

    def __str__(self) -> str:
        source = self.source
        if source.row is None and source.header is None:
            return f"{source.name}:{self.line}:{self.column}" if source.text else source.name
        row = f", row {source.row}" if source.row else ""
        return source.name + row + (f", column {source.header}" if source.header else "")


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One thing to tell the author, as plain data."""

    span: Span
    message: str
    hint: str | None = None
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        return f"{self.span}: {self.severity}: {self.message}" + (f"\n  hint: {self.hint}" if self.hint else "")


class GrcError(Exception):
    """Bad input. `diagnostics` names each place and cause."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def error(span: Span, message: str, hint: str | None = None) -> GrcError:
    return GrcError(Diagnostic(span, message, hint))


def warning(span: Span, message: str, hint: str | None = None) -> Diagnostic:
    return Diagnostic(span, message, hint, "warning")


def did_you_mean(word: str, choices: Iterable[str], quote: str = "`") -> str | None:
    """The choice that is spelled most like the word, or else one that has it among its words."""
    word, spellings = word.casefold(), {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word, spellings, n=1) or [each for each in spellings if word in _WORD.findall(each)]
    return f"did you mean {quote}{spellings[close[0]]}{quote}?" if close else None


def first_of(shown: Sequence[str], total: int) -> str:
    """The head of a list, and how long the rest is."""
    return ", ".join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")
