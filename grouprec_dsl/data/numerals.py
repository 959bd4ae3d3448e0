"""Numbers as people write them."""

import math
import re
from functools import cache

import polars as pl

from grouprec_dsl.data.strings import blanked, by_distinct
from grouprec_dsl.names import as_typed

MARKS = (".", ",")
# No number or date is longer, so the patterns are spared a longer text.
LONGEST_VALUE = 400
CURRENCY = (
    r"(?:US|CA|AU|NZ|HK|[ACRS])?\$|[£¥¢₠-₿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|kr|zł"
)
# A double cannot keep what these spell: zeros in front, or more than 15 digits.
CODE = r"^(?:\+?0[0-9]+|[+-]?[0-9]{16,})$"


def read_numbers(cells: pl.Series, mark: str) -> pl.Series:
    """Trimmed cells as numbers with the given decimal mark, null where they are not."""
    plain = cells.str.contains(rf"^-?[0-9]{{1,99}}(?:[{mark}][0-9]+)?(?:[eE][+-]?[0-9]{{1,2}})?$")
    numbers = (cells if mark == "." else cells.str.replace(",", ".", literal=True)).cast(pl.Float64, strict=False)
    if plain.all():
        return numbers
    others = by_distinct(blanked(cells, plain), lambda cell: read_number(cell, mark), pl.Float64)
    return numbers.zip_with(plain, others)


def read_number(text: str, mark: str) -> float | None:
    if len(text) > LONGEST_VALUE:
        return None
    text = as_typed(text)
    bracketed = text.startswith("(") and text.endswith(")")
    match = _pattern(mark).fullmatch(text[1:-1] if bracketed else text)
    if match is None:
        return None
    signs = match["sign"] + match["inner_sign"] + match["last_sign"] + "-" * bracketed
    if len(signs) > 1:
        return None
    whole = re.sub(r"\D", "", match["whole"] or "")
    # Moving the exponent, unlike dividing by 100, gives the double nearest to the decimal.
    exponent = int(match["exponent"] or 0) - 2 * bool(match["percent"])
    number = float(f"{signs}{whole}.{match['fraction'] or 0}e{exponent}")
    return number if math.isfinite(number) else None


def is_number(text: str) -> bool:
    return any(read_number(text, mark) is not None for mark in MARKS)


@cache
def _pattern(mark: str) -> re.Pattern[str]:
    other = "," if mark == "." else "."
    thousands = rf"[1-9]\d{{0,2}}(?P<gap>[{other} '])\d{{3}}(?:(?P=gap)\d{{3}})*"
    lakhs = rf"[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}"
    return re.compile(
        rf"(?P<sign>[+-]?)(?:(?:{CURRENCY}) *)?(?P<inner_sign>[+-]?)(?=[{mark}]?\d)"
        rf"(?P<whole>\d+|{thousands}|{lakhs})?(?:[{mark}](?P<fraction>\d+))?(?:[eE](?P<exponent>[+-]?\d{{1,3}}))?"
        rf" *(?:(?P<percent>%)|{CURRENCY})?(?P<last_sign>-?)",
        re.ASCII,
    )
