"""Variants of a problem that has no group, each asked only whether any group exists."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from grouprec_dsl.compiler.closures import Groups
from grouprec_dsl.compiler.problem import Problem
from grouprec_dsl.compiler.rules import Rule
from grouprec_dsl.data.vectors import Mask, Rows
from grouprec_dsl.solver.outcome import Budget, Found, Outcome
from grouprec_dsl.syntax import nodes
from grouprec_dsl.workspace.model import Model


@dataclass(eq=False)
class Clause:
    """A constraint as people count them: one wording, whoever states it. The size is a clause of no rules."""

    text: str
    wordings: list[tuple[Rule, int]] = field(default_factory=list)
    among: Mask | None = None
    """For each user, whether their copy counts. None if all do."""

    def copies(self) -> Iterator[tuple[Rule, Rows]]:
        for rule, wording in self.wordings:
            counts = True if self.among is None else self.among[rule.owners.rows]
            if len(copies := np.flatnonzero((rule.owners.wordings == wording) & counts)):
                yield rule, copies

    @property
    def is_organisers(self) -> bool:
        return all(rule.owners.is_organiser for rule, _ in self.wordings)

    def owners(self) -> Rows:
        return np.unique(np.concatenate([rule.owners.rows[copies] for rule, copies in self.copies()]))


class Inquiry:
    def __init__(self, model: Model, choose: nodes.Choose, problem: Problem, budget: Budget) -> None:
        self.model, self.choose, self.budget, self.certain = model, choose, budget, True
        hard = tuple(filter(problem.is_hard, problem.rules))
        self.problem = replace(problem, rules=hard, objective=None, relax=None)
        self.size = Clause(choose.span.text)
        clauses: dict[object, Clause] = {}
        for rule in sorted(hard, key=lambda rule: (not rule.firm, not rule.owners.is_organiser)):
            for wording, text in enumerate(rule.owners.texts if len(rule.owners.rows) else ()):
                clauses.setdefault(rule if rule.owners.is_organiser else text, Clause(text)).wordings.append(
                    (rule, wording)
                )
        # Early clauses are blamed first. A conflict that must hold at every size takes many more of them to state.
        self.clauses = [self.size, *clauses.values()]
        self.witnesses: list[Found] = []

    def only(self, clauses: Sequence[Clause]) -> Problem:
        sizes, kept = range(1, self.problem.population + 1), dict[Rule, Mask]()
        for clause in clauses:
            sizes = self.problem.sizes if clause is self.size else sizes
            for rule, wording in clause.wordings:
                if rule not in kept:
                    kept[rule] = np.zeros(len(rule.owners.texts), bool)
                kept[rule][wording] = True
        partly = {rule: wordings[rule.owners.wordings] for rule, wordings in kept.items() if not wordings.all()}
        for clause in clauses:
            if clause.among is not None:
                for rule, wording in clause.wordings:
                    counts = (rule.owners.wordings != wording) | clause.among[rule.owners.rows]
                    partly[rule] = counts & partly.get(rule, True)
        return replace(self.problem, rules=tuple(kept), sizes=sizes, kept=partly)

    def without(self, clause: Clause) -> Problem:
        """The whole problem, less the copies that count in this clause."""
        rest = [each for each in self.clauses if each.wordings is not clause.wordings]
        return self.only(rest if clause.among is None else [*rest, replace(clause, among=~clause.among)])

    def search(self, problem: Problem, share: float = 0.5) -> Outcome:
        from grouprec_dsl.solver.exact.stages import exact

        for witness in self.witnesses[:-4:-1]:
            if problem.assess(Groups(witness.members))[0][0]:
                return Outcome([witness], True, None)
        outcome = exact(problem, self.budget.share(share))
        self.certain &= outcome.proven or bool(outcome.groups)
        self.witnesses += outcome.groups
        return outcome

    def contradict(self, clauses: list[Clause]) -> bool:
        if self.budget.spent:
            self.certain = False
            return False
        outcome = self.search(self.only(clauses))
        return outcome.proven and not outcome.groups

    def works(self, problem: Problem) -> bool:
        return bool(self.search(problem, share=0.2).groups)

    def owner_keys(self, clause: Clause) -> tuple[str, ...]:
        return () if clause.is_organisers else tuple(self.model.users.keys(clause.owners()))
