"""How large an input may be."""

from grouprec_dsl.diagnostics import Source, error

MAX_BYTES = 1_000_000_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000
MAX_CELL_LENGTH = 1_000_000


def check_limit(where: Source, count: int, limit: int, things: str) -> None:
    if count > limit:
        raise error(where.span, f"there are {count:,} {things}, and the limit is {limit:,}")


def check_shape(name: str, rows: int, columns: int) -> None:
    check_limit(Source(name), rows, MAX_ROWS, "rows")
    check_limit(Source(name), columns, MAX_COLUMNS, "columns")
    check_limit(Source(name), rows * columns, MAX_CELLS, "cells")
