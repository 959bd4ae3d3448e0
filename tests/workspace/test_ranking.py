"""Items ranked by their best groups."""

import json
import threading
from itertools import combinations
from pathlib import Path
from random import Random

import pytest

import grouprec_dsl as grc

DINNER = Path(__file__).parents[2] / "examples" / "dinner" / "dinner.grc"
SCORE = "let score = taste + item.appeal - abs(age - item.ideal)\n"
OBJECTIVES = [
    "",
    "minimize sum(score)",
    "maximize min(score)",
    "maximize max(score)",
    "minimize max(score)",
    "minimize min(score where age > 25)",
    "maximize min(score where age > 25)",
    "maximize avg(score)",
    "minimize avg(score) + 0.1 * sum(age)",
    "maximize avg(score) - 0.5 * (max(score) - min(score))",
    "maximize sum(score) + 4 * count(distinct town)",
    "minimize count(distinct town) + sum(score) / 3",
    "maximize sum(score) - 3 * count(*)",
]
CONSTRAINTS = [
    "",
    "every user { item.cost <= my.budget }",
    "include at most 1 user per town",
    "prefer item.cost < 5",
    "prefer item.cost < 5 worth 7",
    "prefer min(age) >= item.ideal priority 2",
    "every user { prefer item.cost <= my.budget }",
    "every user { prefer item.cost <= my.budget worth 2.5 }",
]


def world(seed, users=7, items=8):
    rng = Random(seed)
    people = [
        {"id": f"u{n}", "age": rng.randint(20, 34), "budget": rng.randint(2, 9), "town": rng.choice("abcd")}
        | {"taste": rng.choice([None, *range(-4, 5), 0.1, -2.7])}
        for n in range(users)
    ]
    trips = [
        {"id": f"t{n}", "appeal": rng.randint(-8, 12), "ideal": rng.randint(22, 30), "cost": rng.randint(1, 9)}
        for n in range(items)
    ]
    return people, trips


def outline(ranking):
    return [(entry.item, [group.objective for group in entry.result.groups]) for entry in ranking.items]


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_the_top_is_the_head_of_the_whole_ranking(objective):
    rng, skipped = Random(objective), 0
    for size in ("3", "between 2 and 4", "at most 3"):
        users, items = world(rng.random())
        text = f"{SCORE}choose {size} users\n{objective}\n" + "\n".join(rng.sample(CONSTRAINTS, 2))
        options = {"items": items, "relax": rng.choice([None, None, "constraints", "members"])}
        whole, head = grc.rank(text, users, **options), grc.rank(text, users, top=2, **options)
        assert outline(head) == outline(whole)[:2], text
        assert (len(whole.items), whole.skipped) == (len(items), 0)
        skipped += head.skipped
    assert skipped


PEOPLE = [{"id": name, "taste": taste, "budget": 10 * taste} for taste, name in enumerate("abcde", 1)]
TRIPS = [
    {"id": "dear", "appeal": 100, "cost": 50},
    {"id": "plain", "appeal": 0, "cost": 10},
    {"id": "twin", "appeal": 10, "cost": 10},
    {"id": "fine", "appeal": 10, "cost": 20},
]
PAIRS = "let score = taste + item.appeal\nchoose 2 users\nevery user { item.cost <= my.budget }\n"


def pairs(more="", **options):
    return grc.rank(PAIRS + more, PEOPLE, items=TRIPS, **options)


def test_ties_keep_the_catalogues_order_and_an_item_with_no_group_comes_last_with_why():
    for ranking in (pairs(), pairs(top=4), pairs(top=99)):
        assert outline(ranking) == [("twin", [29]), ("fine", [29]), ("plain", [9]), ("dear", [])]
        conflict = {culprit.text for culprit in ranking.items[-1].result.conflict}
        assert conflict == {"choose 2 users", "item.cost <= my.budget"}


def test_an_item_with_no_group_fills_a_short_list_with_why():
    ranking = pairs("item.cost < 20", top=3)
    assert outline(ranking) == [("twin", [29]), ("plain", [9]), ("dear", [])]
    assert ranking.items[-1].result.conflict


def test_items_that_cannot_make_the_list_are_skipped_ties_included():
    told = []
    ranking = pairs(top=1, on_item=lambda *counts: told.append(counts))
    assert (outline(ranking), ranking.skipped, told) == ([("twin", [29])], 3, [(1, 4), (4, 4)])


@pytest.mark.parametrize(
    ("more", "options", "best"),
    [
        ("prefer item.appeal < 5", {}, "plain"),
        ("prefer item.appeal < 5 worth 1", {}, "twin"),
        ("prefer item.cost = 20 priority 0", {}, "fine"),
        ("", {"relax": "members"}, "twin"),
        ("item.cost > 99", {"relax": "constraints"}, "twin"),
        ("", {"include": ["a"]}, "twin"),
        ("", {"include": ["a"], "exclude": ["b", "c", "d"], "k": 1}, "twin"),
        ("", {"k": 1}, "dear"),
        ("minimize sum(score)", {}, "plain"),
    ],
)
def test_what_outranks_the_objective_outranks_it_between_items_too(more, options, best):
    assert pairs(more, top=1, **options).items[0].item == pairs(more, **options).items[0].item == best


def test_departures_are_filled_in_order_with_nobody_booked_twice():
    ranking = pairs(overlap=0)
    assert outline(ranking) == [("twin", [29]), ("fine", [25]), ("dear", []), ("plain", [])]
    assert 'nobody booked for "twin"' in {culprit.text for culprit in ranking.items[-1].result.conflict}
    assert "not jointly optimal" in ranking.notes[0]
    assert outline(pairs(overlap=2)) == outline(pairs())


@pytest.mark.parametrize("seed", range(4))
def test_each_departure_is_the_best_of_what_is_left(seed):
    (users, items), overlap = world(seed, users=8, items=5), seed % 2
    text = f"{SCORE}choose 3 users\ninclude at most 2 users per town"
    workspaces = {item["id"]: grc.Workspace.from_text(text, users, item=item) for item in items}
    groups = list(combinations([user["id"] for user in users], 3))
    judged = {(key, group): each.test(group) for key, each in workspaces.items() for group in groups}
    left = {pair: result.groups[0].objective for pair, result in judged.items() if result.status == "feasible"}
    left = {pair: objective for pair, objective in left.items() if objective is not None}
    for entry in grc.rank(text, users, items=items, overlap=overlap).items:
        assert [group.objective for group in entry.result.groups] == sorted(left.values())[-1:]
        booked = {member for group in entry.result.groups for member in group.members}
        left = {(k, g): value for (k, g), value in left.items() if k != entry.item and len(booked & set(g)) <= overlap}


def test_a_cancelled_ranking_keeps_what_it_has_and_says_so():
    cancel = threading.Event()
    ranking = pairs(cancel=cancel, on_item=lambda done, total: done == 2 and cancel.set())
    statuses = {entry.item: entry.result.status for entry in ranking.items}
    assert statuses == {"plain": "optimal", "dear": "infeasible", "twin": "unknown", "fine": "unknown"}
    assert "not proven" in ranking.notes[0]


def test_the_json_lists_each_item_with_its_status_and_groups():
    first, *_, last = json.loads(json.dumps(pairs().to_json()))["items"]
    assert (first["item"], first["status"], first["groups"][0]["members"]) == ("twin", "optimal", ["e", "d"])
    assert (last["item"], last["status"], last["groups"]) == ("dear", "infeasible", [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 0}, "1 or more"),
        ({"overlap": -1}, "cannot be negative"),
        ({"jobs": 0}, "from 1 to"),
        ({"jobs": 2, "scheduler": "tcp://127.0.0.1:1"}, "give one"),
        ({"relax": "all"}, "is not one of"),
        ({"include": ["nobody"]}, "no user has the key"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(grc.GrcError, match=message):
        pairs(**options)


def test_there_must_be_items():
    with pytest.raises(grc.GrcError, match="no items to rank"):
        grc.rank("choose 2 users", PEOPLE)


def test_the_best_liked_place_is_not_the_winner():
    dinner = grc.load(DINNER)
    unconstrained = dinner.with_statements(s for s in dinner.statements if not isinstance(s, grc.nodes.Block))
    assert unconstrained.rank(top=1).items[0].item == "Ember Room"
    winner = dinner.rank(top=1).items[0]
    assert (winner.item != "Ember Room", winner.result.status) == (True, "optimal")


def test_similarity_keeps_opposite_tastes_apart():
    loves_spice = {"ann": True, "bo": True, "cy": False, "di": False}
    ratings = [
        {"user": user, "item": dish, "rating": 5 if spicy == likes else 1}
        for user, likes in loves_spice.items()
        for dish, spicy in {"curry": True, "chilli": True, "rice": False, "bread": False}.items()
    ] + [{"user": user, "item": "soup", "rating": r} for user, r in zip(loves_spice, (4, 3, 4, 2), strict=True)]
    users = [{"id": name} for name in (*loves_spice, "newcomer")]

    def best(text):
        return set(grc.solve(text, users, ratings=ratings, item="soup", k=2).groups[0].members)

    assert best("") == {"ann", "cy"}
    assert best("every user { others have similarity > 0 }") == {"ann", "bo"}
    assert best('include "di"; user "di" { others have similarity > 0 }') == {"cy", "di"}
    holds = grc.compile('user "ann" { others have similarity > -1 }', users, ratings=ratings, item="soup")
    assert not holds(["ann", "newcomer"])
