"""A node's floors and debts, sorted by how the LP holds each."""

from collections import defaultdict
from collections.abc import Iterator
from math import inf

import numpy as np

from grouprec_dsl.compiler.closures import NOBODY
from grouprec_dsl.compiler.formulas import Weights
from grouprec_dsl.solver.exact import measures
from grouprec_dsl.solver.exact.measures import Demand, Measure
from grouprec_dsl.solver.exact.node import Node
from grouprec_dsl.solver.exact.space import Space


class Setting:
    """Holds as long as the ledger meets no new users with demands."""

    def __init__(self, space: Space, node: Node) -> None:
        self.entries = len(space.ledger.entries)
        self.dues = space.ledger.dues(node)
        self.node = node.enforcing(*held) if (held := space.held(self.dues)) else node
        self.sums: list[tuple[Weights, int, float]] = []
        """Weights, their layer, and the floor on their sum."""
        self.filters: dict[int, list[Weights]] = defaultdict(list)
        """By layer: the tests that every user in it must pass."""
        self.lazy: list[tuple[Measure, float]] = []
        self.uniform: list[tuple[measures.Uniformity, float]] = []
        self.required: list[int] = []
        self._banned: list[int] = []
        self.is_empty = self.node.is_empty
        for demand in self.node.floors.values():
            self._sort(demand)
        self.barred = np.append(self.dues.barred, np.array(self._banned, np.intp))
        self.payers, self.penalties, organiser = (
            self.dues.penalties(space.stage.rank) if space.stage.goal.penalties else (NOBODY, np.zeros(0), 0.0)
        )
        self.constant = space.constant + self.node.hope(space.goal) - organiser
        self.is_empty |= self.constant == -inf

    def _sort(self, demand: Demand) -> None:
        measure = demand.measure
        if isinstance(measure, measures.Summed):
            self.sums.append((measure.weights, measure.layer, demand.least))
        elif isinstance(measure, measures.Extreme):
            if measure.sign < 0:
                self.filters[measure.layer].append(demand.passing)
            else:
                self.sums.append((demand.passing, measure.layer, 1.0))
        elif isinstance(measure, measures.Named):
            if demand.least > min(0, measure.sign):
                (self.required if measure.sign > 0 else self._banned).append(measure.place)
        elif isinstance(measure, measures.Uniformity):
            self.uniform.append((measure, demand.least))
            self.sums += self._caps_together(measure, -demand.least)
            if len(used := self.node.labels_used(measure)) >= -demand.least:
                self.filters[measure.layer].append(measure.within(np.isin(np.arange(measure.labels.count), used)))
        elif isinstance(measure, measures.Mixed):
            hope = self.node.hope(measure)
            self.is_empty |= hope == -inf
            rounding = 1e-12 * (abs(demand.least) + abs(hope))
            self.sums.append((measure.summed.weights, measure.layer, demand.least - hope - rounding))
            self.lazy.append((measure, demand.least))
        elif not isinstance(measure, measures.Either | measures.Opaque):
            self.lazy.append((measure, demand.least))

    def _caps_together(self, few: measures.Uniformity, most: float) -> Iterator[tuple[Weights, int, float]]:
        """At most 3 per club, from at most 4 clubs, is at most 12. The LP would see that only club by club."""
        for cap, demand in self.node.floors.items():
            if (
                isinstance(cap, measures.Scarcest)
                and cap.is_a_cap
                and (cap.labels, cap.layer) == (few.labels, few.layer)
            ):
                yield cap.of_all_labels, cap.layer, most * demand.least
