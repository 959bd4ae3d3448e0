"""The short ways in, for apps that embed the language."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np

from grouprec_dsl.compiler.blocks import Compiled
from grouprec_dsl.compiler.closures import Groups
from grouprec_dsl.compiler.references import unknown_key
from grouprec_dsl.compiler.scope import FIRST, Columns, Owners
from grouprec_dsl.diagnostics import Diagnostic, GrcError, Source
from grouprec_dsl.syntax import nodes
from grouprec_dsl.workspace import ranking, solving
from grouprec_dsl.workspace.catalogue import Item
from grouprec_dsl.workspace.model import Model
from grouprec_dsl.workspace.results import Ranking, Result, Verdict
from grouprec_dsl.workspace.workspace import Overrides, Program, Workspace, read_program

if TYPE_CHECKING:
    from grouprec_dsl.data.loading import TableLike

LONGEST_OWN_TEXT = 20_000


class Options(Overrides, solving.SolveOptions, total=False):
    """What `solve` takes."""


class RankOptions(Overrides, ranking.RankOptions, total=False):
    """What `rank` takes."""


@dataclass(frozen=True)
class Holds:
    """The predicate closure of a program: called with a group's keys, says whether it is satisfiable."""

    _model: Model

    def __call__(self, members: Iterable[str]) -> bool:
        rows = self._model.rows_of(members, "group")
        valid = len(rows) > 0 and not np.isin(rows, self._model.bound.invalid).any()
        return valid and bool(self._model.constraints.assess(Groups(rows))[0][0])

    def explain(self, members: Iterable[str]) -> tuple[Verdict, ...]:
        """A verdict for each constraint of the organiser and of the members."""
        return solving.judge(self._model, members).groups[0].constraints


def compile(program: Program, users: "TableLike", **overrides: Unpack[Overrides]) -> Holds:
    return Holds(Workspace.from_text(program, users, **overrides).model())


def split_options(options: Mapping[str, Any]) -> tuple[Overrides, dict[str, Any]]:
    """The options that say what the problem is, and those that say how to solve it."""
    overrides = {name: value for name, value in options.items() if name in Overrides.__optional_keys__}
    return cast(Overrides, overrides), {name: value for name, value in options.items() if name not in overrides}


def solve(program: Program, users: "TableLike", **options: Unpack[Options]) -> Result:
    """The best group, or why there is none."""
    overrides, rest = split_options(options)
    return Workspace.from_text(program, users, **overrides).solve(**rest)


def rank(program: Program, users: "TableLike", **options: Unpack[RankOptions]) -> Ranking:
    """The items, by their best groups."""
    overrides, rest = split_options(options)
    return Workspace.from_text(program, users, **overrides).rank(**rest)


def check(
    program: Program, users: "TableLike | None" = None, *, owner: str | None = None, **overrides: Unpack[Overrides]
) -> list[Diagnostic]:
    """Every error and warning. With `owner`, the text is that user's own, and may hold only constraints."""
    if owner is None:
        return Workspace.from_text(program, users, **overrides).check()
    from grouprec_dsl.compiler.cells import only_constraints

    if isinstance(program, str) and len(program) > LONGEST_OWN_TEXT:
        return [
            Diagnostic(Source("<text>").span, f"a user's own text may have {LONGEST_OWN_TEXT:,} characters at most")
        ]
    workspace, compiled = Workspace.from_text("", users, **overrides), Compiled()
    rows = FIRST if workspace.users is None else workspace.users.rows_of([str(owner)])
    if workspace.users is not None and rows[0] < 0:
        raise unknown_key(str(owner), workspace.users, Source("owner").span)
    item = workspace.chosen_item() or Item(None, Columns(known=False))
    environment = workspace.binding.environment(item).environment
    statements, compiled.diagnostics = read_program(program)
    for statement in statements:
        try:
            (constraint,) = only_constraints(nodes.Program((statement,)))
            compiled.add(constraint, Owners.of(constraint, rows), environment)
        except GrcError as failure:
            compiled.diagnostics += failure.diagnostics
    return sorted(compiled.diagnostics, key=lambda diagnostic: diagnostic.span.start)


load = Workspace.load
