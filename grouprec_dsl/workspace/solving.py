"""Runs a method on a model, and words what it finds."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Literal, TypedDict, Unpack

from grouprec_dsl.compiler import formulas
from grouprec_dsl.compiler.problem import Problem, Relax
from grouprec_dsl.data.vectors import plain
from grouprec_dsl.diagnostics import GrcError, Source, error
from grouprec_dsl.solver import brute
from grouprec_dsl.solver.greedy import greedy
from grouprec_dsl.solver.listing import Method, best_groups
from grouprec_dsl.solver.outcome import Budget, Cancel, Found, Outcome
from grouprec_dsl.workspace import remedies
from grouprec_dsl.workspace.model import DEFAULT_OBJECTIVE, Model, as_keys
from grouprec_dsl.workspace.results import Group, OnProgress, Progress, Result, Status, Why
from grouprec_dsl.workspace.verdicts import describe_eligibility, describe_group, objective_figure

DEFAULT_TIME_LIMIT = 60.0
MOST_GROUPS_LISTED = 10_000
CHOICES = {
    "method": ("exact", "greedy", "brute"),
    "count": ("whole", "weighted"),
    "relax": (None, "constraints", "members"),
}


class SolveOptions(TypedDict, total=False):
    method: Literal["exact", "greedy", "brute"]
    count: Literal["whole", "weighted"]
    """How greedy counts a value constraint that only some members meet."""
    top: int
    overlap: int | None
    relax: Relax | None
    include: Iterable[str]
    exclude: Iterable[str]
    seed: int
    time_limit: float | None
    """In seconds; None for no limit."""
    explain: bool
    """Whether to look for the conflict and its fixes when there is no group. True unless told."""
    cancel: Cancel | None
    """Once it is set, the search stops and returns the best so far."""
    on_progress: OnProgress | None
    on_group: Callable[[Group], None] | None
    """Given each group, in order, as soon as its place in the list is settled."""


def solve(model: Model, **options: Unpack[SolveOptions]) -> Result:
    validate(options, SolveOptions.__optional_keys__)
    if not 1 <= options.get("top", 1) <= MOST_GROUPS_LISTED:
        raise _refusal("top", f"the number of groups must be from 1 to {MOST_GROUPS_LISTED:,}")
    problem = model.problem(options.get("include", ()), options.get("exclude", ()))
    return solve_problem(model, replace(problem, relax=options.get("relax")), options)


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
    return result


def judge(model: Model, members: Iterable[str]) -> Result:
    if not len(rows := model.rows_of(members, "group")):
        raise error(Source("group").span, "the group is empty", "name at least one user")
    if invalid := sorted(set(rows.tolist()) & set(model.bound.invalid.tolist())):
        raise error(Source("group").span, f'the constraints of "{model.users.keys(invalid)[0]}" have errors')
    group = describe_group(model, model.constraints, rows)
    return _result(model, "feasible" if group.satisfiable else "broken", [group])


def why(model: Model, user: str, **options: Unpack[SolveOptions]) -> Why:
    (key,) = model.users.keys(model.rows_of([user], "user"))
    options["include"], options["exclude"] = as_keys(options.get("include", ())), as_keys(options.get("exclude", ()))
    best = solve(model, **options)
    if not best.groups:
        return Why(key, False, best)
    members = best.groups[0].members
    chosen, changed = key in members, options.copy()
    changed["exclude" if chosen else "include"] = [*options["exclude" if chosen else "include"], key]
    alternative = solve(model, **changed)
    if not alternative.groups:
        return Why(key, chosen, best, alternative)
    others = alternative.groups[0]
    leaving = tuple(member for member in members if member not in others.members)
    joining = tuple(member for member in others.members if member not in members)
    first, second, cost = best.groups[0].objective, others.objective, None
    if isinstance(first, int | float) and isinstance(second, int | float):
        sign = model.objective.sign if model.objective else 1
        cost = plain(sign * float(Decimal(repr(first)) - Decimal(repr(second))))
    return Why(key, chosen, best, alternative, cost, leaving, joining)


def _refusal(option: str, message: str, hint: str | None = None) -> GrcError:
    return error(Source(option).span, message, hint)


def validate(options: Mapping[str, object], known: frozenset[str]) -> None:
    if unknown := options.keys() - known:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    for name, value in options.items():
        if name in CHOICES and value not in CHOICES[name]:
            raise _refusal(name, f"{value!r} is not one of {', '.join(filter(None, CHOICES[name]))}")
        if name in ("overlap", "time_limit") and isinstance(value, int | float) and not value >= 0:
            raise _refusal(name, "this cannot be negative")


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
            raise _refusal("method", "greedy needs a fixed size", "write `choose 8 users`, or use the exact method")
        if (stated := model.setup.objective) and str(stated).lower() != DEFAULT_OBJECTIVE:
            raise error(stated.span, "greedy only adds up scores", "drop this line, or use the exact method")
        if top > 1 or problem.relax:
            raise _refusal("method", "greedy builds one group, and relaxes nothing", "use the exact method")
        weighted = options.get("count") == "weighted"
        return greedy(problem, model.scores or formulas.ONE, options.get("seed", 0), weighted, budget)
    if method == "brute" and (count := brute.group_count(problem)) > brute.MOST_GROUPS:
        figure = f"{count:,}" if count < 10**15 else f"{Decimal(count):.1e}"
        message = f"brute force would try {'over ' if len(problem.sizes) > 1 else ''}{figure} groups"
        raise _refusal("method", f"{message}; its limit is {brute.MOST_GROUPS:,}", "use the exact method")
    return best_groups(problem, Method(method), top, options.get("overlap"), budget, settle)


def score_notes(model: Model) -> tuple[str, ...]:
    rmse, plain_rmse = (getattr(model.binding.scores, name, None) for name in ("rmse", "mean_rmse"))
    if rmse is None:
        return ()
    return (f"Predicted ratings have a held-out RMSE of {rmse:.3f}; the plain mean has {plain_rmse:.3f}.",)


def _result(model: Model, status: Status, groups: list[Group]) -> Result:
    return Result(
        status,
        tuple(groups),
        objective=model.objective.known.owners.texts[0] if model.objective else None,
        item=model.item.key if model.item else None,
        skipped=tuple(model.users.keys(model.bound.invalid)),
        notes=score_notes(model),
        warnings=tuple(model.diagnostics),
        columns=model.columns,
        users=model.users,
    )
