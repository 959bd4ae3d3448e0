"""An answer as one self-contained page."""

import datetime
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from grouprec_dsl.app import wording
from grouprec_dsl.app.export.answers import Answer, results_of
from grouprec_dsl.app.export.charts import Chart, chart
from grouprec_dsl.app.export.privacy import anonymous
from grouprec_dsl.app.roster import Roster
from grouprec_dsl.workspace.results import Figure, Group, Result

MOST_DETAILED = 10
"""Later groups are only listed."""


@dataclass(frozen=True)
class Margin:
    """How near a value is to its limit. `value` and `limit` place them on a gauge from 0 to 1."""

    words: str
    value: float | None = None
    limit: float | None = None


def report(answer: Answer, name_owners: bool = False) -> str:
    pages = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    results = [result if name_owners else anonymous(result) for result in results_of(answer)]
    page = pages.get_template("report.html").render(
        results=results,
        groups=[(result, group) for result in results for group in result.groups],
        ranking=None if isinstance(answer, Result) else answer,
        name_owners=name_owners,
        most_detailed=MOST_DETAILED,
        wording=wording,
        roster_of=Roster.of,
        charts=_charts,
        margin=_margin,
    )
    return page.lstrip()


def _charts(result: Result, group: Group) -> list[Chart]:
    assert result.users is not None
    return [each for name in result.columns if (each := chart(result.users, name, group.rows))]


def _number(value: Figure) -> float | None:
    return value.toordinal() if isinstance(value, datetime.date) else value


def _margin(row: wording.VerdictRow) -> Margin:
    """Of many owners' margins, the nearest."""
    pairs = [(_number(verdict.value), _number(verdict.limit)) for verdict in row.verdicts]
    known = [(value, limit) for value, limit in pairs if value is not None and limit is not None]
    if not known:
        return Margin("")
    value, limit = min(known, key=lambda pair: abs(pair[0] - pair[1]))
    is_date, distance = isinstance(row.first.value, datetime.date), abs(value - limit)
    amount = wording.counted(int(distance), "day") if is_date else wording.figure(distance, 2)
    words = "at the limit" if not distance else f"{amount} to spare" if row.first.holds else f"off by {amount}"
    if is_date or min(value, limit) < 0 or not (end := 1.15 * max(value, limit)):
        return Margin(words)
    return Margin(words, value / end, limit / end)
