"""Binds statements to the users once, and to each item at the cost of only what depends on it."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING

import numpy as np

from grouprec_dsl.compiler import expressions, operations
from grouprec_dsl.compiler.blocks import Compiled, compile_statement
from grouprec_dsl.compiler.closures import NOBODY
from grouprec_dsl.compiler.scope import FIRST, Columns, Derived, Environment, Owners, Scope
from grouprec_dsl.data.vectors import Kind, Mask, Rows, Scalars
from grouprec_dsl.diagnostics import Diagnostic, GrcError, did_you_mean, error
from grouprec_dsl.names import column_name
from grouprec_dsl.solver.subsets import has_subset
from grouprec_dsl.syntax import nodes
from grouprec_dsl.workspace.catalogue import Item

if TYPE_CHECKING:
    from grouprec_dsl.compiler.cells import ConstraintsColumn
    from grouprec_dsl.data.scores import Scores
    from grouprec_dsl.data.table import Table


@dataclass
class BoundStatements:
    """Statements bound to the users and one item."""

    environment: Environment
    compiled: Compiled
    invalid: Rows = field(default_factory=lambda: NOBODY)
    """The users whose constraints cells have errors."""
    predicted: Mask | None = None


@dataclass(eq=False)
class Binding:
    """The users with their derived columns. Keeps what it has compiled, for the next item or the next statement."""

    users: "Table | None"
    lets: Mapping[str, nodes.Let]
    scores: "Scores | None"
    constraints_from: nodes.Column | None
    skip_invalid: bool
    _derived: dict[str, Derived] = field(default_factory=dict)
    _compiled: dict[int, tuple[nodes.Statement, Compiled]] = field(default_factory=dict)
    _column: "ConstraintsColumn | None" = None
    _lock: threading.RLock = field(default_factory=threading.RLock)

    def serves(self, other: "Binding") -> bool:
        same_data = self.users is other.users and self.scores is other.scores
        return same_data and (self.lets, self.constraints_from) == (other.lets, other.constraints_from)

    def environment(self, item: Item | None) -> BoundStatements:
        """Without any constraints yet."""
        derived, predicted = dict(self._derived), None
        if self.scores is not None:
            needs_an_item = item is None or not item.attributes.known
            if needs_an_item and self.scores.item_keys:
                derived["score"] = Derived(None, uses_item=True)
            else:
                scores = self.scores.for_item(item.key if item else None)
                derived["score"], predicted = Derived(Scalars(Kind.NUMBER, scores.values), True), scores.predicted
        users = Columns(self.users, derived, known=self.users is not None)
        environment = Environment(
            users, item.attributes if item else None, has_subset, self.scores.similarity if self.scores else None
        )
        return BoundStatements(
            environment, Compiled(diagnostics=self._derive(derived, environment)), predicted=predicted
        )

    def bind(self, statements: Sequence[nodes.Block | nodes.Constraint], item: Item | None) -> BoundStatements:
        with self._lock:
            bound = self.environment(item)
            for statement in statements:
                if id(statement) in self._compiled:
                    compiled = self._compiled[id(statement)][1]
                elif not (compiled := compile_statement(statement, bound.environment)).uses_item:
                    self._compiled[id(statement)] = statement, compiled
                bound.compiled.extend(compiled)
            try:
                self._bind_cells(bound)
            except GrcError as failure:
                bound.compiled.diagnostics += failure.diagnostics
            return bound

    def _derive(self, derived: dict[str, Derived], environment: Environment) -> list[Diagnostic]:
        """Computes each `let` once, after those that it names. In its own definition a name is the table's column."""
        needs = {name: (let.value.columns() & self.lets.keys()) - {name} for name, let in self.lets.items()}
        try:
            order = list(TopologicalSorter(needs).static_order())
        except CycleError as cycle:
            derived |= dict.fromkeys(self.lets, Derived(None))
            names = cycle.args[1]
            return [Diagnostic(self.lets[names[0]].span, "this is defined by itself: " + " → ".join(names))]
        diagnostics = []
        for name in (name for name in order if name not in derived):
            scope = Scope(environment, Owners.of(self.lets[name]))
            try:
                derived[name] = self._compute(name, scope)
            except GrcError as failure:
                derived[name] = Derived(None, uses_item=True)
                scope.warnings += failure.diagnostics
            diagnostics += scope.warnings
            if not derived[name].uses_item and not scope.warnings:
                self._derived[name] = derived[name]
        return diagnostics

    def _compute(self, name: str, scope: Scope) -> Derived:
        value = self.lets[name].value
        typed = expressions.number(value, scope) if name == "score" else expressions.expression(value, scope)
        if self.users is None or not scope.has_data:
            return Derived(None, scope.uses_item)
        return Derived(
            operations.spread(typed.run(np.arange(len(self.users)), FIRST), len(self.users)), scope.uses_item
        )

    @property
    def constraints_column(self) -> str:
        return column_name(self.constraints_from.name) if self.constraints_from else "constraints"

    def _bind_cells(self, bound: BoundStatements) -> None:
        name = self.constraints_column
        if self.users is None:
            return
        if name not in self.users:
            if self.constraints_from:
                message = f"the users have no column `{self.constraints_from.name}`"
                raise error(self.constraints_from.span, message, did_you_mean(name, self.users.names))
            return
        if self._column is None:
            from grouprec_dsl.compiler.cells import ConstraintsColumn

            self._column = ConstraintsColumn(self.users, name)
        cells = self._column.compile(bound.environment, every_error=self.skip_invalid)
        if self.skip_invalid:
            bound.invalid = cells.invalid
            cells.compiled.diagnostics = [replace(each, severity="warning") for each in cells.compiled.diagnostics]
        bound.compiled.extend(cells.compiled)
