"""What solving and ranking can be told, and the refusal of what makes no sense."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from numbers import Integral, Real
from typing import Literal, TypeAlias, TypedDict, get_args

from grouprec_dsl.compiler.problem import Relax
from grouprec_dsl.diagnostics import GrcError, Source, error
from grouprec_dsl.solver.outcome import Cancel
from grouprec_dsl.workspace.results import Group, OnProgress

DEFAULT_TIME_LIMIT = 60.0
MethodName: TypeAlias = Literal["exact", "greedy", "brute"]
Counting: TypeAlias = Literal["whole", "weighted"]
CHOICES = {"method": get_args(MethodName), "count": get_args(Counting), "relax": (None, *get_args(Relax))}
WHOLE_NUMBERS = ("top", "overlap", "seed", "jobs")


class SearchOptions(TypedDict, total=False):
    relax: Relax | None
    include: Iterable[str]
    exclude: Iterable[str]
    time_limit: float | None
    """In seconds; None for no limit. In a ranking, for each item."""
    cancel: Cancel | None
    """Once it is set, the search stops and returns the best so far."""


class WhyOptions(SearchOptions, total=False):
    method: MethodName
    count: Counting
    """How greedy counts a value constraint that only some members meet."""
    seed: int
    explain: bool
    """Whether to look for the conflict and its fixes when there is no group. True unless told."""
    on_progress: OnProgress | None


class SolveOptions(WhyOptions, total=False):
    top: int
    overlap: int | None
    on_group: Callable[[Group], None] | None
    """Given each group, in order, as soon as its place in the list is settled."""


class RankOptions(SearchOptions, total=False):
    top: int | None
    overlap: int | None
    """The most members that two listed groups may share. Items are then filled one after another."""
    jobs: int
    scheduler: str | None
    executor: Executor | None
    on_item: Callable[[int, int], None] | None
    """Told how many items are solved or skipped, and how many there are."""


def refusal(option: str, message: str, hint: str | None = None) -> GrcError:
    return error(Source(option).span, message, hint)


def refuse_unknown(options: Mapping[str, object], known: frozenset[str]) -> None:
    if unknown := options.keys() - known:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


def require_whole(option: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise refusal(option, f"{value!r} is not a whole number")


def validate(options: Mapping[str, object], known: frozenset[str], may_be_none: Iterable[str] = ()) -> None:
    refuse_unknown(options, known)
    for name, value in options.items():
        if value is None and name in ("overlap", "time_limit", *may_be_none):
            continue
        if name in CHOICES and value not in CHOICES[name]:
            raise refusal(name, f"{value!r} is not one of {', '.join(filter(None, CHOICES[name]))}")
        if name in WHOLE_NUMBERS:
            require_whole(name, value)
        if name in ("overlap", "time_limit") and not (isinstance(value, Real) and float(value) >= 0):
            raise refusal(name, "this cannot be negative" if isinstance(value, Real) else f"{value!r} is not a number")
