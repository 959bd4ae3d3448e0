"""How a column is spread over the group, beside the whole pool."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from grouprec_dsl.app.export.privacy import CROWD
from grouprec_dsl.app.wording import cell_text, figure
from grouprec_dsl.data.table import Table
from grouprec_dsl.data.vectors import Floats, Kind, Lists, Rows, Scalars, plain

MOST_BARS = 8


@dataclass(frozen=True)
class Bar:
    label: str
    members: int
    group_share: float
    pool_share: float


@dataclass(frozen=True)
class Chart:
    title: str
    bars: Sequence[Bar]
    caption: str = ""

    @property
    def scale(self) -> float:
        return max(max(bar.group_share, bar.pool_share) for bar in self.bars)


def chart(users: Table, name: str, members: Sequence[int]) -> Chart | None:
    """None for a column of lists, or one that names people instead of describing them."""
    vector, rows = users.column(name), np.asarray(members, np.intp)
    if isinstance(vector, Lists) or (known := ~vector.missing).sum() == 0:
        return None
    values, firsts, codes, counts = np.unique(
        vector.data[known], return_index=True, return_inverse=True, return_counts=True
    )
    examples, caption = np.flatnonzero(known)[firsts], ""
    if vector.kind in (Kind.NUMBER, Kind.DATE) and len(values) > MOST_BARS:
        labels, bar_of = _ranges(values, vector.kind)
    elif len(values) > known.sum() / 2 and counts.max() < CROWD:
        return None
    else:
        in_group = np.bincount(codes[np.isin(np.flatnonzero(known), rows)], minlength=len(values))
        order = np.lexsort((-counts, -in_group)) if vector.kind is Kind.TEXT else np.arange(len(values))
        labels, bar_of = _categories(users, name, examples[order[:MOST_BARS]], order)
    if vector.kind is Kind.NUMBER and known[rows].any():
        caption = f"average {_mean(vector, rows)}; pool {_mean(vector, np.flatnonzero(known))}"
    places = np.full(len(users), len(labels))
    places[known] = bar_of[codes]
    pool, group = (np.bincount(each, minlength=len(labels) + 1).tolist() for each in (places, places[rows]))
    bars = [
        Bar(label, chosen, chosen / len(rows), everyone / len(users))
        for label, chosen, everyone in zip([*labels, "(missing)"], group, pool, strict=True)
    ]
    return Chart(users.headers[users.names.index(name)], bars if pool[-1] else bars[:-1], caption)


def _mean(vector: Scalars, rows: Rows) -> str:
    return figure(float(np.nanmean(vector.data[rows])), 2)


def _categories(users: Table, name: str, examples: Rows, order: Rows) -> tuple[list[str], Rows]:
    """The bars' labels, and each value's bar. Values past the first few share the last."""
    labels = [cell_text(cell).strip() for cell in users.cells(name).gather(examples)]
    if len(order) > MOST_BARS:
        labels[-1] = f"({len(order) - MOST_BARS + 1:,} others)"
    return labels, np.minimum(np.argsort(order), MOST_BARS - 1)


def _ranges(values: Floats, kind: Kind) -> tuple[list[str], Rows]:
    """Like `_categories`, for ranges that start at round numbers."""
    whole, least = bool((values % 1 == 0).all()), (values[-1] - values[0]) / (MOST_BARS - 1)
    unit = 10.0 ** np.floor(np.log10(least))
    step = next(unit * each for each in (1, 2, 5, 10) if unit * each >= least)
    steps = np.floor(np.round(values / step, 9))
    edges = [float(f"{step * each:.15g}") for each in np.arange(steps[0], steps[-1] + 2)]
    if kind is Kind.DATE:
        labels = [f"from {figure(plain(max(edge, values[0]), kind))}" for edge in edges[:-1]]
    else:
        joint = " to " if whole else " to <"
        labels = [f"{figure(plain(low))}{joint}{figure(plain(high - whole))}" for low, high in pairwise(edges)]
    return labels, (steps - steps[0]).astype(np.intp)
