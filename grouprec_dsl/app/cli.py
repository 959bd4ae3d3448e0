"""The command line: its names, options and help. What the commands do is imported only when one runs."""

import errno
import io
import os
import sys
from pathlib import Path
from typing import Any

import click

from grouprec_dsl.app.exits import Exit
from grouprec_dsl.app.parameters import (
    PROGRAM,
    format_option,
    inputs,
    item,
    keys_option,
    method,
    option,
    outputs,
    overlap,
    search,
)


class Commands(click.Group):
    """Gives every way in which a command can end its message and its exit status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> None:
        from grouprec_dsl.diagnostics import GrcError

        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            status = super().invoke(ctx)
            if not sys.stdout.closed:  # The language server closes it on leaving.
                sys.stdout.flush()
        except GrcError as failure:
            from grouprec_dsl.app import terminal

            terminal.show_diagnostics(terminal.console(stderr=True), failure.diagnostics)
            status = Exit.BAD_INPUT
        except KeyboardInterrupt:
            status = Exit.INTERRUPTED
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception as failure:
            # Click ends quietly on a closed pipe. Python's own status for the rest, 1, would pass for "no group".
            if getattr(failure, "errno", None) == errno.EPIPE or os.environ.get("GROUPREC_DEBUG"):
                raise
            click.echo(f"grouprec failed: {failure!r}\n  hint: set GROUPREC_DEBUG=1 to see where", err=True)
            status = Exit.FAILED
        ctx.exit(status)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="grouprec", message="grouprec %(version)s")
def main() -> None:
    """Finds the best group of users that meets everyone's constraints.

    \b
      grouprec solve trip.grc
      grouprec solve --users people.csv -k 8 -e 'avg(age) > 30'

    Exit status: 0 a satisfiable group, 1 none, 2 bad input, 130 Ctrl-C.
    """


def _run(command: str, options: dict[str, Any]) -> int:
    from grouprec_dsl.app import commands

    return commands.run(command, options)


@main.command()
@inputs
@item
@option("--top", type=click.IntRange(min=1), default=1, metavar="N", help="List the N best groups.")
@overlap
@search
@method
@outputs
def solve(**options: Any) -> int:
    """Find the best group, or say why there is none."""
    return _run("solve", options)


@main.command()
@keys_option("--group", "The members", required=True)
@inputs
@item
@outputs
def test(**options: Any) -> int:
    """Judge a given group, constraint by constraint."""
    return _run("test", options)


@main.command()
@option("--user", metavar="KEY", required=True, help="The user to ask about.")
@inputs
@item
@search
@method
@format_option("table", "json")
def why(**options: Any) -> int:
    """Say why a user is in the best group, or is not."""
    return _run("why", options)


@main.command()
@inputs
@option("--top", type=click.IntRange(min=1), metavar="N", help="List only the N best items.")
@overlap
@search
@option("--jobs", type=click.IntRange(min=1), default=1, metavar="N", help="Solve in N processes.")
@option("--scheduler", metavar="ADDRESS", help="Solve on this Dask cluster.")
@outputs
def rank(**options: Any) -> int:
    """Rank the items by their best group."""
    return _run("rank", options)


@main.command()
@inputs
@item
@format_option("table", "json")
def check(**options: Any) -> int:
    """Report every error, against the data if there is any."""
    return _run("check", options)


@main.command()
@click.argument("files", metavar="FILE.grc...", nargs=-1, required=True, type=PROGRAM)
@option("--check", is_flag=True, help="Change nothing, and exit with 1 if a file would change.")
def fmt(files: tuple[Path, ...], check: bool) -> int:
    """Format files in place, keeping comments.

    The file - is read from stdin and written to stdout.
    """
    from grouprec_dsl.app.formatting import format_files

    return format_files(files, check)


@main.command()
@inputs
@item
def repl(**options: Any) -> int:
    """Try constraints against the users, interactively."""
    return _run("repl", options)


@main.command()
@option("--stdio", is_flag=True, hidden=True, expose_value=False)  # editors pass it unasked
def lsp() -> int:
    """Run the language server, on stdin and stdout."""
    from importlib.util import find_spec

    if find_spec("pygls") is None:
        raise click.UsageError("the language server needs an extra: install grouprec[lsp]")
    from grouprec_dsl.app.lsp import serve

    serve()
    return Exit.OK
