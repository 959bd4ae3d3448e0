"""A rule: one constraint, compiled for all of its owners at once."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from grouprec_dsl.compiler import expressions, formulas
from grouprec_dsl.compiler.aggregates import Aggregates, has_aggregate
from grouprec_dsl.compiler.closures import NOBODY, Predicate, predicate
from grouprec_dsl.compiler.formulas import Formula, Total
from grouprec_dsl.compiler.lowering import Lowered, lower
from grouprec_dsl.compiler.scope import Environment, Owners, Scope
from grouprec_dsl.data.vectors import TRUE, Kind, Mask, Rows
from grouprec_dsl.diagnostics import error
from grouprec_dsl.syntax import nodes


@dataclass(frozen=True, eq=False)
class Claim:
    """What a rule asks of the group. Owners who ask the same share one."""

    formula: Formula
    holds: Predicate


@dataclass(frozen=True, eq=False)
class Rule:
    lowered: Lowered
    scope: Scope
    priority: int | None = None
    worth: Fraction | None = None
    firm: bool = False
    """Never relaxed."""
    _claims: dict[Hashable, Claim] = field(default_factory=dict)

    @property
    def owners(self) -> Owners:
        return self.scope.owners

    @property
    def soft(self) -> bool:
        return self.priority is not None or self.worth is not None

    @property
    def on_item(self) -> bool:
        """A user-to-item constraint: who else is in the group makes no difference."""
        return (
            self.lowered.of_each is not None and not self.lowered.of_each.per_member and not self.lowered.spares_owner
        )

    def claim(self, copy: int) -> Claim:
        """Made on first use: a search looks at few of a million owners."""
        key = (self.owners.wordings[copy], *(parameter(copy) for parameter in self.scope.parameters))
        if (claim := self._claims.get(key)) is None:
            formula = self.lowered.formula(copy)
            claim = self._claims.setdefault(key, Claim(formula, predicate(formula, self.scope.environment.has_subset)))
        return claim

    @cached_property
    def hopeless(self) -> Mask:
        """The copies that the item, or the owner's own values, break in any group."""
        rows, test = self.owners.rows, self.lowered.of_each
        if test is None or self.lowered.spares_owner or self.owners.is_organiser:
            return np.zeros(len(rows), bool)
        return np.broadcast_to(test.scalars(rows, np.arange(len(rows))).data != TRUE, rows.shape)

    def rules_out(self, population: int) -> Rows:
        """The users with whom no group meets this rule."""
        if not self.owners.is_organiser:
            return self.owners.rows[self.hopeless]
        if self.claim(0).formula == formulas.NEVER:
            return np.arange(population)
        parts = [NOBODY]
        for part in formulas.conjuncts(self.claim(0).formula):
            if isinstance(part, formulas.Chosen) and not part.wanted:
                parts.append(np.array([part.user]))
            elif isinstance(part, formulas.Linear) and (passes := part.admits()):
                parts.append(np.flatnonzero(passes.at(np.arange(population)) == 0))
        return np.unique(np.concatenate(parts)) if len(parts) > 2 else parts[-1]


def compile_rule(constraint: nodes.Constraint, owners: Owners, environment: Environment, firm: bool = False) -> Rule:
    scope = Scope(environment, owners)
    if not isinstance(constraint, nodes.Prefer):
        return Rule(lower(constraint, scope), scope, firm=firm)
    lowered = lower(constraint.constraint, scope)
    if constraint.worth is not None:
        return Rule(lowered, scope, worth=Fraction(constraint.worth))
    return Rule(lowered, scope, int(owners.is_organiser) if constraint.priority is None else constraint.priority)


@dataclass(frozen=True)
class Objective:
    total: Total
    """What to make as large as possible: for `minimize`, the expression negated."""
    sign: int
    kind: Kind | None
    known: Rule
    """Holds of the groups whose objective is known."""


def compile_objective(objective: nodes.Objective, environment: Environment) -> Objective:
    scope, value = Scope(environment, Owners.of(objective)), objective.value
    if not has_aggregate(value):
        expressions.expression(value, scope)
        raise error(value.span, "an objective is about the whole group", f"{objective.direction} sum({value})")
    aggregates = Aggregates(scope)
    quantified = aggregates.value(value)
    amount = quantified.amount(0) if scope.has_data and environment.users.known else None
    known = formulas.ALWAYS if amount is None else amount.known
    lowered = Lowered(lambda copy: known, selectors=aggregates.selectors, needed=[v for v, _ in aggregates.covered])
    sign = 1 if objective.direction == "maximize" else -1
    return Objective(
        Total() if amount is None else amount.total * sign, sign, quantified.kind, Rule(lowered, scope, firm=True)
    )
