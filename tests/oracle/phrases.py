"""Random pieces of .grc text, over the columns that `problems.py` makes."""

import datetime
from dataclasses import dataclass
from fractions import Fraction
from random import Random

from grouprec_dsl.syntax.parser import parse
from tests.oracle.expressions import Scope

CLUBS = ["red", "blue", "green"]
LANGUAGES = ["en", "el", "fr"]
FIRST_DAY = datetime.date(2020, 2, 25)
COMPARATORS = ["<", "<=", "<=", ">", ">=", ">=", "=", "!="]


def decimal(value):
    return f"{float(value):.2f}".rstrip("0").removesuffix(".")


@dataclass
class Phrases:
    """Writes for one owner, or for the organiser, with thresholds at or beside values that groups really reach."""

    rng: Random
    users: dict[str, dict]
    scope: Scope
    size: int
    has_score: bool

    def pick(self, *options):
        """One of the options, called if it is a function. Whatever names `my.` is for owners only."""
        while True:
            option = self.rng.choice(options)
            text = option() if callable(option) else option
            if self.scope.owner or "my." not in str(text):
                return text

    def limit(self, expression, *, of_group=False):
        users = self.rng.sample(list(self.users.values()), self.size)
        tree = parse(f"{expression} = 0").statements[0].condition.left
        value = self.scope.value(tree, users[0], users if of_group else None)
        if isinstance(value, datetime.date):
            return str(value)
        if value is None:
            return str(FIRST_DAY) if expression in ("joined", "min(joined)", "max(joined)") else "3"
        return decimal(value + self.pick(0, 0, 0, 0, 1, -1, Fraction(1, 2), Fraction(-1, 10)))

    def comparison(self, expression, *, of_group=False):
        def limit():
            return self.limit(expression, of_group=of_group)

        def limits():
            return sorted([limit(), limit()], key=lambda text: text if text.count("-") == 2 else float(text))

        return self.pick(
            *[lambda: f"{expression} {self.pick(*COMPARATORS)} {limit()}"] * 7,
            lambda: f"{limit()} {self.pick(*COMPARATORS)} {expression}",
            lambda: "{} between {} and {}".format(expression, *limits()),
            lambda: "{1} <= {0} < {2}".format(expression, *limits()),
        )

    def number(self):
        """A number for each member."""
        return self.pick(
            *["age", "age", "age", "cost", "cost", "level", "level", "effort"],
            "score" if self.has_score else "age",
            lambda: self.pick(
                "age + 2 * level",
                "-cost",
                "cost * level",
                "age / level",
                "cost - item.cost",
                "abs(age - 35)",
                "abs(age - my.age)",
                "level * my.level",
                "joined - item.start",
                "(if smoker then cost else level)",
                '(if club = "red" then 2 else if age > 30 then 1 else -1)',
            ),
        )

    def atom(self):
        club, language = self.pick(*CLUBS), self.pick(*LANGUAGES)
        equality, membership = self.pick("=", "=", "!="), self.pick("in", "not in")
        if self.scope.owner and self.rng.random() < 0.35:
            return self.pick(
                f"club {equality} my.club",
                f"gender {equality} my.gender",
                f"age {self.pick(*COMPARATORS)} my.age",
                f"abs(age - my.age) <= {self.pick(5, 10, 20)}",
                f"languages {equality} my.languages",
                f"my.mother_tongue {membership} languages",
                "smoker = my.smoker",
                "joined <= my.joined",
            )
        return self.pick(
            *[lambda: self.comparison(self.number())] * 8,
            *[f'club {equality} "{club}"', f'gender = "{self.pick("f", "m", "F")}"'] * 2,
            "smoker",
            "not smoker",
            self.pick("smoker = false", "level * 10 < age", "cost <= item.cost", 'joined >= "March 1, 2020"'),
            f'club {membership} ["{club}", "{self.pick(*CLUBS)}"]',
            f"level {membership} [0, {self.pick(1, 2, 3)}]",
            f'{self.pick("club", "languages")} contains "{self.pick("re", "E", "l")}"',
            f'languages {equality} "{language}"',
            self.pick(f'languages {membership} ["{language}", "de"]', f'"{language}" {membership} languages'),
            f"mother_tongue {membership} item.guides",
            f'split(hobbies, ";") {equality} "{self.pick("chess", "golf")}"',
            f'club + "/" + gender = "{club}/f"',
            f"{self.pick('age', 'club', 'smoker', 'cost')} is {self.pick('missing', 'not missing')}",
            lambda: self.comparison("joined"),
        )

    def combined(self, atom):
        return self.pick(
            *[atom] * 8,
            lambda: f"{atom()} and {atom()}",
            lambda: f"({atom()} or {atom()})",
            lambda: self.pick(
                lambda: f"not ({atom()})",
                lambda: f"not ({atom()} {self.pick('and', 'or')} {atom()})",
                lambda: f"({atom()} and {atom()} or not ({atom()}))",
            ),
        )

    def condition(self):
        """A condition on one member."""
        return self.combined(self.atom)

    def item_condition(self):
        return self.pick(
            "item.cost <= my.budget",
            "item.cost * 2 > my.cost",
            "my.mother_tongue in item.guides",
            "item.start >= my.joined",
            "(my.smoker or item.cost < 6)",
            f"item.cost {self.pick(*COMPARATORS)} {self.pick(3, 5, 7)}",
            f'item.guides {self.pick("=", "!=")} "{self.pick(*LANGUAGES)}"',
            'item.place contains "sea"',
        )

    def aggregate(self):
        """One that may stand in a sum, which a filtered average may not."""
        where = f" where {self.condition()}" if self.rng.random() < 0.25 else ""
        return self.pick(
            *[lambda: f"avg({self.number()})"] * 2,
            *[lambda: f"sum({self.number()}{where})"] * 2,
            lambda: f"min({self.number()}{where})",
            lambda: f"max({self.number()}{where})",
            lambda: f"count(* where {self.condition()})",
            f"count(distinct {self.pick('club', 'club', 'level', 'languages', 'joined')}{where})",
            f"count({self.pick('*', 'age', 'club', 'smoker')}{where})",
        )

    def linear(self):
        number = self.number()
        return self.pick(
            f"max({number}) - min({number})",
            f"avg({number}) - 0.5 * (max({number}) - min({number}))",
            lambda: f"{self.aggregate()} {self.pick('+', '-')} {self.aggregate()}",
            lambda: f"{self.pick(2, 0.5, -3)} * {self.aggregate()} + {self.aggregate()} / 4",
            lambda: f"-({self.aggregate()} - item.cost)",
            lambda: f"my.level * {self.aggregate()}",
        )

    def group_atom(self):
        comparator = self.pick(*COMPARATORS)
        return self.pick(
            *[lambda: self.comparison(self.aggregate(), of_group=True)] * 6,
            *[lambda: self.comparison(self.linear(), of_group=True)] * 2,
            lambda: self.comparison(f"avg({self.number()} where {self.condition()})", of_group=True),
            lambda: self.comparison(
                self.pick("min(joined)", "max(joined)", "max(joined) - min(joined)"), of_group=True
            ),
            lambda: self.pick(
                lambda: f"{self.aggregate()} {comparator} {self.aggregate()}",
                f"avg(age) {comparator} my.age",
                f"sum(cost) {comparator} my.budget + item.cost",
                f"max(level) {comparator} my.level",
            ),
        )

    def amount(self):
        whole = self.rng.randint(0, self.size)
        return self.pick(f"{whole}", f"{whole}", "1", "2", f"{self.pick(25, 33.3, 40, 50, 75, 100)}%")

    def noun(self, amount):
        return (" of " if amount.endswith("%") else " ") + ("others" if self.others_count() else "users")

    def others_count(self):
        return self.scope.owner is not None and self.rng.random() < 0.5

    def quantity(self):
        low = self.rng.randint(0, 2)
        text = self.pick(
            *[f"{kind} {self.amount()}" for kind in ("at least", "at most") * 3],
            *[f"{kind} {self.amount()}" for kind in ("exactly", "more than", "fewer than")],
            self.pick(f"between {low} and {low + self.pick(0, 1, 2)}", "between 25% and 60%"),
            "most",
            "no",
        )
        return text + self.noun(text)

    def per(self):
        condition = f" with {self.condition()}" if self.rng.random() < 0.3 else ""
        columns = self.pick("club", "club", "gender", "level", "smoker", "languages", "club, gender")
        return f"include {self.quantity()}{condition} per {columns}"

    def subset(self):
        amount = self.amount()
        parts = [self.combined(self.group_atom) if self.rng.random() < 0.3 else self.group_atom()]
        parts += [part() for part in (self.condition, self.group_atom) if self.rng.random() < 0.3]
        self.rng.shuffle(parts)
        return f"include at least {amount}{self.noun(amount)} with {' and '.join(parts)}"

    def named(self):
        keys = self.rng.sample(list(self.users), self.pick(1, 1, 2))
        return self.pick("include ", "exclude ") + ", ".join(f'"{key}"' for key in keys)

    def constraint(self):
        everyone = "others have " if self.others_count() else self.pick("", "everyone has ")
        return self.pick(
            *[lambda: self.combined(self.group_atom)] * 4,
            *[lambda: f"include {self.quantity()} with {self.condition()}"] * 3,
            *[lambda: everyone + self.condition()] * (3 if self.scope.owner else 1),
            *[self.subset] * 3,
            *[self.per] * 2,
            self.named,
            lambda: f"exclude{self.noun('')} with {self.condition()}",
            lambda: self.pick(
                self.item_condition,
                self.item_condition,
                lambda: f"{self.item_condition()} or {self.group_atom()}",
                lambda: f"include {self.quantity()}",
            ),
        )

    def preference(self):
        weight = self.pick("", "", " priority 0", " priority 1", " priority 2", " worth 0.5", " worth 2", " worth 7.25")
        return f"prefer {self.constraint()}{weight}"

    def objective(self):
        score = "score" if self.has_score else "cost"
        value = self.pick(
            *[f"{function}({score})" for function in ("sum", "avg", "min", "max")],
            f"avg({score}) - 0.5 * (max({score}) - min({score}))",
            self.aggregate,
            self.linear,
            lambda: f"sum({score}) + {self.pick(1, 3, -2)} * {self.aggregate()}",
        )
        return f"{self.pick('maximize', 'maximize', 'minimize')} {value}"
