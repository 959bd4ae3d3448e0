"""Members and constraints as rows, and the members as CSV."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from typing import TypeAlias

from grouprec_dsl.app.export.answers import Answer, groups_of
from grouprec_dsl.app.wording import cell_text
from grouprec_dsl.data.strings import FORMULA_START
from grouprec_dsl.data.table import Table
from grouprec_dsl.workspace.results import Result

Records: TypeAlias = list[list[object]]

_FORMULA = re.compile(FORMULA_START)
_SIGNED_NUMBER = re.compile(r"\s*[+-](?:[$€£]?[0-9.,]*[0-9](?:[eE][+-]?[0-9]+)?\s?[%$€£]?)?\s*")


def member_sheet(answer: Answer, records: Callable[[Table, Sequence[int]], Records] = Table.records) -> Records:
    """A row of headers, then the members' own cells. What the table lacks is added: the row number first."""
    groups = groups_of(answer)
    if not groups or (users := groups[0][0].users) is None:
        return []
    added: dict[str, Sequence[object]] = {}
    scores = [score for _, group in groups for score in group.scores]
    if "score" not in users and any(score is not None for score in scores):
        added["score"] = scores
    if any(group.predicted for _, group in groups):
        added["predicted"] = [key in group.predicted for _, group in groups for key in group.members]
    for name, labels in _labels(answer).items():
        added[name] = [label for label, (_, group) in zip(labels, groups, strict=True) for _ in group.rows]
    rows = [row for _, group in groups for row in group.rows]
    sheet: Records = [[*users.headers, *(f"result_{name}" if name in users else name for name in added)]]
    sheet += [[*record, *extra] for record, *extra in zip(records(users, rows), *added.values(), strict=True)]
    if users.key_name is None:
        return [[key, *cells] for key, cells in zip(["row", *users.keys(rows)], sheet, strict=True)]
    return sheet


def constraint_sheet(answer: Answer) -> Records:
    labels = _labels(answer)
    sheet: Records = [["constraint", "owner", "holds", "value", "limit", "preference", "file", "line", *labels]]
    for (_, group), *label in zip(groups_of(answer), *labels.values(), strict=True):
        for v in group.constraints:
            sheet.append([v.text, v.owner, v.holds, v.value, v.limit, v.soft, v.file, v.line, *label])
    return sheet


def _labels(answer: Answer) -> dict[str, list[object]]:
    """The column that tells several groups apart, if one is needed."""
    groups = groups_of(answer)
    if not isinstance(answer, Result):
        return {"item": [result.item for result, _ in groups]}
    return {"group": list(range(1, len(groups) + 1))} if len(groups) > 1 else {}


def csv_text(answer: Answer) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_guarded(cell_text(cell)) for cell in row] for row in member_sheet(answer))
    return text.getvalue()


def _guarded(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell) else cell
