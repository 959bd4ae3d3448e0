"""The shell's own answers, as a person reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING

from rich.console import Console
from rich.syntax import Syntax
from rich.text import Text

from grouprec_dsl.app import terminal, wording
from grouprec_dsl.app.highlighting import GrcLexer
from grouprec_dsl.app.terminal.text import GAP, WIDEST_CELL, escaped, grid, mark, phrase, say
from grouprec_dsl.app.wording import cell_text, counted, figure
from grouprec_dsl.data.vectors import Value
from grouprec_dsl.diagnostics import Diagnostic, first_of
from grouprec_dsl.syntax import nodes
from grouprec_dsl.workspace.findings import (
    AggregateValue,
    Constant,
    Finding,
    GroupValue,
    Judgement,
    Matches,
    Outlook,
    Reach,
    Summary,
)

if TYPE_CHECKING:
    from grouprec_dsl.data.table import Table

MOST_VERDICTS = 5
TOP_VALUES = 3


def one_line(statement: nodes.Statement) -> str:
    return phrase(str(statement).replace("{\n", "{ ").replace("\n}", " }").replace("\n  ", "; ")).plain


def describe_users(users: "Table") -> str:
    key = f"`{users.key_name}`" if users.key_name else "row number"
    return (
        f"{counted(len(users), 'user')} from {users.name}, with {counted(len(users.names), 'column')}, keyed by {key}."
    )


def show_statements(console: Console, statements: Sequence[nodes.Statement]) -> None:
    colours, rows = Syntax("", GrcLexer(), theme="ansi_dark"), []
    for number, statement in enumerate(statements, 1):
        lines = colours.highlight(escaped(str(statement))).split()
        rows += [[Text("" if at else str(number), "dim"), line] for at, line in enumerate(lines)]
    grid(console, rows, [0], wrap=1)


def show_finding(console: Console, errors: Console, finding: Finding) -> None:
    match finding:
        case Matches():
            show_matches(console, finding)
        case Summary():
            show_summaries(console, [finding])
        case Constant(text, value):
            say(console, f"{text} is {_value(value)}.")
        case GroupValue(text, value):
            say(console, f"{text} is {_value(value)} for the current group.")
        case AggregateValue(text, overall, reach):
            say(console, f"{text} is {_value(overall)} over all users{f'; {_reach(reach)}' if reach else ''}.")
        case Judgement():
            _show_judgement(console, finding)
        case Diagnostic():
            terminal.show_diagnostics(errors, [finding])


def _value(value: Value) -> str:
    if isinstance(value, bool | str | list):
        return cell_text(value)
    return "unknown" if value is None else figure(value)


def _reach(reach: Reach) -> str:
    sizes = reach.sizes
    who = counted(sizes[0], "user") if len(sizes) == 1 else f"{sizes[0]:,} to {sizes[-1]:,} users"
    who = who.replace("user", "such user") if reach.selected else who
    if reach.low is None:
        return f"no {who} give it a value" if reach.proven else f"what {who} can reach is not known yet"
    extent = f"{who} can reach {figure(reach.low)} to {figure(reach.high)}"
    return extent if reach.proven else f"{extent}, and perhaps further"


def _show_judgement(console: Console, judgement: Judgement) -> None:
    rows = wording.verdict_rows(judgement.verdicts)
    broken = [row for row in rows if not row.first.holds]
    if not rows:
        say(console, "It binds nobody in the current group.")
    elif not rows[0].owners:
        value = f" ({rows[0].value})" if rows[0].value else ""
        _marked(console, not broken, f"The current group {'breaks' if broken else 'meets'} it{value}.")
    elif not broken:
        _marked(console, True, "The current group meets it.")
    for row in [row for row in broken if row.owners][:MOST_VERDICTS]:
        _marked(console, False, f"The current group breaks `{row.first.text}` for {wording.listed(row.owners, 3)}.")


def _marked(console: Console, holds: bool, text: str) -> None:
    console.print(Text("\n  ").join(_wrapped(console, Text.assemble(mark(console, holds), " ", terminal.safe(text)))))


def _wrapped(console: Console, text: Text) -> Iterator[Text]:
    for line in text.wrap(console, console.width - 2):
        line.rstrip()
        yield line


def show_outlook(console: Console, outlook: Outlook | None, kept: bool) -> None:
    if outlook is None:
        say(console, "Whether there is a group depends on the item; :rank tries each.", "dim")
        return
    eligible = f"{outlook.eligible:,} of {counted(outlook.users, 'user')} eligible"
    if outlook.satisfiable is None:
        advice = " :solve searches for longer." if kept else ""
        say(console, f"Not known yet whether it is satisfiable; {eligible}.{advice}", "yellow")
    elif outlook.satisfiable:
        _marked(console, True, f"Satisfiable{'' if outlook.sized else ' at some size (none is chosen)'}; {eligible}.")
    else:
        advice = " :solve says why." if outlook.sized and kept else ""
        _marked(console, False, f"Not satisfiable{'' if outlook.sized else ' at any size'}; {eligible}.{advice}")


def show_matches(console: Console, matches: Matches) -> None:
    users = counted(matches.users, "user")
    if matches.condition is None:
        say(console, f"{users}.", "bold")
    else:
        unknown = f"; unknown for {matches.unknown:,}, as a value is missing" if matches.unknown else ""
        say(console, f"{matches.count:,} of {users} meet {matches.condition}{unknown}.", "bold")
    if not matches.sample:
        return
    room, columns = console.width, list[list[Text]]()
    for header, *cells in zip(matches.headers, *matches.sample, strict=True):
        column = [phrase(header, "dim", WIDEST_CELL), *(phrase(cell_text(c).strip(), most=WIDEST_CELL) for c in cells)]
        if (room := room - len(GAP) - max(cell.cell_len for cell in column)) < 0 and columns:
            break
        columns.append(column)
    grid(console, list(zip(*columns, strict=True)))
    if rest := matches.count - len(matches.sample):
        say(console, f"and {rest:,} more", "dim", indent=2)


def show_summaries(console: Console, summaries: Sequence[Summary]) -> None:
    rows = [[Text(title, "dim") for title in ("column", "type", "missing", "spread", "values")]]
    for each in summaries:
        kind = each.kind.value.removeprefix("a ") + (" list" if each.is_list else "") if each.kind else ""
        missing = Text(f"{each.missing:,}", "yellow") if each.missing else Text()
        bars = Text(_bars(each.histogram, console.options.ascii_only), "cyan")
        rows.append([phrase(each.name, "bold", WIDEST_CELL), Text(kind), missing, bars, _extent(each)])
    grid(console, rows, [2], wrap=4)


def _bars(counts: Sequence[int], ascii_only: bool) -> str:
    levels = " .:-=+*#@" if ascii_only else " ▁▂▃▄▅▆▇█"
    return "".join(levels[-(-count * (len(levels) - 1) // max(counts))] for count in counts)


def _extent(summary: Summary) -> Text:
    if summary.kind is None:
        return phrase(summary.fault.message, "red") if summary.fault else Text("depends on the item", "dim")
    if summary.low is not None:
        return Text(f"{figure(summary.low)} to {figure(summary.high)}")
    if summary.distinct > TOP_VALUES and summary.commonest[0][1] == 1:
        return Text(f"{summary.distinct:,}, all different")
    top = [f"{phrase(cell_text(v), most=WIDEST_CELL).plain} ({n:,})" for v, n in summary.commonest[:TOP_VALUES]]
    return phrase(first_of(top, summary.distinct))


def tree_lines(node: nodes.Node, label: str = "", depth: int = 0) -> Iterator[Text]:
    """A node a line: its class and plain fields, then its children, each under the name of its field."""
    line, children = Text.assemble("  " * depth, (label, "dim"), (type(node).__name__, "bold")), []
    for part in fields(node):
        value = getattr(node, part.name)
        if below := [each for each in (value if isinstance(value, tuple) else [value]) if isinstance(each, nodes.Node)]:
            children += [(part.name, child) for child in below]
        elif part.compare and value is not None and value != () and value != part.default:
            line += terminal.safe(f" {part.name}={repr(value) if isinstance(value, str) else value}")
    yield line
    for name, child in children:
        yield from tree_lines(child, f"{name}: ", depth + 1)
