"""One goal to maximise, with the goals that outrank it held at the values that they reached."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grouprec_dsl.compiler.problem import Goal, Problem
from grouprec_dsl.compiler.rules import Rule
from grouprec_dsl.compiler.scope import ORGANISER
from grouprec_dsl.data.vectors import Floats, Rows

HARD = -1


def slack(value: float) -> float:
    """How far below a goal's value another still counts as the same."""
    return 0.0 if value.is_integer() else 1e-13 * abs(value)


@dataclass(frozen=True)
class Terms:
    """What breaking a rule means: a penalty on the goal of some rank, or, if that is `HARD`, no group."""

    rank: int
    penalty: float = 0.0
    once: bool = True
    """An owner pays once for all such rules."""


@dataclass(frozen=True)
class Stage:
    problem: Problem
    reached: tuple[float, ...]

    @property
    def rank(self) -> int:
        return len(self.reached)

    @property
    def goal(self) -> Goal:
        return self.problem.goals[self.rank]

    def is_perfect(self, rank: int) -> bool:
        """An earlier goal on which nothing was given up: its rules are as good as hard."""
        total = self.problem.goals[rank].total
        return rank < self.rank and not total.terms and self.reached[rank] == total.constant

    @cached_property
    def terms(self) -> dict[Rule, Terms]:
        """For the rules that matter at this stage."""
        terms = {rule: Terms(HARD) for rule in self.problem.rules if self.problem.is_hard(rule)}
        for rank, goal in enumerate(self.problem.goals[: self.rank + 1]):
            for rule, penalty in goal.penalties.items():
                terms[rule] = Terms(HARD) if self.is_perfect(rank) else Terms(rank, float(penalty), goal.per_member)
        return terms

    @cached_property
    def eligible(self) -> Rows:
        hardened = [rule for rule, terms in self.terms.items() if terms.rank == HARD and not self.problem.is_hard(rule)]
        users = self.problem.eligible
        return np.setdiff1d(users, np.concatenate([*map(self.problem.ruled_out_by, hardened)])) if hardened else users

    @cached_property
    def sure_penalties(self) -> list[Floats | None]:
        """By rank and user: what is paid in any group, as the item or their own values break their constraints."""
        by_rank: list[Floats | None] = []
        for goal in self.problem.goals[: self.rank + 1]:
            paid = np.zeros(self.problem.population if goal.penalties else 0)
            for rule, penalty in goal.penalties.items():
                np.add.at(paid, rule.owners.rows[rule.hopeless], float(penalty))
            by_rank.append(None if not paid.any() else np.minimum(paid, 1) if goal.per_member else paid)
        return by_rank

    def is_settled(self, rule: Rule, copy: int, user: int) -> bool:
        """Whether the rest of the group makes no difference to what this copy costs."""
        if user == ORGANISER:
            return False
        terms = self.terms[rule]
        if rule.on_item or terms.rank == HARD:
            return rule.on_item
        paid = self.sure_penalties[terms.rank]
        return paid is not None and bool(paid[user] if terms.once else rule.hopeless[copy])
