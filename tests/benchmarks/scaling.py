"""How time and memory grow with the number of users."""

from statistics import median

from tests.benchmarks.harness import GROUPREC, ROOT, measured, summarise
from tests.benchmarks.speed import command_against_cpsat

PLOTTED_USERS = (500, 1_000, 2_000, 5_000, 10_000, 30_000, 100_000, 300_000, 1_000_000)


def million(bench):
    """the whole command on 1,000,000 cruise users, against CP-SAT on 2,000 and ourselves on 100,000"""
    runs, users, growth = command_against_cpsat(bench, 1_000_000), bench.scaled(100_000), []
    for seed, large in zip(bench.seeds, runs, strict=True):
        small = bench.through_command(bench.problem("cruise", users, 80, seed))
        bench.compare(f"cruise {users} 80 {seed}", small)
        growth.append(large.seconds / small.seconds)
    summarise("times our time on a tenth of the users", growth, at_most=10)
    summarise("GiB", [run.gibibytes for run in runs], at_most=1.5)


def rows(bench):
    """reading and checking 1,000,000 rows, against 100,000"""
    pairs = []
    for seed in bench.seeds:
        pairs.append([])
        for users in map(bench.scaled, (100_000, 1_000_000)):
            outcome = measured(GROUPREC, "check", bench.problem("cruise", users, 80, seed))
            print(f"  {users} rows, seed {seed}: {outcome['seconds']:.3f} s, {outcome['gibibytes']:.2f} GiB")
            bench.expect(outcome["code"] == 0, f"rows, seed {seed}: the check failed")
            pairs[-1].append(outcome)
    for label, measure in (("time", "seconds"), ("memory", "gibibytes")):
        summarise(f"times the {label}", [large[measure] / small[measure] for small, large in pairs], at_most=10)


def curve(bench, run):
    """The median seconds at each size, up to the first size at which most seeds go unproven."""
    points = {}
    for users in PLOTTED_USERS[: 3 if bench.quick else None]:
        runs = [run("cruise", users, 80, seed) for seed in bench.seeds]
        print(f"  {users} users: {'; '.join(map(str, runs))}")
        if 2 * sum(each.proven for each in runs) <= len(runs):
            break
        points[users] = median(each.seconds for each in runs)
    return points


def plot(bench):
    """time against users on the cruise, drawn in docs/scaling.png (not with --quick)"""
    from matplotlib.figure import Figure

    bench.solve(bench.problem("cruise", 50, 5, seed=0))
    curves = {"grouprec, from reading the CSV": curve(bench, lambda *each: bench.through_api(bench.problem(*each)))}
    for solver in bench.baselines:
        points = curve(bench, lambda *each, solver=solver: bench.baseline(solver, *each))
        curves[f"{solver}, solver time only" if points else f"{solver}: no proof at any size"] = points

    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for label, points in curves.items():
        axes.loglog(list(points), list(points.values()), marker="o", label=label)
    axes.axhline(bench.time_limit, color="grey", linestyle=":", label="time limit: a curve ends with its last proof")
    title = f"The cruise, k = 80 (median of {len(bench.seeds)} seeds)"
    axes.set(title=title, xlabel="Users", ylabel="Seconds to a proven optimum")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig((bench.folder if bench.quick else ROOT / "docs") / "scaling.png", dpi=130)
