"""Writes the examples' tables. Everything in them is made up, from fixed seeds."""

import csv
import math
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from random import Random

Row = dict[str, object]

WOMEN = "Ada Bea Cleo Dora Elif Fay Gita Hana Ines Jun Kaia Lena Mira Nour Olga Pia Rosa Sara Tea Uma Vera Yara Zoe"
MEN = "Amir Ben Cato Dev Emil Finn Gus Hugo Ivo Jon Kofi Leo Milo Nils Omar Pau Rui Sam Theo Umar Vic Yuri Zeno"
SURNAMES = [
    start + end
    for start in ("Al", "Bel", "Cor", "Dun", "El", "Far", "Gal", "Hol", "Kel", "Lan", "Mor", "Nor", "Ros", "Tal")
    for end in ("ber", "dano", "ford", "ias", "ley", "mont", "sen")
]


def people(rng: Random, count: int) -> list[tuple[str, str]]:
    """Names that all differ, each with a gender."""
    first_names = [(name, "female") for name in WOMEN.split()] + [(name, "male") for name in MEN.split()]
    everyone = [(f"{name} {surname}", gender) for (name, gender), surname in product(first_names, SURNAMES)]
    return rng.sample(everyone, count)


def weighted(rng: Random, weights: dict[str, int]) -> str:
    return rng.choices(list(weights), list(weights.values()))[0]


def yes_no(truth: bool) -> str:
    return "yes" if truth else "no"


def wishes(rng: Random, age: int, gender: str, smoker: bool, companion: str) -> list[str]:
    round_age = age // 5 * 5
    options = [
        f"others have age >= {max(20, round_age - 15)}",
        f"others have age <= {round_age + 35}",
        f"avg(age) < {round_age + 15}" if age < 40 else f"avg(age) > {round_age - 15}",
        f"include at least {rng.choice([30, 40, 50])}% of others with gender = '{gender}'",
        f"include at least {rng.choice([3, 5])} others with occupation = my.occupation",
        f"include at least 10 users with avg(age) > {round_age}",
        f"item.duration <= {rng.choice([7, 10, 14])}",
        f"item.locations = '{rng.choice(['Athens', 'Kusadasi', 'Santorini'])}'",
        f"{rng.choice(['include', 'exclude'])} '{companion}'",
        "include at least 5 others with smoker" if smoker else "others have not smoker",
    ]
    return rng.sample(options, rng.choice([1, 1, 2]))


def travellers(rng: Random) -> Iterator[Row]:
    """The young and the women are keener, so the top scorers alone do not meet the agent's constraints."""
    header = ("name", "age", "gender", "education", "occupation", "smoker", "budget", "score", "constraints")
    yield dict(zip(header, ("Alice", 34, "female", "college graduate", "educator", "no", 1000, 0.9, ""), strict=True))
    yield dict(zip(header, ("Scott", 20, "male", "college student", "student", "no", 950, 0.9, ""), strict=True))
    jobs = ["artist", "builder", "clerk", "cook", "driver", "educator", "engineer", "farmer", "lawyer", "nurse"]
    everyone = people(rng, 2998)
    for place, (name, gender) in enumerate(everyone):
        age, smoker = min(85, 18 + int(rng.gammavariate(2.5, 9))), rng.random() < 0.2
        education = weighted(rng, {"school": 4, "trade school": 3, "college graduate": 3})
        occupation = "retired" if age > 66 else rng.choice(jobs)
        interest = rng.gauss(0, 1) - 0.02 * (age - 40) + 0.3 * (gender == "female")
        score = round(1 / (1 + math.exp(-interest / 1.2)), 2)
        own = wishes(rng, age, gender, smoker, everyone[place - 1][0]) if rng.random() < 1 / 3 else []
        budget = rng.randrange(600, 1800, 50)
        row = (name, age, gender, education, occupation, yes_no(smoker), budget, score, "; ".join(own))
        yield dict(zip(header, row, strict=True))


def volunteers(rng: Random) -> Iterator[Row]:
    districts = {"Harbour": 5, "Hillside": 4, "Millfield": 2, "Old Town": 6, "Riverside": 1}
    homes = [(f"H{number:03}", weighted(rng, districts), rng.random() < 0.25) for number in range(1, 451)]
    for name, gender in people(rng, 600):
        household, district, renting = rng.choice(homes)
        age = round(rng.triangular(18, 88, 60))
        yield {
            "name": name,
            "household": household,
            "district": district,
            "age": age,
            "gender": gender,
            "education": weighted(rng, {"school": 3, "vocational": 2, "degree": 5}),
            "renting": yes_no(renting),
            "disabled": yes_no(rng.random() < 0.07),
            "free_evenings": min(12, max(1, round(rng.gauss(3 + age / 15, 2)))),
        }


def players(rng: Random) -> Iterator[Row]:
    clubs = [f"{town} {kind}" for town in ("Ashby", "Brill", "Crane", "Dale", "Eske") for kind in ("City", "Rovers")]
    strength = {club: rng.gauss(0, 0.5) for club in clubs}
    second_position = {"defender": "midfielder", "midfielder": "forward"}
    for name, _ in people(rng, 250):
        club = rng.choice(clubs)
        position = weighted(rng, {"goalkeeper": 2, "defender": 5, "midfielder": 5, "forward": 3})
        price = round(4 + math.exp(rng.gauss(0.6 + strength[club] / 2, 0.6)), 1)
        points, injured = max(0, round(rng.gauss(18 * price + 20 * strength[club], 20))), rng.random() < 0.06
        versatile = position in second_position and rng.random() < 0.15
        for role in [position, second_position[position]] if versatile else [position]:
            yield {
                "id": f"{name} ({role})",
                "player": name,
                "club": club,
                "position": role,
                "price": price,
                "points": points,
                "injured": yes_no(injured),
            }


# Each place's price, whether it has a vegetarian menu, and its usual rating.
PLACES = {
    "Ember Room": (30, True, 4.4),
    "Olive Court": (25, True, 3.3),
    "Noodle Yard": (15, True, 3.3),
    "Salt and Anchor": (40, False, 3.5),
    "Casa Lumo": (25, True, 3.1),
    "Brass Grill": (35, False, 3.2),
    "Green Ladle": (20, True, 2.9),
    "Corner Slice": (10, True, 2.6),
}


def dinner(rng: Random) -> dict[str, list[Row]]:
    diners: list[Row] = []
    ratings: list[Row] = []
    for number, (name, _) in enumerate(people(rng, 40)):
        smoker, generosity = number % 2 == 0, rng.gauss(0, 0.3)
        vegetarian, budget = yes_no(rng.random() < 0.2), rng.randrange(25, 60, 5)
        diners.append({"name": name, "smoker": yes_no(smoker), "vegetarian": vegetarian, "budget": budget})
        # The Ember Room's admirers are half smokers and half not; Olive Court's are all non-smokers.
        loved = {"Ember Room": number < 6, "Olive Court": 6 <= number < 20 and not smoker}
        for place, (_, _, usual) in PLACES.items():
            stars = 5 if loved.get(place) else min(4, max(1, round(rng.gauss(usual + generosity, 0.5))))
            if stars == 5 or rng.random() < 0.75:
                ratings.append({"user": name, "item": place, "rating": stars})
    places: list[Row] = [
        {"name": name, "price": price, "vegetarian_menu": yes_no(menu)} for name, (price, menu, _) in PLACES.items()
    ]
    return {"dinner/diners.csv": diners, "dinner/places.csv": places, "dinner/ratings.csv": ratings}


def tables() -> dict[str, list[Row]]:
    return {
        "cruise/travellers.csv": list(travellers(Random(1))),
        "assembly/volunteers.csv": list(volunteers(Random(2))),
        "squad/players.csv": list(players(Random(3))),
        **dinner(Random(4)),
    }


if __name__ == "__main__":
    for path, rows in tables().items():
        with (Path(__file__).parent / path).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
