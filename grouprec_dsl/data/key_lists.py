"""Files that list users: a key a line, or a group that was saved earlier."""

import re
from pathlib import Path

from grouprec_dsl.data.columns import Sheet, single
from grouprec_dsl.data.keys import referring_column
from grouprec_dsl.data.layout import Header
from grouprec_dsl.data.loading import NO_OPTIONS, is_delimited, read_file
from grouprec_dsl.data.records import parse_json
from grouprec_dsl.data.strings import FORMULA_START
from grouprec_dsl.data.table import Table
from grouprec_dsl.data.text import read_text
from grouprec_dsl.diagnostics import Source, error
from grouprec_dsl.names import column_name

_GUARDED = re.compile(f"'(?={FORMULA_START})")


def read_keys(path: Path, users: Table) -> list[str]:
    """The keys in a file, in order. Whether the table has them all is for the caller to say."""
    keys = _from_json(path, users) if path.suffix.lower() == ".json" else _from_table(path, users)
    # The apostrophe that keeps a spreadsheet from running a cell is no part of the key.
    return [key[1:] if _GUARDED.match(key) and not users.has_key(key) else key for key in keys]


def _from_json(path: Path, users: Table) -> list[str]:
    match parse_json(read_text(path)):
        case {"groups": []}:
            raise error(Source(str(path)).span, "this result holds no group")
        case {"groups": [{"members": [*keys]}, *_]} | [*keys] if all(type(key) in (str, int) for key in keys):
            return [str(key).strip() for key in keys]
        case _:
            return _key_column(read_file(path, NO_OPTIONS, Header.REQUIRED), users)


def _from_table(path: Path, users: Table) -> list[str]:
    if is_delimited(path):
        lines = _without_header([key for line in read_text(path).text.split("\n") if (key := line.strip())], users)
        # Tried first, since a key such as `Smith, Jo` would pass for two cells.
        if (users.rows_of(lines) >= 0).all():
            return lines
    sheet = read_file(path, NO_OPTIONS, Header.NONE)
    if len(sheet.columns) == 1:
        return _without_header(single(sheet.columns[0]).trimmed().drop_nulls().to_list(), users)
    if len(sheet) == 1:
        row = [key for column in sheet.columns for key in single(column).trimmed().drop_nulls()]
        if (users.rows_of(row) >= 0).all():
            return row
    return _key_column(read_file(path, NO_OPTIONS, Header.REQUIRED), users)


def _without_header(lines: list[str], users: Table) -> list[str]:
    """A first line that is neither a key nor a known header is kept, so that a mistyped key is not lost."""
    headers = {"id", "key", "keys", "name", "member", "members", "row", column_name(users.key_name or "row")}
    for line in lines[:1]:
        name = column_name(line)
        if (name in headers or referring_column([name], "user", None) is not None) and not users.has_key(line):
            return lines[1:]
    return lines


def _key_column(sheet: Sheet, users: Table) -> list[str]:
    header = users.key_name or "row"
    name = column_name(header)
    place = sheet.names.index(name) if name in sheet.names else referring_column(sheet.names, "user", header)
    if place is None:
        hint = f"give it a column `{header}`, or write one key on each line"
        raise error(Source(sheet.name).span, "no column here holds the users' keys", hint)
    return single(sheet.columns[place]).trimmed().drop_nulls().to_list()
