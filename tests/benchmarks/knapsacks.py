"""Multidimensional knapsacks, and HiGHS called directly on one that is given as JSON on standard input."""

import json
import sys
import time
from dataclasses import dataclass
from itertools import islice

import highspy
import numpy as np


@dataclass(frozen=True)
class Knapsack:
    values: list[float]
    weights: list[list[float]]
    capacities: list[float]

    def write(self, folder):
        folder.mkdir(exist_ok=True)
        names = [f"w{row}" for row in range(len(self.weights))]
        table = [["score", *names], *zip(self.values, *self.weights, strict=True)]
        (folder / "users.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in table))
        limits = [f"sum({name}) <= {capacity}" for name, capacity in zip(names, self.capacities, strict=True)]
        lines = ['users from "users.csv"', f"choose at most {len(self.values)} users", *limits]
        (folder / "problem.grc").write_text("\n".join(lines) + "\n")
        return folder / "problem.grc"


def generate(size, seed, dimensions=5, tightness=0.25):
    """After Chu and Beasley: values follow the weights, which is what makes these hard."""
    rng = np.random.default_rng(seed)
    weights = rng.integers(1, 1001, (dimensions, size))
    values = (weights.mean(axis=0) + 500 * rng.random(size)).astype(int)
    return Knapsack(values.tolist(), weights.tolist(), (tightness * weights.sum(axis=1)).astype(int).tolist())


def read(path):
    """The problems of an OR-Library `mknap` file."""
    numbers = (float(word) if "." in word else int(word) for word in path.read_text().split())
    for _ in range(next(numbers)):
        size, dimensions, _optimum = islice(numbers, 3)
        values, *weights = (list(islice(numbers, size)) for _ in range(1 + dimensions))
        yield Knapsack(values, weights, list(islice(numbers, dimensions)))


def highs(knapsack, limit):
    solver = highspy.Highs()
    for option, value in {"output_flag": False, "mip_rel_gap": 0.0, "time_limit": limit}.items():
        solver.setOptionValue(option, value)
    taken = solver.addBinaries(len(knapsack.values))
    for weights, capacity in zip(knapsack.weights, knapsack.capacities, strict=True):
        solver.addConstr((taken * np.array(weights)).sum() <= capacity)
    start = time.perf_counter()
    solver.maximize((taken * np.array(knapsack.values)).sum())
    seconds = time.perf_counter() - start
    objective = round(float(np.round(solver.vals(taken)) @ knapsack.values), 6)
    proven = solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return {"proven": proven, "objective": objective, "seconds": seconds}


if __name__ == "__main__":
    print(json.dumps(highs(Knapsack(**json.load(sys.stdin)), float(sys.argv[1]))))
