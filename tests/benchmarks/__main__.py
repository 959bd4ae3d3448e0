"""Times the product against the models that an expert would write instead. Needs the `bench` extra."""

import argparse
import platform
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks import baseline, features, scaling, speed, wide
from tests.benchmarks.harness import Bench

SECTIONS = {
    "cruise": speed.cruise,
    "panel": speed.panel,
    "squad": speed.squad,
    "friends": speed.friends,
    "command": speed.command,
    "knapsack": speed.knapsack,
    "condition": speed.condition,
    "startup": speed.startup,
    "conflict": features.conflict,
    "top": features.top,
    "rank": features.rank,
    "ratings": features.ratings,
    "million": scaling.million,
    "rows": scaling.rows,
    "wide": wide.wide,
    "plot": scaling.plot,
}


def solver_names(text):
    names = [name for name in text.split(",") if name != "none"]
    if unknown := set(names) - set(baseline.SOLVERS):
        raise argparse.ArgumentTypeError(f"no baseline is called {', '.join(unknown)}")
    return names


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="section", help=f"any of {', '.join(SECTIONS)} (default: all)")
    add("--seeds", type=int, metavar="N", help="how many seeds, from 1 (default: 5, or 1 with --quick)")
    add("--quick", action="store_true", help="a tenth of the users: shows that all runs, but not if targets are met")
    add("--baselines", type=solver_names, default=list(baseline.SOLVERS), help="highs,scip,cpsat (default) or none")
    add("--time-limit", type=float, default=60, metavar="S", help="for each solve, ours or a baseline's (default: 60)")
    add("--knapsacks", type=Path, metavar="FILE", help="an OR-Library file, of which each seed takes one problem")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no section is called {', '.join(unknown)}")

    seeds = range(1, 1 + (options.seeds or (1 if options.quick else 5)))
    sys.stdout.reconfigure(line_buffering=True)
    print(f"Python {platform.python_version()} on {platform.platform()}")
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder), seeds, options.quick, options.baselines, options.time_limit, options.knapsacks)
        for name in options.sections or SECTIONS:
            print(f"\n{name}: {SECTIONS[name].__doc__}")
            SECTIONS[name](bench)
    sys.exit("\n".join(bench.faults) or None)


if __name__ == "__main__":
    main()
