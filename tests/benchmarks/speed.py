"""The product against other tools. They are charged their solver's time alone; we are charged from reading the CSV."""

import json
import sys
from dataclasses import asdict
from itertools import islice

import grouprec_dsl as grc
from tests.benchmarks import knapsacks
from tests.benchmarks.harness import GROUPREC, ROOT, Run, measured, rival, summarise, timed


def against_the_fastest_baseline(bench, workload, users, k, target):
    users, ratios = bench.scaled(users), []
    # Imports are paid once a process, and `startup` times them.
    bench.solve(bench.problem(workload, 50, 5, seed=0))
    for seed in bench.seeds:
        ours = bench.through_api(bench.problem(workload, users, k, seed))
        rivals = [bench.baseline(solver, workload, users, k, seed) for solver in bench.baselines]
        bench.compare(f"{workload} {users} {k} {seed}", ours, *rivals)
        if rivals:
            ratios.append(min(run.seconds for run in rivals) / ours.seconds)
    summarise("times faster than the fastest baseline", ratios, at_least=target)


def cruise(bench):
    """2,000 users, most with constraints of their own; k = 80"""
    against_the_fastest_baseline(bench, "cruise", 2_000, 80, target=100)


def panel(bench):
    """20,000 users under tight quotas; k = 100"""
    against_the_fastest_baseline(bench, "panel", 20_000, 100, target=20)


def squad(bench):
    """20,000 users under two budgets; k = 25"""
    against_the_fastest_baseline(bench, "squad", 20_000, 25, target=20)


def friends(bench):
    """20,000 users who name each other; k = 80"""
    against_the_fastest_baseline(bench, "friends", 20_000, 80, target=20)


def command_against_cpsat(bench, users):
    """Runs the whole command on the cruise for each seed, beside CP-SAT on 2,000 users."""
    users, runs, shares = bench.scaled(users), [], []
    for seed in bench.seeds:
        runs.append(bench.through_command(bench.problem("cruise", users, 80, seed)))
        bench.compare(f"cruise {users} 80 {seed}", runs[-1])
        if "cpsat" in bench.baselines:
            small = bench.baseline("cpsat", "cruise", bench.scaled(2_000), 80, seed)
            print(f"  cruise {bench.scaled(2_000)} 80 {seed}: {small}")
            shares.append(runs[-1].seconds / small.seconds)
    summarise("share of CP-SAT's time on the small cruise", shares, at_most=1 / 3)
    return runs


def command(bench):
    """the whole command on 10,000 cruise users, against CP-SAT on 2,000"""
    command_against_cpsat(bench, 10_000)


def knapsack(bench):
    """small, hard knapsacks, against HiGHS called directly"""
    generated = (knapsacks.generate(30 if bench.quick else 100, seed) for seed in bench.seeds)
    problems = islice(knapsacks.read(bench.knapsacks), len(bench.seeds)) if bench.knapsacks else generated
    ratios = []
    bench.solve(knapsacks.generate(10, seed=0).write(bench.folder / "knapsack"))
    for number, problem in enumerate(problems, 1):
        ours, rivals = bench.through_api(problem.write(bench.folder / "knapsack")), []
        if "highs" in bench.baselines:
            rivals.append(rival("highs", "knapsacks", limit=bench.time_limit, given=json.dumps(asdict(problem))))
        bench.compare(f"knapsack {number}", ours, *rivals)
        ratios += [ours.seconds / run.seconds for run in rivals]
    summarise("times HiGHS's time", ratios, at_most=1.5)


def condition(bench):
    """counting who meets a condition among 1,000,000 loaded users, against rule-engine"""
    users, ratios, waits = bench.scaled(1_000_000), [], []
    for seed in bench.seeds:
        path = bench.problem("panel", users, 100, seed).with_name("users.csv")
        workspace = grc.Workspace.from_text("", path)
        workspace.count("age < 30")
        count, seconds = timed(workspace.count, "age > 60")
        rivals = (
            [rival("rule-engine", "rule_baseline", path, "age > 60", limit=bench.time_limit)] if bench.baselines else []
        )
        bench.compare(f"age > 60, seed {seed}", Run("grouprec", True, count, seconds), *rivals)
        ratios += [run.seconds / seconds for run in rivals]
        waits.append(seconds)
    summarise("seconds", waits, at_most=0.1)
    summarise("times faster than rule-engine", ratios, at_least=500)


def startup(bench):
    """whole commands on small inputs, beside a Python that does nothing"""
    no_data = bench.folder / "no-data.grc"
    no_data.write_text("choose 80 users\ninclude at least 30 users with avg(age) > 40\n")
    bare = min(measured(sys.executable, "-c", "pass")["seconds"] for _ in bench.seeds)
    print(f"  python -c pass: {bare:.3f} s")
    for label, arguments, target in [
        ("--help", ["--help"], 0.15),
        ("check with no data", ["check", no_data], 0.3),
        ("the cruise example", ["solve", ROOT / "examples/cruise/cruise.grc"], 1.5),
    ]:
        outcomes = [measured(GROUPREC, *arguments) for _ in bench.seeds]
        bench.expect(all(outcome["code"] == 0 for outcome in outcomes), f"{label}: the command failed")
        summarise(f"seconds for {label}", [outcome["seconds"] for outcome in outcomes], at_most=target)
