"""A part of the search: the groups whose measures lie between some floors and ceilings."""

from dataclasses import dataclass, field, replace
from math import inf, nextafter

import numpy as np

from grouprec_dsl.solver.exact import measures
from grouprec_dsl.solver.exact.measures import Demand, Measure


@dataclass(frozen=True)
class Node:
    floors: dict[Measure, Demand] = field(default_factory=dict)
    """What the LP must hold up."""
    ceilings: dict[int, float] = field(default_factory=dict)
    """By a measure's number: any demand of a higher level is broken here."""
    decided: frozenset[Measure] = frozenset()
    """The alternatives of which one has been picked."""
    used: frozenset[tuple[Measure, int]] = frozenset()
    """Labels that some member has, each with the measure that counts it."""
    depth: int = 0

    def enforcing(self, *demands: Demand) -> "Node":
        floors, ceilings, pending = dict(self.floors), dict(self.ceilings), list(demands)
        while pending:
            demand = pending.pop()
            measure = demand.measure
            if measure in floors and floors[measure].level >= demand.level:
                continue
            floors[measure] = demand
            if measure.opposite:
                ceilings[measure.opposite.number] = min(-demand.level, ceilings.get(measure.opposite.number, inf))
            if isinstance(measure, measures.Opaque) and measure.witness:
                pending += measure.witness()
        return Node(floors, ceilings, self.decided, self.used, self.depth + 1)

    def refuting(self, demand: Demand) -> "Node":
        """The groups that break the demand. The LP holds them to that only where it costs it nothing."""
        measure = demand.measure
        cheap = isinstance(measure, measures.Summed | measures.Named) or (
            isinstance(measure, measures.Extreme) and measure.sign > 0
        )
        if cheap and (negation := demand.negated()):
            return self.enforcing(negation)
        ceiling = min(nextafter(demand.level, -inf), self.ceilings.get(measure.number, inf))
        return replace(self, ceilings=self.ceilings | {measure.number: ceiling}, depth=self.depth + 1)

    @property
    def is_empty(self) -> bool:
        return any(demand.level > self.ceilings.get(measure.number, inf) for measure, demand in self.floors.items())

    def labels_used(self, measure: Measure) -> list[int]:
        return sorted(label for counter, label in self.used if counter is measure)

    def highest(self, lump: measures.Lumpy) -> float:
        """The most that a lumpy measure can be here."""
        within = np.searchsorted(lump.domain, self.ceilings.get(lump.number, inf), side="right")
        return float(lump.domain[within - 1]) if within else -inf

    def hope(self, mixed: measures.Mixed) -> float:
        """The most that the lumpy parts can add."""
        return sum(float(factor) * self.highest(lump) for lump, factor in mixed.lumps)
