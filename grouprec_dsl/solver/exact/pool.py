"""The eligible users, best first. The search knows a user by their place here, and mostly reads only the head."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grouprec_dsl.compiler.decimals import step_of
from grouprec_dsl.compiler.formulas import Weights
from grouprec_dsl.data.vectors import Floats, Rows

SHORTEST_KEPT = 2048
MOST_BYTES_KEPT = 1 << 28


@dataclass(frozen=True)
class Profile:
    """What holds of some weights over the whole pool, infinities aside."""

    lowest: float
    highest: float
    step: Fraction | None


class Pool:
    def __init__(self, users: Rows, population: int) -> None:
        self.users = users
        self.place_of = np.full(population, -1, np.intp)
        self.place_of[users] = np.arange(len(users))
        self._in_table_order = np.flatnonzero(self.place_of >= 0)
        self._heads: dict[str, NDArray[Any]] = {}
        self._bytes = 0
        self._profiles: dict[str, Profile] = {}

    def __len__(self) -> int:
        return len(self.users)

    def between(self, weights: Weights, start: int, stop: int) -> NDArray[Any]:
        """The weights of the users from one place to another. Each is computed once, while there is room."""
        head = self._heads.get(weights.key, np.zeros(0, np.int8))
        if len(head) < stop:
            more = weights.at(self.users[len(head) : max(SHORTEST_KEPT, 1 << (stop - 1).bit_length())])
            more = more if weights.signs is None else more.astype(np.int8)
            head = np.append(head, more)
            self._bytes += more.nbytes
            if self._bytes > MOST_BYTES_KEPT:
                self._heads, self._bytes = {}, head.nbytes
            self._heads[weights.key] = head
        return head[start:stop]

    def at(self, weights: Weights, places: Rows, stop: int) -> NDArray[Any]:
        """The weights at some places, all before `stop`."""
        head = self._heads.get(weights.key)
        if head is not None and stop <= len(head):
            return head[places]
        return self.between(weights, 0, stop)[places] if stop <= 8 * SHORTEST_KEPT else weights.at(self.users[places])

    def finite(self, weights: Weights) -> Floats:
        values = weights.at(self._in_table_order)
        return values[np.isfinite(values)]

    def profile(self, weights: Weights) -> Profile:
        if weights.signs is not None:
            return Profile(*weights.signs, Fraction(1))
        if weights.key not in self._profiles:
            values = self.finite(weights)
            values = values if len(values) else np.zeros(1)
            self._profiles[weights.key] = Profile(float(values.min()), float(values.max()), step_of(values))
        return self._profiles[weights.key]
