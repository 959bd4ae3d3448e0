"""The small form between the AST and the solvers: linear comparisons of a group's statistics."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil, lcm
from typing import TypeAlias

import numpy as np

from grouprec_dsl.compiler.decimals import surplus, tidy
from grouprec_dsl.data.vectors import Floats, Mask, Rows

INDICATOR = (0, 1)


@dataclass(frozen=True)
class Weights:
    """A number for each user. Equal keys mean equal numbers."""

    key: str
    at: Callable[[Rows], Floats] = field(compare=False, repr=False)
    signs: tuple[int, int] | None = field(default=None, compare=False)
    """The lowest and highest, if all are known to be -1, 0 or 1."""

    @property
    def indicator(self) -> bool:
        return self.signs is not None and self.signs[0] >= 0

    def __neg__(self) -> "Weights":
        return Weights(f"-({self.key})", lambda rows: -self.at(rows), self.signs and (-self.signs[1], -self.signs[0]))

    def __invert__(self) -> "Weights":
        return Weights(f"~({self.key})", lambda rows: 1 - self.at(rows), INDICATOR)

    def where(self, chosen: "Weights", otherwise: float = 0.0) -> "Weights":
        if chosen == ONE:
            return self
        key = f"({self.key})if({chosen.key})else{otherwise}"
        signs = INDICATOR if self.indicator and not otherwise else None
        return Weights(key, lambda rows: np.where(chosen.at(rows), self.at(rows), otherwise), signs)


ONE = Weights("1", lambda rows: np.ones(len(rows)), (1, 1))


def among(users: Rows) -> Weights:
    return Weights(f"in{sorted(users.tolist())}", lambda rows: np.isin(rows, users).astype(float), INDICATOR)


def named(user: int) -> Weights:
    return Weights(f"#{user}", lambda rows: (rows == user).astype(float), INDICATOR)


def combined(terms: Iterable[tuple[Weights, Fraction]]) -> Weights:
    parts = [(weights, float(coefficient)) for weights, coefficient in terms]
    if len(parts) == 1 and abs(parts[0][1]) == 1:
        return parts[0][0] if parts[0][1] == 1 else -parts[0][0]

    def at(rows: Rows) -> Floats:
        addends = np.array([coefficient * weights.at(rows) for weights, coefficient in parts] or [np.zeros(len(rows))])
        return tidy(addends.sum(axis=0), np.abs(addends).max(axis=0))

    return Weights("+".join(f"{coefficient}({weights.key})" for weights, coefficient in parts), at)


@dataclass(frozen=True)
class Labels:
    """The values that users have in a column, numbered below `count`. A user may have none, or several."""

    key: str
    count: int
    at: Callable[[Rows], tuple[Rows, Rows]] = field(compare=False, repr=False)
    """For some users: distinct pairs of a place among them and a label."""


@dataclass(frozen=True)
class Sum:
    weights: Weights


@dataclass(frozen=True)
class Mean:
    weights: Weights


@dataclass(frozen=True)
class Max:
    """A user whom it does not cover weighs minus infinity."""

    weights: Weights


@dataclass(frozen=True)
class Top:
    """The sum of the `count` largest weights."""

    weights: Weights
    count: int


@dataclass(frozen=True)
class Distinct:
    labels: Labels


@dataclass(frozen=True)
class Least:
    """The smallest sum of weights that any label has."""

    weights: Weights
    labels: Labels


Statistic: TypeAlias = Sum | Mean | Max | Top | Distinct | Least
Terms: TypeAlias = tuple[tuple[Statistic, Fraction], ...]
SIZE = Sum(ONE)


@dataclass(frozen=True)
class Total:
    """A constant plus multiples of statistics."""

    terms: Terms = ()
    constant: Fraction = Fraction(0)

    @classmethod
    def of(cls, statistic: Statistic) -> "Total":
        return cls(((statistic, Fraction(1)),))

    def __add__(self, other: "Total") -> "Total":
        merged = dict(self.terms)
        for statistic, coefficient in other.terms:
            merged[statistic] = merged[statistic] + coefficient if statistic in merged else coefficient
        return Total(tuple(term for term in merged.items() if term[1]), self.constant + other.constant)

    def __mul__(self, factor: Fraction | int) -> "Total":
        if factor == 1:
            return self
        return Total(tuple((s, c * factor) for s, c in self.terms if factor), self.constant * factor)

    def __sub__(self, other: "Total") -> "Total":
        return self + other * -1

    def at_size(self, size: int) -> "Total":
        """Without the statistics that a known size makes plain."""
        if not any(isinstance(statistic, Mean) or statistic == SIZE for statistic, _ in self.terms):
            return self
        total = Total((), self.constant)
        for statistic, coefficient in self.terms:
            if isinstance(statistic, Mean):
                statistic, coefficient = Sum(statistic.weights), coefficient / size
            total += Total((), coefficient * size) if statistic == SIZE else Total(((statistic, coefficient),))
        return total


@dataclass(frozen=True)
class Linear:
    """`total >= 0`, or `> 0` if strict."""

    total: Total
    strict: bool = False

    def addends(self, values: Mapping[Statistic, Floats]) -> list[Floats]:
        """The terms' values, scaled so that whole statistics give whole numbers."""
        terms, constant = self.total.terms, self.total.constant
        scale = min(lcm(constant.denominator, *(c.denominator for _, c in terms)), 10**18)
        factors = [c.numerator * scale / c.denominator for c in (*(c for _, c in terms), constant)]
        return [*(f * values[s] for f, (s, _) in zip(factors, terms, strict=False)), np.array([factors[-1]])]

    def holds(self, values: Mapping[Statistic, Floats]) -> Mask:
        margin = surplus(self.addends(values))
        return margin > 0 if self.strict else margin >= 0

    def admits(self) -> Weights | None:
        """If this says only that every member must pass a test: who passes."""
        match self.total.terms:
            case [(Max(weights) as statistic, coefficient)] if coefficient < 0:
                key = f"{coefficient}({weights.key})+{self.total.constant}{self.strict}"
                return Weights(key, lambda rows: self.holds({statistic: weights.at(rows)}).astype(float), INDICATOR)
        return None


@dataclass(frozen=True)
class Chosen:
    user: int
    wanted: bool


@dataclass(frozen=True)
class Some:
    """Some `count + share * size` eligible members, rounded up, meet `formula` as a group of their own."""

    count: Fraction
    share: Fraction
    eligible: Weights
    formula: "Formula"


@dataclass(frozen=True)
class All:
    parts: tuple["Formula", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Formula", ...]


Formula: TypeAlias = Linear | Chosen | Some | All | AnyOf
ALWAYS, NEVER = All(()), AnyOf(())


def all_of(parts: Iterable[Formula]) -> Formula:
    flat = [each for part in parts for each in conjuncts(part)]
    return NEVER if NEVER in flat else flat[0] if len(flat) == 1 else All(tuple(flat))


def any_of(parts: Iterable[Formula]) -> Formula:
    flat = [each for part in parts for each in (part.parts if isinstance(part, AnyOf) else [part])]
    return ALWAYS if ALWAYS in flat else flat[0] if len(flat) == 1 else AnyOf(tuple(flat))


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, All) else (formula,)


def nobody(weights: Weights) -> Linear:
    return Linear(Total(((Max(weights), Fraction(-1)),)))


def at_least(count: int, weights: Weights) -> Linear:
    return Linear(Total(((Sum(weights), Fraction(1)),), Fraction(-count)))


def positive(total: Total, strict: bool) -> Formula:
    """`total >= 0`, or `> 0`, in its plainest form."""
    if not total.terms:
        return ALWAYS if (total.constant > 0 if strict else total.constant >= 0) else NEVER
    sums = [(Sum(s.weights), c) for s, c in total.terms if isinstance(s, Mean)]
    if len(sums) == len(total.terms):
        return Linear(Total(tuple(sums)) + Total.of(SIZE) * total.constant, strict)
    match total.terms:
        case [(Sum(weights), c)] if (
            weights.indicator and c < 0 and positive(Total((), total.constant + c), strict) == NEVER
        ):
            return all_of([positive(Total((), total.constant), strict), nobody(weights)])
    return Linear(total, strict)


def at_size(formula: Formula, size: int | None) -> Formula:
    """The formula for groups of one size, if that is known, with subsets made as plain as they can be."""
    match formula:
        case Linear(total, strict) if size is not None:
            sized = total.at_size(size)
            return formula if sized is total else positive(sized, strict)
        case All(parts):
            return all_of(at_size(part, size) for part in parts)
        case AnyOf(parts):
            return any_of(at_size(part, size) for part in parts)
        case Some(count, share, eligible, inner) if size is not None or not share:
            members = ceil(count + share * (size or 0))
            if members <= 0:
                return ALWAYS
            return NEVER if size is not None and members > size else _subset(members, eligible, at_size(inner, members))
    return formula


def _subset(count: int, eligible: Weights, formula: Formula) -> Formula:
    if isinstance(formula, AnyOf):
        return any_of(_subset(count, eligible, part) for part in formula.parts)
    rest = []
    for part in conjuncts(formula):
        if isinstance(part, Linear) and (passes := part.admits()):
            eligible = passes.where(eligible)
        else:
            rest.append(part)
    # The best subset for each comparison of sums is the top one. If there is only one, that settles it.
    tops = [_top(count, eligible, part) for part in rest]
    needed = [at_least(count, eligible), *(top for top in tops if top)]
    if len(rest) > 1 or None in tops:
        needed.append(Some(Fraction(count), Fraction(0), eligible, all_of(rest)))
    return all_of(needed)


def _top(count: int, eligible: Weights, formula: Formula) -> Formula | None:
    if not isinstance(formula, Linear):
        return None
    sums = [(s.weights, c) for s, c in formula.total.terms if isinstance(s, Sum)]
    if len(sums) < len(formula.total.terms):
        return None
    unit = abs(sums[0][1]) if len(sums) == 1 else Fraction(1, lcm(*(c.denominator for _, c in sums)))
    weights = combined((weights, c / unit) for weights, c in sums).where(eligible, -np.inf)
    return Linear(Total(((Top(weights, count), unit),), formula.total.constant), formula.strict)
