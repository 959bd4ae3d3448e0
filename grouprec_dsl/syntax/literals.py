"""Reads numbers and dates, and refuses the spellings that would be misread."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

from grouprec_dsl.diagnostics import Span, error
from grouprec_dsl.syntax.corrections import Edit, write
from grouprec_dsl.syntax.limits import MAX_DECIMAL_PLACES, MAX_WHOLE_DIGITS
from grouprec_dsl.syntax.nodes import Date, Expression, Negate, Number


def read_number(span: Span) -> Number:
    whole, _, places = span.text.partition(".")
    if len(whole) > MAX_WHOLE_DIGITS:
        hint = "if it is a code and not an amount, put it in quotes"
        raise error(span, f"a number can have at most {MAX_WHOLE_DIGITS} digits before its decimal point", hint)
    if len(places) > MAX_DECIMAL_PLACES:
        raise error(span, f"a number can have at most {MAX_DECIMAL_PLACES} decimal places")
    return Number(Decimal(span.text), span=span)


def read_date(span: Span, statement: Span) -> Date:
    first, second, third = re.findall("[0-9]+", span.text)
    year = third if len(third) == 4 else f"20{third}"
    orders = [(first, second, third)] if len(first) == 4 else [(year, second, first), (year, first, second)]
    readings: set[datetime.date] = set()
    for order in orders:
        with suppress(ValueError):
            readings.add(datetime.date(*map(int, order)))
    if len(readings) == 1 and str(min(readings)) == span.text:
        return Date(min(readings), span=span)
    if not readings:
        hint = "dates are written year-month-day, like 2012-07-16; for arithmetic, put spaces around the signs"
        raise error(span, f"there is no date {span.text}", hint)
    hint = write(statement, *(Edit(span.start, span.end, str(date)) for date in sorted(readings)))
    raise error(span, "dates are written year-month-day, with 4, 2 and 2 digits", hint)


def refuse_commas_in_numbers(elements: Sequence[Expression], statement: Span) -> None:
    """Refuses `[1,000, 2,500]` and `[1,5, 2,5]`, but neither `[1,2,3]` nor `[100,200]`."""
    runs: list[Span] = []  # of numbers with only a comma between them
    for element in elements:
        number = element.operand if isinstance(element, Negate) else element
        if isinstance(number, Number):
            start = runs.pop().start if runs and runs[-1].end + 1 == number.span.start else number.span.start
            runs.append(Span(statement.source, start, number.span.end))
    suspects = [run for run in runs if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", run.text)]
    mark = ""
    if len(runs) == 1 and re.fullmatch(r"\d{3}(,[1-9]\d\d)+", runs[0].text):
        return
    if not suspects and len(runs) > 1 and all(re.fullmatch(r"\d+,\d+", run.text) for run in runs):
        suspects, mark = runs, "."
    if suspects:
        stretch = Span(statement.source, suspects[0].start, suspects[-1].end)
        joined = Edit(stretch.start, stretch.end, re.sub(r"(?<=\d),(?=\d)", mark, stretch.text))
        hint = f"{write(statement, joined)}, or put a space after each comma that parts two numbers"
        raise error(suspects[0], f"`{suspects[0].text}` could be one number or several", hint)
