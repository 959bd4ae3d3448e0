"""Small random problems over the whole language, each a function of its seed."""

import datetime
import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pprint import pformat
from random import Random

from grouprec_dsl.syntax.parser import parse
from tests.oracle.interpreter import Oracle, Rule
from tests.oracle.phrases import CLUBS, FIRST_DAY, LANGUAGES, Phrases

SCORES = {
    "whole": lambda rng: rng.randint(1, 20),
    "tied": lambda rng: rng.randint(1, 2),
    "negative": lambda rng: rng.randint(-9, -1),
    "either sign": lambda rng: rng.randint(-5, 5),
    "decimal": lambda rng: rng.randint(0, 100) / 100,
    "huge": lambda rng: rng.randint(1, 9) * 1_000_000 + rng.randint(0, 3),
}
COLUMNS = {
    "age": lambda rng: rng.choice([20, 25, 30, 30, 35, 40, 41, 50, 64]),
    "cost": lambda rng: rng.choice([0.1, 0.2, 0.3, 1.5, 2, 4.25, 5, 8, -1]),
    "level": lambda rng: rng.randint(0, 3),
    "budget": lambda rng: rng.randint(3, 12),
    "gender": lambda rng: rng.choice("fm"),
    "club": lambda rng: rng.choice([*CLUBS, "Red"]),
    "smoker": lambda rng: rng.random() < 0.4,
    "joined": lambda rng: FIRST_DAY + datetime.timedelta(rng.randint(0, 9)),
    "mother_tongue": lambda rng: rng.choice(LANGUAGES),
    "languages": lambda rng: rng.sample(LANGUAGES, rng.choice([0, 1, 1, 2, 2])),
    "hobbies": lambda rng: rng.choice(["chess", "golf; chess", "Golf", "tango;golf"]),
}
ATTEMPTS = 4
SHARE_LEFT_TO_CHANCE = 0.15


@dataclass(frozen=True)
class Problem:
    seed: int
    text: str
    users: list[dict]
    item: dict

    @cached_property
    def oracle(self):
        return Oracle.read(self.text, self.users, self.item)

    def __str__(self):
        users = "".join(f"    {user!r},\n" for user in self.users)
        return f"seed {self.seed}\n{self.text}\nitem = {pformat(self.item, width=200)}\nusers = [\n{users}]"


def random_item(rng):
    return {
        "cost": rng.randint(3, 7),
        "place": rng.choice(["Red Sea", "Alps"]),
        "start": FIRST_DAY + datetime.timedelta(rng.randint(3, 9)),
        "guides": rng.sample(LANGUAGES, 2),
    }


def random_users(rng, has_score):
    columns = COLUMNS | ({"score": rng.choice(list(SCORES.values()))} if has_score else {})
    users = [
        {"id": key} | {name: draw(rng) for name, draw in columns.items()} for key in "abcdefghi"[: rng.randint(4, 9)]
    ]
    # The first user keeps every value, so that each column has a type.
    users[0]["languages"] = users[0]["languages"] or ["en"]
    for name in columns:
        if rng.random() < 0.2:
            for user in rng.sample(users[1:], rng.randint(1, 2)):
                user[name] = None
    return users


def with_other_numbers(rng, text):
    """The same shape of statement, with some of its whole-number thresholds moved."""
    threshold = r"(?:(?<=[<>=] )|(?<=least )|(?<=most ))\d+(?![\d.%-])"
    return re.sub(threshold, lambda match: str(max(0, int(match[0]) + rng.randint(-2, 2))), text)


class Writer:
    """Writes constraints that one hidden group mostly meets and other groups often break."""

    def __init__(self, rng, oracle, size, preferences):
        self.rng, self.oracle, self.size, self.preferences = rng, oracle, size, preferences
        self.keys = list(oracle.users)
        groups = [rng.sample(self.keys, size) for _ in range(ATTEMPTS)]
        self.hidden = max(groups, key=lambda group: oracle.objective_value(group) is not None)

    def phrases(self, owner=None):
        oracle = self.oracle
        scope = replace(oracle.scope, owner=oracle.users.get(owner))
        return Phrases(self.rng, oracle.users, scope, self.size, has_score=oracle.objective is not None)

    def fitness(self, text, owners):
        """2 if the hidden group meets the constraint and a rival breaks it, 1 if all meet it, else 0."""
        (statement,) = parse(text).statements
        rules = [Rule.of(statement, owner) for owner in owners]
        rivals = [self.rng.sample(self.keys, self.size) for _ in range(4)]

        def met_by(group):
            return all(self.oracle.holds(rule, group) for rule in rules if rule.owner in (None, *group))

        return met_by(self.hidden) * (2 - all(map(met_by, rivals)))

    def statement(self, owners):
        phrases = self.phrases(self.rng.choice(owners))
        if self.rng.random() < self.preferences:
            return phrases.preference()
        if self.rng.random() < SHARE_LEFT_TO_CHANCE:
            return phrases.constraint()
        return max((phrases.constraint() for _ in range(ATTEMPTS)), key=lambda text: self.fitness(text, owners))

    def statements(self, owners, most):
        return list(dict.fromkeys(self.statement(owners) for _ in range(self.rng.randint(1, most))))

    def block(self):
        key, selector = self.rng.choice(self.keys), self.phrases().condition()
        head, owners = self.rng.choice(
            [(f'user "{key}"', [key])] * 2 + [(f"users where {selector}", self.keys), ("every user", self.keys)]
        )
        return f"{head} {{ {'; '.join(self.statements(owners, 1 if len(owners) > 1 else 2))} }}"

    def cells(self):
        shared = self.statement([self.rng.choice(self.keys)])
        for key in self.keys:
            own = self.statements([key], 2) if self.rng.random() < 0.3 else []
            if self.rng.random() < 0.4:
                own.append(with_other_numbers(self.rng, shared))
            yield "; ".join(dict.fromkeys(own)) or None


@lru_cache(maxsize=1000)
def random_problem(seed, *, plain=False, preferences=True):
    """A `plain` problem has a fixed size, a score and the default objective."""
    rng = Random(seed)
    source = rng.choice(["column"] * 7 + ["let"] + ([] if plain else [None]))
    users, item = random_users(rng, has_score=source == "column"), random_item(rng)
    size = rng.randint(2, min(5, len(users) - 1)) if rng.random() < 0.95 else rng.choice([1, len(users)])
    lines = [f"let effort = {rng.choice(['level + cost', 'age / 10 - level', 'if smoker then 3 else level'])}"]
    if source == "let":
        lines.append(f"let score = {rng.choice(['budget - item.cost', 'level * item.cost + effort', 'age / 4'])}")

    share_preferred = rng.choice([0, 0, 0.5]) if preferences else 0
    writer = Writer(rng, Oracle.read("\n".join(lines), users, item), size, share_preferred)
    ranges = [f"between {max(1, size - 1)} and {size + 1}", f"between {size} and {size + 2}", f"at most {size}"]
    lines.append(f"choose {size if plain or rng.random() < 0.7 else rng.choice(ranges)} users")
    if not plain and rng.random() < 0.4:
        lines.append(writer.phrases().objective())
    if rng.random() < 0.9:
        lines += writer.statements([None], 3)
    lines += [writer.block() for _ in range(rng.choice([0, 0, 1, 1, 2]))]
    if rng.random() < 0.5:
        for user, cell in zip(users, list(writer.cells()), strict=True):
            user["constraints"] = cell
    rng.shuffle(lines)
    return Problem(seed, "\n".join(lines), users, item)
