"""Whether an organiser can act on a conflict, a fix, a note or a `why`. That they are true is tested by property."""

from pathlib import Path

import pytest

import grouprec_dsl as grc

EXAMPLES = Path(__file__).parents[2] / "examples"
USERS = [{"id": f"u{n}", "age": 20 + n, "budget": 100 * n, "team": "ab"[n % 2], "score": n} for n in range(1, 21)]
BUDGET = "item.cost <= my.budget"
EVERY_BUDGET = f"every user {{ {BUDGET} }}"


def solve(text, k=2, **options):
    return grc.solve(text, USERS, k=k, item={"cost": 350}, **options)


def keys(*numbers):
    return tuple(f"u{number}" for number in numbers)


def test_a_conflict_blames_the_size_and_not_the_many_constraints_that_imply_it():
    result = grc.load(EXAMPLES / "squad" / "squad.grc", extra=["sum(price) <= 60"]).solve()
    assert [culprit.text for culprit in result.conflict] == ["sum(price) <= 60", "choose 15 users"]


@pytest.mark.parametrize(
    ("text", "options", "owners"),
    [
        (EVERY_BUDGET, {"include": keys(2)}, keys(2)),
        (EVERY_BUDGET, {"include": keys(2, 3, 9), "k": 4}, keys(2, 3)),
        (EVERY_BUDGET, {"k": 18}, keys(1, 2, 3)),
        (EVERY_BUDGET + '; user "u9" { include "u1" }', {"include": keys(9)}, keys(1)),
        ("every user { others have age != my.age + 1 }", {"include": keys(1, 2)}, keys(1, 2)),
        ("every user { others have age >= my.age }", {}, keys(*range(1, 21))),
    ],
)
def test_a_shared_wording_names_the_owners_who_are_to_blame(text, options, owners):
    result = solve(text, **options)
    (culprit,) = (each for each in result.conflict if "my." in each.text)
    assert culprit.owners == owners
    assert [fix.owners for fix in result.fixes if fix.text == culprit.text] == [owners]


def test_a_fix_is_for_all_owners_if_those_to_blame_are_not_enough():
    result = solve(f"{EVERY_BUDGET}; age < 24", include=keys(1))
    assert [culprit.owners for culprit in result.conflict if culprit.text == BUDGET] == [keys(1)]
    assert [len(fix.owners) for fix in result.fixes if fix.text == BUDGET] == [len(USERS)]


@pytest.mark.parametrize(
    ("text", "replacement"),
    [
        ("include at least 2 users with age > 39", "include at least 1 user with age > 39"),
        ("include at most 0 members per team", "include at most 1 member per team"),
        ("include at most 1 user", "include at most 2 users"),
        ("every user { include at least 2 others with age > 0 }", "include at least 1 other with age > 0"),
        ("every user { include at least 2 other users with age > 0 }", "include at least 1 other user with age > 0"),
    ],
)
def test_a_fix_keeps_its_noun_in_step_with_its_number(text, replacement):
    assert replacement in [fix.replacement for fix in solve(text).fixes]


@pytest.mark.parametrize(
    ("text", "replacements"),
    [
        ("exclude users with age between 21 and 40", ["between 23 and 40", "between 21 and 38"]),
        ("everyone has not (21 <= age <= 40)", ["(23 <= age <= 40)", "(21 <= age <= 38)"]),
        ("everyone has not (40 >= age >= 21)", ["(40 >= age >= 23)", "(38 >= age >= 21)"]),
    ],
)
def test_a_fix_narrows_an_excluded_range_from_either_end(text, replacements):
    found = [fix.replacement for fix in solve(text).fixes if fix.replacement]
    assert len(found) == 2
    assert all(map(str.endswith, found, replacements))


def test_an_item_without_scores_is_named():
    result = grc.solve('item "C" { cost = 1 }', USERS, k=1, scores=[{"user": "u1", "item": "A", "score": 1}])
    assert 'The table of scores has no row for the item "C".' in result.notes


@pytest.mark.parametrize(
    ("text", "options", "note"),
    [
        ("", {"k": 21}, "The group needs 21 of the users, and the table has only 20."),
        (
            f"{EVERY_BUDGET}; item.cost < 9",
            {},
            "0 of 20 users are eligible and 2 are needed: 20 ruled out by `item.cost < 9`.",
        ),
        (
            "age < 39",
            {"k": 5, "include": keys(1, 2, 19, 20)},
            "Of those who are asked for, `age < 39` rules out u19, u20.",
        ),
        ("", {"k": 12, "include": keys(*range(1, 11))}, "Added to the 10 who were included: u20, u19."),
        (
            'user "u1" { avg(age) > 90; avg(age) < 9 }',
            {"include": keys(1), "relax": "members"},
            "Members with a broken constraint: 1 of 2; no group has fewer.",
        ),
    ],
)
def test_notes(text, options, note):
    assert solve(text, **options).notes == (note,)


def test_why_moves_nobody_for_a_mere_tie():
    workspace = grc.load(EXAMPLES / "assembly" / "assembly.grc")
    why = workspace.why("Elif Dunsen")
    best, other = why.best.groups[0], why.alternative.groups[0]
    assert other.objective == workspace.solve(include=["Elif Dunsen"]).groups[0].objective
    for leaving in why.leaving:
        for joining in set(why.joining) - {"Elif Dunsen"}:
            (swapped,) = workspace.test({*other.members, leaving} - {joining}).groups
            assert swapped.objective < other.objective or not all(each.holds for each in swapped.constraints)
    assert (why.cost, set(other.members) - set(best.members)) == (5, set(why.joining))


def test_only_what_has_a_margin_has_a_limit():
    group = solve('age <= 80; user "u20" { others have age <= 80 }; avg(age) <= 80').groups[0]
    assert [(each.value, each.limit) for each in group.constraints] == [(2, None), (39.5, 80), (1, None)]


def test_why_neither_blames_its_own_question_nor_offers_to_drop_it():
    alternative = grc.Workspace.from_text("age > 22", USERS, k=2).why("u1").alternative
    assert {each.text for each in (*alternative.conflict, *alternative.fixes)} == {"age > 22"}
