"""Runs our side and the baselines, compares their answers, and prints the figures."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from statistics import median

import grouprec_dsl as grc
from tests.benchmarks.workloads import WORKLOADS

ROOT = Path(__file__).parents[2]
GROUPREC = Path(sys.executable).with_name("grouprec")
SECONDS_TO_BUILD_A_MODEL = 120


@dataclass(frozen=True)
class Run:
    """One solve. If it is not `proven`, a proof would have taken longer than `seconds`."""

    name: str
    proven: bool
    objective: float | None
    seconds: float
    gibibytes: float | None = None

    def __str__(self):
        memory = f", {self.gibibytes:.2f} GiB" if self.gibibytes else ""
        return f"{self.name} {self.seconds:.3f} s ({self.objective}{'' if self.proven else ', unproven'}{memory})"


def timed(work, *arguments, **options):
    start = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - start


def in_subprocess(module, *arguments, given="", timeout=None):
    """The JSON that one of this package's modules prints."""
    command = [sys.executable, "-m", f"tests.benchmarks.{module}", *map(str, arguments)]
    done = subprocess.run(
        command, cwd=ROOT, input=given, stdout=subprocess.PIPE, text=True, timeout=timeout, check=True
    )
    return json.loads(done.stdout)


def measured(*command, given=""):
    outcome = in_subprocess("measure", *command, given=given)
    if outcome["code"] not in (0, 1) or "Traceback" in outcome["stderr"]:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{outcome['stderr']}")
    return outcome


@cache
def rival(name, module, *arguments, limit, given=""):
    try:
        outcome = in_subprocess(module, *arguments, limit, given=given, timeout=limit + SECONDS_TO_BUILD_A_MODEL)
    except subprocess.TimeoutExpired:
        return Run(name, proven=False, objective=None, seconds=limit)
    return Run(name, **outcome)


def summarise(label, values, *, at_least=None, at_most=None):
    """Prints the median and the worst of the values, beside their target."""
    if values:
        middle = median(values)
        worst, target, met = (
            (min(values), f"at least {at_least:g}", middle >= at_least)
            if at_least
            else (max(values), f"at most {at_most:.3g}", middle <= at_most)
        )
        print(f"  {label}: median {middle:.4g}, worst {worst:.4g}; target {target}: {'met' if met else 'MISSED'}")


@dataclass
class Bench:
    folder: Path
    seeds: range
    quick: bool
    baselines: list[str]
    time_limit: float
    knapsacks: Path | None
    faults: list[str] = field(default_factory=list)

    def scaled(self, count):
        return count // 10 if self.quick else count

    def problem(self, workload, users, k, seed):
        """The path of a workload's .grc file."""
        path = self.folder / f"{workload}-{users}-{k}-{seed}" / "problem.grc"
        return path if path.exists() else WORKLOADS[workload](users, k, seed).write(path.parent)

    def solve(self, path, **options):
        """The result, and the seconds from reading the files to having it."""
        return timed(lambda: grc.load(path).solve(time_limit=self.time_limit, **options))

    def through_api(self, path):
        result, seconds = self.solve(path)
        objective = result.groups[0].objective if result.groups else None
        return Run("grouprec", result.status in ("optimal", "infeasible"), objective, seconds)

    def through_command(self, path):
        outcome = measured(GROUPREC, "solve", path, "--format", "json", "--time-limit", self.time_limit)
        result = json.loads(outcome["stdout"])
        objective = result["groups"][0]["objective"] if result["groups"] else None
        proven = result["status"] in ("optimal", "infeasible")
        return Run("grouprec", proven, objective, outcome["seconds"], outcome["gibibytes"])

    def baseline(self, solver, *workload):
        return rival(solver, "baseline", solver, *workload, limit=self.time_limit)

    def expect(self, truth, fault):
        if not truth:
            print(f"  FAULT: {fault}")
            self.faults.append(fault)

    def compare(self, label, ours, *rivals):
        """Prints runs of one problem. Ours must be proven, and none may beat a proven one."""
        runs = [ours, *rivals]
        print(f"  {label}: {'; '.join(map(str, runs))}")
        self.expect(ours.proven, f"{label}: our answer is not proven")
        best = max((run.objective for run in runs if run.objective is not None), default=None)
        optima = [run.objective for run in runs if run.proven]
        agree = all(each == best or (each is not None and best - each <= 1e-9 * abs(best)) for each in optima)
        self.expect(agree, f"{label}: the optima differ")
