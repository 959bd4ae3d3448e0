"""CSV and its kin: finds the separator, puts the quoting in order, and has polars split the cells."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl

from grouprec_dsl.data.columns import Sheet
from grouprec_dsl.data.kinds import Spelling
from grouprec_dsl.data.layout import Grid, Header, find_table
from grouprec_dsl.data.limits import check_shape
from grouprec_dsl.data.vectors import Rows
from grouprec_dsl.diagnostics import Diagnostic, Source, error, warning

_BLOCK = 1 << 18
_SEPARATORS = "\t;|,"
_STATED_SEPARATOR = re.compile(rb'"?sep=([\t;|,])"?(?:\r\n?|\n)')


def read_delimited(content: bytes, name: str, spelling: Spelling, header: Header) -> Sheet:
    """`content` is UTF-8."""
    if stated := _STATED_SEPARATOR.match(content):
        separator, content = stated[1].decode(), content[stated.end() :]
    else:
        separator = _find_separator(content[:100_000].decode(errors="ignore"))
    if not content.endswith(b"\n"):
        content += b"\n"
    if not _is_regular(content, separator):
        content = _regularised(content.decode(), separator, name).encode()
    widths, warnings = _measure_rows(content, separator, name)
    schema = {str(place): pl.String for place in range(widths.max())}
    frame = pl.read_csv(content, has_header=False, separator=separator, schema=schema, missing_columns="insert")
    sheet = find_table(Grid(name, frame.get_columns(), replace(spelling, separator=separator), widths), header)
    return replace(sheet, warnings=[*warnings, *sheet.warnings])


def _find_separator(head: str) -> str:
    """The separator that splits the most rows, and the most evenly."""

    def merit(separator: str) -> tuple[int, int]:
        rows = islice(csv.reader(io.StringIO(head, newline=None), delimiter=separator, skipinitialspace=True), 50)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = max(widths.items(), key=lambda pair: pair[::-1], default=(0, 0))
        return widths.total() + count, width

    return max(filter(head.__contains__, _SEPARATORS), key=merit, default=",")


def _is_regular(content: bytes, separator: str) -> bool:
    """Whether quotes and line ends are as RFC 4180 has them. On anything else polars may merge rows."""
    characters = np.frombuffer(content, np.uint8)
    quotes, borders = _find(content, '"'), list(f'{separator}"\r\n'.encode())
    return bool(
        len(quotes) % 2 == 0
        and np.isin(characters[quotes[::2] - 1], borders).all()
        and np.isin(characters[quotes[1::2] + 1], borders).all()
        and (characters[_find(content, "\r") + 1] == ord("\n")).all()
    )


def _find(content: bytes, character: str) -> Rows:
    """Every place of a character. Going a block at a time keeps the comparisons in the processor's cache."""
    characters = np.frombuffer(content, np.uint8)
    starts = range(0, len(content), _BLOCK) if ord(character) in content else ()
    found = [np.flatnonzero(characters[start : start + _BLOCK] == ord(character)) + start for start in starts]
    return np.concatenate([np.empty(0, np.intp), *found])


def _regularised(text: str, separator: str, name: str) -> str:
    """The text without spaces around quoted cells or lone carriage returns, and with stray quotes made literal."""
    inner = rf"[^\r\n{separator}]"
    pattern = rf'(?<!{inner})(?: *+(?P<quoted>(?:"[^"]*+")++) *+(?!{inner})|(?P<stray>[^"\r\n{separator}]*+"{inner}*+))'
    row = 1

    def mend(match: re.Match[str]) -> str:
        nonlocal row
        if match["quoted"]:
            return match["quoted"]
        if not (cell := match["stray"]):
            row += 1
            return "\n"
        if cell.lstrip(" ").startswith('"') and cell.count('"') % 2:
            hint = 'end the cell with a quote, and write a quote inside it as ""'
            raise error(Source(name, cell, row).span, "the quote that opens this cell is not closed at its end", hint)
        return '"' + cell.replace('"', '""') + '"'

    return re.sub(rf"{pattern}|\r\n?|\n", mend, text)


def _measure_rows(content: bytes, separator: str, name: str) -> tuple[Rows, list[Diagnostic]]:
    """How many cells each row has, which polars does not tell, and a warning if quotes seem to swallow rows."""
    line_ends, separators, quotes = _find(content, "\n"), _find(content, separator), _find(content, '"')
    widths = line_widths = np.diff(np.searchsorted(separators, line_ends), prepend=0) + 1
    ends_row = np.ones(len(line_ends), np.bool_)
    if len(quotes):
        ends_row = np.searchsorted(quotes, line_ends) % 2 == 0
        separators = separators[np.searchsorted(quotes, separators) % 2 == 0]
        widths = np.diff(np.searchsorted(separators, line_ends[ends_row]), prepend=0) + 1
    check_shape(name, len(widths), int(widths.max()))
    if ends_row.all():
        return widths, []
    row_of_line: Rows = np.cumsum(ends_row) - ends_row
    full_lines = np.bincount(row_of_line, line_widths == max(2, int(np.median(widths))))
    swallowing = np.flatnonzero((full_lines > 1) & (full_lines == np.bincount(row_of_line)))
    message = "a quoted cell here runs over several lines, each of which looks like a row of its own"
    hint = 'if they are rows, remove the stray quotes, or write each as """"'
    return widths, [warning(Source(name, row=int(row) + 1).span, message, hint) for row in swallowing[:3]]
