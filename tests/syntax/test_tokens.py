import polars as pl
import pytest
from lark.common import ParserConf
from lark.parsers.lalr_analysis import LALR_Analyzer

from grouprec_dsl.syntax import tokens
from grouprec_dsl.syntax.grammar import lark_parser

LITERALS = {
    '"a ""b"""': 'a "b"',
    "'it''s'": "it's",
    "“a ””b”": "a ”b",
    '‘"’': '"',
    "„x“": "x",
    "`a``b`": "a`b",
    '""': "",
}


@pytest.mark.parametrize(
    ("terminal", "pattern"),
    [
        ("TEXT", tokens.TEXT_PATTERN),
        ("QUOTED_NAME", tokens.NAME_PATTERN),
        ("NUMBER", tokens.NUMBER_PATTERN),
        ("NAME", f"(?!{tokens.RESERVED_PATTERN}){tokens.WORD_PATTERN}"),
    ],
)
def test_the_scanner_and_the_grammar_have_the_same_patterns(terminal, pattern):
    def escaped(regex):
        return regex.encode("unicode_escape").replace(b"\\\\", b"\\")

    assert escaped(lark_parser().get_terminal(terminal).pattern.value) == escaped(pattern)


def test_unquote():
    assert {literal: tokens.unquote(literal) for literal in LITERALS} == LITERALS


def test_rusts_regex_engine_finds_the_same_literals():
    found = pl.Series([" x ".join(LITERALS)]).str.extract_all(f"{tokens.TEXT_PATTERN}|{tokens.NAME_PATTERN}")
    assert found.to_list() == [list(LITERALS)]


def test_the_grammar_has_no_conflicts():
    """A strict analysis raises on one."""
    grammar = lark_parser()
    LALR_Analyzer(ParserConf(grammar.rules, {}, grammar.options.start), strict=True).compute_lalr()
