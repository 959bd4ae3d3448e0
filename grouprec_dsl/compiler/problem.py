"""What a solver is given: the rules, the sizes, and the goals in order of rank."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from grouprec_dsl.compiler.closures import NOBODY, Groups
from grouprec_dsl.compiler.decimals import tidy
from grouprec_dsl.compiler.formulas import Formula, Total
from grouprec_dsl.compiler.lowering import Lowered
from grouprec_dsl.compiler.rules import Claim, Objective, Rule
from grouprec_dsl.compiler.scope import ORGANISER, Columns, Environment, Owners, Scope
from grouprec_dsl.data.vectors import Floats, Mask, Rows, ranges
from grouprec_dsl.syntax import nodes

Relax: TypeAlias = Literal["constraints", "members"]


@dataclass(frozen=True, eq=False)
class Goal:
    """A number to make as large as possible: `total`, less a penalty for each broken copy of some rules."""

    total: Total = field(default_factory=Total)
    penalties: Mapping[Rule, Fraction] = field(default_factory=dict)
    per_member: bool = False
    """A member pays once, however many of their constraints are broken."""
    is_objective: bool = False


@dataclass(frozen=True, eq=False)
class Problem:
    population: int
    rules: tuple[Rule, ...]
    sizes: range
    objective: Objective | None = None
    relax: Relax | None = None
    among: Rows | None = None
    """The only users who may be chosen, if not all."""
    kept: Mapping[Rule, Mask] = field(default_factory=dict)
    """For rules of which only some copies count: those copies."""

    def is_hard(self, rule: Rule) -> bool:
        relaxed = self.relax == "constraints" or (self.relax == "members" and not rule.owners.is_organiser)
        return rule.firm or not (rule.soft or relaxed)

    @cached_property
    def goals(self) -> list[Goal]:
        one, goals = Fraction(1), []
        if self.relax:
            relaxed = {rule: one for rule in self.rules if not rule.soft and not self.is_hard(rule)}
            goals.append(Goal(penalties=relaxed, per_member=self.relax == "members"))
        priorities = sorted({rule.priority for rule in self.rules if rule.priority is not None}, reverse=True)
        goals += [Goal(penalties={rule: one for rule in self.rules if rule.priority == p}) for p in priorities]
        worth = {rule: rule.worth for rule in self.rules if rule.worth is not None}
        objective = Goal(self.objective.total if self.objective else Total(), worth, is_objective=True)
        goals.insert(len(goals) - (0 in priorities), objective)
        return goals

    def counted(self, rule: Rule) -> Mask:
        return self.kept[rule] if rule in self.kept else np.ones(len(rule.owners.rows), bool)

    def ruled_out_by(self, rule: Rule) -> Rows:
        if rule in self.kept:
            return rule.owners.rows[rule.hopeless & self.kept[rule]]
        return rule.rules_out(self.population)

    @cached_property
    def eligible(self) -> Rows:
        """The users whom no hard constraint rules out on their own."""
        allowed = np.full(self.population, self.among is None)
        if self.among is not None:
            allowed[self.among] = True
        for rule in filter(self.is_hard, self.rules):
            allowed[self.ruled_out_by(rule)] = False
        return np.flatnonzero(allowed)

    @cached_property
    def _index(self) -> tuple[Rows, Rows]:
        """All copies, numbered rule after rule, as sorted `owner << 32 | number`; and where each rule starts."""
        lengths = np.array([len(rule.owners.rows) for rule in self.rules], np.intp)
        owners = np.concatenate([NOBODY, *(rule.owners.rows for rule in self.rules)])
        return np.sort(owners << 32 | np.arange(len(owners))), np.cumsum(lengths) - lengths

    def copies(self, users: Rows, organiser: bool = True) -> Iterator[tuple[Rule, int, int]]:
        """(rule, copy, owner) for each constraint that binds when these users are chosen, in the rules' order."""
        index, starts = self._index
        users = np.unique(np.append(users, ORGANISER) if organiser else users)
        first = np.searchsorted(index, users << 32)
        found = index[ranges(first, np.searchsorted(index, (users + 1) << 32) - first)[1]]
        found = found[np.argsort(found & 0xFFFFFFFF)]
        numbers = found & 0xFFFFFFFF
        places = np.searchsorted(starts, numbers, side="right") - 1
        copies, owners = numbers - starts[places], found >> 32
        for place, copy, owner in zip(places.tolist(), copies.tolist(), owners.tolist(), strict=True):
            rule = self.rules[place]
            if rule not in self.kept or self.kept[rule][copy]:
                yield rule, copy, owner

    def claims(self, groups: Groups) -> Iterator[tuple[Rule, Claim, list[int]]]:
        """Each distinct thing that is asked of any of the groups, with the owners who ask it."""
        owners: dict[tuple[Rule, Claim], list[int]] = {}
        for rule, copy, owner in self.copies(np.concatenate([groups.shared, groups.varying.ravel()])):
            if not rule.on_item or owner == ORGANISER or rule.hopeless[copy]:
                owners.setdefault((rule, rule.claim(copy)), []).append(owner)
        return ((rule, claim, rows) for (rule, claim), rows in owners.items())

    def assess(self, groups: Groups) -> tuple[Mask, Floats]:
        """Whether each group meets the hard constraints; and, where it does, its value on each goal."""
        valid = np.full(groups.count, groups.size in self.sizes)
        paid = np.zeros((groups.count, len(self.goals)))
        unhappy = np.zeros((groups.count, groups.size), bool)
        for rule, claim, owners in self.claims(groups):
            copies = groups.count_of(owners)
            asked = np.flatnonzero(valid & (copies > 0))
            if not len(asked) or not len(broken := asked[~claim.holds(groups.take(asked))]):
                continue
            valid[broken] &= not self.is_hard(rule)
            for rank, goal in enumerate(self.goals):
                if rule in goal.penalties and goal.per_member:
                    unhappy[broken] |= groups.take(broken).places_of(owners)
                elif rule in goal.penalties:
                    paid[broken, rank] += copies[broken] * float(goal.penalties[rule])
        paid[:, 0] += unhappy.sum(axis=1)
        totals = np.column_stack([groups.total(goal.total) for goal in self.goals])
        return valid, tidy(totals - paid, np.maximum(np.abs(totals), paid))

    def requiring(self, formula: Formula) -> "Problem":
        """The same, with one more constraint that is never relaxed."""
        return replace(self, rules=(*self.rules, firm_rule(formula)))


def firm_rule(formula: Formula) -> Rule:
    """A rule that no text states."""
    environment = Environment(Columns())
    return Rule(Lowered(lambda copy: formula), Scope(environment, Owners.of(nodes.Boolean(True))), firm=True)
