"""The options of `:solve` and `:rank`, which are the command line's own."""

import shlex
from typing import Any, cast

import click

from grouprec_dsl.app import cli
from grouprec_dsl.app.key_arguments import KeyArguments
from grouprec_dsl.diagnostics import Source, error
from grouprec_dsl.workspace.workspace import Workspace

METHODS = ("exact", "greedy", "brute")


def _parser(*extra: cli.Decorator) -> click.Command:
    top = cli.option("--top", type=click.IntRange(min=1), metavar="N", help="List the N best.")
    everything = cli.option("--all", "all_members", is_flag=True, help="Cut no list short.")
    parser: Any = click.Command(None, add_help_option=False)
    for decorate in (top, cli.overlap, cli.search, *extra, everything):
        decorate(parser)
    return cast(click.Command, parser)


RANK = _parser()
SOLVE = _parser(cli.method, click.argument("named", metavar="METHOD", type=click.Choice(METHODS), required=False))


def read_options(parser: click.Command, argument: Source, workspace: Workspace) -> dict[str, Any]:
    try:
        context = parser.make_context(argument.name, shlex.split(argument.text))
    except (click.UsageError, ValueError) as failure:
        message = failure.format_message() if isinstance(failure, click.UsageError) else str(failure)
        raise error(argument.span, message, f":help {argument.name[1:]} lists the options") from None
    options = {name: value for name, value in context.params.items() if value is not None}
    if "named" in options:
        options["method"] = options.pop("named")
    wanted, barred = (read_keys(f"--{name}", options[name], workspace) for name in ("include", "exclude"))
    # A file is a booked group, from which the excluded have dropped out.
    booked = [key for key in wanted.filed if key not in barred.keys]
    return options | {"include": booked + wanted.typed, "exclude": barred.keys}


def read_keys(name: str, arguments: list[str], workspace: Workspace) -> KeyArguments:
    users = workspace.model().users if workspace.users is None else workspace.users
    return KeyArguments.read(name, arguments, users)


def words_after(parser: click.Command, earlier: list[str]) -> list[str]:
    """What may follow these words: an option's choices, or another option."""
    for option in parser.params:
        if earlier and earlier[-1] in option.opts and isinstance(option, click.Option) and not option.is_flag:
            return _choices(option)
    arguments = [word for each in parser.params if isinstance(each, click.Argument) for word in _choices(each)]
    return ([] if earlier else arguments) + [each.opts[0] for each in parser.params if isinstance(each, click.Option)]


def _choices(parameter: click.Parameter) -> list[str]:
    return list(parameter.type.choices) if isinstance(parameter.type, click.Choice) else []
