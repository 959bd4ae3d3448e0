"""What an expression is worth, one member at a time and in exact fractions. `None` is missing, or unknown."""

import datetime
import operator
from dataclasses import dataclass, field
from fractions import Fraction

from grouprec_dsl.syntax import nodes as n

COMPARATORS = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "contains": operator.contains,
}
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def exact(value):
    """A Python value as the language sees it."""
    match value:
        case None | bool() | datetime.date():
            return value
        case str():
            return value.strip().lower()
        case list():
            return [exact(element) for element in value]
    return Fraction(str(value))


def elements(value):
    return [] if value is None else value if isinstance(value, list) else [value]


def negation(truth):
    return None if truth is None else not truth


def conjunction(truths):
    return False if False in truths else None if None in truths else True


def disjunction(truths):
    return True if True in truths else None if None in truths else False


def compare(left, comparator, right):
    if left is None or right is None:
        return None
    if comparator == "!=":
        return not compare(left, "=", right)
    return any(COMPARATORS[comparator](like(a, b), like(b, a)) for a in elements(left) for b in elements(right))


def like(value, other):
    """Text beside a date is a date."""
    if isinstance(value, str) and isinstance(other, datetime.date):
        return datetime.datetime.strptime(value, "%B %d, %Y" if "," in value else "%Y-%m-%d").date()
    return value


def calculate(left, sign, right):
    if left is None or right is None or (sign == "/" and right == 0):
        return None
    result = OPERATORS[sign](left, right)
    return Fraction(result.days) if isinstance(result, datetime.timedelta) else result


@dataclass(frozen=True)
class Scope:
    """What names refer to. Users are dicts of exact values."""

    item: dict = field(default_factory=dict)
    lets: dict = field(default_factory=dict)
    owner: dict | None = None

    def column(self, name, user):
        name = name.lower()
        return self.value(self.lets[name], user) if name in self.lets else user[name]

    def meets(self, condition, user):
        return condition is None or self.value(condition, user) is True

    def covered(self, aggregate, group):
        """The values that an aggregate runs over."""
        argument = aggregate.argument or n.Boolean(True)
        return [self.value(argument, user) for user in group if self.meets(aggregate.where, user)]

    def aggregate(self, node, group):
        values = self.covered(node, group)
        if node.distinct:
            return Fraction(len({element for value in values for element in elements(value)}))
        if node.function == "count":
            return Fraction(sum(value is not None for value in values))
        if None in values:
            return None
        if node.function == "sum":
            return sum(values, Fraction(0))
        if not values:
            return None
        return sum(values) / len(values) if node.function == "avg" else {"min": min, "max": max}[node.function](values)

    def value(self, expression, user=None, group=None):
        def of(part):
            return self.value(part, user, group)

        match expression:
            case n.Column(name):
                return self.column(name, user)
            case n.Number(value):
                return Fraction(value)
            case n.Text(value) | n.Boolean(value) | n.Date(value):
                return exact(value)
            case n.Compare(left, comparator, right):
                return compare(of(left), comparator, of(right))
            case n.Aggregate():
                return self.aggregate(expression, group)
            case n.MyColumn(name):
                return self.column(name, self.owner)
            case n.ItemAttribute(name):
                return self.item[name.lower()]
            case n.ListOf(parts):
                return [of(part) for part in parts]
            case n.Negate(operand):
                return calculate(0, "-", of(operand))
            case n.Arithmetic(operands, operators):
                result = of(operands[0])
                for sign, operand in zip(operators, operands[1:], strict=True):
                    result = calculate(result, sign, of(operand))
                return result
            case n.Abs(operand):
                return None if (value := of(operand)) is None else abs(value)
            case n.Split(text, separator):
                return [part.strip() for part in (of(text) or "").split(separator.value) if part.strip()]
            case n.If(condition, then, otherwise):
                return None if (truth := of(condition)) is None else of(then if truth else otherwise)
            case n.Chain(left, first, middle, second, right):
                return conjunction([compare(of(left), first, of(middle)), compare(of(middle), second, of(right))])
            case n.Between(value, low, high):
                return conjunction([compare(of(value), ">=", of(low)), compare(of(value), "<=", of(high))])
            case n.In(value, options, negated):
                return compare(of(value), "!=" if negated else "=", of(options))
            case n.IsMissing(value, negated):
                return (of(value) is None) != negated
            case n.Not(operand):
                return negation(of(operand))
            case n.And(operands):
                return conjunction([of(operand) for operand in operands])
            case n.Or(operands):
                return disjunction([of(operand) for operand in operands])
        raise TypeError(expression)
