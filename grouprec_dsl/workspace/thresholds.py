"""The numbers and dates in a constraint that can be moved to make it easier to meet."""

import datetime
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from grouprec_dsl.compiler.aggregates import MIRRORED, has_aggregate
from grouprec_dsl.compiler.expressions import desugared
from grouprec_dsl.diagnostics import GrcError, Span
from grouprec_dsl.syntax import nodes
from grouprec_dsl.syntax.parser import parse

FARTHEST = 10**12
LARGEST_COUNT = 10**9
_NOUN = re.compile(r"(?i)^(\s+(?:(?:others?\s+)?(?:user|member)|other(?!s?\s+p(?:eople|erson))))s?\b")
QUANTITY_DIRECTIONS = {
    "at least": [-1],
    "more than": [-1],
    "at most": [1],
    "fewer than": [1],
    "exactly": [0],
    "between": [-1, 1],
}


@dataclass(frozen=True)
class Threshold:
    span: Span
    value: Decimal
    step: Decimal
    loosens: int
    """The direction in which it does; 0 for an equality."""
    lowest: Decimal | int = -FARTHEST
    highest: Decimal | int = FARTHEST
    spell: Callable[[Decimal], str] = "{:f}".format
    is_least_count: bool = False

    @property
    def room(self) -> int:
        """How many steps it can be moved."""
        return max(0, int((self.highest - self.value if self.loosens > 0 else self.value - self.lowest) / self.step))

    def _at(self, steps: int) -> Decimal:
        return self.value + steps * self.step * (self.loosens or 1)

    def moved(self, steps: int) -> str:
        text, number = self.span.source.text, self.spell(self._at(steps))
        rest = _NOUN.sub(r"\1" if number == "1" else r"\1s", text[self.span.end :])
        return text[: self.span.start] + number + rest

    def neighbours(self, reach: int) -> list[int]:
        nearby = sorted(range(-reach, reach + 1), key=abs)[1:]
        return [steps for steps in nearby if self.lowest <= self._at(steps) <= self.highest]

    def says_nothing(self, steps: int) -> bool:
        """As `at least 0` does."""
        return self.is_least_count and self._at(steps) == 0


def bisect(fails: int, works: int, test: Callable[[int], bool]) -> int:
    """The smallest number that passes the test, between one that fails and one that works."""
    while works - fails > 1:
        middle = (fails + works) // 2
        fails, works = (fails, middle) if test(middle) else (middle, works)
    return works


def thresholds(text: str) -> list[Threshold]:
    try:
        (constraint,) = parse(text).statements
    except GrcError:  # a list of keys too long to parse has no thresholds either
        return []
    match constraint:
        case nodes.Condition(condition) | nodes.Everyone(condition) | nodes.Others(condition):
            return list(_in_condition(condition, 1))
        case nodes.Exclude(condition):
            return list(_in_condition(condition, -1))
        case nodes.Include(quantity, condition):
            inner = _in_condition(condition, 1) if condition and has_aggregate(condition) else ()
            return [*_in_quantity(quantity), *inner]
    return []


def _in_quantity(quantity: nodes.Quantity) -> Iterator[Threshold]:
    for amount, direction in zip(quantity.amounts, QUANTITY_DIRECTIONS.get(quantity.kind, []), strict=True):
        least = quantity.kind == "at least"
        if isinstance(amount, nodes.Share):
            yield Threshold(amount.span, amount.percent, Decimal(1), direction, 0, 100, "{:f}%".format, least)
        else:
            yield Threshold(amount.span, amount.value, Decimal(1), direction, 0, LARGEST_COUNT, is_least_count=least)


def _in_condition(condition: nodes.Expression, sign: int) -> Iterator[Threshold]:
    """`sign` is -1 where it helps if the condition is true less often."""
    match desugared(condition):
        case nodes.And(ends) if isinstance(condition, nodes.Between | nodes.Chain):
            found = [threshold for end in ends for threshold in _in_condition(end, sign)]
            yield from _kept_in_order(*found) if sign < 0 and len(found) == 2 else found
        case nodes.And(operands) | nodes.Or(operands):
            for operand in operands:
                yield from _in_condition(operand, sign)
        case nodes.Not(operand):
            yield from _in_condition(operand, -sign)
        case nodes.Compare(left, comparator, right) if comparator not in ("contains", "!="):
            for literal, other, facing in ((right, left, comparator), (left, right, MIRRORED[comparator])):
                if facing != "=" or has_aggregate(other):
                    yield from _literal(literal, other, sign * (("<" in facing) - (">" in facing)))


def _kept_in_order(first: Threshold, second: Threshold) -> list[Threshold]:
    """The ends of a range that is being narrowed may meet, but not cross."""
    low, high = (first, second) if first.loosens > 0 else (second, first)
    return [replace(low, highest=high.value), replace(high, lowest=low.value)]


def _literal(literal: nodes.Expression, other: nodes.Expression, direction: int) -> Iterator[Threshold]:
    match literal:
        case nodes.Number(value) | nodes.Negate(nodes.Number(value)):
            step = Decimal(1).scaleb(min(0, int(value.as_tuple().exponent)))
            if value < 10 and isinstance(other, nodes.Aggregate) and other.function == "avg":
                step = min(step, Decimal("0.1"))
            yield Threshold(literal.span, -value if isinstance(literal, nodes.Negate) else value, step, direction)
        case nodes.Date(date):
            first, last = datetime.date(1000, 1, 1).toordinal(), datetime.date.max.toordinal()
            yield Threshold(literal.span, Decimal(date.toordinal()), Decimal(1), direction, first, last, _spell_date)


def _spell_date(ordinal: Decimal) -> str:
    return datetime.date.fromordinal(int(ordinal)).isoformat()
