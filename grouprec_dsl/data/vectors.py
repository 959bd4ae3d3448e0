"""Typed values, one for each row, in the form that the closures compute on."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grouprec_dsl.names import fold

Rows: TypeAlias = NDArray[np.intp]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

# In this order `and` is the minimum, `or` the maximum, and `not x` is `TRUE - x`.
FALSE, UNKNOWN, TRUE = np.int8(0), np.int8(1), np.int8(2)
EPOCH = datetime.date(1970, 1, 1)


class Kind(Enum):
    """The type of a value, named as a message would name it."""

    NUMBER = "a number"
    DATE = "a date"
    TEXT = "text"
    YES_NO = "yes/no"


class Vocabulary:
    """The texts of a column, one spelling for each: no two of them fold alike."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words

    @cached_property
    def code_of(self) -> dict[str, int]:
        """Each folded word's place in `words`."""
        return {fold(word): code for code, word in enumerate(self.words)}


NO_WORDS = Vocabulary(())


@dataclass(frozen=True, eq=False)
class Scalars:
    """One value a row.

    `data` holds float64 for numbers and for dates (days since `EPOCH`), with NaN for missing; int32 places in
    `vocabulary` for text, with -1 for missing; and `FALSE`, `UNKNOWN` or `TRUE` for yes/no.
    """

    kind: Kind
    data: NDArray[Any]
    vocabulary: Vocabulary = NO_WORDS

    def __len__(self) -> int:
        return len(self.data)

    def take(self, rows: Rows) -> "Scalars":
        return Scalars(self.kind, self.data[rows], self.vocabulary)

    @property
    def missing(self) -> Mask:
        if self.kind is Kind.TEXT:
            return self.data < 0
        missing: Mask = self.data == UNKNOWN if self.kind is Kind.YES_NO else np.isnan(self.data)
        return missing

    def value(self, row: int) -> "Value":
        cell = self.data[row]
        match self.kind:
            case Kind.TEXT:
                return None if cell < 0 else self.vocabulary.words[int(cell)]
            case Kind.YES_NO:
                return None if cell == UNKNOWN else bool(cell == TRUE)
            case _:
                return plain(float(cell), self.kind)


@dataclass(frozen=True, eq=False)
class Lists:
    """A list a row: `lengths[row]` of `elements` from `starts[row]` on. A missing list has length -1."""

    elements: Scalars
    starts: Rows
    lengths: Rows

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, rows: Rows) -> "Lists":
        return Lists(self.elements, self.starts[rows], self.lengths[rows])

    @property
    def kind(self) -> Kind:
        return self.elements.kind

    @property
    def missing(self) -> Mask:
        return self.lengths < 0

    def value(self, row: int) -> "Value":
        start, length = int(self.starts[row]), int(self.lengths[row])
        return None if length < 0 else [self.elements.value(place) for place in range(start, start + length)]

    def explode(self) -> tuple[Rows, Scalars]:
        """Every element, beside the row that it comes from."""
        rows, places = ranges(self.starts, np.maximum(self.lengths, 0))
        return rows, self.elements.take(places)


Vector: TypeAlias = Scalars | Lists
Value: TypeAlias = "int | float | str | bool | datetime.date | list[Value] | None"


def plain(number: float, kind: Kind = Kind.NUMBER) -> int | float | datetime.date | None:
    """A number or a date as Python writes it."""
    if not np.isfinite(number):
        return None
    if kind is Kind.DATE:
        return EPOCH + datetime.timedelta(days=number)
    return int(number) if number.is_integer() else number


def ranges(starts: Rows, lengths: Rows) -> tuple[Rows, Rows]:
    """All the places of many ranges: which range each is in, and the place."""
    which = np.repeat(np.arange(len(starts)), lengths)
    return which, np.arange(len(which)) + (starts - np.cumsum(lengths) + lengths)[which]


def texts(words: Iterable[str | None]) -> Scalars:
    known: dict[str, tuple[int, str]] = {}
    codes = [-1 if word is None else known.setdefault(fold(word), (len(known), word))[0] for word in words]
    return Scalars(Kind.TEXT, np.array(codes, np.int32), Vocabulary([word for _, word in known.values()]))
