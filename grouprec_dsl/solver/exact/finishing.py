"""Closes a node whose only trouble is a fractional solution, or more groups to list."""

from collections.abc import Callable
from math import inf

import numpy as np

from grouprec_dsl.data.vectors import Floats, Mask
from grouprec_dsl.solver.exact import mip
from grouprec_dsl.solver.exact.branching import Brancher, Child
from grouprec_dsl.solver.exact.core import TIED, Core, core_of
from grouprec_dsl.solver.exact.enumeration import enumerate_core, has_many_ties
from grouprec_dsl.solver.exact.incumbents import Incumbents
from grouprec_dsl.solver.exact.measures import GROUP
from grouprec_dsl.solver.exact.node import Node
from grouprec_dsl.solver.exact.relaxation import Relaxation, Solved
from grouprec_dsl.solver.outcome import OutOfTimeError

FIRST_WIDTH = 48
WIDEST_ENUMERATED = 400
FEW_STEPS = 4
GROWTH, LAST_GROWTH = 1.4, 1.12
FULL_EFFORT = 20_000_000
"""The numbers that one list of an enumeration may hold."""


class _TroubleError(Exception):
    """The node must be split after all."""

    def __init__(self, children: list[Child]) -> None:
        self.children = children


class Finisher:
    """Works on one node. `bound` holds for all of the node's groups that have not been offered."""

    def __init__(
        self,
        relaxation: Relaxation,
        brancher: Brancher,
        incumbents: Incumbents,
        node: Node,
        report: Callable[[float], None],
    ) -> None:
        self.relaxation, self.brancher, self.incumbents, self.node, self.report = (
            relaxation,
            brancher,
            incumbents,
            node,
            report,
        )
        self.bound = inf
        step = relaxation.space.grid.step
        self._step = None if step is None else step * relaxation.scale
        self._offered: dict[bytes, Floats] = {}

    @property
    def needed(self) -> float:
        return self.incumbents.needed(self.relaxation.space.grid)

    @property
    def is_closed(self) -> bool:
        return self.bound < self.needed or self.bound == -inf

    def finish(self) -> list[Child]:
        """The children that the node still needs: none, if all goes well."""
        solved = self.relaxation.solve(self.node, self.needed)
        self.bound = solved.bound
        try:
            if solved.point is not None:
                if (children := self.brancher.children(self.node, solved.point)) is not None:
                    return children
                self._enumerate(solved)
                self._hand_over(solved)
        except _TroubleError as trouble:
            return trouble.children
        return [] if self.is_closed else self.brancher.on_user(self.node, solved.point[GROUP] if solved.point else None)

    def _core(self, solved: Solved, width: int) -> Core:
        assert solved.duals is not None and solved.amounts is not None
        if self.relaxation.budget.spent:
            raise OutOfTimeError
        return core_of(self.relaxation, self.node, solved.duals, solved.amounts, self._gap(solved), width)

    def _gap(self, solved: Solved) -> float:
        return (solved.bound - self.needed) * self.relaxation.scale

    def _enumerate(self, solved: Solved) -> None:
        """Lists the solutions within a small gap of the bound, then within wider ones, while that is quick."""
        relaxation, lp = self.relaxation, self.relaxation.master.lp
        assert solved.duals is not None
        # A wide core leaves its columns in the LP, so it is not built in vain.
        if has_many_ties(lp.reduced_gains(solved.duals)[lp.lower < lp.upper]):
            return
        core = self._core(solved, WIDEST_ENUMERATED)
        costs = np.sort(np.abs(core.reduced[np.abs(core.reduced) > TIED]))
        gap, widest = costs[:8].max(initial=1e-3), float(costs.sum() + core.duals.sum() * 4 * len(core.columns)) + 1
        done, growth = 0.0, GROWTH
        while not self.is_closed and not relaxation.budget.spent:
            gap = min(gap, core.bound - relaxation.scaled(self.needed))
            # Within one step of the goal, solutions are as good as tied, and HiGHS soon finds one.
            effort = FULL_EFFORT if gap > (self._step or 0) else FULL_EFFORT // 50
            if (listed := enumerate_core(core, gap, effort)) is None:
                if growth < GROWTH or not LAST_GROWTH * done < gap < 2 * done or effort < FULL_EFFORT:
                    return
                # The work grows steeply with the gap, so the last step is worth trying in smaller ones.
                gap, growth = done * LAST_GROWTH, LAST_GROWTH
                continue
            outside = relaxation.value(core.bound - min(gap if gap < widest else inf, core.beyond))
            for solution, value in zip(*listed, strict=True):
                self.bound = min(self.bound, max(relaxation.value(value), outside))
                if relaxation.value(value) < self.needed:
                    break
                self._offer(core.whole(solution))
            self.bound = min(self.bound, np.nextafter(outside - 1e-10 / relaxation.scale, -inf))
            if gap >= min(core.beyond, widest):
                return
            done, gap = gap, gap * (growth if gap < 4 * costs.max(initial=0) else 16)

    def _hand_over(self, solved: Solved) -> None:
        """Gives HiGHS a narrow core, to find a good group soon; then wider ones, until one leaves out no contender."""
        relaxation, width = self.relaxation, FIRST_WIDTH
        while not self.is_closed:
            if children := self._to_thin(solved, width):
                raise _TroubleError(children)
            core = self._core(solved, width)
            if relaxation.separate(relaxation.point(core.whole(np.ones(len(core.columns), bool)))):
                continue
            outside = relaxation.value(core.bound - core.beyond)
            is_a_try = outside >= self.needed and outside > -inf
            if not mip.is_trustworthy(core, self._step):
                return
            if len(core.columns):
                self._solve(core, outside, is_a_try)
            if not is_a_try:
                return
            width *= 4

    def _to_thin(self, solved: Solved, width: int) -> list[Child] | None:
        """A split that narrows the gap, if so many users are within it that HiGHS would be slow."""
        assert solved.point is not None and solved.duals is not None
        if self.needed == -inf and width == FIRST_WIDTH:
            return None
        if (gap := self._gap(solved)) < FEW_STEPS * (self._step or 0):
            return None
        near = self.relaxation.outsiders(self.node, solved.duals, -gap, WIDEST_ENUMERATED).places
        if len(near) < WIDEST_ENUMERATED and self._core(solved, WIDEST_ENUMERATED).beyond >= gap:
            return None
        rows, duals = self.relaxation.master.rows, solved.duals
        priced = [(rows[number], duals[number]) for number in np.flatnonzero(duals).tolist() if number in rows]
        return self.brancher.on_count(self.node, solved.point, priced)

    def _solve(self, core: Core, outside: float, is_a_try: bool) -> None:
        relaxation = self.relaxation

        def on_bound(bound: float) -> None:
            self.report(min(self.bound, max(relaxation.value(bound), outside)))

        while not self.is_closed:
            needed = relaxation.scaled(self.needed)
            answer = mip.solve_core(
                core, needed, self._step, self._to_avoid(core), is_a_try, relaxation.budget, on_bound
            )
            inside = relaxation.value(answer.bound)
            inside = min(inside, np.nextafter(self.needed, -inf)) if answer.bound < needed else inside
            self.bound = min(self.bound, max(inside, outside))
            if answer.solution is not None:
                self._offer(core.whole(answer.solution))
            if relaxation.budget.spent and not self.is_closed:
                raise OutOfTimeError
            if answer.solution is None or inside < self.needed or (is_a_try and self.needed > -inf):
                return

    def _to_avoid(self, core: Core) -> list[tuple[Mask, Mask]]:
        """The offered groups that the core could find again, and that are still good enough to get in the way."""
        own = self.relaxation.master.columns[GROUP]
        is_user, outside = np.isin(core.columns, own), np.setdiff1d(own, core.columns)
        avoid = []
        for offered in self._offered.values():
            amounts = np.append(offered, np.zeros(len(core.fixed) - len(offered)))
            worth = self.relaxation.value(float(self.relaxation.master.lp.gains @ amounts))
            if worth >= self.needed and (amounts[outside] == core.fixed[outside]).all():
                chosen = amounts[core.columns] > 0
                avoid.append((is_user & chosen, is_user & ~chosen))
        return avoid

    def _offer(self, amounts: Floats) -> None:
        relaxation = self.relaxation
        point = relaxation.point(amounts)
        key = np.sort(point[GROUP].places).tobytes()
        if key in self._offered:
            return
        if relaxation.separate(point):
            raise _TroubleError([Child(self.node)])
        children = self.brancher.children(self.node, point)
        if children is None or relaxation.space.stage.goal.penalties or relaxation.space.goal.lumps:
            self.incumbents.offer(relaxation.space.pool.users[point[GROUP].places])
        if children is not None:
            raise _TroubleError(children)
        self._offered[key] = amounts
