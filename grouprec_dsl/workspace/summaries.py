"""A column at a glance."""

from dataclasses import replace

import numpy as np

from grouprec_dsl.compiler.scope import Columns
from grouprec_dsl.data.vectors import Kind, Lists, Rows, Scalars, Vector, plain
from grouprec_dsl.diagnostics import GrcError
from grouprec_dsl.workspace.findings import Summary

BARS = 8


def summarise_column(columns: Columns, name: str) -> Summary:
    try:
        vector = columns.vector(name)
    except GrcError as failure:
        return Summary(name, fault=failure.diagnostics[0])
    return Summary(name) if vector is None else summarise(name, vector)


def summarise(name: str, vector: Vector) -> Summary:
    values, counts = tally(vector)
    summary = Summary(name, vector.kind, isinstance(vector, Lists), int(vector.missing.sum()), len(values))
    if not len(values):
        return summary
    if vector.kind in (Kind.TEXT, Kind.YES_NO):
        commonest = tuple((values.value(place), count) for place, count in enumerate(counts[:BARS].tolist()))
        histogram = tuple(count for _, count in commonest) if counts[0] > 1 else ()
        return replace(summary, commonest=commonest, histogram=histogram)
    low, high = float(values.data.min()), float(values.data.max())
    steps = min(BARS, len(values))
    bars = np.minimum((values.data - low) / (high - low or 1) * steps, steps - 1).astype(np.intp)
    histogram = tuple(np.bincount(bars, counts, steps).astype(np.intp).tolist())
    return replace(summary, low=plain(low, vector.kind), high=plain(high, vector.kind), histogram=histogram)


def tally(vector: Vector) -> tuple[Scalars, Rows]:
    """The distinct values that are there, commonest first, and how often each occurs."""
    scalars = vector.explode()[1] if isinstance(vector, Lists) else vector
    distinct, counts = np.unique(scalars.data[~scalars.missing], return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return replace(scalars, data=distinct[order]), counts[order]
