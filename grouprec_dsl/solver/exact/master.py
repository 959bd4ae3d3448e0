"""The LP of a space: which users, witnesses and labels have columns so far, and which measures have rows."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import frexp, ldexp

import numpy as np

from grouprec_dsl.compiler.closures import NOBODY
from grouprec_dsl.compiler.formulas import INDICATOR, Weights
from grouprec_dsl.data.vectors import Floats, Mask, Rows
from grouprec_dsl.solver.exact.lp import LinearProgram
from grouprec_dsl.solver.exact.measures import GROUP, Cut, Measure, Uniformity, Variety
from grouprec_dsl.solver.exact.pool import Profile
from grouprec_dsl.solver.exact.space import Space


def unit_scale(magnitude: float) -> float:
    """A power of two that brings the magnitude to about 1, and so loses no digits."""
    return ldexp(1.0, -frexp(magnitude)[1] + 1) if magnitude else 1.0


@dataclass(frozen=True)
class Row:
    """A row over the users of a layer. The LP has its weights times `scale`."""

    number: int
    layer: int
    weights: Weights
    profile: Profile
    scale: float


class Master:
    def __init__(self, space: Space) -> None:
        self.pool, self.ledger = space.pool, space.ledger
        self.lp = LinearProgram()
        self.places = NOBODY
        """The users who have columns: one in each layer."""
        self.index_of = np.full(len(self.pool), -1, np.intp)
        self.columns: dict[int, Rows] = {GROUP: NOBODY}
        self.rows: dict[int, Row] = {}
        self.cuts: dict[Measure, dict[str, tuple[Row, float]]] = defaultdict(dict)
        self.links: tuple[Rows, Floats] = NOBODY, np.zeros(0)
        """The rows that tie one column to another, and their floors. They hold at every node."""
        self.needs = np.zeros((3, 0), np.intp)
        """A column, another without which it cannot be 1, and the row that says so."""
        self._row_of: dict[tuple[str, int], Row] = {}
        self._labels: dict[Uniformity, tuple[int, Rows]] = {}
        self._covered: dict[Variety, Rows] = {}
        self._shunned_by: dict[int, list[int]] = defaultdict(list)

    def admit(self, places: Iterable[int]) -> None:
        """Gives users columns, and with them those whom they will not go without."""
        new: dict[int, None] = {}
        pending = list(places)
        while pending := [place for place in dict.fromkeys(pending) if self.index_of[place] < 0 and place not in new]:
            new |= dict.fromkeys(pending)
            self.ledger.meet(np.array(pending))
            pending = [other for place in pending for other, wanted in self.ledger.links.get(place, ()) if wanted]
        if not new:
            return
        added = np.array(list(new))
        indices = np.arange(len(self.places), len(self.places) + len(added))
        self.index_of[added], self.places = indices, np.append(self.places, added)
        for layer in self.columns:
            self._extend(layer, indices)
        for measure in self._labels:
            self._tie_labels(measure, indices)
        self._tie_companions(list(new))

    def _extend(self, layer: int, indices: Rows) -> None:
        places, rows = self.places[indices], [row for row in self.rows.values() if row.layer == layer]
        matrix = self._matrix(rows, places)
        which, columns = np.nonzero(matrix)
        numbers = np.array([row.number for row in rows], np.intp)
        added = self.lp.add_columns(len(places), numbers[which], columns, matrix[which, columns])
        self.columns[layer] = np.append(self.columns.get(layer, NOBODY), added)
        if layer != GROUP:
            self._tie(added, self.columns[GROUP][indices], np.ones(len(added), bool))

    def _matrix(self, rows: list[Row], places: Rows) -> Floats:
        stop = int(places.max(initial=0)) + 1
        matrix = np.array([self.pool.at(row.weights, places, stop) for row in rows], float).reshape(
            len(rows), len(places)
        )
        return np.asarray(matrix * np.array([row.scale for row in rows])[:, None])

    def _tie(self, owners: Rows, others: Rows, wanted: Mask) -> None:
        """Each owner's column is 1 only if the other's is 1, or, if not wanted, 0."""
        count, same = len(owners), owners == others
        if count:
            signs = np.where(wanted, 1.0, -1.0)
            values = np.append(signs * same - 1, signs * ~same)
            rows, columns = np.tile(np.arange(count), 2), np.append(owners, others)
            added = self.lp.add_rows(count, rows[values != 0], columns[values != 0], values[values != 0])
            self.needs = np.hstack([self.needs, np.array([owners, others, added])[:, wanted & ~same]])
            self.links = np.append(self.links[0], added), np.append(self.links[1], np.where(wanted, 0.0, -1.0))

    def _tie_companions(self, new: list[int]) -> None:
        ties = [(owner, place, False) for place in new for owner in self._shunned_by.pop(place, ())]
        for owner in new:
            for other, wanted in self.ledger.links.get(owner, ()):
                if self.index_of[other] >= 0:
                    ties.append((owner, other, wanted))
                else:
                    self._shunned_by[other].append(owner)
        if ties:
            table, column = np.array(ties, np.intp), self.columns[GROUP]
            self._tie(column[self.index_of[table[:, 0]]], column[self.index_of[table[:, 1]]], table[:, 2] > 0)

    def _open(self, layer: int) -> None:
        if layer not in self.columns:
            self._extend(layer, np.arange(len(self.places)))

    def rows_for(self, layer: int, parts: list[tuple[Weights, Profile]]) -> list[Row]:
        new = {
            weights.key: (weights, profile) for weights, profile in parts if (weights.key, layer) not in self._row_of
        }
        if new:
            self._open(layer)
            rows = [
                Row(number, layer, weights, profile, unit_scale(max(-profile.lowest, profile.highest)))
                for number, (weights, profile) in enumerate(new.values(), len(self.lp.floors))
            ]
            matrix = self._matrix(rows, self.places)
            which, columns = np.nonzero(matrix)
            self.lp.add_rows(len(rows), which, self.columns[layer][columns], matrix[which, columns])
            for row in rows:
                self.rows[row.number] = self._row_of[row.weights.key, layer] = row
        return [self._row_of[weights.key, layer] for weights, _ in parts]

    def row(self, weights: Weights, layer: int) -> Row:
        return (
            self._row_of.get((weights.key, layer)) or self.rows_for(layer, [(weights, self.pool.profile(weights))])[0]
        )

    def add_cuts(self, measure: Measure, cuts: Iterable[Cut]) -> bool:
        """Whether any is new."""
        new = [cut for cut in cuts if cut.weights.key not in self.cuts[measure]]
        rows = self.rows_for(measure.layer, [(cut.weights, cut.profile) for cut in new])
        self.cuts[measure] |= {cut.weights.key: (row, cut.offset) for cut, row in zip(new, rows, strict=True)}
        return bool(new)

    def cover(self, measure: Variety) -> bool:
        """Gives each label in the LP a column that is 0 unless a member has it. False if none is new.

        Cuts alone would take a round for each set of labels that a solution can crowd into.
        """
        column_of = self._covered.setdefault(measure, np.full(measure.labels.count, -1))
        codes = measure.labels.at(self.pool.users[self.places])[1]
        if not len(new := np.unique(codes[column_of[codes] < 0])) and self.cuts[measure]:
            return False
        # These rows hold more than their weights, so their keys must be no other row's.
        name, covered = f"cover{measure.number}:", column_of >= 0
        covered[new] = True
        cut = measure.cut(covered)
        having = [Weights(f"{name}{label}", measure.of(label), INDICATOR) for label in new.tolist()]
        rest = replace(cut.weights, key=name + cut.weights.key)
        parts = [*((each, self.pool.profile(each)) for each in having), (rest, cut.profile)]
        *rows, total = self.rows_for(measure.layer, parts)
        numbers = np.array([row.number for row in rows], np.intp)
        column_of[new] = self.lp.add_columns(len(new), numbers, np.arange(len(new)), -np.ones(len(new)))
        self.lp.add_to_row(total.number, column_of[covered], total.scale)
        self.links = np.append(self.links[0], numbers), np.append(self.links[1], np.zeros(len(new)))
        self.cuts[measure] = {rest.key: (total, 0.0)}
        return True

    def label_row(self, measure: Uniformity) -> int:
        """The row that has -1 for each label's column."""
        if measure not in self._labels:
            self._open(measure.layer)
            (number,) = self.lp.add_rows(1, NOBODY, NOBODY, np.zeros(0)).tolist()
            self._labels[measure] = number, np.full(measure.labels.count, -1)
            self._tie_labels(measure, np.arange(len(self.places)))
        return self._labels[measure][0]

    def label_columns(self, measure: Uniformity, codes: Rows) -> Rows:
        row, column_of = self._labels[measure]
        new = np.unique(codes[column_of[codes] < 0])
        column_of[new] = self.lp.add_columns(len(new), np.full(len(new), row), np.arange(len(new)), -np.ones(len(new)))
        return column_of[codes]

    def _tie_labels(self, measure: Uniformity, indices: Rows) -> None:
        which, codes = measure.labels.at(self.pool.users[self.places[indices]])
        labels = self.label_columns(measure, codes)
        self._tie(self.columns[measure.layer][indices[which]], labels, np.ones(len(codes), bool))
