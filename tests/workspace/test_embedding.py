"""The library as another app meets it."""

import json
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import grouprec_dsl as grc

EXAMPLES = Path(__file__).parents[2] / "examples"
USERS = [
    {"id": "alice", "age": 34, "smoker": False, "score": 9.5, "constraints": "others have not smoker"},
    {"id": "scott", "age": 22, "smoker": True, "score": 8, "constraints": None},
    {"id": "maria", "age": 51, "smoker": False, "score": 7, "constraints": "item.cost <= 1000"},
    {"id": "jonas", "age": None, "smoker": None, "score": 10, "constraints": None},
    {"id": "priya", "age": 45, "smoker": False, "score": 1, "constraints": None},
]
TEXT = "include at least 1 user with avg(age) > 40"
ITEM = {"cost": 900}


def as_file(folder):
    pl.DataFrame(USERS).write_csv(folder / "users.csv")
    return folder / "users.csv"


TABLES = {
    "dicts": lambda _: USERS,
    "generator": lambda _: iter(USERS),
    "pandas": lambda _: pd.DataFrame(USERS),
    "pandas with the key as its index": lambda _: pd.DataFrame(USERS).set_index("id"),
    "pandas with nullable types": lambda _: pd.DataFrame(USERS).convert_dtypes(),
    "polars": lambda _: pl.DataFrame(USERS),
    "lazy polars": lambda _: pl.LazyFrame(USERS),
    "arrow": lambda _: pa.Table.from_pylist(USERS),
    "arrow stream": lambda _: pa.Table.from_pylist(USERS).to_reader(),
    "path": as_file,
    "path as text": lambda folder: str(as_file(folder)),
    "loaded": lambda _: grc.load_table(USERS),
}


@pytest.mark.parametrize("kind", TABLES)
def test_every_kind_of_table_gives_the_same_group(kind, tmp_path):
    result = grc.solve(TEXT, TABLES[kind](tmp_path), k=2, item=ITEM)
    assert (result.status, result.groups[0].members, result.groups[0].objective) == ("optimal", ("jonas", "maria"), 17)


def test_the_predicate_judges_hard_constraints_and_a_stated_size():
    holds = grc.compile(grc.parse(TEXT + "; prefer age > 50"), USERS, item=ITEM)
    assert holds(["alice", "maria"]) is True
    assert holds(["alice", "maria", "scott"]) is False
    assert holds(key for key in ["MARIA"])
    assert not grc.compile(TEXT, USERS, item=ITEM, k=2)(["maria"])
    broken = [(verdict.owner, verdict.text) for verdict in holds.explain(["alice", "scott"]) if not verdict.holds]
    assert broken == [(None, TEXT), (None, "prefer age > 50"), ("alice", "others have not smoker")]


@pytest.mark.parametrize("call", [grc.solve, grc.compile, grc.rank])
def test_only_load_follows_paths(call, tmp_path):
    text = f'users from "{as_file(tmp_path)}"\nchoose 2 users'
    with pytest.raises(grc.GrcError, match="may not read files"):
        call(text, USERS, item=ITEM)
    assert "may not read files" in grc.check(text)[0].message
    (tmp_path / "trip.grc").write_text(text)
    assert grc.load(tmp_path / "trip.grc", item=ITEM).solve().status == "optimal"


def test_threads_share_a_predicate_and_a_workspace():
    groups = list(combinations([user["id"] for user in USERS], 3)) * 4
    alone, shared = (grc.compile(TEXT, USERS, item=ITEM) for _ in range(2))
    workspace, start = grc.Workspace.from_text(TEXT, iter(USERS), item=ITEM, k=2), threading.Barrier(4)

    def solve(_):
        start.wait()
        return workspace.solve(top=3)

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(shared, groups)) == list(map(alone, groups))
        assert list(threads.map(solve, range(4))) == [grc.solve(TEXT, USERS, item=ITEM, k=2, top=3)] * 4


def test_a_cancelled_solve_claims_nothing():
    cancel = threading.Event()
    cancel.set()
    result = grc.load(EXAMPLES / "cruise" / "cruise.grc").solve(cancel=cancel)
    assert (result.status in ("unknown", "feasible"), result.proven) == (True, False)


def test_progress_tells_a_true_bound():
    told = []
    best = grc.load(EXAMPLES / "cruise" / "cruise.grc").solve(on_progress=told.append).groups[0].objective
    assert told
    assert all(each.bound is None or each.bound >= best for each in told)
    assert all(each.objective is None or each.objective <= best for each in told)


def test_errors_results_and_workspaces_pickle():
    def copy(value):
        return pickle.loads(pickle.dumps(value))

    with pytest.raises(grc.GrcError) as caught:
        grc.solve("agee > 3", USERS, k=2, item=ITEM)
    assert copy(caught.value).diagnostics == caught.value.diagnostics
    assert str(copy(caught.value)) == "<text>:1:1: error: the users have no column `agee`\n  hint: did you mean `age`?"
    workspace = grc.Workspace.from_text(TEXT, iter(USERS), items=[ITEM], k=2)
    for answer in (workspace.solve(), workspace.why("scott"), workspace.rank(), workspace.adding("age > 99").solve()):
        assert copy(answer) == answer
        assert json.loads(json.dumps(answer.to_json())) == answer.to_json()
    assert copy(workspace).solve() == workspace.solve()
    holds = copy(grc.compile(TEXT, USERS, item=ITEM))
    assert (holds(["maria"]), holds(["scott"])) == (True, False)


@pytest.mark.parametrize(
    ("program", "options", "message"),
    [
        (TEXT, {"k": "2 users; age > 50; prefer include at least 1"}, "is not a whole number"),
        (TEXT, {"k": (2, 3)}, "is not a whole number"),
        (TEXT, {"top": "3"}, "is not a whole number"),
        (TEXT, {"top": 2, "overlap": 0.5}, "is not a whole number"),
        (TEXT, {"seed": None}, "is not a whole number"),
        (TEXT, {"time_limit": "5"}, "is not a number"),
        (TEXT, {"time_limit": -1}, "cannot be negative"),
        (Path("trip.grc"), {}, r"use load\(\)"),
        (None, {}, "is not a program"),
        ([TEXT], {}, "is not a program"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_refused_in_words(program, options, message):
    with pytest.raises(grc.GrcError, match=message):
        grc.solve(program, USERS, **{"k": 2, "item": ITEM} | options)


@pytest.mark.parametrize(
    ("program", "options", "members"),
    [
        ("", {"include": 1}, ("3", "1")),
        ("", {"include": None, "exclude": [3]}, ("2", "1")),
        ("item.cost > score", {"item": pd.Series({"cost": 3})}, ("2", "1")),
        (grc.parse("score < 3").statements[0].condition, {}, ("2", "1")),
    ],
)
def test_arguments_as_a_host_has_them(program, options, members):
    users = [{"id": number, "score": number} for number in (1, 2, 3)]
    assert grc.solve(program, users, k=2, **options).groups[0].members == members


def test_a_customer_who_typed_nothing_made_no_error():
    assert grc.check(None, USERS, owner="alice") == grc.check("", USERS, owner="alice") == []


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_parsing_loads_no_numeric_library():
    code = "import sys, grouprec_dsl as grc; grc.to_json(grc.parse('age > 3')); print(*sys.modules)"
    modules = set(python(code).stdout.split())
    assert "lark" in modules
    assert not modules & {"numpy", "polars", "highspy", "pandas", "pyarrow"}


def test_the_library_prints_nothing_and_handles_no_signal():
    ran = python(
        "import signal, grouprec_dsl as grc\n"
        "handlers = [signal.getsignal(number) for number in signal.valid_signals()]\n"
        f"dinner = grc.load({str(EXAMPLES / 'dinner' / 'dinner.grc')!r}, k=3)\n"
        "assert dinner.rank(top=1).items[0].result.groups\n"
        "assert dinner.adding('sum(budget / 0) > 1').rank(top=1).items[0].result.conflict\n"
        "assert handlers == [signal.getsignal(number) for number in signal.valid_signals()]"
    )
    assert (ran.stdout, ran.stderr) == ("", "")


def test_the_booking_app_refuses_a_bad_wish_and_forms_a_group():
    ran = subprocess.run(
        [sys.executable, EXAMPLES / "embedding" / "app.py"], capture_output=True, text=True, check=True
    )
    assert "did you mean `age`?" in ran.stdout
    assert "takes constraints only" in ran.stdout
    assert ran.stdout.splitlines()[-1] == "optimal: Ada, Dev, Fay (24 points)"
