"""One copy of a per-user expression, in the form that formulas take: weights, labels or a constant."""

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from grouprec_dsl.compiler import formulas, operations
from grouprec_dsl.compiler.decimals import rational
from grouprec_dsl.compiler.formulas import ONE, Labels, Weights
from grouprec_dsl.compiler.scope import FIRST
from grouprec_dsl.compiler.typed import Typed
from grouprec_dsl.data.vectors import TRUE, Floats, Kind, Lists, Rows, Scalars


def weigh(typed: Typed, copy: int, name: str, convert: Callable[[Scalars], Floats], indicator: bool = False) -> Weights:
    copies = np.array([copy])

    def at(rows: Rows) -> Floats:
        values = convert(typed.scalars(rows, copies))
        return values if len(values) == len(rows) else np.full(len(rows), values[0])

    return Weights(f"{name}:{typed.signature(copy)}", at, formulas.INDICATOR if indicator else None)


def meeting(condition: Typed | None, copy: int) -> Weights:
    """1 for the users of whom the condition is true."""
    return ONE if condition is None else weigh(condition, copy, "is", lambda x: (x.data == TRUE).astype(float), True)


def lacking(value: Typed, copy: int) -> Weights:
    return weigh(value, copy, "lacks", lambda x: x.missing.astype(float), True)


def numbers(value: Typed, copy: int, sign: int, blank: float) -> Weights:
    if value.complete:
        return weigh(value, copy, str(sign), lambda x: sign * x.data)
    return weigh(value, copy, f"{sign},{blank}", lambda x: np.where(x.missing, blank, sign * x.data))


def fraction(value: Typed, copy: int) -> Fraction | None:
    number = float(value.scalars(FIRST, np.array([copy])).data[0])
    return None if np.isnan(number) else rational(number)


def labelling(columns: Sequence[Typed], population: int, copy: int) -> Labels:
    """Numbers each value, or combination of values, that occurs in the table."""
    rows = np.arange(population)
    codes = np.zeros(population, np.intp)
    for column in columns:
        vector = operations.spread(column.run(rows, np.array([copy])), len(rows))
        places, values = vector.explode() if isinstance(vector, Lists) else (np.arange(len(rows)), vector)
        places, data = places[~values.missing], values.data[~values.missing]
        own = data if values.kind is Kind.TEXT else np.unique(data, return_inverse=True)[1]
        rows, codes = rows[places], _renumbered(codes[places] * (int(own.max(initial=0)) + 1) + own)
    count = int(codes.max(initial=-1)) + 1
    if any(column.is_list for column in columns):
        rows, codes = np.divmod(np.unique(rows * count + codes), max(1, count))
    lengths = np.bincount(rows, minlength=population)
    by_user = Lists(Scalars(Kind.NUMBER, codes), np.cumsum(lengths) - lengths, lengths)

    def at(users: Rows) -> tuple[Rows, Rows]:
        places, labels = by_user.take(users).explode()
        return places, labels.data

    return Labels(";".join(column.signature(copy) for column in columns), count, at)


def _renumbered(codes: Rows) -> Rows:
    if codes.max(initial=0) > 4 * len(codes):
        return np.unique(codes, return_inverse=True)[1]
    return np.asarray((np.cumsum(np.bincount(codes) > 0) - 1)[codes])
