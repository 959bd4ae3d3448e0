"""What a customer types is checked against the data, and can harm nobody else."""

from random import Random

import pytest

import grouprec_dsl as grc

USERS = [
    {"id": "alice", "age": 34, "email": "alice@example.org", "joined": "2020-01-05", "budget": 900, "floor": "1"},
    {"id": "bernard", "age": 61, "email": "secret@example.org", "joined": "2021-03-01", "budget": 10**9, "floor": "2"},
    {"id": "carla", "age": None, "email": "carla@example.org", "joined": None, "budget": 500, "floor": "secret"},
]
ITEM = {"cost": 800}
HUGE = "9" * 15


def errors_in(text, **options):
    found = grc.check(text, USERS, owner="alice", **({"item": ITEM} | options))
    return [each for each in found if each.severity == "error"]


def nested(pattern, times, seed="age"):
    return seed if not times else nested(pattern, times - 1, pattern.format(seed))


REFUSED = {
    'users from "users.csv"': "constraints only",
    'ratings from "ratings.csv"': "constraints only",
    "let score = 1": "constraints only",
    "choose 1 user": "constraints only",
    "minimize sum(age)": "constraints only",
    'item "mine" { cost = 1 }': "constraints only",
    'user "bernard" { false }': "constraints only",
    "every user { age > 99 }": "constraints only",
    'true }\ninclude "alice"\nuser "alice" { true': "}",
    "item.colour = 1": "no attribute",
    "age > 1 and " * 2000 + "true": "10,000 characters",
    "(" * 500 + "age" + ")" * 500 + " > 1": "nested",
    "not " * 500 + "true": "nested",
    "+".join(["age"] * 200) + " > 1": "too much",
    "true;" * 1000: "too much",
    nested("(if {} between 1 and 2 then 1 else 0)", 15) + " > 0": "too much",
    nested("(if 1 < {} < 2 then 1 else 0)", 15) + " > 0": "too much",
    "1 in [age" + ", 1" * 200 + "]": "too much",
    "email contains [" + "'a', " * 200 + "]": "too much",
    "sum(age) + avg(age) in [" + "1, " * 200 + "]": "too much",
    "split(email, '@') = 'a';" * 5: "too much",
    "email + email = 'a'": "cannot join",
    "budget * budget > 0": "too large",
    "exclude others with budget * my.budget * 100000 > 0": "too large",
    "count(budget * budget) > 0": "too large",
    f"abs(age - {HUGE} * 9) < {HUGE}": "too large",
    "sum(age)" + f" * {HUGE}" * 25 + " > 1": "too large or too small",
    "sum(age)" + f" / {HUGE}" * 25 + " > 1": "too large or too small",
    "joined < my.joined + 99999999": "outside the years",
}


@pytest.mark.parametrize("text", REFUSED, ids=lambda text: text[:40])
def test_refused(text):
    assert REFUSED[text] in errors_in(text)[0].message


@pytest.mark.parametrize(
    "text",
    [
        "item.cost <= my.budget; others have abs(age - my.age) <= 30",
        'prefer include "bernard" worth 2\nexclude "carla"  # never again',
        "age in [" + ", ".join(map(str, range(900))) + "]",
        nested("true in [{}]", 25, "true"),
        "min(joined) + 99999999 > 2020-01-01",
        "",
    ],
    ids=lambda text: text[:40],
)
def test_accepted_and_then_solved(text):
    assert errors_in(text) == []
    assert solve_with(text, 'include "alice"').status == "optimal"


def solve_with(text, more=""):
    users = [user | {"constraints": text if user["id"] == "alice" else None} for user in USERS]
    return grc.solve(f"let score = budget\n{more}", users, k=2, item=ITEM)


def test_whatever_passes_can_be_solved_and_binds_only_its_owner():
    rng = Random(0)
    values = ["age", "budget", "my.age", "item.cost", "joined", "my.joined", "email", "0", "0.001", HUGE, "'a;b'"]

    def value(depth):
        if not depth:
            return rng.choice(values)
        forms = ["({} + {})", "({} * {})", "({} / {})", "abs({} - {})", "sum({})", "min({})", "avg({})", "{}", "{}"]
        return rng.choice(forms).format(value(depth - 1), value(depth - 1))

    forms = ["{}", "others have {}", "include at least 1 user with {}", "prefer {} worth 2", "exclude others with {}"]
    texts = [rng.choice(forms).format(f"{value(2)} {rng.choice('<=>')} {value(1)}") for _ in range(400)]
    passed = [text for text in texts if not errors_in(text)]
    assert len(passed) > 30
    for text in passed:
        assert solve_with(text).groups, text
        assert solve_with(text, 'include "alice"').status in ("optimal", "infeasible"), text


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ('email = "sec@example.org"', "secret"),
        ('include "bernar"', "bernard"),
        ("floor > 1", "secret"),
        ("email > 2020-01-01", "alice@"),
        ("level > 2020-01-01", "alice@"),
    ],
)
def test_no_diagnostic_tells_what_others_hold(text, secret):
    workspace = grc.Workspace.from_text("let level = if age > 50 then email else '2020-01-01'", USERS)

    def tells(diagnostics):
        return secret in repr([(each.message, each.hint, each.span.source.text) for each in diagnostics])

    assert tells(workspace.adding(text).check())
    assert not tells(workspace.check_own(text, "alice"))


def test_the_item_is_the_one_that_a_solve_would_have():
    assert "needs an item" in errors_in("item.cost < 5", item=None)[0].message
    catalogue = {"item": None, "items": [{"id": "a", "cost": 1}, {"id": "b", "cost": 2}]}
    assert errors_in("item.cost < 5", **catalogue) == []
    assert errors_in("item.cots < 5", **catalogue)[0].hint == "did you mean `cost`?"


def test_a_tree_is_held_to_the_same_rules():
    assert "constraints only" in errors_in(grc.parse("choose 2 users"))[0].message
    assert "10,000 characters" in errors_in(grc.Source("form", "true;" * 3000))[0].message


def test_another_users_faulty_cell_does_not_stand_in_the_way():
    users = [user | {"constraints": "age >"} for user in USERS]
    assert grc.check("age > 1", users, owner="alice") == []


def test_an_unknown_owner_is_the_apps_mistake():
    with pytest.raises(grc.GrcError, match='no user has the key "zed"'):
        grc.check("true", USERS, owner="zed")
