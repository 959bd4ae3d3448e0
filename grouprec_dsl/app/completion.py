"""Completion for the REPL and the editor: the parser says what kinds of thing fit, and the data says which."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from grouprec_dsl.names import column_name
from grouprec_dsl.syntax.completion import Expected, expected_at
from grouprec_dsl.syntax.printer import quote, quote_name
from grouprec_dsl.syntax.tokens import CLOSING_QUOTES
from grouprec_dsl.workspace.suggestions import Suggestions

Sort: TypeAlias = Literal["value", "user", "item", "column", "attribute", "keyword"]


@dataclass(frozen=True)
class Candidate:
    text: str
    sort: Sort
    before: int
    """How many characters it replaces before the cursor."""
    after: int
    """And after it: a closing quote that is there already."""


def complete(before: str, after: str, data: Suggestions) -> list[Candidate]:
    """What fits between two texts, the likeliest first."""
    expected = expected_at(before)
    closers = CLOSING_QUOTES.get(expected.partial[:1], "")
    start = expected.partial[1:] if closers else expected.partial
    closed = bool(after) and after[0] in closers
    sorts: dict[str, Sort] = {}
    for text, sort in _fitting(expected, start, bool(closers), data):
        sorts.setdefault(text, sort)
    return [Candidate(text, sort, len(expected.partial), closed) for text, sort in sorts.items()]


def _fitting(expected: Expected, start: str, quoted: bool, data: Suggestions) -> Iterator[tuple[str, Sort]]:
    if expected.values_of:
        values = data.values(expected.values_of, start)
        yield from ((value, "value") for value in values if value.startswith('"') or not quoted)
    if expected.user_key:
        yield from ((quote(key), "user") for key in data.user_keys(start) if quoted or not expected.keywords)
    if expected.item_key:
        yield from ((quote(key), "item") for key in data.item_keys(start))
    word = column_name(start)
    if expected.user_column:
        yield from ((quote_name(each), "column") for each in _with_part(data.columns, word))
    if expected.item_attribute:
        yield from ((quote_name(each), "attribute") for each in _with_part(data.attributes, word))
    yield from ((keyword, "keyword") for keyword in sorted(expected.keywords) if keyword.startswith(word))


def _with_part(names: list[str], start: str) -> list[str]:
    """`date` finds `start_date` too, after the names that begin with it."""
    found = (each for each in names if each and f"_{start}" in f"_{each}")
    return sorted(found, key=lambda each: not each.startswith(start))
