"""The options and arguments that several commands share, on the command line and in the REPL."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import click

from grouprec_dsl.data.suffixes import TABLE_SUFFIXES

Decorator: TypeAlias = Callable[[Callable[..., int]], Callable[..., int]]

FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
KEYS = click.Path(readable=False)  # completes as a file name, and takes any text
METHOD = click.Choice(["exact", "greedy", "brute"])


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


def keys_option(name: str, purpose: str, required: bool = False) -> Decorator:
    text = f"{purpose}: keys, as in a,b,c, or a file of them."
    return option(name, type=KEYS, metavar="KEYS", multiple=True, required=required, help=text)


def format_option(*formats: str) -> Decorator:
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
    keys_option("--include", "Users who must be in"),
    keys_option("--exclude", "Users who must be out"),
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
        type=METHOD,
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
all_members = option("--all", "all_members", is_flag=True, help="Cut no list short.")
outputs = _together(
    format_option("table", "json", "csv"),
    all_members,
    option("-o", "--output", type=FILE, help="Also save a .csv, .xlsx, .json or .html file."),
    option("--name-owners", is_flag=True, help="In an .html report, say whose personal constraints are whose."),
)
