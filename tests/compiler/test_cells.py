"""The column that holds each user's own constraints."""

import pytest

import grouprec_dsl as grc


def table(*cells, column="constraints"):
    towns = ["a;b", "c", "it's; here", "d # e"]
    return [
        {"id": f"u{n}", "age": 20 + 10 * n, "town": towns[n], "score": 9 - n, column: cell}
        for n, cell in enumerate([*cells, *[None] * (4 - len(cells))])
    ]


@pytest.mark.parametrize(
    ("cell", "constraints"),
    [
        ("age > 1; age < 99;", ["age > 1", "age < 99"]),
        ('town = "a;b"; age > 1', ['town = "a;b"', "age > 1"]),
        ("town != 'it''s; here'", ["town != 'it''s; here'"]),
        ("town = “a;b”", ["town = “a;b”"]),
        ('"b" in split(town, ";")', ['"b" in split(town, ";")']),
        ('town != "d # e"; age > 1', ['town != "d # e"', "age > 1"]),
        ("age > 1\nage < 99", ["age > 1", "age < 99"]),
        ("age > 1\r\n\r\nage < 99\r\n", ["age > 1", "age < 99"]),
        ("age > 1 and\n  age < 99", ["age > 1 and\n  age < 99"]),
        ("age in [20,\n 30]; age > 1", ["age in [20,\n 30]", "age > 1"]),
        ("age > 1  # not; a constraint", ["age > 1"]),
        ("# nothing yet", []),
        ("?", []),
        (" ; ", []),
    ],
)
def test_a_cell_is_cut_where_a_file_would_be(cell, constraints):
    verdicts = grc.compile("", table(cell)).explain(["u0"])
    assert [(each.owner, each.text, each.holds) for each in verdicts] == [("u0", text, True) for text in constraints]


def test_cells_that_differ_only_in_a_value_keep_their_own():
    holds = grc.compile("", table("others have age > 25", "others have age > 45", 'exclude "u0"', 'exclude "u1"'))
    pairs = ["01", "02", "03", "12", "13", "23"]
    assert [pair for pair in pairs if holds(f"u{n}" for n in pair)] == ["03", "23"]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("age >", "expected"),
        ("agee > 30", "no column `agee`"),
        ('exclude "nobody"', "no user has the key"),
        ("age > 1\nage >> 2", "expected"),
        ("choose 1 user", "constraints only"),
        ('users from "other.csv"', "constraints only"),
        ('user "u0" { false }', "constraints only"),
        ("include between 20 and 40% of users", "mixes a count and a share"),
    ],
)
def test_an_error_names_its_row_unless_that_user_is_skipped(cell, message, tmp_path):
    path = tmp_path / "users.csv"
    quoted = cell.replace('"', '""')
    path.write_text(f'id,age,score,constraints\nu0,20,1,"exclude ""u2"""\nu1,30,9,"{quoted}"\nu2,40,2,age > 30\n')
    with pytest.raises(grc.GrcError, match=message) as caught:
        grc.solve("choose 1 user", path)
    assert [str(each.span) for each in caught.value.diagnostics] == [f"{path}, row 3, column constraints"]
    result = grc.solve("choose 1 user", path, skip_invalid=True)
    assert (result.groups[0].members, result.skipped) == (("u2",), ("u1",))
    assert [(each.severity, each.span.line) for each in result.warnings] == [("warning", 3)]


def test_everyone_with_a_faulty_cell_is_skipped():
    users = table("agee > 1", "age > 1; agee > 2", "agee > 1")
    assert grc.solve("choose 1 user", users, skip_invalid=True).skipped == ("u0", "u1", "u2")
    assert not grc.compile("", users, skip_invalid=True)(["u1", "u3"])


def test_another_column_is_read_only_when_named():
    users = table("false", column="My wishes")
    assert grc.solve("choose 1 user", users).groups[0].members == ("u0",)
    assert grc.solve("choose 1 user; constraints from my_wishes", users).groups[0].members == ("u1",)
