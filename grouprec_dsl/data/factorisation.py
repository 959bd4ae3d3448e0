"""Biases and matrix factorisation, fitted by variational Bayes.

Each bias and factor has a normal belief, updated one coordinate at a time. The noise and each coordinate's prior are
learnt too, so there is nothing to tune: a factor that the ratings do not support shrinks to nothing.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from grouprec_dsl.data.vectors import Floats, Rows

Singles: TypeAlias = NDArray[np.float32]

_SWEEPS = 30
_FIXED_SWEEPS = 4
_NEGLIGIBLE = 1e-5


@dataclass(frozen=True)
class Observed:
    """Some cells of a matrix of raters by items."""

    raters: Rows
    items: Rows
    values: Floats
    shape: tuple[int, int]

    def take(self, places: Rows) -> "Observed":
        return Observed(self.raters[places], self.items[places], self.values[places], self.shape)


@dataclass(frozen=True)
class Factors:
    """A rater's coordinates are (bias, 1, factors…) and an item's (1, bias, factors…), one coordinate a row."""

    mean: float
    scale: float
    raters: Singles
    items: Singles

    def predict(self, raters: Rows | slice, items: Rows | int) -> Floats:
        products = sum(ours[raters] * theirs[items] for ours, theirs in zip(self.raters, self.items, strict=True))
        return self.mean + self.scale * np.asarray(products, np.float64)


def fit(observed: Observed, rank: int) -> Factors:
    """Rank 0 gives the biases alone."""
    mean, scale = float(observed.values.mean()), float(observed.values.std()) or 1.0
    raters = _Side(observed.raters, observed.items, observed.shape[0], rank, constant=1)
    items = _Side(observed.items, observed.raters, observed.shape[1], rank, constant=0)
    random = np.random.default_rng(0)
    items.means[2:, items.rated] = random.normal(0, 0.1, (rank, len(items.rated)))
    residuals = ((observed.values - mean) / scale).astype(np.float32)
    noise, live = 0.3, np.arange(rank + 2)
    for sweep in range(_SWEEPS):
        raters.update(items, residuals, noise, live)
        doubt = items.update(raters, residuals, noise, live)
        # Priors learnt from the random start would shrink every factor before it had found a pattern.
        if sweep >= _FIXED_SWEEPS:
            noise = max((float(np.square(residuals).sum()) + doubt) / len(residuals), 1e-4)
            raters.learn_priors()
            items.learn_priors()
            live = live[(live < 2) | (raters.strength(live) * items.strength(live) > _NEGLIGIBLE**2)]
    return Factors(mean, scale, raters.means[live], items.means[live])


class _Side:
    """The beliefs about the raters, or about the items."""

    def __init__(self, own: Rows, other: Rows, size: int, rank: int, constant: int) -> None:
        self.order = np.argsort(own, kind="stable")
        self.other = other[self.order]
        self.rated, self.starts, self.counts = np.unique(own[self.order], return_index=True, return_counts=True)
        self.constant = constant
        self.means = np.zeros((rank + 2, size), np.float32)
        self.means[constant] = 1
        self.variances = np.zeros_like(self.means)
        self.priors = np.full(rank + 2, 0.15, np.float32)

    def update(self, other: "_Side", residuals: Singles, noise: float, live: Rows) -> float:
        """Refits each coordinate. Returns what the beliefs' variances add to the expected squared error."""
        errors, doubt = residuals[self.order], 0.0
        for coordinate in live[live != self.constant]:
            theirs = other.means[coordinate].take(self.other)
            squares = self._sums(theirs * theirs)
            spread = self._sums(other.variances[coordinate].take(self.other))
            old = self.means[coordinate, self.rated]
            precision = squares + spread + noise / self.priors[coordinate]
            new, variance = (self._sums(errors * theirs) + old * squares) / precision, noise / precision
            errors -= np.repeat(new - old, self.counts) * theirs
            self.means[coordinate, self.rated], self.variances[coordinate, self.rated] = new, variance
            doubt += float((variance * (squares + spread) + new * new * spread).sum())
        residuals[self.order] = errors
        return doubt + float(other.variances[self.constant].take(self.other).sum())

    def learn_priors(self) -> None:
        self.priors = (np.square(self.means) + self.variances).sum(axis=1) / np.float32(len(self.rated))

    def strength(self, coordinates: Rows) -> Singles:
        return np.asarray(np.square(self.means[coordinates]).sum(axis=1) / len(self.rated))

    def _sums(self, terms: Singles) -> Singles:
        return np.add.reduceat(terms, self.starts)
