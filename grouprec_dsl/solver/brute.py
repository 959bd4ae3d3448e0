"""Tries every group."""

from collections.abc import Iterator
from itertools import chain, combinations, islice
from math import comb

import numpy as np

from grouprec_dsl.compiler.closures import Groups
from grouprec_dsl.compiler.problem import Problem
from grouprec_dsl.solver.outcome import Budget, Found, Outcome

MOST_GROUPS = 10_000_000
BATCH = 20_000


def group_count(problem: Problem) -> int:
    """Exact up to `MOST_GROUPS`; beyond that, the sizes that are left go uncounted."""
    count = 0
    for size in problem.sizes:
        count += comb(len(problem.eligible), size)
        if count > MOST_GROUPS or size >= len(problem.eligible):
            break
    return count


def brute(problem: Problem, top: int, budget: Budget) -> Outcome:
    best: list[Found] = []
    for groups in _batches(problem):
        if budget.spent:
            return Outcome(best, proven=False)
        valid, values = problem.assess(groups)
        places = np.flatnonzero(valid)
        places = places[np.lexsort(-values[places].T[::-1])[:top]]
        best += [Found(groups.members(place), tuple(values[place].tolist())) for place in places.tolist()]
        best = sorted(best, key=lambda found: found.values, reverse=True)[:top]
    return Outcome(best, proven=True)


def _batches(problem: Problem) -> Iterator[Groups]:
    users = problem.eligible.tolist()
    for size in range(problem.sizes.start, min(problem.sizes.stop, len(users) + 1)):
        groups = combinations(users, size)
        while len(batch := np.fromiter(chain.from_iterable(islice(groups, BATCH)), np.intp)):
            yield Groups(varying=batch.reshape(-1, size))
