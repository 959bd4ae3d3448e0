import pytest

import grouprec_dsl as grc
from grouprec_dsl.app.completion import complete

USERS = [
    {"name": "Ann Lee", "Start Date": "2020-01-01", "town": "York", "Price (€)": 1, "smoker": True},
    {"name": 'Bo "B"', "Start Date": "2020-01-02", "town": "New York", "Price (€)": 2, "smoker": False},
    {"name": "Cy", "Start Date": "2020-01-03", "town": "New York", "Price (€)": 2, "smoker": False},
    {"name": "Di", "Start Date": "2020-01-03", "town": "Two\nlines", "Price (€)": 2, "smoker": False},
]
ITEMS = [{"name": "Trip", "place": "Crete"}, {"name": "Tour", "place": "Cuba"}]


@pytest.fixture(scope="module")
def data():
    return grc.Workspace.from_text("let stake = 1", USERS, items=ITEMS).suggestions


@pytest.mark.parametrize(
    ("before", "texts"),
    [
        ("include at ", ["least", "most"]),
        ("avg(sta", ["start_date", "stake"]),
        ("dat", ["start_date"]),
        ("`pri", ["`price_(€)`"]),
        ('town = "', ['"New York"', '"York"']),
        ('town in ["York", "n', ['"New York"']),
        ("town = yo", ['"New York"', '"York"']),
        ('town = "(', []),
        ('name = "c', ['"Cy"']),
        ('start_date = "', []),
        ('nothing = "', []),
        ('user "le', ['"Ann Lee"']),
        ('exclude "Cy", "b', ['"Bo ""B"""']),
        ('choose 2 users for "tr', ['"Trip"']),
        ("item.p", ["place"]),
        ('item.place = "c', ['"Crete"', '"Cuba"']),
        ("every user { my.to", ["town"]),
        ("smoker # to", []),
    ],
)
def test_candidates(data, before, texts):
    assert [each.text for each in complete(before, "", data)] == texts


def test_a_column_of_few_numbers_offers_them(data):
    assert [each.text for each in complete("`Price (€)` = ", "", data) if each.sort == "value"] == ["1", "2"]


def test_a_closing_quote_is_not_doubled(data):
    (candidate,) = complete('town = "Ne', '" and smoker', data)
    assert (candidate.before, candidate.after) == (3, 1)


def test_data_that_cannot_be_read_leaves_the_keywords(tmp_path):
    space = grc.load(grc.Source(str(tmp_path / "a.grc"), 'users from "absent.csv"'))
    assert [each.text for each in complete("cho", "", space.suggestions)] == ["choose"]
