"""The short ways in, for apps that embed the language."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np

from grouprec_dsl.compiler.closures import Groups
from grouprec_dsl.diagnostics import Diagnostic
from grouprec_dsl.workspace import options, solving
from grouprec_dsl.workspace.model import Model
from grouprec_dsl.workspace.results import Ranking, Result, Verdict
from grouprec_dsl.workspace.workspace import Overrides, Program, Workspace

if TYPE_CHECKING:
    from grouprec_dsl.data.loading import TableLike


class Options(Overrides, options.SolveOptions, total=False):
    """What `solve` takes."""


class RankOptions(Overrides, options.RankOptions, total=False):
    """What `rank` takes."""


@dataclass(frozen=True)
class Holds:
    """The predicate closure of a program: called with a group's keys, says whether it is satisfiable."""

    _workspace: Workspace = field(repr=False)
    _model: Model = field(repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return _holds, (self._workspace,)  # Closures do not pickle, so they are made again.

    def __call__(self, members: Iterable[str]) -> bool:
        rows = self._model.rows_of(members, "group")
        valid = len(rows) > 0 and not np.isin(rows, self._model.bound.invalid).any()
        return valid and bool(self._model.constraints.assess(Groups(rows))[0][0])

    def explain(self, members: Iterable[str]) -> tuple[Verdict, ...]:
        """A verdict for each constraint of the organiser and of the members."""
        return solving.judge(self._model, members).groups[0].constraints


def _holds(workspace: Workspace) -> Holds:
    return Holds(workspace, workspace.model())


def compile(program: Program, users: "TableLike", **overrides: Unpack[Overrides]) -> Holds:
    return _holds(Workspace.from_text(program, users, **overrides))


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
    return Workspace.from_text("", users, **overrides).check_own(program, owner)


load = Workspace.load
