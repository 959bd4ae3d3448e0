"""ASTs as JSON: `{"version": 1, "ast": {"node": "Column", "name": "age"}}`.

A node is its class's name and its fields. Decimals and dates are strings, so that they stay exact.
"""

import datetime
import re
from contextlib import suppress
from dataclasses import MISSING, fields
from decimal import Decimal
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from grouprec_dsl.diagnostics import GrcError, Source, error
from grouprec_dsl.syntax import nodes
from grouprec_dsl.syntax.limits import MAX_CHARACTERS, MAX_DECIMAL_PLACES, MAX_DEPTH, MAX_WHOLE_DIGITS
from grouprec_dsl.syntax.nodes import Node
from grouprec_dsl.syntax.parser import parse, parse_expression

FORMAT_VERSION = 1

_SOURCE_NAME = "<json>"
_CLASSES = {cls.__name__: cls for cls in Node.__subclasses__()}
_DECIMAL = rf"[0-9]{{1,{MAX_WHOLE_DIGITS}}}(\.[0-9]{{1,{MAX_DECIMAL_PLACES}}})?"
_DEEPEST_JSON = MAX_DEPTH + 4
"""A program, a block and a statement stand above the deepest expression, and a literal below it."""


def to_json(node: Node) -> dict[str, Any]:
    return {"version": FORMAT_VERSION, "ast": _encoded(node)}


def from_json(document: object) -> Node:
    """The node, held to every rule that typed text is. Its spans point into its printed form."""
    if not isinstance(document, dict) or document.keys() != {"version", "ast"}:
        raise _invalid("the document", 'must be an object with the fields "version" and "ast"')
    if type(document["version"]) is not int or document["version"] != FORMAT_VERSION:
        raise _invalid("version", f"must be {FORMAT_VERSION}")
    node: Node = _Decoder().value(document["ast"], Node, "ast", 0)
    reparsed = _reparsed(node)
    if reparsed != node:
        raise _invalid("ast", "is not a tree that any text parses to")
    return reparsed


def _encoded(value: object) -> object:
    match value:
        case Node():
            parts = {name: _encoded(getattr(value, name)) for name in _field_types(type(value).__name__)}
            return {"node": type(value).__name__, **parts}
        case tuple():
            return [_encoded(each) for each in value]
        case Decimal():
            return f"{value:f}"
        case datetime.date():
            return value.isoformat()
    return value


class _Decoder:
    """Checks JSON against the type hints of the node classes."""

    def __init__(self) -> None:
        self.characters_left = MAX_CHARACTERS

    def value(self, data: object, hint: Any, path: str, depth: int) -> Any:
        self.characters_left -= len(data) if isinstance(data, str) else 1
        if depth > _DEEPEST_JSON or self.characters_left < 0:
            raise _invalid("ast", "is too large or too deeply nested")
        for option in get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,):
            if get_origin(option) is tuple:
                if isinstance(data, list):
                    element = get_args(option)[0]
                    return tuple(self.value(each, element, f"{path}[{i}]", depth) for i, each in enumerate(data))
            elif isinstance(data, dict):
                cls = _CLASSES.get(data["node"]) if isinstance(data.get("node"), str) else None
                if cls and option in (cls, Node):
                    return self._node(data, cls, path, depth)
            elif _is_scalar(data, option):
                return _SCALARS.get(option, lambda same: same)(data)
        raise _invalid(path, "is not a value that can stand there")

    def _node(self, data: dict[Any, object], cls: type[Node], path: str, depth: int) -> Node:
        hints = _field_types(cls.__name__)
        required = {part.name for part in fields(cls) if part.default is MISSING}
        if not required <= data.keys() <= {"node", *hints}:
            raise _invalid(path, f"is a {cls.__name__}, whose fields are {', '.join(hints)}")
        given = (name for name in hints if name in data)
        node = cls(**{name: self.value(data[name], hints[name], f"{path}.{name}", depth + 1) for name in given})
        if isinstance(node, nodes.Arithmetic) and not 0 < len(node.operators) == len(node.operands) - 1:
            raise _invalid(path, "must have an operator between each two operands")
        return node


_SCALARS: dict[type, Any] = {Decimal: Decimal, datetime.date: datetime.date.fromisoformat}


def _is_scalar(data: object, kind: Any) -> bool:
    if get_origin(kind) is Literal:
        return data in get_args(kind)
    if kind is Decimal:
        return isinstance(data, str) and bool(re.fullmatch(_DECIMAL, data))
    if kind is datetime.date:
        with suppress(ValueError):
            return isinstance(data, str) and bool(datetime.date.fromisoformat(data))
        return False
    return type(data) is kind and not (isinstance(data, int) and abs(data) >= 10**MAX_WHOLE_DIGITS)


@cache
def _field_types(class_name: str) -> dict[str, Any]:
    return {name: hint for name, hint in get_type_hints(_CLASSES[class_name]).items() if name != "span"}


def _reparsed(node: Node) -> Node | None:
    if isinstance(node, nodes.Expression):
        return parse_expression(Source(_SOURCE_NAME, str(node)))
    # These three are only ever part of a statement.
    setting = {
        nodes.Share: "include at most {} users",
        nodes.Quantity: "include {} users",
        nodes.Attribute: 'item "" {{ {} }}',
    }
    program = parse(Source(_SOURCE_NAME, setting.get(type(node), "{}").format(node)))
    if not isinstance(node, nodes.Program) and len(program.statements) != 1:
        return None
    return next((each for each in program.walk() if type(each) is type(node)), None)


def _invalid(path: str, problem: str) -> GrcError:
    return error(Source(_SOURCE_NAME).span, f"{path} {problem}")
