"""The names and values that the data offers to complete a word with, written as the language writes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from grouprec_dsl.compiler.scope import Columns, Environment
from grouprec_dsl.data.vectors import Kind, Vector
from grouprec_dsl.diagnostics import GrcError
from grouprec_dsl.names import column_name
from grouprec_dsl.syntax import nodes
from grouprec_dsl.workspace.summaries import tally

if TYPE_CHECKING:
    import polars as pl

MOST_SUGGESTIONS = 50
MOST_NUMBERS = 12
"""A column with more distinct numbers or dates than this is a scale, and not a choice."""

_words: "WeakKeyDictionary[Vector, pl.Series]" = WeakKeyDictionary()


@dataclass(frozen=True)
class Suggestions:
    """Never raises: what cannot be read offers nothing."""

    environment: Environment
    catalogue_keys: Sequence[str]

    @property
    def columns(self) -> list[str]:
        return self.environment.users.names

    @property
    def attributes(self) -> list[str]:
        return self._items.names

    def user_keys(self, start: str) -> list[str]:
        table = self.environment.users.table
        return [] if table is None else _with_word(table.index.text, start)

    def item_keys(self, start: str) -> list[str]:
        return _with_word(self._item_keys, start)

    def values(self, column: nodes.Column | nodes.MyColumn | nodes.ItemAttribute, start: str) -> list[str]:
        """Literals for a column's commonest values."""
        columns = self._items if isinstance(column, nodes.ItemAttribute) else self.environment.users
        name, table = column_name(column.name), columns.table
        if table is not None and name == column_name(table.key_name or "") and name not in columns.derived:
            return [str(nodes.Text(key)) for key in _with_word(table.index.text, start)]
        try:
            vector = columns.vector(name)
        except GrcError:
            return []
        if vector is None:
            return []
        if vector not in _words:
            _words[vector] = _distinct_words(vector)
        found = _with_word(_words[vector], start)
        return [str(nodes.Text(word)) for word in found] if vector.kind is Kind.TEXT else found

    @property
    def _items(self) -> Columns:
        return replace(self.environment.item or Columns(), row=None)

    @cached_property
    def _item_keys(self) -> "pl.Series":
        return _series(self.catalogue_keys)


def _distinct_words(vector: Vector) -> "pl.Series":
    values, _ = tally(vector)
    if vector.kind is Kind.TEXT:
        return _series(values.vocabulary.words).gather(values.data)
    places = values.data.argsort().tolist() if len(values) <= MOST_NUMBERS else []
    return _series([str(values.value(place)).lower() for place in places])


def _series(words: Sequence[str]) -> "pl.Series":
    import polars as pl

    return pl.Series(words, dtype=pl.String)


def _with_word(texts: "pl.Series", start: str) -> list[str]:
    """The first texts in which a word begins with `start`. One with a line break has no literal."""
    import polars as pl

    found = texts.filter(texts.str.contains(rf"(?i)(?:^|\s){pl.escape_regex(start)}")) if start else texts
    return [text for text in found.head(MOST_SUGGESTIONS) if "\n" not in text and "\r" not in text]
