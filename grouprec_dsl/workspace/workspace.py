"""A program with its data: the one object that the commands, the REPL and embedding apps work with."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypedDict, Unpack

from grouprec_dsl.compiler.scope import FIRST, Columns
from grouprec_dsl.data.text import read_text
from grouprec_dsl.diagnostics import Diagnostic, GrcError, Source, Span, error
from grouprec_dsl.names import column_name
from grouprec_dsl.syntax import nodes
from grouprec_dsl.syntax.parser import parse_recovering
from grouprec_dsl.workspace import queries, ranking, reach, saving, solving, why
from grouprec_dsl.workspace.binding import Binding
from grouprec_dsl.workspace.catalogue import Catalogue, Item
from grouprec_dsl.workspace.findings import Finding, Matches, Outlook, Summary
from grouprec_dsl.workspace.model import Model, build_model
from grouprec_dsl.workspace.options import RankOptions, SolveOptions, WhyOptions, refuse_unknown, require_whole
from grouprec_dsl.workspace.results import Ranking, Result, Why
from grouprec_dsl.workspace.setup import SetUp, overridden
from grouprec_dsl.workspace.sources import Sources, path_of
from grouprec_dsl.workspace.suggestions import Suggestions
from grouprec_dsl.workspace.summaries import summarise_column

if TYPE_CHECKING:
    from grouprec_dsl.data.loading import TableLike
    from grouprec_dsl.data.scores import Scores
    from grouprec_dsl.data.table import Table

Program: TypeAlias = str | Source | nodes.Program | nodes.Statement


class Overrides(TypedDict, total=False):
    """What the caller gives in place of set-up statements."""

    items: "TableLike | None"
    scores: "TableLike | None"
    ratings: "TableLike | None"
    item: str | Mapping[str, Any] | None
    """A key of the catalogue, or the attributes of an item."""
    k: int | None
    skip_invalid: bool


def read_program(program: Program) -> tuple[list[nodes.Statement], list[Diagnostic]]:
    """The statements that parse, and the errors of those that do not."""
    if not isinstance(program, str | Source | nodes.Node):
        hint = "to read a file, use load()" if isinstance(program, PathLike) else "give a text or an AST"
        raise error(Source("program").span, f"a value of type {type(program).__name__} is not a program", hint)
    is_statement = isinstance(program, nodes.Program | nodes.Statement)
    if isinstance(program, nodes.Node) and not (is_statement and all(node.span.text for node in program.walk())):
        program = str(program)  # built by hand: the parser validates it and gives it spans
    if isinstance(program, nodes.Node):
        return list(program.statements) if isinstance(program, nodes.Program) else [program], []
    tree, errors = parse_recovering(Source("<text>", program) if isinstance(program, str) else program)
    return list(tree.statements), errors


@dataclass(frozen=True, eq=False)
class Workspace:
    """Immutable, and safe to share between threads. Files are read, and statements checked, on first use."""

    statements: tuple[nodes.Statement, ...] = ()
    sources: Sources = field(default_factory=Sources, repr=False)
    item: str | Mapping[str, Any] | None = None
    skip_invalid: bool = False
    paths: tuple[Path, ...] = ()
    """The .grc files that it was loaded from."""
    syntax_errors: tuple[Diagnostic, ...] = ()
    _earlier: Binding | None = field(default=None, repr=False)

    @classmethod
    def from_text(cls, program: Program, users: "TableLike | None" = None, **overrides: Unpack[Overrides]) -> Self:
        """Reads no file that the text names."""
        return cls._of([program], (), users, overrides, follows_paths=False)

    @classmethod
    def load(
        cls,
        *files: str | PathLike[str] | Source,
        users: "TableLike | None" = None,
        extra: Iterable[Program] = (),
        **overrides: Unpack[Overrides],
    ) -> Self:
        """Follows the paths in the files. A `Source` stands for an unsaved file; `extra` overrides the files."""
        sources = [file if isinstance(file, Source) else read_text(Path(file)) for file in files]
        workspace = cls._of(sources, extra, users, overrides, follows_paths=True)
        return replace(workspace, paths=tuple(Path(file) for file in files if not isinstance(file, Source)))

    @classmethod
    def _of(
        cls,
        programs: Iterable[Program],
        extra: Iterable[Program],
        users: "TableLike | None",
        overrides: Overrides,
        follows_paths: bool,
    ) -> Self:
        refuse_unknown(overrides, Overrides.__optional_keys__)
        tables = {role: overrides.get(role) for role in ("items", "scores", "ratings")}
        given: dict[str, Any] = {
            role: table for role, table in (tables | {"users": users}).items() if table is not None
        }
        if "scores" in given and "ratings" in given:
            raise error(Source("ratings").span, "scores and ratings are both given", "keep one source of scores")
        first, later = [read_program(program) for program in programs], [read_program(program) for program in extra]
        statements = overridden((s for each, _ in first for s in each), (s for each, _ in later for s in each))
        errors = [diagnostic for _, each in first + later for diagnostic in each]
        if (k := overrides.get("k")) is not None:
            require_whole("k", k)  # It is written into a statement, where a text could bring others with it.
            choose = SetUp.of(statements).choose
            size, wrong = read_program(
                Source("k", f"choose {k} users" + (f" for {choose.item}" if choose and choose.item else ""))
            )
            statements, errors = overridden(statements, size), errors + wrong
        sources, skip = Sources(given, follows_paths), overrides.get("skip_invalid", False)
        item: Any = overrides.get("item")
        item = dict(item) if hasattr(item, "keys") else item  # a row of pandas or sqlite3 is no Mapping
        return cls(tuple(statements), sources, item, skip, syntax_errors=tuple(errors))

    def adding(self, program: Program) -> Self:
        """With more statements; a set-up statement replaces the one that it repeats."""
        statements, errors = read_program(program)
        if errors:
            raise GrcError(*errors)
        stated = SetUp.of(statements)
        sources = self.sources.without({*stated.tables, *(["scores"] if "score" in stated.lets else [])})
        item = None if any(isinstance(s, nodes.Choose) and s.item for s in statements) else self.item
        return replace(self.with_statements(overridden(self.statements, statements)), sources=sources, item=item)

    def with_statements(self, statements: Iterable[nodes.Statement]) -> Self:
        """The same data under other statements. What has been read or compiled is not done again."""
        return replace(self, statements=tuple(statements), _earlier=self.__dict__.get("binding", self._earlier))

    def __getstate__(self) -> dict[str, Any]:
        # Closures do not pickle; the statements and the tables do.
        return {name: getattr(self, name) for name in self.__dataclass_fields__} | {"_earlier": None}

    @cached_property
    def setup(self) -> SetUp:
        return SetUp.of(self.statements)

    @cached_property
    def users(self) -> "Table | None":
        return self.sources.table("users", self.setup.tables.get("users"))

    @cached_property
    def scores(self) -> "Scores | None":
        return None if self.users is None else self.sources.scores(self.setup.tables, self.users)

    @cached_property
    def catalogue(self) -> Catalogue:
        table = self.sources.table("items", self.setup.tables.get("items"))
        return Catalogue(self.setup.items, table, self.scores.item_keys if self.scores else ())

    @cached_property
    def binding(self) -> Binding:
        lets = {name: let for name, let in self.setup.lets.items() if not (name == "score" and self.scores)}
        binding = Binding(self.users, lets, self.scores, self.setup.constraints_from, self.skip_invalid)
        return self._earlier if self._earlier and self._earlier.serves(binding) else binding

    @property
    def files(self) -> list[Path]:
        """Every file that it reads."""
        named = [path for table in self.setup.tables.values() for path in (table.path, *table.side_tables)]
        given = [Path(table) for table in self.sources.given.values() if isinstance(table, str | PathLike)]
        return [*self.paths, *map(path_of, named), *given]

    def chosen_item(self) -> Item | None:
        """The item that is named, or the only one. None if there is none, or a choice."""
        if isinstance(self.item, Mapping):
            from grouprec_dsl.data.loading import load_table

            table = load_table([self.item], "items")
            return Item(table.keys([0])[0] if table.key_name else None, Columns(table, row=0))
        if self.item is not None:
            return self.catalogue.item(str(self.item), Source("item").span)
        if (choose := self.setup.choose) and choose.item:
            return self.catalogue.item(choose.item.value, choose.item.span)
        keys = self.catalogue.keys
        return self.catalogue.item(keys[0], nodes.NOWHERE) if len(keys) == 1 else None

    def check(self) -> list[Diagnostic]:
        """Every error and warning, against the data if there is any."""
        return list(self._checked[0])

    def check_own(self, program: Program, owner: str) -> list[Diagnostic]:
        """Every error and warning in a text that is meant to be this user's own constraints."""
        from grouprec_dsl.workspace.own_text import check_own_text

        source = program if isinstance(program, Source) else Source("<text>", str(program or ""))
        rows = FIRST if self.users is None else self._unconstrained.rows_of([owner], "owner")
        return check_own_text(source, rows, self.binding.environment(self._sample_item).environment)

    @cached_property
    def _sample_item(self) -> Item | None:
        """What to check against. With a choice of items, the first stands for all; without data, any item does."""
        keys = self.catalogue.keys
        chosen = self.chosen_item() or (self.catalogue.item(keys[0], nodes.NOWHERE) if keys else None)
        return chosen if chosen or self.users is not None else Item(None, Columns(known=False))

    @cached_property
    def _checked(self) -> tuple[list[Diagnostic], Model]:
        diagnostics = [*self.syntax_errors, *self.setup.errors]
        item: Item | None = Item(None, Columns(known=False))
        binding = Binding(None, self.setup.lets, None, None, False)
        try:
            for role, statement in self.setup.tables.items():
                self.sources.refuse_paths(role, statement)
            binding = self.binding
            for source in (binding.users, self.catalogue.table, binding.scores):
                diagnostics += () if source is None else source.warnings
            item = self._sample_item
        except GrcError as failure:
            diagnostics += failure.diagnostics
        model = build_model(self.setup, binding, item)
        order = {name: place for place, name in enumerate(dict.fromkeys(s.span.file for s in self.statements))}
        diagnostics = list(dict.fromkeys([*diagnostics, *model.diagnostics]))
        diagnostics.sort(key=lambda each: (order.get(each.span.file, len(order)), each.span.line))
        return diagnostics, model

    def model(self, item: str | None = None) -> Model:
        """The checked program, bound to the chosen item or to the one with this key. Raises its errors."""
        diagnostics, model = self._checked
        _raise_errors(diagnostics)
        self._require_users()
        if item is not None:
            model = build_model(self.setup, self.binding, self.catalogue.item(item, Source("item").span))
            _raise_errors(model.diagnostics)
        elif model.uses_item and self.catalogue.keys and self.chosen_item() is None:
            hint = f'name one, as in: choose 8 users for "{self.catalogue.keys[0]}"; or rank them all'
            raise error(self._start, f"there are {len(self.catalogue.keys):,} items, and none is chosen", hint)
        elif self.chosen_item() is None:
            model = replace(model, item=None)
        return replace(model, diagnostics=diagnostics, start=self._start)

    def _require_users(self) -> None:
        if self.users is None:
            raise error(self._start, "there are no users to choose from", 'add a line such as: users from "users.csv"')

    @property
    def _start(self) -> Span:
        return Source(self.statements[0].span.file if self.statements else "<text>").span

    def solve(self, **options: Unpack[SolveOptions]) -> Result:
        """The best group, or why there is none."""
        return solving.solve(self.model(), **options)

    def test(self, members: Iterable[str]) -> Result:
        """Judges a given group, constraint by constraint."""
        return solving.judge(self.model(), members)

    def why(self, user: str, **options: Unpack[WhyOptions]) -> Why:
        """Why a user is in the best group, or is not."""
        return why.why(self.model(), user, **options)

    def rank(self, **options: Unpack[RankOptions]) -> Ranking:
        """The catalogue's items, by their best groups."""
        _raise_errors(self.check())
        if not self.catalogue.keys:
            raise error(self._start, "there are no items to rank", 'add a line such as: items from "items.csv"')
        return ranking.rank(self, self.catalogue.keys, **options)

    @cached_property
    def _unconstrained(self) -> Model:
        """The users and the item alone, for questions about the data."""
        self._require_users()
        item = self.chosen_item() or (Item(None, Columns(known=False)) if self.catalogue.keys else None)
        bound = self.binding.environment(item)
        _raise_errors(bound.compiled.diagnostics)
        return Model(self.setup, self.binding, bound, item, None, [])

    def count(self, condition: queries.Question) -> int:
        """How many users meet a per-user condition."""
        return queries.count(self._unconstrained, condition)

    def matching(self, condition: queries.Question | None = None, limit: int = queries.SAMPLE) -> Matches:
        """The count, and the first few of those users."""
        return queries.matching(self._unconstrained, condition, limit)

    def evaluate(self, expression: queries.Question, group: Sequence[str] = (), seconds: float = 1) -> list[Finding]:
        """A per-user value over all users; or an aggregate, on the group and at the extremes found in `seconds`."""
        return list(queries.evaluate(self._unconstrained, expression, group, seconds))

    def probe(self, statement: nodes.Statement, group: Sequence[str] = (), seconds: float = 1) -> Iterator[Finding]:
        """What one of its statements means for these users, and for the group. The quickest findings come first."""
        return queries.probe(self._unconstrained, statement, group, seconds)

    def outlook(self, seconds: float = 1) -> Outlook | None:
        """Whether any group meets the hard constraints. None if that depends on an item, and none is chosen."""
        if self._checked[1].uses_item and self.chosen_item() is None and self.catalogue.keys:
            return None
        return reach.outlook(self.model(), seconds)

    def cell_errors(self) -> list[Diagnostic]:
        """Those of its errors that are in the users' own constraints. They stop a solve, but no question."""
        name = self._checked[1].binding.constraints_column
        errors = (each for each in self.check() if each.severity == "error")
        return [each for each in errors if column_name(each.span.source.header or "") == name]

    def columns(self) -> list[Summary]:
        """A summary of each of the users' columns, derived ones included."""
        users = self._unconstrained.bound.environment.users
        return [summarise_column(users, name) for name in users.names]

    @cached_property
    def suggestions(self) -> Suggestions:
        """Names and values to complete a word with, from whatever data could be read."""
        environment = self._checked[1].bound.environment
        return Suggestions(environment, self.catalogue.keys if environment.item and environment.item.known else ())

    def as_file(self, target: Path) -> str:
        """The text of a .grc file at `target` that states the same problem, overrides included."""
        return saving.standalone_text(self.statements, self.sources, self.item, target)


def _raise_errors(diagnostics: Iterable[Diagnostic]) -> None:
    if errors := [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]:
        raise GrcError(*errors)
