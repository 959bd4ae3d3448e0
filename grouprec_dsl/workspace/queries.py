"""Questions about the users that cost no more than the question: the program's constraints are not compiled."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from grouprec_dsl.compiler import expressions, operations
from grouprec_dsl.compiler.aggregates import Aggregates, has_aggregate
from grouprec_dsl.compiler.blocks import compile_statement
from grouprec_dsl.compiler.closures import Groups
from grouprec_dsl.compiler.scope import FIRST, Owners, Scope
from grouprec_dsl.compiler.typed import Typed
from grouprec_dsl.data.vectors import TRUE, Kind, Vector
from grouprec_dsl.diagnostics import GrcError, Source, error
from grouprec_dsl.solver.outcome import Budget
from grouprec_dsl.syntax import nodes
from grouprec_dsl.syntax.parser import parse_expression
from grouprec_dsl.workspace.findings import AggregateValue, Constant, Finding, GroupValue, Judgement, Matches, Summary
from grouprec_dsl.workspace.model import Model
from grouprec_dsl.workspace.reach import reach
from grouprec_dsl.workspace.summaries import summarise
from grouprec_dsl.workspace.verdicts import amount_of, describe_group

Question = str | Source | nodes.Expression
SAMPLE = 3
ROWS_AT_ONCE = 1 << 16
MOST_MEASURES = 4


def count(model: Model, condition: Question) -> int:
    node = _parsed(condition)
    test, users = expressions.condition(node, scope := _scope(model, node)), len(model.users)
    _require_data(node, scope)
    # Short runs of rows stay in the processor's cache.
    runs = (np.arange(start, min(start + ROWS_AT_ONCE, users)) for start in range(0, users, ROWS_AT_ONCE))
    meets = (np.broadcast_to(test.scalars(rows, FIRST).data == TRUE, len(rows)) for rows in runs)
    return sum(int(np.count_nonzero(each)) for each in meets)


def matching(model: Model, condition: Question | None, limit: int = SAMPLE) -> Matches:
    node = nodes.Boolean(True) if condition is None else _parsed(condition)
    test, users = expressions.condition(node, scope := _scope(model, node)), model.users
    _require_data(node, scope)
    truth = test.scalars(np.arange(len(users)), FIRST)
    meets = np.broadcast_to(truth.data == TRUE, len(users))
    rows = np.flatnonzero(meets)[:limit]
    cells = users.records(rows)
    columns = [(name, [record[place] for record in cells]) for place, name in enumerate(users.names)]
    columns = [column for column, header in zip(columns, users.headers, strict=True) if header != users.key_name]
    derived = {
        name: each.vector for name, each in model.bound.environment.users.derived.items() if each.vector is not None
    }
    columns = [column for column in columns if column[0] not in derived]
    columns += [(name, [vector.value(row) for row in rows]) for name, vector in derived.items()]
    named = node.columns()
    columns.sort(key=lambda column: column[0] not in named)
    return Matches(
        None if condition is None else str(node),
        int(np.count_nonzero(meets)),
        len(users),
        int(np.count_nonzero(np.broadcast_to(truth.missing, len(users)))),
        (users.key_name or "row", *(name for name, _ in columns)),
        tuple(zip(users.keys(rows), *(values for _, values in columns), strict=True)),
    )


def asks_for_a_value(statement: nodes.Statement) -> nodes.Expression | None:
    """The expression, if the statement is one that can be evaluated without being a constraint on a group."""
    if not isinstance(statement, nodes.Condition):
        return None
    return statement.condition if _is_amount(statement.condition) or not has_aggregate(statement) else None


def evaluate(model: Model, question: Question, group: Sequence[str], seconds: float) -> Iterator[Finding]:
    scope = _scope(model, node := _parsed(question))
    if has_aggregate(node):
        quantified = Aggregates(scope).value(node, ratio=True)
        _require_data(node, scope)
        yield from scope.warnings
        if group:
            members = Groups(np.sort(model.rows_of(group, "group")))
            yield GroupValue(str(node), amount_of(quantified.amount(0), members, quantified.kind))
        yield _measure(model, node, Budget(time.monotonic() + seconds))
    else:
        typed = expressions.expression(node, scope)
        _require_data(node, scope)
        yield from scope.warnings
        yield _per_user(model, node, typed)


def probe(model: Model, statement: nodes.Statement, group: Sequence[str], seconds: float) -> Iterator[Finding]:
    """What there is to say of a statement that has been checked, quickest first."""
    try:
        yield from _about(model, statement, Budget(time.monotonic() + seconds))
    except NoItemError:
        return
    if group and not isinstance(statement, nodes.SetUp):
        rules = compile_statement(statement, model.bound.environment).rules
        if all(rule.scope.has_data for rule in rules):
            problem = replace(model.constraints, rules=tuple(rules), sizes=range(len(model.users) + 1))
            yield Judgement(describe_group(model, problem, model.rows_of(group, "group")).constraints)


def _about(model: Model, statement: nodes.Statement, budget: Budget) -> Iterator[Finding]:
    match statement:
        case nodes.Prefer(constraint):
            yield from _about(model, constraint, budget)
        case nodes.Let(name):
            yield _spread(model, nodes.Column(name))
        case nodes.Objective(_, value):
            yield _measure(model, value, budget)
        case nodes.Include(quantity, nodes.Node() as condition) if has_aggregate(condition):
            yield from _parts(model, condition, budget, among=quantity)
        case nodes.Include(_, nodes.Node() as condition, per):
            yield matching(model, condition)
            yield from (_spread(model, column) for column in per)
            if not per and model.setup.choose:
                yield _measure(model, nodes.Aggregate("count", None, condition), budget)
        case nodes.Include(_, None, per):
            yield from (_spread(model, column) for column in per)
        case nodes.Condition(condition) | nodes.Everyone(condition) | nodes.Exclude(condition):
            yield from _parts(model, condition, budget)
        case nodes.UsersWhere(condition):
            yield matching(model, condition)


def _spread(model: Model, column: nodes.Column) -> Summary:
    typed = expressions.expression(column, scope := _scope(model, column))
    _require_data(column, scope)
    return summarise(str(column), _values(model, typed))


def _parts(
    model: Model, condition: nodes.Expression, budget: Budget, among: nodes.Quantity | None = None
) -> Iterator[Finding]:
    """Who meets the per-user parts of a condition, and what its aggregates can come to."""
    parts = expressions.conjuncts(condition) if has_aggregate(condition) else [condition]
    each = [part for part in parts if not has_aggregate(part)]
    selector = nodes.And(tuple(each), span=condition.span) if len(each) > 1 else each[0] if each else None
    if selector is not None:
        typed = expressions.expression(selector, scope := _scope(model, selector))
        _require_data(selector, scope)
        yield _per_user(model, selector, typed)
    for amount in list(dict.fromkeys(_amounts(condition)))[:MOST_MEASURES]:
        yield _measure(model, amount, budget, selector, among)


def _per_user(model: Model, node: nodes.Expression, typed: Typed) -> Finding:
    if not typed.per_member:
        return Constant(str(node), typed.constant(0).value(0))
    if typed.kind is Kind.YES_NO and not typed.is_list:
        return matching(model, node)
    return summarise(str(node), _values(model, typed))


def _values(model: Model, typed: Typed) -> Vector:
    return operations.spread(typed.run(np.arange(len(model.users)), FIRST), len(model.users))


def _measure(
    model: Model,
    node: nodes.Expression,
    budget: Budget,
    selector: nodes.Expression | None = None,
    among: nodes.Quantity | None = None,
) -> AggregateValue:
    quantified = Aggregates(scope := _scope(model, node)).value(node, ratio=True)
    _require_data(node, scope)
    amount, everyone = quantified.amount(0), Groups(np.arange(len(model.users)))
    overall = amount_of(amount, everyone, quantified.kind) if everyone.size else None
    return AggregateValue(
        str(node), overall, reach(model, node, selector, among, budget) if amount.divisor is None else None
    )


def _is_amount(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Aggregate | nodes.Arithmetic | nodes.Negate) and has_aggregate(node)


def _amounts(node: nodes.Node) -> Iterator[nodes.Expression]:
    """The largest expressions over aggregates that a condition compares."""
    if isinstance(node, nodes.Expression) and _is_amount(node):
        yield node
    else:
        for child in node.children():
            yield from _amounts(child)


def _parsed(question: Question) -> nodes.Expression:
    return question if isinstance(question, nodes.Node) else parse_expression(question)


def _scope(model: Model, node: nodes.Expression) -> Scope:
    return Scope(model.bound.environment, Owners.of(node))


class NoItemError(GrcError):
    """The answer differs from item to item."""


def _require_data(node: nodes.Expression, scope: Scope) -> None:
    if not scope.has_data:
        hint = 'name one, as in: choose 8 users for "key"'
        raise NoItemError(*error(node.span, "this depends on the item, and none is chosen", hint).diagnostics)
