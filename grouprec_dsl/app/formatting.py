"""The `fmt` command."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from grouprec_dsl.app import terminal
from grouprec_dsl.app.exits import Exit
from grouprec_dsl.app.files import write_whole
from grouprec_dsl.data.text import read_text
from grouprec_dsl.diagnostics import GrcError, Source, error
from grouprec_dsl.syntax.formatter import format_source


def format_files(paths: Iterable[Path], check: bool) -> Exit:
    """A file with errors is left as it is, and does not stop the others."""
    console, worst = terminal.console(stderr=True), Exit.OK
    for path in paths:
        try:
            piped = str(path) == "-"
            source = _read_stdin() if piped else read_text(path)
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


def _read_stdin() -> Source:
    try:
        return Source("<stdin>", sys.stdin.buffer.read().decode("utf-8-sig").replace("\r\n", "\n"))
    except UnicodeError:
        raise error(Source("<stdin>").span, "this is not text in UTF-8", "name the file instead") from None
