"""The rows of users, items, scores or ratings."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from grouprec_dsl.data.columns import Sheet
from grouprec_dsl.data.keys import Keys
from grouprec_dsl.data.vectors import Kind, Rows, Vector
from grouprec_dsl.diagnostics import Source


class Table:
    """Keyed rows whose columns are typed when first used, so that an odd column troubles only those who name it.

    A column is asked for by its `column_name`. Rows count from 0.
    """

    def __init__(self, sheet: Sheet, index: Keys) -> None:
        self.sheet = sheet
        self.index = index
        self.name = sheet.name
        self.names = sheet.names
        self.headers = tuple(column.header for column in sheet.columns)
        self.warnings = tuple(sheet.warnings)
        self.key_name = None if index.column is None else index.column.header

    def __len__(self) -> int:
        return len(self.index.text)

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def column(self, name: str) -> Vector:
        """The column as the kind that all its cells are. Keys, codes and mixtures are text."""
        column = self.sheet.named(name)
        return column.vector(Kind.TEXT if column is self.index.column else None)

    def column_as(self, name: str, kind: Kind) -> Vector:
        """The column as `kind`, or an error at the first cell that is not."""
        return self.sheet.named(name).vector(kind)

    def mostly(self, name: str) -> Kind:
        """The kind of over half of the values, or text."""
        return self.sheet.named(name).mostly()

    def cells(self, name: str) -> pl.Series:
        """The text as it went in, null where blank. A list has an element on each line."""
        return self.sheet.named(name).written()

    def records(self, rows: Sequence[int] | Rows) -> list[list[object]]:
        """These rows as they went in, in the order of `headers`, with None for a blank."""
        columns = [column.values(np.asarray(rows, np.intp)) for column in self.sheet.columns]
        return [[values[place] for values in columns] for place in range(len(rows))]

    def place(self, row: int, name: str) -> Source:
        return self.sheet.named(name).place(row)

    def keys(self, rows: Sequence[int] | Rows) -> list[str]:
        return self.index.text.gather(np.asarray(rows, np.intp)).to_list()

    def has_key(self, key: str) -> bool:
        return bool(self.rows_of([key])[0] >= 0)

    def rows_of(self, keys: Sequence[str] | pl.Series) -> Rows:
        """The row of each key, or -1."""
        return self.index.rows_of(keys)
