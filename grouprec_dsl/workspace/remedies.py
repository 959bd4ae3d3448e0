"""Why there is no group: the constraints in conflict, and the smallest changes that give one."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from grouprec_dsl.compiler.closures import Groups
from grouprec_dsl.compiler.problem import Problem
from grouprec_dsl.compiler.rules import Rule, compile_rule
from grouprec_dsl.compiler.scope import Owners
from grouprec_dsl.data.vectors import Mask, Rows
from grouprec_dsl.solver.conflict import minimal_conflict
from grouprec_dsl.solver.outcome import Budget
from grouprec_dsl.syntax import nodes
from grouprec_dsl.syntax.parser import parse
from grouprec_dsl.workspace.model import Model
from grouprec_dsl.workspace.results import Culprit, Eligibility, Fix, Result
from grouprec_dsl.workspace.thresholds import Threshold, bisect, thresholds

MOST_FIXED = 12
"""Of a longer conflict, only so many constraints get a fix."""
MOST_NEIGHBOURS = 10


@dataclass(eq=False)
class Clause:
    """A constraint as people count them: one wording, whoever states it. The size is a clause of no rules."""

    text: str
    wordings: list[tuple[Rule, int]] = field(default_factory=list)

    def copies(self) -> Iterable[tuple[Rule, Rows]]:
        return ((rule, np.flatnonzero(rule.owners.wordings == wording)) for rule, wording in self.wordings)

    @property
    def is_organisers(self) -> bool:
        return all(rule.owners.is_organiser for rule, _ in self.wordings)

    def owners(self) -> Rows:
        return np.unique(np.concatenate([rule.owners.rows[copies] for rule, copies in self.copies()]))


def explained(result: Result, model: Model, problem: Problem, budget: Budget) -> Result:
    """An infeasible result, with its conflict and fixes."""
    assert model.setup.choose is not None
    inquiry = _Inquiry(model, model.setup.choose, problem, budget.share(0.7))
    conflict = minimal_conflict(inquiry.clauses, inquiry.contradict)
    minimal, inquiry.budget = inquiry.certain, budget
    fixes = [fix for clause in conflict[:MOST_FIXED] for fix in inquiry.fixes(clause)]
    notes = [*result.notes, *_shortage(result.eligibility, problem.sizes.start)]
    if not minimal:
        notes.append("Time ran out while shrinking the conflict, so it may not be minimal.")
    elif not inquiry.certain:
        notes.append("Time ran out while looking for fixes, so there may be more, or smaller ones.")
    elif not fixes and len(conflict) <= MOST_FIXED:
        notes.append("No single change is enough: without any one of these, another conflict remains.")
    culprits = tuple(map(inquiry.culprit, conflict))
    return replace(result, conflict=culprits, conflict_is_minimal=minimal, fixes=tuple(fixes), notes=tuple(notes))


def _shortage(eligibility: Eligibility | None, needed: int) -> list[str]:
    if eligibility is None or eligibility.eligible >= needed:
        return []
    causes = "; ".join(f"{each.count:,} ruled out by `{each.text}`" for each in eligibility.exclusions[:3])
    shortage = f"{eligibility.eligible:,} of {eligibility.users:,} users are eligible and {needed:,} are needed"
    return [f"{shortage}: {causes}." if causes else f"{shortage}."]


class _Inquiry:
    """Solves variants of one problem, asking only whether any group exists."""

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
        self.clauses = [*clauses.values()]
        self.clauses.insert(sum(clause.is_organisers for clause in self.clauses), self.size)
        self.witnesses: list[Rows] = []

    def only(self, clauses: Iterable[Clause]) -> Problem:
        sizes, kept = range(1, self.problem.population + 1), dict[Rule, Mask]()
        for clause in clauses:
            sizes = self.problem.sizes if clause is self.size else sizes
            for rule, wording in clause.wordings:
                if rule not in kept:
                    kept[rule] = np.zeros(len(rule.owners.texts), bool)
                kept[rule][wording] = True
        partly = {rule: wordings[rule.owners.wordings] for rule, wordings in kept.items() if not wordings.all()}
        return replace(self.problem, rules=tuple(kept), sizes=sizes, kept=partly)

    def group_for(self, problem: Problem, share: float = 0.5) -> Rows | bool:
        """A group; or True if there is none, and False if time ran out first."""
        from grouprec_dsl.solver.exact.stages import exact

        for members in self.witnesses[:-4:-1]:
            if problem.assess(Groups(members))[0][0]:
                return members
        outcome = exact(problem, self.budget.share(share))
        if not outcome.groups:
            self.certain &= outcome.proven
            return outcome.proven
        self.witnesses.append(outcome.groups[0].members)
        return self.witnesses[-1]

    def contradict(self, clauses: list[Clause]) -> bool:
        if self.budget.spent:
            self.certain = False
            return False
        return self.group_for(self.only(clauses)) is True

    def works(self, problem: Problem) -> bool:
        return not isinstance(self.group_for(problem, share=0.2), bool)

    def owner_keys(self, clause: Clause) -> tuple[str, ...]:
        return () if clause.is_organisers else tuple(self.model.users.keys(clause.owners()))

    def culprit(self, clause: Clause) -> Culprit:
        span = next((rule.owners.locate(int(copies[0])) for rule, copies in clause.copies()), self.choose.span)
        return Culprit(clause.text, self.owner_keys(clause), span.file, span.line)

    def fixes(self, clause: Clause) -> list[Fix]:
        if any(self.model.objective and rule is self.model.objective.known for rule, _ in clause.wordings):
            return []
        rest = self.only(each for each in self.clauses if each is not clause)
        if isinstance(witness := self.group_for(rest), bool):
            return []
        if clause is self.size:
            return [Fix(clause.text, text) for text in self._nearest_size(rest, len(witness))]
        nearest = (self._nearest(threshold, clause, rest, witness) for threshold in thresholds(clause.text))
        return [Fix(clause.text, text, self.owner_keys(clause)) for text in [*filter(None, nearest), None]]

    def _nearest_size(self, rest: Problem, known: int) -> list[str]:
        fewest, most = self.choose.fewest, self.choose.most

        def widened(reach: int) -> range:
            return range(max(1, fewest - reach), most + reach + 1)

        reach = bisect(
            0, max(fewest - known, known - most), lambda reach: self.works(replace(rest, sizes=widened(reach)))
        )
        sizes = [size for size in (fewest - reach, most + reach) if size > 0]
        sizes = [size for size in sizes if self.works(replace(rest, sizes=range(size, size + 1)))] or [known]
        if fewest == most:
            return [str(replace(self.choose, fewest=size, most=size)) for size in sizes]
        return [str(replace(self.choose, fewest=min(size, fewest), most=max(size, most))) for size in sizes]

    def _nearest(self, threshold: Threshold, clause: Clause, rest: Problem, witness: Rows) -> str | None:
        owners = None if clause.is_organisers else clause.owners()

        def rule_at(steps: int) -> Rule:
            (constraint,) = parse(threshold.moved(steps)).statements
            assert isinstance(constraint, nodes.Constraint)
            return compile_rule(constraint, Owners.of(constraint, owners), self.model.bound.environment)

        def works(steps: int) -> bool:
            return self.works(replace(rest, rules=(*rest.rules, rule_at(steps))))

        def suits_witness(steps: int) -> bool:
            return bool(replace(rest, rules=(rule_at(steps),), kept={}).assess(Groups(witness))[0][0])

        if not threshold.loosens:
            return next(map(threshold.moved, filter(works, threshold.neighbours(MOST_NEIGHBOURS))), None)
        # The witness gives a threshold that works without any solving.
        if suits_witness(threshold.room):
            enough = 1
            while not suits_witness(enough):
                enough = min(2 * enough, threshold.room)
        elif threshold.room and works(threshold.room):
            enough = threshold.room
        else:
            return None
        steps = bisect(0, enough, works)
        return None if threshold.says_nothing(steps) else threshold.moved(steps)
