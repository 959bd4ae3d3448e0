"""Names and literals, resolved against the data."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from grouprec_dsl.compiler.operations import nothing
from grouprec_dsl.compiler.scope import Columns, Scope
from grouprec_dsl.compiler.typed import Blanks, Typed, constant, leaf
from grouprec_dsl.data.vectors import EPOCH, Kind, Lists, Rows, Scalars, Vector, Vocabulary, texts
from grouprec_dsl.diagnostics import GrcError, Span, did_you_mean, error, warning
from grouprec_dsl.names import column_name, fold
from grouprec_dsl.syntax import nodes

if TYPE_CHECKING:
    from grouprec_dsl.data.table import Table

Reference = nodes.Column | nodes.MyColumn | nodes.ItemAttribute
MOST_WARNINGS = 5
MOST_NAMES_LISTED = 12
MOST_WORDS_SEARCHED = 2000
NOT_COLUMNS = {
    **dict.fromkeys(("yes", "no"), "yes and no are written `true` and `false`"),
    **dict.fromkeys(("null", "none", "nil", "na", "nan", "blank"), "for a blank cell, write `… is missing`"),
}


def reference(node: Reference, scope: Scope) -> Typed:
    name, environment = column_name(node.name), scope.environment
    if isinstance(node, nodes.MyColumn):
        require_owner(node.span, "`my.`", scope)
    if isinstance(node, nodes.Column) and name == "similarity" and name not in environment.users:
        return _similarity(node, scope)
    columns = _columns(node, scope)
    if columns.known and name not in columns:
        raise _unknown(node, columns, scope)
    if isinstance(node, nodes.ItemAttribute) or (name in columns.derived and columns.derived[name].uses_item):
        scope.uses_item = True
    vector = columns.vector(name)
    if vector is None:
        scope.has_data = False
        shape = name if isinstance(node, nodes.Column) else None
        return Typed(lambda members, copies: nothing(Kind.NUMBER), None, shape=shape, complete=False)

    def reread(kind: Kind) -> Typed | None:
        table = None if name in columns.derived else columns.table
        if table is not None and (kind is Kind.DATE or table.mostly(name) is kind or vector.missing.all()):
            as_kind = columns.vector(name, kind)
            return _read(node, vector if as_kind is None else as_kind, scope)
        return (
            _read(node, as_dates(vector, node.span), scope) if kind is Kind.DATE and not environment.untrusted else None
        )

    return replace(_read(node, vector, scope), reread=reread)


def _read(node: Reference, vector: Vector, scope: Scope) -> Typed:
    name, owners = column_name(node.name), scope.owners.rows
    if isinstance(node, nodes.ItemAttribute):
        return constant(vector)
    if isinstance(node, nodes.Column):
        scope.columns.append(name)
        typed = leaf(vector, lambda members, copies: vector.take(members), f"{name!r}{vector.kind.name}")
    else:
        typed = leaf(vector, lambda members, copies: vector.take(owners[copies]))
        scope.parameters.append(lambda copy: repr(vector.value(owners[copy])))
    blanks = () if typed.complete else (Blanks(name, vector, isinstance(node, nodes.MyColumn)),)
    return replace(typed, blanks=blanks, computed=name in scope.environment.users.derived)


def _columns(node: Reference, scope: Scope) -> Columns:
    if not isinstance(node, nodes.ItemAttribute):
        return scope.environment.users
    if scope.environment.item is None:
        raise error(node.span, f"`{node}` needs an item, and there is none", 'write one: item "trip" { cost = 900 }')
    return scope.environment.item


def _unknown(node: Reference, columns: Columns, scope: Scope) -> GrcError:
    name, item = column_name(node.name), scope.environment.item
    listed = ", ".join(columns.names[:MOST_NAMES_LISTED]) + (", …" if len(columns.names) > MOST_NAMES_LISTED else "")
    hint = NOT_COLUMNS.get(name) or did_you_mean(name, columns.names) or (f"there are: {listed}" if listed else None)
    if isinstance(node, nodes.ItemAttribute):
        return error(node.span, f"the item has no attribute `{node.name}`", hint)
    if item is not None and name in item:
        hint = f"it is the item's: {corrected(node, f'item.{nodes.Column(node.name)}')}"
    return error(node.span, f"the users have no column `{node.name}`", hint)


def corrected(node: nodes.Node, replacement: str) -> str:
    """The line that holds `node`, with other text in its place."""
    line, start = node.span.source_line, node.span.column - 1
    return (line[:start] + replacement + line[start + len(node.span.text) :]).strip()


def require_owner(span: Span, what: str, scope: Scope) -> None:
    if scope.owners.is_organiser:
        hint = 'put it in a user\'s block: `every user { … }` or `user "key" { … }`'
        raise error(span, f"{what} has a meaning only in a user's own constraint", hint)


def owner_of_copy(scope: Scope) -> Typed:
    """The owner's row, for what differs with each owner."""
    owners = scope.owners.rows
    scope.parameters.append(int)
    return Typed(lambda members, copies: Scalars(Kind.NUMBER, owners[copies].astype(float)), Kind.NUMBER)


def _similarity(node: nodes.Column, scope: Scope) -> Typed:
    likeness, owners = scope.environment.similarity, scope.owners.rows
    if likeness is None and scope.environment.users.known:
        raise error(node.span, "`similarity` compares users' ratings, and there are none", 'add: ratings from "file"')
    require_owner(node.span, "`similarity`", scope)

    def run(members: Rows, copies: Rows) -> Scalars:
        return nothing(Kind.NUMBER) if likeness is None else Scalars(Kind.NUMBER, likeness(members, owners[copies]))

    return Typed(run, Kind.NUMBER, shape="similarity(?)", constants=(owner_of_copy(scope),), complete=False)


def literal(node: nodes.Number | nodes.Text, scope: Scope) -> Typed:
    spellings, wordings = scope.spellings(node), scope.owners.wordings

    def by_wording(vector: Vector) -> Typed:
        if len(spellings) == 1:
            return constant(vector)
        return leaf(vector, lambda members, copies: vector.take(wordings[copies]))

    if isinstance(node, nodes.Number):
        return by_wording(Scalars(Kind.NUMBER, np.array(spellings, float)))
    words = texts(spellings)
    return replace(
        by_wording(words), reread=lambda kind: by_wording(as_dates(words, node.span)) if kind is Kind.DATE else None
    )


def as_dates(vector: Vector, span: Span) -> Vector:
    from grouprec_dsl.data.dates import read_date

    if isinstance(vector, Lists):
        return replace(vector, elements=as_dates(vector.elements, span))  # type: ignore[arg-type]
    days = []
    for word in vector.vocabulary.words:
        if (date := read_date(word)) is None:
            raise error(span, f'"{word}" is compared with a date, but does not read as one', "write it as 2012-07-16")
        days.append((date - EPOCH).days)
    return Scalars(Kind.DATE, np.array([*days, np.nan])[vector.data])


def rows_of_key(key: nodes.Text, scope: Scope) -> Callable[[int], int]:
    """For each copy, the user whom the key names."""
    table, spellings, wordings = scope.environment.users.table, scope.spellings(key), scope.owners.wordings
    if table is None:
        return lambda copy: 0
    rows = table.rows_of(spellings)
    if (rows < 0).any():
        wording = int(np.argmax(rows < 0))
        raise unknown_key(spellings[wording], table, scope.span_in(key, wording), not scope.environment.untrusted)
    return lambda copy: int(rows[wordings[copy] if len(rows) > 1 else 0])


def unknown_key(key: str, users: "Table", span: Span, suggest: bool = True) -> GrcError:
    hint = did_you_mean(key, users.keys(range(min(len(users), MOST_WORDS_SEARCHED))), '"') if suggest else None
    keys = f"keys are in the column `{users.key_name}`" if users.key_name else "keys are row numbers, from 1"
    return error(span, f'no user has the key "{key}"', hint or keys)


def warn_of_absent_text(column: nodes.Expression, values: Sequence[nodes.Expression], scope: Scope) -> None:
    name = column_name(column.name) if isinstance(column, nodes.Column) else ""
    vector = scope.environment.users.vector(name) if name in scope.environment.users else None
    if vector is None or vector.kind is not Kind.TEXT or scope.environment.untrusted:
        return
    vocabulary: Vocabulary = (vector.elements if isinstance(vector, Lists) else vector).vocabulary
    for value in (value for value in values if isinstance(value, nodes.Text)):
        absent = {
            word: wording for wording, word in enumerate(scope.spellings(value)) if fold(word) not in vocabulary.code_of
        }
        for word, wording in list(absent.items())[:MOST_WARNINGS]:
            hint = did_you_mean(word, vocabulary.words[:MOST_WORDS_SEARCHED], '"')
            scope.warnings.append(warning(scope.span_in(value, wording), f'nobody has "{word}" in `{name}`', hint))
