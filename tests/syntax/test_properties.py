"""What holds of every text and every AST. Set GROUPREC_CASES for a longer run."""

import json
import os
import pickle
import random

import pytest

from grouprec_dsl.diagnostics import GrcError, Source
from grouprec_dsl.syntax import nodes
from grouprec_dsl.syntax.completion import expected_at
from grouprec_dsl.syntax.formatter import format_source
from grouprec_dsl.syntax.parser import is_incomplete, parse, parse_expression
from grouprec_dsl.syntax.serial import from_json, to_json
from grouprec_dsl.syntax.tokens import scan
from tests.syntax import generators

CASES = int(os.environ.get("GROUPREC_CASES", "200"))
JUNK = [None, True, -1, 10**5000, 1.5, "", "NaN", "1e999999", "a\nb", "<", [], {}, [[]], {"node": "Program"}]


@pytest.fixture
def cases():
    rngs = map(random.Random, range(CASES))
    return ((rng, generators.program(rng)) for rng in rngs)


def comments(text):
    return [token.text.rstrip() for token in scan(text) if token.kind == "comment"]


def test_a_printed_ast_parses_back_and_pickles(cases):
    for _, program in cases:
        parsed = parse(str(program))
        assert parsed == program == pickle.loads(pickle.dumps(parsed))
        assert not is_incomplete(str(program))


def test_a_span_holds_just_its_node(cases):
    for rng, program in cases:
        for node in parse(generators.untidy(rng, str(program))).walk():
            assert node.span.text == node.span.text.strip() or isinstance(node, nodes.Program)
            if isinstance(node, nodes.Statement):
                assert parse(node.span.text).statements == (node,)
            elif isinstance(node, nodes.Expression):
                assert parse_expression(node.span.text) == node


def test_any_text_gives_an_ast_or_errors_that_pickle(cases):
    for rng, program in cases:
        text = generators.damaged(rng, str(program))
        cut = text[: rng.randint(0, len(text))]
        assert cut.endswith(expected_at(cut).partial)
        try:
            parsed = parse(text)
        except GrcError as failure:
            assert pickle.loads(pickle.dumps(failure)).diagnostics == failure.diagnostics
            assert all(0 <= each.span.start < each.span.end <= len(text) for each in failure.diagnostics)
        else:
            assert parse(format_source(Source("t", text))) == parsed
            assert not is_incomplete(text)


def test_formatting_keeps_the_ast_and_comments_and_is_idempotent(cases):
    for rng, program in cases:
        text = generators.untidy(rng, str(program))
        formatted = format_source(Source("t", text))
        assert parse(formatted) == program
        assert comments(formatted) == comments(text)
        assert format_source(Source("t", formatted)) == formatted


def test_any_node_survives_json(cases):
    for rng, program in cases:
        for node in (program, rng.choice(list(program.walk()))):
            assert from_json(json.loads(json.dumps(to_json(node)))) == node


def test_damaged_json_gives_a_sound_node_or_an_error(cases):
    def slots(value):
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            yield from slots(value[key])

    for rng, program in cases:
        document = to_json(program)
        holder, key = rng.choice(list(slots(document)))
        holder[key] = rng.choice([*JUNK, to_json(generators.expression(rng))["ast"]])
        try:
            node = from_json(document)
        except GrcError as failure:
            assert failure.diagnostics[0].span.file == "<json>"
        else:
            assert to_json(node) == document
