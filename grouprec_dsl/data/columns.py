"""A column as it went in, and the vectors that it reads as."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import polars as pl

from grouprec_dsl.data.kinds import CellError, Spelling, commonest_kind, infer, present, read_as
from grouprec_dsl.data.limits import MAX_CELL_LENGTH, check_limit
from grouprec_dsl.data.strings import blanked, first, trimmed
from grouprec_dsl.data.vectors import Kind, Lists, Rows, Scalars, ranges
from grouprec_dsl.diagnostics import Diagnostic, Source, error
from grouprec_dsl.names import column_name


@dataclass(frozen=True, eq=False)
class Cells:
    """A column of one value a row. Whatever the source, it is typed from its text, so all sources agree."""

    file: str
    header: str
    text: pl.Series
    row_numbers: Rows
    """Where each cell is in its file; 0 if it is not."""
    spelling: Spelling
    native: pl.Series | list[object] | None = None
    """The values, if the source holds more than text."""
    _vectors: dict[Kind | None, Scalars] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.text)

    def vector(self, kind: Kind | None = None) -> Scalars:
        """The cells as `kind`, or as the kind that they show."""
        if kind not in self._vectors:
            cells, spelling = present(self.trimmed()), self.spelling
            try:
                self._vectors[kind] = infer(cells, spelling) if kind is None else read_as(cells, kind, spelling)
            except CellError as fault:
                raise error(self.place(fault.row).span, fault.message, fault.hint) from None
        return self._vectors[kind]

    def mostly(self) -> Kind:
        return commonest_kind(present(self.trimmed()))

    def trimmed(self) -> pl.Series:
        if (row := first(self.text.str.len_bytes() > MAX_CELL_LENGTH)) is not None:
            where = replace(self.place(row), text="")
            check_limit(where, len(self.text[row].encode()), MAX_CELL_LENGTH, "bytes in this cell")
        return trimmed(self.text)

    def written(self) -> pl.Series:
        return blanked(self.text, self.trimmed().is_null())

    def values(self, rows: Rows) -> list[object]:
        if isinstance(self.native, list):
            values = [None if self.text[row] is None else self.native[row] for row in rows.tolist()]
            return [value.item() if isinstance(value, np.generic) else value for value in values]
        return (self.text if self.native is None else self.native).gather(rows).to_list()

    def place(self, row: int) -> Source:
        return Source(self.file, self.text[int(row)] or "", int(self.row_numbers[row]) or None, self.header)

    def take(self, rows: Rows) -> "Cells":
        """These rows, with a blank for -1."""
        places = pl.Series(rows).replace(-1, None)
        native = self.native
        if isinstance(native, list):
            native = [native[row] if row >= 0 else None for row in rows.tolist()]
        elif native is not None:
            native = native.gather(places)
        row_numbers = np.append(self.row_numbers, 0)[rows]
        return replace(self, text=self.text.gather(places), row_numbers=row_numbers, native=native)


@dataclass(frozen=True, eq=False)
class ListCells:
    """A column of one list a row: the next `lengths[row]` of `elements`. A missing list has length -1."""

    elements: Cells
    lengths: Rows

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def file(self) -> str:
        return self.elements.file

    @property
    def header(self) -> str:
        return self.elements.header

    @cached_property
    def starts(self) -> Rows:
        sizes = np.maximum(self.lengths, 0)
        return np.asarray(np.cumsum(sizes) - sizes)

    def vector(self, kind: Kind | None = None) -> Lists:
        return Lists(self.elements.vector(kind), self.starts, self.lengths)

    def mostly(self) -> Kind:
        return self.elements.mostly()

    def written(self) -> pl.Series:
        """Each list with an element on each line."""
        rows, _ = ranges(self.starts, np.maximum(self.lengths, 0))
        lines = pl.DataFrame({"row": rows, "line": self.elements.written()}).drop_nulls()
        joined = lines.group_by("row", maintain_order=True).agg(pl.col("line").str.join("\n"))
        return joined["line"].clear(len(self)).scatter(joined["row"], joined["line"])

    def values(self, rows: Rows) -> list[object]:
        return [None if self.lengths[row] < 0 else self.elements.values(self._places(row)) for row in rows]

    def place(self, row: int) -> Source:
        places = self._places(row)
        if not len(places):
            return Source(self.file, header=self.header)
        lines = self.elements.text.gather(places).drop_nulls()
        return replace(self.elements.place(places[0]), text="\n".join(lines))

    def take(self, rows: Rows) -> "ListCells":
        """These rows, with a missing list for -1."""
        lengths = np.append(self.lengths, -1)[rows]
        _, places = ranges(np.append(self.starts, 0)[rows], np.maximum(lengths, 0))
        return ListCells(self.elements.take(places), lengths)

    def _places(self, row: int) -> Rows:
        return np.arange(self.starts[row], self.starts[row] + self.lengths[row])


Column: TypeAlias = Cells | ListCells


@dataclass(frozen=True)
class Sheet:
    """What a reader found in one source: columns of equal length, as yet without keys."""

    name: str
    columns: Sequence[Column]
    warnings: Sequence[Diagnostic] = ()

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column_name(column.header) for column in self.columns)

    def named(self, name: str) -> Column:
        found = [column for column, known in zip(self.columns, self.names, strict=True) if known == name]
        if not found:
            raise error(Source(self.name).span, f"there is no column `{name}`")
        if len(found) > 1:
            one, other = found[:2]
            elsewhere = f', here and in "{one.file}"' if one.file != other.file else ""
            where = Source(other.file, header=other.header)
            raise error(where.span, f"{len(found)} columns are named `{name}`{elsewhere}", "rename all but one")
        return found[0]


def single(column: Column) -> Cells:
    """A column that must hold one value a row, as keys and scores do."""
    if isinstance(column, ListCells):
        raise error(Source(column.file, header=column.header).span, "this holds lists, but one value a row is needed")
    return column
