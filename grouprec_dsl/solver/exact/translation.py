"""Formulas to demands on shared measures. Thousands of constraints come down to a few dozen of those."""

from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import cache

from grouprec_dsl.compiler import formulas
from grouprec_dsl.compiler.closures import SubsetSearch, predicate
from grouprec_dsl.compiler.decimals import common_step
from grouprec_dsl.compiler.formulas import Formula, Statistic, Terms
from grouprec_dsl.solver.exact import measures
from grouprec_dsl.solver.exact.measures import GROUP, Demand, Measure
from grouprec_dsl.solver.exact.pool import Pool

ONE = Fraction(1)


class Translator:
    def __init__(self, pool: Pool, sizes: range) -> None:
        self.pool = pool
        self.size = sizes[0] if len(sizes) == 1 else None
        self.measures: list[Measure] = []
        self.layers = 1
        self._known: dict[Hashable, Measure] = {}
        self.impossible = Demand(self._intern(formulas.NEVER, lambda: measures.Either(pool, GROUP, [])), ONE)

    def demands(self, formula: Formula, has_subset: SubsetSearch | None = None, layer: int = GROUP) -> list[Demand]:
        """Floors that all hold exactly when the formula does."""
        return self._demands(formulas.at_size(formula, self.size), layer, has_subset)

    def _intern(self, key: Hashable, make: Callable[[], Measure]) -> Measure:
        if (measure := self._known.get(key)) is None:
            measure = self._known[key] = make()
            measure.number = len(self.measures)
            self.measures.append(measure)
        return measure

    def _demands(self, formula: Formula, layer: int, has_subset: SubsetSearch | None) -> list[Demand]:
        pool = self.pool
        match formula:
            case formulas.All(parts):
                return [demand for part in parts for demand in self._demands(part, layer, has_subset)]
            case formulas.AnyOf(parts):

                def either() -> Measure:
                    return measures.Either(pool, layer, [self._demands(part, layer, has_subset) for part in parts])

                return [Demand(self._intern((formula, layer), either), ONE)] if parts else [self.impossible]
            case formulas.Chosen(user, wanted):
                if (place := int(pool.place_of[user])) < 0:
                    return [self.impossible] if wanted else []
                return [self.named(place, wanted)]
            case formulas.Linear(total, strict) if not any(isinstance(s, formulas.Mean) for s, _ in total.terms):
                measure, unit = self.measure(total.terms, layer)
                return [Demand(measure, -total.constant / unit, strict)]

        def opaque() -> Measure:
            sized = isinstance(formula, formulas.Some) and not formula.share
            witness = cache(lambda: self._witness(formula)) if sized else None
            return measures.Opaque(pool, layer, predicate(formula, has_subset), witness)

        return [Demand(self._intern(formula, opaque), ONE)]

    def _witness(self, some: Formula) -> list[Demand]:
        assert isinstance(some, formulas.Some)
        layer, self.layers = self.layers, self.layers + 1
        inside = self._demands(formulas.all_of([formulas.nobody(~some.eligible), some.formula]), layer, None)
        return [*self.sized(range(int(some.count), int(some.count) + 1), layer), *inside]

    def sized(self, sizes: range, layer: int = GROUP) -> list[Demand]:
        size, _ = self.measure(((formulas.SIZE, ONE),), layer)
        assert size.opposite is not None
        return [Demand(size, Fraction(sizes[0])), Demand(size.opposite, Fraction(-sizes[-1]))]

    def named(self, place: int, wanted: bool) -> Demand:
        inside, outside = self._pair(place, lambda sign: measures.Named(self.pool, GROUP, place, sign))
        return Demand(inside, ONE) if wanted else Demand(outside, Fraction(0))

    def _pair(self, key: Hashable, make: Callable[[int], Measure]) -> tuple[Measure, Measure]:
        plus, minus = self._intern((key, 1), lambda: make(1)), self._intern((key, -1), lambda: make(-1))
        plus.opposite, minus.opposite = minus, plus
        return plus, minus

    def measure(self, terms: Terms, layer: int = GROUP) -> tuple[Measure, Fraction]:
        """The terms as a positive multiple of a measure."""
        if len(terms) == 1:
            return self._of_statistic(terms[0][0], terms[0][1] > 0, layer), abs(terms[0][1])
        unit = common_step(*(coefficient for _, coefficient in terms)) or ONE
        terms = tuple((statistic, coefficient / unit) for statistic, coefficient in terms)
        if all(isinstance(statistic, formulas.Sum) for statistic, _ in terms):
            return self._summed(terms, layer), unit
        return self._intern((terms, layer), lambda: self.mixed(terms, layer)), unit

    def mixed(self, terms: Terms, layer: int = GROUP) -> measures.Mixed:
        summed = self._summed(tuple(term for term in terms if isinstance(term[0], formulas.Sum)), layer)
        parts = [(self._of_statistic(s, c > 0, layer), abs(c)) for s, c in terms if not isinstance(s, formulas.Sum)]
        lumps = [(part, factor) for part, factor in parts if isinstance(part, measures.Lumpy)]
        assert len(lumps) == len(parts), "top sums stand alone, and means are gone"
        return measures.Mixed(self.pool, layer, summed, lumps)

    def _summed(self, terms: Terms, layer: int) -> measures.Summed:
        weights = formulas.combined((s.weights, c) for s, c in terms if isinstance(s, formulas.Sum))
        summed = self._of_statistic(formulas.Sum(weights), True, layer)
        assert isinstance(summed, measures.Summed)
        return summed

    def _of_statistic(self, statistic: Statistic, positive: bool, layer: int) -> Measure:
        pool = self.pool

        def signed(sign: int) -> Measure:
            match statistic:
                case formulas.Max(weights):
                    return measures.Extreme(pool, layer, weights, sign)
                case formulas.Distinct(labels):
                    return (measures.Variety if sign > 0 else measures.Uniformity)(pool, layer, labels)
                case formulas.Top(weights, count):
                    return measures.TopSum(pool, layer, weights, count)
                case formulas.Least(weights, labels):
                    return measures.Scarcest(pool, layer, labels, weights)
                case formulas.Sum(weights) | formulas.Mean(weights):
                    return measures.Summed(pool, layer, weights if sign > 0 else -weights)

        if isinstance(statistic, formulas.Top | formulas.Least):  # the language only ever asks for more of these
            return self._intern((statistic, layer), lambda: signed(1))
        return self._pair((statistic, layer), signed)[not positive]
