"""Short searches: how far an aggregate can go, and whether there is any group at all."""

import math
import time
from dataclasses import replace
from fractions import Fraction

from grouprec_dsl.compiler.problem import Problem
from grouprec_dsl.compiler.rules import compile_objective, compile_rule
from grouprec_dsl.compiler.scope import Owners
from grouprec_dsl.solver.listing import Method, best_groups
from grouprec_dsl.solver.outcome import Budget, Outcome
from grouprec_dsl.syntax import nodes
from grouprec_dsl.workspace.findings import Outlook, Reach
from grouprec_dsl.workspace.model import Model
from grouprec_dsl.workspace.results import Figure
from grouprec_dsl.workspace.verdicts import objective_figure


def reach(
    model: Model,
    amount: nodes.Expression,
    selector: nodes.Expression | None,
    among: nodes.Quantity | None,
    budget: Budget,
) -> Reach | None:
    """Over the groups whose members all meet `selector`; with `among`, over subgroups of that many."""
    if not (sizes := _sizes(model, among)):
        return None
    environment, rules = model.bound.environment, []
    if selector is not None:
        rules.append(compile_rule(nodes.Everyone(selector), Owners.of(selector), environment))

    def extreme(statement: nodes.Objective, budget: Budget) -> tuple[Figure, bool]:
        objective = compile_objective(statement, environment)
        problem = Problem(len(model.users), (*rules, objective.known), sizes, objective)
        outcome = _search(problem, budget)
        return objective_figure(problem, outcome.groups[0].values[0] if outcome.groups else None), outcome.proven

    low, least = extreme(nodes.Objective("minimize", amount), budget.share(0.5))
    high, most = extreme(nodes.Objective("maximize", amount), budget)
    low, high = high if low is None else low, low if high is None else high
    return Reach(sizes, selector is not None, low, high, least and most)


def _sizes(model: Model, among: nodes.Quantity | None) -> range | None:
    choose = model.setup.choose
    match among and among.amounts:
        case (nodes.Number(count),):
            return range(max(1, int(count)), int(count) + 1)
        case (nodes.Share(percent),) if choose:
            fewest, most = (math.ceil(Fraction(percent) * size / 100) for size in (choose.fewest, choose.most))
            return range(max(1, fewest), most + 1)
    return model.constraints.sizes if choose else None


def outlook(model: Model, seconds: float) -> Outlook:
    users, choose = len(model.users), model.setup.choose
    problem = replace(model, setup=replace(model.setup, choose=choose or nodes.Choose(1, max(1, users)))).problem()
    problem = replace(problem, objective=None, rules=tuple(filter(problem.is_hard, problem.rules)))
    outcome = _search(problem, Budget(time.monotonic() + seconds))
    satisfiable = True if outcome.groups else False if outcome.proven else None
    return Outlook(satisfiable, choose is not None, len(problem.eligible), users)


def _search(problem: Problem, budget: Budget) -> Outcome:
    return best_groups(problem, Method("exact"), 1, None, budget, lambda found: None)
