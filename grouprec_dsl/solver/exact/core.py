"""A node's integer program, cut down to the columns that a good solution could change."""

from dataclasses import dataclass
from math import inf

import numpy as np

from grouprec_dsl.data.vectors import Floats, Mask, Rows
from grouprec_dsl.solver.exact.master import Master
from grouprec_dsl.solver.exact.measures import EPSILON
from grouprec_dsl.solver.exact.node import Node
from grouprec_dsl.solver.exact.relaxation import Relaxation

TIED = 1e-7
"""A reduced gain this small says nothing about its column."""


@dataclass(frozen=True)
class Core:
    """Maximise `base + gains @ x` over 0/1 vectors, subject to floors on the rows of a sparse matrix.

    Each solution's value is `bound`, less `|reduced|` for each column that differs from the sign of its reduced
    gain, less each row's dual times its slack. Solutions that differ outside the core lose `beyond` or more.
    """

    columns: Rows
    """In the LP."""
    fixed: Floats
    """All the LP's columns, with 0 for those of the core."""
    gains: Floats
    reduced: Floats
    entries: tuple[Rows, Rows, Floats]
    """Row, column, value."""
    floors: Floats
    duals: Floats
    steps: Floats
    """By row: what its sums are multiples of, or 0."""
    base: float
    bound: float
    beyond: float

    def whole(self, chosen: Mask) -> Floats:
        amounts = self.fixed.copy()
        amounts[self.columns] = chosen
        return amounts


def core_of(relaxation: Relaxation, node: Node, duals: Floats, amounts: Floats, gap: float, width: int) -> Core:
    """The `width` columns that cost least to change, of those that cost at most `gap`."""
    master = relaxation.master
    outsiders = relaxation.outsiders(
        node, _padded(duals, len(master.lp.floors)), -gap - EPSILON, width + 1, thorough=True
    )
    master.admit(outsiders.places[:width].tolist())
    relaxation.pose(node)
    lp = master.lp
    needy, _, ties = master.needs
    is_new = ties >= len(duals)
    duals, amounts = _padded(duals, len(lp.floors)), _padded(amounts, len(lp.gains))
    # What a new user would gain as a witness passes to their own column, as it does in pricing.
    duals[ties[is_new]] = np.maximum(lp.reduced_gains(duals) * lp.upper, 0)[needy[is_new]]
    reduced = lp.reduced_gains(duals)
    fixed = np.where(np.abs(reduced) > TIED, reduced > 0, np.rint(amounts)).clip(lp.lower, lp.upper)
    cost = _costs_of_change(master, duals, reduced, fixed)
    fractional = np.abs(amounts - np.rint(amounts)) > EPSILON
    # Half of all ties go to users who are in, so that the core can swap.
    order = np.lexsort((_rank_among_like(amounts > 0.5), np.where(fractional, -1, cost.round(7))))
    count = max(int(fractional.sum()), min(width, int((cost <= min(gap + EPSILON, 1e300)).sum())))
    columns, rest = np.sort(order[:count]), order[count:]
    left_out = float(outsiders.gains[width:].max(initial=-inf))
    beyond = min(cost[rest].min(initial=inf), -left_out, gap + EPSILON)
    fixed[columns] = 0

    index = np.full(len(fixed), -1)
    index[columns] = np.arange(count)
    floors = lp.floors - np.bincount(lp.rows, lp.values * fixed[lp.columns], len(lp.floors))
    inside = index[lp.columns] >= 0
    lowest = np.bincount(lp.rows[inside], np.minimum(lp.values[inside], 0), len(floors))
    binding = (floors > lowest + 1e-12) | (duals > 0)
    kept, row_index = inside & binding[lp.rows], np.cumsum(binding) - 1
    entries = row_index[lp.rows[kept]], index[lp.columns[kept]], lp.values[kept]
    rows = [master.rows.get(number) for number in np.flatnonzero(binding).tolist()]
    steps = np.array([1.0 if row is None else float(row.profile.step or 0) * row.scale for row in rows])
    bound = lp.bound(duals) + relaxation.space.sizes[-1] * max(left_out, 0)
    base = float(lp.gains @ fixed)
    return Core(
        columns,
        fixed,
        lp.gains[columns],
        reduced[columns],
        entries,
        floors[binding],
        duals[binding],
        steps,
        base,
        bound,
        beyond,
    )


def _costs_of_change(master: Master, duals: Floats, reduced: Floats, fixed: Floats) -> Floats:
    """By column: the least that a solution loses if it differs from `fixed` there."""
    lp, (needy, needed, ties) = master.lp, master.needs
    cost = np.where(lp.lower < lp.upper, np.abs(reduced), np.inf)
    # To take a column is to take those that it cannot go without.
    taking = np.where((fixed[needy] == 0) & (fixed[needed] == 0), cost[needed], 0)
    # To drop it is to drop them too, or to leave slack in the row that ties them.
    dropping = np.where((fixed[needy] == 1) & (fixed[needed] == 1), np.minimum(cost[needed], duals[ties]), 0)
    np.maximum.at(cost, needy, cost[needy] + taking + dropping)
    return cost


def _padded(values: Floats, length: int) -> Floats:
    return np.append(values, np.zeros(length - len(values)))


def _rank_among_like(mask: Mask) -> Rows:
    return np.where(mask, np.cumsum(mask), np.cumsum(~mask))
