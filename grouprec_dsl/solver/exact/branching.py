"""Splits a node so that a solution which breaks a constraint is in no part."""

from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, inf

import numpy as np

from grouprec_dsl.compiler.formulas import INDICATOR, Weights, at_least, nobody
from grouprec_dsl.compiler.scope import ORGANISER
from grouprec_dsl.data.vectors import Floats, Mask, Rows
from grouprec_dsl.solver.exact import measures
from grouprec_dsl.solver.exact.master import Row
from grouprec_dsl.solver.exact.measures import EPSILON, GROUP, Choice, Demand
from grouprec_dsl.solver.exact.node import Node
from grouprec_dsl.solver.exact.relaxation import Point
from grouprec_dsl.solver.exact.space import Space

MUCH_HOPE = 0.01
ANY_MEASURE = -1
LOOSELY_HELD = (measures.Either, measures.Mixed, measures.Opaque)


class NeedsSizeError(Exception):
    """A constraint is broken that can be enforced only for one size at a time."""


@dataclass(frozen=True)
class Child:
    node: Node
    lesson: tuple[int, bool] | None = None
    """The measure, and whether it was enforced: what the fall of the bound teaches about."""
    extent: float = 1.0
    """How far the solution was from this child, in members."""


class Brancher:
    def __init__(self, space: Space) -> None:
        self.space = space
        self._falls: dict[tuple[int, bool], list[float]] = defaultdict(lambda: [0.0, 0.0])

    def learn(self, child: Child, fall: float) -> None:
        if child.lesson is not None:
            for key in (child.lesson, (ANY_MEASURE, child.lesson[1])):
                self._falls[key][0] += fall / child.extent
                self._falls[key][1] += 1

    def _expected(self, measure: int, enforced: bool, extent: float) -> float:
        """The fall of the bound, at the rate seen so far for this measure, or else for all."""
        total, count = self._falls.get((measure, enforced)) or self._falls.get((ANY_MEASURE, enforced)) or (1.0, 1.0)
        return max(total / count * extent, 1e-9)

    def children(self, node: Node, point: Point) -> list[Child] | None:
        """None if the point is sound, but perhaps for being fractional."""
        space = self.space
        # A bound that is mostly hope prunes nothing, whatever else is split.
        is_hopeful = space.goal.lumps and self._false_hope(node, point[GROUP]) > MUCH_HOPE * space.grid.magnitude
        if is_hopeful and (children := self._on_lumps(node, space.goal, point[GROUP])):
            return children
        dues = space.ledger.dues(node)
        held = node.enforcing(*demands) if (demands := space.held(dues)) else node
        for measure, demand in held.floors.items():
            is_loose = isinstance(measure, LOOSELY_HELD) and measure not in node.decided
            if is_loose and (children := self._to_uphold(node, demand, point)) is not None:
                return children
        for measure, demand in held.floors.items():
            if isinstance(measure, measures.Uniformity) and (children := self._on_label(node, measure, demand, point)):
                return children
        return self._on_lumps(node, space.goal, point[GROUP]) or self._on_demands(node, dues.owed, point[GROUP])

    def _false_hope(self, node: Node, choice: Choice) -> float:
        goal = self.space.goal
        return node.hope(goal) - goal.value(choice) + goal.summed.value(choice)

    def _to_uphold(self, node: Node, demand: Demand, point: Point) -> list[Child] | None:
        measure = demand.measure
        if (isinstance(measure, measures.Opaque) and measure.witness) or measure.layer not in point:
            return None
        choice = point[measure.layer]
        if measure.value(choice) >= demand.alarm:
            return None
        if isinstance(measure, measures.Mixed):
            return self._on_lumps(node, measure, choice, demand.least)
        if isinstance(measure, measures.Either):
            node = replace(node, decided=node.decided | {measure})
            return [Child(node.enforcing(*option)) for option in measure.options]
        raise NeedsSizeError

    def _on_label(self, node: Node, measure: measures.Uniformity, demand: Demand, point: Point) -> list[Child] | None:
        """A solution that is spread thinly has many labels at little cost. The commonest is used, or nobody has it."""
        masses = measure.masses(point[measure.layer])
        if np.count_nonzero(masses) <= -demand.least:
            return None
        masses[node.labels_used(measure)] = 0
        label = int(masses.argmax())
        lacking = measure.within(np.arange(len(masses)) != label)
        (absent,) = self.space.translator.demands(nobody(~lacking), layer=measure.layer)
        return [
            Child(replace(node.refuting(absent), used=node.used | {(measure, label)})),
            Child(node.enforcing(absent)),
        ]

    def _on_lumps(self, node: Node, mixed: measures.Mixed, choice: Choice, least: float = -inf) -> list[Child] | None:
        """Bisects the part that falls furthest short of what the LP hopes for."""
        parts = []
        for lump, factor in mixed.lumps:
            enforced = node.floors[lump].level if lump in node.floors else -inf
            value = max(lump.value(choice), enforced)
            value += 0 if isinstance(lump, measures.Extreme) else EPSILON
            between = lump.domain[np.searchsorted(lump.domain, value, "right") :]
            between = between[: np.searchsorted(between, node.highest(lump), "right")]
            if len(between):
                parts.append((float(factor) * (between[-1] - value), lump, float(factor), between))
        if not parts:
            return None
        _, lump, weight, between = max(parts, key=lambda part: part[0])
        middle = len(between) // 2
        profile = self.space.pool.profile(mixed.summed.weights)
        if profile.lowest == profile.highest == 0:
            # Below this the other parts cannot make up for it, and one child is empty.
            needed = between[-1] - (node.hope(mixed) - least) / weight
            middle = min(int(np.searchsorted(between, needed)), len(between) - 1) if needed > between[0] else middle
        demand = Demand(lump, Fraction(between[middle]))
        return [Child(node.enforcing(demand)), Child(node.refuting(demand))]

    def _on_demands(self, node: Node, owed: Mask, choice: Choice) -> list[Child] | None:
        """Either a measure meets the median of the broken demands on it, or all who ask that much are refused."""
        ledger, known = self.space.ledger, self.space.translator.measures
        if not len(ledger.entries):
            return None
        taken = np.zeros(choice.stop + 2)
        taken[choice.places], taken[ORGANISER] = choice.amounts, 1
        amounts = taken[np.minimum(ledger.entries["owner"], choice.stop)]
        asked = np.flatnonzero((amounts > 0) & ~owed[ledger.entries["debt"]])
        entries = ledger.entries[asked]
        values, floors = np.zeros(len(known)), np.full(len(known), -np.inf)
        floors[[measure.number for measure in node.floors]] = [demand.level for demand in node.floors.values()]
        open_ = entries["level"] > floors[entries["measure"]]
        numbers = sorted(set(entries["measure"][open_].tolist()))
        values[numbers] = [known[number].value(choice) for number in numbers]
        broken = asked[open_ & (values[entries["measure"]] < entries["alarm"])]
        if not len(broken):
            return None
        _, entry, mass, distance = max(self._candidates(broken, amounts[broken], choice, values))
        demand = ledger.demands[entry]
        number = demand.measure.number
        return [
            Child(node.enforcing(demand), (number, True), distance),
            Child(node.refuting(demand), (number, False), mass),
        ]

    def _candidates(
        self, broken: Rows, amounts: Floats, choice: Choice, values: Floats
    ) -> list[tuple[float, int, float, float]]:
        """For each measure: how promising it is, the entry to split at, and the extents of refusing and enforcing."""
        entries = self.space.ledger.entries[broken]
        by_measure = defaultdict(list)
        for measure, *rest in zip(
            entries["measure"].tolist(), entries["level"].tolist(), broken.tolist(), amounts.tolist(), strict=True
        ):
            by_measure[measure].append(rest)
        candidates = []
        for measure, asks in by_measure.items():
            asks.sort()
            level, entry, _ = asks[(len(asks) - 1) // 2]
            mass = sum(amount for other, _, amount in asks if other >= level)
            demand = self.space.ledger.demands[entry]
            distance = min(max(demand.measure.distance(choice, demand, values[measure]), EPSILON), 1 / EPSILON)
            promise = self._expected(measure, True, distance) * self._expected(measure, False, mass)
            candidates.append((promise + 1e-18 * mass, entry, mass, distance))
        return candidates

    def on_count(self, node: Node, point: Point, priced: list[tuple[Row, float]]) -> list[Child] | None:
        """Where the LP blends unlike users to fill a row exactly: splits on how many weigh more than some level.

        Barring one user does little when thousands are nearly the same; a count moves all of them at once.
        """
        best, split = EPSILON, None
        for row, dual in priced:
            choice = point[row.layer]
            values = self.space.pool.at(row.weights, choice.places, choice.stop).astype(float)
            order = np.argsort(-values, kind="stable")
            values, counts = values[order], np.cumsum(choice.amounts[order])[:-1]
            off = np.abs(counts - np.rint(counts))
            promise = np.where(off > 100 * EPSILON, off, 0) * -np.diff(values) * dual * row.scale
            if promise.max(initial=0) > best:
                at = int(promise.argmax())
                best, split = promise[at], (row, (values[at] + values[at + 1]) / 2, ceil(counts[at]))
        if split is None:
            return None
        row, level, count = split
        weights = row.weights
        heavy = Weights(f"({weights.key})>{level}", lambda rows: (weights.at(rows) > level).astype(float), INDICATOR)
        (demand,) = self.space.translator.demands(at_least(count, heavy), layer=row.layer)
        return [Child(node.enforcing(demand)), Child(node.refuting(demand))]

    def on_user(self, node: Node, choice: Choice | None) -> list[Child]:
        """The last resort, which needs no LP: a user is in or out. With none left, the one group is no use."""
        translator = self.space.translator
        fixed = {m.place for m, d in node.floors.items() if isinstance(m, measures.Named) and d.least > min(0, m.sign)}
        likely = (
            [] if choice is None else choice.places[np.argsort(np.abs(choice.amounts - 0.5), kind="stable")].tolist()
        )
        place = next(
            (place for places in (likely, range(len(translator.pool))) for place in places if place not in fixed), None
        )
        return (
            []
            if place is None
            else [Child(node.enforcing(translator.named(place, wanted))) for wanted in (True, False)]
        )
