"""Expressions over aggregates: checked, and lowered to totals and formulas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from grouprec_dsl.compiler import expressions, formulas, operations
from grouprec_dsl.compiler.decimals import LARGEST_WHOLE
from grouprec_dsl.compiler.formulas import ALWAYS, NEVER, Formula, Labels, Total, all_of, any_of
from grouprec_dsl.compiler.scope import FIRST, Scope
from grouprec_dsl.compiler.typed import Typed, apply
from grouprec_dsl.compiler.weights import fraction, labelling, lacking, meeting, numbers
from grouprec_dsl.data.vectors import FALSE, TRUE, Kind, Rows
from grouprec_dsl.diagnostics import GrcError, error, warning
from grouprec_dsl.syntax import nodes

Ground: TypeAlias = Callable[[int], Formula]
"""From a copy of a constraint to its formula."""

OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def has_aggregate(node: nodes.Node) -> bool:
    return any(isinstance(each, nodes.Aggregate) for each in node.walk())


def compared(difference: Total, comparator: str) -> Formula:
    """`difference comparator 0`."""
    match comparator:
        case "=":
            return all_of([compared(difference, ">="), compared(difference, "<=")])
        case "!=":
            return any_of([compared(difference, ">"), compared(difference, "<")])
        case _:
            return formulas.positive(difference * (1 if ">" in comparator else -1), "=" not in comparator)


@dataclass(frozen=True)
class Amount:
    """What an expression comes to, for groups of which `known` holds. A filtered average is `total / divisor`."""

    total: Total
    known: Formula = ALWAYS
    divisor: Total | None = None


UNKNOWN_AMOUNT = Amount(Total(), NEVER)


@dataclass(frozen=True)
class Quantified:
    """A checked expression over aggregates."""

    amount: Callable[[int], Amount]
    kind: Kind | None
    is_constant: bool = False


class Aggregates:
    """Lowers the expressions over aggregates of one statement."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.selectors: list[Typed] = []
        self.covered: list[tuple[Typed, Typed | None]] = []
        """Each value that an aggregate needs of every member that it covers, with its filter."""
        self.comparisons: list[tuple[Quantified, Quantified]] = []

    def condition(self, node: nodes.Expression, wanted: bool = True) -> Ground:
        """When the condition is true, or, if not `wanted`, false. While it is unknown it is neither."""
        if not has_aggregate(node):
            test = self._constant(node, expressions.condition(node, self.scope))
            truth = TRUE if wanted else FALSE
            return lambda copy: ALWAYS if test.scalars(FIRST, np.array([copy])).data[0] == truth else NEVER
        match node := expressions.desugared(node):
            case nodes.Not(operand):
                return self.condition(operand, not wanted)
            case nodes.And(operands) | nodes.Or(operands):
                join = all_of if isinstance(node, nodes.And) == wanted else any_of
                parts = [self.condition(operand, wanted) for operand in operands]
                return lambda copy: join(part(copy) for part in parts)
            case nodes.In(value, nodes.ListOf(elements), negated):
                options = tuple(nodes.Compare(value, "=", element, span=node.span) for element in elements)
                if not options:
                    raise error(node.options.span, "the list is empty")
                return self.condition(nodes.Or(options, span=node.span), wanted != negated)
            case nodes.Compare(left, comparator, right) if comparator != "contains":
                return self._comparison(left, comparator if wanted else OPPOSITE[comparator], right)
            case nodes.Aggregate() | nodes.Arithmetic() | nodes.Negate():
                raise error(
                    node.span, f"`{node}` is a value, not a condition", f"compare it with something: {node} > …"
                )
        raise _not_linear(node)

    def _comparison(self, left: nodes.Expression, comparator: str, right: nodes.Expression) -> Ground:
        if not has_aggregate(left):
            left, comparator, right = right, MIRRORED[comparator], left
        first = self.value(left, ratio=not has_aggregate(right))
        second = self.value(right, like=first.kind)
        if None not in (first.kind, second.kind) and first.kind is not second.kind:
            kinds = expressions.describe(first.kind), expressions.describe(second.kind)
            raise error(right.span, f"`{left}` is {kinds[0]}, and cannot be compared with {kinds[1]}")
        self.comparisons.append((first, second))

        def ground(copy: int) -> Formula:
            a, b = first.amount(copy), second.amount(copy)
            limit = b.total if a.divisor is None else a.divisor * b.total.constant
            return all_of([a.known, b.known, compared(a.total - limit, comparator)])

        return ground

    def value(self, node: nodes.Expression, like: Kind | None = None, ratio: bool = False) -> Quantified:
        """`ratio` allows a filtered average."""
        if not has_aggregate(node):
            typed = self._constant(node, expressions.single(node, self.scope))
            typed = expressions.converted(typed, like or Kind.NUMBER) or typed
            if typed.kind is not Kind.DATE:
                typed = expressions.as_kind(node, typed, Kind.NUMBER)

            def constant(copy: int) -> Amount:
                return UNKNOWN_AMOUNT if (number := fraction(typed, copy)) is None else Amount(Total((), number))

            return Quantified(constant, typed.kind, is_constant=True)
        match node:
            case nodes.Aggregate("avg", _, where) if where is not None and not ratio:
                hint = f"compare it with a constant, as in `{node} > 40`"
                raise error(node.span, "an average with `where` cannot be combined with other values exactly", hint)
            case nodes.Aggregate():
                return self._aggregate(node)
            case nodes.Negate(operand):
                minus_one = Quantified(lambda copy: Amount(Total((), Fraction(-1))), Kind.NUMBER, is_constant=True)
                return _fold([minus_one, self.value(operand)], "*", node)
            case nodes.Arithmetic(operands, operators):
                return _fold([self.value(operand) for operand in operands], operators, node)
        raise _not_linear(node)

    def _constant(self, node: nodes.Expression, typed: Typed) -> Typed:
        if typed.per_member:
            hint = "use an aggregate of it, such as min(…) or max(…), or give it a statement of its own"
            raise error(node.span, f"`{node}` differs from user to user, so it cannot be mixed with an aggregate", hint)
        return typed

    def _aggregate(self, node: nodes.Aggregate) -> Quantified:
        scope = self.scope
        where = None if node.where is None else expressions.condition(node.where, scope)
        self.selectors += [where] if where else []
        if node.argument is None:
            return Quantified(lambda copy: Amount(Total.of(formulas.Sum(meeting(where, copy)))), Kind.NUMBER)
        if node.function == "count":
            counted = expressions.expression(node.argument, scope)
            if counted.kind is Kind.YES_NO and not node.distinct:
                message = f"`{node}` counts everyone for whom `{node.argument}` is known, be it true or false"
                scope.warnings.append(warning(node.span, message, f"write count(* where {node.argument})"))
            return Quantified(self._count(counted, where, node.distinct), Kind.NUMBER)
        value = expressions.single(node.argument, scope)
        if node.function in ("avg", "sum") or value.kind is not Kind.DATE:
            value = expressions.as_kind(node.argument, value, Kind.NUMBER)
        self.covered.append((value, where))

        def amount(copy: int) -> Amount:
            covers = meeting(where, copy)
            known: Formula = ALWAYS if value.complete else formulas.nobody(lacking(value, copy).where(covers))
            if where is not None and node.function != "sum":
                known = all_of([known, formulas.at_least(1, covers)])
            if node.function in ("min", "max"):
                sign = 1 if node.function == "max" else -1
                weights = numbers(value, copy, sign, -np.inf).where(covers, -np.inf)
                return Amount(Total.of(formulas.Max(weights)) * sign, known)
            weights = numbers(value, copy, 1, 0.0).where(covers)
            if node.function == "sum":
                return Amount(Total.of(formulas.Sum(weights)), known)
            if where is None:
                return Amount(Total.of(formulas.Mean(weights)), known)
            return Amount(Total.of(formulas.Sum(weights)), known, Total.of(formulas.Sum(covers)))

        return Quantified(amount, value.kind if node.function in ("min", "max") else Kind.NUMBER)

    def _count(self, value: Typed, where: Typed | None, distinct: bool) -> Callable[[int], Amount]:
        if not distinct:
            present = apply("present", lambda x: operations.truth(~x.missing), [value], Kind.YES_NO, complete=True)
            return lambda copy: Amount(Total.of(formulas.Sum(meeting(present, copy).where(meeting(where, copy)))))
        labels_of = self.labels([value])

        def amount(copy: int) -> Amount:
            labels, covers = labels_of(copy), meeting(where, copy)
            if where is None:
                return Amount(Total.of(formulas.Distinct(labels)))

            def at(rows: Rows) -> tuple[Rows, Rows]:
                places, codes = labels.at(rows)
                kept = covers.at(rows)[places] > 0
                return places[kept], codes[kept]

            return Amount(Total.of(formulas.Distinct(replace(labels, key=f"{labels.key}if({covers.key})", at=at))))

        return amount

    def labels(self, columns: Sequence[Typed]) -> Callable[[int], Labels]:
        table, made = self.scope.environment.users.table, dict[tuple[str, ...], Labels]()

        def labels_of(copy: int) -> Labels:
            key = tuple(column.signature(copy) for column in columns)
            if key not in made:
                made[key] = labelling(columns, 0 if table is None else len(table), copy)
            return made[key]

        return labels_of


def _fold(operands: Sequence[Quantified], signs: Sequence[str], node: nodes.Expression) -> Quantified:
    kind, is_constant = operands[0].kind, operands[0].is_constant
    for sign, operand in zip(signs, operands[1:], strict=True):
        if not operand.is_constant and (sign == "/" or (sign == "*" and not is_constant)):
            hint = "multiply out: `sum(a) / sum(b) > 2` is `sum(a) > 2 * sum(b)` when sum(b) is positive"
            raise error(node.span, "products and quotients of aggregates cannot be solved exactly", hint)
        kind = expressions.result_kind(kind, sign, operand.kind, node.span)
        is_constant = is_constant and operand.is_constant

    def amount(copy: int) -> Amount:
        amounts = [operand.amount(copy) for operand in operands]
        total = amounts[0].total
        for sign, other in zip(signs, (each.total for each in amounts[1:]), strict=True):
            if sign in "+-":
                total = total + other if sign == "+" else total - other
            elif sign == "*":
                total = other * total.constant if other.terms else total * other.constant
            elif other.constant:
                total *= 1 / other.constant
            else:
                return UNKNOWN_AMOUNT
            if abs(total.constant) >= LARGEST_WHOLE or any(
                not 1 / LARGEST_WHOLE < abs(coefficient) < LARGEST_WHOLE for _, coefficient in total.terms
            ):
                raise error(node.span, "the result is too large or too small to compute exactly", "use other units")
        return Amount(total, all_of(each.known for each in amounts))

    return Quantified(amount, kind)


def _not_linear(node: nodes.Expression) -> GrcError:
    hint = "aggregates combine with `+`, `-`, and constants; for abs(x) <= 5, write x between -5 and 5"
    return error(node.span, f"`{node}` cannot be solved exactly with an aggregate inside it", hint)
