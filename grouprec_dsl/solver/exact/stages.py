"""The exact method: one search for each goal, in order of rank."""

from collections.abc import Callable
from math import isfinite

from grouprec_dsl.compiler.problem import Problem
from grouprec_dsl.solver.exact.incumbents import Incumbents
from grouprec_dsl.solver.exact.search import Search
from grouprec_dsl.solver.exact.stage import Stage
from grouprec_dsl.solver.outcome import CURRENT_BUDGET, Budget, Found, Outcome

MOST_TIES = 8


def exact(problem: Problem, budget: Budget, top: int = 1, settle: Callable[[Found], None] | None = None) -> Outcome:
    """`top` and `settle` are for a problem of one goal."""
    token = CURRENT_BUDGET.set(budget)
    try:
        return _stages(problem, budget, top, settle)
    finally:
        CURRENT_BUDGET.reset(token)


def _stages(problem: Problem, budget: Budget, top: int, settle: Callable[[Found], None] | None) -> Outcome:
    best: list[Found] = []
    proven, bound = True, None
    for rank, goal in enumerate(problem.goals):
        stage = Stage(problem, best[0].values[:rank] if best else ())
        is_last = rank == len(problem.goals) - 1
        # Later goals only break the objective's ties, which are often few enough to list.
        lists_ties = goal.is_objective and not is_last
        incumbents = Incumbents(stage, MOST_TIES if lists_ties else top, lists_ties)
        for found in best:
            incumbents.keep(found)
        # An early goal that is hard to prove leaves time for the later ones, but only once there is a group.
        search = Search(
            stage,
            incumbents,
            budget,
            budget.share(1 if is_last or goal.is_objective else 0.5),
            settle,
        )
        finished = search.run()
        proven &= finished
        best = incumbents.best
        if lists_ties:
            best = sorted(best, key=lambda found: found.values[stage.rank + 1 :])[-1:]
        if goal.is_objective and isfinite(search.bound):
            bound = search.bound
        if not best or (lists_ties and finished and not incumbents.is_full):
            break
    return Outcome(best, proven, bound)
