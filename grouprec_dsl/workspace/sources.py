"""The tables of a workspace: handed over by the caller, or read from the files that its statements name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from grouprec_dsl.diagnostics import error
from grouprec_dsl.syntax import nodes

if TYPE_CHECKING:
    from grouprec_dsl.data.keys import Role
    from grouprec_dsl.data.loading import TableLike
    from grouprec_dsl.data.scores import Scores
    from grouprec_dsl.data.table import Table


def path_of(path: nodes.Text) -> Path:
    """A statement's paths are relative to its file."""
    return Path(path.span.file).parent / Path(path.value).expanduser()


@dataclass(frozen=True)
class Sources:
    given: Mapping[str, "TableLike"] = field(default_factory=dict)
    """By role. These override the statements' files."""
    follows_paths: bool = False
    _tables: dict[tuple[str, nodes.TableFrom | None, str], "Table"] = field(default_factory=dict)
    _scores: dict[tuple["Table", "Table", "Table | None"], "Scores"] = field(default_factory=dict)

    def __getstate__(self) -> dict[str, object]:
        # A table stands for what it was read from, which may be a cursor, and would double the size.
        loaded = {role: table for (role, _, _), table in self._tables.items() if role in self.given}
        return vars(self) | {"given": {**self.given, **loaded}}

    def refuse_paths(self, role: str, statement: nodes.TableFrom | None) -> None:
        if statement is not None and not self.follows_paths:
            raise error(
                statement.span, "this text may not read files", f"pass the {role} as an argument, or use load()"
            )

    def table(self, role: "Role", statement: nodes.TableFrom | None) -> "Table | None":
        self.refuse_paths(role, statement)
        key = (role, statement, statement.span.file if statement else "")
        if key not in self._tables:
            if role in self.given:
                self._tables[key] = _load(self.given[role], role, statement, overriding=True)
            elif statement is not None:
                self._tables[key] = _load(path_of(statement.path), role, statement, overriding=False)
        return self._tables.get(key)

    def scores(self, statements: Mapping[str, nodes.TableFrom], users: "Table") -> "Scores | None":
        from grouprec_dsl.data.ratings import Ratings
        from grouprec_dsl.data.scores import listed_scores

        role: Role = "ratings" if "ratings" in (self.given if self.gives_scores else statements) else "scores"
        if (table := self.table(role, statements.get(role))) is None:
            return None
        tables = table, users, self.table("items", statements.get("items"))
        if tables not in self._scores:
            self._scores[tables] = Ratings(*tables) if role == "ratings" else listed_scores(*tables)
        return self._scores[tables]

    @property
    def gives_scores(self) -> bool:
        return "scores" in self.given or "ratings" in self.given

    def without(self, roles: set[str]) -> "Sources":
        """For statements that name these tables anew: their files are read afresh."""
        roles |= {"scores", "ratings"} if roles & {"scores", "ratings"} else set()
        if not roles:
            return self
        given = {role: table for role, table in self.given.items() if role not in roles}
        kept = {key: table for key, table in self._tables.items() if key[0] not in roles}
        return Sources(given, self.follows_paths, kept, self._scores)


def _load(source: "TableLike", role: "Role", statement: nodes.TableFrom | None, overriding: bool) -> "Table":
    from grouprec_dsl.data.loading import ReadOptions, load_table

    if statement is None:
        return load_table(source, role)
    # A sheet and an encoding describe one file; the rest describe the data, wherever it comes from.
    sheet, encoding = (None, None) if overriding else (statement.sheet, statement.encoding)
    options = ReadOptions(
        sheet=sheet.value if sheet else None,
        encoding=encoding.value if encoding else None,
        dates=statement.dates.value if statement.dates else None,
        decimal=statement.decimal.value if statement.decimal else None,
        key=statement.key.name if statement.key else None,
        side_tables=tuple(map(path_of, statement.side_tables)),
    )
    return load_table(source, role, options, None if overriding else statement.path.span)
