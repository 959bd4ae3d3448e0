"""What a result says to a person, whether in a terminal, a workbook or a page."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from grouprec_dsl.diagnostics import first_of
from grouprec_dsl.workspace.results import Exclusion, Figure, Group, Result, Verdict

_WORTH = re.compile(r"\bworth\s+[0-9.]+$", re.IGNORECASE)


def figure(value: Figure, decimals: int = 4) -> str:
    if not isinstance(value, int | float):
        return "" if value is None else value.isoformat()
    if isinstance(value, int):
        return f"{value:,}" if abs(value) >= 10_000 else str(value)
    if not 0.01 <= abs(value) < 1e15:
        return f"{value:.{decimals}g}"
    return f"{value:{',' if abs(value) >= 10_000 else ''}.{decimals}f}".rstrip("0").rstrip(".")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(keys: Sequence[str], most: int) -> str:
    return first_of(keys if len(keys) <= most + 1 else keys[:most], len(keys))


def place(file: str, line: int) -> str:
    """Where a constraint is written. Options and typed text have no place worth naming."""
    return f"{PurePath(file).name}:{line}" if PurePath(file).suffix else ""


def cell_text(cell: object) -> str:
    """A value of `Table.records`, as it would be typed."""
    match cell:
        case None:
            return ""
        case bool():
            return str(cell).lower()
        case list():
            return "; ".join(map(cell_text, cell))
        case datetime.datetime() if cell.time() == datetime.time():
            return cell.date().isoformat()
        case _:
            return str(cell)


def headline(result: Result) -> str:
    """The status in plain words."""
    if not result.groups:
        return "No group is possible." if result.proven else "The search stopped before it found a group or a proof."
    group, item = result.groups[0], f" for {result.item}" if result.item else ""
    which = f"group of {len(group.members):,}{item}"
    if not group.satisfiable:
        broken = sum(not (verdict.holds or verdict.soft) for verdict in group.constraints)
        breaks = f"This {which} breaks {counted(broken, 'constraint')}."
        return f"{breaks} No group does better." if result.proven else breaks
    if result.eligibility is None:
        return f"This {which} meets every hard constraint."
    if result.objective is None and not any(verdict.soft for verdict in group.constraints):
        return f"A {which} that meets every constraint."
    return f"The best {which}, proven." if result.proven else f"A satisfiable {which}, not proven best."


def objective_line(result: Result) -> str:
    """The first group's objective, and how far from the best it may be."""
    value, bound = result.groups[0].objective, result.bound
    if result.objective is None and value is None:
        is_given = result.eligibility is None
        return "" if is_given else "There is no score and no objective, so any satisfiable group is an answer."
    charged = any(not v.holds and _WORTH.search(v.text) for v in result.groups[0].constraints)
    name = (result.objective or "The objective") + ", counting the worth of what is given up" * charged
    line = f"{name}: {figure(value) or 'unknown, as a value is missing'}"
    if result.proven or value is None or bound is None:
        return line
    line += f"; no group can beat {figure(bound)}"
    if isinstance(value, int | float) and isinstance(bound, int | float) and value:
        line += f" (a gap of {figure(100 * abs(bound - value) / abs(value), 2)}%)"
    return line


def outcome(result: Result) -> str:
    """The status in a word or two."""
    words = {"optimal": "proven", "feasible": "not proven", "infeasible": "no group", "unknown": "not known"}
    return words.get(result.status, result.status)


def obstacle(result: Result) -> str:
    """In one line, why an item has no group."""
    if result.conflict:
        return "in conflict: " + "; ".join(culprit.text for culprit in result.conflict)
    if not result.proven:
        return "the search stopped first"
    if (eligibility := result.eligibility) and eligibility.exclusions:
        first = eligibility.exclusions[0]
        return f"{eligibility.eligible:,} eligible; {first.count:,} ruled out by {first.text}"
    return "the constraints cannot all hold"


def conflict_title(result: Result) -> str:
    return "These cannot hold together" if len(result.conflict) > 1 else "This cannot hold"


def missing_values(exclusion: Exclusion) -> str:
    return ", ".join(f"{count:,} with no {column}" for column, count in exclusion.missing.items())


def key_note(result: Result) -> str:
    key = None if result.users is None else result.users.key_name
    return f"Keys are the column `{key}`." if key else "Keys are row numbers, from 1."


@dataclass(frozen=True)
class VerdictRow:
    """Verdicts that read alike: the organiser's one, or those of many owners."""

    verdicts: Sequence[Verdict]

    @property
    def first(self) -> Verdict:
        return self.verdicts[0]

    @property
    def owners(self) -> list[str]:
        return list(dict.fromkeys(verdict.owner for verdict in self.verdicts if verdict.owner is not None))

    @property
    def value(self) -> str:
        """One figure, or the range of the owners' figures."""
        values = sorted({verdict.value for verdict in self.verdicts if verdict.value is not None})
        if len(values) > 1:
            return f"{figure(values[0], 2)} to {figure(values[-1], 2)}"
        if not values:
            return ""
        # Rounding must not make a near miss look like the limit itself.
        near = values[0] != self.first.limit and figure(values[0], 2) == figure(self.first.limit, 2)
        return str(values[0]) if near else figure(values[0], 2)


def verdict_rows(verdicts: Iterable[Verdict]) -> list[VerdictRow]:
    """The organiser's constraints in order, then the members', the most widely held first."""
    organisers, personal = [], defaultdict(list)
    for verdict in verdicts:
        if verdict.owner is None:
            organisers.append(VerdictRow([verdict]))
        else:
            personal[verdict.text, verdict.holds, verdict.soft].append(verdict)
    return organisers + sorted(map(VerdictRow, personal.values()), key=lambda row: (-len(row.verdicts), row.first.text))


def passed_over(verdicts: Iterable[Verdict]) -> Mapping[str, list[str]]:
    """By column: the members whom some selector passed over."""
    members: dict[str, dict[str, None]] = defaultdict(dict)
    for verdict in verdicts:
        for column, keys in verdict.passed_over.items():
            members[column] |= dict.fromkeys(keys)
    return {column: list(keys) for column, keys in members.items()}


def absent_from(group: Group, other: Group) -> list[str]:
    """The members of `other` whom `group` lacks."""
    members = set(group.members)
    return [key for key in other.members if key not in members]
