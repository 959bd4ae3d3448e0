"""Scores from ratings: the rating where there is one, and a prediction elsewhere."""

import math
from functools import cached_property

import numpy as np

from grouprec_dsl.data.factorisation import Observed, fit
from grouprec_dsl.data.scores import ItemScores, ListedScores
from grouprec_dsl.data.table import Table
from grouprec_dsl.data.vectors import Floats, Rows
from grouprec_dsl.diagnostics import Source, error

_RANK = 12
_TASTES = 32
_FEWEST_HELD_OUT = 5
_MOST_HELD_OUT = 20_000


class Ratings:
    """A model fitted to a table of ratings, those of raters who are not users included.

    `rmse` and `mean_rmse` are the errors of the model and of the plain mean on ratings that neither was fitted to.
    They are None if there are too few ratings to hold some out.
    """

    def __init__(self, table: Table, users: Table, items: Table | None = None) -> None:
        self._known = known = ListedScores(table, users, items, "rating")
        if not len(known.values):
            raise error(Source(table.name).span, "there are no ratings here to learn from")
        self.item_keys, self.warnings = known.item_keys, known.warnings
        # The last item stands for any that nobody has rated.
        shape = max(len(users), int(known.raters.max()) + 1), int(known.items.max()) + 2
        self._observed = Observed(known.raters, known.items, known.values, shape)
        self._lowest, self._highest = float(known.values.min()), float(known.values.max())
        self.rmse: float | None = None
        self.mean_rmse: float | None = None
        self._factors = fit(self._observed, self._choose_rank())

    def for_item(self, key: str | None) -> ItemScores:
        known = self._known.for_item(key).values
        predictions = self._on_scale(self._factors.predict(slice(len(known)), self._known.item_number(key)))
        return ItemScores(np.where(np.isnan(known), predictions, known), np.isnan(known))

    def similarity(self, rows: Rows, owners: Rows) -> Floats:
        """The likeness of two users' tastes, from -1 to 1, or NaN if either has rated nothing. It broadcasts."""
        cosines = np.einsum("...k,...k->...", self._tastes[rows], self._tastes[owners])
        return np.asarray(cosines.round(9))  # Unrelated tastes are exactly 0, and so fail `similarity > 0`.

    def _choose_rank(self) -> int:
        """Factors are used only if they beat the biases alone on held-out ratings. Notes the errors."""
        count = len(self._observed.values)
        held_out = min(count // 5, _MOST_HELD_OUT)
        if held_out < _FEWEST_HELD_OUT:
            return 0
        order = np.random.default_rng(0).permutation(count)
        test, train = self._observed.take(order[:held_out]), self._observed.take(np.sort(order[held_out:]))
        errors = {
            rank: _rmse(self._on_scale(fit(train, rank).predict(test.raters, test.items)) - test.values)
            for rank in (0, _RANK)
        }
        self.rmse, self.mean_rmse = min(errors.values()), _rmse(test.values - train.values.mean())
        return min(errors, key=errors.__getitem__)

    def _on_scale(self, predictions: Floats) -> Floats:
        """More digits would claim a precision that is not there, and would slow the proof of the best group."""
        decimals = 3 - math.floor(math.log10(self._highest - self._lowest or 1))
        return predictions.round(decimals).clip(self._lowest, self._highest)

    @cached_property
    def _tastes(self) -> Floats:
        """Each user's likes and dislikes as a unit vector, along the directions in which raters differ most."""
        raters, items, values = self._observed.raters, self._observed.items, self._observed.values
        rater_count, item_count = self._observed.shape
        counts = np.bincount(raters, minlength=rater_count)
        # One imagined average rating lets someone who gave a single, high one count as liking that item.
        usual = (np.bincount(raters, values, rater_count) + values.mean()) / (counts + 1)
        likes = (values - usual[raters]).round(12)

        def times(vectors: Floats, sources: Rows, targets: Rows, size: int) -> Floats:
            return np.array([np.bincount(targets, likes * vector[sources], size) for vector in vectors], np.float64)

        directions = np.random.default_rng(0).normal(size=(min(_TASTES, item_count), item_count))
        for _ in range(4):
            spread = times(times(directions, items, raters, rater_count), raters, items, item_count)
            directions = np.linalg.qr(spread.T).Q.T.astype(np.float64)
        tastes = times(directions, items, raters, rater_count).T[: self._known.user_count]
        lengths = np.linalg.norm(tastes, axis=1, keepdims=True)
        lengths[lengths == 0] = 1
        lengths[counts[: len(tastes)] == 0] = np.nan
        return np.ascontiguousarray(tastes / lengths)


def _rmse(errors: Floats) -> float:
    return math.sqrt(np.square(errors).mean())
