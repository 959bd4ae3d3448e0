"""A file that is being edited: checked again after each change, while its tables are read only when they change."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from grouprec_dsl.diagnostics import Diagnostic, GrcError, Source, Span, error
from grouprec_dsl.syntax import nodes
from grouprec_dsl.workspace.sources import Sources, path_of
from grouprec_dsl.workspace.workspace import Workspace

if TYPE_CHECKING:
    from grouprec_dsl.data.keys import Role
    from grouprec_dsl.data.table import Table


@dataclass(frozen=True)
class _DraftSources(Sources):
    """Remembers a faulty table as well as a sound one, since finding the fault took as long."""

    _faults: dict[nodes.TableFrom, tuple[Diagnostic, ...]] = field(default_factory=dict)

    def table(self, role: "Role", statement: nodes.TableFrom | None) -> "Table | None":
        if statement is None:
            return None
        if statement not in self._faults:
            try:
                _refuse_streams(statement)
                return super().table(role, statement)
            except GrcError as failure:
                self._faults[statement] = failure.diagnostics
        span = statement.path.span
        raise GrcError(*(replace(d, span=span) if d.span.file == span.file else d for d in self._faults[statement]))


@dataclass(frozen=True)
class Draft:
    workspace: Workspace
    source: Source
    _stamp: object
    """Differs once the file names other data, or its data has been written to."""

    @classmethod
    def of(cls, source: Source, earlier: "Draft | None" = None) -> "Draft":
        workspace = Workspace.load(source)
        stamp = workspace.setup.tables, [_written(path) for path in workspace.files]
        sources = earlier.workspace.sources if earlier and earlier._stamp == stamp else _DraftSources({}, True)
        return cls(replace(workspace, sources=sources), source, stamp)

    def check(self) -> list[Diagnostic]:
        """Every error and warning, placed in this file. One in a table goes to the path that names the table."""
        return [each if each.span.file == self.source.name else self._moved(each) for each in self.workspace.check()]

    def _moved(self, diagnostic: Diagnostic) -> Diagnostic:
        paths = [path for table in self.workspace.setup.tables.values() for path in _paths(table)]
        named = [path for path in paths if diagnostic.span.file.startswith(str(path_of(path)))] or paths
        span = named[0].span if named else Span(self.source, 0, 0)
        return replace(diagnostic, span=span, message=f"{diagnostic.span}: {diagnostic.message}")


def _paths(statement: nodes.TableFrom) -> list[nodes.Text]:
    return [statement.path, *statement.side_tables]


def _written(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


def _refuse_streams(statement: nodes.TableFrom) -> None:
    """Merely opening a file in an editor must not wait on a pipe, or drain it."""
    for path in _paths(statement):
        if _written(file := path_of(path)) and not file.is_file():
            raise error(path.span, f'"{file}" is not a regular file, so the editor does not read it')
