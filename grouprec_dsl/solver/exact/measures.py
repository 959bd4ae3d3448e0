"""Measures: the numbers about a group on which constraints put floors, and how an LP can hold each up."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from hashlib import blake2b
from math import ceil, floor, inf, nextafter, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grouprec_dsl.compiler import formulas
from grouprec_dsl.compiler.closures import Groups, Predicate
from grouprec_dsl.compiler.decimals import common_step
from grouprec_dsl.compiler.formulas import INDICATOR, Labels, Linear, Total, Weights
from grouprec_dsl.data.vectors import Floats, Mask, Rows
from grouprec_dsl.solver.exact.pool import Pool, Profile

EPSILON = 1e-6
GROUP = 0
"""The layer of the group itself. Each subset that needs a witness has a layer of its own."""


@dataclass(frozen=True)
class Choice:
    """How much of each user a solution takes, in one layer. Users whom it leaves out are not listed."""

    places: Rows
    amounts: Floats

    @cached_property
    def stop(self) -> int:
        return int(self.places.max(initial=0)) + 1

    @cached_property
    def is_whole(self) -> bool:
        return bool((self.amounts > 1 - EPSILON).all())


@dataclass(frozen=True)
class Cut:
    """Says that a measure is at most `offset` plus the sum of the weights."""

    weights: Weights
    offset: float
    profile: Profile


@dataclass(eq=False)
class Measure(ABC):
    pool: Pool
    layer: int
    number: int = field(default=-1, kw_only=True)
    opposite: "Measure | None" = field(default=None, kw_only=True, repr=False)

    @abstractmethod
    def value(self, choice: Choice) -> float: ...

    @cached_property
    def step(self) -> Fraction | None:
        return Fraction(1)

    def cuts(self, choice: Choice, least: float) -> Iterator[Cut]:
        """Rows that the choice breaks, if the measure is held up by rows that are added as needed."""
        return iter(())

    def distance(self, choice: Choice, demand: "Demand", value: float) -> float:
        """Roughly how many members must change to meet a broken demand. It only guides the search."""
        return 1.0

    def _in_members(self, shortfall: float, weights: Weights, choice: Choice) -> float:
        values = self._weigh(weights, choice)
        values = values[np.isfinite(values)].astype(float)
        deviations = values - values.sum() / max(1, len(values))
        return shortfall / (sqrt(deviations.dot(deviations) / max(1, len(values))) or 1.0)

    def _weigh(self, weights: Weights, choice: Choice) -> NDArray[Any]:
        return self.pool.at(weights, choice.places, choice.stop)


@dataclass(frozen=True, eq=False)
class Demand:
    """A floor on a measure."""

    measure: Measure
    threshold: Fraction
    strict: bool = False

    @cached_property
    def level(self) -> float:
        """Orders the demands on a measure: a higher level implies a lower one."""
        return nextafter(float(self.threshold), inf) if self.strict else float(self.threshold)

    @cached_property
    def least(self) -> float:
        """The least value that the measure can take and still meet this."""
        step = self.measure.step
        if not step:
            return float(self.threshold) - 1e-12 * abs(float(self.threshold))
        steps = self.threshold / step
        return float(step * (floor(steps) + 1 if self.strict else ceil(steps - Fraction(1, 10**6))))

    @cached_property
    def alarm(self) -> float:
        """An LP's value below this counts as breaking the demand."""
        return self.level + (1 if self.strict else -1) * (1e-7 + 1e-12 * abs(self.level))

    @cached_property
    def passing(self) -> Weights:
        """For a demand on an extreme: the users who would meet it alone."""
        assert isinstance(self.measure, Extreme)
        largest = formulas.Max(self.measure.weights)
        alone = Linear(Total(((largest, Fraction(self.measure.sign)),), -self.threshold), self.strict)
        key = f"{self.measure.sign}({largest.weights.key})>={self.threshold}{self.strict}"
        return Weights(key, lambda rows: alone.holds({largest: largest.weights.at(rows)}).astype(float), INDICATOR)

    def negated(self) -> "Demand | None":
        opposite = self.measure.opposite
        return None if opposite is None else Demand(opposite, -self.threshold, not self.strict)


@dataclass(eq=False)
class Summed(Measure):
    weights: Weights

    def value(self, choice: Choice) -> float:
        return float(choice.amounts.dot(self._weigh(self.weights, choice)))

    def distance(self, choice: Choice, demand: Demand, value: float) -> float:
        return self._in_members(demand.least - value, self.weights, choice)

    @cached_property
    def step(self) -> Fraction | None:
        return self.pool.profile(self.weights).step


@dataclass(eq=False)
class Named(Measure):
    """1 if the user is in; or, with `sign` -1, minus that."""

    place: int
    sign: int

    def value(self, choice: Choice) -> float:
        return self.sign * float(choice.amounts[choice.places == self.place].sum())


@dataclass(eq=False)
class Extreme(Measure):
    """The largest weight, which one member can raise; or, with `sign` -1, minus that, which each can lower."""

    weights: Weights
    sign: int

    def value(self, choice: Choice) -> float:
        return self.sign * float(self._weigh(self.weights, choice).max()) if len(choice.places) else -inf * self.sign

    def distance(self, choice: Choice, demand: Demand, value: float) -> float:
        return float(choice.amounts.dot(self._weigh(demand.passing, choice) == 0)) if self.sign < 0 else 1.0

    @cached_property
    def domain(self) -> Floats:
        return np.unique(self.sign * self.pool.finite(self.weights))

    @cached_property
    def step(self) -> Fraction | None:
        return self.pool.profile(self.weights).step


@dataclass(eq=False)
class TopSum(Measure):
    """The least, over t, of `count * t` plus all that the members' weights have above t."""

    weights: Weights
    count: int

    def _pivot(self, choice: Choice) -> tuple[float, float]:
        weights = self._weigh(self.weights, choice)
        order = np.argsort(weights)[::-1]
        reached = order[np.cumsum(choice.amounts[order]) >= self.count - EPSILON]
        pivot = float(weights[reached[0]]) if len(reached) else -inf
        pivot = pivot if pivot > -inf else self.pool.profile(self.weights).lowest
        return pivot, self.count * pivot + float(choice.amounts.dot(np.maximum(weights - pivot, 0)))

    def value(self, choice: Choice) -> float:
        return self._pivot(choice)[1]

    def distance(self, choice: Choice, demand: Demand, value: float) -> float:
        return self._in_members(demand.least - value, self.weights, choice)

    @cached_property
    def step(self) -> Fraction | None:
        return self.pool.profile(self.weights).step

    def cuts(self, choice: Choice, least: float) -> Iterator[Cut]:
        pivot, value = self._pivot(choice)
        if value < least - EPSILON:
            above = Weights(
                f"({self.weights.key})above{pivot}", lambda rows: np.maximum(self.weights.at(rows) - pivot, 0)
            )
            yield Cut(above, self.count * pivot, Profile(0, self.pool.profile(self.weights).highest - pivot, self.step))


@dataclass(eq=False)
class Labelled(Measure):
    labels: Labels
    weights: Weights = formulas.ONE

    def _pairs(self, choice: Choice) -> tuple[Rows, Rows]:
        return self.labels.at(self.pool.users[choice.places])

    def masses(self, choice: Choice) -> Floats:
        places, codes = self._pairs(choice)
        return np.bincount(codes, choice.amounts[places], self.labels.count).astype(float)

    @cached_property
    def _by_label(self) -> tuple[Rows, Rows, Floats]:
        """The pool's users and their weights, sorted by label; first, where each label starts."""
        users = np.sort(self.pool.users)
        places, codes = self.labels.at(users)
        order = np.argsort(codes, kind="stable")
        users = users[places[order]]
        return np.searchsorted(codes[order], np.arange(self.labels.count + 1)), users, self.weights.at(users)

    def of(self, label: int) -> Callable[[Rows], Floats]:
        """The weights of the users who have the label, and 0 for the rest."""
        starts, all_users, all_weights = self._by_label
        users, weights = all_users[starts[label] : starts[label + 1]], all_weights[starts[label] : starts[label + 1]]

        def at(rows: Rows) -> Floats:
            if not len(users):
                return np.zeros(len(rows))
            nearest = np.minimum(np.searchsorted(users, rows), len(users) - 1)
            return np.where(users[nearest] == rows, weights[nearest], 0.0)

        return at

    def outside(self, labels: Mask) -> Weights:
        """How many labels each user has besides these."""

        def at(rows: Rows) -> Floats:
            places, codes = self.labels.at(rows)
            return np.bincount(places[~labels[codes]], minlength=len(rows)).astype(float)

        name = blake2b(np.packbits(labels).tobytes(), digest_size=16).hexdigest()
        return Weights(f"{self.labels.key}outside{name}", at, INDICATOR if self._most_each <= 1 else None)

    @cached_property
    def _most_each(self) -> int:
        return int(np.bincount(self.labels.at(self.pool.users)[0]).max(initial=0))


@dataclass(eq=False)
class Variety(Labelled):
    """The number of labels: at most those in any set, plus one for each that a member has outside the set."""

    def value(self, choice: Choice) -> float:
        return float(np.minimum(self.masses(choice), 1).sum())

    @cached_property
    def domain(self) -> Floats:
        return np.arange(self.labels.count + 1.0)

    def cuts(self, choice: Choice, least: float) -> Iterator[Cut]:
        if self.value(choice) < least - EPSILON:
            yield self.cut(self.masses(choice) >= 1 - EPSILON)

    def cut(self, labels: Mask) -> Cut:
        return Cut(self.outside(labels), int(labels.sum()), Profile(0, self._most_each, Fraction(1)))


@dataclass(eq=False)
class Uniformity(Labelled):
    """Minus the number of labels. The LP gives each label a column of its own."""

    def value(self, choice: Choice) -> float:
        places, codes = self._pairs(choice)
        used = np.zeros(self.labels.count)
        np.maximum.at(used, codes, choice.amounts[places])
        return -float(used.sum())

    @cached_property
    def domain(self) -> Floats:
        return np.arange(-self.labels.count, 1.0)

    def within(self, labels: Mask) -> Weights:
        """The users who have no other labels than these."""
        outside = self.outside(labels)
        return Weights(f"no({outside.key})", lambda rows: (outside.at(rows) == 0).astype(float), INDICATOR)


@dataclass(eq=False)
class Scarcest(Labelled):
    """The least of the labels' sums: a row for each label."""

    def _sums(self, choice: Choice) -> Floats:
        places, codes = self._pairs(choice)
        amounts = choice.amounts * self._weigh(self.weights, choice)
        return np.bincount(codes, amounts[places], self.labels.count).astype(float)

    def value(self, choice: Choice) -> float:
        return float(self._sums(choice).min())

    @cached_property
    def domain(self) -> Floats:
        return np.arange(-len(self.pool), len(self.pool) + 1.0)

    def cuts(self, choice: Choice, least: float) -> Iterator[Cut]:
        sums = self._sums(choice)
        short = np.flatnonzero(sums < least - EPSILON)
        for label in short[np.argsort(sums[short], kind="stable")][: 2 * len(choice.places) + 10].tolist():
            weights = Weights(f"({self.weights.key})of{self.labels.key}={label}", self.of(label), self._signs)
            yield Cut(weights, 0, self.pool.profile(weights))

    @property
    def is_a_cap(self) -> bool:
        """Each user counts as -1 or 0, and otherwise as 1 or 0."""
        return not self.weights.indicator

    @property
    def _signs(self) -> tuple[int, int]:
        return (-1, 0) if self.is_a_cap else INDICATOR

    @cached_property
    def of_all_labels(self) -> Weights:
        """What each user adds to the labels' sums together."""
        count = self.outside(np.zeros(self.labels.count, bool))
        return Weights(f"({self.weights.key})*({count.key})", lambda rows: self.weights.at(rows) * count.at(rows))


Lumpy = Extreme | Variety | Uniformity | Scarcest
"""Not a sum, but with a `domain` of values that the search can bisect."""


@dataclass(eq=False)
class Mixed(Measure):
    """A sum plus positive multiples of lumpy measures. The LP counts each of those at its ceiling."""

    summed: Summed
    lumps: list[tuple[Lumpy, Fraction]]

    def value(self, choice: Choice) -> float:
        return self.summed.value(choice) + sum(float(factor) * lump.value(choice) for lump, factor in self.lumps)

    @cached_property
    def step(self) -> Fraction | None:
        steps = [self.summed.step, *(None if lump.step is None else lump.step * factor for lump, factor in self.lumps)]
        return None if None in steps else common_step(*filter(None, steps))

    def cuts(self, choice: Choice, least: float) -> Iterator[Cut]:
        """A lone lump's cuts serve the whole."""
        if len(self.lumps) == 1:
            ((lump, factor),) = self.lumps
            for cut in lump.cuts(choice, (least - self.summed.value(choice)) / factor):
                weights = formulas.combined([(cut.weights, factor), (self.summed.weights, Fraction(1))])
                own, rest = cut.profile, self.pool.profile(self.summed.weights)
                step = None if own.step is None or rest.step is None else common_step(own.step * factor, rest.step)
                lowest, highest = own.lowest * factor + rest.lowest, own.highest * factor + rest.highest
                yield Cut(weights, cut.offset * factor, Profile(lowest, highest, step))


@dataclass(eq=False)
class Either(Measure):
    """1 if all demands of some option are met, else 0."""

    options: list[list[Demand]]

    def value(self, choice: Choice) -> float:
        return float(any(all(each.measure.value(choice) >= each.alarm for each in option) for option in self.options))


@dataclass(eq=False)
class Opaque(Measure):
    """1 if a closure holds, which only a whole group can tell.

    With `witness`, the demands on another layer that make it hold. Without, it takes a known size to say more.
    """

    holds: Predicate
    witness: Callable[[], list[Demand]] | None

    def value(self, choice: Choice) -> float:
        return float(not choice.is_whole or self.holds(Groups(self.pool.users[choice.places]))[0])
