"""What conflicts, alternatives and ranking cost, beside plain solving; and how well ratings are predicted."""

import numpy as np
import polars as pl

import grouprec_dsl as grc
from tests.benchmarks.harness import summarise, timed
from tests.benchmarks.workloads import people

CATALOGUE_PROBLEM = """
let score = interest + item.appeal - 40 * abs(age - item.ideal_age)
choose 20 users
every user { item.cost <= my.budget }
users where smoking = "never" and age > 50 { others have smoking = "never" }
include at least 45% of users per gender
include at least 8 users with avg(age) > 48
include at most 2 users per occupation
"""


def conflict(bench):
    """a conflict and its fixes on 100,000 cruise users, against a plain solve"""
    ratios = []
    for seed in bench.seeds:
        path = bench.problem("cruise", bench.scaled(100_000), 80, seed)
        impossible = path.with_name("impossible.grc")
        impossible.write_text(path.read_text() + "include at least 50 users with gender = 'f'\n")
        plain = bench.through_api(path)
        bench.compare(f"seed {seed}, plain", plain)
        result, seconds = bench.solve(impossible)
        print(f"  seed {seed}: {len(result.conflict)} in conflict and {len(result.fixes)} fixes in {seconds:.3f} s")
        explained = result.status == "infeasible" and result.conflict_is_minimal and result.fixes
        bench.expect(explained, f"conflict, seed {seed}: no minimal conflict with fixes")
        ratios.append(seconds / plain.seconds)
    summarise("times a plain solve", ratios, at_most=10)


def top(bench):
    """the 150 best squads of 9 from 500 users, against the best one"""
    wanted, ratios = bench.scaled(150), []
    bench.solve(bench.problem("squad", 50, 5, seed=0))
    for seed in bench.seeds:
        path = bench.problem("squad", 500, 9, seed)
        best, (result, seconds) = bench.through_api(path), bench.solve(path, top=wanted)
        bench.compare(f"seed {seed}, top 1", best)
        print(f"  seed {seed}, top {wanted}: {seconds:.3f} s")
        complete = result.status == "optimal" and len({frozenset(group.members) for group in result.groups}) == wanted
        bench.expect(complete and result.groups[0].objective == best.objective, f"top, seed {seed}: a wrong list")
        ratios.append(seconds / best.seconds)
    summarise("times the best one alone", ratios, at_most=50)


def rank(bench):
    """the top 10 of 1,000 items over 10,000 users, against a solve for each item, and against ranking them all"""
    user_count, item_count, against_solves, against_ranking = bench.scaled(10_000), bench.scaled(1_000), [], []
    for seed in bench.seeds:
        rng = np.random.default_rng(seed)
        columns = people(user_count, rng) | {"budget": rng.integers(60, 180, user_count) * 10}
        users = pl.DataFrame(columns).rename({"score": "interest"})
        ranges = {"appeal": (0, 2000), "ideal_age": (20, 70), "cost": (500, 1500)}
        items = [
            {"id": f"t{number}"} | {name: int(rng.integers(*limits)) for name, limits in ranges.items()}
            for number in range(item_count)
        ]
        head, seconds = timed(grc.rank, CATALOGUE_PROBLEM, users, items=items, top=10)
        whole, whole_seconds = timed(grc.rank, CATALOGUE_PROBLEM, users, items=items)
        alone, alone_seconds = timed(one_by_one, users, items)
        print(f"  seed {seed}: top 10 in {seconds:.3f} s; all in {whole_seconds:.3f} s; alone in {alone_seconds:.3f} s")
        bench.expect(ten_best(head) == ten_best(whole) == alone[:10], f"rank, seed {seed}: the top 10 differ")
        against_solves.append(alone_seconds / seconds)
        against_ranking.append(whole_seconds / seconds)
    summarise("times faster than a solve for each item", against_solves, at_least=10)
    summarise("times faster than ranking them all", against_ranking, at_least=10)


def one_by_one(users, items):
    results = (grc.solve(CATALOGUE_PROBLEM, users, item=item) for item in items)
    return sorted((group.objective for result in results for group in result.groups), reverse=True)


def ten_best(ranking):
    return [group.objective for entry in ranking.items[:10] for group in entry.result.groups]


def ratings(bench):
    """scores from made-up ratings: biases, 8 factors and noise, rounded to whole stars"""
    for raters, items, count in ((943, 1_682, bench.scaled(100_000)), (6_040, 3_700, bench.scaled(1_000_000))):
        rng = np.random.default_rng(bench.seeds[-1])
        rater, item = np.divmod(rng.choice(raters * items, count, replace=False), items)
        tastes, traits = rng.normal(0, 0.42, (raters, 9)), rng.normal(0, 0.42, (items, 9))
        liking = 3.5 + tastes[rater, 0] + traits[item, 0] + (tastes[rater, 1:] * traits[item, 1:]).sum(axis=1)
        stars = np.rint(liking + rng.normal(0, 0.8, count)).clip(1, 5)
        table = pl.DataFrame({"user": rater, "item": item, "rating": stars})
        users = pl.DataFrame({"id": np.arange(raters)})
        result, seconds = timed(grc.solve, "", users, ratings=table, item="0", k=10)
        floor = np.sqrt(np.mean((liking.clip(1, 5) - stars) ** 2))
        print(f"  {count:,} ratings in {seconds:.2f} s. {result.notes[0]} The true model has {floor:.3f}.")
