"""The checker's errors and warnings, as their author sees them."""

from pathlib import Path

import pytest

import grouprec_dsl as grc

CASES = (Path(__file__).parent / "diagnostics.txt").read_text("utf-8").strip().split("\n\n")[1:]
USERS = [
    {"id": "ann", "age": 34, "gender": "female", "smoker": "no", "joined": "2020-01-05", "floor": "1"},
    {"id": "bob", "age": 22, "gender": "male", "smoker": "yes", "joined": "2021-03-01", "floor": "2"},
    {"id": "cat", "age": None, "gender": "female", "smoker": "no", "joined": None, "floor": "top"},
]


def shown(text):
    lines = [text]
    for each in grc.check(text, USERS, item={"cost": 900}):
        span = each.span
        place = " " * (span.column - 1) + "^" * len(span.text) if span.file == "<text>" else f"{span}:"
        lines += [f"{place} {each.severity}: {each.message}", *([f"hint: {each.hint}"] if each.hint else [])]
    return "\n".join(lines)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.partition("\n")[0][:60])
def test_diagnostic(case):
    assert shown(case.partition("\n")[0]) == case


def test_one_run_finds_the_errors_of_every_statement_in_order():
    found = grc.check("agee > 1\nage >\nevery user {\n  gender < 'm'\n  my.agee > 1\n}\nage > 1", USERS)
    assert [each.span.line for each in found] == [1, 2, 4, 5]


def test_without_data_any_name_passes_but_not_any_form():
    assert grc.check("height > item.limit; every user { my.x = y }") == []
    assert "cannot be solved exactly" in grc.check("avg(a) * avg(b) > 1")[0].message


def test_lets_cannot_grow_text_without_end():
    lets = "\n".join(f"let t{n + 1} = t{n} + t{n}" for n in range(60))
    assert "longer than 10,000 characters" in grc.check(f"let t0 = gender\n{lets}", USERS)[0].message


def test_a_long_chain_of_lets_is_computed_once_each():
    lets = "\n".join(f"let n{n + 1} = (n{n} + n{n}) / 2" for n in reversed(range(1200)))
    holds = grc.compile(f"let n0 = age\n{lets}\nn1200 = 34", USERS)
    assert (holds(["ann"]), holds(["bob"])) == (True, False)


def test_a_long_list_is_compared_with_each_member():
    holds = grc.compile(f"age + 1 in [{', '.join(map(str, range(30, 3000)))}]", USERS)
    assert [holds([key]) for key in ("ann", "bob", "cat")] == [True, False, False]


def test_a_table_with_no_rows_has_no_group(tmp_path):
    (tmp_path / "users.csv").write_text("id,floor\n")
    assert grc.solve("floor = 5", tmp_path / "users.csv", k=1).status == "infeasible"
