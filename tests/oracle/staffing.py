"""Random mixes of everyday constraints, on a made-up staff table of any length. Each is a function of its seed."""

from random import Random

import numpy as np
import polars as pl

OBJECTIVES = [
    *["let score = merit"] * 4,
    *["let score = points", "let score = stars"] * 2,
    "minimize sum(fee)",
    "maximize min(merit)",
    "maximize avg(merit) - 0.3 * (max(merit) - min(merit))",
    "",
]


def staff(count, seed):
    """Merit costs money and falls with age, so the constraints work against the score."""
    rng = np.random.default_rng(seed)
    age, talent = rng.integers(18, 70, count), rng.beta(2, 3, count)
    skills = pl.DataFrame(rng.zipf(1.4, (count, 3)) % 30)
    table = pl.DataFrame(
        {
            "id": np.arange(count),
            "age": age,
            "gender": rng.choice(["f", "m"], count, p=[0.3, 0.7]),
            "region": rng.choice([f"region {number}" for number in range(12)], count, p=np.arange(1, 13) / 78),
            "team": rng.integers(0, max(8, count // 40), count),
            "merit": talent * (1.2 - age / 200),
            "stars": np.ceil(talent * 5).astype(int),
            "fee": np.round(100 + 700 * talent + rng.gamma(2, 30, count), 2),
            "remote": rng.random(count) < 0.6,
            "tolerance": rng.integers(5, 40, count),
            "joined": np.datetime64("2015-01-01") + rng.integers(0, 3650, count),
            "commute": pl.Series(np.where(rng.random(count) < 0.1, np.nan, rng.integers(5, 90, count))).fill_nan(None),
            "skills": skills.select(
                pl.concat_str([pl.format("s{}", name) for name in skills.columns], separator=";")
            ).to_series(),
            "wish": [f"avg(fee) <= {limit:.6f}" for limit in rng.uniform(400, 900, count)],
        }
    )
    return table.with_columns(team=pl.format("team {}", "team"), points=(pl.col("merit") * 1000).round())


def random_mix(seed, size):
    rng = Random(seed)

    def part(share):
        return max(1, round(size * share))

    organisers = [
        f"sum(fee) <= {size * rng.randint(280, 600)}",
        rng.choice([f"avg(age) > {rng.randint(35, 58)}", f"avg(age) < {rng.randint(25, 40)}"]),
        f"include at least {rng.choice([30, 40, 45]) if size > 7 else 20}% of users per gender",
        f"include at most {part(0.15)} users per region",
        "include at most 1 user per team",
        f"count(distinct age) >= {min(45, part(0.8))}",
        f"count(distinct region) <= {rng.randint(2, 5)}",
        f'count(distinct split(skills, ";")) >= {min(28, part(1.2))}',
        f"max(age) - min(age) <= {rng.randint(5, 25)}",
        f"max(joined) - min(joined) <= {rng.randint(200, 1500)}",
        f"avg(commute) < {rng.randint(15, 40)}",
        f"include at least {part(0.3)} users with avg(age) > {rng.randint(50, 65)}",
        f"include at least {part(0.4)} users with avg(age) > 50 and avg(fee) < {rng.randint(350, 600)}",
        f"include exactly {part(0.3)} users with not remote",
        f"sum(fee where remote) <= {size * rng.randint(80, 200)}",
        "sum(fee where gender = 'f') >= sum(fee where gender = 'm')",
        "max(fee) <= 500 or avg(age) > 55",
        f"sum(age) = {size * rng.randint(35, 50)}",
    ]
    others = [
        "every user { others have abs(age - my.age) <= my.tolerance }",
        "every user { avg(fee) >= 0.8 * my.fee }",
        f"users where tolerance < 12 {{ include at least {part(0.15)} others with region = my.region }}",
        "users where tolerance < 15 { others have remote }",
        "users where tolerance > 30 { avg(age) <= my.age + 5 }",
        "users where tolerance < 10 { include most others with gender = my.gender }",
        "users where remote { prefer avg(age) <= my.age }",
        "prefer avg(fee) < 350",
        "prefer stars >= 4",
    ]
    objective = rng.choice(OBJECTIVES)
    if objective.startswith("let"):
        others.append("every user { prefer others have age <= my.age + 15 worth 0.05 }")
        others.append(f"every user {{ prefer include at least {part(0.2)} others with region = my.region worth 0.1 }}")
    choose = f"choose {size} users" if rng.random() < 0.85 else f"choose between {part(0.7)} and {size} users"
    constraints = rng.sample(organisers, rng.randint(1, 4)) + rng.sample(others, rng.choice([0, 0, 1, 1, 2]))
    return "\n".join([choose, objective, *constraints])
