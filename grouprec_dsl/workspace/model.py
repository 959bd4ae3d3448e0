"""A checked program, bound to the users and one item: all that solving and judging need."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from grouprec_dsl.compiler import expressions, formulas, weights
from grouprec_dsl.compiler.problem import Problem, Relax
from grouprec_dsl.compiler.references import unknown_key
from grouprec_dsl.compiler.rules import Objective, compile_objective, compile_rule
from grouprec_dsl.compiler.scope import Owners, Scope
from grouprec_dsl.data.vectors import Rows
from grouprec_dsl.diagnostics import Diagnostic, GrcError, Source, Span, error
from grouprec_dsl.syntax import nodes
from grouprec_dsl.syntax.parser import parse
from grouprec_dsl.workspace.binding import Binding, BoundStatements
from grouprec_dsl.workspace.catalogue import Item
from grouprec_dsl.workspace.setup import SetUp

if TYPE_CHECKING:
    from grouprec_dsl.data.table import Table

DEFAULT_OBJECTIVE = "maximize sum(score)"


@dataclass(frozen=True)
class Model:
    setup: SetUp
    binding: Binding
    bound: BoundStatements
    item: Item | None
    objective: Objective | None
    diagnostics: list[Diagnostic]
    start: Span = nodes.NOWHERE
    """Where to point when a statement is lacking."""

    @property
    def users(self) -> "Table":
        assert self.binding.users is not None, "a workspace hands out no model without users"
        return self.binding.users

    @property
    def uses_item(self) -> bool:
        return self.bound.compiled.uses_item or bool(self.objective and self.objective.known.scope.uses_item)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The user table's columns that the objective and the constraints read of members, also through a `let`."""
        rules = sorted(self.bound.compiled.rules, key=lambda rule: not rule.owners.is_organiser)
        rules[:0] = [self.objective.known] if self.objective else []
        names = list(dict.fromkeys(name for rule in rules for name in rule.scope.columns))
        for name in names:
            if let := self.binding.lets.get(name):
                names += sorted(let.value.columns() - set(names))
        return tuple(name for name in names if name in self.users and name != self.binding.constraints_column)

    @cached_property
    def constraints(self) -> Problem:
        """What a given group is judged by: any size unless one is stated, and the objective may be unknown."""
        choose, population = self.setup.choose, len(self.users)
        sizes = range(choose.fewest, choose.most + 1) if choose else range(1, population + 1)
        return Problem(population, tuple(self.bound.compiled.rules), sizes, self.objective)

    def problem(self, include: Iterable[str] = (), exclude: Iterable[str] = (), relax: Relax | None = None) -> Problem:
        if self.setup.choose is None:
            raise error(self.start, "the group has no size", "add a line such as: choose 8 users")
        rules = list(self.constraints.rules)
        if self.objective and self.objective.known.claim(0).formula != formulas.ALWAYS:
            rules.append(self.objective.known)
        for form, name, keys in ((nodes.IncludeKeys, "include", include), (nodes.ExcludeKeys, "exclude", exclude)):
            if texts := tuple(nodes.Text(key, span=Source(name).span) for key in as_keys(keys)):
                constraint = form(texts, span=Source(name, f"{name} " + ", ".join(map(str, texts))).span)
                rules.append(compile_rule(constraint, Owners.of(constraint), self.bound.environment, firm=True))
        among = np.setdiff1d(np.arange(len(self.users)), self.bound.invalid) if len(self.bound.invalid) else None
        return replace(self.constraints, rules=tuple(rules), relax=relax, among=among)

    @cached_property
    def scores(self) -> formulas.Weights | None:
        """NaN where missing; None if the users have no score, or one that is not a number and is not used."""
        scope = Scope(self.bound.environment, Owners.of(nodes.Column("score")))
        try:
            return weights.numbers(expressions.number(nodes.Column("score"), scope), 0, 1, np.nan)
        except GrcError:
            return None

    def rows_of(self, keys: Iterable[str], name: str) -> Rows:
        """The rows of a group's keys, each of which must name a different user."""
        keys = as_keys(keys)
        rows = self.users.rows_of(keys)
        seen: set[int] = set()
        for key, row in zip(keys, rows.tolist(), strict=True):
            if row < 0:
                raise unknown_key(key, self.users, Source(name).span)
            if row in seen:
                raise error(Source(name).span, f'"{key}" is named twice')
            seen.add(row)
        return rows


def as_keys(keys: Iterable[object] | int | None) -> list[str]:
    """One key stands for a list of one, and a number for its digits."""
    if keys is None:
        return []
    return [str(key) for key in keys] if isinstance(keys, Iterable) and not isinstance(keys, str) else [str(keys)]


@cache
def _default_objective() -> nodes.Objective | None:
    return SetUp.of(parse(Source("default objective", DEFAULT_OBJECTIVE)).statements).objective


def build_model(setup: SetUp, binding: Binding, item: Item | None) -> Model:
    bound = binding.bind(setup.constraints, item)
    diagnostics, objective, stated = list(bound.compiled.diagnostics), None, setup.objective
    if stated is None and "score" in bound.environment.users:
        stated = _default_objective()
    if stated is not None:
        try:
            objective = compile_objective(stated, bound.environment)
            diagnostics += objective.known.scope.warnings
        except GrcError as failure:
            diagnostics += failure.diagnostics
    return Model(setup, binding, bound, item, objective, diagnostics)
