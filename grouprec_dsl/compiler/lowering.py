"""Each form of constraint: checked, and lowered to a formula."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache

import numpy as np

from grouprec_dsl.compiler import expressions, formulas, operations, references
from grouprec_dsl.compiler.aggregates import (
    MIRRORED,
    Aggregates,
    Amount,
    Ground,
    compared,
    has_aggregate,
)
from grouprec_dsl.compiler.formulas import NEVER, ONE, SIZE, Formula, Total, Weights, all_of
from grouprec_dsl.compiler.scope import Scope
from grouprec_dsl.compiler.typed import Typed, apply
from grouprec_dsl.compiler.weights import fraction, lacking, meeting, numbers
from grouprec_dsl.data.vectors import TRUE, Kind, Mask
from grouprec_dsl.diagnostics import error
from grouprec_dsl.syntax import nodes

COMPARATORS = {
    "at least": [">="],
    "at most": ["<="],
    "exactly": ["="],
    "more than": [">"],
    "fewer than": ["<"],
    "between": [">=", "<="],
    "most": [">"],
    "no": ["<="],
}


@dataclass(frozen=True)
class Gauge:
    """The number that says how a group does on a constraint, and the limit that it is held to."""

    value: Amount
    limit: Amount | None = None
    kind: Kind | None = Kind.NUMBER


@dataclass(frozen=True)
class Lowered:
    formula: Ground
    gauge: Callable[[int], Gauge | None] = lambda copy: None
    of_each: Typed | None = None
    """For a value constraint: what must be true of each member, or of the item."""
    spares_owner: bool = False
    selectors: list[Typed] = field(default_factory=list)
    """What passes over the members who lack a value."""
    needed: list[Typed] = field(default_factory=list)
    """The values that must be known of each member."""


def lower(constraint: nodes.HardConstraint, scope: Scope) -> Lowered:
    match constraint:
        case nodes.Condition(condition) if has_aggregate(condition):
            return _aggregation(condition, scope)
        case nodes.Condition(condition) | nodes.Everyone(condition):
            return _everyone(condition, scope)
        case nodes.Others(condition):
            return _others(condition, scope)
        case nodes.Include(condition=condition) if condition and has_aggregate(condition):
            return _some(constraint, condition, scope)
        case nodes.Include():
            return _quota(constraint, scope)
        case nodes.Exclude(condition, others):
            return _quota(nodes.Include(nodes.Quantity("no"), condition, (), others, span=constraint.span), scope)
        case nodes.IncludeKeys(keys) | nodes.ExcludeKeys(keys):
            users, wanted = (
                [references.rows_of_key(key, scope) for key in keys],
                isinstance(constraint, nodes.IncludeKeys),
            )
            return Lowered(lambda copy: all_of(formulas.Chosen(user(copy), wanted) for user in users))


def _partition(condition: nodes.Expression) -> tuple[nodes.Expression | None, nodes.Expression]:
    """The parts of a conjunction that are about each user, and those about aggregates."""
    parts = expressions.conjuncts(condition)
    each = tuple(part for part in parts if not has_aggregate(part))
    together = tuple(part for part in parts if has_aggregate(part))
    return nodes.And(each, span=condition.span) if each else None, nodes.And(together, span=condition.span)


def _gauge(aggregates: Aggregates) -> Callable[[int], Gauge | None]:
    first, second = aggregates.comparisons[0]
    if len(aggregates.comparisons) == 1:
        return lambda copy: Gauge(first.amount(copy), second.amount(copy), first.kind)

    def of_range(copy: int) -> Gauge | None:
        values = {value.amount(copy) for value, _ in aggregates.comparisons}
        return Gauge(values.pop(), None, first.kind) if len(values) == 1 else None

    return of_range


def _aggregation(condition: nodes.Expression, scope: Scope) -> Lowered:
    each, together = _partition(condition)
    aggregates = Aggregates(scope)
    parts = [aggregates.condition(together), *([_everyone(each, scope).formula] if each else [])]
    return Lowered(
        lambda copy: all_of(part(copy) for part in parts),
        _gauge(aggregates),
        selectors=aggregates.selectors,
        needed=[value for value, _ in aggregates.covered],
    )


def _count_of(weights: Weights, less: int = 0) -> Total:
    return Total(((formulas.Sum(weights), Fraction(1)),), Fraction(-less))


def _everyone(condition: nodes.Expression, scope: Scope) -> Lowered:
    test = expressions.condition(condition, scope)
    warnings = len(scope.warnings)
    parts = [_of_all(each, scope) for part in expressions.conjuncts(condition) for each in _without_abs(part, scope)]
    del scope.warnings[warnings:]  # The parts repeat those of the whole.

    def gauge(copy: int) -> Gauge | None:
        return Gauge(Amount(_count_of(meeting(test, copy))), Amount(Total.of(SIZE))) if test.per_member else None

    return Lowered(lambda copy: all_of(part(copy) for part in parts), gauge, test, needed=[test])


def _without_abs(condition: nodes.Expression, scope: Scope) -> list[nodes.Expression]:
    """`abs(age - my.age) <= 10` as two limits on age."""
    match condition:
        case nodes.Compare(nodes.Abs(nodes.Arithmetic([a, b], ["-"])), "<" | "<=" as comparator, reach):
            value, centre = (b, a) if expressions.expression(b, scope).per_member else (a, b)
            span = condition.span
            return [
                nodes.Compare(value, comparator, nodes.Arithmetic((centre, reach), ("+",), span=span), span=span),
                nodes.Compare(nodes.Arithmetic((centre, reach), ("-",), span=span), comparator, value, span=span),
            ]
    return [condition]


def _of_all(condition: nodes.Expression, scope: Scope) -> Ground:
    """A limit on a number becomes one on its maximum or minimum, so that stricter limits imply looser ones."""
    test = expressions.condition(condition, scope)
    if not test.per_member:
        return Aggregates(scope).condition(condition)
    match condition:
        case nodes.Compare(left, "<" | "<=" | ">" | ">=" as written, right):
            sides = expressions.expression(left, scope), expressions.expression(right, scope)
            value, limit = expressions.comparable(left, sides[0], written, right, sides[1])
            comparator: str = written
            if limit.per_member:
                value, comparator, limit = limit, MIRRORED[written], value
            if not (limit.per_member or limit.is_list or value.is_list):
                sign = 1 if "<" in comparator else -1

                def ground(copy: int) -> Formula:
                    if (bound := fraction(limit, copy)) is None:
                        return NEVER
                    largest = formulas.Max(numbers(value, copy, sign, np.inf))
                    return formulas.Linear(Total(((largest, Fraction(-1)),), sign * bound), "=" not in comparator)

                return ground
    return lambda copy: formulas.nobody(~meeting(test, copy))


def _owner_meets(test: Typed | None, scope: Scope) -> Callable[[int], int]:
    """1 for the copies whose owner meets the test, else 0."""

    @cache
    def meets() -> Mask:
        rows = scope.owners.rows
        return np.broadcast_to(test is None or test.scalars(rows, np.arange(len(rows))).data == TRUE, rows.shape)

    def of_copy(copy: int) -> int:
        return int(meets()[copy])

    scope.parameters.append(of_copy)
    return of_copy


def _others(condition: nodes.Expression, scope: Scope) -> Lowered:
    references.require_owner(condition.span, "`others`", scope)
    everyone = _everyone(condition, scope)
    test = everyone.of_each
    owner_meets = _owner_meets(test, scope)

    def formula(copy: int) -> Formula:
        return everyone.formula(copy) if owner_meets(copy) else compared(_count_of(~meeting(test, copy), 1), "<=")

    def gauge(copy: int) -> Gauge:
        return Gauge(Amount(_count_of(meeting(test, copy), owner_meets(copy))), Amount(_count_of(ONE, 1)))

    return Lowered(formula, gauge, test, spares_owner=True)


def _limits(include: nodes.Include, scope: Scope) -> Callable[[int], list[Total]]:
    """The numbers of members that a quantity names."""
    if include.others:
        references.require_owner(include.span, "`others`", scope)
    _refuse_mixed_range(include.quantity)
    size = _count_of(ONE, include.others)

    def limit(amount: nodes.Number | nodes.Share) -> Callable[[int], Total]:
        if isinstance(amount, nodes.Share):
            return lambda copy: size * (Fraction(amount.percent) / 100)
        count = references.literal(amount, scope)
        return lambda copy: Total((), fraction(count, copy) or Fraction(0))

    limits = [limit(amount) for amount in include.quantity.amounts]
    fixed = {"most": [size * Fraction(1, 2)], "no": [Total()]}.get(include.quantity.kind)
    return lambda copy: fixed or [limit(copy) for limit in limits]


def _refuse_mixed_range(quantity: nodes.Quantity) -> None:
    """`between 20 and 40%` is how people say two shares."""
    match quantity.amounts:
        case (nodes.Number(low) as count, nodes.Share(high)) | (nodes.Share(low), nodes.Number(high) as count):
            shares = f"for two shares: {references.corrected(count, f'{count}%')}" if low <= high <= 100 else None
            apart = "for a count and a share, write `at least` and `at most` as two constraints"
            raise error(quantity.span, "this range mixes a count and a share", "; ".join(filter(None, [shares, apart])))


def _but_the_owner(include: nodes.Include, scope: Scope) -> Callable[[int], Weights]:
    if not include.others:
        return lambda copy: ONE
    references.owner_of_copy(scope)  # So that no two owners share a formula.
    return lambda copy: ~formulas.named(int(scope.owners.rows[copy]))


def _quota(include: nodes.Include, scope: Scope) -> Lowered:
    limits, comparators = _limits(include, scope), COMPARATORS[include.quantity.kind]
    test = None if include.condition is None else expressions.condition(include.condition, scope)
    per = [expressions.expression(column, scope) for column in include.per]
    labels_of = Aggregates(scope).labels(per)
    counted = _but_the_owner(include, scope) if per else None
    owner_meets = _owner_meets(test, scope) if include.others and not per else None

    def count(copy: int, comparator: str) -> Total:
        """With `per`: the count of the value that comes nearest to breaking the comparison."""
        if counted is None:
            return _count_of(meeting(test, copy), owner_meets(copy) if owner_meets else 0)
        weights = meeting(test, copy).where(counted(copy))
        if ">" in comparator:
            return Total.of(formulas.Least(weights, labels_of(copy)))
        return Total.of(formulas.Least(-weights, labels_of(copy))) * -1

    def formula(copy: int) -> Formula:
        if per and not labels_of(copy).count:
            return formulas.ALWAYS
        return all_of(
            compared(count(copy, side) - limit, side)
            for comparator, limit in zip(comparators, limits(copy), strict=True)
            for side in ([">=", "<="] if comparator == "=" else [comparator])
        )

    def gauge(copy: int) -> Gauge:
        return Gauge(Amount(count(copy, comparators[-1])), Amount(limits(copy)[0]) if len(comparators) == 1 else None)

    present = [apply("present", lambda x: operations.truth(~x.missing, x.missing), [c], Kind.YES_NO) for c in per]
    return Lowered(formula, gauge, selectors=[*([test] if test else []), *present])


def _some(include: nodes.Include, condition: nodes.Expression, scope: Scope) -> Lowered:
    if include.quantity.kind != "at least":
        hint = "write `at least`, or compare the whole group's aggregate in a statement of its own"
        raise error(include.quantity.span, "with an aggregate after `with`, only `at least` is defined", hint)
    if include.per:
        raise error(include.per[0].span, "`per` does not combine with an aggregate after `with`")
    each, together = _partition(condition)
    test = None if each is None else expressions.condition(each, scope)
    aggregates = Aggregates(scope)
    inner, limits, counted = aggregates.condition(together), _limits(include, scope), _but_the_owner(include, scope)

    def formula(copy: int) -> Formula:
        eligible = meeting(test, copy).where(counted(copy))
        for value, where in aggregates.covered:
            if not value.complete:
                eligible = (~lacking(value, copy).where(meeting(where, copy))).where(eligible)
        (limit,) = limits(copy)
        return formulas.Some(limit.constant, dict(limit.terms).get(SIZE, Fraction(0)), eligible, inner(copy))

    return Lowered(formula, _gauge(aggregates), selectors=[*([test] if test else []), *aggregates.selectors])
