"""A result: its groups and their constraints, or the conflict and its fixes."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from grouprec_dsl.app import wording
from grouprec_dsl.app.roster import Roster
from grouprec_dsl.app.terminal.text import GAP, WIDEST_CELL, grid, heading, mark, phrase, say
from grouprec_dsl.app.wording import VerdictRow, counted, figure, listed
from grouprec_dsl.workspace.results import Eligibility, Group, Result

STYLES = {"optimal": "green", "feasible": "green", "broken": "red", "infeasible": "red", "unknown": "yellow"}
LARGEST_WHOLE_ROSTER = 40
ROWS_OF_A_LARGE_ROSTER = 10
MOST_KEYS = 200
MOST_ROWS = 10


def show_result(console: Console, result: Result, all_members: bool = False) -> None:
    """With `all_members`, no list is cut short."""
    show_status(console, result)
    for number, group in enumerate(result.groups, 1):
        show_group(console, result, group, number if len(result.groups) > 1 else None, all_members)
    show_conflict(console, result)
    show_background(console, result, all_members)


def show_status(console: Console, result: Result) -> None:
    say(console, wording.headline(result), f"bold {STYLES[result.status]}")
    if result.groups and (line := wording.objective_line(result)):
        say(console, line)


def show_group(console: Console, result: Result, group: Group, number: int | None, all_members: bool) -> None:
    """The first group in full; a later one by how it differs from the first."""
    objective = "" if group.objective is None else f", objective {figure(group.objective)}"
    heading(console, "Members" if number is None else f"Group {number}{objective}")
    rows = wording.verdict_rows(group.constraints)
    if number in (None, 1) or all_members:
        _show_members(console, result, group, all_members)
        _show_holding(console, [row for row in rows if row.first.holds], all_members)
    else:
        first = result.groups[0]
        show_exchange(console, wording.absent_from(group, first), wording.absent_from(first, group), group)
    for title, soft in (("Preferences given up", True), ("Broken", False)):
        if broken := [row for row in rows if not row.first.holds and row.first.soft == soft]:
            heading(console, title)
            _show_broken(console, broken, all_members)


def show_exchange(console: Console, leaving: Sequence[str], joining: Sequence[str], group: Group) -> None:
    """How `group` comes of the best one, unless its own members are the shorter story."""
    changes = {"out": leaving, "in": joining}
    if len(leaving) + len(joining) > len(group.members):
        changes = {"members": group.members}
    lines = [(label, listed(keys, MOST_KEYS)) for label, keys in changes.items() if keys]
    grid(console, [[Text(label, "dim"), phrase(keys, most=None)] for label, keys in lines], wrap=1)


def _show_members(console: Console, result: Result, group: Group, all_members: bool) -> None:
    whole = all_members or len(group.members) <= LARGEST_WHOLE_ROSTER
    roster = Roster.of(result, group, None if whole else ROWS_OF_A_LARGE_ROSTER)
    rows = [[phrase(header, "dim", WIDEST_CELL) for header in roster.headers]]
    rows += [[phrase(key), *(phrase(cell, most=WIDEST_CELL) for cell in cells)] for key, *cells in roster.rows]
    room, fitting = console.width, []
    for at, column in enumerate(zip(*rows, strict=True)):
        width = len(GAP) + min(max(cell.cell_len for cell in column), console.width // 2)
        if width <= room:
            room -= width
            fitting.append(at)
    right = [place for place, at in enumerate(fitting) if roster.numeric[at]]
    grid(console, [[row[at] for at in fitting] for row in rows], right)
    if rest := group.members[len(roster.rows) :]:
        grid(console, [[phrase(f"Also: {listed(rest, MOST_KEYS)}", most=None)]])
    if cut := [header for at, header in enumerate(roster.headers) if at not in fitting]:
        say(console, f"No room for: {listed(cut, MOST_ROWS)}", "dim", indent=2)
    if group.predicted:
        say(console, "~ is a predicted score", "dim", indent=2)


def _whose(owners: Sequence[str]) -> Text:
    return phrase(owners[0] if len(owners) == 1 else counted(len(owners), "user") if owners else "", "dim", WIDEST_CELL)


def _verdict_cells(console: Console, row: VerdictRow) -> list[Text]:
    return [mark(console, row.first.holds, row.first.soft), phrase(row.first.text), Text(row.value, "cyan")]


def _show_holding(console: Console, rows: list[VerdictRow], all_rows: bool) -> None:
    organisers, personal = [row for row in rows if not row.owners], [row for row in rows if row.owners]
    shown = personal if all_rows or len(personal) <= MOST_ROWS + 1 else personal[:MOST_ROWS]
    for title, section in (("Constraints met", organisers), ("Members' own constraints met", shown)):
        if section:
            heading(console, title)
            grid(console, [[*_verdict_cells(console, row), _whose(row.owners)] for row in section], [2], wrap=1)
    if hidden := sum(len(row.verdicts) for row in personal[len(shown) :]):
        grid(console, [[mark(console, True), Text(f"and {hidden:,} more", "dim")]], wrap=1)


def _show_broken(console: Console, rows: list[VerdictRow], all_owners: bool) -> None:
    lines = []
    for row in rows:
        origin = _origin(row.owners, row.first.file, row.first.line, all_owners)
        lines += [_verdict_cells(console, row), [Text(), origin, Text()]]
    grid(console, lines, [2], wrap=1)


def _origin(owners: Sequence[str], file: str, line: int, all_owners: bool = False) -> Text:
    whose, place = listed(owners, len(owners) if all_owners else MOST_ROWS), wording.place(file, line)
    return phrase(f"  by {whose or 'the organiser'}" + (f" ({place})" if place else ""), "dim", most=None)


def show_conflict(console: Console, result: Result, title: str | None = None) -> None:
    if result.conflict:
        heading(console, title or wording.conflict_title(result))
        lines = []
        for each in result.conflict:
            lines += [[mark(console, False), phrase(each.text)], [Text(), _origin(each.owners, each.file, each.line)]]
        grid(console, lines, wrap=1)
    if result.fixes:
        heading(console, "Any one of these changes gives a group")
        rows = []
        for fix in result.fixes:
            rows.append([Text("change" if fix.replacement else "drop", "dim"), phrase(fix.text), _whose(fix.owners)])
            if fix.replacement:
                rows.append([Text("to", "dim"), phrase(fix.replacement, "green"), Text()])
        grid(console, rows, [0], wrap=1)


def show_background(console: Console, result: Result, all_rows: bool) -> None:
    """Who could have been chosen, and what else the reader should know."""
    if result.eligibility:
        _show_eligibility(console, result.eligibility, all_rows)
    blanks = wording.passed_over(result.groups[0].constraints if result.groups else ())
    notes = [f"Passed over, as `{name}` is missing: {listed(keys, MOST_ROWS)}." for name, keys in blanks.items()]
    if result.skipped:
        keys = listed(result.skipped, len(result.skipped) if all_rows else MOST_KEYS)
        notes.append(f"Left out, as their constraints have errors: {keys}.")
    console.print()
    for note in [*notes, *result.notes]:
        say(console, note)
    say(console, wording.key_note(result), "dim")


def _show_eligibility(console: Console, eligibility: Eligibility, all_rows: bool) -> None:
    if not eligibility.exclusions:
        heading(console, f"All {eligibility.users:,} users are eligible")
        return
    heading(console, f"{eligibility.eligible:,} of {eligibility.users:,} users are eligible; the rest are ruled out by")
    shown = eligibility.exclusions[: None if all_rows or len(eligibility.exclusions) <= 6 else 5]
    rows = []
    for each in shown:
        missing = phrase(f" ({wording.missing_values(each)})" if each.missing else "", "yellow")
        rows.append([Text(f"{each.count:,}"), Text.assemble(phrase(each.text), missing)])
    if rest := eligibility.exclusions[len(shown) :]:
        blank = "; ".join(filter(None, map(wording.missing_values, rest)))
        others = counted(len(rest), "other constraint") + (f" ({blank})" if blank else "")
        rows.append([Text(f"{sum(each.count for each in rest):,}"), phrase(others, "dim")])
    grid(console, rows, [0], wrap=1)
