"""GROUPREC_CASES sets how many seeds each property gets, and GROUPREC_FIRST_SEED where they start."""

import os
import warnings

import pytest

FIRST_SEED = int(os.environ.get("GROUPREC_FIRST_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("GROUPREC_CASES", "30")))
CRAMPED = {
    "relaxation.SMALLEST_BATCH": 1,
    "finishing.FIRST_WIDTH": 2,
    "finishing.WIDEST_ENUMERATED": 3,
    "stages.MOST_TIES": 2,
}


@pytest.fixture(params=SEEDS)
def seed(request, monkeypatch):
    """Odd seeds make the search treat a few users as it does thousands: priced in, cut to cores, split on counts."""
    if request.param % 2:
        for name, value in CRAMPED.items():
            monkeypatch.setattr(f"grouprec_dsl.solver.exact.{name}", value)
    with warnings.catch_warnings(action="error"):
        yield request.param
