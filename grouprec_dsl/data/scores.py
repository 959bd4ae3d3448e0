"""Scores that a file lists, one row for each user and item."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl

from grouprec_dsl.data.columns import Cells, single
from grouprec_dsl.data.keys import Keys, comparable, ends_in_id, referring_column, unmatched
from grouprec_dsl.data.strings import first, places, quoted
from grouprec_dsl.data.table import Table
from grouprec_dsl.data.vectors import Floats, Kind, Mask, Rows
from grouprec_dsl.diagnostics import Diagnostic, Source, error


@dataclass(frozen=True, eq=False)
class ItemScores:
    values: Floats
    """One for each user; NaN where there is none."""
    predicted: Mask | None = None


class Scores(Protocol):
    rmse: float | None
    mean_rmse: float | None

    @property
    def similarity(self) -> Callable[[Rows, Rows], Floats] | None:
        """None unless the scores come from ratings, as are the two errors above."""

    @property
    def item_keys(self) -> tuple[str, ...]:
        """Empty if the file has no item column."""

    @property
    def warnings(self) -> tuple[Diagnostic, ...]: ...

    def for_item(self, key: str | None) -> ItemScores:
        """Every user's score for an item. The key may be None unless the file has several items."""


class ListedScores:
    """Each (rater, item, value) of a file once, sorted by item and rater.

    A rater is a row of the user table, or a higher number for someone who is not in it. `noun` is `score` or
    `rating`.
    """

    rmse: float | None = None
    mean_rmse: float | None = None
    similarity = None

    def __init__(self, table: Table, users: Table, items: Table | None, noun: str) -> None:
        user_column, item_column, value_column = _choose_columns(table, users, items, noun)
        values = value_column.vector(Kind.NUMBER).data
        rows = np.flatnonzero(~np.isnan(values))
        user_keys = _keys_in(user_column, rows)
        raters = users.rows_of(user_keys)
        strangers = np.flatnonzero(raters < 0)
        raters[strangers] = len(users) + _numbered(user_keys.gather(strangers), users.index.case_matters)[0]
        item_numbers, item_keys = np.zeros(len(rows), np.intp), pl.Series(dtype=pl.String)
        if item_column is not None:
            case_matters = items is not None and items.index.case_matters
            item_numbers, item_keys = _numbered(_keys_in(item_column, rows), case_matters)
        kept = _once_each(item_numbers * (raters.max(initial=0) + 1) + raters, rows, value_column)

        self.name = table.name
        self.user_count = len(users)
        self.raters: Rows = raters[kept]
        self.items: Rows = item_numbers[kept]
        self.values: Floats = values[rows[kept]]
        self.item_keys: tuple[str, ...] = tuple(item_keys.to_list())
        self._item_index = Keys(item_keys)
        unknown = unmatched(user_column, rows[strangers], f'these users are not in "{users.name}"')
        if items is not None and item_column is not None:
            uncatalogued = rows[items.rows_of(item_keys)[item_numbers] < 0]
            unknown += unmatched(item_column, uncatalogued, f'these items are not in "{items.name}"')
            if items.index.column is not None:
                unscored = np.flatnonzero(self._item_index.rows_of(items.index.text) < 0)
                unknown += unmatched(items.index.column, unscored, f'these items have no {noun} in "{table.name}"')
        self.warnings = (*table.warnings, *unknown)

    def item_number(self, key: str | None) -> int:
        """The item's place in `item_keys`, or -1."""
        if key is not None and self.item_keys:
            return int(self._item_index.rows_of([key])[0])
        if len(self.item_keys) > 1:
            message = f"this file covers {len(self.item_keys):,} items, and none is chosen"
            raise error(Source(self.name).span, message, f'add `for "{self.item_keys[0]}"` to `choose`')
        return 0

    def for_item(self, key: str | None) -> ItemScores:
        number = self.item_number(key)
        start, end = np.searchsorted(self.items, [number, number + 1])
        raters, values = self.raters[start:end], np.full(self.user_count, np.nan)
        is_user = raters < self.user_count
        values[raters[is_user]] = self.values[start:end][is_user]
        return ItemScores(values)


def listed_scores(table: Table, users: Table, items: Table | None = None) -> Scores:
    """The scores in `table`. A catalogue, if given, says what the item column is called and whether case matters."""
    return ListedScores(table, users, items, "score")


def _choose_columns(table: Table, users: Table, items: Table | None, noun: str) -> tuple[Cells, Cells | None, Cells]:
    """The user, item and score columns: those that are named so, and the others in that order."""
    names = table.names
    user = referring_column(names, "user", users.key_name)
    value = next((names.index(name) for name in (noun, f"{noun}s", "score", "rating") if name in names), None)
    others = ["" if place in (user, value) else name for place, name in enumerate(names)]
    item = referring_column(others, "item", None if items is None else items.key_name)
    free = [place for place in range(len(names)) if place not in (user, item, value)]
    if user is None and free:
        user = free.pop(0)
    if item is None and user is not None and len(free) > (value is None):
        # A row number before the user, or a comment after the score, is not the item.
        between = [place for place in free if user < place < (len(names) if value is None else value)]
        item = next(iter([place for place in free if ends_in_id(table.headers[place])] + between), None)
    if value is None:
        value = next((place for place in free if place != item and names[place] != "id"), None)
    if user is None or value is None:
        hint = f"give it the columns user, item (if there are several) and {noun}"
        raise error(Source(table.name).span, f"there is no {'user' if user is None else noun} column", hint)

    def column(place: int) -> Cells:
        return single(table.sheet.named(names[place]))

    return column(user), None if item is None else column(item), column(value)


def _keys_in(column: Cells, rows: Rows) -> pl.Series:
    keys = column.trimmed().gather(rows)
    if (blank := first(keys.is_null())) is not None:
        raise error(column.place(rows[blank]).span, "this cell is blank, but its row has a score")
    return keys


def _numbered(keys: pl.Series, case_matters: bool) -> tuple[Rows, pl.Series]:
    """A number for each key, and a spelling for each number. Sorting makes them independent of the rows' order."""
    alike = comparable(keys, case_matters)
    firsts = alike.arg_unique()
    firsts = firsts.gather(alike.gather(firsts).arg_sort())
    return places(alike, alike.gather(firsts)), keys.gather(firsts)


def _once_each(pairs: Rows, rows: Rows, column: Cells) -> Rows:
    """The first place of each pair, in the order of the pairs. Its repeats must agree with it."""
    _, firsts, pair_of = np.unique(pairs, return_index=True, return_inverse=True)
    values, earlier = column.vector(Kind.NUMBER).data, rows[firsts[pair_of]]
    if len(clashes := np.flatnonzero(values[rows] != values[earlier])):
        here, there = column.place(rows[clashes[0]]), column.place(earlier[clashes[0]])
        message = f"{quoted(here.text)} contradicts {quoted(there.text)} in row {there.row}, for the same user and item"
        raise error(here.span, message, "keep one of the two rows")
    return firsts
