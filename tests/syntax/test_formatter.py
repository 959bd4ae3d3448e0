import pytest

from grouprec_dsl.diagnostics import GrcError, Source
from grouprec_dsl.syntax.formatter import WIDTH, format_source


@pytest.mark.parametrize(
    ("typed", "formatted"),
    [
        ("", ""),
        ("\n\n# only\n\n", "# only\n"),
        ("CHOOSE 2 people;a>1#why\r\n\r\n\r\n# next\r\nb", "choose 2 users\na > 1  #why\n\n# next\nb\n"),
        ("user 'A'\n{\n\n a\n\n}", 'user "A" { a }\n'),
        ("user 'A' { # hers\n\na;b\n\n# last\n\n} # done", 'user "A" {  # hers\n  a\n  b\n\n  # last\n}  # done\n'),
        ("users where ( # why\n a) {\n}", "# why\nusers where a {}\n"),
        ("a and\n b", "a and b\n"),
        ("a in [ # ids\n1, # one\n# even\n2 # two\n]", "# ids\na in [1,  # one\n    # even\n    2]  # two\n"),
    ],
)
def test_layout(typed, formatted):
    assert format_source(Source("t", typed)) == formatted


def test_a_long_statement_is_wrapped():
    lines = format_source(Source("t", "include " + ", ".join(['"somebody"'] * 20))).splitlines()
    assert len(lines) == 3
    assert max(map(len, lines)) <= WIDTH


def test_a_text_with_an_error_is_not_formatted():
    with pytest.raises(GrcError):
        format_source(Source("t", "a\nb >"))
