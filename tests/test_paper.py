"""The examples in "Finding the Right Set of Users: Generalized Constraints for Group Recommendations"."""

import datetime

import pytest

import grouprec_dsl as grc

FIGURE_1 = """
item "Gems of the Aegean" {
  type = "cruise"
  place = "Eastern Mediterranean"
  locations = ["Athens", "Kalamata", "Aghios Nikolaos", "Kusadasi", "Marmaras"]
  start_date = 2012-07-16
  end_date = 2012-07-24
  duration = 8
  cost = 900
}
"""
FIGURE_2 = """
user "Alice" {
  item.place = "Eastern Mediterranean"
  item.start_date >= "July 1, 2012"
  item.end_date <= "July 31, 2012"
  item.duration < 10
  item.cost <= 1000
}
"""
FIGURE_3 = {"id": "Alice", "education": "college graduate", "occupation": "educator", "gender": "female", "age": 34}

ALICE = FIGURE_3 | {"score": 0.9}
SCOTT = ALICE | {"id": "Scott", "education": "college student", "occupation": "student", "gender": "male", "age": 20}
WISHES = """
user "Alice" { others have age > 30; include most others with education = "college graduate" }
user "Scott" { avg(age) < 25 }
"""


def like_alice(count, **differences):
    return [ALICE | differences] * count


def numbered(users):
    return [user | {"id": f"u{number}"} for number, user in enumerate(users)]


def satisfiable(text, users, **options):
    return grc.compile(text, users, **options)([user["id"] for user in users])


def test_the_cruise_of_figure_1_meets_the_constraints_of_figure_2():
    verdicts = grc.compile(FIGURE_1 + FIGURE_2, [ALICE]).explain(["Alice"])
    assert [(verdict.owner, verdict.holds) for verdict in verdicts] == [("Alice", True)] * 5


@pytest.mark.parametrize(
    ("attribute", "value"),
    [
        ("place", "Baltic"),
        ("start_date", datetime.date(2012, 6, 30)),
        ("end_date", datetime.date(2012, 8, 1)),
        ("duration", 10),
        ("cost", 1001),
    ],
)
def test_each_constraint_of_figure_2_can_turn_an_item_down(attribute, value):
    at_the_limits = {
        "place": "Eastern Mediterranean",
        "start_date": datetime.date(2012, 7, 1),
        "end_date": datetime.date(2012, 7, 31),
        "duration": 9,
        "cost": 1000,
    }
    verdicts = grc.compile(FIGURE_2, [ALICE], item=at_the_limits | {attribute: value}).explain(["Alice"])
    assert [verdict.text.split()[0] for verdict in verdicts if not verdict.holds] == [f"item.{attribute}"]


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [
        ('item.locations = "Kalamata"', True),
        ('item.locations = "Venice"', False),
        ('item.place substring "Mediterranean"', True),
        ('item.locations substring "Nikolaos"', True),
        ('item.place substring "Western"', False),
        ('item.type ≠ "cruise"', False),
        ("item.cost ≤ 900", True),
        ("item.cost ≥ 901", False),
        ("item.duration > 8", False),
        ('education = "college graduate" and occupation = "educator" and gender = "female" and age = 34', True),
    ],
)
def test_the_operators_of_definition_1_on_figures_1_and_3(constraint, expected):
    assert satisfiable(f'{FIGURE_1} user "Alice" {{ {constraint} }}', [ALICE]) is expected


# Each quoted constraint, a group that only just meets it, and one that only just fails.
QUOTED = [
    ("age > 30", like_alice(3, age=31), like_alice(2, age=31) + like_alice(1, age=30)),
    ("avg(age) < 25", like_alice(1, age=20) + like_alice(1, age=29), like_alice(1, age=20) + like_alice(1, age=30)),
    (
        "include at least 10 users with age > 35",
        like_alice(10, age=36) + like_alice(5, age=20),
        like_alice(9, age=80) + like_alice(6, age=35),
    ),
    (
        "include at least 30 users with avg(age) > 40",
        like_alice(1, age=70) + like_alice(29, age=39) + like_alice(10, age=18),
        like_alice(1, age=69) + like_alice(29, age=39) + like_alice(10, age=18),
    ),
    (
        "include at least 20 users with avg(age) > 40",
        like_alice(20, age=41) + like_alice(20, age=18),
        like_alice(19, age=90),
    ),
    (
        "include at least 20 users with education = ‘college graduate’",
        like_alice(20) + like_alice(3, education="school"),
        like_alice(19) + like_alice(4, education="school"),
    ),
    (
        'include at least 10 users with gender = "female" and avg(age) < 20',
        like_alice(9, age=19) + like_alice(1, age=28) + like_alice(4, age=70),
        like_alice(9, age=19) + like_alice(1, age=29) + like_alice(10, age=18, gender="male"),
    ),
    (
        'include most users with education = "college graduate"',
        like_alice(3) + like_alice(2, education="school"),
        like_alice(2) + like_alice(2, education="school"),
    ),
    ("not smoker", like_alice(2, smoker=False), like_alice(1, smoker=False) + like_alice(1, smoker=True)),
]


@pytest.mark.parametrize("whose", ["{}", 'user "u0" {{ {} }}'], ids=["group-to-group", "user-to-group"])
@pytest.mark.parametrize(("constraint", "meets", "fails"), QUOTED, ids=[case[0] for case in QUOTED])
def test_quoted_constraints(constraint, meets, fails, whose):
    assert satisfiable(whose.format(constraint), numbered(meets))
    assert not satisfiable(whose.format(constraint), numbered(fails))


@pytest.mark.parametrize(
    ("aggregate", "value"), [("avg", 27), ("sum", 54), ("min", 20), ("max", 34), ("count", 2)], ids=str
)
def test_the_aggregates_of_definition_2(aggregate, value):
    (verdict,) = grc.compile(f"{aggregate}(age) = {value}", [ALICE, SCOTT]).explain(["Alice", "Scott"])
    assert (verdict.holds, verdict.value) == (True, value)


@pytest.mark.parametrize("method", ["exact", "greedy", "brute"])
@pytest.mark.parametrize("seed", range(4))
def test_alice_rather_than_scott_takes_the_last_of_80_seats(method, seed):
    first_79 = numbered(like_alice(79, age=45, score=0.95))
    text = FIGURE_1 + FIGURE_2 + WISHES + "include at least 30 users with avg(age) > 40"
    (group,) = grc.solve(text, [SCOTT, *first_79, ALICE], k=80, method=method, seed=seed).groups
    assert set(group.members) == {"Alice", *(user["id"] for user in first_79)}
    assert group.objective == pytest.approx(79 * 0.95 + 0.9)


@pytest.mark.parametrize(("count", "second"), [("whole", "keeps one whole"), ("weighted", "half meets three")])
@pytest.mark.parametrize("seed", range(4))
def test_the_two_ways_of_counting_constraints(count, second, seed):
    users = [
        {"id": "first", "score": 2, "age": 40, "smoker": True, "swims": False, "dances": False},
        {"id": "keeps one whole", "score": 1, "age": 40, "smoker": True, "swims": False, "dances": False},
        {"id": "half meets three", "score": 1, "age": 20, "smoker": False, "swims": True, "dances": True},
    ]
    result = grc.solve("age > 30; not smoker; swims; dances", users, k=2, method="greedy", count=count, seed=seed)
    assert (result.status, set(result.groups[0].members)) == ("broken", {"first", second})


def test_greedy_starts_from_a_random_top_scorer():
    def first(seed):
        users = [ALICE, SCOTT, ALICE | {"id": "Bob", "score": 0.8}]
        return grc.solve("choose 1 user", users, method="greedy", seed=seed).groups[0].members

    assert {first(seed) for seed in range(20)} == {("Alice",), ("Scott",)}


def test_greedy_can_end_on_a_broken_group_where_a_satisfiable_one_exists():
    users = [ALICE, SCOTT, ALICE | {"id": "Bob", "score": 0.1}]
    greedy, exact = (grc.solve(WISHES, users, k=2, method=method) for method in ("greedy", "exact"))
    assert (greedy.status, set(greedy.groups[0].members)) == ("broken", {"Alice", "Scott"})
    assert (exact.status, set(exact.groups[0].members)) == ("optimal", {"Alice", "Bob"})
