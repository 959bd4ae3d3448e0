"""Whether some members of a group meet a formula: a small problem of its own."""

from grouprec_dsl.compiler.formulas import Formula
from grouprec_dsl.compiler.problem import Problem, firm_rule
from grouprec_dsl.data.vectors import Rows
from grouprec_dsl.solver import brute
from grouprec_dsl.solver.outcome import CURRENT_BUDGET, OutOfTimeError

FEW_GROUPS = 5000


def has_subset(formula: Formula, users: Rows, size: int) -> bool:
    from grouprec_dsl.solver.exact.stages import exact

    problem = Problem(int(users.max(initial=0)) + 1, (firm_rule(formula),), range(size, size + 1), among=users)
    budget = CURRENT_BUDGET.get()
    outcome = brute.brute(problem, 1, budget) if brute.group_count(problem) <= FEW_GROUPS else exact(problem, budget)
    if not outcome.groups and not outcome.proven:
        raise OutOfTimeError
    return bool(outcome.groups)
