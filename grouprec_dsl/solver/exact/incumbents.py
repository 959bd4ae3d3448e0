"""The best groups found so far. The closures judge every one; the LP only proposes."""

from bisect import insort
from math import inf

import numpy as np

from grouprec_dsl.compiler.closures import Groups
from grouprec_dsl.data.vectors import Rows
from grouprec_dsl.solver.exact.stage import Stage, slack
from grouprec_dsl.solver.outcome import Found


class Incumbents:
    def __init__(self, stage: Stage, top: int) -> None:
        self.stage, self.top = stage, top
        self.best: list[Found] = []
        self._judged: dict[bytes, float | None] = {}

    @property
    def cutoff(self) -> float:
        """What a group must beat to be of use."""
        return self.value(self.best[-1]) if len(self.best) == self.top else -inf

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
