"""What the names in a constraint stand for: columns, the item, and the constraint's owners."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from grouprec_dsl.compiler.closures import SubsetSearch
from grouprec_dsl.data.vectors import Floats, Kind, Rows, Vector
from grouprec_dsl.diagnostics import Diagnostic, Span
from grouprec_dsl.syntax import nodes

if TYPE_CHECKING:
    from grouprec_dsl.data.table import Table

ORGANISER = -1
FIRST = np.zeros(1, np.intp)


@dataclass(frozen=True)
class Derived:
    """A column that no table holds. It has no vector where a file is checked without its data."""

    vector: Vector | None
    uses_item: bool = False


@dataclass(frozen=True)
class Columns:
    """The columns of the users, or the attributes of one item, which is `row` of its table."""

    table: "Table | None" = None
    derived: Mapping[str, Derived] = field(default_factory=dict)
    row: int | None = None
    known: bool = True
    """False without data: then any name may be a column, of any type."""

    def __contains__(self, name: str) -> bool:
        return name in self.derived or (self.table is not None and name in self.table)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*(() if self.table is None else self.table.names), *self.derived]))

    def vector(self, name: str, kind: Kind | None = None) -> Vector | None:
        """With `kind`, a table's text is read as that."""
        if name in self.derived:
            return self.derived[name].vector
        if self.table is None:
            return None
        vector = self.table.column(name) if kind is None else self.table.column_as(name, kind)
        return vector if self.row is None else vector.take(np.array([self.row]))


@dataclass(frozen=True)
class Environment:
    """Everything that a constraint can name, but for its owner. `item` is None if there is no item."""

    users: Columns
    item: Columns | None = None
    has_subset: SubsetSearch | None = None
    similarity: Callable[[Rows, Rows], Floats] | None = None
    untrusted: bool = False
    """The author is a customer: no message may tell what other users hold, and nothing may outgrow the table."""


@dataclass(frozen=True, eq=False)
class Owners:
    """The copies of one constraint: one for each owner.

    Copies may be worded differently, but only in their literals, so that one tree serves them all.
    """

    rows: Rows
    wordings: Rows
    """Each copy's place in `texts`."""
    texts: Sequence[str]
    locate: Callable[[int], Span]
    """Where a copy is written."""
    literals: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """By where a literal starts in the tree: its value in each wording."""

    @classmethod
    def of(cls, node: nodes.Node, rows: Rows | None = None) -> "Owners":
        """Owners who share one wording; without `rows`, the organiser."""
        rows = np.array([ORGANISER]) if rows is None else rows
        wordings = np.broadcast_to(np.intp(0), rows.shape)
        return cls(rows, wordings, [node.span.text or str(node)], lambda _: node.span)

    @property
    def is_organiser(self) -> bool:
        return len(self.rows) == 1 and bool(self.rows[0] == ORGANISER)


@dataclass
class Scope:
    """The names of one statement, and what compiling it has found out so far."""

    environment: Environment
    owners: Owners
    uses_item: bool = False
    has_data: bool = True
    """False once a name has no values to hand: then the closures can be checked, but not run."""
    warnings: list[Diagnostic] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    """The members' columns that it reads."""
    parameters: list[Callable[[int], Hashable]] = field(default_factory=list)
    """All that, beside the wording, makes one owner's copy mean something else than another's."""
    calculations: dict[nodes.Node, Callable[[Rows, Rows], Vector]] = field(default_factory=dict)
    """The closures that can fail on some values."""

    def spellings(self, node: nodes.Number | nodes.Text) -> Sequence[str]:
        """A literal's value in each wording."""
        return self.owners.literals.get(node.span.start) or [str(node.value)]

    def span_in(self, node: nodes.Node, wording: int) -> Span:
        """Where a wording has `node`; the tree's own spans are those of the first."""
        return self.owners.locate(int(np.argmax(self.owners.wordings == wording))) if wording else node.span
