"""AST to text that parses back to an equal AST, with no more parentheses than that takes."""

import re
from collections.abc import Iterable
from enum import IntEnum, auto

from grouprec_dsl.syntax import nodes
from grouprec_dsl.syntax.tokens import RESERVED_PATTERN, WORD_PATTERN

INDENT = "  "

# A column may be called `or` or `in`, but is then easier to read, and safe at the end of a line, in backquotes.
_PLAIN_NAME = re.compile(rf"(?!{RESERVED_PATTERN}|(?i:and|or|in|is|between|contains|substring)\b){WORD_PATTERN}")


class _Binding(IntEnum):
    IF = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    SUM = auto()
    PRODUCT = auto()
    ATOM = auto()


def quote(text: str) -> str:
    """The literal for a text, a key or a path."""
    return '"' + text.replace('"', '""') + '"'


def quote_name(column: str) -> str:
    """A column's name, in backquotes if it needs them."""
    return column if _PLAIN_NAME.fullmatch(column) else "`" + column.replace("`", "``") + "`"


def to_text(node: nodes.Node) -> str:
    match node:
        case nodes.Program(statements):
            return "\n".join(map(to_text, statements))
        case nodes.Item() | nodes.UserBlock() | nodes.UsersWhere() | nodes.EveryUser():
            lines = [to_text(member) for member in body(node)]
            if len(lines) > 1:
                return "\n".join([f"{heading(node)} {{", *(INDENT + line for line in lines), "}"])
            return f"{heading(node)} {{ {lines[0]} }}" if lines else f"{heading(node)} {{}}"
    if isinstance(node, nodes.Expression):
        return _expression(node)
    return _set_up(node) if isinstance(node, nodes.SetUp | nodes.Attribute) else _constraint(node)


def heading(block: nodes.Item | nodes.Block) -> str:
    """What comes before a block's `{`."""
    match block:
        case nodes.Item(key):
            return f"item {key}"
        case nodes.UserBlock(key):
            return f"user {key}"
        case nodes.UsersWhere(condition):
            return f"users where {condition}"
        case nodes.EveryUser():
            return "every user"


def body(block: nodes.Item | nodes.Block) -> tuple[nodes.Node, ...]:
    return block.attributes if isinstance(block, nodes.Item) else block.constraints


def _set_up(node: nodes.Node) -> str:
    match node:
        case nodes.TableFrom(role, path, sheet, encoding, dates, decimal, key, side_tables):
            options = _clauses(sheet=sheet, encoding=encoding, dates=dates, decimal=decimal, key=key)
            return f"{role} from {path}{options}{_clause('with', _listed(side_tables))}"
        case nodes.Attribute(attribute, value):
            return f"{quote_name(attribute)} = {value}"
        case nodes.ConstraintsFrom(column):
            return f"constraints from {column}"
        case nodes.Let(column_name, value):
            return f"let {quote_name(column_name)} = {value}"
        case nodes.Choose(fewest, most, item):
            size = most if fewest == most else f"at most {most}" if fewest == 1 else f"between {fewest} and {most}"
            return f"choose {size} {'user' if most == 1 else 'users'}{_clause('for', item)}"
        case nodes.Objective(direction, value):
            return f"{direction} {value}"
    raise TypeError(f"cannot print a {type(node).__name__}")


def _constraint(node: nodes.Node) -> str:
    match node:
        case nodes.Share(percent):
            return f"{percent:f}%"
        case nodes.Quantity(kind, amounts):
            return f"{kind} {' and '.join(map(to_text, amounts))}".rstrip()
        case nodes.Condition(condition):
            return _expression(condition)
        case nodes.Everyone(condition):
            return f"everyone has {condition}"
        case nodes.Others(condition):
            return f"others have {condition}"
        case nodes.Include(quantity, selector, per, others):
            clauses = _clause("with", selector) + _clause("per", _listed(per))
            return f"include {quantity} {_counted(quantity, 'other' if others else 'user')}{clauses}"
        case nodes.Exclude(condition, others):
            return f"exclude {'others' if others else 'users'} with {condition}"
        case nodes.IncludeKeys(keys):
            return f"include {_listed(keys)}"
        case nodes.ExcludeKeys(keys):
            return f"exclude {_listed(keys)}"
        case nodes.Prefer(constraint, priority, worth):
            return f"prefer {constraint}{_clauses(priority=priority, worth=None if worth is None else f'{worth:f}')}"
    raise TypeError(f"cannot print a {type(node).__name__}")


def _counted(quantity: nodes.Quantity, noun: str) -> str:
    match quantity.amounts:
        case (*_, nodes.Share()):
            return f"of {noun}s"
        case (nodes.Number(value),) if value == 1:
            return noun
    return f"{noun}s"


def _expression(node: nodes.Expression) -> str:
    match node:
        case nodes.Number(number):
            return f"{number:f}"
        case nodes.Text(text):
            return quote(text)
        case nodes.Boolean(truth):
            return "true" if truth else "false"
        case nodes.Date(date):
            return date.isoformat()
        case nodes.ListOf(elements):
            return f"[{_listed(elements)}]"
        case nodes.Column(column):
            return quote_name(column)
        case nodes.MyColumn(column):
            return f"my.{quote_name(column)}"
        case nodes.ItemAttribute(attribute):
            return f"item.{quote_name(attribute)}"
        case nodes.Negate(operand):
            return f"-{_operand(operand, _Binding.PRODUCT)}"
        case nodes.Arithmetic(operands, operators):
            first, *rest = (_operand(each, _binding(node)) for each in operands)
            return first + "".join(f" {sign} {each}" for sign, each in zip(operators, rest, strict=True))
        case nodes.Abs(operand):
            return f"abs({operand})"
        case nodes.Split(whole, separator):
            return f"split({whole}, {separator})"
        case nodes.If(condition, then, otherwise):
            return f"if {condition} then {then} else {otherwise}"
        case nodes.Aggregate(function, argument, where, distinct):
            return f"{function}({'distinct ' if distinct else ''}{argument or '*'}{_clause('where', where)})"
        case nodes.Compare(left, comparator, right):
            return f"{_operand(left)} {comparator} {_operand(right)}"
        case nodes.Chain(left, first, middle, second, right):
            return f"{_operand(left)} {first} {_operand(middle)} {second} {_operand(right)}"
        case nodes.Between(value, low, high):
            return f"{_operand(value)} between {_operand(low)} and {_operand(high)}"
        case nodes.In(value, options, negated):
            return f"{_operand(value)} {'not in' if negated else 'in'} {_operand(options)}"
        case nodes.IsMissing(value, negated):
            return f"{_operand(value)} {'is not' if negated else 'is'} missing"
        case nodes.Not(operand):
            return f"not {_operand(operand, _Binding.AND)}"
        case nodes.And(operands):
            return " and ".join(_operand(each, _Binding.AND) for each in operands)
        case nodes.Or(operands):
            return " or ".join(_operand(each, _Binding.OR) for each in operands)


def _operand(node: nodes.Expression, tighter_than: _Binding = _Binding.COMPARISON) -> str:
    return _expression(node) if _binding(node) > tighter_than else f"({_expression(node)})"


def _binding(node: nodes.Expression) -> _Binding:
    match node:
        case nodes.If():
            return _Binding.IF
        case nodes.Or():
            return _Binding.OR
        case nodes.And():
            return _Binding.AND
        case nodes.Not():
            return _Binding.NOT
        case nodes.Compare() | nodes.Chain() | nodes.Between() | nodes.In() | nodes.IsMissing():
            return _Binding.COMPARISON
        case nodes.Arithmetic(_, operators):
            return _Binding.SUM if operators[0] in "+-" else _Binding.PRODUCT
    return _Binding.ATOM


def _listed(parts: Iterable[nodes.Node]) -> str:
    return ", ".join(map(to_text, parts))


def _clause(keyword: str, value: object) -> str:
    return "" if value in (None, "") else f" {keyword} {value}"


def _clauses(**values: object) -> str:
    return "".join(_clause(keyword, value) for keyword, value in values.items())
