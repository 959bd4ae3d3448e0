"""The paper's Algorithm 1."""

import random

import numpy as np

from grouprec_dsl.compiler import formulas
from grouprec_dsl.compiler.closures import Groups
from grouprec_dsl.compiler.problem import Problem
from grouprec_dsl.compiler.rules import Claim, Rule
from grouprec_dsl.data.vectors import Floats, Rows
from grouprec_dsl.solver.outcome import Budget, Found, Outcome


def greedy(problem: Problem, scores: formulas.Weights, seed: int, weighted: bool, budget: Budget) -> Outcome:
    """The group may break constraints. Only with too few users for the item is anything proven."""
    allowed = np.ones(problem.population, bool)
    members: list[int] = []
    for rule in problem.rules:
        if rule.firm or (rule.on_item and not rule.soft):
            allowed[problem.ruled_out_by(rule)] = False
        if rule.firm:
            parts = formulas.conjuncts(rule.claim(0).formula)
            members += [part.user for part in parts if isinstance(part, formulas.Chosen) and part.wanted]
    members, size = list(dict.fromkeys(members)), problem.sizes[0]
    if allowed.sum() < size or len(members) > size or not allowed[members].all():
        return Outcome([], proven=True)
    allowed[members] = False
    left = np.flatnonzero(allowed)
    minus_score = -scores.at(left)
    order = np.argsort(minus_score, kind="stable")
    left, minus_score = left[order], minus_score[order]
    while len(members) < size:
        if budget.spent:
            return Outcome([], proven=False)
        tied = left[: np.searchsorted(minus_score, minus_score[0], side="right")]
        if not members:
            best = random.Random(seed).randrange(len(tied))
        else:
            best = int(np.argmax(_satisfied(problem, np.array(members), tied, weighted))) if len(tied) > 1 else 0
        members.append(int(tied[best]))
        tied[1 : best + 1] = tied[:best].copy()
        left, minus_score = left[1:], minus_score[1:]
    return Outcome([Found(np.array(members), ())], proven=False)


def _satisfied(problem: Problem, members: Rows, candidates: Rows, weighted: bool) -> Floats:
    """For each candidate: how many constraints on the group hold once they have joined."""
    groups, satisfied = Groups(members, candidates[:, None]), np.zeros(len(candidates))
    place = {user: place for place, user in enumerate(candidates.tolist())}
    asked: dict[tuple[Rule, Claim], tuple[int, list[int], list[int]]] = {}
    for rule, copy, owner in problem.copies(np.concatenate([members, candidates])):
        if not rule.on_item:
            _, of_members, of_candidates = asked.setdefault((rule, rule.claim(copy)), (copy, [], []))
            (of_candidates if owner in place else of_members).append(place.get(owner, owner))
    for (rule, claim), (copy, of_members, of_candidates) in asked.items():
        which = np.arange(len(candidates)) if of_members else np.unique(of_candidates)
        credit = np.zeros(len(candidates))
        credit[which] = _credit(rule, copy, claim, groups.take(which), weighted)
        satisfied += credit * len(of_members)
        np.add.at(satisfied, np.array(of_candidates, np.intp), credit[of_candidates])
    return satisfied.round(9)


def _credit(rule: Rule, copy: int, claim: Claim, groups: Groups, weighted: bool) -> Floats:
    """Weighted, a value constraint counts by the share of members who meet it."""
    gauge = rule.lowered.gauge(copy) if weighted and rule.lowered.of_each else None
    if gauge is None or gauge.limit is None:
        return claim.holds(groups).astype(float)
    return groups.total(gauge.value.total) / groups.total(gauge.limit.total)
