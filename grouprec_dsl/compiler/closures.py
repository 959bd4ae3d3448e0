"""Formulas as predicate closures, each of which judges many groups in one call."""

from collections.abc import Callable
from functools import cache, cached_property, reduce
from typing import TypeAlias

import numpy as np

from grouprec_dsl.compiler import formulas
from grouprec_dsl.compiler.decimals import tidy
from grouprec_dsl.compiler.formulas import Formula, Labels, Statistic, Total, Weights
from grouprec_dsl.data.vectors import Floats, Mask, Rows, ranges

NOBODY = np.zeros(0, np.intp)


class Groups(dict[Statistic, Floats]):
    """Groups of one size: each is `shared` and a row of `varying`. Maps a statistic to its value in each."""

    def __init__(self, shared: Rows = NOBODY, varying: Rows | None = None) -> None:
        self.shared = shared
        self.varying = np.zeros((1, 0), np.intp) if varying is None else varying
        self.count, self.size = len(self.varying), len(shared) + self.varying.shape[1]

    def members(self, group: int) -> Rows:
        return np.concatenate([self.shared, self.varying[group]])

    def take(self, groups: Rows) -> "Groups":
        return self if len(groups) == self.count else Groups(self.shared, self.varying[groups])

    def places_of(self, users: list[int]) -> Mask:
        """For each member of each group: whether it is one of these users."""
        return np.hstack([np.tile(np.isin(self.shared, users), (self.count, 1)), np.isin(self.varying, users)])

    def count_of(self, owners: list[int]) -> Rows:
        """How many of these owners each group has, repeats included. The organiser is in all."""
        if self.count == 1 or owners[0] < 0:
            present = sum(owner < 0 or owner in self._first for owner in owners)
            return np.full(self.count, present)
        times = np.bincount(owners, minlength=self._end)
        return np.asarray(times[self.shared].sum() + times[self.varying].sum(axis=1))

    @cached_property
    def _first(self) -> set[int]:
        return set(self.members(0).tolist())

    @cached_property
    def _end(self) -> int:
        return int(max(self.shared.max(initial=0), self.varying.max(initial=0))) + 1

    def __missing__(self, statistic: Statistic) -> Floats:
        self[statistic] = values = np.asarray(self._compute(statistic), float)
        return values

    def _weigh(self, weights: Weights) -> tuple[Floats, Floats]:
        values = weights.at(np.concatenate([self.shared, self.varying.ravel()]))
        return values[: len(self.shared)], values[len(self.shared) :].reshape(self.varying.shape)

    def _compute(self, statistic: Statistic) -> object:
        match statistic:
            case formulas.Sum(weights):
                return _sum(*self._weigh(weights))
            case formulas.Mean(weights):
                return self[formulas.Sum(weights)] / self.size
            case formulas.Max(weights):
                shared, varying = self._weigh(weights)
                return np.maximum(varying.max(axis=1, initial=-np.inf), shared.max(initial=-np.inf))
            case formulas.Top(weights, count):
                shared, varying = self._weigh(weights)
                shared = -np.sort(-shared)[:count]
                # Only the lowest of the shared members can be pushed out.
                safe = max(0, count - varying.shape[1])
                contested = np.hstack([np.tile(shared[safe:], (self.count, 1)), varying])
                return _sum(shared[:safe], -np.sort(-contested)[:, : count - safe])
            case formulas.Distinct(labels):
                shared, groups, codes, _ = self._by_label(formulas.ONE, labels)
                return np.bincount(groups, shared[codes] == 0, self.count).astype(float) + int(np.count_nonzero(shared))
            case formulas.Least(weights, labels):
                return self._least(*self._by_label(weights, labels))

    def _by_label(self, weights: Weights, labels: Labels) -> tuple[Floats, Rows, Rows, Floats]:
        """Each label's sum over the shared members; then (group, label, sum) for the varying ones."""
        places, codes = labels.at(self.shared)
        shared = np.bincount(codes, weights.at(self.shared)[places], labels.count).astype(float)
        rows, width = self.varying.ravel(), max(1, self.varying.shape[1])
        places, codes = labels.at(rows)
        pairs, which = np.unique(places // width * labels.count + codes, return_inverse=True)
        groups, codes = np.divmod(pairs, max(1, labels.count))
        return shared, groups, codes, np.bincount(which, weights.at(rows)[places], len(pairs)).astype(float)

    def _least(self, shared: Floats, groups: Rows, codes: Rows, added: Floats) -> Floats:
        least = np.full(self.count, np.inf)
        np.minimum.at(least, groups, shared[codes] + added)
        # The lowest label that a group leaves alone is among its lowest, one more of them than it touches.
        lowest = np.argsort(shared, kind="stable")
        which, places = ranges(
            np.zeros(self.count, np.intp), np.minimum(np.bincount(groups, minlength=self.count) + 1, len(shared))
        )
        alone = ~np.isin(which * len(shared) + lowest[places], groups * len(shared) + codes)
        np.minimum.at(least, which[alone], shared[lowest[places[alone]]])
        return least

    def total(self, total: Total) -> Floats:
        addends = [float(coefficient) * self[statistic] for statistic, coefficient in total.terms]
        with np.errstate(invalid="ignore"):
            return _sum(np.array([float(total.constant)]), np.array(addends).reshape(-1, self.count).T)


def _sum(shared: Floats, varying: Floats) -> Floats:
    return tidy(shared.sum() + varying.sum(axis=1), np.abs(shared).sum() + np.abs(varying).sum(axis=1))


Predicate: TypeAlias = Callable[[Groups], Mask]
SubsetSearch: TypeAlias = Callable[[Formula, Rows, int], bool]
"""Whether so many of these users meet a formula. That is a search of its own, so a solver supplies it."""


def predicate(formula: Formula, has_subset: SubsetSearch | None = None) -> Predicate:
    """The closure that says, for each group, whether the formula holds."""

    @cache
    def for_size(size: int) -> Predicate:
        return _closure(formulas.at_size(formula, size), has_subset)

    return lambda groups: for_size(groups.size)(groups)


def _closure(formula: Formula, has_subset: SubsetSearch | None) -> Predicate:
    match formula:
        case formulas.Linear():
            return formula.holds
        case formulas.Chosen(user, wanted):
            return lambda groups: ((groups.varying == user).any(axis=1) | (user in groups.shared)) == wanted
        case formulas.AnyOf(parts):
            options = [_closure(part, has_subset) for part in parts]
            return lambda groups: reduce(
                np.logical_or, (holds(groups) for holds in options), np.zeros(groups.count, bool)
            )
        case formulas.All(parts):
            needs = [_closure(part, has_subset) for part in parts]

            def all_hold(groups: Groups) -> Mask:
                # Each part sees only the groups that are left, so a search for a subset comes last and seldom.
                left = np.ones(groups.count, bool)
                for holds in needs:
                    if left.any():
                        left[left] = holds(groups.take(np.flatnonzero(left)))
                return left

            return all_hold
        case formulas.Some(count, _, eligible, inner):
            assert has_subset is not None, "only the language's `include` makes subsets, and its scope has a search"

            def has(members: Rows) -> bool:
                return has_subset(inner, members[eligible.at(members) > 0], int(count))

            return lambda groups: np.array([has(groups.members(group)) for group in range(groups.count)], bool)
