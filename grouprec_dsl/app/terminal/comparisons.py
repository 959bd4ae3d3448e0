"""Answers made of several results: why a user is in or out, and which item has the best group."""

from rich.console import Console
from rich.text import Text

from grouprec_dsl.app import wording
from grouprec_dsl.app.terminal.results import MOST_ROWS, STYLES, show_conflict, show_exchange, show_result
from grouprec_dsl.app.terminal.text import grid, heading, phrase, say
from grouprec_dsl.app.wording import figure, listed
from grouprec_dsl.workspace.results import Group, Ranking, Why

WIDEST_ITEM = 28


def show_why(console: Console, why: Why) -> None:
    if why.alternative is None:
        say(console, f"There is no group for {why.user} to be in.", "bold")
        show_result(console, why.best)
        return
    best = "the best group" if why.best.proven else "the best group found"
    say(console, f"{why.user} is {'in' if why.chosen else 'not in'} {best}.", "bold")
    other = f"{'without' if why.chosen else 'with'} {why.user}"
    if not why.alternative.groups:
        stopped = f"The search stopped before it found a group {other}."
        say(console, f"No group is possible {other}." if why.alternative.proven else stopped)
        show_conflict(console, why.alternative, "In the way")
        return
    first, second = why.best.groups[0], why.alternative.groups[0]
    say(console, _comparison(why, other, first, second))
    heading(console, other[0].upper() + other[1:])
    show_exchange(console, why.leaving, why.joining, second)
    lost = {(v.text, v.owner) for v in first.constraints if not v.holds}
    if newly := wording.verdict_rows(v for v in second.constraints if not v.holds and (v.text, v.owner) not in lost):
        heading(console, "It would also give up")
        grid(console, [[phrase(row.first.text), phrase(listed(row.owners, 1), "dim", WIDEST_ITEM)] for row in newly])
    if not (why.best.proven and why.alternative.proven):
        say(console, "\nThese groups are not both proven best, so the true difference may be another.", "yellow")


def _comparison(why: Why, other: str, first: Group, second: Group) -> str:
    if first.objective is None or second.objective is None:
        return f"There is also a group {other}."
    if first.objective == second.objective:
        return f"The best group {other} has the same objective, {figure(first.objective)}."
    change = f"The best group {other} has an objective of {figure(second.objective)}, not {figure(first.objective)}"
    return (
        f"{change}: a cost of {figure(why.cost)}."
        if isinstance(why.cost, int | float) and why.cost > 0
        else f"{change}."
    )


def show_ranking(console: Console, ranking: Ranking, all_members: bool = False) -> None:
    placed = [each for each in ranking.items if each.result.groups]
    say(
        console,
        "Items, by their best group" if placed else "No group was found for any item.",
        "bold" if placed else "bold red",
    )
    rows = [[Text(title, "dim") for title in ("#", "item", "objective", "status", "members")]]
    for number, each in enumerate(placed, 1):
        group, style = each.result.groups[0], STYLES[each.result.status]
        members = listed(group.members, len(group.members) if all_members else MOST_ROWS)
        rows.append(
            [
                Text(str(number)),
                phrase(each.item, "bold", WIDEST_ITEM),
                Text(figure(group.objective, 2), "cyan"),
                Text(wording.outcome(each.result), style),
                phrase(members, most=None),
            ]
        )
    if placed:
        console.print()
        grid(console, rows, [0, 2], wrap=4)
    if unplaced := [each for each in ranking.items if not each.result.groups]:
        heading(console, "No group")
        reasons = [[phrase(each.item, "bold", WIDEST_ITEM), phrase(wording.obstacle(each.result))] for each in unplaced]
        grid(console, reasons, wrap=1)
    if ranking.notes:
        say(console, "\n" + "\n".join(ranking.notes))
