"""An answer as an Excel workbook: a sheet of members, and one of constraints."""

import datetime
import io
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import xlsxwriter  # type: ignore[import-untyped]

from grouprec_dsl.app.export.answers import Answer
from grouprec_dsl.app.export.sheets import Records, constraint_sheet, member_sheet
from grouprec_dsl.app.wording import cell_text
from grouprec_dsl.data.table import Table
from grouprec_dsl.diagnostics import GrcError, Source, error

EXCEL_DIGITS = 15
WIDEST_COLUMN_PIXELS = 420
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")


def workbook(answer: Answer, path: Path) -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        for title, cells in (("Members", member_sheet(answer, _typed)), ("Constraints", constraint_sheet(answer))):
            sheet = book.add_worksheet(title)
            sheet.set_row(0, None, book.add_format({"bold": True}))
            sheet.freeze_panes(1, 0)
            styles = _Styles(book)
            for row, values in enumerate(cells):
                # The writer would cut a long cell, or drop a late row, and only return a code.
                if any(_write(sheet, (row, column), value, styles) for column, value in enumerate(values)):
                    message = f"row {row + 1:,} of the sheet {title} is past Excel's limits on rows or cell length"
                    raise error(Source(str(path)).span, message, "save it as .csv or .json")
            sheet.autofit(WIDEST_COLUMN_PIXELS)
    return content.getvalue()


def _typed(users: Table, rows: Sequence[int]) -> Records:
    """The records, with a numeral as a number wherever the constraints would read it as that same number."""
    records = users.records(rows)
    for at, name in enumerate(users.names):
        for row, record in zip(rows, records, strict=True):
            if isinstance(cell := record[at], str) and _PLAIN_NUMBER.fullmatch(cell := cell.strip()):
                try:
                    value = users.column(name).value(row)
                except GrcError:
                    break
                if value == float(cell):
                    record[at] = Decimal(cell)
    return records


class _Styles(dict[str, Any]):
    """The workbook's style for each number format."""

    def __init__(self, book: Any) -> None:
        self.book = book

    def __missing__(self, number_format: str) -> Any:
        return self.setdefault(number_format, self.book.add_format({"num_format": number_format}))


def _write(sheet: Any, place: tuple[int, int], value: object, styles: _Styles) -> Any:
    """Returns the writer's code, which is 0 on success."""
    match value:
        case None:
            return 0
        case bool():
            return sheet.write_boolean(*place, value)
        case float() if math.isfinite(value):
            return sheet.write_number(*place, value)
        case int() | Decimal() if len(Decimal(value).as_tuple().digits) <= EXCEL_DIGITS:
            decimals = len(str(value).partition(".")[2])
            return sheet.write_number(*place, value, styles["0." + "0" * decimals] if decimals else None)
        case datetime.date() if value.year > 1900 and getattr(value, "tzinfo", None) is None:
            timed = " " in cell_text(value)
            return sheet.write_datetime(*place, value, styles["yyyy-mm-dd" + " hh:mm:ss" * timed])
    text = cell_text(value)
    if text.startswith("<r>"):  # the writer would take it for its own markup
        return sheet.write_rich_string(*place, text[0], text[1], text[2:])
    return sheet.write_string(*place, text)
