"""Why there is no group: the constraints in conflict, whose they are, and what would mend it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from grouprec_dsl.compiler import formulas
from grouprec_dsl.compiler.problem import Problem
from grouprec_dsl.data.vectors import Mask
from grouprec_dsl.solver.conflict import minimal_conflict
from grouprec_dsl.solver.outcome import Budget
from grouprec_dsl.workspace import notes
from grouprec_dsl.workspace.fixes import fixes
from grouprec_dsl.workspace.inquiry import Clause, Inquiry
from grouprec_dsl.workspace.model import Model
from grouprec_dsl.workspace.results import Culprit, Result

MOST_FIXED = 12
"""Of a longer conflict, only so many constraints get a fix."""


def explained(result: Result, model: Model, problem: Problem, budget: Budget) -> Result:
    """An infeasible result, with its conflict and fixes."""
    assert model.setup.choose is not None
    inquiry = Inquiry(model, model.setup.choose, problem, budget.share(0.7))
    conflict = minimal_conflict(inquiry.clauses, inquiry.contradict)
    conflict.sort(key=lambda clause: (not clause.is_organisers, clause is inquiry.size))
    minimal, named = inquiry.certain, _named(inquiry, conflict)
    for place in range(len(conflict)):
        conflict[place] = _narrowed(inquiry, conflict, place, named)
    inquiry.budget, inquiry.certain = budget, minimal
    found = [fix for clause in conflict[:MOST_FIXED] for fix in fixes(inquiry, clause)]
    told = [*result.notes, *notes.unscored(model), *notes.shortage(result.eligibility, problem.sizes.start)]
    told += _barred(inquiry, conflict, named)
    if not minimal:
        told.append("Time ran out while shrinking the conflict, so it may not be minimal.")
    elif not inquiry.certain:
        told.append("Time ran out while looking for fixes, so there may be more, or smaller ones.")
    elif not found and len(conflict) <= MOST_FIXED:
        told.append("No single change is enough: without any one of these, another conflict remains.")
    culprits = tuple(_culprit(inquiry, clause) for clause in conflict)
    return replace(result, conflict=culprits, conflict_is_minimal=minimal, fixes=tuple(found), notes=tuple(told))


def _named(inquiry: Inquiry, conflict: list[Clause]) -> Mask:
    """The users whom the conflict asks for by key."""
    named = np.zeros(inquiry.problem.population, bool)
    for rule, copies in (each for clause in conflict for each in clause.copies()):
        for part in formulas.conjuncts(rule.claim(int(copies[0])).formula):
            if isinstance(part, formulas.Chosen) and part.wanted:
                named[part.user] = True
    return named


def _narrowed(inquiry: Inquiry, conflict: list[Clause], place: int, named: Mask) -> Clause:
    """A wording that many share, blamed only on those who are asked for, or whom it rules out, if that is enough."""
    clause = conflict[place]
    if clause.is_organisers:
        return clause
    owners, hopeless = clause.owners(), np.zeros_like(named)
    for rule, copies in clause.copies():
        hopeless[rule.owners.rows[copies[rule.hopeless[copies]]]] = True
    for among in (named & hopeless, named, hopeless):
        fewer = replace(clause, among=among)
        is_fewer = 0 < np.count_nonzero(among[owners]) < len(owners)
        if is_fewer and inquiry.contradict([*conflict[:place], fewer, *conflict[place + 1 :]]):
            return fewer
    return clause


def _barred(inquiry: Inquiry, conflict: list[Clause], named: Mask) -> Iterator[str]:
    """In a long list of keys, the few that are the trouble."""
    asked_for = np.flatnonzero(named)
    for clause in conflict:
        if clause.is_organisers and len(asked_for) > 1:
            barred = np.setdiff1d(asked_for, inquiry.only([clause]).eligible)
            if 0 < len(barred) < len(asked_for):
                yield f"Of those who are asked for, `{clause.text}` rules out {notes.names(inquiry.model, barred)}."


def _culprit(inquiry: Inquiry, clause: Clause) -> Culprit:
    span = next((rule.owners.locate(int(copies[0])) for rule, copies in clause.copies()), inquiry.choose.span)
    return Culprit(clause.text, inquiry.owner_keys(clause), span.file, span.line)
