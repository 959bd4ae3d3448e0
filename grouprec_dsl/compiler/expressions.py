"""Per-user expressions: checked, and compiled to closures over columns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from grouprec_dsl.compiler import operations, references
from grouprec_dsl.compiler.decimals import FIRST_DAY, LARGEST_WHOLE, LAST_DAY
from grouprec_dsl.compiler.effort import nested_ranges
from grouprec_dsl.compiler.scope import Scope
from grouprec_dsl.compiler.typed import Typed, apply, constant
from grouprec_dsl.data.vectors import EPOCH, Kind, Scalars, Vector
from grouprec_dsl.diagnostics import Span, did_you_mean, error
from grouprec_dsl.names import column_name
from grouprec_dsl.syntax import nodes

LONGEST_JOINED_TEXT = 10_000
MOST_NESTED_RANGES = 4
RESULT_KINDS = {
    **{(Kind.NUMBER, sign, Kind.NUMBER): Kind.NUMBER for sign in "+-*/"},
    (Kind.TEXT, "+", Kind.TEXT): Kind.TEXT,
    (Kind.DATE, "+", Kind.NUMBER): Kind.DATE,
    (Kind.NUMBER, "+", Kind.DATE): Kind.DATE,
    (Kind.DATE, "-", Kind.NUMBER): Kind.DATE,
    (Kind.DATE, "-", Kind.DATE): Kind.NUMBER,
}


def desugared(node: nodes.Expression) -> nodes.Expression:
    """A range as the two comparisons that it stands for."""
    span = node.span
    match node:
        case nodes.Chain(left, first, middle, second, right):
            pair = nodes.Compare(left, first, middle, span=span), nodes.Compare(middle, second, right, span=span)
        case nodes.Between(value, low, high):
            pair = nodes.Compare(value, ">=", low, span=span), nodes.Compare(value, "<=", high, span=span)
        case _:
            return node
    if nested_ranges(node) > MOST_NESTED_RANGES:
        raise error(span, f"ranges are nested more than {MOST_NESTED_RANGES} deep", "name the inner ones with `let`")
    return nodes.And(pair, span=span)


def conjuncts(node: nodes.Expression) -> list[nodes.Expression]:
    node = desugared(node)
    return [part for operand in node.operands for part in conjuncts(operand)] if isinstance(node, nodes.And) else [node]


def expression(node: nodes.Expression, scope: Scope) -> Typed:
    match node:
        case nodes.Number() | nodes.Text():
            return references.literal(node, scope)
        case nodes.Boolean(value):
            return constant(operations.truth(np.array([value])))
        case nodes.Date(value):
            return constant(Scalars(Kind.DATE, np.array([(value - EPOCH).days], float)))
        case nodes.Column() | nodes.MyColumn() | nodes.ItemAttribute():
            return references.reference(node, scope)
        case nodes.ListOf(elements):
            return _list(_alike(elements, [single(element, scope) for element in elements]))
        case nodes.Negate(operand):
            return apply("-", lambda x: Scalars(Kind.NUMBER, -x.data), [number(operand, scope)], Kind.NUMBER)
        case nodes.Abs(operand):
            return apply("abs", lambda x: Scalars(Kind.NUMBER, abs(x.data)), [number(operand, scope)], Kind.NUMBER)
        case nodes.Arithmetic():
            return _arithmetic(node, scope)
        case nodes.Split(text, nodes.Text(separator)):
            if not separator:
                raise error(node.separator.span, "`split` needs a separator", 'for example: split(tags, ";")')
            operands = [as_kind(text, single(text, scope), Kind.TEXT)]
            name = f"split{separator!r}"
            return apply(name, lambda x: operations.split(x, separator), operands, Kind.TEXT, is_list=True)
        case nodes.If(test, then, otherwise):
            branches = _alike([then, otherwise], [single(then, scope), single(otherwise, scope)])
            return apply("if", operations.choose, [condition(test, scope), *branches], branches[0].kind)
        case nodes.Compare(left, comparator, right):
            return _comparison(left, comparator, right, scope)
        case nodes.In(value, options, negated):
            return _comparison(value, "!=" if negated else "=", options, scope, needs_list=True)
        case nodes.Chain() | nodes.Between():
            return expression(desugared(node), scope)
        case nodes.IsMissing(value, negated):
            name, operands = "present" if negated else "missing", [expression(value, scope)]
            return apply(name, lambda x: operations.truth(x.missing ^ negated), operands, Kind.YES_NO, complete=True)
        case nodes.Not(operand):
            return apply("not", operations.negation, [condition(operand, scope)], Kind.YES_NO)
        case nodes.And(parts) | nodes.Or(parts):
            name, pick = ("and", np.minimum) if isinstance(node, nodes.And) else ("or", np.maximum)
            operands = [condition(part, scope) for part in parts]
            return apply(
                name, lambda *xs: Scalars(Kind.YES_NO, reduce(pick, (x.data for x in xs))), operands, Kind.YES_NO
            )
        case nodes.Aggregate():
            hint = "compare aggregates in a statement of their own, such as `avg(age) < 40`"
            raise error(node.span, f"`{node}` is about the whole group, but here each user is judged alone", hint)


def single(node: nodes.Expression, scope: Scope) -> Typed:
    typed = expression(node, scope)
    if typed.is_list:
        raise error(node.span, f"`{node}` is a list, but one value is needed here", "a list can only be compared")
    return typed


def number(node: nodes.Expression, scope: Scope) -> Typed:
    return as_kind(node, single(node, scope), Kind.NUMBER)


def condition(node: nodes.Expression, scope: Scope) -> Typed:
    return as_kind(node, single(node, scope), Kind.YES_NO)


def converted(typed: Typed, kind: Kind | None) -> Typed | None:
    """The same value as `kind`, if it is one or reads as one."""
    if kind is None or typed.kind in (kind, None):
        return typed
    return typed.reread(kind) if typed.kind is Kind.TEXT and typed.reread else None


def as_kind(node: nodes.Expression, typed: Typed, kind: Kind) -> Typed:
    if (result := converted(typed, kind)) is not None:
        return result
    if kind is Kind.YES_NO:
        hint = f"compare it with something: {node} {'=' if typed.kind is Kind.TEXT else '>'} …"
        raise error(node.span, f"`{node}` is {describe(typed.kind)}, not a condition", hint)
    counting = f"to count, write count(* where {node})" if typed.kind is Kind.YES_NO else None
    raise error(node.span, f"`{node}` is {describe(typed.kind)}, but {kind.value} is needed here", counting)


def describe(kind: Kind | None) -> str:
    return "a value" if kind is None else kind.value


def _alike(parts: Sequence[nodes.Expression], typed: Sequence[Typed]) -> list[Typed]:
    kind = next((each.kind for each in typed if each.kind not in (Kind.TEXT, None)), None)
    return [as_kind(part, each, kind) if kind else each for part, each in zip(parts, typed, strict=True)]


def _list(elements: Sequence[Typed], empty: Kind = Kind.TEXT) -> Typed:
    def reread(kind: Kind) -> Typed | None:
        others = [other for element in elements if (other := converted(element, kind))]
        return _list(others, kind) if len(others) == len(elements) else None

    kind = elements[0].kind if elements else empty
    typed = apply("list", lambda *xs: operations.list_of(xs, kind or empty), elements, kind, is_list=True)
    return replace(typed, reread=reread)


def result_kind(left: Kind | None, sign: str, right: Kind | None, span: Span) -> Kind | None:
    if left is None or right is None:
        return None
    if (left, sign, right) not in RESULT_KINDS:
        hint = "for a number, write: if … then 1 else 0" if Kind.YES_NO in (left, right) else None
        raise error(span, f"`{sign}` does not work on {left.value} and {right.value}", hint)
    return RESULT_KINDS[left, sign, right]


def _arithmetic(node: nodes.Arithmetic, scope: Scope) -> Typed:
    operands = [single(operand, scope) for operand in node.operands]
    if {*node.operators} != {"+"} or any(operand.kind is not Kind.TEXT for operand in operands):
        operands = [converted(operand, Kind.NUMBER) or operand for operand in operands]
    kinds = [operands[0].kind]
    for sign, operand in zip(node.operators, operands[1:], strict=True):
        kinds.append(result_kind(kinds[-1], sign, operand.kind, node.span))
    if kinds[-1] is Kind.TEXT and scope.environment.untrusted:
        raise error(node.span, "a user's own text cannot join texts", "compare each of them on its own")

    def run(result: Scalars, *rest: Scalars) -> Scalars:
        for sign, operand in zip(node.operators, rest, strict=True):
            if result.kind is Kind.TEXT:
                result = operations.join(result, operand)
                if max(map(len, result.vocabulary.words), default=0) > LONGEST_JOINED_TEXT:
                    raise error(node.span, f"the joined text is longer than {LONGEST_JOINED_TEXT:,} characters")
            else:
                result = Scalars(kinds[-1] or Kind.NUMBER, operations.calculate(result.data, sign, operand.data))
                if (np.abs(result.data) >= LARGEST_WHOLE).any():
                    raise error(node.span, "the result is too large to compute exactly", "use larger units")
                if result.kind is Kind.DATE and ((result.data < FIRST_DAY) | (result.data > LAST_DAY)).any():
                    raise error(node.span, "the result is a date outside the years 1 to 9999")
        return result

    complete = False if "/" in node.operators else None
    typed = apply("".join(node.operators), run, operands, kinds[-1], complete=complete, computed=True)
    scope.calculations[node] = typed.run
    return typed


def _comparison(
    left: nodes.Expression, comparator: str, right: nodes.Expression, scope: Scope, needs_list: bool = False
) -> Typed:
    first = expression(left, scope)
    if first.kind is Kind.TEXT:
        _refuse_unquoted_text(right, scope)
    second = expression(right, scope)
    if needs_list and second.kind is not None and not second.is_list:
        hint = f'write a list, [{right}], or make one from text: split({right}, ";")'
        raise error(right.span, f"`in` needs a list, but `{right}` is one value", hint)
    if comparator == "contains":
        first, second = as_kind(left, first, Kind.TEXT), as_kind(right, second, Kind.TEXT)
    first, second = comparable(left, first, comparator, right, second)
    if comparator in ("=", "!=") and first.kind is Kind.TEXT:
        references.warn_of_absent_text(left, right.elements if isinstance(right, nodes.ListOf) else [right], scope)
        references.warn_of_absent_text(right, [left], scope)
    computed = first.computed or second.computed

    def run(a: Vector, b: Vector) -> Scalars:
        return operations.compare(a, comparator, b, computed)

    return apply(comparator, run, [first, second], Kind.YES_NO)


def comparable(
    left: nodes.Expression, first: Typed, comparator: str, right: nodes.Expression, second: Typed
) -> tuple[Typed, Typed]:
    """Both sides as values of one kind."""
    ordering = comparator not in ("=", "!=", "contains")
    if ordering and first.kind is second.kind is Kind.TEXT:
        first, second = (converted(side, Kind.NUMBER) or side for side in (first, second))
    if (other := converted(second, first.kind)) is not None:
        second = other
    elif (other := converted(first, second.kind)) is not None:
        first = other
    else:
        message = f"`{left}` is {describe(first.kind)}, and cannot be compared with {describe(second.kind)}"
        raise error(right.span, message, _mixed_kinds_hint(left, first, right))
    if ordering and Kind.DATE not in (first.kind, second.kind) and (kind := first.kind) in (Kind.TEXT, Kind.YES_NO):
        hint = f'rank the values yourself: let level = if {left} = "high" then 2 else 1' if kind is Kind.TEXT else None
        raise error(left.span, f"`{comparator}` does not work on {describe(kind)}, which has no useful order", hint)
    return first, second


def _mixed_kinds_hint(left: nodes.Expression, first: Typed, right: nodes.Expression) -> str | None:
    if first.kind is Kind.YES_NO:
        return f"write `{left}` or `not {left}`"
    if first.kind is Kind.NUMBER and isinstance(right, nodes.Text):
        return f"a number has no quotes: {references.corrected(right, right.value)}"
    if first.kind is Kind.TEXT and isinstance(right, nodes.Number | nodes.Boolean):
        return f"text is quoted: {references.corrected(right, str(nodes.Text(right.span.text)))}"
    return "a date is written 2012-07-16" if first.kind is Kind.DATE else None


def _quoted(node: nodes.Expression) -> nodes.Expression:
    if isinstance(node, nodes.ListOf):
        return nodes.ListOf(tuple(map(_quoted, node.elements)))
    return nodes.Text(node.name) if isinstance(node, nodes.Column) else node


def _refuse_unquoted_text(node: nodes.Expression, scope: Scope) -> None:
    users, item = scope.environment.users, scope.environment.item or ()
    for word in node.elements if isinstance(node, nodes.ListOf) else [node]:
        if isinstance(word, nodes.Column) and users.known and (name := column_name(word.name)) not in users:
            if name in item:
                return
            quoted = f"text is quoted: {references.corrected(node, str(_quoted(node)))}"
            similar = did_you_mean(name, users.names)
            raise error(
                word.span, f"the users have no column `{word.name}`", quoted + (f" (or {similar})" if similar else "")
            )
