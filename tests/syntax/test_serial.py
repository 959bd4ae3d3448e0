import pytest

from grouprec_dsl.diagnostics import GrcError
from grouprec_dsl.syntax.parser import parse_expression
from grouprec_dsl.syntax.serial import from_json, to_json

AGE = {"node": "Column", "name": "age"}
LOOP = {"node": "Not"}
LOOP["operand"] = LOOP


def test_the_format():
    ast = {"node": "Compare", "left": AGE, "comparator": ">", "right": {"node": "Number", "value": "0.10"}}
    assert to_json(parse_expression("age>.10")) == {"version": 1, "ast": ast}
    assert from_json({"version": 1, "ast": ast}).right.span.text == "0.10"


@pytest.mark.parametrize(
    ("ast", "cause"),
    [
        ({"node": "Eval"}, "ast is not a value"),
        ({"node": "Column"}, "whose fields are name"),
        (AGE | {"span": 1}, "whose fields are name"),
        ({"node": "Not", "operand": {"node": "Number", "value": 0.1}}, "ast.operand.value"),
        ({"node": "Date", "value": "2012-02-30"}, "ast.value"),
        ({"node": "And", "operands": [AGE]}, "not a tree that any text parses to"),
        ({"node": "Arithmetic", "operands": [AGE, AGE], "operators": []}, "an operator between"),
        ({"node": "Choose", "fewest": 0, "most": 0}, "at least one member"),
        ({"node": "EveryUser", "constraints": [{"node": "Choose", "fewest": 1, "most": 1}]}, r"constraints\[0\]"),
        (LOOP, "too deeply nested"),
    ],
)
def test_an_unsound_tree_is_refused(ast, cause):
    with pytest.raises(GrcError, match=cause):
        from_json({"version": 1, "ast": ast})


@pytest.mark.parametrize("document", [None, AGE, {"version": 2, "ast": AGE}])
def test_another_format_is_refused(document):
    with pytest.raises(GrcError, match="version"):
        from_json(document)
