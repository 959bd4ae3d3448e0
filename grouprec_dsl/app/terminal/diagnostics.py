"""Errors and warnings, each with its source line underlined."""

from collections import Counter
from collections.abc import Iterable

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from grouprec_dsl.app.terminal.text import escaped, safe
from grouprec_dsl.diagnostics import Diagnostic, Span

MOST_SHOWN = 200
MOST_WARNINGS = 5
"""Beside an answer, which more of them would push off the screen."""
COLOURS = {"error": "bold red", "warning": "bold yellow"}


def show_diagnostics(console: Console, diagnostics: Iterable[Diagnostic], most: int = MOST_SHOWN) -> None:
    """Up to `most` of each severity for each file or column, so that a run of like ones hides no other."""
    every, shown, seen = list(diagnostics), [], Counter[tuple[str, str | None, str]]()
    for each in every:
        sort = each.span.file, each.span.source.header, each.severity
        seen[sort] += 1
        if seen[sort] <= most:
            shown.append(each)
    for each in shown:
        colour = COLOURS[each.severity]
        lines = [Text.assemble(safe(f"{each.span}: ", "bold"), (f"{each.severity}: ", colour), safe(each.message))]
        if each.span.source_line.strip():
            lines += _excerpt(each.span, console.width, colour)
        if each.hint:
            lines.append(Text.assemble(("  hint: ", "bold cyan"), safe(each.hint)))
        console.print(*lines, sep="\n", end="\n\n", soft_wrap=True)
    if hidden := len(every) - len(shown):
        console.print(f"… and {hidden:,} more, which `grouprec check --format json` lists.\n")


def _excerpt(span: Span, width: int, colour: str) -> list[Text]:
    line, start = span.source_line, span.column - 1
    end = min(start + span.end - span.start, len(line))
    gutter = f"  {span.line} | "
    room = max(width - len(gutter), 24)
    # Only what could fit is measured, as a line may be megabytes long.
    pieces = line[max(0, start - room - 1) : start], line[start:end][: room + 1], line[end : end + room + 1]
    before, marked, after = (escaped(piece.replace("\t", "    ")) for piece in pieces)
    keep = max(room // 3, room - cell_len(marked + after))
    if cell_len(before) > keep:
        while cell_len(before) >= keep:
            before = before[1:]
        before = "…" + before
    shown = Text(before + marked + after)
    shown.truncate(room, overflow="ellipsis")
    carets = "^" * max(1, min(cell_len(marked), room - cell_len(before)))
    return [
        Text.assemble((gutter, "dim"), shown),
        Text.assemble(("| ".rjust(len(gutter)), "dim"), " " * cell_len(before), (carets, colour)),
    ]
