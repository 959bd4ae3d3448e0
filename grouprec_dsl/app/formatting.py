"""The `fmt` command."""

from collections.abc import Iterable
from pathlib import Path

import click

from grouprec_dsl.app import terminal
from grouprec_dsl.app.exits import Exit
from grouprec_dsl.app.files import STDIN, stdin_lines, write_whole
from grouprec_dsl.data.text import read_text
from grouprec_dsl.diagnostics import GrcError, Source
from grouprec_dsl.syntax.formatter import format_source


def format_files(paths: Iterable[Path], check: bool) -> Exit:
    """A file with errors is left as it is, and does not stop the others."""
    console, worst = terminal.console(stderr=True), Exit.OK
    for path in paths:
        try:
            piped = str(path) == "-"
            source = Source(STDIN, "".join(stdin_lines())) if piped else read_text(path)
            formatted = format_source(source)
            if piped and not check:
                click.echo(formatted.encode(), nl=False)
            elif formatted != source.text:
                if check:
                    worst = max(worst, Exit.NO)
                else:
                    write_whole(path, formatted.encode())
                said = f"{'Would format' if check else 'Formatted'} {source.name}"
                console.print(terminal.safe(said), soft_wrap=True)
        except GrcError as failure:
            terminal.show_diagnostics(console, failure.diagnostics)
            worst = Exit.BAD_INPUT
    return worst
