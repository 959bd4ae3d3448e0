"""Seeded, synthetic benchmark problems.

    python -m tests.benchmarks.workloads cruise 10000 80 1 out/     # writes out/problem.grc and out/users.csv

Each constraint is kept both as .grc text and as a limit on a statistic of the group, so that
baseline.py can model the same problem without parsing anything.
"""

import csv
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ITEM_COST = 900


@dataclass(frozen=True)
class Limit:
    """`statistic sense bound`, in whole numbers.

    A statistic is ("sum"|"min"|"max", column), ("count", column, value),
    ("top", column, l) for the sum of the l largest values, or ("member", row).
    """

    statistic: tuple
    sense: str
    bound: int
    text: str


@dataclass
class Workload:
    """Maximize the sum of `score` over k users whose `budget`, if any, covers the item."""

    k: int
    columns: dict[str, np.ndarray]
    organiser: list[Limit]
    personal: list[list[Limit]]

    def write(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        keys = (f"u{row}" for row in range(len(self.personal)))
        texts = ("; ".join(limit.text for limit in own) for own in self.personal)
        with (folder / "users.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", *self.columns, "constraints"])
            writer.writerows(zip(keys, *(c.tolist() for c in self.columns.values()), texts, strict=True))
        lines = ['users from "users.csv"', f"choose {self.k} users"]
        if "budget" in self.columns:
            lines += [f'item "trip" {{ cost = {ITEM_COST} }}', "every user { item.cost <= my.budget }"]
        lines += [limit.text for limit in self.organiser]
        (folder / "problem.grc").write_text("\n".join(lines) + "\n")
        return folder / "problem.grc"


def at_least(n: int, column: str, value: str) -> Limit:
    return Limit(("count", column, value), ">=", n, f"include at least {n} users with {column} = '{value}'")


def at_most(n: int, column: str, value: str) -> Limit:
    return Limit(("count", column, value), "<=", n, f"include at most {n} users with {column} = '{value}'")


def total(column: str, sense: str, bound: int) -> Limit:
    return Limit(("sum", column), sense, bound, f"sum({column}) {sense} {bound}")


def avg_above(column: str, value: int, k: int) -> Limit:
    return Limit(("sum", column), ">=", value * k + 1, f"avg({column}) > {value}")


def avg_below(column: str, value: int, k: int) -> Limit:
    return Limit(("sum", column), "<=", value * k - 1, f"avg({column}) < {value}")


def some_avg_above(n: int, column: str, value: int) -> Limit:
    return Limit(("top", column, n), ">=", value * n + 1, f"include at least {n} users with avg({column}) > {value}")


def others(column: str, sense: str, value: int) -> Limit:
    """For an owner whose own value meets the limit."""
    return Limit(("min" if sense == ">=" else "max", column), sense, value, f"others have {column} {sense} {value}")


def only_with(row: int) -> Limit:
    return Limit(("member", row), ">=", 1, f"include 'u{row}'")


def never_with(row: int) -> Limit:
    return Limit(("member", row), "<=", 0, f"exclude 'u{row}'")


def people(n: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """The young and the women score higher, so that the constraints bind."""
    age = np.clip(rng.gamma(7, 5.5, n), 18, 85).astype(int)
    gender = rng.choice(["m", "f"], n)
    interest = rng.normal(0, 1, n) - 0.02 * (age - 38) + 0.3 * (gender == "f")
    return {
        "age": age,
        "gender": gender,
        "education": rng.choice(["school", "trade", "college", "doctorate"], n, p=[0.4, 0.25, 0.25, 0.1]),
        "occupation": rng.choice([f"job{i}" for i in range(21)], n),
        "smoking": rng.choice(["never", "daily"], n, p=[0.8, 0.2]),
        "score": np.round(1e4 / (1 + np.exp(-interest / 1.5))).astype(int),
    }


def cruise(n: int, k: int, seed: int) -> Workload:
    """The paper's story: most travellers have wishes about the others."""
    rng = np.random.default_rng(seed)
    columns = people(n, rng) | {"budget": rng.integers(60, 180, n) * 10}
    personal: list[list[Limit]] = [[] for _ in range(n)]
    for row in np.flatnonzero(rng.random(n) < 0.8):
        age, own, chance = int(columns["age"][row]), personal[row], rng.random(8)
        a, b, c, d = rng.integers(0, 1 << 30, 4).tolist()
        if chance[0] < 0.25:
            own.append(others("age", ">=", max(18, age - 5 - a % 20)))
        if chance[1] < 0.15:
            own.append(others("age", "<=", age + 10 + b % 25))
        if chance[2] < 0.25 and columns["smoking"][row] == "never":
            own.append(at_most(0, "smoking", "daily"))
        if chance[3] < 0.3:
            own.append(avg_below("age", age + 3 + c % 12, k) if age < 40 else avg_above("age", age - 3 - c % 15, k))
        if chance[4] < 0.25:
            own.append(at_least(k * (1 + d % 4) // 10, "education", str(columns["education"][row])))
        if chance[5] < 0.2:
            own.append(at_least(k * (3 + a % 4) // 10, "gender", str(columns["gender"][row])))
        if chance[6] < 0.1:
            own.append(at_least(2 + b % 4, "occupation", str(columns["occupation"][row])))
        if chance[7] < 0.05:
            own.append(some_avg_above(max(2, k // 8), "age", age))
    organiser = [some_avg_above(k * 3 // 8, "age", 48), at_least(k * 35 // 100, "education", "college")]
    organiser += [at_least(k * 45 // 100, "gender", gender) for gender in "mf"]
    organiser += [at_most(max(2, k // 10), "occupation", f"job{i}") for i in range(21)]
    return Workload(k, columns, organiser, personal)


def panel(n: int, k: int, seed: int) -> Workload:
    """Tight quotas, no personal constraints, and scores of 1 to 5 that mostly tie."""
    columns = people(n, np.random.default_rng(seed))
    columns["score"] = 1 + (5 * (columns["score"] / 1e4) ** 3).astype(int)
    organiser = [avg_above("age", 50, k)]
    for column in ("gender", "education", "occupation", "smoking"):
        values = np.unique(columns[column]).tolist()
        organiser += [at_least(k // len(values), column, value) for value in values]
    return Workload(k, columns, organiser, [[] for _ in range(n)])


def squad(n: int, k: int, seed: int) -> Workload:
    """Two budgets, and better users cost more."""
    rng = np.random.default_rng(seed)
    columns = people(n, rng)
    for column in ("fee", "hours"):
        columns[column] = np.maximum(1, columns["score"] // 10 + rng.normal(0, 60, n)).astype(int)
    organiser = [total("fee", "<=", 450 * k), total("hours", "<=", 470 * k), at_least(k // 2, "gender", "m")]
    organiser += [at_most(max(2, k // 10), "occupation", f"job{i}") for i in range(21)]
    return Workload(k, columns, organiser, [[] for _ in range(n)])


def friends(n: int, k: int, seed: int) -> Workload:
    """Users name others whom they will only, or never, go with; rivals have like scores."""
    rng = np.random.default_rng(seed)
    columns = people(n, rng)
    personal: list[list[Limit]] = [[] for _ in range(n)]
    ranked = np.argsort(-columns["score"], kind="stable").tolist()
    for place, row in enumerate(ranked):
        near = [ranked[p] for p in place + rng.integers(-k, k + 1, 3) if 0 <= p < n and p != place]
        personal[row] += [never_with(rival) for rival in near if rng.random() < 0.5]
        if rng.random() < 0.3:
            personal[row].append(only_with(int(rng.integers(n))))
    return Workload(k, columns, [at_least(k // 2, "gender", "m"), avg_above("age", 38, k)], personal)


WORKLOADS: dict[str, Callable[[int, int, int], Workload]] = {
    "cruise": cruise,
    "panel": panel,
    "squad": squad,
    "friends": friends,
}

if __name__ == "__main__":
    name, n, k, seed, folder = sys.argv[1:]
    print(WORKLOADS[name](int(n), int(k), int(seed)).write(Path(folder)))
