import copy
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import pytest

from grouprec_dsl.diagnostics import GrcError, Source
from grouprec_dsl.syntax import limits
from grouprec_dsl.syntax import nodes as n
from grouprec_dsl.syntax.completion import keywords
from grouprec_dsl.syntax.parser import is_incomplete, parse, parse_expression, parse_recovering
from grouprec_dsl.syntax.serial import from_json, to_json

CASES = Path(__file__).parent / "cases"
ROUND_TRIPS = [line for line in (CASES / "round_trips.txt").read_text("utf-8").splitlines() if line[:1] not in "#"]
ERRORS = (CASES / "errors.txt").read_text("utf-8").strip().split("\n\n")[1:]
RESERVED = {"choose", "include", "prefer", "distinct", "not", "if", "true", "false"}
RESERVED |= {"maximize", "maximise", "minimize", "minimise"}
A, B, C = map(n.Column, "abc")


@pytest.mark.parametrize("case", ROUND_TRIPS)
def test_round_trip(case):
    typed, _, printed = case.partition(" ==> ")
    assert str(parse(typed)) == (printed or typed)
    assert parse(printed or typed) == parse(typed)


@pytest.mark.parametrize("case", ERRORS, ids=lambda case: case.partition("\n")[0])
def test_error_as_the_author_sees_it(case):
    lines = [case.partition("\n")[0]]
    with pytest.raises(GrcError) as failure:
        parse(lines[0])
    for each in failure.value.diagnostics:
        lines.append(f"{' ' * each.span.start}{'^' * len(each.span.text)} {each.message}")
        lines += [f"hint: {each.hint}"] if each.hint else []
    assert "\n".join(lines) == case


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("a or b and not c", n.Or((A, n.And((B, n.Not(C)))))),
        ("not a = b", n.Not(n.Compare(A, "=", B))),
        ("a - b * -c", n.Arithmetic((A, n.Arithmetic((B, n.Negate(C)), ("*",))), ("-",))),
        ("a between b and c and a", n.And((n.Between(A, B, C), A))),
        ("if a then b else c or a", n.If(A, B, n.Or((C, A)))),
        ("count(distinct a where b)", n.Aggregate("count", A, B, distinct=True)),
        ("0.1", n.Number(Decimal("0.1"))),
    ],
)
def test_precedence(text, tree):
    assert parse_expression(text) == tree


@pytest.mark.parametrize("word", sorted(keywords() - RESERVED))
def test_a_keyword_that_is_not_reserved_can_be_a_column(word):
    template = "{0} > 1\nx = {0}\nprefer include no users with {0} in [{0}] per {0} worth 1\nmin({0}) < my.{0}"
    assert parse(template.format(word)) == parse(template.format(f"`{word}`"))


@pytest.mark.parametrize(
    "text",
    [
        '\ufeffuser "A" {\r\n  a > 1 and\r\n  b in ["x",\r\n "y"] # why\r\n}\r\nc\r\n',
        'user "A" {\r a > 1 and b in ["x", "y"] # why\r}\rc',
        "USER\u00a0“A”\n{ a\u202f>\u00a01 AND # why\n\n b in [\n‘x’\n, 'y'\n] } c;;",
    ],
)
def test_a_text_reads_alike_however_it_was_saved(text):
    assert parse(text) == parse('user "A" { a > 1 and b in ["x", "y"] }; c')


def test_spans():
    first, second = parse("  (a + 1.50) * 2 > (b)  # why\ruser 'A' { c }").statements
    spans = [node.span.text for node in first.walk()]
    assert spans == ["(a + 1.50) * 2 > (b)"] * 2 + ["(a + 1.50) * 2", "a + 1.50", "a", "1.50", "2", "b"]
    assert (second.span.text, str(second.key.span), second.key.span.text) == ("user 'A' { c }", "<text>:2:6", "'A'")


def test_each_statement_fails_on_its_own():
    lines = ["a > (1", "b", 'user "A" {', "  c >", "  a", '  b = "x', "}", "user B {", "  1,5", "}", "choose 2 users"]
    program, errors = parse_recovering(Source("trip.grc", "\n".join(lines)))
    assert program == parse('b; user "A" { a }; choose 2 users')
    assert [each.span.line for each in errors] == [1, 4, 6, 8, 9]


def test_the_constraints_of_an_unclosed_block_do_not_become_the_organisers():
    program, errors = parse_recovering(Source("t", 'user "A" {\n a\n b >\nuser "B" { c }\nchoose 2 users'))
    assert program == parse('user "B" { c }; choose 2 users')
    assert [each.span.line for each in errors] == [1, 3]


@pytest.mark.parametrize("text", ["", "a; b", "a\nb", "choose 2 users"])
def test_an_expression_is_one_expression(text):
    with pytest.raises(GrcError):
        parse_expression(text)


@pytest.mark.parametrize("text", ["avg(a", "a in [1,\n2", 'user "A" {\n a', "a and", "a OR # why\n", 'include "A",'])
def test_incomplete(text):
    assert is_incomplete(text)


@pytest.mark.parametrize(
    "text", ["", "a >", "a # and", 'a = "("', '(a = "x', "a and;", "a)", "a > or", "every user {}"]
)
def test_not_incomplete(text):
    assert not is_incomplete(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("(" * 20_000, "nested", id="brackets"),
        pytest.param("not " * 20_000 + "a", "nested", id="not"),
        pytest.param("if a then 1 else " * 70 + "0", "nested", id="else if"),
        pytest.param("every user {" * 150, "the rest was not read", id="blocks"),
        pytest.param(")\n" * 20_000, "the rest was not read", id="errors"),
        pytest.param("9" * 20_000, "digits", id="digits"),
        pytest.param("a" * (limits.MAX_CHARACTERS + 1), "characters", id="length"),
    ],
)
def test_a_text_past_a_limit_is_refused(text, cause):
    with pytest.raises(GrcError, match=cause):
        parse(text)


def test_the_deepest_ast_can_be_walked():
    depth = limits.MAX_DEPTH
    program = parse(f"every user {{ {'[' * depth}1{']' * depth} }}")
    assert pickle.loads(pickle.dumps(program)) == copy.deepcopy(program) == from_json(to_json(program))


def test_a_long_run_of_operators_is_flat():
    assert len(parse_expression(" + ".join(["a"] * 3000)).operands) == 3000


def test_columns():
    text = (
        'items from "i" key title; `Start Date` > item.start; every user { include no others per Club; my.Budget > 1 }'
    )
    assert parse(text).columns() == {"start_date", "club", "budget"}


def test_threads_share_the_parser():
    texts = [case.partition(" ==> ")[0] for case in ROUND_TRIPS]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parse, texts)) == list(map(parse, texts))


def test_parsing_loads_no_numeric_library():
    script = "import sys; from grouprec_dsl.syntax.parser import parse; parse('a'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "lark" in loaded
    assert not {"numpy", "polars", "highspy"} & set(loaded)
