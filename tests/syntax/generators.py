"""Seeded random ASTs over the whole language, and untidy or damaged texts made from them."""

import datetime
from decimal import Decimal

from grouprec_dsl.syntax import nodes as n
from grouprec_dsl.syntax.completion import keywords
from grouprec_dsl.syntax.tokens import scan

NAMES = ["age", "Start Date", "größe", "a`b", "2019", "x#y", "order", "आयु", *sorted(keywords())]
TEXTS = ["", "a", 'say "hi"', "O'Brien", "a; b # c", "“x”", "{(", "\\", " and"]
NUMBERS = ["0", "1", "12", "0.5", "500", "2012", "0.00000001", "999999999999999"]
NOISE = [
    *sorted(keywords()),
    *"()[]{};,.%#\"'`“’€<>=!-*/\n\r\0\u00a0",
    "1,000",
    "2012-13-01",
    "1e9",
    "٣",
    "İf",
    "x",
    "7",
]


def several(rng, make, fewest=1):
    return tuple(make() for _ in range(rng.randint(fewest, 3)))


def maybe(rng, make):
    return make() if rng.random() < 0.5 else None


def text(rng):
    return n.Text(rng.choice(TEXTS))


def column(rng):
    return n.Column(rng.choice(NAMES))


def expression(rng, depth=3):
    def sub():
        return expression(rng, depth - 1)

    def arithmetic():
        operands, signs = several(rng, sub, 2), rng.choice(["+-", "*/"])
        return n.Arithmetic(operands, tuple(rng.choice(signs) for _ in operands[1:]))

    def chain():
        signs = rng.choice([["<", "<="], [">", ">="]])
        return n.Chain(sub(), rng.choice(signs), sub(), rng.choice(signs), sub())

    flag = rng.random() < 0.5
    leaves = [
        lambda: n.Number(Decimal(rng.choice(NUMBERS))),
        lambda: text(rng),
        lambda: n.Boolean(flag),
        lambda: n.Date(datetime.date.fromordinal(rng.randint(1, 3_000_000))),
        lambda: column(rng),
        lambda: column(rng),
        lambda: rng.choice([n.MyColumn, n.ItemAttribute])(rng.choice(NAMES)),
    ]
    branches = [
        lambda: n.ListOf(several(rng, sub, 0)),
        lambda: rng.choice([n.Negate, n.Abs, n.Not])(sub()),
        arithmetic,
        chain,
        lambda: n.Split(sub(), text(rng)),
        lambda: n.If(sub(), sub(), sub()),
        lambda: n.Aggregate(rng.choice(["avg", "sum", "min", "max"]), sub(), maybe(rng, sub)),
        lambda: n.Aggregate("count", sub(), maybe(rng, sub), flag),
        lambda: n.Aggregate("count", None, maybe(rng, sub)),
        lambda: n.Compare(sub(), rng.choice(["=", "!=", "<", "<=", ">", ">=", "contains"]), sub()),
        lambda: n.Between(sub(), *rng.sample([sub(), column(rng)], 2)),
        lambda: n.In(sub(), sub(), flag),
        lambda: n.IsMissing(sub(), flag),
        lambda: rng.choice([n.And, n.Or])(several(rng, sub, 2)),
    ]
    return rng.choice(leaves if depth == 0 or rng.random() < 0.35 else branches)()


def quantity(rng):
    kind = rng.choice(["at least", "at most", "exactly", "more than", "fewer than", "between", "most", "no"])
    values = sorted(rng.choice([0, 1, 5, 100]) for _ in range({"between": 2, "most": 0, "no": 0}.get(kind, 1)))
    return n.Quantity(kind, tuple(rng.choice([n.Number, n.Share])(Decimal(value)) for value in values))


def constraint(rng):
    others = rng.random() < 0.5
    per = several(rng, lambda: column(rng), 0)
    hard = rng.choice(
        [
            lambda: rng.choice([n.Condition, n.Condition, n.Everyone, n.Others])(expression(rng)),
            lambda: n.Include(quantity(rng), maybe(rng, lambda: expression(rng)), per, others),
            lambda: n.Exclude(expression(rng), others),
            lambda: rng.choice([n.IncludeKeys, n.ExcludeKeys])(several(rng, lambda: text(rng))),
        ]
    )()
    soft = [n.Prefer(hard), n.Prefer(hard, priority=rng.randint(0, 3)), n.Prefer(hard, worth=Decimal("0.25"))]
    return rng.choice([hard] * 4 + soft)


def statement(rng):
    def texts(fewest):
        return several(rng, lambda: text(rng), fewest)

    def body():
        return several(rng, lambda: constraint(rng), 0)

    options = [maybe(rng, lambda: text(rng)) for _ in range(4)]
    key = maybe(rng, lambda: column(rng))
    return rng.choice(
        [
            lambda: n.TableFrom(rng.choice(["users", "items"]), text(rng), *options, key, texts(0)),
            lambda: n.TableFrom(rng.choice(["scores", "ratings"]), text(rng), *options),
            lambda: n.Item(text(rng), several(rng, lambda: n.Attribute(rng.choice(NAMES), expression(rng, 1)), 0)),
            lambda: n.ConstraintsFrom(column(rng)),
            lambda: n.Let(rng.choice(NAMES), expression(rng)),
            lambda: n.Choose(*sorted(rng.choices([1, 2, 80], k=2)), options[0]),
            lambda: n.Objective(rng.choice(["maximize", "minimize"]), expression(rng)),
            lambda: n.UserBlock(text(rng), body()),
            lambda: n.UsersWhere(expression(rng), body()),
            lambda: n.EveryUser(body()),
            *[lambda: constraint(rng)] * 6,
        ]
    )()


def program(rng):
    return n.Program(several(rng, lambda: statement(rng)))


def untidy(rng, printed):
    """The same statements, with comments, blank lines and line breaks wherever they may go."""
    result, depth, end = "", 0, 0
    for index, token in enumerate(scan(printed)):
        depth += (token.text in "([") - (token.text in ")]")
        gap = rng.choice([f" # note {index}\n", f'\n  #{index}; {{ "\n', "\n\n\n", "\r\n"])
        if token.kind == "newline":
            result += rng.choice(["\n", ";", f";{gap}", gap, gap + gap.replace("#", "##")])
        else:
            may_break = depth or token.text in (",", "and", "or", "{")
            result += printed[end : token.start] + token.text + (gap if may_break and rng.random() < 0.2 else "")
        end = token.end
    return rng.choice(["", "\ufeff# top\n\n", "\n\n"]) + result + rng.choice(["", " # end", "\n\n# end\n"])


def damaged(rng, printed):
    parts = [token.text for token in scan(printed)]
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(parts) + 1)
        parts[at : at + rng.choice([0, 1, 1, 99])] = rng.choices(NOISE, k=rng.randint(0, 2))
    return "".join(part + rng.choice("    \t" if rng.random() < 0.9 else [""]) for part in parts)
