"""Questions about the data, against answers worked out from the rows."""

import datetime
import random
from itertools import combinations

import pytest

import grouprec_dsl as grc
from grouprec_dsl.workspace.findings import AggregateValue, Constant, GroupValue, Judgement, Matches

USERS = [
    {"name": "Ann", "age": 20, "town": "Leeds", "smoker": True, "joined": "2020-01-01"},
    {"name": "Bo", "age": 30, "town": "York", "smoker": False, "joined": "2021-06-01"},
    {"name": "Cy", "age": None, "town": "york", "smoker": False, "joined": "2022-01-01"},
    {"name": "Di", "age": 50, "town": "New York", "smoker": None, "joined": "2020-03-01"},
    {"name": "Ed", "age": 70, "town": None, "smoker": False, "joined": "2023-01-01"},
]


def workspace(text="", **overrides):
    return grc.Workspace.from_text(text, USERS, **overrides)


def probe(text, group=()):
    space = workspace(text)
    return list(space.probe(space.statements[-1], group))


@pytest.mark.parametrize(
    ("condition", "count", "unknown"),
    [
        ("age > 25", 3, 1),
        ("not age > 25", 1, 1),
        ('town = "YORK"', 2, 1),
        ("smoker or age >= 50", 3, 1),
        ("double > 60", 2, 1),
        ("age < item.limit", 2, 1),
        ("1 < 2", 5, 0),
    ],
)
def test_counts(condition, count, unknown):
    space = workspace("let double = age * 2", item={"limit": 40})
    matches = space.matching(condition, limit=2)
    assert (space.count(condition), matches.count, matches.unknown) == (count, count, unknown)
    assert len(matches.sample) == min(count, 2)


def test_a_count_covers_a_long_table_once():
    import polars as pl

    space = grc.Workspace.from_text("", pl.DataFrame({"n": range(150_001)}))
    assert space.count("n >= 3") == 149_998


@pytest.mark.parametrize(
    ("condition", "message"),
    [("agee > 3", "no column"), ("age", "not a condition"), ("avg(age) > 3", "whole group"), ("my.age > 3", "my.")],
)
def test_what_cannot_be_counted(condition, message):
    with pytest.raises(grc.GrcError, match=message):
        workspace().count(condition)


def test_a_count_never_guesses_the_item():
    space = workspace('item "a" { limit = 25 }\nitem "b" { limit = 60 }')
    with pytest.raises(grc.GrcError, match="depends on the item"):
        space.count("age < item.limit")
    assert space.adding('choose 2 users for "b"').count("age < item.limit") == 3
    assert space.adding("age < item.limit").outlook() is None


def test_a_sample_leads_with_the_key_and_the_named_columns():
    matches = workspace("let half = age / 2").matching("half > 20 and not smoker")
    assert matches.headers[:3] == ("name", "smoker", "half")
    assert [row[:3] for row in matches.sample] == [("Ed", False, 35)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("text", "function"),
    [("sum(x)", sum), ("avg(x)", lambda xs: sum(xs) / 3), ("max(x) - min(x)", lambda xs: max(xs) - min(xs))],
)
def test_reach_is_that_of_all_groups(seed, text, function):
    values = random.Random(seed).choices(range(-20, 20), k=7)
    (measure,) = grc.Workspace.from_text("choose 3 users; x > 0", [{"x": x} for x in values]).evaluate(text, seconds=30)
    reachable = [function(group) for group in combinations(values, 3)]
    assert measure.reach.proven
    assert (measure.reach.low, measure.reach.high) == pytest.approx((min(reachable), max(reachable)))


def test_no_time_proves_nothing():
    rng = random.Random(1)
    users = [{"x": rng.randrange(1000), "y": rng.randrange(1000)} for _ in range(60)]
    space = grc.Workspace.from_text("choose 9 users; sum(x) = 4001; sum(y) = 4999", users)
    assert space.outlook(seconds=0).satisfiable is None
    assert not space.evaluate("max(x) - avg(y)", seconds=0)[0].reach.proven


def test_values():
    assert workspace().evaluate("0.1 + 0.2") == [Constant("0.1 + 0.2", 0.3)]
    assert workspace().evaluate("avg(age)", ["Ann", "Bo"]) == [
        GroupValue("avg(age)", 25),
        AggregateValue("avg(age)", None, None),
    ]
    (latest,) = workspace("choose 2 users").evaluate("max(joined)")
    assert (latest.reach.low, latest.reach.high) == (datetime.date(2020, 3, 1), datetime.date(2023, 1, 1))


def test_a_quota_is_probed():
    matches, measure, judgement = probe("choose 4 users; include at least 3 users with age > 25", ["Ann", "Bo"])
    assert isinstance(matches, Matches) and isinstance(judgement, Judgement)
    assert (matches.count, measure.reach.low, measure.reach.high) == (3, 2, 3)
    assert [(verdict.holds, verdict.value) for verdict in judgement.verdicts] == [(False, 1)]


def test_a_subgroup_reaches_what_its_own_members_can():
    _, measure = probe("choose 4 users; include at least 50% of users with age < 60 and avg(age) > 30")
    assert (measure.reach.sizes, measure.reach.low, measure.reach.high) == (range(2, 3), 25, 40)


@pytest.mark.parametrize(
    ("text", "satisfiable"),
    [
        ("choose 2 users; avg(age) >= 60", True),
        ("choose 2 users; avg(age) > 60", False),
        ("choose 2 users; prefer avg(age) > 60", True),
        ("choose 5 users; maximize sum(age)", False),
        ("avg(age) > 60", True),
        ("avg(age) > 70", False),
    ],
)
def test_outlook(text, satisfiable):
    assert workspace(text).outlook(seconds=30).satisfiable is satisfiable


def test_columns():
    columns = {each.name: each for each in workspace().columns()}
    age, town = columns["age"], columns["town"]
    assert (age.missing, age.low, age.high, age.histogram) == (1, 20, 70, (2, 0, 1, 1))
    assert (town.missing, town.distinct, town.commonest[0]) == (1, 3, ("York", 2))


def test_a_typed_score_replaces_given_scores():
    scores = [{"user": user["name"], "score": 1} for user in USERS]
    space = workspace("choose 1 user", scores=scores).adding("let score = age")
    assert space.solve().groups[0].objective == 70


def test_what_no_file_can_state_is_not_saved(tmp_path):
    with pytest.raises(grc.GrcError, match="did not come from a file"):
        workspace().as_file(tmp_path / "out.grc")
