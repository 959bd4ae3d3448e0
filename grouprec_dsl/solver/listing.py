"""The best groups in order, by either method that proves them."""

from collections.abc import Callable
from enum import Enum
from fractions import Fraction

from grouprec_dsl.compiler import formulas
from grouprec_dsl.compiler.problem import Problem
from grouprec_dsl.data.vectors import Rows
from grouprec_dsl.solver.brute import brute
from grouprec_dsl.solver.outcome import Budget, Found, Outcome


class Method(Enum):
    EXACT = "exact"
    BRUTE = "brute"


def best_groups(
    problem: Problem, method: Method, top: int, overlap: int | None, budget: Budget, settle: Callable[[Found], None]
) -> Outcome:
    """With `overlap`, each group is the best that shares at most so many members with each one before it."""
    from grouprec_dsl.solver.exact.stages import exact

    if overlap is None and method is Method.BRUTE:
        return brute(problem, top, budget)
    if overlap is None and len(problem.goals) == 1:
        return exact(problem, budget, top, settle)
    groups: list[Found] = []
    bound = None
    while len(groups) < top:
        outcome = brute(problem, 1, budget) if method is Method.BRUTE else exact(problem, budget)
        bound = bound if groups else outcome.bound
        groups += outcome.groups
        if not outcome.proven or not outcome.groups:
            return Outcome(groups, outcome.proven, bound)
        settle(groups[-1])
        problem = problem.requiring(apart_from(groups[-1].members, overlap))
    return Outcome(groups, True, bound)


def apart_from(members: Rows, overlap: int | None) -> formulas.Formula:
    """Holds of the groups that differ from this one, and share at most `overlap` members with it."""
    shared = formulas.Total.of(formulas.Sum(formulas.among(members)))
    if overlap is not None and overlap < len(members):
        return formulas.positive(formulas.Total((), Fraction(overlap)) - shared, strict=False)
    changes = formulas.Total.of(formulas.SIZE) - shared * 2 + formulas.Total((), Fraction(len(members)))
    return formulas.positive(changes, strict=True)
