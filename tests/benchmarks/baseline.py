"""What an expert would write instead: the whole problem as one tight integer program.

    python -m tests.benchmarks.baseline highs cruise 2000 80 1 [SECONDS]     # or scip, cpsat; prints JSON

Ineligible users are dropped, equal constraints share an indicator, thresholds on one statistic imply each other, and
columns with few values go through count variables. `seconds` is the solver's time alone: building is not charged.
"""

import json
import sys
import time
from collections import defaultdict
from itertools import pairwise

import numpy as np

from tests.benchmarks.workloads import ITEM_COST, WORKLOADS, Limit, Workload

FEW_VALUES = 100


class Model:
    """Integer variables from 0 to `upper`, and rows `coefficients . variables >= floor`."""

    def __init__(self, workload: Workload) -> None:
        self.k, size = workload.k, len(workload.personal)
        rows = np.flatnonzero(workload.columns.get("budget", np.full(size, ITEM_COST)) >= ITEM_COST)
        self.variable_of = {row: variable for variable, row in enumerate(rows.tolist())}
        self.columns = {name: values[rows] for name, values in workload.columns.items()}
        self.scores = self.columns["score"].tolist()
        self.upper = [1] * len(rows)
        self.rows: list[tuple[list[int], list[int], int]] = []
        self.carriers: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        self.equal(list(range(len(rows))), [1] * len(rows), self.k)
        for limit in workload.organiser:
            self.enforce(limit, None)
        owners = defaultdict(list)
        for row, variable in self.variable_of.items():
            for limit in workload.personal[row]:
                owners[limit].append(variable)
        self.add_personal(owners)

    def add_personal(self, owners: dict[Limit, list[int]]) -> None:
        chains = defaultdict(list)
        for limit, variables in owners.items():
            if limit.statistic[0] == "member":
                for variable in variables:
                    self.enforce(limit, variable)
                continue
            switch = self.variable(1)
            self.enforce(limit, switch)
            self.rows += [([switch, variable], [1, -1], 0) for variable in variables]
            chains[limit.statistic, limit.sense].append((limit.bound if limit.sense == ">=" else -limit.bound, switch))
        for chain in chains.values():
            self.rows += [([weak, strong], [1, -1], 0) for (_, weak), (_, strong) in pairwise(sorted(chain))]

    def variable(self, upper: int) -> int:
        self.upper.append(upper)
        return len(self.upper) - 1

    def equal(self, variables: list[int], coefficients: list[int], value: int) -> None:
        self.rows += [(variables, coefficients, value), (variables, [-c for c in coefficients], -value)]

    def carrier(self, column: str) -> tuple[np.ndarray, np.ndarray]:
        """Variables that count the members with each of the returned values."""
        if column not in self.carriers:
            values, codes = np.unique(self.columns[column], return_inverse=True)
            if len(values) > FEW_VALUES:
                self.carriers[column] = np.arange(len(codes)), self.columns[column]
            else:
                counts = [self.variable(self.k) for _ in values]
                for code, count in enumerate(counts):
                    users = np.flatnonzero(codes == code).tolist()
                    self.equal([*users, count], [1] * len(users) + [-1], 0)
                self.carriers[column] = np.array(counts), values
        return self.carriers[column]

    def enforce(self, limit: Limit, switch: int | None) -> None:
        kind, subject, *rest = limit.statistic
        sign, bound = (1 if limit.sense == ">=" else -1), limit.bound
        if kind == "member":
            named = [self.variable_of[subject]] if subject in self.variable_of else []
            self.add(np.array(named, int), np.full(len(named), sign), sign * bound, min(sign, 0), switch)
            return
        variables, values = self.carrier(subject)
        if kind == "top":
            cuts = [t for t in np.unique(values).tolist() if t * rest[0] < bound]
            inequalities = [(np.maximum(values - t, 0), bound - rest[0] * t) for t in cuts]
        elif kind in ("min", "max"):
            inequalities = [(-(sign * values < sign * bound).astype(int), 0)]
        else:
            inequalities = [(sign * (values == rest[0] if kind == "count" else values).astype(int), sign * bound)]
        for coefficients, floor in inequalities:
            self.add(variables, coefficients, floor, self.k * int(coefficients.min()), switch)

    def add(self, variables: np.ndarray, coefficients: np.ndarray, floor: int, lowest: int, switch: int | None) -> None:
        used = coefficients != 0
        indices, factors = variables[used].tolist(), coefficients[used].tolist()
        if switch is None:
            self.rows.append((indices, factors, floor))
        elif floor > lowest:
            merged = dict(zip(indices, factors, strict=True))
            merged[switch] = merged.get(switch, 0) + lowest - floor
            self.rows.append((list(merged), list(merged.values()), lowest))


def highs(model: Model, limit: float) -> tuple[bool, float | None, float]:
    import highspy

    solver, size = highspy.Highs(), len(model.upper)
    for option, value in {"output_flag": False, "mip_rel_gap": 0.0, "mip_abs_gap": 0.999, "time_limit": limit}.items():
        solver.setOptionValue(option, value)
    solver.addVars(size, np.zeros(size), np.array(model.upper, float))
    solver.changeColsCost(len(model.scores), np.arange(len(model.scores)), -np.array(model.scores, float))
    solver.changeColsIntegrality(size, np.arange(size), np.ones(size, np.uint8))
    for variables, coefficients, floor in model.rows:
        solver.addRow(floor, np.inf, len(variables), np.array(variables, np.int32), np.array(coefficients, float))
    start = time.perf_counter()
    solver.run()
    seconds, best = time.perf_counter() - start, -solver.getInfo().objective_function_value
    return solver.getModelStatus() == highspy.HighsModelStatus.kOptimal, best if np.isfinite(best) else None, seconds


def scip(model: Model, limit: float) -> tuple[bool, float | None, float]:
    import pyscipopt

    solver = pyscipopt.Model()
    solver.hideOutput()
    solver.setParam("limits/time", limit)
    x = [solver.addVar(vtype="I", ub=upper) for upper in model.upper]
    solver.setObjective(pyscipopt.quicksum(score * v for score, v in zip(model.scores, x, strict=False)), "maximize")
    for variables, coefficients, floor in model.rows:
        solver.addCons(pyscipopt.quicksum(c * x[v] for v, c in zip(variables, coefficients, strict=True)) >= floor)
    start = time.perf_counter()
    solver.optimize()
    seconds = time.perf_counter() - start
    return solver.getStatus() == "optimal", solver.getObjVal() if solver.getNSols() else None, seconds


def cpsat(model: Model, limit: float) -> tuple[bool, float | None, float]:
    from ortools.sat.python import cp_model

    program, solver = cp_model.CpModel(), cp_model.CpSolver()
    x = [program.new_int_var(0, upper, "") for upper in model.upper]
    for variables, coefficients, floor in model.rows:
        program.add(cp_model.LinearExpr.weighted_sum([x[v] for v in variables], coefficients) >= floor)
    program.maximize(cp_model.LinearExpr.weighted_sum(x[: len(model.scores)], model.scores))
    solver.parameters.max_time_in_seconds = limit
    start = time.perf_counter()
    status = solver.solve(program)
    found = status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return status == cp_model.OPTIMAL, solver.objective_value if found else None, time.perf_counter() - start


SOLVERS = {"highs": highs, "scip": scip, "cpsat": cpsat}


def solve(solver: str, workload: Workload, limit: float) -> dict:
    proven, objective, seconds = SOLVERS[solver](Model(workload), limit)
    return {
        "proven": proven,
        "objective": None if objective is None else round(objective),
        "seconds": round(seconds, 2),
    }


if __name__ == "__main__":
    solver_name, name, n, k, seed, *time_limit = sys.argv[1:]
    problem = WORKLOADS[name](int(n), int(k), int(seed))
    print(json.dumps(solve(solver_name, problem, float(time_limit[0]) if time_limit else 60.0)))
