"""Finds the table in a grid of text: below any titles, above any totals and footnotes."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from statistics import median_high

import numpy as np
import polars as pl

from grouprec_dsl.data.columns import Cells, Sheet
from grouprec_dsl.data.kinds import Spelling
from grouprec_dsl.data.numerals import MARKS, is_number, read_numbers
from grouprec_dsl.data.strings import PADDING, quoted, trimmed
from grouprec_dsl.data.vectors import Rows
from grouprec_dsl.diagnostics import Diagnostic, Source, error, warning

_HEAD = 50
_MOST_SUMMARIES = 4
_MEANS = ("average", "avg", "mean")
_SUMMARY = re.compile(rf"(grand |sub)?(total|sum|{'|'.join(_MEANS)})s?:?", re.IGNORECASE)
_UNDERLINE = re.compile(r"[-+=:]{2,}")
_ROW_COUNT = re.compile(r"\(\d+ rows?( affected)?\)")


class Header(Enum):
    """Whether a file must name its columns."""

    REQUIRED = auto()
    UNLESS_SCORES = auto()
    """Columns can go by position, so a first row that holds a score is data."""
    NONE = auto()


@dataclass(frozen=True)
class Grid:
    """Every cell of a file or a worksheet, by column."""

    name: str
    columns: Sequence[pl.Series]
    spelling: Spelling
    widths: Rows | None = None
    """For a text file: how many cells each row spells out."""
    natives: Sequence[Sequence[object]] | None = None
    """For a worksheet: the values that `columns` spell."""

    def row(self, row: int) -> list[str]:
        return [(column[int(row)] or "").strip(PADDING) for column in self.columns]

    def label(self, row: int) -> str:
        """The first filled cell."""
        return next(filter(None, self.row(row)))

    def place(self, row: int) -> Source:
        return Source(self.name, row=int(row) + 1)


def find_table(grid: Grid, header: Header) -> Sheet:
    rows = _filled_rows(grid)
    if not len(rows):
        raise error(Source(grid.name).span, "there is no table here: it is empty")
    titles = 0 if header is Header.NONE else _count_titles(grid, rows[:_HEAD])
    top, warnings = rows[titles], []
    if titles and rows[titles - 1] == top - 1:
        message = "this row is read as the header, and what is above it as a title"
        warnings.append(warning(grid.place(top).span, message, "if that is right, put a blank row between them"))
    headers = grid.row(top)
    if header is Header.NONE or (header is Header.UNLESS_SCORES and is_number([*filter(None, headers)][:3][-1])):
        headers, rows = [""] * len(headers), rows[titles:]
    else:
        rows = _without_rulings(grid, _without_copies(grid, top, rows[titles + 1 :]))
    rows = _without_summaries(grid, _without_footnotes(grid, rows, warnings), warnings)
    if grid.widths is not None and header is not Header.NONE and len(rows):
        warnings += _check_widths(grid, grid.widths, top, rows)
    texts = [_take(column, rows) for column in grid.columns]
    spelling = replace(grid.spelling, columns=texts)
    row_numbers = rows + 1
    columns = [
        Cells(grid.name, name or f"column {place + 1}", text, row_numbers, spelling, _natives(grid, place, rows))
        for place, (name, text) in enumerate(zip(headers, texts, strict=True))
        if name or trimmed(text).count()
    ]
    return Sheet(grid.name, columns, warnings)


def _take(column: pl.Series, rows: Rows) -> pl.Series:
    unbroken = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
    return column.slice(int(rows[0]), len(rows)) if unbroken else column.gather(rows)


def _natives(grid: Grid, place: int, rows: Rows) -> list[object] | None:
    return None if grid.natives is None else [grid.natives[place][row] for row in rows.tolist()]


def _filled_rows(grid: Grid) -> Rows:
    filled = np.ones(len(grid.columns[0]) if grid.columns else 0, np.bool_)
    blank = np.arange(len(filled))
    for column in grid.columns:
        if len(blank):
            blank = blank[trimmed(_take(column, blank)).is_null().to_numpy()]
    filled[blank] = False
    return np.flatnonzero(filled)


def _count_titles(grid: Grid, rows: Rows) -> int:
    """How many of the first rows are titles, comments or export details."""
    by_column = [_take(column, rows).to_list() for column in grid.columns]
    head = [[(cell or "").strip(PADDING) for cell in row] for row in zip(*by_column, strict=True)]
    counts = [sum(map(bool, row)) for row in head]
    # Where a blank row is followed by something that could be a header.
    gaps = [gap for gap in np.flatnonzero(np.diff(rows) > 1)[:3] + 1 if not any(map(is_number, head[gap]))]
    for place, (row, count) in enumerate(zip(head[:-1], counts, strict=False)):
        below = counts[place + 1 :]
        label = next(filter(None, row))
        # A data frame's index is saved with no header above it.
        names = count + (not row[0] and bool(head[place + 1][0]))
        is_narrow = 2 * names <= median_high(below)
        is_detail = count <= 2 and label.endswith(":") and not row[1 % len(row)].endswith(":")
        is_comment = label.startswith("#") and count < median_high(below)
        is_set_apart = any(gap > place and max(names, *counts[place:gap]) < counts[gap] for gap in gaps)
        if not (is_narrow or is_detail or is_comment or is_set_apart):
            return place
    return len(head) - 1 if counts[-1] > 1 and not any(map(is_number, head[-1])) else 0


def _without_copies(grid: Grid, top: int, rows: Rows) -> Rows:
    """Exports that were pasted together repeat the header."""
    copies = rows
    for column in grid.columns:
        if len(copies):
            copies = copies[_take(column, copies).eq_missing(column[int(top)]).to_numpy()]
    return np.setdiff1d(rows, copies) if len(copies) and len(grid.columns) > 1 else rows


def _without_footnotes(grid: Grid, rows: Rows, warnings: list[Diagnostic]) -> Rows:
    """Lone phrases below the last blank row, such as `Exported on Monday`, are nobody."""
    gaps = np.flatnonzero(np.diff(rows) > 1) + 1
    if len(grid.columns) < 2 or not len(gaps) or len(rows) - gaps[-1] > _HEAD:
        return rows
    notes = [[*filter(None, grid.row(row))] for row in rows[gaps[-1] :]]
    if not all(len(note) == 1 and " " in note[0] for note in notes):
        return rows
    warnings.append(warning(grid.place(rows[gaps[-1]]).span, "from here on, the rows are left out as footnotes"))
    return rows[: gaps[-1]]


def _without_rulings(grid: Grid, rows: Rows) -> Rows:
    """A database's shell underlines the header, as Markdown does, and counts the rows at the end."""
    if len(rows) and all(_UNDERLINE.fullmatch(cell) for cell in grid.row(rows[0]) if cell):
        rows = rows[1:]
    return rows[:-1] if len(rows) and _ROW_COUNT.fullmatch("".join(grid.row(rows[-1]))) else rows


def _without_summaries(grid: Grid, rows: Rows, warnings: list[Diagnostic]) -> Rows:
    """Last rows called Total or Average are nobody, if they do sum up a column. Nor is a nameless row of totals."""
    end = len(rows)
    while end > max(1, len(rows) - _MOST_SUMMARIES) and _SUMMARY.fullmatch(grid.label(rows[end - 1])):
        end -= 1
    if end == len(rows) > 2 and _is_nameless_total(grid, rows[-1], rows[:-1]):
        warnings.append(warning(grid.place(rows[-1]).span, "this row of totals is left out"))
        return rows[:-1]
    kept = np.ones(len(rows), np.bool_)
    for place, row in enumerate(rows[end:], end):
        label = grid.label(row)
        mean = label.lower().startswith(_MEANS)
        kept[place] = not any(_sums_up(column, row, rows[:end], mean) for column in grid.columns)
        ordinary = f"{quoted(label)} is read as an ordinary row, since it {'averages' if mean else 'adds up'} no column"
        left_out = f"this row of {'averages' if mean else 'totals'} is left out"
        warnings.append(warning(grid.place(row).span, ordinary if kept[place] else left_out))
    return rows[kept]


def _is_nameless_total(grid: Grid, row: int, above: Rows) -> bool:
    cells = grid.row(row)
    if cells[0] or trimmed(_take(grid.columns[0], above)).has_nulls():
        return False
    return all(_sums_up(column, row, above) for column, cell in zip(grid.columns, cells, strict=True) if cell)


def _sums_up(column: pl.Series, row: int, above: Rows, mean: bool = False) -> bool:
    """Whether the cell in `row` is the sum, or the mean, of those above."""
    cells = trimmed(_take(column, np.append(above, row)))
    for mark in MARKS:
        numbers = read_numbers(cells, mark)
        if numbers[-1] and (count := numbers[:-1].count()):
            expected = float(numbers[:-1].sum()) / (count if mean else 1)
            if math.isclose(numbers[-1], expected, rel_tol=2e-2 if mean else 1e-3):  # A mean is shown rounded.
                return True
    return False


def _check_widths(grid: Grid, widths: Rows, top: int, rows: Rows) -> list[Diagnostic]:
    """A separator too many or too few moves cells into the wrong columns."""
    width, found = int(widths[top]), widths[rows]
    # Some programs end every row but the header with a separator.
    extra = found > max(width, found.min())
    for column in grid.columns[width:]:
        extra |= trimmed(_take(column, rows)).is_not_null().to_numpy()
    if extra.any():
        row = rows[extra.argmax()]
        message = f"this row has {widths[row]} cells, but the header (row {top + 1}) has {width}"
        raise error(grid.place(row).span, message, "put double quotes around a cell that holds the separator")
    named = max(place for place, name in enumerate(grid.row(top), 1) if name)
    short = rows[found < named]
    if not len(short):
        return []
    more = f" (as in {len(short) - 1:,} more of the rows)" if len(short) > 1 else ""
    message = f"this row has only {widths[short[0]]} of {named} cells, so the last are read as blank{more}"
    return [warning(grid.place(short[0]).span, message)]
