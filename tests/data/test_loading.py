import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter

from grouprec_dsl.data.limits import MAX_BYTES, MAX_CELL_LENGTH, MAX_COLUMNS
from grouprec_dsl.data.loading import ReadOptions, load_table
from grouprec_dsl.data.text import read_text
from grouprec_dsl.diagnostics import GrcError, Source

COLUMNS = {
    "id": ["007", "7"],
    "age": [34, None],
    "score": [4.125, 1.23456789012e-05],
    "joined": [date(2012, 7, 1), date(2013, 1, 2)],
    "smoker": [True, False],
    "likes": [["jazz", "folk"], []],
}
RECORDS = pl.DataFrame(COLUMNS).to_dicts()


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def parquet(write):
    path = write(b"", "t.parquet")
    pl.DataFrame(COLUMNS).write_parquet(path)
    return path


SOURCES = {
    "dicts": lambda write: iter(RECORDS),
    "polars": lambda write: pl.DataFrame(COLUMNS),
    "pandas": lambda write: pd.DataFrame(COLUMNS).set_index("id"),
    "arrow": lambda write: pa.table(COLUMNS),
    "parquet": parquet,
    "json": lambda write: write(json.dumps(RECORDS, default=str), "t.json"),
    "wrapped json": lambda write: write(json.dumps({"count": 2, "users": RECORDS}, default=str), "t.JSON"),
    "json lines": lambda write: write("\n\n".join(json.dumps(row, default=str) for row in RECORDS), "t.jsonl"),
    "pickle": lambda write: pickle.loads(pickle.dumps(load_table(RECORDS))),
}


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_gives_the_same_table(source, write, values):
    table = load_table(SOURCES[source](write))
    assert {name: values(table, name) for name in table.names} == COLUMNS
    assert table.records([0])[0][:3] == ["007", 34, 4.125]
    assert table.cells("likes").to_list() == ["jazz\nfolk", None]


def test_a_workbook_keeps_every_digit_and_its_row_numbers(tmp_path, values):
    columns = {name: cells for name, cells in COLUMNS.items() if name != "likes"}
    rows = [[], ["Guests"], [], list(columns), *zip(*columns.values(), strict=True)]
    table = load_table(workbook(tmp_path / "t.xlsx", Notes=[["Read me first"]], Guests=rows))
    assert {name: values(table, name) for name in table.names} == columns
    assert table.records([0]) == [[cells[0] for cells in columns.values()]]
    assert table.place(1, "age").row == 6
    assert '"Guests" is read' in table.warnings[0].message


def test_a_sheet_is_chosen_by_name(tmp_path):
    path = workbook(tmp_path / "t.xlsx", Old=[["id", "x"], ["a", 1]], New=[["id", "x"], [12, 1]])
    assert load_table(path, options=ReadOptions(sheet="new")).keys([0]) == ["12"]
    with pytest.raises(GrcError, match=r'no sheet "Next"(?s:.*)"Old", "New"'):
        load_table(path, options=ReadOptions(sheet="Next"))


def test_a_cell_merged_down_holds_for_each_row(tmp_path, values):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("B2", ["id", "ann", "bob", "cy"])
        sheet.write("C2", "team")
        sheet.merge_range("C3:C4", "red")
    assert values(load_table(tmp_path / "t.xlsx"), "team") == ["red", "red", None]


def test_real_numbers_are_safe_from_the_decimal_option(values):
    rows = [{"x": 1.234}, {"x": "2,5"}, {"x": Decimal("3.125")}]
    assert values(load_table(rows, options=ReadOptions(decimal=",")), "x") == [1.234, 2.5, 3.125]


def test_records_may_spell_a_field_in_two_ways(values):
    assert values(load_table([{"Age": 1}, {"age": 2}, {}]), "age") == [1, 2, None]


def test_numpy_values_come_out_plain():
    assert json.dumps(load_table([{"a": np.int64(1), "b": np.nan}]).records([0])) == "[[1, null]]"


@pytest.mark.parametrize("source", [5, {"age": [1]}, ["ann"], pd.Series([1])])
def test_other_objects_are_refused(source):
    with pytest.raises(GrcError, match=r"is not a (table|record)"):
        load_table(source)


def test_a_repeated_header_troubles_only_those_who_use_it(load, values):
    table = load("id,Note,note,age\na,x,y,3\n")
    assert values(table, "age") == [3]
    with pytest.raises(GrcError, match="2 columns are named `note`"):
        table.column("note")


@pytest.mark.parametrize(
    ("content", "name", "options", "message"),
    [
        ('[\n{"id": }]', "t.json", {}, r"t.json:2:8: error: this is not valid JSON"),
        ('{"id": 1}\n{id}\n', "t.jsonl", {}, r"t.jsonl:2:2: error"),
        ('[{"a": 1, "a": 2}]', "t.json", {}, '"a" twice'),
        ('[{"a": 1}, 2]', "t.json", {}, "row 2: error: this is not a record"),
        ('[{"a": "\\ud800"}]', "t.json", {}, "column a: error"),
        ('{"a": 1}', "t.json", {}, "not a table"),
        pytest.param("[" * 100_000, "t.json", {}, "cannot be read", id="deep"),
        ("id\na\n", "t.xlsx", {}, "not a readable workbook"),
        ("PK\3\4", "t.xlsx", {}, "not a readable workbook"),
        ("id\na\n", "t.parquet", {}, "not a readable Parquet"),
        ("id\na\n", "t.csv", {"sheet": "s"}, "has no sheets"),
        ("id\na\n", "t.csv", {"encoding": "klingon"}, 'no encoding "klingon"'),
        ("id\né\n", "t.csv", {"encoding": "ascii"}, "is not text in ascii"),
        ("id\na\n", "t.csv", {"dates": "uk"}, '"day/month" or "month/day", not "uk"'),
        pytest.param("a," * MAX_COLUMNS + "a", "t.csv", {}, "20,001 columns", id="wide"),
        pytest.param("id\n" + "a" * (MAX_CELL_LENGTH + 1), "t.csv", {}, "row 2, column id.*limit", id="long cell"),
    ],
)
def test_bad_input_is_named(content, name, options, message, load):
    with pytest.raises(GrcError, match=message):
        load(content, name, **options)


def test_a_missing_file_is_blamed_on_the_statement(write):
    span = Source("trip.grc", 'users from "user.csv"').span
    with pytest.raises(GrcError, match=r'trip.grc:1:1: error: there is no file(?s:.*)did you mean "users.csv"'):
        load_table(write("id\n", "users.csv").with_name("user.csv"), span=span)


def test_a_huge_file_is_refused_unread(write):
    path = write("")
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(GrcError, match="1,000,000,001 bytes, and the limit"):
        load_table(path)


def test_a_cell_in_the_far_corner_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "id")
        sheet.write("XFD1048576", "x")
    with pytest.raises(GrcError, match="cells, and the limit"):
        load_table(tmp_path / "t.xlsx")


def test_threads_can_share_a_table(values):
    table = load_table(RECORDS)
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda name: values(table, name), list(COLUMNS) * 8))
    assert found == list(COLUMNS.values()) * 8


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_alike_however_it_was_saved(encoding, write):
    assert read_text(write("city = “Zürich”\r\na\rb\n".encode(encoding))).text == "city = “Zürich”\na\nb\n"


def test_reading_text_loads_no_numeric_library():
    script = "import sys, grouprec_dsl.data.text; sys.exit('numpy' in sys.modules or 'polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_dashes_in_utf_8_are_not_taken_for_cp1252(write):
    text = "id,x\nann,–5\nb,−3"
    assert read_text(write(text)).text == text
