"""A workspace as the text of one .grc file that stands alone."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any, cast

from grouprec_dsl.diagnostics import Source, error
from grouprec_dsl.syntax import nodes
from grouprec_dsl.syntax.formatter import format_source
from grouprec_dsl.workspace.setup import SetUp, overridden
from grouprec_dsl.workspace.sources import Sources, path_of


def standalone_text(
    statements: Iterable[nodes.Statement], sources: Sources, item: str | Mapping[str, Any] | None, target: Path
) -> str:
    """Each statement keeps the comments that stand above it, within it and beside it."""
    setup, where = SetUp.of(statements), Source(str(target))
    stated: list[nodes.Statement] = [_given(role, table, setup, where) for role, table in sources.given.items()]
    if item is not None:
        if not isinstance(item, str) or setup.choose is None:
            hint = 'state both, as in: choose 8 users for "key"'
            raise error(where.span, "a file names its item by key, and together with the size", hint)
        stated.append(replace(setup.choose, item=nodes.Text(item)))
    ordered = sorted(overridden(statements, stated), key=lambda each: not isinstance(each, nodes.TableFrom))
    lines = []
    for statement in ordered:
        if isinstance(statement, nodes.TableFrom):
            text = str(_moved(statement, target.parent))
        else:
            text = str(statement) if statement in stated else statement.span.text
        lines += _commented(statement, text)
    return format_source(replace(where, text="\n".join(lines)))


def _given(role: str, table: object, setup: SetUp, where: Source) -> nodes.TableFrom:
    if not isinstance(table, str | os.PathLike):
        raise error(where.span, f"the {role} did not come from a file, so no statement can name them")
    path = nodes.Text(str(Path(table).absolute()))
    if role in setup.tables:
        return replace(setup.tables[role], path=path, sheet=None, encoding=None)
    return nodes.TableFrom(cast(Any, role), path)


def _moved(statement: nodes.TableFrom, folder: Path) -> nodes.TableFrom:
    def relative(path: nodes.Text) -> nodes.Text:
        # Only the folders are resolved: a link's own name tells the kind of file.
        file = path_of(path)
        return nodes.Text(Path(os.path.relpath(file.parent.resolve() / file.name, folder.resolve())).as_posix())

    return replace(statement, path=relative(statement.path), side_tables=tuple(map(relative, statement.side_tables)))


def _commented(statement: nodes.Statement, text: str) -> list[str]:
    span = statement.span
    *earlier, before = span.source.text[: span.start].split("\n")
    above = [] if before.strip() else list(takewhile(lambda line: line.strip()[:1] in ("", "#"), reversed(earlier)))
    beside = re.compile(r"[ \t;]*#.*").match(span.source.text, span.end)
    return [*reversed(above), text + (beside[0] if beside else "")]
