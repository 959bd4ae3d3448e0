"""A naive reading of the language: judge a group straight from the AST, and try every group.

It shares only the parser with the product, so the two can be wrong together only by coincidence.
"""

import math
from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import combinations, product

from grouprec_dsl.syntax import nodes as n
from grouprec_dsl.syntax.parser import parse
from tests.oracle.expressions import Scope, elements, exact

TOTAL_SCORE = n.Objective("maximize", n.Aggregate("sum", n.Column("score")))


@cache
def aggregates(expression):
    return [node for node in expression.walk() if isinstance(node, n.Aggregate)]


def conjuncts(expression):
    if isinstance(expression, n.And):
        return [part for operand in expression.operands for part in conjuncts(operand)]
    return [expression]


def amounts(quantity, size):
    return [
        Fraction(amount.percent) * size / 100 if isinstance(amount, n.Share) else Fraction(amount.value)
        for amount in quantity.amounts
    ]


def allows(quantity, count, size):
    match quantity.kind, *amounts(quantity, size):
        case "at least", amount:
            return count >= amount
        case "at most", amount:
            return count <= amount
        case "exactly", amount:
            return count == amount
        case "more than", amount:
            return count > amount
        case "fewer than", amount:
            return count < amount
        case "between", low, high:
            return low <= count <= high
        case ("most",):
            return 2 * count > size
        case ("no",):
            return count == 0
    raise TypeError(quantity)


def some_meet(scope, condition, wanted, members):
    """Whether some `wanted` of the members meet the per-user parts each, and the aggregate parts together."""
    together = [part for part in conjuncts(condition) if aggregates(part)]
    each = [part for part in conjuncts(condition) if not aggregates(part)]
    need_values = [aggregate for aggregate in aggregates(condition) if aggregate.function != "count"]
    candidates = [
        user
        for user in members
        if all(scope.meets(part, user) for part in each)
        and all(None not in scope.covered(aggregate, [user]) for aggregate in need_values)
    ]
    return wanted == 0 or any(
        all(scope.value(part, group=subset) is True for part in together) for subset in combinations(candidates, wanted)
    )


@dataclass(frozen=True)
class Rule:
    """One statement of one owner; the organiser is `None`. A rule with a priority or a worth is soft."""

    text: str
    owner: str | None
    constraint: n.HardConstraint
    priority: int | None = None
    worth: Fraction | None = None

    @classmethod
    def of(cls, statement, owner=None):
        match statement:
            case n.Prefer(constraint, None, None):
                return cls(statement.span.text, owner, constraint, priority=1 if owner is None else 0)
            case n.Prefer(constraint, priority, worth):
                return cls(statement.span.text, owner, constraint, priority, worth and Fraction(worth))
        return cls(statement.span.text, owner, statement)

    @property
    def soft(self):
        return self.priority is not None or self.worth is not None

    @property
    def is_user_to_item(self):
        about_members = any(isinstance(node, n.Column | n.Aggregate) for node in self.constraint.walk())
        return self.owner is not None and isinstance(self.constraint, n.Condition) and not about_members


@dataclass(frozen=True)
class Oracle:
    """A problem. Groups are collections of keys."""

    users: dict[str, dict]
    scope: Scope
    rules: tuple[Rule, ...]
    size: n.Choose | None
    objective: n.Objective | None

    @classmethod
    def read(cls, text, users, item=None):
        statements = parse(text).statements
        rows = {user["id"]: {name: exact(value) for name, value in user.items()} for user in users}
        scope = Scope(
            item={name: exact(value) for name, value in (item or {}).items()},
            lets={let.name.lower(): let.value for let in statements if isinstance(let, n.Let)},
        )
        rules, size, cells = [], None, "constraints"
        objective = TOTAL_SCORE if "score" in users[0] or "score" in scope.lets else None
        for statement in statements:
            match statement:
                case n.Let():
                    pass
                case n.Choose():
                    size = statement
                case n.Objective():
                    objective = statement
                case n.ConstraintsFrom(column):
                    cells = column.name
                case n.Item(_, attributes):
                    scope.item.update({each.name.lower(): scope.value(each.value) for each in attributes})
                case n.UserBlock() | n.UsersWhere() | n.EveryUser():
                    pass
                case _:
                    rules.append(Rule.of(statement))
        for user in users:
            key = user["id"]
            own = list(parse(user[cells]).statements) if user.get(cells) else []
            for statement in statements:
                match statement:
                    case n.UserBlock(name, constraints) if exact(name.value) == exact(key):
                        own += constraints
                    case n.UsersWhere(condition, constraints) if scope.meets(condition, rows[key]):
                        own += constraints
                    case n.EveryUser(constraints):
                        own += constraints
            rules += [Rule.of(statement, key) for statement in own]
        return cls(rows, scope, tuple(rules), size, objective)

    def holds(self, rule, group):
        owner = self.users.get(rule.owner)
        scope = replace(self.scope, owner=owner)
        members = [self.users[key] for key in group]
        others = [user for user in members if user is not owner]
        match rule.constraint:
            case n.Condition(condition) if aggregates(condition):
                return scope.value(condition, group=members) is True
            case n.Condition(condition) | n.Everyone(condition):
                return all(scope.meets(condition, user) for user in members)
            case n.Others(condition):
                return all(scope.meets(condition, user) for user in others)
            case n.Exclude(condition, only_others):
                return not any(scope.meets(condition, user) for user in (others if only_others else members))
            case n.IncludeKeys(keys):
                return all(exact(key.value) in map(exact, group) for key in keys)
            case n.ExcludeKeys(keys):
                return all(exact(key.value) not in map(exact, group) for key in keys)
            case n.Include(others=only_others):
                return self.includes(scope, rule.constraint, others if only_others else members)
        raise TypeError(rule.constraint)

    def includes(self, scope, include, members):
        def cells(user):
            return set(product(*(elements(scope.column(column.name, user)) for column in include.per)))

        def enough(candidates):
            if include.condition and aggregates(include.condition):
                (wanted,) = amounts(include.quantity, len(members))
                return some_meet(scope, include.condition, math.ceil(wanted), candidates)
            count = sum(scope.meets(include.condition, user) for user in candidates)
            return allows(include.quantity, count, len(members))

        if not include.per:
            return enough(members)
        in_table = set().union(*map(cells, self.users.values()))
        placed = [(user, cells(user)) for user in members]
        return all(enough([user for user, own in placed if cell in own]) for cell in in_table)

    def binding(self, group):
        return [rule for rule in self.rules if rule.owner is None or rule.owner in group]

    def verdicts(self, group):
        return {(rule.text, rule.owner, rule.soft, self.holds(rule, group)) for rule in self.binding(group)}

    @property
    def sizes(self):
        return range(self.size.fewest, self.size.most + 1) if self.size else range(1, len(self.users) + 1)

    def satisfiable(self, group):
        hard = (rule for rule in self.binding(group) if not rule.soft)
        return len(group) in self.sizes and all(self.holds(rule, group) for rule in hard)

    @property
    def sign(self):
        return -1 if self.objective and self.objective.direction == "minimize" else 1

    def objective_value(self, group):
        """The objective, made worse by the worth of each broken preference."""
        members = [self.users[key] for key in group]
        value = self.scope.value(self.objective.value, group=members) if self.objective else 0
        lost = sum(rule.worth for rule in self.binding(group) if rule.worth and not self.holds(rule, group))
        return None if value is None else value - self.sign * lost

    def merit(self, group, relax=None):
        """What ranks a group, most important first and larger better; `None` if the group is no answer."""
        if len(group) not in self.sizes or not (relax or self.satisfiable(group)):
            return None
        broken = [rule for rule in self.binding(group) if (relax or rule.soft) and not self.holds(rule, group)]
        let_down = [rule.owner for rule in broken if not rule.soft]
        value = self.objective_value(group)
        if value is None or (relax == "members" and None in let_down):
            return None
        missed = Counter(rule.priority for rule in broken)
        priorities = sorted({rule.priority for rule in self.rules if rule.priority}, reverse=True)
        return (
            -len(set(let_down) if relax == "members" else let_down),
            *(-missed[priority] for priority in priorities),
            self.sign * value,
            -missed[0],
        )

    def groups(self):
        return (frozenset(group) for size in self.sizes for group in combinations(self.users, size))

    def answers(self, relax=None):
        """Every answer with its merit, best first."""
        found = [(group, merit) for group in self.groups() if (merit := self.merit(group, relax))]
        return dict(sorted(found, key=lambda answer: answer[1], reverse=True))

    def feasible(self):
        return any(self.merit(group) for group in self.groups())
