"""The command line: its names, options and help. What the commands do is imported only when one runs."""

import errno
import io
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import click

from grouprec_dsl.app.exits import Exit
from grouprec_dsl.data.suffixes import TABLE_SUFFIXES

Decorator: TypeAlias = Callable[[Callable[..., int]], Callable[..., int]]

FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
KEYS = click.Path(readable=False)  # completes as a file name, and takes any text


class ProgramFile(click.Path):
    """Refuses a table, each of whose rows would otherwise be reported as a faulty statement."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if str(value).lower().endswith(TABLE_SUFFIXES):
            self.fail(f"{value!r} is a table, not a .grc file. A table of users goes after --users.", param, ctx)
        return super().convert(value, param, ctx)


PROGRAM = ProgramFile(dir_okay=False, readable=False, path_type=Path)


class Option(click.Option):
    def get_help_extra(self, ctx: click.Context) -> click.types.OptionHelpExtra:
        """The default is worth the room in the help; a range such as `x>=1` is not."""
        return {"default": str(self.default)} if self.show_default else {}


option = partial(click.option, cls=Option)


def _together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., int]) -> Callable[..., int]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _keys(name: str, purpose: str, required: bool = False) -> Decorator:
    text = f"{purpose}: keys, as in a,b,c, or a file of them."
    return option(name, type=KEYS, metavar="KEYS", multiple=True, required=required, help=text)


def _format(*formats: str) -> Decorator:
    return option("--format", type=click.Choice(formats), default="table", help="What to print.", show_default=True)


inputs = _together(
    click.argument("files", metavar="[FILE.grc]...", nargs=-1, type=PROGRAM),
    option("--users", type=FILE, help="The user table."),
    option("--items", type=FILE, help="The catalogue of items."),
    option("--scores", type=FILE, help="A table of user, item and score."),
    option("--ratings", type=FILE, help="A table of user, item and rating."),
    option("-k", type=click.IntRange(min=1), metavar="N", help="The size of the group."),
    option("-e", "statements", metavar="TEXT", multiple=True, help="More statements. Repeatable."),
    option("--skip-invalid", is_flag=True, help="Leave out users whose own constraints have errors."),
)
item = option("--item", metavar="KEY", help="The item that the group is for.")
search = _together(
    _keys("--include", "Users who must be in"),
    _keys("--exclude", "Users who must be out"),
    option(
        "--relax",
        type=click.Choice(["constraints", "members"]),
        help="Allow broken constraints: the fewest, or those of the fewest members.",
    ),
    option(
        "--time-limit", type=click.FloatRange(min=0), default=60, metavar="S", help="In seconds.", show_default=True
    ),
)
method = _together(
    option(
        "--method",
        type=click.Choice(["exact", "greedy", "brute"]),
        default="exact",
        help="How to search.",
        show_default=True,
    ),
    option(
        "--count",
        type=click.Choice(["whole", "weighted"]),
        default="whole",
        help="How greedy counts a constraint that only some members meet.",
        show_default=True,
    ),
    option(
        "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Settles greedy's ties.", show_default=True
    ),
)
overlap = option(
    "--overlap", type=click.IntRange(min=0), metavar="N", help="The most members that two groups may share."
)
outputs = _together(
    _format("table", "json", "csv"),
    option("--all", "all_members", is_flag=True, help="Cut no list short."),
    option("-o", "--output", type=FILE, help="Also save a .csv, .xlsx, .json or .html file."),
    option("--name-owners", is_flag=True, help="In an .html report, say whose personal constraints are whose."),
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
@_keys("--group", "The members", required=True)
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
@_format("table", "json")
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
@_format("table", "json")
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
