"""A growing linear program: maximise over columns between bounds, subject to rows that have floors."""

import highspy
import numpy as np

from grouprec_dsl.compiler.closures import NOBODY
from grouprec_dsl.data.vectors import Floats, Rows

Status = highspy.HighsModelStatus


def quiet_highs(**options: bool | int | float | str) -> highspy.Highs:
    highs = highspy.Highs()  # type: ignore[no-untyped-call]
    for name, value in {"output_flag": False, **options}.items():
        highs.setOptionValue(name, value)
    return highs


def compressed(major: Rows, minor: Rows, values: Floats, count: int) -> tuple[int, Rows, Rows, Floats]:
    """Entries in the form that HiGHS takes them."""
    order = np.argsort(major, kind="stable")
    return len(values), np.searchsorted(major[order], np.arange(count)), minor[order], values[order]


class LinearProgram:
    """Keeps its own copy of the matrix, so that bounds are proved from the data and not taken on trust."""

    def __init__(self) -> None:
        self.highs = quiet_highs(presolve="off", simplex_scale_strategy=0, simplex_dual_edge_weight_strategy=1)
        self.rows, self.columns, self.values = NOBODY, NOBODY, np.zeros(0)
        self.floors, self.gains, self.lower, self.upper = (np.zeros(0) for _ in range(4))

    def add_columns(self, count: int, rows: Rows, columns: Rows, values: Floats) -> Rows:
        """`columns` count from the first new one."""
        first, zeros = len(self.gains), np.zeros(count)
        self.highs.addCols(count, zeros, zeros, zeros, *compressed(columns, rows, values, count))
        self.gains, self.lower, self.upper = (np.append(each, zeros) for each in (self.gains, self.lower, self.upper))
        self._keep(rows, columns + first, values)
        return np.arange(first, first + count)

    def add_rows(self, count: int, rows: Rows, columns: Rows, values: Floats) -> Rows:
        """`rows` count from the first new one. They have no floors yet."""
        first, free = len(self.floors), np.full(count, np.inf)
        self.highs.addRows(count, -free, free, *compressed(rows, columns, values, count))
        self.floors = np.append(self.floors, -free)
        self._keep(rows + first, columns, values)
        return np.arange(first, first + count)

    def add_to_row(self, row: int, columns: Rows, value: float) -> None:
        """The columns must have no entry there yet."""
        for column in columns.tolist():
            self.highs.changeCoeff(row, column, value)
        self._keep(np.full(len(columns), row), columns, np.full(len(columns), value))

    def _keep(self, rows: Rows, columns: Rows, values: Floats) -> None:
        self.rows, self.columns = np.append(self.rows, rows), np.append(self.columns, columns)
        self.values = np.append(self.values, values)

    def pose(self, gains: Floats, lower: Floats, upper: Floats, floors: Floats) -> None:
        if len(changed := np.flatnonzero(gains != self.gains)):
            self.highs.changeColsCost(len(changed), changed, -gains[changed])
        if len(changed := np.flatnonzero((lower != self.lower) | (upper != self.upper))):
            self.highs.changeColsBounds(len(changed), changed, lower[changed], upper[changed])
        if len(changed := np.flatnonzero(floors != self.floors)):
            self.highs.changeRowsBounds(len(changed), changed, floors[changed], np.full(len(changed), np.inf))  # type: ignore[attr-defined]
        self.gains, self.lower, self.upper, self.floors = gains, lower, upper, floors

    def solve(self, seconds: float) -> tuple[Floats | None, Floats] | None:
        """A solution and its duals; or no solution and multipliers that show why; or None if HiGHS gives up."""
        if seconds < 30:
            self.highs.setOptionValue("time_limit", self.highs.getRunTime() + seconds)
        for _ in range(2):
            self.highs.run()
            status = self.highs.getModelStatus()
            if status == Status.kOptimal:
                solution = self.highs.getSolution()
                return np.array(solution.col_value), self._usable(np.array(solution.row_dual))
            if status == Status.kInfeasible:
                _, has_ray, ray = self.highs.getDualRay()  # type: ignore[attr-defined]
                multipliers = self._usable(np.asarray(ray)) if has_ray else self._hopeless_rows()
                if multipliers.any() and self.bound(multipliers := multipliers / multipliers.max(), False) < 0:
                    return None, multipliers
            self.highs.clearSolver()
        return None

    def _usable(self, multipliers: Floats) -> Floats:
        return np.where((multipliers > 1e-11) & (self.floors > -np.inf), multipliers, 0.0)

    def _hopeless_rows(self) -> Floats:
        """HiGHS gives no ray for a matrix without entries."""
        return (self.floors > 0).astype(float)

    def reduced_gains(self, multipliers: Floats, with_gains: bool = True) -> Floats:
        priced = np.bincount(self.columns, self.values * multipliers[self.rows], len(self.gains)).astype(float)
        return priced + self.gains if with_gains else priced

    def bound(self, multipliers: Floats, with_gains: bool = True) -> float:
        """No solution gains more, whatever the multipliers. Without the gains, below 0 means that there is none."""
        reduced, used = self.reduced_gains(multipliers, with_gains), np.flatnonzero(multipliers)
        best = np.maximum(reduced * self.lower, reduced * self.upper)
        charges = multipliers[used] * self.floors[used]
        rounding = 2e-15 * (np.abs(best).sum() + np.abs(charges).sum() + multipliers.sum() * np.count_nonzero(best))
        return float(best.sum() - charges.sum() + rounding)
