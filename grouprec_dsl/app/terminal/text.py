"""Puts users' text on a terminal as text, and lays it out."""

import re
from collections.abc import Collection, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

# Control characters, line separators, marks that reorder text, and the stand-ins for undecodable bytes.
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_JOINT = re.compile(r", | (?=(?:with|where|per|and|or|worth|priority) )")
LONGEST_PHRASE = 240
WIDEST_CELL = 24
NARROWEST_COLUMN = 16
GAP = "  "


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def escaped(text: str) -> str:
    """With each character that would act on a terminal spelled out. Line feeds stay."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def safe(text: str, style: str = "") -> Text:
    """Text in which markup and escape codes are only characters."""
    return Text(escaped(text), style)


def phrase(text: str, style: str = "", most: int | None = LONGEST_PHRASE) -> Text:
    """A cell or a constraint on one line, cut if it is very long."""
    line = safe(re.sub(r"[\r\n\t]\s*", " ", text[: most and 4 * most]), style)
    if most:
        line.truncate(most, overflow="ellipsis")
    return line


def mark(console: Console, holds: bool, soft: bool = False) -> Text:
    tick, cross = "+x" if console.options.ascii_only else "✓✗"
    return Text(tick, "green") if holds else Text(cross, "yellow" if soft else "bold red")


def say(console: Console, text: str, style: str = "", indent: int = 0) -> None:
    """A paragraph, wrapped."""
    for line in safe(text, style).wrap(console, max(console.width - indent, NARROWEST_COLUMN)):
        _print_line(console, Text(" " * indent) + line)


def heading(console: Console, text: str) -> None:
    console.print()
    say(console, text, "bold")


def grid(console: Console, rows: Sequence[Sequence[Text]], right: Collection[int] = (), wrap: int = 0) -> None:
    """Indented columns. Those in `right` are aligned right; the column `wrap` wraps if the lines are too long."""
    widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
    if (excess := sum(len(GAP) + width for width in widths if width) - console.width) > 0:
        widths[wrap] = max(widths[wrap] - excess, min(widths[wrap], NARROWEST_COLUMN))
    for row in rows:
        for number, part in enumerate(_wrapped(console, row[wrap], widths[wrap])):
            line = Text()
            for at, width in enumerate(widths):
                cell = part if at == wrap else Text() if number else row[at]
                if width:
                    padding = " " * (width - cell.cell_len)
                    line += Text.assemble(GAP, *((padding, cell) if at in right else (cell, padding)))
            _print_line(console, line)


def _wrapped(console: Console, cell: Text, width: int) -> list[Text]:
    """A list is broken at its commas. A constraint is broken between its clauses, and goes on indented."""
    if cell.cell_len <= width:
        return [cell]
    lines: list[Text] = []
    for clause in cell.divide(match.end() for match in _JOINT.finditer(cell.plain)):
        if lines and cell_len((lines[-1].plain + clause.plain).rstrip()) <= width:
            lines[-1] += clause
            continue
        indent = Text(GAP if lines and not lines[-1].plain.endswith(", ") else "")
        fits = cell_len(indent.plain + clause.plain.rstrip()) <= width
        first, *rest = [clause] if fits else clause.wrap(console, width - len(GAP))
        lines += [indent + first, *(Text(GAP) + each for each in rest)]
    for line in lines:
        line.rstrip()
    return lines


def _print_line(console: Console, line: Text) -> None:
    line.rstrip()
    console.print(line, soft_wrap=True)
