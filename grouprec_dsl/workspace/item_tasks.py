"""One item's turn in a ranking: the piece of work that is handed to a worker, and what comes back."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from grouprec_dsl.compiler.closures import Groups
from grouprec_dsl.compiler.lowering import Lowered
from grouprec_dsl.compiler.problem import Problem, Relax
from grouprec_dsl.compiler.rules import Rule
from grouprec_dsl.compiler.scope import Owners, Scope
from grouprec_dsl.diagnostics import Source
from grouprec_dsl.solver.listing import apart_from
from grouprec_dsl.solver.outcome import Cancel
from grouprec_dsl.syntax import nodes
from grouprec_dsl.workspace import solving
from grouprec_dsl.workspace.model import Model
from grouprec_dsl.workspace.options import SolveOptions
from grouprec_dsl.workspace.results import Result


class Models(Protocol):
    """Unlike a model, it can be sent to another process."""

    def model(self, item: str) -> Model: ...


@dataclass(frozen=True)
class EarlierGroup:
    """An earlier item's group, with which a later one may share at most `overlap` members."""

    item: str
    rows: tuple[int, ...]
    overlap: int

    def rule(self, model: Model) -> Rule:
        shared = f"at most {self.overlap} of those" if self.overlap else "nobody"
        stated = nodes.Boolean(True, span=Source("overlap", f'{shared} booked for "{self.item}"').span)
        formula = apart_from(np.array(self.rows), self.overlap)
        return Rule(Lowered(lambda copy: formula), Scope(model.bound.environment, Owners.of(stated)), firm=True)


@dataclass(frozen=True)
class ItemTask:
    item: str
    earlier: tuple[EarlierGroup, ...] = ()
    explain: bool = False


@dataclass(frozen=True)
class Attempt:
    result: Result
    """Without the user table, which would cost more to send back than all the rest."""
    merit: tuple[float, ...]
    """The group's value on each goal. Empty if there is no group."""


@dataclass(frozen=True, eq=False)
class Planner:
    """All that the items have in common. A worker is sent it once."""

    models: Models
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    relax: Relax | None
    time_limit: float | None

    def pose(self, task: ItemTask) -> tuple[Model, Problem]:
        model = self.models.model(task.item)
        problem = model.problem(self.include, self.exclude, self.relax)
        rules = (*problem.rules, *(group.rule(model) for group in task.earlier))
        return model, replace(problem, rules=rules)

    def attempt(self, task: ItemTask, cancel: Cancel | None) -> Attempt:
        model, problem = self.pose(task)
        options = SolveOptions(time_limit=self.time_limit, explain=task.explain, cancel=cancel)
        result = replace(solving.solve_problem(model, problem, options), users=None)
        if not result.groups:
            return Attempt(result, ())
        return Attempt(result, tuple(problem.assess(Groups(np.array(result.groups[0].rows)))[1][0].tolist()))
