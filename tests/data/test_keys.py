import json

import polars as pl
import pytest

from grouprec_dsl.data.key_lists import read_keys
from grouprec_dsl.data.loading import load_table
from grouprec_dsl.diagnostics import GrcError


@pytest.mark.parametrize(
    ("content", "role", "key_name", "keys"),
    [
        ("name,user_id,ID\na,b,01\nc,d,1\n", "users", "ID", ["01", "1"]),
        ("paid,club_id,placeID\na,x,5\nb,x,6\n", "users", "placeID", ["5", "6"]),
        ("title,Name\na,x\nb,y\n", "users", "Name", ["x", "y"]),
        ("name,title\na,x\nb,y\n", "items", "title", ["x", "y"]),
        ("name,age\nAl,1\nAl,2\n", "users", None, ["1", "2"]),
        ("name,age\nAl,1\n,2\n", "users", None, ["1", "2"]),
        ("id,score\na,1\na,2\n", "scores", None, ["1", "2"]),
    ],
)
def test_the_default_key(content, role, key_name, keys, load):
    table = load(content, role=role)
    assert (table.key_name, table.keys([0, 1]), table.rows_of(keys).tolist()) == (key_name, keys, [0, 1])


@pytest.mark.parametrize(
    ("content", "key", "message"),
    [
        ("id,x\na,1\nb,2\n a ,3\n", None, 'row 4, column id: error: the key "a" is also in row 2'),
        ("id,x\na,1\n,2\n", None, "row 3, column id: error: this row has no key"),
        ("id,E Mail\na,1\nb,1\n", "e_mail", "row 3, column E Mail"),
        ("id,email\na,1\n", "emial", "did you mean `email`"),
    ],
)
def test_a_faulty_key_is_refused(content, key, message, load):
    with pytest.raises(GrcError, match=message):
        load(content, key=key)


@pytest.mark.parametrize("container", [list, pl.Series])
@pytest.mark.parametrize(
    ("keys", "rows"), [(["Ann", "José"], [0, 0, 1, -1]), (["Ann", "José", "ANN"], [0, 2, 1, -1]), ([], [-1] * 4)]
)
def test_case_matters_only_where_keys_differ_by_it(keys, rows, container):
    table = load_table([{"id": key} for key in keys])
    assert table.rows_of(container([" Ann", "ANN", "Jose\u0301", "Eve"])).tolist() == rows


def test_a_long_table_finds_keys_one_by_one_and_all_at_once():
    keys = [f"U{row}" for row in range(20_000)]
    table = load_table(pl.DataFrame({"id": keys}))
    assert [table.rows_of([f"u{row}", "?"]).tolist() for row in range(80)] == [[row, -1] for row in range(80)]
    assert table.rows_of(keys[::-1]).tolist() == list(range(20_000))[::-1]


def test_repeated_rows_of_a_side_table_become_lists(load, write, values):
    likes = write("id,User ID,genre\n1,bob,jazz\n2,zed,pop\n3,ANN,folk\n4,bob,soul\n", "likes.csv")
    ages = write("id;age\ncy;3\nann;old\n", "ages.csv")
    table = load("id\nann\nbob\ncy\n", side_tables=(likes, ages))
    assert values(table, "genre") == [["folk"], ["jazz", "soul"], None]
    assert table.records([1, 2]) == [["bob", ["jazz", "soul"], None], ["cy", None, "3"]]
    assert str(table.place(0, "age").span).endswith("ages.csv, row 3, column age")
    assert [warning.message.rpartition(": ")[2] for warning in table.warnings] == ['"zed"', '"cy"', '"bob"']


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([{"id": "b", "x": [1, 2]}], [None, [1, 2]]),
        ([{"id": "b", "x": [1, 2]}, {"id": "a", "x": []}, {"id": "b", "x": 3}], [[], [1, 2, 3]]),
    ],
)
def test_lists_in_a_side_table_stay_flat(records, expected, load, write, values):
    assert values(load("id\na\nb\n", side_tables=(write(json.dumps(records), "s.json"),)), "x") == expected


@pytest.mark.parametrize(("main", "message"), [("age\n1\n", "has no key on which"), ("id\na\n", "no column `id`")])
def test_a_join_needs_a_key_on_both_sides(main, message, load, write):
    with pytest.raises(GrcError, match=message):
        load(main, side_tables=(write("who,x\na,1\n", "s.csv"),))


@pytest.mark.parametrize(
    ("content", "name", "keys"),
    [
        ("ann\r\n\r\n Smith, Jo \r\n", "k.txt", ["ann", "Smith, Jo"]),
        ("Smith, Jo\n", "k.txt", ["Smith, Jo"]),
        ('Name\nann\n"Smith, Jo"\n', "k.csv", ["ann", "Smith, Jo"]),
        ("anne\nann\n", "k.txt", ["anne", "ann"]),
        ("ann,Bob\n", "k.txt", ["ann", "Bob"]),
        ("age,name\n3,ann\n4,'=1+1\n", "k.csv", ["ann", "=1+1"]),
        ("name,age\n", "k.csv", []),
        ("", "k.txt", []),
        ('{"groups": [{"members": ["ann"]}, {"members": ["=1+1"]}]}', "k.json", ["ann"]),
        ('["ann"]', "k.json", ["ann"]),
        ('[{"name": "ann"}]', "k.json", ["ann"]),
    ],
)
def test_a_file_of_keys(content, name, keys, write):
    users = load_table([{"name": name} for name in ("ann", "bob", "Smith, Jo", "=1+1")])
    assert read_keys(write(content, name), users) == keys


def test_a_saved_group_of_numbered_rows(tmp_path):
    pl.DataFrame({"row": [3, 1], "age": [5, 5]}).write_excel(tmp_path / "k.xlsx")
    assert read_keys(tmp_path / "k.xlsx", load_table([{"age": 5}] * 3)) == ["3", "1"]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [("a,b\n1,2\n", "k.csv", "no column here"), ('{"groups": []}', "k.json", "no group")],
)
def test_a_file_without_keys_is_refused(content, name, message, write):
    with pytest.raises(GrcError, match=message):
        read_keys(write(content, name), load_table([{"id": "ann"}]))


@pytest.mark.parametrize(
    ("content", "warnings"),
    [
        ("name,age\nAl,1\nAl,2\n", ['the key "Al" is also in row 2, so the keys are row numbers']),
        ("name,age\nAl,1\n,2\n", ["this row has no key, so the keys are row numbers"]),
        ("club_id,age\nx,1\nx,2\n", []),
    ],
)
def test_names_that_cannot_be_keys_are_pointed_out(content, warnings, load):
    assert [warning.message for warning in load(content).warnings] == warnings


@pytest.mark.parametrize("container", [list, pl.Series])
@pytest.mark.parametrize("others", [[], ["x", "X"]])
@pytest.mark.parametrize(
    ("saved", "typed", "row"),
    [
        ("Jo\u00a0Smith", "Jo Smith", 0),
        ("O’Neil", "O'Neil", 0),
        ("O'Neil", "O’Neil", 0),
        ("ＡＢ１", "AB1", 0),
        ("ｶﾞｲ", "ガイ", 0),
        ("18–24", "18-24", 0),
        ("Anne\u00admarie", "Annemarie", 0),
        ("10²", "102", -1),
        ("Zoë", "Zoe", -1),
    ],
)
def test_typography_does_not_tell_keys_apart(saved, typed, row, others, container):
    assert load_table([{"id": key} for key in [saved, *others]]).rows_of(container([typed])).tolist() == [row]
