"""Lists every solution of a core that loses little against its bound. Quick where ties are few and the gap small."""

import numpy as np

from grouprec_dsl.data.vectors import Floats, Mask
from grouprec_dsl.solver.exact.core import Core

MOST_TIES = 24
MOST_CELLS = 1 << 22
ROUNDING = 1e-9


def enumerate_core(core: Core, gap: float, effort: int) -> tuple[Mask, Floats] | None:
    """The solutions that lose at most `gap`, with their values, best first. None if that takes too much effort."""
    cost = np.abs(core.reduced)
    order = np.argsort(-cost, kind="stable")
    order = order[cost[order] <= gap + ROUNDING]
    if np.count_nonzero(cost < ROUNDING) > MOST_TIES or len(core.floors) * len(cost) > MOST_CELLS:
        return None
    start = core.reduced > 0
    matrix = np.zeros((len(core.floors), len(cost)))
    matrix[core.entries[:2]] = core.entries[2]
    flips = matrix[:, order] * np.where(start[order], -1, 1)
    cost = cost[order]
    # What the flips from each one on can still add to a row's slack, and take from it.
    rise, fall = (
        np.cumsum(np.pad(pick(flips, 0), ((0, 0), (0, 1)))[:, ::-1], axis=1)[:, ::-1]
        for pick in (np.maximum, np.minimum)
    )
    slack, spent = (matrix @ start - core.floors)[None, :], np.zeros(1)
    trail = []
    for step in range(len(order) + 1):
        alive = (slack >= -rise[:, step] - ROUNDING).all(axis=1)
        alive &= spent + np.maximum(slack + fall[:, step], 0) @ core.duals <= gap + ROUNDING
        kept = np.flatnonzero(alive)
        slack, spent = slack[kept], spent[kept]
        if (effort := effort - slack.size) < 0:
            return None
        flipped = np.flatnonzero(spent + cost[step] <= gap + ROUNDING) if step < len(order) else kept[:0]
        trail.append((kept, flipped))
        if len(flipped):
            slack = np.concatenate([slack, slack[flipped] + flips[:, step]])
            spent = np.concatenate([spent, spent[flipped] + cost[step]])
    solutions, states = np.tile(start, (len(spent), 1)), trail[-1][0]
    for column, (kept, flipped) in zip(order[::-1], trail[-2::-1], strict=True):
        changed = states >= len(kept)
        solutions[:, column] ^= changed
        states[changed] = flipped[states[changed] - len(kept)]
        states = kept[states]
    values = core.base + solutions @ core.gains
    best = np.argsort(-values, kind="stable")
    return solutions[best], values[best]
