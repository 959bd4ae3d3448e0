"""Operations on whole columns of text."""

from collections.abc import Callable

import numpy as np
import polars as pl

from grouprec_dsl.data.vectors import Rows
from grouprec_dsl.names import fold

# Every kind of space, and the invisible characters that exports and web pages leave around a value.
PADDING = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\0\u200b\u200e\u200f\ufeff"
# How a cell begins if a spreadsheet would run it.
FORMULA_START = r"\s*[=+\-@]"


def trimmed(cells: pl.Series) -> pl.Series:
    """The cells without outer spaces, and null where nothing else is left."""
    cells = cells.str.strip_chars(PADDING)
    return blanked(cells, cells == "")


def blanked(cells: pl.Series, where: pl.Series) -> pl.Series:
    return cells.set(where.fill_null(False), None) if where.any() else cells


def folded(cells: pl.Series) -> pl.Series:
    """`fold` of trimmed cells."""
    return beyond_ascii(cells.str.to_lowercase(), fold)


def beyond_ascii(cells: pl.Series, change: Callable[[str], str]) -> pl.Series:
    """The cells after a change that leaves ASCII as it is, so that most cells never reach Python."""
    odd = cells.filter(cells.str.len_bytes() != cells.str.len_chars()).unique()
    return cells.replace(odd, pl.Series([change(cell) for cell in odd])) if len(odd) else cells


def by_distinct(cells: pl.Series, read: Callable[[str], object], dtype: type[pl.DataType]) -> pl.Series:
    """`read` of each cell, called once for each distinct text."""
    distinct = cells.drop_nulls().unique()
    return lookup(cells, distinct, pl.Series([read(cell) for cell in distinct], dtype=dtype))


def lookup(cells: pl.Series, known: pl.Series, values: pl.Series) -> pl.Series:
    """For each cell, the value beside it in `known`, or null."""
    if known.is_empty():
        return values.clear(len(cells))
    return cells.replace_strict(known, values, default=None, return_dtype=values.dtype)


def places(cells: pl.Series, known: pl.Series) -> Rows:
    """Where each cell is among distinct texts, or -1."""
    numbers = lookup(cells, known, pl.Series(np.arange(len(known))))
    return (numbers.fill_null(-1) if numbers.has_nulls() else numbers).to_numpy(writable=True)


def first(mask: pl.Series) -> int | None:
    return mask.arg_true()[0] if mask.any() else None


def quoted(cell: str) -> str:
    """A cell as a message shows it."""
    return f'"{cell}"' if len(cell) <= 60 else f'"{cell[:59]}…"'
