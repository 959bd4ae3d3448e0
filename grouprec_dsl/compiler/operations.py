"""What the operators mean, on vectors. A vector of one value stands for that value in every row."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grouprec_dsl.compiler.decimals import surplus, tidy
from grouprec_dsl.data.vectors import FALSE, TRUE, UNKNOWN, Floats, Kind, Lists, Mask, Rows, Scalars, Vector, texts
from grouprec_dsl.names import fold

ORDERINGS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
MISSING = {Kind.NUMBER: np.nan, Kind.DATE: np.nan, Kind.TEXT: np.int32(-1), Kind.YES_NO: UNKNOWN}


def truth(holds: Mask, unknown: Mask | None = None) -> Scalars:
    data = holds.view(np.int8) * TRUE
    if unknown is not None and unknown.any():
        data = np.where(unknown, UNKNOWN, data)
    return Scalars(Kind.YES_NO, data)


def negation(condition: Scalars) -> Scalars:
    return Scalars(Kind.YES_NO, TRUE - condition.data)


def spread(vector: Vector, count: int) -> Vector:
    return vector if len(vector) == count else vector.take(np.zeros(count, np.intp))


def compare(left: Vector, comparator: str, right: Vector, computed: bool) -> Scalars:
    """`computed` says that rounding may have touched a number."""
    if comparator == "!=":
        return negation(compare(left, "=", right, computed))
    if isinstance(left, Lists):
        return _some_element(left, right, lambda element, other: compare(element, comparator, other, computed))
    if isinstance(right, Lists):
        if comparator == "=" and len(right) == 1 and not computed:
            return _among(left, right)
        return _some_element(right, left, lambda element, other: compare(other, comparator, element, computed))
    if comparator == "contains":
        pairs, places = _distinct_pairs(left, right)
        holds = np.array([pair is not None and fold(pair[1]) in fold(pair[0]) for pair in pairs], bool)[places]
    elif left.kind is Kind.TEXT:
        holds = np.equal(*_comparable_codes(left, right))
    elif computed and left.kind is Kind.NUMBER:
        holds = ORDERINGS[comparator](surplus([left.data, -right.data]), 0)
    else:
        holds = ORDERINGS[comparator](left.data, right.data)
    return truth(holds, _either(left.missing, right.missing))


def _either(left: Mask, right: Mask) -> Mask:
    # NumPy is slow to broadcast a single boolean.
    return left if len(right) == 1 and not right[0] else left | right


def _some_element(lists: Lists, other: Vector, test: Callable[[Scalars, Vector], Scalars]) -> Scalars:
    count = len(other) if len(lists) == 1 else len(lists)
    lists = lists.take(np.zeros(count, np.intp)) if len(lists) != count else lists
    rows, elements = lists.explode()
    result = np.where(lists.missing | other.missing, UNKNOWN, FALSE)
    np.maximum.at(result, rows, test(elements, other if len(other) == 1 else other.take(rows)).data)
    return Scalars(Kind.YES_NO, result)


def _among(values: Scalars, options: Lists) -> Scalars:
    elements = options.explode()[1]
    mine, theirs = _comparable_codes(values, elements) if values.kind is Kind.TEXT else (values.data, elements.data)
    found = np.isin(mine, theirs[~elements.missing])
    return truth(found, values.missing | options.missing | (~found & elements.missing.any()))


def _comparable_codes(left: Scalars, right: Scalars) -> tuple[NDArray[Any], NDArray[Any]]:
    """The codes of both in the larger vocabulary; a word that it lacks gets a code that equals nothing."""
    if left.vocabulary is right.vocabulary:
        return left.data, right.data
    if len(left.vocabulary.words) < len(right.vocabulary.words):
        return _comparable_codes(right, left)[::-1]
    words, code_of = right.vocabulary.words, left.vocabulary.code_of
    if len(right) < len(words):
        codes = [code_of.get(fold(words[code]), -2) for code in right.data.tolist()]
        return left.data, np.array(codes, np.int32)
    return left.data, np.array([*(code_of.get(fold(word), -2) for word in words), -2], np.int32)[right.data]


def _distinct(codes: NDArray[Any], count: int) -> tuple[list[int], Rows]:
    """The distinct codes, all below `count`, and each row's place among them."""
    if count <= len(codes):
        return list(range(count)), codes
    distinct, places = np.unique(codes, return_inverse=True)
    return distinct.tolist(), places


def _distinct_pairs(left: Scalars, right: Scalars) -> tuple[list[tuple[str, str] | None], Rows]:
    firsts, seconds = left.vocabulary.words, right.vocabulary.words
    width = len(seconds) + 1
    codes, places = _distinct((left.data.astype(np.int64) + 1) * width + right.data + 1, (len(firsts) + 1) * width)
    pairs = (divmod(code, width) for code in codes)
    return [(firsts[first - 1], seconds[second - 1]) if first and second else None for first, second in pairs], places


def join(left: Scalars, right: Scalars) -> Scalars:
    pairs, places = _distinct_pairs(left, right)
    return texts(pair and pair[0] + pair[1] for pair in pairs).take(places)


def split(text: Scalars, separator: str) -> Lists:
    words = text.vocabulary.words
    codes, places = _distinct(text.data + 1, len(words) + 1)
    parts = [[p for part in words[code - 1].split(separator) if (p := part.strip())] if code else [] for code in codes]
    lengths = np.array([len(each) for each in parts], np.intp)
    return Lists(texts(part for each in parts for part in each), np.cumsum(lengths) - lengths, lengths).take(places)


def calculate(left: Floats, sign: str, right: Floats) -> Floats:
    if sign in "+-":
        return tidy(left + right if sign == "+" else left - right, np.maximum(np.abs(left), np.abs(right)))
    with np.errstate(over="ignore"):
        result = left * right if sign == "*" else left / np.where(right == 0, np.nan, right)
    return tidy(result, np.abs(result))


def concatenate(vectors: Sequence[Scalars]) -> Scalars:
    kind = vectors[0].kind
    if kind is not Kind.TEXT:
        return Scalars(kind, np.concatenate([vector.data for vector in vectors]))
    words: list[str | None] = []
    places = []
    for vector in vectors:
        codes, place = _distinct(vector.data + 1, len(vector.vocabulary.words) + 1)
        places.append(place + len(words))
        words += [vector.vocabulary.words[code - 1] if code else None for code in codes]
    return texts(words).take(np.concatenate(places))


def list_of(elements: Sequence[Scalars], kind: Kind) -> Lists:
    (count,) = np.broadcast_shapes((1,), *(element.data.shape for element in elements))
    parts = [element.take(np.arange(count) % len(element)) for element in elements] if count else []
    by_row = np.arange(len(parts) * count).reshape(len(parts), count).T.ravel()
    joined = concatenate(parts or [nothing(kind)]).take(by_row)
    return Lists(joined, np.arange(count) * len(elements), np.full(count, len(elements)))


def choose(condition: Scalars, then: Scalars, otherwise: Scalars) -> Scalars:
    def place(vector: Scalars) -> Rows:
        return np.arange(len(vector))

    places = np.where(condition.data == TRUE, 1 + place(then), 1 + len(then) + place(otherwise))
    return concatenate([nothing(then.kind), then, otherwise]).take(np.where(condition.missing, 0, places))


def nothing(kind: Kind) -> Scalars:
    return Scalars(kind, np.array([MISSING[kind]]))
