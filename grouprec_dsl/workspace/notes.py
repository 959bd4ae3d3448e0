"""The sentences that go with an answer."""

from collections.abc import Iterator, Sequence

import numpy as np

from grouprec_dsl.data.vectors import Rows
from grouprec_dsl.diagnostics import first_of
from grouprec_dsl.names import fold
from grouprec_dsl.workspace.model import Model
from grouprec_dsl.workspace.results import Eligibility, Group, Result

MOST_NAMED = 10


def names(model: Model, rows: Rows) -> str:
    return first_of(model.users.keys(rows[:MOST_NAMED]), len(rows))


def predictions(model: Model) -> Iterator[str]:
    if (scores := model.binding.scores) and scores.rmse is not None:
        yield f"Predicted ratings have a held-out RMSE of {scores.rmse:.3f}; the plain mean has {scores.mean_rmse:.3f}."


def unscored(model: Model) -> Iterator[str]:
    scores, key = model.binding.scores, model.item and model.item.key
    if scores and key and scores.item_keys and fold(key) not in map(fold, scores.item_keys):
        yield f'The table of scores has no row for the item "{key}".'


def shortage(eligibility: Eligibility | None, needed: int) -> Iterator[str]:
    if eligibility is None or eligibility.eligible >= needed:
        return
    if eligibility.users < needed:
        yield f"The group needs {needed:,} of the users, and the table has only {eligibility.users:,}."
        return
    causes = "; ".join(f"{each.count:,} ruled out by `{each.text}`" for each in eligibility.exclusions[:3])
    yield f"{eligibility.eligible:,} of {eligibility.users:,} users are eligible and {needed:,} are needed: {causes}."


def newcomers(model: Model, group: Group, included: Sequence[str]) -> Iterator[str]:
    """Where most of a long list was given, the rest is the news."""
    rows = np.array(group.rows)
    new = rows[~np.isin(rows, model.users.rows_of(included))] if included else rows
    if len(rows) > MOST_NAMED and 0 < len(new) < len(rows) / 2:
        yield f"Added to the {len(rows) - len(new):,} who were included: {names(model, new)}."


def disappointed(result: Result) -> Iterator[str]:
    """What `relax="members"` counts, which is not the number of broken constraints."""
    group = result.groups[0]
    if count := len({verdict.owner for verdict in group.constraints if not (verdict.holds or verdict.soft)}):
        claim = "no group has fewer" if result.proven else "a group with fewer may exist"
        yield f"Members with a broken constraint: {count:,} of {len(group.members):,}; {claim}."
