"""Sources that hold values rather than text: dicts, JSON, Parquet and data frames."""

import datetime
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from grouprec_dsl.data.columns import Cells, Column, ListCells, Sheet
from grouprec_dsl.data.kinds import Spelling
from grouprec_dsl.data.limits import MAX_ROWS, check_limit, check_shape
from grouprec_dsl.data.strings import PADDING
from grouprec_dsl.data.text import with_line_feeds
from grouprec_dsl.data.vectors import Rows
from grouprec_dsl.diagnostics import Source, Span, error
from grouprec_dsl.names import column_name

_LISTS = (list, tuple, set, frozenset, np.ndarray)
_RECORDS_HINT = 'give a list of records, such as [{"id": "ann", "age": 34}, …]'


def _record(pairs: list[tuple[str, object]]) -> dict[str, object]:
    record = dict(pairs)
    if len(record) < len(pairs):
        ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f'one record has "{name}" twice')
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_record)


def parse_json(source: Source, start: int = 0, end: int | None = None) -> Any:
    try:
        return _DECODER.decode(source.text[start:end])
    except json.JSONDecodeError as cause:
        span = Span(source, start + cause.pos, start + cause.pos + 1)
        hint = (
            "if each line is a record, end the file's name in .jsonl" if cause.msg == "Extra data" and not end else None
        )
        raise error(span, f"this is not valid JSON: {cause.msg.lower()}", hint) from None
    except (ValueError, RecursionError) as cause:
        raise error(Source(source.name).span, f"this JSON cannot be read: {cause}") from None


def read_json(text: str, name: str, spelling: Spelling) -> Sheet:
    """A list of records, which may be the one list in an outer object."""
    records = parse_json(Source(name, text))
    if isinstance(records, dict):
        tables = [value for value in records.values() if isinstance(value, list) and value and type(value[0]) is dict]
        records = tables[0] if len(tables) == 1 else None
    if not isinstance(records, list):
        raise error(Source(name).span, "this JSON is not a table", _RECORDS_HINT)
    return from_records(records, name, spelling)


def read_json_lines(text: str, name: str, spelling: Spelling) -> Sheet:
    source, start = Source(name, with_line_feeds(text)), 0
    records, numbers = [], []
    for number, line in enumerate(source.text.split("\n"), 1):
        if line.strip():
            records.append(parse_json(source, start, start + len(line)))
            numbers.append(number)
        start += len(line) + 1
    return from_records(records, name, spelling, np.array(numbers, np.intp))


def read_parquet(content: bytes, name: str, spelling: Spelling) -> Sheet:
    try:
        frame = pl.scan_parquet(content)
        check_shape(name, frame.select(pl.len()).collect().item(), len(frame.collect_schema()))
        return from_polars(frame.collect(), name, spelling)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as cause:
        raise error(Source(name).span, f"this is not a readable Parquet file: {cause}") from None


def from_records(rows: Iterable[Any], name: str, spelling: Spelling, numbers: Rows | None = None) -> Sheet:
    records: list[Mapping[object, object]] = []
    for row in rows:
        if not hasattr(row, "keys"):
            where = Source(name, row=len(records) + 1 if numbers is None else int(numbers[len(records)]))
            raise error(where.span, "this is not a record with named values", _RECORDS_HINT)
        records.append(row if isinstance(row, dict) else dict(row))
        if len(records) > MAX_ROWS:
            check_limit(Source(name), len(records), MAX_ROWS, "rows or more")
    fields = dict.fromkeys(field for record in records for field in record)
    check_shape(name, len(records), len(fields))
    columns: list[tuple[str, list[object]]] = []
    known: dict[str, list[object]] = {}
    for field in fields:
        values = [record.get(field) for record in records]
        earlier = known.setdefault(column_name(str(field)), values)
        # `Age` in some records and `age` in the others are one column.
        if earlier is not values and all(old is None or new is None for old, new in zip(earlier, values, strict=True)):
            earlier[:] = [new if old is None else old for old, new in zip(earlier, values, strict=True)]
        else:
            columns.append((str(field), values))
    numbers = np.arange(1, len(records) + 1) if numbers is None else numbers
    return Sheet(name, [_from_values(name, header, values, numbers, spelling) for header, values in columns])


def from_polars(frame: pl.DataFrame, name: str, spelling: Spelling) -> Sheet:
    check_shape(name, *frame.shape)
    numbers = np.arange(1, len(frame) + 1)
    return Sheet(name, [_from_series(name, series.name, series, numbers, spelling) for series in frame])


def from_pandas(frame: Any, name: str, spelling: Spelling) -> Sheet:
    """Goes column by column, since polars would need pyarrow and would refuse a column of mixed types."""
    check_shape(name, *frame.shape)
    if named := [level for level in frame.index.names if level is not None and level not in frame.columns]:
        frame = frame.reset_index(named)
    numbers = np.arange(1, len(frame) + 1)
    columns = [
        _from_series(name, str(header), pl.Series(series.to_numpy(copy=True)), numbers, spelling)
        if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biuf"
        else _from_values(
            name, str(header), series.astype(object).where(series.notna(), None).tolist(), numbers, spelling
        )
        for header, series in frame.items()
    ]
    return Sheet(name, columns)


def spell(values: Sequence[object], spelling: Spelling) -> pl.Series:
    """Values as text that reads back as the same values."""
    mark = spelling.decimal or "."
    return pl.Series([value if type(value) is str else _spell(value, mark) for value in values], dtype=pl.String)


def _spell(value: object, mark: str) -> str | None:
    match value:
        case None:
            return None
        case bool() | np.bool_():
            return "true" if value else "false"
        case int() | str():
            return str(value)
        case float() | np.floating():
            return None if value != value else str(value).removesuffix(".0").replace(".", mark)
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")
        case dict() | list():
            return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
        case _:
            return str(value).replace(".", mark) if isinstance(value, Decimal) else str(value)


def _from_values(name: str, header: str, values: list[Any], numbers: Rows, spelling: Spelling) -> Column:
    types = set(map(type, values)) - {type(None)}
    lengths = None
    if any(issubclass(kind, _LISTS) for kind in types):
        lists = [None if value is None else _as_list(value) for value in values]
        lengths = np.array([-1 if elements is None else len(elements) for elements in lists], np.intp)
        values = [element for elements in lists for element in elements or ()]
        numbers = np.repeat(numbers, np.maximum(lengths, 0))
    try:
        text = spell(values, spelling)
    except ValueError as cause:
        raise error(Source(name, header=header).span, f"this column holds a value that is not text: {cause}") from None
    cells = Cells(name, header.strip(PADDING), text, numbers, spelling, None if types <= {str} else values)
    return cells if lengths is None else ListCells(cells, lengths)


def _as_list(value: Any) -> list[object]:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return list(value) if isinstance(value, _LISTS) else [value]


def _from_series(name: str, header: str, series: pl.Series, numbers: Rows, spelling: Spelling) -> Column:
    dtype = series.dtype
    if dtype.is_float():
        series = series.fill_nan(None)
        text = series.cast(pl.String).str.strip_suffix(".0")
    elif dtype.is_numeric() or dtype in (pl.String, pl.Boolean, pl.Date, pl.Datetime, pl.Categorical, pl.Enum):
        text = series.cast(pl.String)
    else:
        return _from_values(name, header, series.to_list(), numbers, spelling)
    if dtype.is_numeric():
        spelling = replace(spelling, decimal=".")
    return Cells(name, header.strip(PADDING), text, numbers, spelling, series)
