"""The items that a group can be formed for: written in place, in a table, or known only by their scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from grouprec_dsl.compiler import expressions, operations
from grouprec_dsl.compiler.scope import Columns, Derived, Environment, Owners, Scope
from grouprec_dsl.data.vectors import Vector
from grouprec_dsl.diagnostics import Diagnostic, GrcError, Span, did_you_mean, error
from grouprec_dsl.names import column_name, fold
from grouprec_dsl.syntax import nodes

if TYPE_CHECKING:
    from grouprec_dsl.data.table import Table


@dataclass(frozen=True, eq=False)
class Item:
    key: str | None
    attributes: Columns


class Catalogue:
    def __init__(self, written: Sequence[nodes.Item], table: "Table | None", scored: Sequence[str]) -> None:
        self.table = table
        values = {item.key.value: _attributes(item) for item in written}
        # An attribute that only some items have is missing in the others, as in a table.
        blank = {name: operations.nothing(v.kind) for attributes in values.values() for name, v in attributes.items()}
        self._written = {
            fold(key): Item(key, Columns(derived={name: Derived(v) for name, v in (blank | attributes).items()}))
            for key, attributes in values.items()
        }
        for item in written:
            if table is not None and table.has_key(item.key.value):
                raise error(item.key.span, f"{table.name} has an item with this key too", "keep one of them")
        if table is None and not written:
            self._written = {fold(key): Item(key, Columns()) for key in scored}

    @cached_property
    def keys(self) -> list[str]:
        listed = [] if self.table is None else self.table.keys(range(len(self.table)))
        return [item.key or "" for item in self._written.values()] + listed

    def item(self, key: str, span: Span) -> Item:
        if fold(key) in self._written:
            return self._written[fold(key)]
        if self.table is not None and (row := int(self.table.rows_of([key])[0])) >= 0:
            return Item(self.keys[len(self._written) + row], Columns(self.table, row=row))
        raise error(span, f'there is no item "{key}"', did_you_mean(key, self.keys[:2000], '"'))


def _attributes(item: nodes.Item) -> dict[str, Vector]:
    values: dict[str, Vector] = {}
    errors: list[Diagnostic] = []
    for attribute in item.attributes:
        try:
            if column_name(attribute.name) in values:
                raise error(
                    attribute.span, f"the item has `{attribute.name}` twice", "for several values, write [a, b]"
                )
            values[column_name(attribute.name)] = _constant(attribute.value)
        except GrcError as failure:
            errors += failure.diagnostics
    if errors:
        raise GrcError(*errors)
    return values


def _constant(value: nodes.Expression) -> Vector:
    for node in value.walk():
        if isinstance(node, nodes.Column | nodes.MyColumn | nodes.ItemAttribute | nodes.Aggregate):
            raise error(node.span, "an item's attribute is a plain value", f'text is quoted: "{node.span.text}"')
    environment = Environment(Columns())
    return expressions.expression(value, Scope(environment, Owners.of(value))).constant(0)
