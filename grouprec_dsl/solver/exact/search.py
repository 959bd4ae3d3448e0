"""Branch and bound on one stage: best bound first, with dives."""

import heapq
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from math import inf

from grouprec_dsl.compiler import formulas
from grouprec_dsl.solver.exact.branching import Brancher, Child, NeedsSizeError
from grouprec_dsl.solver.exact.finishing import Finisher
from grouprec_dsl.solver.exact.incumbents import Incumbents
from grouprec_dsl.solver.exact.measures import GROUP
from grouprec_dsl.solver.exact.node import Node
from grouprec_dsl.solver.exact.relaxation import Point, Relaxation
from grouprec_dsl.solver.exact.setting import Setting
from grouprec_dsl.solver.exact.space import Space
from grouprec_dsl.solver.exact.stage import Stage
from grouprec_dsl.solver.outcome import Budget, Found, OutOfTimeError

FEW_SIZES = 12
NODES_BETWEEN_DIVES = 100
SECONDS_BETWEEN_REPORTS = 0.1


@dataclass(eq=False)
class Tree:
    """The search within one range of sizes. Its parts are made when its turn comes."""

    stage: Stage
    sizes: range
    budget: Budget
    abandoned: bool = False

    @cached_property
    def relaxation(self) -> Relaxation:
        return Relaxation(Space(self.stage, self.sizes), self.budget)

    @cached_property
    def brancher(self) -> Brancher:
        return Brancher(self.relaxation.space)


@dataclass
class Open:
    """A node that waits to be split. A tree that has not been started has none."""

    tree: Tree
    bound: float
    node: Node | None = None
    point: Point | None = None


@dataclass
class Search:
    stage: Stage
    incumbents: Incumbents
    budget: Budget
    patience: Budget
    """Once it has a group, the search stops when this is spent."""
    settle: Callable[[Found], None] | None = None
    _queue: list[tuple[float, int, int, Open]] = field(default_factory=list)
    _current: Open | None = None
    _settled: int = 0
    _reported: float = 0.0
    _order: "count[int]" = field(default_factory=count)

    @property
    def bound(self) -> float:
        """On the stage's goal, over all groups."""
        best = self.incumbents.best
        return max(self._open_bound, self.incumbents.value(best[0]) if best else -inf)

    @property
    def _open_bound(self) -> float:
        return max(-self._queue[0][0] if self._queue else -inf, self._current.bound if self._current else -inf)

    def run(self) -> bool:
        """Whether it ran to the end, which proves the incumbents best."""
        self._push(Open(Tree(self.stage, sizes, self.budget), inf) for sizes in self._first_sizes())
        since_dive, diving = 0, True
        try:
            while self._current or self._queue:
                current = self._current = self._current or heapq.heappop(self._queue)[-1]
                children = self._expand(current) if self._is_worthwhile(current) else []
                since_dive += 1
                if diving and children:
                    self._current = max(children, key=lambda child: child.bound)
                    since_dive = 0
                else:
                    self._current = None
                    diving = since_dive > NODES_BETWEEN_DIVES or self._needed(current.tree) == -inf
                self._push(child for child in children if child is not self._current)
                self._report()
        except OutOfTimeError:
            return False
        return True

    def _first_sizes(self) -> list[range]:
        problem = self.stage.problem
        sizes = range(problem.sizes.start, min(problem.sizes.stop, len(self.stage.eligible) + 1))
        has_mean = any(
            isinstance(s, formulas.Mean) for goal in problem.goals[: self.stage.rank + 1] for s, _ in goal.total.terms
        )
        # With one size, averages and shares that differ only in their limits are one measure.
        is_personal = any(not rule.owners.is_organiser and not rule.on_item for rule in problem.rules)
        if has_mean or (is_personal and len(sizes) <= FEW_SIZES):
            return [range(size, size + 1) for size in sizes]
        return [sizes] if sizes else []

    def _push(self, opens: Iterable[Open]) -> None:
        for each in opens:
            heapq.heappush(self._queue, (-each.bound, -each.node.depth if each.node else 0, next(self._order), each))

    def _needed(self, tree: Tree) -> float:
        return self.incumbents.needed(tree.relaxation.space.grid)

    def _is_worthwhile(self, each: Open) -> bool:
        if each.tree.abandoned or each.bound <= self.incumbents.cutoff:
            return False
        return each.node is None or each.bound >= self._needed(each.tree)

    def _expand(self, current: Open) -> list[Open]:
        tree, budget = current.tree, self.patience if self.incumbents.best else self.budget
        if budget.spent:
            raise OutOfTimeError
        tree.relaxation.budget = budget
        try:
            children = (
                [Child(tree.relaxation.space.root)] if current.node is None else self._split(current, current.node)
            )
        except NeedsSizeError:
            tree.abandoned, middle = True, len(tree.sizes) // 2
            bound = self._open_bound
            return [
                Open(Tree(self.stage, half, self.budget), bound) for half in (tree.sizes[:middle], tree.sizes[middle:])
            ]
        opens = []
        for child in children:
            # A node that comes back does so for its new rows, which a fresh LP would lack.
            if child.node is not current.node:
                tree.relaxation.tidy()
            solved = tree.relaxation.solve(child.node, self._needed(tree))
            if current.bound < inf:
                floor = max(
                    solved.bound, self._needed(tree), current.bound - 0.05 * tree.relaxation.space.grid.magnitude
                )
                tree.brancher.learn(child, max(0.0, current.bound - floor))
            bound = min(current.bound, tree.relaxation.space.grid.floor(solved.bound))
            opens.append(Open(tree, bound, child.node, solved.point))
        return [each for each in opens if self._is_worthwhile(each)]

    def _split(self, current: Open, node: Node) -> list[Child]:
        tree, point = current.tree, current.point
        space = tree.relaxation.space
        if point is None:
            return self._without_lp(tree, node)
        children = tree.brancher.children(node, point)
        if point[GROUP].is_whole and (children is None or self.stage.goal.penalties or space.goal.lumps):
            self.incumbents.offer(space.pool.users[point[GROUP].places])
        if not self._is_worthwhile(current):
            return []
        if children is not None:
            return children

        def report(bound: float) -> None:
            current.bound = min(current.bound, space.grid.floor(bound))
            self._report()

        finisher = Finisher(tree.relaxation, tree.brancher, self.incumbents, node, report)
        try:
            return finisher.finish()
        finally:
            current.bound = min(current.bound, space.grid.floor(finisher.bound))

    def _without_lp(self, tree: Tree, node: Node) -> list[Child]:
        self.incumbents.offer(tree.relaxation.space.pool.users[Setting(tree.relaxation.space, node).required])
        return tree.brancher.on_user(node, None)

    def _report(self) -> None:
        best = self.incumbents.best
        while (
            self.settle and self._settled < len(best) and self.incumbents.value(best[self._settled]) >= self._open_bound
        ):
            self.settle(best[self._settled])
            self._settled += 1
        if self.budget.report and time.monotonic() > self._reported + SECONDS_BETWEEN_REPORTS:
            self._reported = time.monotonic()
            rank = next(rank for rank, goal in enumerate(self.stage.problem.goals) if goal.is_objective)
            value = best[0].values[rank] if best else None
            self.budget.report(value, self.bound if self.stage.goal.is_objective and self.bound < inf else None)
