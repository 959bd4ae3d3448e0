from datetime import date

import pytest

from grouprec_dsl.data.dates import read_date
from grouprec_dsl.data.vectors import Kind
from grouprec_dsl.diagnostics import GrcError

JULY_1, JULY_16 = date(2012, 7, 1), date(2012, 7, 16)
TYPED = [
    (["12", "-3", "", "?", "#N/A", "NA", "n/a", "null", "None", "NaN", "-"], [12, -3, *[None] * 9]),
    (["0.1", "1e3", ".5", "+2"], [0.1, 1000, 0.5, 2]),
    (["1,5", "1.234,5", "1,234"], [1.5, 1234.5, 1.234]),
    (["1,234.5", "2,000", "12,34,567"], [1234.5, 2000, 1234567]),
    (["1,200", "900"], [1200, 900]),
    (["4.125", "3.250"], [4.125, 3.25]),
    (["0,125", "1,250"], [0.125, 1.25]),
    (["1 200", "1\u202f200,5", "1'200"], [1200, 1200.5, 1200]),
    (["$1,200.50", "-$3", "$-4", "($5)", "6"], [1200.5, -3, -4, -5, 6]),
    (["12,50 €", "3 €"], [12.5, 3]),
    (["−12", "30", "−1500", "7-", "１２"], [-12, 30, -1500, -7, 12]),
    (["40%", "1.1 %", "0"], [0.4, 0.011, 0]),
    (["Yes", "n", "TRUE", "N/A"], [True, False, True, None]),
    (["f", "F"], ["f", "f"]),
    (["007", "7"], ["007", "7"]),
    (["1234567890123456", "1"], ["1234567890123456", "1"]),
    (["30", "thirty", "NA"], ["30", "thirty", "NA"]),
    (["1", "inf", "1e999"], ["1", "inf", "1e999"]),
    (["Café", " CAFE\u0301 ", "?", "None"], ["Café", "Café", None, "None"]),
    (["", "?"], [None, None]),
    (["2012-07-16", "July 1, 2012", "1-Jul-12", "2012-07-16T23:30:00Z"], [JULY_16, JULY_1, JULY_1, JULY_16]),
    (["16/07/2012", "01/07/2012"], [JULY_16, JULY_1]),
    (["7/16/12 9:30 PM", "7/1/12"], [JULY_16, JULY_1]),
    (["01.07.2012"], [JULY_1]),
    (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
]
AMBIGUOUS = [
    (["03/03/2012", "01/07/2012"], ",", 'row 3, column x.*1 July 2012 or 7 January 2012(?s:.*)dates "day/month"'),
    (["900", "1.200"], ";", 'row 3, column x.*1.2 or 1200(?s:.*)decimal ","'),
    (["1,200"], "\t", "1200 or 1.2"),
    (["€1.200"], ",", "1.2 or 1200"),
    (["$5", "€5"], ",", "row 3.*not in the same unit"),
    (["40%", "50"], ",", "row 3.*not in the same unit"),
]
MISFITS = [
    (["30", "31", "thirty"], Kind.NUMBER, 'row 4, column x: error: "thirty" is not a number'),
    (["1.5", "2,5", "3.5"], Kind.NUMBER, 'row 3.*"2,5" is written in another way'),
    (["2012-07-16", "2012-02-30", "2012-07-17"], Kind.DATE, 'row 3.*"2012-02-30" is not a date'),
    (["16/07/2012", "17/07/2012", "07/18/2012"], Kind.DATE, "row 4.*in another way"),
    (["16/07/55", "17/07/56", "18/07/45"], Kind.DATE, "row 4(?s:.*)the whole year"),
    (["1", "9007199254740993"], Kind.NUMBER, "row 3.*too many digits"),
    (["yes", "maybe", "no"], Kind.YES_NO, 'row 3.*"maybe" is neither yes nor no'),
]


@pytest.fixture
def column(load):
    def column(cells, separator=",", **options):
        rows = [f'{row}{separator}"{cell}"' for row, cell in enumerate(cells)]
        return load("\n".join([f"id{separator}x", *rows]), **options)

    return column


@pytest.mark.parametrize(("cells", "expected"), TYPED)
def test_a_column_is_typed_from_all_its_cells(cells, expected, column, values):
    assert list(map(repr, values(column(cells), "x"))) == list(map(repr, expected))


@pytest.mark.parametrize(("cells", "separator", "message"), AMBIGUOUS)
def test_a_column_that_reads_two_ways_is_refused_once_used(cells, separator, message, column):
    table = column(cells, separator)
    with pytest.raises(GrcError, match=message):
        table.column("x")


@pytest.mark.parametrize(
    ("cell", "options", "expected"),
    [
        ("01/07/2012", {"dates": "day/month"}, JULY_1),
        ("07/01/2012", {"dates": "month/day"}, JULY_1),
        ("1.200", {"decimal": ","}, 1200),
        ("1.200", {"decimal": "."}, 1.2),
    ],
)
def test_an_option_settles_it(cell, options, expected, column, values):
    assert values(column([cell], ";", **options), "x") == [expected]


def test_other_columns_show_the_decimal_mark(load, values):
    assert values(load("id;budget;score\na;1.200;0,5\n"), "budget") == [1200]
    with pytest.raises(GrcError, match="could be"):
        load('id,weight,score\na,"1,200","0,5"\n').column("weight")


@pytest.mark.parametrize(("cells", "kind", "message"), MISFITS)
def test_the_stray_cell_is_blamed(cells, kind, message, column):
    table = column(cells)
    assert (table.column("x").kind, table.mostly("x")) == (Kind.TEXT, kind)
    with pytest.raises(GrcError, match=message):
        table.column_as("x", kind)


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        (["007", "08"], Kind.NUMBER, [7, 8]),
        (["1", "0", "t"], Kind.YES_NO, [True, False, True]),
        *[(["", "NA"], kind, [None, None]) for kind in (Kind.NUMBER, Kind.DATE, Kind.YES_NO)],
    ],
)
def test_text_can_be_asked_for_as_another_kind(cells, kind, expected, column, values):
    assert values(column(cells), "x", kind) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[(text, JULY_1) for text in ("2012-07-01", " July 1, 2012", "1st of July 2012", "Sun, 1 Jul. 2012")],
        ("16/07/2012", JULY_16),
        *[(text, None) for text in ("01/07/2012", "July 2012", "June 31, 2012", "Athens", "")],
    ],
)
def test_read_date(text, expected):
    assert read_date(text) == expected
