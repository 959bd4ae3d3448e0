"""What a search may spend, and what it comes back with."""

import math
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Protocol

from grouprec_dsl.data.vectors import Rows


class Cancel(Protocol):
    """Such as a `threading.Event`."""

    def is_set(self) -> bool: ...


@dataclass(frozen=True)
class Budget:
    deadline: float = math.inf
    cancel: Cancel | None = None
    report: Callable[[float | None, float | None], None] | None = None
    """Told the best objective so far and the bound on it."""

    @property
    def seconds_left(self) -> float:
        return 0.0 if self.cancel and self.cancel.is_set() else max(0.0, self.deadline - time.monotonic())

    @property
    def spent(self) -> bool:
        return not self.seconds_left

    def share(self, part: float) -> "Budget":
        return self if part == 1 else replace(self, deadline=time.monotonic() + part * self.seconds_left)


CURRENT_BUDGET = ContextVar("budget", default=Budget())  # noqa: B039 (a budget is immutable)
"""The budget of the running search, for the searches that its closures start."""


class OutOfTimeError(Exception):
    """Unwinds to the search whose budget is spent."""


@dataclass(frozen=True, eq=False)
class Found:
    members: Rows
    values: tuple[float, ...]
    """On each of the problem's goals."""


@dataclass(frozen=True)
class Outcome:
    groups: list[Found]
    """Best first."""
    proven: bool
    """No other group is better; or, if there are none, no group exists."""
    bound: float | None = None
    """On the objective's goal."""
