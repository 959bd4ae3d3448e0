"""Runs a method on a model, and words what it finds."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from decimal import Decimal
from typing import Unpack

from grouprec_dsl.compiler import formulas
from grouprec_dsl.compiler.problem import Problem
from grouprec_dsl.diagnostics import Source, error
from grouprec_dsl.solver import brute
from grouprec_dsl.solver.greedy import greedy
from grouprec_dsl.solver.listing import Method, best_groups
from grouprec_dsl.solver.outcome import Budget, Found, Outcome
from grouprec_dsl.workspace import notes, remedies
from grouprec_dsl.workspace.model import DEFAULT_OBJECTIVE, Model, as_keys
from grouprec_dsl.workspace.options import DEFAULT_TIME_LIMIT, SolveOptions, refusal, validate
from grouprec_dsl.workspace.results import Group, Progress, Result, Status
from grouprec_dsl.workspace.verdicts import describe_eligibility, describe_group, objective_figure

MOST_GROUPS_LISTED = 10_000


def solve(model: Model, **options: Unpack[SolveOptions]) -> Result:
    validate(options, SolveOptions.__optional_keys__)
    if not 1 <= options.get("top", 1) <= MOST_GROUPS_LISTED:
        raise refusal("top", f"the number of groups must be from 1 to {MOST_GROUPS_LISTED:,}")
    include = as_keys(options.get("include", ()))
    result = solve_problem(model, model.problem(include, options.get("exclude", ()), options.get("relax")), options)
    added = notes.newcomers(model, result.groups[0], include) if result.groups else ()
    return replace(result, notes=(*added, *result.notes))


def solve_problem(model: Model, problem: Problem, options: SolveOptions) -> Result:
    budget, on_group = _budget(problem, options), options.get("on_group")
    groups: list[Group] = []

    def settle(found: Found) -> None:
        groups.append(describe_group(model, problem, found.members))
        if on_group:
            on_group(groups[-1])

    outcome = _run(model, problem, budget, settle, options)
    for found in outcome.groups[len(groups) :]:
        settle(found)
    status: Status = "infeasible" if outcome.proven else "unknown"
    if groups:
        status = "broken" if not groups[0].satisfiable else "optimal" if outcome.proven else "feasible"
    bound = groups[0].objective if groups and outcome.proven else objective_figure(problem, outcome.bound)
    result = _result(model, status, groups)
    result = replace(result, bound=bound, proven=outcome.proven, eligibility=describe_eligibility(problem))
    if status == "infeasible" and options.get("explain", True):
        return remedies.explained(result, model, problem, replace(budget, report=None))
    if status == "broken" and problem.relax == "members":
        return replace(result, notes=(*notes.disappointed(result), *result.notes))
    return result


def judge(model: Model, members: Iterable[str]) -> Result:
    if not len(rows := model.rows_of(members, "group")):
        raise error(Source("group").span, "the group is empty", "name at least one user")
    if invalid := sorted(set(rows.tolist()) & set(model.bound.invalid.tolist())):
        raise error(Source("group").span, f'the constraints of "{model.users.keys(invalid)[0]}" have errors')
    group = describe_group(model, model.constraints, rows)
    return _result(model, "feasible" if group.satisfiable else "broken", [group])


def _budget(problem: Problem, options: SolveOptions) -> Budget:
    start, limit, on_progress = (
        time.monotonic(),
        options.get("time_limit", DEFAULT_TIME_LIMIT),
        options.get("on_progress"),
    )

    def report(best: float | None, bound: float | None) -> None:
        if on_progress:
            on_progress(
                Progress(time.monotonic() - start, objective_figure(problem, best), objective_figure(problem, bound))
            )

    return Budget(math.inf if limit is None else start + limit, options.get("cancel"), report if on_progress else None)


def _run(
    model: Model, problem: Problem, budget: Budget, settle: Callable[[Found], None], options: SolveOptions
) -> Outcome:
    method, top = options.get("method", "exact"), options.get("top", 1)
    if method == "greedy":
        if len(problem.sizes) > 1:
            raise refusal("method", "greedy needs a fixed size", "write `choose 8 users`, or use the exact method")
        if (stated := model.setup.objective) and str(stated).lower() != DEFAULT_OBJECTIVE:
            raise error(stated.span, "greedy only adds up scores", "drop this line, or use the exact method")
        if top > 1 or problem.relax:
            raise refusal("method", "greedy builds one group, and relaxes nothing", "use the exact method")
        weighted = options.get("count") == "weighted"
        return greedy(problem, model.scores or formulas.ONE, options.get("seed", 0), weighted, budget)
    if method == "brute" and (count := brute.group_count(problem)) > brute.MOST_GROUPS:
        figure = f"{count:,}" if count < 10**15 else f"{Decimal(count):.1e}"
        message = f"brute force would try {'over ' if len(problem.sizes) > 1 else ''}{figure} groups"
        raise refusal("method", f"{message}; its limit is {brute.MOST_GROUPS:,}", "use the exact method")
    return best_groups(problem, Method(method), top, options.get("overlap"), budget, settle)


def _result(model: Model, status: Status, groups: list[Group]) -> Result:
    return Result(
        status,
        tuple(groups),
        objective=model.objective.known.owners.texts[0] if model.objective else None,
        item=model.item.key if model.item else None,
        skipped=tuple(model.users.keys(model.bound.invalid)),
        notes=tuple(notes.predictions(model)),
        warnings=tuple(model.diagnostics),
        columns=model.columns,
        users=model.users,
    )
