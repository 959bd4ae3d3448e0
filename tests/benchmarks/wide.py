"""Varied problems with no targets, to show where the product is slow."""

import grouprec_dsl as grc
from tests.benchmarks.harness import GROUPREC, measured, timed
from tests.oracle.staffing import staff

QUOTAS = "include at least 45% of users per gender; avg(age) > 45; include at most 15% of users per region"
SCORED = f"let score = merit; {QUOTAS}"
PLAIN = f"choose 50 users; {SCORED}"

# A name, the number of users, the statements, and the options of `solve`.
PROBLEMS = [
    ("k = 5", 100_000, "choose 5 users; let score = merit; sum(fee) <= 1500; avg(age) > 50", {}),
    ("k = 1,000", 100_000, f"choose 1000 users; {SCORED}; avg(fee) <= 450", {}),
    ("tied scores", 100_000, f"choose 100 users; let score = stars; {QUOTAS}; sum(fee) <= 55000", {}),
    ("no score", 100_000, f"choose 100 users; {QUOTAS}; include exactly 7 users with not remote", {}),
    ("a million users", 1_000_000, PLAIN, {}),
    ("a million cells that differ", 1_000_000, f"{PLAIN}; constraints from wish", {}),
    ("my.age", 100_000, f"{PLAIN}; every user {{ others have abs(age - my.age) <= my.tolerance }}", {}),
    ("my.region", 100_000, f"{PLAIN}; every user {{ include at least 4 others with region = my.region }}", {}),
    ("my.fee against an average", 100_000, f"{PLAIN}; every user {{ avg(fee) >= 0.8 * my.fee }}", {}),
    ("never with my team", 100_000, f"{PLAIN}; every user {{ others have team != my.team }}", {}),
    ("least misery", 100_000, f"{PLAIN}; maximize min(score)", {}),
    ("optimistic", 100_000, f"{PLAIN}; maximize max(score)", {}),
    ("disagreement", 20_000, f"{PLAIN}; maximize avg(score) - 0.5 * (max(score) - min(score))", {}),
    ("narrowest ages", 20_000, f"{PLAIN}; minimize max(age) - min(age)", {}),
    ("count(distinct) at least", 100_000, f"{PLAIN}; count(distinct age) >= 45", {}),
    ("count(distinct) at most", 20_000, "choose 30 users; let score = merit; count(distinct team) <= 10", {}),
    ("covering skills", 20_000, 'choose 8 users; minimize sum(fee); count(distinct split(skills, ";")) >= 22', {}),
    ("per, thousands of values", 100_000, f"choose 500 users; {SCORED}; include at most 1 user per team", {}),
    ("a size range", 100_000, f"choose between 20 and 200 users; {SCORED}; sum(fee) <= 30000", {}),
    ("average over a size range", 20_000, f"choose between 20 and 60 users; {SCORED}; maximize avg(score)", {}),
    ("either or", 100_000, f"{PLAIN}; max(fee) <= 500 or min(age) >= 60 or count(* where remote) = 0", {}),
    (
        "a subset, two aggregates",
        20_000,
        f"{PLAIN}; include at least 10 users with avg(age) > 60 and sum(fee) < 3000",
        {},
    ),
    ("dates and blanks", 100_000, f"{PLAIN}; max(joined) - min(joined) <= 365; avg(commute) < 20", {}),
    ("infeasible quotas", 100_000, f'{PLAIN}; include at least 30 users with gender = "f"', {}),
    ("infeasible budget", 100_000, f"{PLAIN}; sum(fee) <= 9000; min(stars) >= 4", {}),
    ("preferences", 20_000, f"{PLAIN}; every user {{ prefer others have age <= my.age + 15 worth 0.05 }}", {}),
    ("priorities", 100_000, f"{PLAIN}; prefer avg(fee) < 300 priority 2; prefer stars >= 4; prefer remote", {}),
    ("relax constraints", 20_000, f"{PLAIN}; every user {{ avg(age) < my.age - 2 }}", {"relax": "constraints"}),
    ("relax members", 20_000, f"{PLAIN}; every user {{ avg(age) < my.age - 2 }}", {"relax": "members"}),
    ("greedy", 1_000_000, f"choose 100 users; let score = stars; {QUOTAS}", {"method": "greedy"}),
    ("top 20", 100_000, PLAIN, {"top": 20}),
    ("top 5, disjoint", 100_000, PLAIN, {"top": 5, "overlap": 0}),
]


def show(name, users, status, seconds):
    print(f"  {name:<30}{users:>10,}  {status:<11}{seconds:>8.2f} s")


def through_api(bench, seed):
    for name, users, text, options in PROBLEMS:
        users = bench.scaled(users)
        path = bench.folder / f"staff-{users}-{seed}.csv"
        if not path.exists():
            staff(users, seed).write_csv(path)
        result, seconds = timed(grc.solve, text, path, time_limit=bench.time_limit, **options)
        show(name, users, result.status, seconds)


def through_commands(bench, seed):
    users = bench.scaled(100_000)
    table, stem = staff(users, seed), bench.folder / "staff"
    csv, workbook, parquet, problem, long = (
        f"{stem}{end}" for end in (".csv", ".xlsx", ".parquet", ".grc", "-long.grc")
    )
    table.write_csv(csv)
    table.write_excel(workbook)
    table.write_parquet(parquet)
    stem.with_suffix(".grc").write_text(PLAIN)
    stem.with_name("staff-long.grc").write_text(
        "".join(f'user "{key}" {{avg(age)<{key}}}\n' for key in range(users // 10))
    )
    for name, arguments, typed in [
        ("solve, from CSV", ["solve", problem, "--users", csv], ""),
        ("solve, from xlsx", ["solve", problem, "--users", workbook], ""),
        ("solve, from Parquet", ["solve", problem, "--users", parquet], ""),
        ("test", ["test", problem, "--users", csv, "--group", ",".join(map(str, range(50)))], ""),
        ("why", ["why", problem, "--users", csv, "--user", "7"], ""),
        ("repl", ["repl", problem, "--users", csv], "age > 25\nsum(fee) <= 30000\n:solve\n"),
        ("fmt, a block per tenth user", ["fmt", long], ""),
    ]:
        outcome = measured(GROUPREC, *arguments, given=typed)
        show(name, users, f"exit {outcome['code']}", outcome["seconds"])


def wide(bench):
    """varied problems, through the API and the commands (one seed: the last)"""
    through_api(bench, bench.seeds[-1])
    through_commands(bench, bench.seeds[-1])
