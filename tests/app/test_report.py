import re
from html import unescape

import pytest

import grouprec_dsl as grc
from grouprec_dsl.app.export.charts import chart
from grouprec_dsl.app.export.report import report

CROWD = [{"name": f"user{n}", "email": f"{n}@x", "no": n, "team": "red", "score": 1} for n in range(6)]
CARL = {"name": "Carl", "email": "secret@x", "no": 4711, "team": "blue", "score": 0}


def users(wish):
    return [{"name": "Ann", "email": "a@x", "no": 9, "team": "red", "score": 9, "constraints": wish}, CARL, *CROWD]


def words(page):
    return " ".join(unescape(re.sub(r"(?s)<style>.*</style>|<[^>]*>", " ", page)).split())


@pytest.mark.parametrize(
    ("wish", "printed"),
    [
        ('exclude "Carl"', "exclude …"),
        ("prefer exclude 'carl'", "prefer exclude …"),
        ('others have not name contains "Car"', "others have not name contains …"),
        ('exclude users with email in ["secret@x", # Carl\n "z"]', "exclude users with email in […, …]"),
        ("exclude users with `no` = 4711", "exclude users with `no` = …"),
        ('others have team = "red"', 'others have team = "red"'),
        ('item.place = "Rome"', 'item.place = "Rome"'),
    ],
)
def test_personal_constraints_are_private_unless_asked(wish, printed):
    result = grc.solve("", users(wish), k=2, item={"place": "Rome"})
    private = words(report(result))
    assert printed in private
    assert private.count("Ann") == 1  # as a member
    assert not re.search(r"(?i)carl|secret|4711", private)
    assert words(report(result, name_owners=True)).count("Ann") == 2


def test_conflicts_and_fixes_are_private_too():
    result = grc.solve('score > 0; max(score) > 5\nuser "Ann" { include "Carl" }', users(""), k=2)
    private, named = words(report(result)), words(report(result, name_owners=True))
    assert "Drop include … (asked by 1 user)" in private
    assert not re.search("Ann|Carl", private)
    assert 'Drop include "Carl" (asked by Ann)' in named


def test_reasons_and_notes_are_private_too():
    result = grc.solve('user "Ann" { my.email = "secret@x" }', users(""), k=8)
    assert "secret" in result.notes[0]
    assert "1 ruled out by `my.email = …`" in words(report(result))
    assert not re.search("Ann|secret", report(result))


@pytest.mark.parametrize("render", [report, grc.Result._repr_html_])
@pytest.mark.parametrize("k", [5, 6])
def test_text_stays_text_and_nothing_is_fetched(render, k):
    evil = "<script>alert(1)</script>"
    people = [{"id": f"{evil}{n}", evil: evil} for n in range(6)]
    page = render(grc.solve(f'include exactly 6 users with `{evil}` = "{evil}"', people, k=k, item={"id": evil}))
    assert "&lt;script&gt;" in page
    assert not re.search(r"<script|src=|href=|url\(|https?:", page)


@pytest.mark.parametrize(
    ("constraint", "said"),
    [("sum(score) <= 12.5", "10 2.5 to spare"), ("sum(score) >= 10", "at the limit"), ("sum(score) > 13", "off by 3")],
)
def test_how_near_the_limit(constraint, said):
    assert said in words(report(grc.Workspace.from_text(constraint, users("")).test(["Ann", "user1"])))


@pytest.mark.parametrize(
    ("cells", "bars"),
    [
        (["a", "B", "b", None], [("a", 1, 0.25), ("B", 1, 0.5), ("(missing)", 0, 0.25)]),
        ([3, 1, 1, 1], [("1", 1, 0.75), ("3", 1, 0.25)]),
        (range(15, 45), [("15 to 19", 2, 1 / 6), *((f"{n} to {n + 4}", 0, 1 / 6) for n in range(20, 45, 5))]),
    ],
)
def test_charts_share_out_the_group_and_the_pool(cells, bars):
    table = grc.load_table([{"id": f"u{n}", "x": cell} for n, cell in enumerate([*cells] * 5)], "users")
    assert sorted((bar.label, bar.members, bar.pool_share) for bar in chart(table, "x", [0, 1]).bars) == sorted(bars)


def test_a_ranking_lists_items_with_and_without_a_group():
    items = [{"name": "open", "least": 0}, {"name": "shut", "least": 99}]
    ranking = grc.Workspace.from_text("score >= item.least", users(""), items=items, k=1).rank()
    assert re.search("1 open proven 9 Ann shut no group", words(report(ranking)))
