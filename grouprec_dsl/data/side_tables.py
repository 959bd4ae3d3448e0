"""Joins more columns to a table by its key."""

import numpy as np

from grouprec_dsl.data.columns import Column, ListCells, Sheet, single
from grouprec_dsl.data.keys import Keys, referring_column, unmatched
from grouprec_dsl.data.vectors import Rows
from grouprec_dsl.diagnostics import Span, error
from grouprec_dsl.names import column_name


def join(main: Sheet, keys: Keys, side: Sheet, noun: str, span: Span) -> Sheet:
    """`main` with the columns of `side`. If any key is repeated there, they all hold lists."""
    if keys.column is None:
        message = f'"{main.name}" has no key on which to join "{side.name}"'
        raise error(span, message, "name a column before `with`, as in `key email`")
    header = keys.column.header
    place = referring_column(side.names, noun, header)
    if place is None:
        raise error(span, f'"{side.name}" has no column `{header}` on which to join it')
    references = single(side.named(side.names[place]))
    owners = keys.rows_of(references.text)
    matched = np.flatnonzero(owners >= 0)
    counts = np.bincount(owners[matched], minlength=len(main))
    order = matched[np.argsort(owners[matched], kind="stable")]
    columns = [
        _regrouped(column, order, counts)
        for column, name in zip(side.columns, side.names, strict=True)
        if column is not references and name != column_name(header)
    ]
    warnings = [
        *unmatched(references, np.flatnonzero(owners < 0), f'these keys are not in "{main.name}"'),
        *unmatched(keys.column, np.flatnonzero(counts == 0), f'these keys have no row in "{side.name}"'),
    ]
    return Sheet(main.name, [*main.columns, *columns], [*main.warnings, *side.warnings, *warnings])


def _regrouped(column: Column, order: Rows, counts: Rows) -> Column:
    """The column with one row for each owner, who has the next `counts[owner]` of the rows in `order`."""
    if counts.max(initial=0) <= 1:
        rows = np.full(len(counts), -1)
        rows[counts > 0] = order
        return column.take(rows)
    ordered, lengths = column.take(order), counts
    if isinstance(ordered, ListCells):
        owners = np.repeat(np.arange(len(counts)), counts)
        lengths = np.bincount(owners, np.maximum(ordered.lengths, 0), len(counts)).astype(np.intp)
        ordered = ordered.elements
    return ListCells(ordered, np.where(counts > 0, lengths, -1))
