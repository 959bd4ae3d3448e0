import csv
import io
import random

import pytest

from grouprec_dsl.diagnostics import GrcError

CLEAN = "id,age,city\nann,34,Zürich\nbob,51,Rome\n"
SAME = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "stated separator": "sep=;\r\n" + CLEAN.replace(",", ";"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "cr cr lf": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "spaces and case": " ID , Age,CITY \nann , 34,\xa0Zürich\nbob,51 ,Rome\0\n",
    "spaces around quotes": 'id, "age", "city"\n"ann" , 34, "Zürich"\nbob, 51, "Rome" \n',
    "title": "Guests of 2024\n\n" + CLEAN,
    "title with a comma": "Guests, 2024\n\n" + CLEAN.replace(",", ";"),
    "padded title": "Guests,,\n,,\n" + CLEAN,
    "export details": "Exported,2024-01-01\nBy,Eve\n\n" + CLEAN,
    "blank rows": "\n\nid,age,city\n\nann,34,Zürich\n  \n,,\nbob,51,Rome\n\n",
    "blank columns": ",id,age,,city,\n,ann,34,,Zürich,\n,bob,51,,Rome,\n",
    "separator after each row": "id,age,city\nann,34,Zürich,\nbob,51,Rome,\n",
    "header again": "id,age,city\nann,34,Zürich\nid,age,city\nbob,51,Rome\n",
}
SAME_WITH_WARNING = {
    "Guests\n" + CLEAN: "row 2: warning: this row is read as the header",
    "# made up, all\n" + CLEAN: "row 2: warning: this row is read as the header",
    CLEAN + "Total,85,\n": "row 4: warning: this row of totals is left out",
    CLEAN + "\nExported on Monday\n": "row 5: warning: from here on",
}
REFUSED = {
    "id,age\nann,34\nbob,5,1\n": "row 3: error: this row has 3 cells, but the header .row 1. has 2",
    "id,age\nann,3,4\nbob,5,1\n": "row 2: error: this row has 3 cells",
    "id,name,age,note\n1,Al,30,\n2,Smith, Jo,40,\n": "row 3: error: this row has 5 cells",
    'id,note\n1,"two\nlines"\n2,"open\n3,x\n': "row 3: error: the quote that opens this cell is not closed",
    'id,note\n1,"open\n2,x\n3,"closed"\n': "row 2: error: the quote",
    'id,note\n1,"a \\" b"\n2,"c \\" d"\n': "row 2: error: the quote",
    " \n\n": "it is empty",
    "": "it is empty",
    b"\x81\x8d\x00\xff": "not text in UTF-8",
    CLEAN.encode("utf-16-le"): "not text in UTF-8",
}


def assert_clean(table, values):
    assert table.names == ("id", "age", "city")
    assert [values(table, name) for name in table.names] == [["ann", "bob"], [34, 51], ["Zürich", "Rome"]]


@pytest.mark.parametrize("variant", SAME)
def test_an_ordinary_file_reads_like_a_clean_one(variant, load, values):
    table = load(SAME[variant])
    assert_clean(table, values)
    assert table.warnings == ()


@pytest.mark.parametrize(("content", "warning"), SAME_WITH_WARNING.items())
def test_rows_that_may_be_data_are_not_dropped_in_silence(content, warning, load, values):
    table = load(content)
    assert_clean(table, values)
    assert warning in str(table.warnings[0])


@pytest.mark.parametrize(("content", "message"), REFUSED.items())
def test_a_broken_file_is_refused_at_its_row(content, message, load):
    with pytest.raises(GrcError, match=message):
        load(content)


def test_quotes_inside_a_cell_are_text(load, values):
    table = load('id,note\n1,5\'10" tall\n2,x\n3,6\'1" tall\n4,"Big" Jim\n')
    assert values(table, "note") == ["5'10\" tall", "x", "6'1\" tall", '"Big" Jim']


def test_quotes_that_swallow_rows_are_reported(load):
    (warning,) = load('id,city,age\n1,Rome,30\n2,",31\n3,",32\n').warnings
    assert warning.span.line == 3
    assert "looks like a row of its own" in warning.message


def test_a_short_row_ends_in_blanks_and_is_reported(load, values):
    table = load("id,age,city\nann,34\nbob,51,Rome\n")
    assert values(table, "city") == [None, "Rome"]
    assert "row 2: warning: this row has only 2 of 3 cells" in str(table.warnings[0])


def test_a_last_row_called_total_stays_unless_it_adds_up(load, values):
    assert values(load("id,price\nShell,3\nEsso,4\nTotal,5\n"), "id") == ["Shell", "Esso", "Total"]


def test_the_index_of_a_data_frame_is_a_column(load):
    assert load(",age\n0,34\n1,51\n").records([0, 1]) == [["0", "34"], ["1", "51"]]


def test_decimal_commas_are_not_separators(load, values):
    assert values(load("id;a;b\nx;1,5;2,5\ny;3,5;4,5\n"), "b") == [2.5, 4.5]


def test_a_place_counts_rows_as_a_spreadsheet_does(load):
    place = load('Title\n\nid,Long Note\n1,"a\nb"\n\n2, c\n').place(1, "long_note")
    assert (place.row, place.header, place.text) == (6, "Long Note", " c")


def test_another_encoding_can_be_named(load, values):
    assert values(load("id\nŁódź\n".encode("cp1250"), encoding="cp1250"), "id") == ["Łódź"]


def test_whatever_the_standard_library_writes_reads_back(load):
    rng = random.Random(1)
    pieces = ["a", "1", ",", ";", '"', "\n", "\r\n", " ", "é"]
    for _ in range(100):
        rows = [[f"k{row}", *("".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in "xy")] for row in range(4)]
        text = io.StringIO(newline="")
        csv.writer(text, delimiter=rng.choice(",;\t|")).writerows([["id", "x", "y"], *rows])
        assert load(text.getvalue()).records(range(4)) == rows


@pytest.mark.parametrize(
    ("content", "warnings"),
    [
        ("name,age\na,30\nb,45\n\nAverage,37.5\n", ["this row of averages is left out"]),
        (
            "name,age\na,30\nb,45\nSum,75\nMean:,38\n",
            ["this row of totals is left out", "this row of averages is left out"],
        ),
        ("name,age\na,30\nb,45\n,75\n", ["this row of totals is left out"]),
        (" name | age\n------+-----\n a    |  30\n b    |  45\n(2 rows)\n", []),
        ("name,age\n----,---\na,30\nb,45\n\n(2 rows affected)\n", []),
        ("| name | age |\n|:--|--:|\n| a | 30 |\n| b | 45 |\n", []),
    ],
)
def test_summaries_and_rulings_are_nobody(content, warnings, load, values):
    table = load(content)
    assert (values(table, "name"), values(table, "age")) == (["a", "b"], [30, 45])
    assert [warning.message for warning in table.warnings] == warnings


@pytest.mark.parametrize("last", ["Mean,20,1", ",20,1", ",75,1", "-,-,-"])
def test_a_last_row_that_sums_up_nothing_is_somebody(last, load):
    assert len(load(f"name,age,x\na,30,5\nb,45,6\n{last}\n")) == 3


@pytest.mark.parametrize("blank", ["\\N", "–", "—"])
def test_a_database_null_or_a_dash_among_numbers_is_missing(blank, load, values):
    assert values(load(f"name,age\na,30\nb,{blank}\n"), "age") == [30, None]
