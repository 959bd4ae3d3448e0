"""Lists every solution of a core that loses little against its bound, by meeting in the middle.

A solution is the LP's own with some columns flipped. Each half of the columns gives a list of cheap sets of flips,
and the two lists are joined on the rows that must stay nearly tight. Quick where ties are few and the gap is small.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grouprec_dsl.data.vectors import Floats, Mask, Rows, ranges
from grouprec_dsl.solver.exact.core import Core

MOST_TIES = 30
MOST_CELLS = 2_000_000
FIRST_ROOM = 4096
PAIRS_AT_ONCE = 200_000
COST_BANDS = 6
HASH_RANGE = 1 << 20
ROUNDING = 1e-9


class _TooManyError(Exception):
    pass


@dataclass(frozen=True)
class _Flips:
    """Sets of columns to flip. Each is an earlier set and one more column; the first is empty."""

    cost: Floats
    change: Floats
    """By tight row and set: what it adds to the slack."""
    earlier: Rows
    column: Rows

    def apply(self, sets: Rows, solutions: Mask) -> None:
        which = np.arange(len(sets))
        while len(which := which[sets > 0]):
            sets = sets[sets > 0]
            solutions[which, self.column[sets]] ^= True
            sets = self.earlier[sets]


def has_many_ties(reduced: Floats) -> bool:
    return int(np.count_nonzero(np.abs(reduced) < ROUNDING)) > MOST_TIES


def enumerate_core(core: Core, gap: float, effort: int) -> tuple[Mask, Floats] | None:
    """The solutions that lose at most `gap`, with their values, best first. None if that takes too much effort."""
    if has_many_ties(core.reduced) or len(core.floors) * len(core.columns) > MOST_CELLS:
        return None
    try:
        solutions = _Enumeration(core, gap + ROUNDING, effort).solutions()
    except _TooManyError:
        return None
    values = core.base + solutions @ core.gains
    best = np.argsort(-values, kind="stable")
    return solutions[best], values[best]


def _grown(array: NDArray[Any], length: int) -> NDArray[Any]:
    """With room for more along its last axis. To start at full size would cost more than most lists do."""
    larger = np.empty((*array.shape[:-1], length), array.dtype)
    larger[..., : array.shape[-1]] = array
    return larger


class _Enumeration:
    def __init__(self, core: Core, gap: float, effort: int) -> None:
        self.core, self.gap, self.effort = core, gap, effort
        self.start, self.cost = core.reduced > 0, np.abs(core.reduced)
        self.matrix = np.zeros((len(core.floors), len(self.cost)))
        self.matrix[core.entries[:2]] = core.entries[2]
        self.order = np.argsort(-self.cost, kind="stable")[np.count_nonzero(self.cost > gap) :]
        flips = self.matrix * np.where(self.start, -1, 1)
        room = np.minimum(self._room_below_opposite(), gap / np.maximum(core.duals, 1e-300))
        # The rows that let the fewest flips through come first.
        spread = np.sqrt((flips[:, self.order] ** 2).sum(axis=1)) + 1e-300
        tight = np.flatnonzero((core.duals > 0) | (room < spread))
        tight = tight[np.argsort((room + core.steps)[tight] / spread[tight].clip(1e-9), kind="stable")]
        self.flips, self.room, self.duals, self.steps = flips[tight], room[tight], core.duals[tight], core.steps[tight]
        self.slack = (self.matrix @ self.start - core.floors)[tight]

    def _room_below_opposite(self) -> Floats:
        """The most slack that each row can have, where another row limits the same sum from the other side."""
        prints = (self.matrix * np.sqrt(np.arange(2, 2 + self.matrix.shape[1]) * np.pi)).sum(axis=1).tolist()
        row_of, floors = {value: row for row, value in enumerate(prints)}, self.core.floors
        room = np.full(len(floors), np.inf)
        for row, value in enumerate(prints):
            if (other := row_of.get(-value)) is not None and (self.matrix[row] == -self.matrix[other]).all():
                room[row] = -floors[other] - floors[row]
        return room

    def solutions(self) -> Mask:
        first, second = self._half(self.order[::2]), self._half(self.order[1::2])
        found, count = [np.zeros((0, len(self.cost)), bool)], 0
        for left, right in self._pairs(first, second):
            loss = first.cost[left] + second.cost[right]
            for row in range(len(self.slack)):
                slack = self.slack[row] + first.change[row][left] + second.change[row][right]
                loss += self.duals[row] * slack
                kept = np.flatnonzero((slack >= -ROUNDING) & (slack <= self.room[row] + ROUNDING) & (loss <= self.gap))
                left, right, loss = left[kept], right[kept], loss[kept]
            if (count := count + len(left)) > self.effort // 100:
                raise _TooManyError
            solutions = np.tile(self.start, (len(left), 1))
            first.apply(left, solutions)
            second.apply(right, solutions)
            found.append(solutions[(solutions @ self.matrix.T >= self.core.floors - ROUNDING).all(axis=1)])
        return np.concatenate(found)

    def _half(self, columns: Rows) -> _Flips:
        most = self.effort // (len(self.slack) + 3)
        cost, change = np.zeros(FIRST_ROOM), np.zeros((len(self.slack), FIRST_ROOM))
        earlier, last, count = np.zeros(FIRST_ROOM, np.intp), np.zeros(FIRST_ROOM, np.intp), 1
        # How far the columns not yet decided can still raise each row.
        rise = np.maximum(self.flips[:, self.order], 0).sum(axis=1)
        for column in columns.tolist():
            flip = self.flips[:, column]
            rise -= np.maximum(flip, 0)
            sets = np.flatnonzero(cost[:count] <= self.gap - self.cost[column])
            changed = change[:, sets] + flip[:, None]
            alive = (changed >= -(self.slack + rise + ROUNDING)[:, None]).all(axis=0)
            if not alive.all():
                sets, changed = sets[alive], changed[:, alive]
            new = slice(count, count := count + len(sets))
            if count > most:
                raise _TooManyError
            if count > len(cost):
                room = min(most, 8 * count)
                cost, change, earlier, last = (_grown(each, room) for each in (cost, change, earlier, last))
            cost[new], change[:, new], earlier[new], last[new] = cost[sets] + self.cost[column], changed, sets, column
        return _Flips(cost[:count], change[:, :count], earlier, last)

    def _pairs(self, first: _Flips, second: _Flips) -> Iterator[tuple[Rows, Rows]]:
        """All pairs that can be solutions, and some more: matched by a hash of the rows that have no room at all,
        by a range on the tightest other row, and by bands of cost."""
        is_exact = (self.steps > ROUNDING) & (self.room < 0.99 * self.steps)
        wanted, offered = np.zeros(len(first.cost), np.int64), np.zeros(len(second.cost), np.int64)
        for row in np.flatnonzero(is_exact).tolist():
            salt, step = pow(40503, row + 1, HASH_RANGE - 3), self.steps[row]
            wanted -= salt * np.floor((self.slack[row] + first.change[row]) / step + 1e-3).astype(np.int64)
            offered += salt * np.rint(second.change[row] / step).astype(np.int64)
        ranged = np.flatnonzero(~is_exact)[:1]
        need = -(first.change[ranged] + self.slack[ranged, None]).sum(axis=0)
        have = second.change[ranged].sum(axis=0)
        room, dual = max(float(self.room[ranged].sum()), 0.0), max(float(self.duals[ranged].sum()), 1e-300)
        unit = 0.25 / (np.abs(need).max() + np.abs(have).max() + room + ROUNDING)
        wants, offers = wanted % HASH_RANGE + need * unit, offered % HASH_RANGE + have * unit
        by_want, by_offer, total = np.argsort(wants), np.argsort(offers), 0
        costs, other_costs = first.cost[by_want], second.cost[by_offer]
        bands = np.linspace(0, self.gap, COST_BANDS, endpoint=False) if len(offers) > 2000 else [0.0]
        for low, high in pairwise([*bands, np.inf]):
            left = by_want[costs <= self.gap - low]
            right = by_offer[(other_costs >= low) & (other_costs < high)]
            width = np.clip((self.gap - low - first.cost[left]) / dual, 0, room) * unit
            margin = 1e-9 + ROUNDING * unit * len(ranged)
            starts = np.searchsorted(offers[right], wants[left] - margin)
            lengths = np.searchsorted(offers[right], wants[left] + width + margin, "right") - starts
            ends = np.cumsum(lengths)
            if (total := total + int(lengths.sum())) > 4 * self.effort:
                raise _TooManyError
            cuts = np.searchsorted(ends, np.arange(PAIRS_AT_ONCE, lengths.sum(), PAIRS_AT_ONCE))
            for begin, end in pairwise([0, *cuts.tolist(), len(left)]):
                which, places = ranges(starts[begin:end], lengths[begin:end])
                yield left[begin:end][which], right[places]
