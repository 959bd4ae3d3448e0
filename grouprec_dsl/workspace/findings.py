"""What questions about the data come back with: plain, frozen records."""

from dataclasses import dataclass
from typing import TypeAlias

from grouprec_dsl.data.vectors import Kind, Value
from grouprec_dsl.diagnostics import Diagnostic
from grouprec_dsl.workspace.results import Figure, Verdict


@dataclass(frozen=True)
class Matches:
    """The users of whom a condition is true."""

    condition: str | None
    """None for all users."""
    count: int
    users: int
    unknown: int
    """How many users it is neither true nor false of, as a value is missing."""
    headers: tuple[str, ...]
    """The key, then the columns that the condition names, then the rest."""
    sample: tuple[tuple[object, ...], ...]
    """The first few who meet it."""


@dataclass(frozen=True)
class Summary:
    """How a column, or any per-user value, is spread over the users."""

    name: str
    kind: Kind | None = None
    """None if the column cannot be read; `fault` says why."""
    is_list: bool = False
    missing: int = 0
    distinct: int = 0
    low: Figure = None
    high: Figure = None
    histogram: tuple[int, ...] = ()
    """How many values lie in each equal step from `low` to `high`; without those, how many have each top value."""
    commonest: tuple[tuple[Value, int], ...] = ()
    fault: Diagnostic | None = None


@dataclass(frozen=True)
class Constant:
    """A value that is the same for every user and group."""

    text: str
    value: Value


@dataclass(frozen=True)
class Reach:
    """The least and the most that an aggregate comes to, over all groups of these sizes, whatever the constraints."""

    sizes: range
    selected: bool
    """Whether the members are drawn only from those who meet the per-user parts of the constraint."""
    low: Figure
    high: Figure
    """Both are values of actual groups; None if no group with a known value was found."""
    proven: bool
    """False if time ran out, so that the true range may be wider."""


@dataclass(frozen=True)
class AggregateValue:
    """What an aggregate comes to."""

    text: str
    overall: Figure
    """Over all users."""
    reach: Reach | None
    """None without a size, or if the aggregate cannot be an objective."""


@dataclass(frozen=True)
class GroupValue:
    """What an aggregate comes to for the given group."""

    text: str
    value: Figure


@dataclass(frozen=True)
class Judgement:
    """How the given group does on one statement: a verdict for each copy that binds it."""

    verdicts: tuple[Verdict, ...]


Finding: TypeAlias = Matches | Summary | Constant | AggregateValue | GroupValue | Judgement | Diagnostic


@dataclass(frozen=True)
class Outlook:
    """Whether any group meets all the hard constraints."""

    satisfiable: bool | None
    """None if time ran out."""
    sized: bool
    """False if no size is stated, so that any size was allowed."""
    eligible: int
    users: int
