"""One stage's problem over one range of sizes, in the terms that the search works in."""

from dataclasses import dataclass
from fractions import Fraction
from math import floor, inf

import numpy as np

from grouprec_dsl.compiler import formulas
from grouprec_dsl.compiler.decimals import common_step, rational
from grouprec_dsl.compiler.formulas import Total, Weights
from grouprec_dsl.data.vectors import Floats, Rows
from grouprec_dsl.solver.exact.ledger import Dues, Ledger
from grouprec_dsl.solver.exact.measures import Demand
from grouprec_dsl.solver.exact.node import Node
from grouprec_dsl.solver.exact.pool import Pool
from grouprec_dsl.solver.exact.stage import Stage, slack
from grouprec_dsl.solver.exact.translation import Translator

RELATIVE_GAP = 5e-10
"""How near to the best counts as best, where the goal's values lie on no grid."""
FINEST_GRID = 1e-14


@dataclass(frozen=True)
class Grid:
    """The values that a goal can take: `origin` plus multiples of `step`, or any if that is None."""

    origin: float
    step: float | None
    magnitude: float

    def floor(self, bound: float) -> float:
        if self.step is None or not np.isfinite(bound):
            return bound
        return self.origin + self.step * floor((bound - self.origin) / self.step + self._noise)

    def above(self, value: float) -> float:
        """What a bound must reach to leave room for a better value than this."""
        if not np.isfinite(value):
            return value
        if self.step is None:
            return value + RELATIVE_GAP * max(abs(value), 1e-3 * self.magnitude)
        return self.floor(value) + self.step * (1 - self._noise)

    def reaching(self, value: float) -> float:
        """What a bound must reach to leave room for a tie with this."""
        if self.step is None:
            return 2 * value - self.above(value)
        return self.floor(value) - self.step * self._noise

    @property
    def _noise(self) -> float:
        return min(0.25, 1e-6 + FINEST_GRID * self.magnitude / (self.step or 1))


class Space:
    def __init__(self, stage: Stage, sizes: range) -> None:
        self.stage, self.sizes = stage, sizes
        total = self._total(stage.rank)
        users, gains = stage.eligible, _gains(total, stage.eligible)
        order = self._order(gains)
        self.pool = Pool(users[order], stage.problem.population)
        self.gains: Floats = gains[order]
        """What each user adds to the goal, at most."""
        self.translator = Translator(self.pool, sizes)
        self.ledger = Ledger(stage, self.translator)
        self.goal, self.constant = self.translator.mixed(total.terms), float(total.constant)
        self.grid = self._grid(total)
        self.root = Node(ceilings={self.translator.impossible.measure.number: -inf}).enforcing(
            *self.translator.sized(sizes), *self.ledger.required
        )

    def _total(self, rank: int) -> Total:
        """A goal but for the penalties that depend on the group."""
        total, paid = self.stage.problem.goals[rank].total, self.stage.sure_penalties[rank]
        if paid is not None:
            total -= Total.of(formulas.Sum(Weights(f"sure{rank}", paid.__getitem__)))
        return total.at_size(self.sizes[0]) if len(self.sizes) == 1 else total

    def _order(self, gains: Floats) -> Rows:
        """Best first. Ties go by the objective, so that a stage before it starts from groups that suit it too."""
        objective = self.stage.problem.objective
        if objective is not None and not self.stage.goal.is_objective:
            return np.lexsort((-_gains(objective.total.at_size(self.sizes[0]), self.stage.eligible), -gains))
        return np.argsort(-gains, kind="stable")

    def _grid(self, total: Total) -> Grid:
        steps: list[Fraction | None] = [*self.stage.goal.penalties.values()]
        magnitude = abs(self.constant) + float(sum(self.stage.goal.penalties.values()))
        for statistic, coefficient in total.terms:
            weights = formulas.ONE if isinstance(statistic, formulas.Distinct) else statistic.weights
            profile = self.pool.profile(weights)
            steps.append(None if profile.step is None else profile.step * abs(coefficient))
            members = 1 if isinstance(statistic, formulas.Max) else self.sizes[-1]
            magnitude += abs(float(coefficient)) * max(-profile.lowest, profile.highest) * members
        step = None if None in steps else float(common_step(*filter(None, steps))) or 1.0
        return Grid(self.constant, step if step and step > FINEST_GRID * magnitude else None, magnitude)

    def held(self, dues: Dues) -> list[Demand]:
        """The demands that keep the earlier goals at their values, given what is owed on them."""
        demands = []
        for rank, value in enumerate(self.stage.reached):
            if self.stage.is_perfect(rank):
                continue
            users, amounts, fixed = dues.penalties(rank)
            total = self._total(rank) - Total((), rational(value) + rational(fixed) - Fraction(slack(value)))
            if len(users):
                total -= Total.of(formulas.Sum(self.ledger.paid_as_weights(users, amounts)))
            demands += self.translator.demands(formulas.positive(total, strict=False))
        return demands


def _gains(total: Total, users: Rows) -> Floats:
    return formulas.combined((s.weights, c) for s, c in total.terms if isinstance(s, formulas.Sum)).at(users)
