"""Shrinks a set of constraints that cannot hold together until each is needed."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Part = TypeVar("Part")


def minimal_conflict(parts: Sequence[Part], contradict: Callable[[list[Part]], bool]) -> list[Part]:
    """Junker's QuickXplain: all `parts` contradict; of the conflicts among them, one of early parts is preferred.

    `contradict` may say False where it does not know. The result then still contradicts, but may not be minimal.
    """

    def needed(given: list[Part], candidates: list[Part], grown: bool) -> list[Part]:
        if grown and contradict(given):
            return []
        if len(candidates) <= 1:
            return candidates
        early, late = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        of_late = needed(given + early, late, True)
        return needed(given + of_late, early, bool(of_late)) + of_late

    return needed([], list(parts), True)
