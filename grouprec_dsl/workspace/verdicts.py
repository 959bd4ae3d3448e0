"""How a group does, constraint by constraint; and who was eligible, and why the rest were not."""

from collections import Counter
from fractions import Fraction

import numpy as np

from grouprec_dsl.compiler import formulas
from grouprec_dsl.compiler.aggregates import Amount
from grouprec_dsl.compiler.closures import Groups, predicate
from grouprec_dsl.compiler.decimals import FIRST_DAY, LAST_DAY
from grouprec_dsl.compiler.problem import Problem
from grouprec_dsl.compiler.rules import Claim, Rule
from grouprec_dsl.compiler.scope import FIRST, ORGANISER
from grouprec_dsl.compiler.typed import Typed
from grouprec_dsl.data.vectors import Kind, Rows, plain
from grouprec_dsl.workspace.model import Model
from grouprec_dsl.workspace.results import Eligibility, Exclusion, Figure, Group, Verdict

MOST_WORDINGS_LISTED = 10


def describe_group(model: Model, problem: Problem, members: Rows) -> Group:
    members = np.sort(members)
    scores = np.full(len(members), np.nan) if model.scores is None else model.scores.at(members)
    order = np.argsort(-scores, kind="stable")
    members, scores = members[order], scores[order]
    keys = dict(zip(members.tolist(), model.users.keys(members), strict=True))
    group, penalty = Groups(members), Fraction(0)
    judged: dict[Claim, tuple[bool, Figure, Figure]] = {}
    verdicts = []
    if len(members) not in problem.sizes and (choose := model.setup.choose):
        verdicts.append(Verdict(choose.span.text, None, False, choose.span.file, choose.span.line, len(members)))
    for rule, copy, owner in sorted(problem.copies(members), key=lambda each: each[2] != ORGANISER):
        if model.objective and rule is model.objective.known:
            continue
        if rule.on_item and owner != ORGANISER:
            holds, value, limit = not rule.hopeless[copy], None, None
        else:
            if (claim := rule.claim(copy)) not in judged:
                judged[claim] = bool(claim.holds(group)[0]), *_figures(rule, copy, group)
            holds, value, limit = judged[claim]
        penalty += 0 if holds else rule.worth or 0
        span, text = rule.owners.locate(copy), rule.owners.texts[rule.owners.wordings[copy]]
        blank = _blank(rule.lowered.selectors, members, np.array([copy]), rule.owners.rows)
        passed_over = {name: tuple(keys[row] for row in rows.tolist()) for name, rows in blank.items()}
        verdicts.append(
            Verdict(text, keys.get(owner), holds, span.file, span.line, value, limit, rule.soft, passed_over)
        )
    guessed = model.bound.predicted
    return Group(
        tuple(keys.values()),
        _objective(model, problem, group, penalty),
        tuple(verdicts),
        tuple(keys),
        tuple(map(plain, scores.tolist())),
        () if guessed is None else tuple(key for row, key in keys.items() if guessed[row]),
    )


def objective_figure(problem: Problem, value: float | None) -> Figure:
    """A value of the objective's goal, as the objective is stated."""
    objective = problem.objective
    if value is None or (objective is None and not any(rule.worth for rule in problem.rules)):
        return None
    return plain(value * (objective.sign if objective else 1), (objective and objective.kind) or Kind.NUMBER)


def _objective(model: Model, problem: Problem, group: Groups, penalty: Fraction) -> Figure:
    objective = model.objective
    if objective and not objective.known.claim(0).holds(group)[0]:
        return None
    total = (objective.total if objective else formulas.Total()) + formulas.Total((), -penalty)
    return objective_figure(problem, float(group.total(total)[0]))


def amount_of(amount: Amount, group: Groups, kind: Kind | None) -> Figure:
    if not predicate(amount.known)(group)[0]:
        return None
    value = group.total(amount.total) / (1 if amount.divisor is None else group.total(amount.divisor))
    if kind is Kind.DATE and not FIRST_DAY <= value[0] <= LAST_DAY:
        return None
    return plain(float(value[0]), kind or Kind.NUMBER)


def _figures(rule: Rule, copy: int, group: Groups) -> tuple[Figure, Figure]:
    gauge, formula = rule.lowered.gauge(copy), rule.claim(copy).formula
    if gauge is None:
        return None, None
    # What must hold of every member has no limit to be near.
    limit = amount_of(gauge.limit, group, gauge.kind) if gauge.limit and not rule.lowered.of_each else None
    if not isinstance(formula, formulas.Some):
        return amount_of(gauge.value, group, gauge.kind), limit
    # For "some N members", the value is that of the N who do best.
    match formulas.conjuncts(formulas.at_size(formula, group.size)):
        case [_, formulas.Linear(formulas.Total([(formulas.Top(weights, count), _)]))]:
            ranks = weights.at(group.shared)
            best = np.argsort(-ranks, kind="stable")[:count]
            if np.isfinite(ranks[best]).all():
                return amount_of(gauge.value, Groups(group.shared[best]), gauge.kind), limit
    return None, limit


def _blank(values: list[Typed], members: Rows, copies: Rows, owners: Rows) -> dict[str, Rows]:
    """By column: the members for whom one of the values is unknown, as that column is blank."""
    found: dict[str, Rows] = {}
    for value in (value for value in values if value.blanks):
        unknown = value.run(members, copies).missing
        for blanks in value.blanks:
            lacks = blanks.vector.take(owners[copies] if blanks.mine else members).missing
            if len(rows := members[np.broadcast_to(unknown & lacks, members.shape)]):
                found[blanks.name] = np.union1d(found.get(blanks.name, rows), rows)
    return found


def describe_eligibility(problem: Problem) -> Eligibility:
    left = np.ones(problem.population, bool)
    exclusions: list[Exclusion] = []
    if problem.among is not None:
        left = np.isin(np.arange(problem.population), problem.among)
        exclusions.append(Exclusion("an error in their own constraints", problem.population - len(problem.among)))
    causes = [(rule, problem.ruled_out_by(rule)) for rule in filter(problem.is_hard, problem.rules)]
    for rule, ruled_out in sorted(causes, key=lambda cause: -len(cause[1])):
        owners = rule.owners
        if not left[ruled_out].any():
            continue
        if owners.is_organiser:
            exclusions.append(_exclusion(rule, owners.texts[0], ruled_out[left[ruled_out]], FIRST))
        else:
            copies = np.flatnonzero(rule.hopeless & problem.counted(rule) & left[owners.rows])
            copies = copies[np.unique(owners.rows[copies], return_index=True)[1]] if len(owners.texts) > 1 else copies
            wordings = np.flatnonzero(np.bincount(owners.wordings[copies]))
            if len(wordings) > MOST_WORDINGS_LISTED:
                text = f"{owners.texts[wordings[0]]} (and the like)"
                exclusions.append(_exclusion(rule, text, owners.rows[copies], copies))
            else:
                for wording in wordings.tolist():
                    own = copies[owners.wordings[copies] == wording]
                    exclusions.append(_exclusion(rule, owners.texts[wording], owners.rows[own], own))
        left[ruled_out] = False
    return Eligibility(problem.population, int(left.sum()), _folded(exclusions))


def _exclusion(rule: Rule, text: str, users: Rows, copies: Rows) -> Exclusion:
    blank = _blank(rule.lowered.needed, users, copies, rule.owners.rows)
    return Exclusion(text, len(users), {name: len(rows) for name, rows in blank.items()})


def _folded(exclusions: list[Exclusion]) -> tuple[Exclusion, ...]:
    by_text: dict[str, Exclusion] = {}
    for each in exclusions:
        seen = by_text.get(each.text, Exclusion(each.text, 0))
        by_text[each.text] = Exclusion(
            each.text, seen.count + each.count, dict(Counter(seen.missing) + Counter(each.missing))
        )
    return tuple(sorted(by_text.values(), key=lambda each: -each.count))
