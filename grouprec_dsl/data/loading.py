"""Any source of rows to a table."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import polars as pl

from grouprec_dsl.data import records
from grouprec_dsl.data.columns import Sheet
from grouprec_dsl.data.dates import ORDERS
from grouprec_dsl.data.delimited import read_delimited
from grouprec_dsl.data.keys import Role, choose_keys, why_row_numbers
from grouprec_dsl.data.kinds import Spelling
from grouprec_dsl.data.layout import Header
from grouprec_dsl.data.numerals import MARKS
from grouprec_dsl.data.side_tables import join
from grouprec_dsl.data.suffixes import NOT_DELIMITED, WORKBOOKS
from grouprec_dsl.data.table import Table
from grouprec_dsl.data.text import read_bytes, read_decoded
from grouprec_dsl.diagnostics import Source, Span, error


class ArrowStream(Protocol):
    """A pandas, polars or Arrow table."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


TableLike: TypeAlias = str | os.PathLike[str] | Iterable[Mapping[str, object]] | ArrowStream | pl.LazyFrame | Table


@dataclass(frozen=True)
class ReadOptions:
    """What an author may state after a file's name. All but `sheet` and `key` hold for the side tables too."""

    sheet: str | None = None
    encoding: str | None = None
    dates: str | None = None
    decimal: str | None = None
    key: str | None = None
    side_tables: tuple[Path, ...] = ()


NO_OPTIONS = ReadOptions()


def load_table(
    source: TableLike, role: Role = "users", options: ReadOptions = NO_OPTIONS, span: Span | None = None
) -> Table:
    """Reads a table. `role` decides the default key; `span` is blamed for a missing file or a wrong option."""
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        header = Header.UNLESS_SCORES if role in ("scores", "ratings") else Header.REQUIRED
        sheet = read_file(Path(source), options, header, span)
    else:
        sheet = _read_object(source, f"<{role}>", _spelling(options, span or Source(f"<{role}>").span))
    span = span or Source(sheet.name).span
    keys = choose_keys(sheet, role, options.key, span)
    if keys.column is None:
        sheet = replace(sheet, warnings=[*sheet.warnings, *why_row_numbers(sheet, role)])
    for path in options.side_tables:
        side = read_file(path, replace(options, sheet=None), Header.REQUIRED, span)
        sheet = join(sheet, keys, side, role.removesuffix("s"), span)
    return Table(sheet, keys)


def read_file(path: Path, options: ReadOptions, header: Header, span: Span | None = None) -> Sheet:
    name, suffix = str(path), path.suffix.lower()
    span = span or Source(name).span
    spelling = _spelling(options, span)
    if suffix in WORKBOOKS:
        from grouprec_dsl.data.workbooks import read_workbook

        return read_workbook(read_bytes(path, span), name, options.sheet, spelling, header, span)
    if options.sheet is not None:
        raise error(span, f'"{name}" is not a workbook, so it has no sheets', "remove `sheet`")
    if suffix == ".parquet":
        return records.read_parquet(read_bytes(path, span), name, spelling)
    if is_delimited(path):
        return read_delimited(read_decoded(path, options.encoding, span).encode(), name, spelling, header)
    read = records.read_json if suffix == ".json" else records.read_json_lines
    return read(read_decoded(path, options.encoding, span), name, spelling)


def is_delimited(path: Path) -> bool:
    return path.suffix.lower() not in NOT_DELIMITED


def _read_object(source: Any, name: str, spelling: Spelling) -> Sheet:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return records.from_polars(source.lazy().collect(), name, spelling)
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return records.from_pandas(source, name, spelling)
    if hasattr(source, "__arrow_c_stream__"):
        with suppress(pl.exceptions.SchemaError):  # A single column is such a stream too.
            return records.from_polars(pl.DataFrame(source), name, spelling)
    if isinstance(source, Iterable) and not isinstance(source, Mapping):
        return records.from_records(source, name, spelling)
    hint = "give a path, a list of dicts, or a pandas, polars or Arrow table"
    raise error(Source(name).span, f"a value of type {type(source).__name__} is not a table", hint)


def _spelling(options: ReadOptions, span: Span) -> Spelling:
    dates = options.dates and options.dates.strip().lower()
    for option, stated, choices in (("dates", dates, ORDERS), ("decimal", options.decimal, MARKS)):
        if stated is not None and stated not in choices:
            raise error(span, f'`{option}` is "{choices[0]}" or "{choices[1]}", not "{stated}"')
    return Spelling(dates, options.decimal)
