"""Small problems on which a plausible solver goes wrong."""

import pytest

import grouprec_dsl as grc
from tests.oracle.interpreter import Oracle


def table(**columns):
    """Users keyed a, b, c and so on."""
    rows = zip(*columns.values(), strict=True)
    return [{"id": chr(ord("a") + place)} | dict(zip(columns, row, strict=True)) for place, row in enumerate(rows)]


PEOPLE = table(
    score=[16, 8, 4, 2, 1],
    age=[30, 50, 51, 20, 70],
    gender=["m", "m", "f", "f", "m"],
    club=["red", "red", "red", "blue", None],
    cost=[0.1, 0.2, 0.3, 0.7, None],
)

# The name of the trap, the size and constraints, and the keys of the only best group.
TRAPS = [
    ("unchosen owner", 'choose 2 users; user "e" { age > 60; include "d"; avg(age) < 0 }', "ab"),
    ("unchosen owner's item", 'choose 2 users; item "t" { cost = 9 }; user "c" { item.cost < 5 }', "ab"),
    ("unchosen owner's wish", 'choose 2 users; user "e" { prefer include "d" priority 3 }', "ab"),
    ("impossible owner", 'choose 2 users; user "a" { include at least 9 users with age > 0 }', "bc"),
    ("wish costs no seat", 'choose 2 users; user "a" { prefer age > 99 }', "ab"),
    ("others spares the owner", 'choose 2 users; user "a" { others have age > 50 }', "ac"),
    ("everyone does not", 'choose 2 users; user "a" { age > 30 }', "bc"),
    ("only with is one way", 'choose 2 users; user "e" { include "a" }', "ab"),
    ("never with is both ways", 'choose 2 users; user "b" { exclude "a" }', "ac"),
    (
        "one member, three quotas",
        'choose 2 users; include at least 1 user with gender = "f"; include at least 1 user with age < 25\n'
        'include at least 1 user with club = "blue"',
        "ad",
    ),
    ("at least is not exactly", 'choose 2 users; include at least 1 user with gender = "m"', "ab"),
    ("exactly is not at least", 'choose 2 users; include exactly 1 user with gender = "m"', "ac"),
    ("distinct out of reach", "choose 3 users; count(distinct club) >= 3", None),
    ("distinct within reach", "choose 3 users; count(distinct club) >= 2", "abd"),
    ("quota nobody meets", "choose 2 users; include at least 1 user with age > 99", None),
    ("too few users", "choose 6 users", None),
    ("per counts the ruled out", 'choose 2 users; exclude "d"; include at least 1 user per club', None),
    ("missing is no club", "choose 3 users; include at most 1 user per club", "ade"),
    ("blank is not free", "choose 3 users; sum(cost) < 0.6", None),
    ("average at the limit", "choose 2 users; avg(age) >= 40", "ab"),
    ("average past the limit", "choose 2 users; avg(age) > 40", "ac"),
    ("decimals add up", "choose 2 users; sum(cost) = 0.3", "ab"),
    ("decimals at the limit", "choose 2 users; sum(cost) <= 0.3", "ab"),
    ("decimals past the limit", "choose 2 users; sum(cost) > 0.3", "ac"),
    ("a hair past the limit", "choose 2 users; sum(cost) <= 0.2999999999", None),
    ("share not rounded down", 'choose 3 users; include at least 33.4% of users with gender = "f"', "acd"),
    ("share not rounded up", 'choose 3 users; include at most 33.3% of users with gender = "f"', "abe"),
    ("half is not most", 'choose 2 users; include most users with gender = "f"', "cd"),
    ("some two, not all", "choose 3 users; include at least 2 users with avg(age) > 50", "abc"),
    ("some two, at the limit", "choose 3 users; include at least 2 users with avg(age) > 50.5", "abe"),
    ("the same two", "choose 3 users; include at least 2 users with min(age) < 25 and avg(age) > 40", "ade"),
    ("exactly two, not more", "choose 3 users; include at least 2 users with sum(age) > 121", None),
]
traps = pytest.mark.parametrize(("text", "best"), [pytest.param(text, best, id=name) for name, text, best in TRAPS])
methods = pytest.mark.parametrize("method", ["exact", "brute"])


def outcome(result):
    return result.status, ["".join(sorted(group.members)) for group in result.groups]


@traps
def test_the_oracle_avoids_the_trap(text, best):
    assert list(Oracle.read(text, PEOPLE).answers())[:1] == ([set(best)] if best else [])


@methods
@traps
def test_trap(text, best, method):
    assert outcome(grc.solve(text, PEOPLE, method=method)) == (("optimal", [best]) if best else ("infeasible", []))


@pytest.mark.parametrize(("scale", "shift"), [(10_000, 0), (10**9, 0), (0.0001, 0), (1, -100), (1, 10**9)])
def test_the_scale_of_the_scores_changes_no_answer(scale, shift):
    users = [user | {"score": round(user["score"] * scale + shift, 4)} for user in PEOPLE]
    found = {name: outcome(grc.solve(text, users))[1] for name, text, _ in TRAPS}
    assert found == {name: [best] if best else [] for name, _, best in TRAPS}


@pytest.mark.parametrize("scale", [1, 10_000, 10**8])
def test_the_lowest_scorers_are_found_when_only_they_will_do(scale):
    users = [{"id": f"u{place}", "score": place * scale, "age": 80 if place < 3 else 20} for place in range(500)]
    result = grc.solve("avg(age) >= 56", users, k=5)
    assert (result.status, set(result.groups[0].members)) == ("optimal", {"u0", "u1", "u2", "u498", "u499"})
    assert result.groups[0].objective == result.bound == 1000 * scale


@methods
def test_large_whole_numbers_compare_exactly(method):
    users = table(score=[4, 2, 1], fee=[10**12, 10**12 + 1, 10**12])
    assert outcome(grc.solve("sum(fee) <= 2000000000000", users, k=2, method=method)) == ("optimal", ["ac"])


@methods
@pytest.mark.parametrize(("size", "best"), [("at most 3", "b"), ("between 2 and 3", "bc"), ("3", "abc")])
def test_negative_scores_take_the_fewest_users_allowed(size, best, method):
    result = grc.solve(f"choose {size} users", table(score=[-3, -1, -2, -4]), method=method)
    assert outcome(result) == ("optimal", [best])


@methods
def test_a_group_with_no_score_has_no_objective(method):
    result = grc.solve("avg(age) = 25", table(age=[20, 99, 30]), k=2, method=method)
    assert (set(result.groups[0].members), result.groups[0].objective) == ({"a", "c"}, None)


TEAMS = table(score=[1, 2, 3, 4, 5, 6], team=list("XXYYZZ"), cost=[5, 6, 7, 8, 9, 10])
QUOTAS = [f'include at least 1 user with team = "{team}"' for team in "XYZ"]
THREE_TEAMS_TWO_SEATS = "\n".join(["choose 2 users", "sum(cost) <= 99", *QUOTAS])


def test_three_quotas_and_the_size_are_blamed_and_the_cost_is_not():
    result = grc.solve(THREE_TEAMS_TWO_SEATS, TEAMS)
    assert (result.status, result.conflict_is_minimal) == ("infeasible", True)
    assert sorted(entry.text for entry in result.conflict) == ["choose 2 users", *QUOTAS]


def test_a_third_seat_or_one_quota_less_is_the_fix():
    fixes = {fix.text: fix.replacement for fix in grc.solve(THREE_TEAMS_TWO_SEATS, TEAMS).fixes}
    assert sorted(fixes) == ["choose 2 users", *QUOTAS]
    assert fixes["choose 2 users"] == "choose 3 users"


@pytest.mark.parametrize(
    ("constraint", "nearest"),
    [
        ("avg(age) >= 65", "avg(age) >= 57"),
        ('include at least 3 users with gender = "f"', 'include at least 2 users with gender = "f"'),
    ],
)
def test_a_fix_names_the_nearest_threshold(constraint, nearest):
    fixes = grc.solve(constraint, PEOPLE, k=3).fixes
    assert (constraint, nearest) in [(fix.text, fix.replacement) for fix in fixes]


def test_equal_constraints_of_many_users_are_one_entry_of_a_conflict():
    users = [user | {"constraints": "others have age > 99"} for user in PEOPLE]
    (entry,) = [entry for entry in grc.solve("choose 2 users", users).conflict if entry.owners]
    assert (entry.text, sorted(entry.owners)) == ("others have age > 99", list("abcde"))
