"""Why a user is in the best group, or is not: the best group with their place reversed."""

import math
import time
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Unpack, cast

import numpy as np

from grouprec_dsl.compiler import formulas
from grouprec_dsl.compiler.closures import Groups
from grouprec_dsl.compiler.problem import Goal, Problem
from grouprec_dsl.data.vectors import Rows, plain
from grouprec_dsl.solver.outcome import Budget
from grouprec_dsl.syntax import nodes
from grouprec_dsl.workspace import solving
from grouprec_dsl.workspace.model import Model, as_keys
from grouprec_dsl.workspace.options import DEFAULT_TIME_LIMIT, SolveOptions, WhyOptions, validate
from grouprec_dsl.workspace.results import Figure, Group, Result, Why
from grouprec_dsl.workspace.verdicts import describe_group

SECONDS_FOR_TIES = 5


def why(model: Model, user: str, **options: Unpack[WhyOptions]) -> Why:
    validate(options, WhyOptions.__optional_keys__)
    (key,) = model.users.keys(model.rows_of([user], "user"))
    include, exclude = as_keys(options.get("include", ())), as_keys(options.get("exclude", ()))
    limit = options.get("time_limit", DEFAULT_TIME_LIMIT)
    deadline = math.inf if limit is None else time.monotonic() + limit

    def solve(problem: Problem, share: float) -> Result:
        seconds = share * Budget(deadline).seconds_left
        return solving.solve_problem(model, problem, cast(SolveOptions, {**options, "time_limit": seconds}))

    problem = model.problem(include, exclude, options.get("relax"))
    best = solve(problem, share=0.5)
    if not best.groups:
        return Why(key, False, best)
    first = best.groups[0]
    chosen = key in first.members
    (exclude if chosen else include).append(key)
    problem = model.problem(include, exclude, problem.relax)
    alternative = solve(problem, share=1)
    if not alternative.groups:
        return Why(key, chosen, best, _without_the_question(alternative, key, chosen))
    second = alternative.groups[0]
    if alternative.proven and len(set(second.rows) - set(first.rows)) > 1:
        budget = Budget(min(deadline, time.monotonic() + SECONDS_FOR_TIES), options.get("cancel"))
        second = describe_group(model, problem, _likest(problem, first, second, budget))
    leaving = tuple(member for member in first.members if member not in second.members)
    joining = tuple(member for member in second.members if member not in first.members)
    alternative = replace(alternative, groups=(second,))
    return Why(key, chosen, best, alternative, _cost(model, first, second), leaving, joining)


def _without_the_question(alternative: Result, key: str, chosen: bool) -> Result:
    """The constraint that only supposes the user in, or out, is no culprit, and dropping it is no fix."""
    supposed = str((nodes.ExcludeKeys if chosen else nodes.IncludeKeys)((nodes.Text(key),)))
    return replace(
        alternative,
        conflict=tuple(each for each in alternative.conflict if each.text != supposed or each.owners),
        fixes=tuple(each for each in alternative.fixes if each.text != supposed or each.owners),
    )


def _cost(model: Model, first: Group, second: Group) -> Figure:
    if not (isinstance(first.objective, int | float) and isinstance(second.objective, int | float)):
        return None
    sign = model.objective.sign if model.objective else 1
    return plain(sign * float(Decimal(repr(first.objective)) - Decimal(repr(second.objective))))


@dataclass(frozen=True, eq=False)
class _Loyal(Problem):
    """Breaks its last ties by keeping the most of these members."""

    members: tuple[int, ...] = ()

    @cached_property
    def goals(self) -> list[Goal]:
        kept = formulas.among(np.array(self.members))
        return [*super().goals, Goal(formulas.Total.of(formulas.Sum(kept)))]


def _likest(problem: Problem, first: Group, second: Group, budget: Budget) -> Rows:
    """A group as good as the second, less the changes from the first that only a tie brought about.

    It is drawn from the members of the two, so the search is small however many users there are.
    """
    from grouprec_dsl.solver.exact.stages import exact

    both, rows = np.union1d(first.rows, second.rows), np.array(second.rows)
    loyal = _Loyal(
        problem.population, problem.rules, problem.sizes, problem.objective, problem.relax, both, members=first.rows
    )
    candidates = [rows, *(found.members for found in exact(loyal, budget).groups)]
    return max(candidates, key=lambda members: loyal.assess(Groups(members))[1][0].tolist())
