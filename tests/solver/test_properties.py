"""The product against the oracle, on random problems."""

from dataclasses import replace
from random import Random

import pytest

import grouprec_dsl as grc
from tests.oracle.interpreter import Oracle, Rule
from tests.oracle.problems import random_item, random_problem

SEEDS_PER_SEARCH = 100


def shown(problem):
    """pytest shows what a failing test printed."""
    print(problem)
    return problem


def problem_where(suits, seed, **options):
    """The first suitable problem among those that belong to this seed."""
    seeds = range(seed * SEEDS_PER_SEARCH, (seed + 1) * SEEDS_PER_SEARCH)
    problems = (random_problem(each, **options) for each in seeds)
    return shown(next(problem for problem in problems if suits(problem.oracle)))


def infeasible_problem(seed):
    return problem_where(lambda oracle: not oracle.feasible(), seed)


def solve(problem, **options):
    return grc.solve(problem.text, problem.users, item=problem.item, **options)


def is_size(entry):
    return entry.text.startswith("choose")


def is_objective(entry):
    return entry.text.startswith(("maximize", "minimize"))


def is_about(entry, rule):
    return entry.text == rule.text and rule.owner in (entry.owners or [None])


def judged(verdicts):
    return {(each.text, each.owner, bool(each.soft), each.holds) for each in verdicts if not is_size(each)}


def assert_described(group, oracle):
    assert len(set(group.members)) == len(group.members)
    assert judged(group.constraints) == oracle.verdicts(group.members)
    if oracle.objective:
        assert group.objective == pytest.approx(float(oracle.objective_value(group.members)), rel=1e-9, abs=1e-9)


def assert_best(result, oracle, answers, top=1):
    """The result lists the head of `answers`, with any choice among ties."""
    listed = [frozenset(group.members) for group in result.groups]
    assert [answers.get(group) for group in listed] == list(answers.values())[:top], (listed, list(answers)[:top])
    assert len(set(listed)) == len(listed)
    assert result.status == ("infeasible" if not answers else "optimal" if oracle.satisfiable(listed[0]) else "broken")
    for group in result.groups:
        assert_described(group, oracle)


def test_the_closure_judges_groups_as_the_oracle_does(seed):
    problem, rng = shown(random_problem(seed)), Random(seed)
    oracle, holds = problem.oracle, grc.compile(problem.text, problem.users, item=problem.item)
    keys = list(oracle.users)
    groups = [rng.sample(keys, rng.randint(1, len(keys))) for _ in range(10)]
    for group in groups + [sorted(answer) for answer in oracle.answers()][:5]:
        assert judged(holds.explain(group)) == oracle.verdicts(group), group
        assert holds(group) is oracle.satisfiable(group), group


@pytest.mark.parametrize("method", ["exact", "brute"])
def test_the_best_group_is_found(seed, method):
    problem = shown(random_problem(seed))
    assert_best(solve(problem, method=method), problem.oracle, problem.oracle.answers())


def test_preferences_are_met_as_well_as_they_can_be(seed):
    problem = problem_where(lambda oracle: any(rule.soft for rule in oracle.rules) and oracle.feasible(), seed)
    assert_best(solve(problem), problem.oracle, problem.oracle.answers())


@pytest.mark.parametrize("relax", ["constraints", "members"])
def test_a_relaxation_gives_up_the_least(seed, relax):
    problem = infeasible_problem(seed) if seed % 4 else shown(random_problem(seed))
    assert_best(solve(problem, relax=relax), problem.oracle, problem.oracle.answers(relax))


def test_top_is_the_head_of_the_enumeration(seed):
    problem, top = problem_where(Oracle.feasible, seed), Random(seed).choice([2, 3, 5, 12])
    assert_best(solve(problem, top=top), problem.oracle, problem.oracle.answers(), top)


def test_each_group_is_the_best_that_overlaps_little_with_those_before(seed):
    problem, overlap, top = problem_where(Oracle.feasible, seed), seed % 3, 4
    remaining, groups = problem.oracle.answers(), solve(problem, top=top, overlap=overlap).groups
    for members in (frozenset(group.members) for group in groups):
        assert members in remaining
        assert remaining.pop(members) >= max(remaining.values(), default=())
        remaining = {group: merit for group, merit in remaining.items() if len(group & members) <= overlap}
    assert len(groups) == top or (len(groups) < top and not remaining)


def test_included_users_are_in_and_excluded_users_are_out(seed):
    problem, rng = problem_where(Oracle.feasible, seed), Random(seed)
    keys, split = rng.sample(list(problem.oracle.users), 2), rng.choice([0, 1, 1, 2])
    include, exclude = keys[:split], keys[split:]
    answers = problem.oracle.answers()
    allowed = {group: merit for group, merit in answers.items() if group >= set(include) and group.isdisjoint(exclude)}
    result = solve(problem, include=include, exclude=exclude)
    assert [allowed.get(frozenset(group.members)) for group in result.groups] == list(allowed.values())[:1]
    assert result.status == ("optimal" if allowed else "infeasible")


@pytest.mark.parametrize("count", ["whole", "weighted"])
def test_greedy_takes_the_top_scorers_and_says_what_they_break(seed, count):
    problem = shown(random_problem(seed, plain=True))
    oracle, result = problem.oracle, solve(problem, method="greedy", count=count, seed=seed)
    if not result.groups:
        assert result.status == "infeasible"
        assert not oracle.feasible()
        return
    (group,) = result.groups
    assert result.status == ("feasible" if oracle.satisfiable(group.members) else "broken")
    assert_described(group, oracle)

    filters = [rule for rule in oracle.rules if rule.is_user_to_item and not rule.soft]
    put_off = {rule.owner for rule in filters if not oracle.holds(rule, [rule.owner])}
    scores = {key: oracle.scope.column("score", user) for key, user in oracle.users.items() if key not in put_off}
    on_offer = sorted(score for score in scores.values() if score is not None)
    assert sorted(scores[key] for key in group.members) == on_offer[-oracle.size.most :]


def only(oracle, entries):
    """The problem that holds nothing but these entries of a conflict."""
    return replace(
        oracle,
        rules=tuple(rule for rule in oracle.rules if any(is_about(entry, rule) for entry in entries)),
        size=oracle.size if any(map(is_size, entries)) else None,
        objective=oracle.objective if any(map(is_objective, entries)) else None,
    )


def test_a_conflict_is_infeasible_and_has_nothing_to_spare(seed):
    problem = infeasible_problem(seed)
    result = solve(problem)
    conflict = list(result.conflict)
    assert result.status == "infeasible"
    assert result.conflict_is_minimal
    assert not only(problem.oracle, conflict).feasible(), conflict
    for place, entry in enumerate(conflict):
        assert only(problem.oracle, conflict[:place] + conflict[place + 1 :]).feasible(), (entry, conflict)


def changed(oracle, entry, replacement=None):
    """The problem with one entry replaced, or dropped."""
    statement = replacement and grc.parse(replacement).statements[0]
    if is_size(entry):
        return replace(oracle, size=statement)
    if is_objective(entry):
        return replace(oracle, objective=statement)
    kept = [rule for rule in oracle.rules if not is_about(entry, rule)]
    added = [Rule.of(statement, rule.owner) for rule in oracle.rules if statement and is_about(entry, rule)]
    return replace(oracle, rules=(*kept, *added))


def test_each_fix_works_and_there_is_one_if_dropping_a_constraint_would_do(seed):
    problem = infeasible_problem(seed)
    result = solve(problem)
    for fix in result.fixes:
        assert changed(problem.oracle, fix, fix.replacement).feasible(), fix
    constraints = [entry for entry in result.conflict if not is_size(entry) and not is_objective(entry)]
    assert result.fixes or not any(changed(problem.oracle, entry).feasible() for entry in constraints)


def test_rank_equals_solving_each_item_alone(seed):
    problem = problem_where(lambda oracle: oracle.objective and oracle.feasible(), seed, preferences=False)
    rng = Random(seed)
    items = {"own": problem.item} | {f"item {number}": random_item(rng) for number in range(3)}
    catalogue = [{"id": key} | item for key, item in items.items()]
    print(f"items = {catalogue}")
    oracles = {key: replace(problem, item=item).oracle for key, item in items.items()}
    answers = {key: oracle.answers() for key, oracle in oracles.items()}
    best = {key: max(found.values(), default=()) for key, found in answers.items()}
    in_order = sorted(best.values(), reverse=True)

    ranking = grc.rank(problem.text, problem.users, items=catalogue).items
    assert sorted(entry.item for entry in ranking) == sorted(items)
    assert [best[entry.item] for entry in ranking] == in_order
    for entry in ranking:
        assert_best(entry.result, oracles[entry.item], answers[entry.item])

    head = grc.rank(problem.text, problem.users, items=catalogue, top=2).items
    assert [best[entry.item] for entry in head if entry.result.groups] == [merit for merit in in_order[:2] if merit]
