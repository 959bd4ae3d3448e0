"""Floats that behave as the decimals that people type."""

from datetime import date
from fractions import Fraction
from math import gcd, lcm

import numpy as np

from grouprec_dsl.data.vectors import EPOCH, Floats, Mask

LARGEST_WHOLE = 2.0**53
FIRST_DAY, LAST_DAY = (date.min - EPOCH).days, (date.max - EPOCH).days
SMALL_DENOMINATORS = lcm(*range(1, 14), 1000)
NOISE = 2e-15
"""The most that rounding moves a short calculation, as a part of its largest operand."""
TOLERANCE = 2e-14
"""Numbers that are not whole count as equal within this part of the largest operand."""


def is_whole(numbers: Floats) -> Mask:
    return np.equal(np.rint(numbers), numbers)


def tidy(result: Floats, magnitude: Floats) -> Floats:
    """Undo rounding noise: where `result` is a hair from a decimal of 13 digits, it is that decimal."""
    if is_whole(result).all():
        return result
    with np.errstate(all="ignore"):
        scale = 10.0 ** np.clip(12 - np.floor(np.log10(magnitude)), 0, 22)
        decimal = np.rint(result * scale) / scale
        return np.where(np.abs(decimal - result) <= NOISE * magnitude, decimal, result)


def surplus(terms: list[Floats]) -> Floats:
    """The sum of the terms, or exactly 0 where they cancel to within the tolerance."""
    with np.errstate(invalid="ignore"):
        total: Floats = sum(terms[1:], terms[0])
        if all(is_whole(term).all() for term in terms):
            return total
        stacked = np.stack(np.broadcast_arrays(*terms))
        near = np.abs(total) < TOLERANCE * np.abs(stacked).max(axis=0)
        return np.where(near & ~is_whole(stacked).all(axis=0), 0.0, total)


def rational(number: float) -> Fraction:
    """The fraction that a float stands for: 1/10 for 0.1, and 1/3 for the result of `1 / 3`."""
    if number.is_integer():
        return Fraction(int(number))
    if float(f"{number:.15g}") == number:
        return Fraction(repr(number))
    simple = Fraction(number).limit_denominator(10**6)
    return simple if abs(simple - number) <= NOISE * abs(number) else Fraction(repr(number))


def common_step(*steps: Fraction) -> Fraction:
    """The largest fraction of which all are multiples."""
    return Fraction(gcd(*(step.numerator for step in steps)), lcm(*(step.denominator for step in steps)))


def step_of(numbers: Floats) -> Fraction | None:
    """The largest fraction of which all the numbers are multiples, if they are short decimals or simple fractions."""
    for places in range(10):
        scale = 10**places
        # The first few numbers rule out most scales.
        if all((np.rint(part * scale) / scale == part).all() for part in (numbers[:64], numbers)):
            scaled = np.rint(numbers * scale)
            if np.abs(scaled).max(initial=0) >= LARGEST_WHOLE:
                return None
            whole = scaled.astype(np.int64)
            divisor = np.gcd.reduce(whole[:256])
            return Fraction(int(divisor if divisor == 1 else np.gcd.reduce(whole)), scale)
    scaled = numbers * SMALL_DENOMINATORS
    if np.abs(scaled).max() < 1e11 and (np.abs(scaled - np.rint(scaled)) <= NOISE * np.abs(scaled)).all():
        return Fraction(int(np.gcd.reduce(np.rint(scaled).astype(np.int64))), SMALL_DENOMINATORS)
    return None
