"""What no group can beat, found without a search: the best users, as if they all got on."""

import math
from fractions import Fraction

import numpy as np

from grouprec_dsl.compiler import formulas
from grouprec_dsl.compiler.decimals import is_whole
from grouprec_dsl.compiler.formulas import Max, Mean, Statistic, Sum, Total
from grouprec_dsl.compiler.problem import Goal, Problem
from grouprec_dsl.data.vectors import Floats, Rows

ROUNDING = 1e-9
"""Added to a ceiling, as a part of its addends, unless they are whole: far more than rounding can take away."""


def ceiling(problem: Problem) -> tuple[float, ...]:
    """A true bound on each of the problem's goals. Minus infinity if too few users are eligible."""
    users = problem.eligible
    sizes = range(problem.sizes.start, min(problem.sizes.stop, len(users) + 1))
    return tuple(_of_goal(goal, users, sizes) if sizes else -math.inf for goal in problem.goals)


def _of_goal(goal: Goal, users: Rows, sizes: range) -> float:
    unavoidable = sum(
        penalty
        for rule, penalty in goal.penalties.items()
        if rule.owners.is_organiser and rule.claim(0).formula == formulas.NEVER
    )
    total = goal.total - Total((), Fraction(unavoidable))
    ways = {total, _with_means(total, users)}
    return min(_of_total(way.at_size(sizes[0]) if len(sizes) == 1 else way, users, sizes) for way in ways)


def _with_means(total: Total, users: Rows) -> Total:
    """A maximum that counts against the group is at least the mean. So a spread, `max - min`, costs 0 or more."""
    larger = Total((), total.constant)
    for statistic, coefficient in total.terms:
        if isinstance(statistic, Max) and coefficient < 0 and np.isfinite(statistic.weights.at(users)).all():
            statistic = Mean(statistic.weights)
        larger += Total(((statistic, coefficient),))
    return larger


def _of_total(total: Total, users: Rows, sizes: range) -> float:
    addends = [np.array([float(total.constant)])]
    for kind in (Sum, Mean):
        if terms := [(s.weights, c) for s, c in total.terms if isinstance(s, kind)]:
            best = _largest(formulas.combined(terms).at(users), sizes[-1])
            fewest, optional = best[: sizes[0]], best[sizes[0] :]
            addends += [fewest, optional[optional > 0]] if kind is Sum else [fewest / len(fewest)]
    for statistic, coefficient in total.terms:
        if not isinstance(statistic, Sum | Mean):
            addends.append(np.array([float(coefficient) * _extreme(statistic, coefficient > 0, users, sizes)]))
    parts = np.concatenate(addends)
    return float(parts.sum() + (0 if is_whole(parts).all() else ROUNDING * np.abs(parts).sum()))


def _extreme(statistic: Statistic, highest: bool, users: Rows, sizes: range) -> float:
    """The highest or the lowest value that a group with a known objective can give the statistic."""
    match statistic:
        case Max(weights) if np.isfinite(values := weights.at(users)).any():
            if highest:
                return float(values.max())
            return float(max(-_largest(-values, sizes[0])[-1], values[np.isfinite(values)].min()))
        case formulas.Distinct(labels):
            places, codes = labels.at(users)
            each = np.bincount(places, minlength=len(users)).astype(float)
            return min(len(np.unique(codes)), float(_largest(each, sizes[-1]).sum())) if highest else 0
    return math.inf if highest else -math.inf


def _largest(values: Floats, count: int) -> Floats:
    """In falling order."""
    return np.sort(np.partition(values, -count)[-count:])[::-1]
