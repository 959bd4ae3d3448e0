"""Bounds a node: solves its LP, adding rows and pricing users in until the bound holds for the whole pool."""

import itertools
from dataclasses import dataclass
from math import inf

import numpy as np

from grouprec_dsl.compiler.closures import NOBODY
from grouprec_dsl.data.vectors import Floats, Rows
from grouprec_dsl.solver.exact.master import Master, Row, unit_scale
from grouprec_dsl.solver.exact.measures import EPSILON, GROUP, Choice, Variety
from grouprec_dsl.solver.exact.node import Node
from grouprec_dsl.solver.exact.setting import Setting
from grouprec_dsl.solver.exact.space import Space
from grouprec_dsl.solver.outcome import Budget, OutOfTimeError

LARGEST_GAIN = 1024
"""The LP's gains are scaled to about this, far above its tolerances."""
WORTH_ADDING = 1e-9
SHARE_IGNORED = 0.9
SMALLEST_BATCH = 20
FIRST_PRICED, PRICED_AT_ONCE = 1 << 14, 1 << 17

Point = dict[int, Choice]
"""A solution, by layer."""


@dataclass(frozen=True)
class Solved:
    bound: float
    point: Point | None
    """None if HiGHS could not solve the LP; or if the bound falls short, so that none is needed."""
    duals: Floats | None = None
    amounts: Floats | None = None


@dataclass(frozen=True)
class Outsiders:
    """The best of the users without a column whose reduced gain is above some level, in order."""

    places: Rows
    gains: Floats
    complete: bool


class Relaxation:
    def __init__(self, space: Space, budget: Budget) -> None:
        self.space, self.budget = space, budget
        gains, size = space.gains, space.sizes[0]
        # With a fixed size, only the differences between gains matter.
        self.centre = float(gains[size - 1]) if len(space.sizes) == 1 else 0.0
        penalties = [float(penalty) for penalty in space.stage.goal.penalties.values()]
        self.scale = LARGEST_GAIN * unit_scale(max(gains[0] - self.centre, self.centre - gains[-1], *penalties))
        self.gains = (gains - self.centre) * self.scale
        self._ascending = self.gains[::-1].copy()
        self.batch = SMALLEST_BATCH + size // 2
        self.master = Master(space)
        self.master.admit(range(min(len(gains), size + self.batch)))
        self.setting = Setting(space, space.root)
        self._last_used: dict[int, int] = {}
        self._clock, self._uses = 0, itertools.count()
        self._room = 8 * self.batch

    def value(self, scaled: float) -> float:
        """An LP's objective, as a value of the goal."""
        return scaled / self.scale + self.centre * self.space.sizes[0] + self.setting.constant

    def scaled(self, value: float) -> float:
        return (value - self.value(0.0)) * self.scale

    def solve(self, node: Node, needed: float) -> Solved:
        """Stops as soon as the bound is below `needed`."""
        self.setting, bound = Setting(self.space, node), inf
        while True:
            if not (seconds := self.budget.seconds_left):
                raise OutOfTimeError
            if not self.pose(node):
                return Solved(-inf, None)
            lp = self.master.lp
            if (answer := lp.solve(seconds)) is None:
                return Solved(bound, None)
            amounts, duals = answer
            point = None if amounts is None else self.point(amounts)
            if point is not None and self.separate(point):
                continue
            inside, size = lp.bound(duals, point is not None), self.space.sizes[-1]
            # Where the LP falls short, users who each make up less than their share of that cannot save the node.
            level = SHARE_IGNORED * max(0.0, (self.scaled(needed) if point else 0.0) - inside) / size
            outsiders = self.outsiders(node, duals, level, self.batch, with_gains=point is not None)
            if outsiders.complete:
                scaled = inside + size * level + float((outsiders.gains[:size] - level).sum())
                bound = min(bound, self.value(scaled) if point is not None else -inf if scaled < 0 else inf)
                if bound < needed or bound == -inf:
                    return Solved(bound, None)
            entering = outsiders.places[outsiders.gains > (WORTH_ADDING if point else 0)][: self.batch]
            if not len(entering):
                self._note_use(point)
                return Solved(bound, point, duals, amounts)
            self.master.admit(entering.tolist())

    def _refresh(self, node: Node) -> Setting:
        if self.setting.entries != len(self.space.ledger.entries):
            self.setting = Setting(self.space, node)
        return self.setting

    def pose(self, node: Node) -> bool:
        """Sets the LP's gains and bounds for the node; False if they contradict each other."""
        master, pool = self.master, self.space.pool
        master.admit(self.setting.required)
        setting = self._refresh(node)
        if setting.is_empty:
            return False
        rows = [(master.row(weights, layer), least) for weights, layer, least in setting.sums]
        for measure, least in setting.lazy:
            rows += [(row, least - offset - 1e-13 * abs(offset)) for row, offset in master.cuts[measure].values()]
        numbers = [row.number for row, _ in rows] + [master.label_row(measure) for measure, _ in setting.uniform]
        used = [master.label_columns(each, np.array(node.labels_used(each), np.intp)) for each, _ in setting.uniform]
        floors = np.full(len(master.lp.floors), -np.inf)
        floors[master.links[0]] = master.links[1]
        np.maximum.at(
            floors, numbers, [least * row.scale for row, least in rows] + [least for _, least in setting.uniform]
        )

        count, own = len(master.lp.gains), master.columns[GROUP]
        gains, lower, upper = np.zeros(count), np.zeros(count), np.ones(count)
        gains[own] = self.gains[master.places]
        if len(setting.payers):
            payers = master.index_of[setting.payers]
            gains[own[payers[payers >= 0]]] -= setting.penalties[payers >= 0] * self.scale
        barred, stop = master.index_of[setting.barred], int(master.places.max()) + 1
        upper[own[barred[barred >= 0]]] = 0
        for layer, tests in setting.filters.items():
            for test in tests:
                upper[master.columns[layer][pool.at(test, master.places, stop) == 0]] = 0
        for columns in used:
            lower[columns] = 1
        if setting.required:
            lower[own[master.index_of[setting.required]]] = 1
            if (lower > upper).any():
                return False
        master.lp.pose(gains, lower, upper, floors)
        return True

    def point(self, amounts: Floats) -> Point:
        point = {}
        for layer, columns in self.master.columns.items():
            taken = np.flatnonzero(amounts[columns] > EPSILON)
            point[layer] = Choice(self.master.places[taken], amounts[columns[taken]])
        return point

    def separate(self, point: Point) -> bool:
        """Adds the lazy rows that the point breaks, and says whether there were any."""
        cuts = [(measure, list(measure.cuts(point[measure.layer], least))) for measure, least in self.setting.lazy]
        added = [
            self.master.cover(measure) if isinstance(measure, Variety) else self.master.add_cuts(measure, broken)
            for measure, broken in cuts
            if broken
        ]
        return any(added)

    def outsiders(
        self, node: Node, duals: Floats, level: float, wanted: int, with_gains: bool = True, thorough: bool = False
    ) -> Outsiders:
        """The first `wanted` have been met, so their own constraints are known to allow them here.

        If `thorough`, those are the best of the whole pool. If not, the search stops once it has enough.
        """
        by_layer: dict[int, list[tuple[Row, float]]] = {GROUP: []}
        for number in np.flatnonzero(duals).tolist():
            if row := self.master.rows.get(number):
                by_layer.setdefault(row.layer, []).append((row, duals[number] * row.scale))
        bonuses = {layer: sum(row.profile.highest * y for row, y in rows) for layer, rows in by_layer.items()}
        bonus = bonuses.pop(GROUP) + sum(max(0.0, each) for each in bonuses.values())
        count, cutoff = len(self.gains), level

        def stop() -> int:
            """Nobody from this place on can gain more than the cutoff."""
            if not with_gains:
                return count * int(bonus > cutoff)
            return count - int(np.searchsorted(self._ascending, cutoff - bonus, "right"))

        places, gains, net, start = NOBODY, np.zeros(0), np.zeros(0), 0
        while start < stop() and (thorough or len(places) < wanted):
            end = min(stop(), start + min(PRICED_AT_ONCE, max(FIRST_PRICED, 3 * start)))
            reduced = self._reduced_gains(by_layer, start, end, with_gains)
            found = np.flatnonzero(reduced > cutoff)
            found = found[self.master.index_of[found + start] < 0]
            places, gains = np.append(places, found + start), np.append(gains, reduced[found])
            places, gains, net = self._allowed(node, places, gains, level, wanted, with_gains)
            if thorough and len(places) >= wanted:
                cutoff = net[_largest(net, wanted)[-1]]
            start = end
        best = _largest(net, max(wanted, self.space.sizes[-1]))
        return Outsiders(places[best], net[best], start >= stop())

    def _reduced_gains(
        self, by_layer: dict[int, list[tuple[Row, float]]], start: int, stop: int, with_gains: bool
    ) -> Floats:
        pool = self.space.pool

        def priced(layer: int, gains: Floats) -> Floats:
            for row, dual in by_layer[layer]:
                lowest, highest = row.profile.lowest, row.profile.highest
                gains += dual * (highest if lowest == highest else pool.between(row.weights, start, stop))
            for test in self.setting.filters.get(layer, ()):
                gains[pool.between(test, start, stop) == 0] = -np.inf
            return gains

        gains = priced(GROUP, self.gains[start:stop].copy() if with_gains else np.zeros(stop - start))
        for layer in by_layer.keys() - {GROUP}:
            gains += np.maximum(priced(layer, np.zeros(stop - start)), 0)
        return gains

    def _penalties(self, places: Rows) -> Floats:
        payers, penalties = np.append(self.setting.payers, len(self.gains)), np.append(self.setting.penalties, 0)
        nearest = np.searchsorted(payers, places)
        return np.where(payers[nearest] == places, penalties[nearest] * self.scale, 0.0)

    def _allowed(
        self, node: Node, places: Rows, gains: Floats, level: float, wanted: int, with_gains: bool
    ) -> tuple[Rows, Floats, Floats]:
        """Meets the best of these users, until those whom the node does not bar are known.

        Returns those, with their gains before and after their penalties.
        """
        ledger, reach, net = self.space.ledger, wanted, gains
        while len(places):
            setting = self._refresh(node)
            net = gains - self._penalties(places) if with_gains and len(setting.payers) else gains
            kept = (net > level) & ~np.isin(places, setting.barred, kind="table")
            places, gains, net = places[kept], gains[kept], net[kept]
            best = places[_largest(net, reach)]
            if ledger.met[best[:wanted]].all():
                break
            if self.budget.spent:
                raise OutOfTimeError
            ledger.meet(best)
            reach *= 2
        return places, gains, net

    def _note_use(self, point: Point | None) -> None:
        if point is not None:
            self._last_used |= dict.fromkeys(point[GROUP].places.tolist(), next(self._uses))

    def tidy(self) -> None:
        """Called between nodes. Starts a fresh LP with the users of late solutions, once the old one has grown slow."""
        lp = self.master.lp
        self._clock += 1
        self._room = self._room or 3 * (len(lp.gains) + 2 * len(lp.floors)) // 2
        if (len(lp.gains) + 2 * len(lp.floors) - self._room) * self._clock > 10 * self._room:
            recent = sorted(self._last_used, key=self._last_used.__getitem__, reverse=True)
            self.master = Master(self.space)
            self.master.admit(recent[: self.space.sizes[0] + 3 * self.batch] or [0])
            self._room, self._clock = 0, 0


def _largest(values: Floats, count: int) -> Rows:
    """Where the largest values are, in order; of equal ones, the earliest."""
    least = np.partition(values, -count)[-count] if len(values) > count else -inf
    contenders = np.flatnonzero(values >= least)
    return contenders[np.argsort(-values[contenders], kind="stable")[:count]]
