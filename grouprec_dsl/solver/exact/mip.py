"""Hands a core to HiGHS, whose cuts and heuristics suit knapsacks and tight quotas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf

import highspy
import numpy as np

from grouprec_dsl.data.vectors import Mask
from grouprec_dsl.solver.exact.core import Core
from grouprec_dsl.solver.exact.lp import Status, compressed, quiet_highs
from grouprec_dsl.solver.outcome import Budget

WIDEST_RANGE = 1e7
"""Beyond this many steps in one coefficient, HiGHS's tolerances could hide a step, and its word is no proof."""
NODES_OF_A_TRY = 200


@dataclass(frozen=True)
class Answer:
    solution: Mask | None
    bound: float
    """On all solutions of the core but those to avoid."""


def is_trustworthy(core: Core, step: float | None) -> bool:
    rows, _, values = core.entries
    largest = np.zeros(len(core.floors))
    np.maximum.at(largest, rows, np.abs(values))
    rows_fit = (largest <= WIDEST_RANGE * core.steps) | (core.steps == 0)
    return bool(rows_fit.all()) and (step is None or np.abs(core.gains).max(initial=0) <= WIDEST_RANGE * step)


def solve_core(
    core: Core,
    needed: float,
    step: float | None,
    avoid: Sequence[tuple[Mask, Mask]],
    is_a_try: bool,
    budget: Budget,
    on_bound: Callable[[float], None],
) -> Answer:
    """The best solution worth `needed` or more. To avoid one is to change a column that is on, or off, in it."""
    unit = 1 / step if step else 16.0
    highs = quiet_highs(mip_rel_gap=0.0, mip_abs_gap=0.99 if step else 1e-7, time_limit=min(budget.seconds_left, 1e9))
    highs.setOptionValue("mip_heuristic_run_feasibility_jump", False)  # It takes longer than most cores do.
    if is_a_try:
        highs.setOptionValue("mip_max_nodes", NODES_OF_A_TRY)
    if needed > -inf:
        highs.setOptionValue("objective_bound", (core.base - needed) * unit + (0.01 if step else 0))
    _load(highs, core, unit, on_grid=bool(step))
    for on, off in avoid:
        used = np.flatnonzero(on | off)
        highs.addRow(1 - int(on.sum()), inf, len(used), used, np.where(on[used], -1.0, 1.0))

    def watch(event: highspy.HighsCallbackEvent) -> None:
        on_bound(core.base - event.data_out.mip_dual_bound / unit)
        event.interrupt(budget.spent)

    highs.cbMipInterrupt.subscribe(watch)
    highs.run()
    info, status = highs.getInfo(), highs.getModelStatus()
    found = info.primal_solution_status == highspy.SolutionStatus.kSolutionStatusFeasible
    solution = np.array(highs.getSolution().col_value) > 0.5 if found else None
    if solution is not None and core.base + core.gains @ solution < needed:
        solution = None
    if status in (Status.kInfeasible, Status.kObjectiveBound) or (status == Status.kOptimal and solution is None):
        return Answer(None, np.nextafter(needed, -inf))
    stopped = (Status.kOptimal, Status.kInterrupt, Status.kTimeLimit, Status.kSolutionLimit)
    return Answer(solution, core.base - info.mip_dual_bound / unit if status in stopped else inf)


def _load(highs: highspy.Highs, core: Core, unit: float, on_grid: bool) -> None:
    """In whole numbers wherever the data allows, so that no tolerance can hide a step."""
    count, costs = len(core.columns), -core.gains * unit
    if on_grid and np.allclose(costs, np.rint(costs), 0, 1e-7):
        costs = np.rint(costs)
    highs.addCols(count, costs, np.zeros(count), np.ones(count), 0, [], [], [])
    highs.changeColsIntegrality(count, np.arange(count), np.ones(count, np.uint8))
    rows, columns, values = core.entries
    scales = np.divide(1, core.steps, out=np.full(len(core.steps), 1024.0), where=core.steps > 0)
    whole = core.steps > 0
    values = np.where(whole[rows], np.rint(values * scales[rows]), values * scales[rows])
    floors = np.where(whole, np.ceil(core.floors * scales - 1e-3), core.floors * scales)
    highs.addRows(len(floors), floors, np.full(len(floors), inf), *compressed(rows, columns, values, len(floors)))
