"""Reads a column of trimmed cells as numbers, dates, yes/no or text."""

import datetime
import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from grouprec_dsl.data.dates import ORDERS, TIME_OF_DAY, readings
from grouprec_dsl.data.numerals import CODE, CURRENCY, LONGEST_VALUE, MARKS, is_number, read_numbers
from grouprec_dsl.data.strings import blanked, first, lookup, places, quoted, trimmed
from grouprec_dsl.data.vectors import EPOCH, FALSE, TRUE, UNKNOWN, Kind, Scalars, texts

_MISSING = ["?", "#N/A"]
_MISSING_UNLESS_TEXT = r"^(?:(?i-u:n/?a|#n/a|null|none|nan)|\\N|[-–—])$"
_YES_NO = {"yes": TRUE, "y": TRUE, "true": TRUE, "no": FALSE, "n": FALSE, "false": FALSE}
# These are yes/no only where a constraint says so: a column of `f` is more often a gender.
_YES_NO_WHEN_ASKED = _YES_NO | {"t": TRUE, "1": TRUE, "f": FALSE, "0": FALSE}
_SAMPLE = 2000


class CellError(Exception):
    """A cell stops its column from being read."""

    def __init__(self, row: int, message: str, hint: str | None = None) -> None:
        self.row, self.message, self.hint = row, message, hint


class MisfitError(CellError):
    """The cell is not of the kind asked for."""


@dataclass(frozen=True, eq=False)
class Spelling:
    """How one file writes dates and numbers: as its author states, or as far as it shows."""

    dates: str | None = None
    decimal: str | None = None
    separator: str | None = None
    columns: list[pl.Series] = field(default_factory=list)

    @cached_property
    def usual_mark(self) -> str | None:
        """The decimal mark for a column that fits both, if the rest of the file leaves no doubt."""
        marks = set() if self.separator in (";", "\t", "|") else {"."}
        for column in self.columns:
            cells = _without_missing(present(trimmed(column.head(_SAMPLE))))
            fitting = [mark for mark in MARKS if read_numbers(cells, mark).null_count() == cells.null_count()]
            if len(fitting) == 1:
                marks.update(fitting)
        # Semicolons suggest decimal commas, and a point elsewhere may be a time such as 10.30.
        return marks.pop() if len(marks) == 1 and (self.separator, marks) != (";", {"."}) else None


def present(cells: pl.Series) -> pl.Series:
    """Trimmed cells, null where they are missing in a column of any kind."""
    return blanked(cells, cells.is_in(_MISSING))


def infer(cells: pl.Series, spelling: Spelling) -> Scalars:
    """The cells as the one kind that they all are."""
    values = _without_missing(cells)
    row = first(values.is_not_null())
    kind = Kind.TEXT if row is None else _kind_of(values[row])
    if kind is Kind.NUMBER and values.str.contains(CODE).any():
        kind = Kind.TEXT
    try:
        match kind:
            case Kind.TEXT:
                return _texts(cells)
            case Kind.YES_NO:
                return _yes_no(values, _YES_NO)
            case _:
                return _numbers(values, spelling) if kind is Kind.NUMBER else _dates(values, spelling)
    except MisfitError:
        return _texts(cells)


def read_as(cells: pl.Series, kind: Kind, spelling: Spelling) -> Scalars:
    match kind:
        case Kind.TEXT:
            return _texts(cells)
        case Kind.YES_NO:
            return _yes_no(_without_missing(cells), _YES_NO_WHEN_ASKED)
        case Kind.NUMBER:
            return _exact(cells, _numbers(_without_missing(cells), spelling))
        case Kind.DATE:
            return _dates(_without_missing(cells), spelling)


def commonest_kind(cells: pl.Series) -> Kind:
    """The kind of over half of the values, or text. A long column is judged by an even sample."""
    values = _without_missing(cells).drop_nulls()
    kinds = [_kind_of(cell) for cell in values.gather_every(len(values) // _SAMPLE + 1)]
    return next((kind for kind in Kind if 2 * kinds.count(kind) > len(kinds)), Kind.TEXT)


def _kind_of(cell: str) -> Kind:
    if cell.lower() in _YES_NO:
        return Kind.YES_NO
    if len(cell) > LONGEST_VALUE or not re.search(r"\d", cell):
        return Kind.TEXT
    if is_number(cell):
        return Kind.NUMBER
    return Kind.DATE if any(readings(re.sub(TIME_OF_DAY, "", cell))) else Kind.TEXT


def _without_missing(cells: pl.Series) -> pl.Series:
    return blanked(cells, cells.str.contains(_MISSING_UNLESS_TEXT))


def _texts(cells: pl.Series) -> Scalars:
    spellings = cells.unique(maintain_order=True).drop_nulls()
    return texts([*spellings.to_list(), None]).take(places(cells, spellings))


def _yes_no(cells: pl.Series, words: dict[str, np.int8]) -> Scalars:
    truths = lookup(cells.str.to_lowercase(), pl.Series(list(words)), pl.Series(np.array(list(words.values()))))
    if (row := _first_misfit(cells, truths)) is not None:
        raise MisfitError(row, f"{quoted(cells[row])} is neither yes nor no", "write yes or no, or leave it blank")
    return Scalars(Kind.YES_NO, truths.fill_null(int(UNKNOWN)).to_numpy())


def _numbers(cells: pl.Series, spelling: Spelling) -> Scalars:
    whole = cells.cast(pl.Int64, strict=False)
    if whole.null_count() == cells.null_count():
        return Scalars(Kind.NUMBER, whole.cast(pl.Float64).to_numpy())
    marks = [spelling.decimal] if spelling.decimal else _marks_shown(cells) or MARKS
    ways = {mark: read_numbers(cells, mark) for mark in marks}
    ways = _fitting(cells, ways, Kind.NUMBER, "correct the cell, or leave it blank if it is not known")
    units = _check_units(cells, next(iter(ways.values())))
    if len(ways) == 2 and (row := first(ways["."] != ways[","])) is not None:
        mark = spelling.usual_mark
        # A price of €1.200 is hardly one euro twenty, whatever the rest of the file does.
        if mark is None or (units - {"%"} and mark in cells[row]):
            message = f"{quoted(cells[row])} could be {ways['.'][row]:g} or {ways[','][row]:g}"
            raise CellError(row, message, 'name the decimal mark after the file: `decimal "."` or `decimal ","`')
        return Scalars(Kind.NUMBER, ways[mark].to_numpy())
    return Scalars(Kind.NUMBER, next(iter(ways.values())).to_numpy())


def _exact(cells: pl.Series, numbers: Scalars) -> Scalars:
    """Refuses whole numbers that a double would round, since two of them could then pass for equal."""
    for row in np.flatnonzero(np.abs(numbers.data) >= 2**53).tolist():
        if re.fullmatch(CODE, cells[row]) and int(cells[row]) != numbers.data[row].item():
            raise CellError(
                row, f"{quoted(cells[row])} has too many digits for a number", "compare it as text, in quotes"
            )
    return numbers


def _marks_shown(cells: pl.Series) -> list[str]:
    """The marks that cannot be separating thousands. This saves reading a long column in a way that must fail."""
    return [mark for mark in MARKS if cells.str.contains(rf"[{mark}](?:[0-9]{{1,2}}|[0-9]{{4,}})$").any()]


def _check_units(cells: pl.Series, numbers: pl.Series) -> set[str]:
    """The column's currency or percent sign, if any. Numbers in two units cannot be compared."""
    if not cells.str.contains(r"[^0-9.,eE+-]").any():
        return set()
    units = cells.str.extract(f"({CURRENCY}|%)")
    if (example := first(units.is_not_null())) is None:
        return set()
    unit = units[example]
    # Beside 40%, a bare 0.5 is a half, but a bare 50 may or may not be.
    odd = (units != unit) | (units.is_null() & (numbers.abs() > 1) & (unit == "%"))
    if (row := first(odd)) is not None:
        message = f"{quoted(cells[row])} and {quoted(cells[example])} are not in the same unit"
        raise CellError(row, message, "write the whole column in one unit")
    return {unit}


def _dates(cells: pl.Series, spelling: Spelling) -> Scalars:
    days = cells.str.replace(TIME_OF_DAY, "") if cells.str.contains(":", literal=True).any() else cells
    distinct = days.drop_nulls().unique()
    both = [readings(day) for day in distinct]
    ways = {
        order: lookup(days, distinct, pl.Series([_day_number(dates[way]) for dates in both], dtype=pl.Float64))
        for way, order in enumerate(ORDERS)
        if spelling.dates in (None, order)
    }
    ways = _fitting(cells, ways, Kind.DATE, "write it as in 2012-07-16, with the whole year, or leave it blank")
    if len(ways) == 2:
        # Nobody who writes 01.02.2012 means January.
        row = first((ways[ORDERS[0]] != ways[ORDERS[1]]) & ~days.str.contains(".", literal=True))
        if row is not None:
            meanings = " or ".join(f"{date.day} {date:%B %Y}" for date in readings(days[row]) if date)
            hint = 'name the order after the file: `dates "day/month"` or `dates "month/day"`'
            raise CellError(row, f"{quoted(cells[row])} could be {meanings}", hint)
    return Scalars(Kind.DATE, next(iter(ways.values())).to_numpy())


def _day_number(date: datetime.date | None) -> int | None:
    return None if date is None else (date - EPOCH).days


def _fitting(cells: pl.Series, ways: dict[str, pl.Series], kind: Kind, hint: str) -> dict[str, pl.Series]:
    """The ways of reading that fit every cell. If none does, the way that fits most names the misfit."""
    best = min(ways.values(), key=pl.Series.null_count)
    if (row := _first_misfit(cells, best)) is not None:
        cause = "is written in another way than the rest" if _kind_of(cells[row]) is kind else f"is not {kind.value}"
        raise MisfitError(row, f"{quoted(cells[row])} {cause}", hint)
    return {name: values for name, values in ways.items() if values.null_count() == best.null_count()}


def _first_misfit(cells: pl.Series, values: pl.Series) -> int | None:
    return None if values.null_count() == cells.null_count() else first(values.is_null() & cells.is_not_null())
