"""The AST: frozen, typed, and made for `match`. Spans play no part in equality."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from decimal import Decimal
from typing import Literal, TypeAlias

from grouprec_dsl.diagnostics import Source, Span
from grouprec_dsl.names import column_name

Comparator: TypeAlias = Literal["=", "!=", "<", "<=", ">", ">=", "contains"]
Operator: TypeAlias = Literal["+", "-", "*", "/"]

NOWHERE = Source("<ast>").span


@dataclass(frozen=True)
class Node:
    span: Span = field(default=NOWHERE, kw_only=True, compare=False, repr=False)

    def children(self) -> Iterator["Node"]:
        for part in fields(self):
            value = getattr(self, part.name)
            yield from (each for each in (value if isinstance(value, tuple) else (value,)) if isinstance(each, Node))

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, parents first."""
        yield self
        for child in self.children():
            yield from child.walk()

    def columns(self) -> frozenset[str]:
        """The user columns named here or below, `my.` ones included, as `names.column_name` spells them."""
        if isinstance(self, TableFrom) and self.role != "users":
            return frozenset()
        if isinstance(self, Column | MyColumn):
            return frozenset({column_name(self.name)})
        return frozenset().union(*(child.columns() for child in self.children()))

    def __str__(self) -> str:
        """Text that parses back to an equal node."""
        from grouprec_dsl.syntax.printer import to_text

        return to_text(self)


# Values and names


@dataclass(frozen=True)
class Number(Node):
    """Never negative: `-5` is a `Negate`."""

    value: Decimal


@dataclass(frozen=True)
class Text(Node):
    """Also a key or a path. The span includes the quotes."""

    value: str


@dataclass(frozen=True)
class Boolean(Node):
    value: bool


@dataclass(frozen=True)
class Date(Node):
    value: datetime.date


@dataclass(frozen=True)
class ListOf(Node):
    elements: tuple["Expression", ...]


@dataclass(frozen=True)
class Column(Node):
    """A member's value. Every `name` in the tree is as typed, without backquotes."""

    name: str


@dataclass(frozen=True)
class MyColumn(Node):
    """`my.name`: the owner's value."""

    name: str


@dataclass(frozen=True)
class ItemAttribute(Node):
    """`item.name`."""

    name: str


# Expressions


@dataclass(frozen=True)
class Negate(Node):
    operand: "Expression"


@dataclass(frozen=True)
class Arithmetic(Node):
    """Operands joined left to right, by operators that are all `+ -` or all `* /`."""

    operands: tuple["Expression", ...]
    operators: tuple[Operator, ...]


@dataclass(frozen=True)
class Abs(Node):
    operand: "Expression"


@dataclass(frozen=True)
class Split(Node):
    text: "Expression"
    separator: Text


@dataclass(frozen=True)
class If(Node):
    condition: "Expression"
    then: "Expression"
    otherwise: "Expression"


@dataclass(frozen=True)
class Aggregate(Node):
    """`count(*)` has no argument."""

    function: Literal["avg", "sum", "min", "max", "count"]
    argument: "Expression | None"
    where: "Expression | None" = None
    distinct: bool = False


@dataclass(frozen=True)
class Compare(Node):
    left: "Expression"
    comparator: Comparator
    right: "Expression"


@dataclass(frozen=True)
class Chain(Node):
    """`30 < age < 40`. Both comparators point the same way."""

    left: "Expression"
    first: Comparator
    middle: "Expression"
    second: Comparator
    right: "Expression"


@dataclass(frozen=True)
class Between(Node):
    value: "Expression"
    low: "Expression"
    high: "Expression"


@dataclass(frozen=True)
class In(Node):
    value: "Expression"
    options: "Expression"
    negated: bool = False


@dataclass(frozen=True)
class IsMissing(Node):
    value: "Expression"
    negated: bool = False


@dataclass(frozen=True)
class Not(Node):
    operand: "Expression"


@dataclass(frozen=True)
class And(Node):
    operands: tuple["Expression", ...]


@dataclass(frozen=True)
class Or(Node):
    operands: tuple["Expression", ...]


Expression: TypeAlias = (
    Number | Text | Boolean | Date | ListOf | Column | MyColumn | ItemAttribute
    | Negate | Arithmetic | Abs | Split | If | Aggregate
    | Compare | Chain | Between | In | IsMissing | Not | And | Or
)  # fmt: skip


# Constraints


@dataclass(frozen=True)
class Share(Node):
    """`40%` of the group."""

    percent: Decimal


@dataclass(frozen=True)
class Quantity(Node):
    """`most` and `no` have no amount, `between` has two, and the rest have one. A `Number` here is whole."""

    kind: Literal["at least", "at most", "exactly", "more than", "fewer than", "between", "most", "no"]
    amounts: tuple[Number | Share, ...] = ()


@dataclass(frozen=True)
class Condition(Node):
    """A bare condition: on the item, on every member, or on aggregates."""

    condition: Expression


@dataclass(frozen=True)
class Everyone(Node):
    """`everyone has …`."""

    condition: Expression


@dataclass(frozen=True)
class Others(Node):
    """`others have …`."""

    condition: Expression


@dataclass(frozen=True)
class Include(Node):
    """`include at least 10 users|others [with …] [per …]`."""

    quantity: Quantity
    condition: Expression | None = None
    per: tuple[Column, ...] = ()
    others: bool = False


@dataclass(frozen=True)
class Exclude(Node):
    """`exclude users|others with …`."""

    condition: Expression
    others: bool = False


@dataclass(frozen=True)
class IncludeKeys(Node):
    keys: tuple[Text, ...]


@dataclass(frozen=True)
class ExcludeKeys(Node):
    keys: tuple[Text, ...]


HardConstraint: TypeAlias = Condition | Everyone | Others | Include | Exclude | IncludeKeys | ExcludeKeys


@dataclass(frozen=True)
class Prefer(Node):
    """A soft constraint, with at most one of `priority` and `worth`."""

    constraint: HardConstraint
    priority: int | None = None
    worth: Decimal | None = None


Constraint: TypeAlias = HardConstraint | Prefer


# Whose constraint it is


@dataclass(frozen=True)
class UserBlock(Node):
    """`user "key" { … }`."""

    key: Text
    constraints: tuple[Constraint, ...]


@dataclass(frozen=True)
class UsersWhere(Node):
    """`users where … { … }`."""

    condition: Expression
    constraints: tuple[Constraint, ...]


@dataclass(frozen=True)
class EveryUser(Node):
    """`every user { … }`."""

    constraints: tuple[Constraint, ...]


Block: TypeAlias = UserBlock | UsersWhere | EveryUser


# Set-up


@dataclass(frozen=True)
class TableFrom(Node):
    """`users from "f" [sheet "s"] [encoding "e"] [dates "day/month"] [decimal ","] [key col] [with "g", …]`."""

    role: Literal["users", "items", "scores", "ratings"]
    path: Text
    sheet: Text | None = None
    encoding: Text | None = None
    dates: Text | None = None
    decimal: Text | None = None
    key: Column | None = None
    side_tables: tuple[Text, ...] = ()


@dataclass(frozen=True)
class Attribute(Node):
    name: str
    value: Expression


@dataclass(frozen=True)
class Item(Node):
    """`item "key" { name = value … }`."""

    key: Text
    attributes: tuple[Attribute, ...]


@dataclass(frozen=True)
class ConstraintsFrom(Node):
    column: Column


@dataclass(frozen=True)
class Let(Node):
    name: str
    value: Expression


@dataclass(frozen=True)
class Choose(Node):
    """The size: 1 <= `fewest` <= `most`. `choose at most 8 users` has `fewest` 1."""

    fewest: int
    most: int
    item: Text | None = None


@dataclass(frozen=True)
class Objective(Node):
    direction: Literal["maximize", "minimize"]
    value: Expression


SetUp: TypeAlias = TableFrom | Item | ConstraintsFrom | Let | Choose | Objective
Statement: TypeAlias = SetUp | Block | Constraint


@dataclass(frozen=True)
class Program(Node):
    statements: tuple[Statement, ...]
