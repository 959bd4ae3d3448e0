"""Dates as people write them."""

import datetime
import re
from typing import NamedTuple

from grouprec_dsl.names import fold

ORDERS = ("day/month", "month/day")
TIME_OF_DAY = r"(?i)(?:T|,? +(?:at )?)[0-9]{1,2}:[0-9]{2}[0-9:.,]*\s?(?:[ap]\.?m\.?)? ?(?:Z|UTC|GMT)?(?:[+-][0-9:]+)?$"

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4], str(number), f"{number:02}")
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = r"(?P<month>[a-z]{3,9})"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_GAP = r"[\s,./-]{1,3}"
_ONE_WAY = (
    re.compile(r"(?P<year>\d{4})([-/.])(?P<month>\d\d?|[a-z]{3,9})\2(?P<day>\d\d?)"),
    re.compile(rf"{_WEEKDAY}{_DAY}(?: of)?{_GAP}{_MONTH}{_GAP}{_YEAR}"),
    re.compile(rf"{_WEEKDAY}{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}"),
)
# The look-ahead passes over version numbers such as 1.2.10.
_TWO_WAYS = re.compile(rf"(?!\d\.\d\d?\.\d\d$)(\d\d?)([-/.]) ?(\d\d?)\2 ?{_YEAR}")


class Readings(NamedTuple):
    """What a text means in each of `ORDERS`."""

    day_first: datetime.date | None
    month_first: datetime.date | None


def read_date(text: str) -> datetime.date | None:
    """The date that a text names, unless it names none or could name two."""
    dates = set(readings(re.sub(TIME_OF_DAY, "", text.strip()))) - {None}
    return dates.pop() if len(dates) == 1 else None


def readings(text: str) -> Readings:
    text = fold(text)
    for pattern in _ONE_WAY:
        if match := pattern.fullmatch(text):
            date = _date(match["year"], match["month"], match["day"])
            return Readings(date, date)
    if match := _TWO_WAYS.fullmatch(text):
        first, _, second, year = match.groups()
        return Readings(_date(year, second, first), _date(year, first, second))
    return Readings(None, None)


def _date(year: str, month: str, day: str) -> datetime.date | None:
    number = int(year)
    if len(year) == 2:
        if 30 <= number < 50:  # Spreadsheets disagree on the century of these years.
            return None
        number += 2000 if number < 30 else 1900
    try:
        return datetime.date(number, _MONTHS[month], int(day))
    except (KeyError, ValueError):
        return None
