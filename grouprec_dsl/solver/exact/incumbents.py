"""The best groups found so far. The closures judge every one; the LP only proposes."""

from bisect import insort
from math import inf

import numpy as np

from grouprec_dsl.compiler.closures import Groups
from grouprec_dsl.data.vectors import Rows
from grouprec_dsl.solver.exact.space import Grid
from grouprec_dsl.solver.exact.stage import Stage, slack
from grouprec_dsl.solver.outcome import Found


class Incumbents:
    """Keeps the `top` best groups; with `only_ties`, no more than those that tie for first."""

    def __init__(self, stage: Stage, top: int, only_ties: bool = False) -> None:
        self.stage, self.top, self.only_ties = stage, top, only_ties
        self.best: list[Found] = []
        self._judged: dict[bytes, float | None] = {}

    @property
    def is_full(self) -> bool:
        return len(self.best) == self.top

    @property
    def cutoff(self) -> float:
        """A group that does not beat this is of no use."""
        return self.value(self.best[-1]) if self.is_full else -inf

    def needed(self, grid: Grid) -> float:
        """What a bound must reach to leave room for a group that is of use."""
        if self.only_ties and self.best and not self.is_full:
            return grid.reaching(self.value(self.best[0]))
        return grid.above(self.cutoff)

    def value(self, found: Found) -> float:
        return found.values[self.stage.rank]

    def offer(self, members: Rows) -> float | None:
        """The group's value on the stage's goal, or None if it is not allowed."""
        members = np.sort(members)
        key = members.tobytes()
        if key not in self._judged:
            self._judged[key] = self._judge(members)
        return self._judged[key]

    def _judge(self, members: Rows) -> float | None:
        if not len(members):
            return None
        valid, values = self.stage.problem.assess(Groups(members))
        found = Found(members, tuple(values[0].tolist()))
        earlier = zip(found.values, self.stage.reached, strict=False)
        if not valid[0] or any(value < reached - slack(reached) for value, reached in earlier):
            return None
        self.keep(found)
        return self.value(found)

    def keep(self, found: Found) -> None:
        self._judged[found.members.tobytes()] = self.value(found)
        insort(self.best, found, key=lambda each: -self.value(each))
        del self.best[self.top :]
        if self.only_ties:
            highest = self.value(self.best[0])
            self.best = [each for each in self.best if self.value(each) >= highest - slack(highest)]
