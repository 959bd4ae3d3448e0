"""What the API returns: plain, frozen, picklable records."""

import datetime
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from grouprec_dsl.diagnostics import Diagnostic
from grouprec_dsl.workspace import notebook

if TYPE_CHECKING:
    from grouprec_dsl.data.table import Table

Status: TypeAlias = Literal["optimal", "feasible", "broken", "infeasible", "unknown"]
Figure: TypeAlias = int | float | datetime.date | None


def _json(figure: Figure) -> int | float | str | None:
    return figure.isoformat() if isinstance(figure, datetime.date) else figure


@dataclass(frozen=True)
class Verdict:
    """How one group does on one constraint."""

    text: str
    owner: str | None
    """None for the organiser."""
    holds: bool
    file: str
    line: int
    value: Figure = None
    """The aggregate, or the number of members who meet the condition. None where no one number tells."""
    limit: Figure = None
    """What `value` is compared with, if that is one number."""
    soft: bool = False
    passed_over: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By column: the members whom a selector passed over, as their value there is missing."""

    def to_json(self) -> dict[str, Any]:
        plain = {"text": self.text, "owner": self.owner, "holds": self.holds, "value": _json(self.value)}
        extra = {
            "limit": _json(self.limit),
            "soft": self.soft,
            "passed_over": {c: list(k) for c, k in self.passed_over.items()},
        }
        return plain | {"file": self.file, "line": self.line} | extra


@dataclass(frozen=True)
class Group:
    members: tuple[str, ...]
    """Keys, highest score first."""
    objective: Figure
    constraints: tuple[Verdict, ...]
    rows: tuple[int, ...] = field(repr=False)
    """The members' places in the user table."""
    scores: tuple[Figure, ...] = field(repr=False)
    predicted: tuple[str, ...] = ()
    """The members whose score is a predicted rating."""

    @property
    def satisfiable(self) -> bool:
        return all(verdict.holds or verdict.soft for verdict in self.constraints)

    def to_json(self) -> dict[str, Any]:
        return {
            "members": list(self.members),
            "objective": _json(self.objective),
            "constraints": [verdict.to_json() for verdict in self.constraints],
            "scores": [_json(score) for score in self.scores],
            "predicted": list(self.predicted),
        }


@dataclass(frozen=True)
class Culprit:
    """A constraint that is part of a conflict. Many users' equal constraints are one culprit."""

    text: str
    owners: tuple[str, ...]
    """Empty for the organiser."""
    file: str
    line: int

    def to_json(self) -> dict[str, Any]:
        owner = self.owners[0] if self.owners else None
        return {"text": self.text, "owner": owner, "owners": list(self.owners), "file": self.file, "line": self.line}


@dataclass(frozen=True)
class Fix:
    """One change, made for these owners, with which a group was found."""

    text: str
    replacement: str | None
    """None to drop the constraint."""
    owners: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {"text": self.text, "replacement": self.replacement, "owners": list(self.owners)}


@dataclass(frozen=True)
class Exclusion:
    """The users whom a constraint rules out on their own. Each user is counted once, under the widest."""

    text: str
    count: int
    missing: Mapping[str, int] = field(default_factory=dict)
    """By column: how many of them it rules out because their value there is missing."""


@dataclass(frozen=True)
class Eligibility:
    users: int
    eligible: int
    exclusions: tuple[Exclusion, ...]
    """Largest first."""


@dataclass(frozen=True)
class Result:
    status: Status
    groups: tuple[Group, ...] = ()
    bound: Figure = None
    """No group's objective is better, among those that do as well on whatever outranks the objective."""
    conflict: tuple[Culprit, ...] = ()
    conflict_is_minimal: bool = True
    fixes: tuple[Fix, ...] = ()
    proven: bool = False
    """The search ran to its end. This tells a best `broken` group from a merely good one."""
    objective: str | None = None
    """Its statement; None if any satisfiable group is an answer."""
    item: str | None = None
    eligibility: Eligibility | None = None
    skipped: tuple[str, ...] = ()
    """The users left out because their constraints have errors."""
    notes: tuple[str, ...] = ()
    """Sentences for a person: a shortage in plain words, how good the predicted scores are, and the like."""
    warnings: tuple[Diagnostic, ...] = ()
    columns: tuple[str, ...] = ()
    """The names of the columns of `users` that the objective and the constraints read of members."""
    users: "Table | None" = field(default=None, repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        """The shape that `--format json` prints."""
        eligibility = self.eligibility and {
            "users": self.eligibility.users,
            "eligible": self.eligibility.eligible,
            "ruled_out": [
                {"text": e.text, "count": e.count, "missing": dict(e.missing)} for e in self.eligibility.exclusions
            ],
        }
        return {
            "version": 1,
            "status": self.status,
            "bound": _json(self.bound),
            "groups": [group.to_json() for group in self.groups],
            "conflict": [culprit.to_json() for culprit in self.conflict],
            "fixes": [fix.to_json() for fix in self.fixes],
            "conflict_is_minimal": self.conflict_is_minimal,
            "proven": self.proven,
            "item": self.item,
            "key": None if self.users is None else self.users.key_name,
            "eligibility": eligibility,
            "skipped": list(self.skipped),
            "notes": list(self.notes),
        }

    def _repr_html_(self) -> str:
        """How a notebook shows it."""
        tables = []
        for number, group in enumerate(self.groups, 1):
            title = f"Group {number}" + ("" if group.objective is None else f": {group.objective}")
            tables.append(notebook.table(title, ("member", "score"), zip(group.members, group.scores, strict=True)))
            verdicts = [(v.text, v.owner, v.value, "✓" if v.holds else "✗") for v in group.constraints]
            shown = [row for row in verdicts if row[1] is None or row[-1] == "✗"]
            title = "The organiser's constraints, and broken ones"
            tables.append(notebook.table(title, ("constraint", "owner", "value", "holds"), shown))
        conflict = [(culprit.text, len(culprit.owners) or None) for culprit in self.conflict]
        tables.append(notebook.table("Conflict", ("constraint", "owners"), conflict))
        fixes = [(fix.text, fix.replacement or "drop it") for fix in self.fixes]
        tables.append(notebook.table("Fixes", ("constraint", "change"), fixes))
        return "".join([f"<p><b>{self.status}</b></p>", *tables, *map(notebook.paragraph, self.notes)])


@dataclass(frozen=True)
class Why:
    """Why a user is in the best group, or is not."""

    user: str
    chosen: bool
    best: Result
    alternative: Result | None = None
    """The best group without the user if chosen, else with them; or the conflict that stops it.
    None if there is no best group to compare with."""
    cost: Figure = None
    """How much worse the alternative's objective is."""
    leaving: tuple[str, ...] = ()
    joining: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "user": self.user,
            "chosen": self.chosen,
            "cost": _json(self.cost),
            "leaving": list(self.leaving),
            "joining": list(self.joining),
            "best": self.best.to_json(),
            "alternative": self.alternative and self.alternative.to_json(),
        }


@dataclass(frozen=True)
class RankedItem:
    item: str
    result: Result


@dataclass(frozen=True)
class Ranking:
    items: tuple[RankedItem, ...]
    """Best first, ties in the catalogue's order; then the items that have no group."""
    skipped: int = 0
    """How many items were not solved, as they could not make the list."""
    notes: tuple[str, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """The shape that `rank --format json` prints."""
        items = [{"item": entry.item} | entry.result.to_json() for entry in self.items]
        return {"version": 1, "items": items, "skipped": self.skipped, "notes": list(self.notes)}


@dataclass(frozen=True)
class Progress:
    seconds: float
    objective: Figure
    """Of the best group so far."""
    bound: Figure


OnProgress: TypeAlias = Callable[[Progress], None]
