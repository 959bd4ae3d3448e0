"""Which column names the rows, and which row a key names."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from grouprec_dsl.data.columns import Cells, Column, Sheet, single
from grouprec_dsl.data.strings import PADDING, beyond_ascii, first, folded, places, quoted, trimmed
from grouprec_dsl.data.vectors import Rows
from grouprec_dsl.diagnostics import Diagnostic, GrcError, Span, did_you_mean, error, first_of, warning
from grouprec_dsl.names import as_typed, column_name, fold

Role: TypeAlias = Literal["users", "items", "scores", "ratings"]

_NAMING_COLUMNS = {"users": ("user", "name"), "items": ("item", "title", "name")}
_MANY_KEYS = 10_000


class Keys:
    """The keys of a table. They match in any case, unless two of them differ only by case."""

    def __init__(self, text: pl.Series, column: Cells | None = None) -> None:
        self.text = text
        self.column = column
        self._keys_sought = 0

    @cached_property
    def case_matters(self) -> bool:
        return not _all_differ(folded(self.text))

    @cached_property
    def compared(self) -> pl.Series:
        return comparable(self.text, self.case_matters)

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return dict(zip(self.compared.to_list(), range(len(self.text)), strict=True))

    def first_fault(self) -> int | None:
        """The first row whose key is blank or repeated."""
        if not self.text.has_nulls() and not self.case_matters:
            return None
        return first(self.text.is_null() | ~self.compared.is_first_distinct())

    def rows_of(self, keys: Sequence[str] | pl.Series) -> Rows:
        if isinstance(keys, pl.Series) or len(keys) > _MANY_KEYS:
            wanted = comparable(trimmed(pl.Series(keys, dtype=pl.String)), self.case_matters)
            return places(wanted, self.compared)
        normal = as_typed if self.case_matters else fold
        # A dict answers at once, but building it costs as much as a hundred scans.
        self._keys_sought += len(keys)
        scans = self._keys_sought < 100 and len(self.text) > _MANY_KEYS
        find = self.compared.index_of if scans else self._row_of.get
        rows = [find(normal(key.strip(PADDING))) for key in keys]
        return np.array([-1 if row is None else row for row in rows], np.intp)


def comparable(keys: pl.Series, case_matters: bool) -> pl.Series:
    return beyond_ascii(keys, as_typed) if case_matters else folded(keys)


def _all_differ(keys: pl.Series) -> bool:
    hashes = np.sort(keys.hash().to_numpy())
    return bool((hashes[1:] != hashes[:-1]).all()) or keys.n_unique() == len(keys)


def choose_keys(sheet: Sheet, role: Role, stated: str | None, span: Span) -> Keys:
    if stated is not None:
        if column_name(stated) not in sheet.names:
            message = f'"{sheet.name}" has no column `{stated}` to be its key'
            raise error(span, message, did_you_mean(stated, sheet.names))
        return _required(single(sheet.named(column_name(stated))))
    if role in _NAMING_COLUMNS:
        if "id" in sheet.names:
            return _required(single(sheet.named("id")))
        candidates = [column for column in sheet.columns if ends_in_id(column.header)]
        for column in candidates + _naming_columns(sheet, role):
            if isinstance(column, Cells) and (keys := Keys(column.trimmed(), column)).first_fault() is None:
                return keys
    return Keys(pl.int_range(1, len(sheet) + 1, eager=True).cast(pl.String))


def why_row_numbers(sheet: Sheet, role: Role) -> list[Diagnostic]:
    """For a table with no key: what is wrong with the column that a reader would take for it."""
    for column in _naming_columns(sheet, role):
        if isinstance(column, Cells) and (fault := _fault(Keys(column.trimmed(), column), column)):
            return [warning(fault.span, f"{fault.message}, so the keys are row numbers", fault.hint)]
    return []


def _naming_columns(sheet: Sheet, role: Role) -> list[Column]:
    return [sheet.columns[sheet.names.index(name)] for name in _NAMING_COLUMNS.get(role, ()) if name in sheet.names]


def _required(column: Cells) -> Keys:
    keys = Keys(column.trimmed(), column)
    if fault := _fault(keys, column):
        raise GrcError(fault)
    return keys


def _fault(keys: Keys, column: Cells) -> Diagnostic | None:
    if (row := keys.first_fault()) is None:
        return None
    hint = "give each row a key of its own, or name another column after the file, as in `key email`"
    if (key := keys.text[row]) is None:
        return Diagnostic(column.place(row).span, "this row has no key", hint)
    earlier = column.row_numbers[first(keys.compared == keys.compared[row])]
    return Diagnostic(column.place(row).span, f"the key {quoted(key)} is also in row {earlier}", hint)


def ends_in_id(header: str) -> bool:
    """True of `user_id`, `placeID` and `USERID`, but not of `paid`."""
    return bool(re.search(r"[a-z]I[Dd]$|(?i:(?:[\W_]|user|item|place|movie|product|member|customer)id$)", header))


def referring_column(names: Sequence[str], noun: str, key_name: str | None) -> int | None:
    """Which column of another file holds a table's keys, going by name. `noun` is `user` or `item`."""
    own = [] if key_name is None else [column_name(key_name).replace("_", "")]
    general = [f"{noun}id", noun, f"{noun}key", f"{noun}name", f"{noun}s"]
    # Beside `user_id`, a column `id` numbers the other file's own rows.
    wanted = general + own if own in (["id"], ["name"]) else own + general
    squeezed = [name.replace("_", "") for name in names]
    return next((squeezed.index(name) for name in wanted if name in squeezed), None)


def unmatched(column: Cells, rows: Rows, outcome: str) -> list[Diagnostic]:
    """A warning that lists the keys in these rows."""
    if not len(rows):
        return []
    keys = trimmed(column.text.gather(rows)).fill_null("").unique(maintain_order=True)
    listed = first_of([quoted(key) for key in keys[:5]], len(keys))
    return [warning(column.place(rows[0]).span, f"{outcome}: {listed}")]
