"""The options of `:solve` and `:rank`, which are the command line's own."""

import shlex
from typing import Any, cast

import click

from grouprec_dsl.app import parameters
from grouprec_dsl.app.key_arguments import read_key_options
from grouprec_dsl.diagnostics import Source, error
from grouprec_dsl.workspace.workspace import Workspace


def _parser(*extra: parameters.Decorator) -> click.Command:
    top = parameters.option("--top", type=click.IntRange(min=1), metavar="N", help="List the N best.")
    parser: Any = click.Command(None, add_help_option=False)
    for decorate in (top, parameters.overlap, parameters.search, *extra, parameters.all_members):
        decorate(parser)
    return cast(click.Command, parser)


RANK = _parser()
SOLVE = _parser(parameters.method, click.argument("named", metavar="METHOD", type=parameters.METHOD, required=False))


def read_options(parser: click.Command, argument: Source, workspace: Workspace) -> dict[str, Any]:
    try:
        context = parser.make_context(argument.name, shlex.split(argument.text))
    except (click.UsageError, ValueError) as failure:
        message = failure.format_message() if isinstance(failure, click.UsageError) else str(failure)
        raise error(argument.span, message, f":help {argument.name[1:]} lists the options") from None
    options = {name: value for name, value in context.params.items() if value is not None}
    if "named" in options:
        options["method"] = options.pop("named")
    return options | {name: each.keys for name, each in read_key_options(options, workspace).items()}


def words_after(parser: click.Command, earlier: list[str]) -> list[str]:
    """What may follow these words: an option's choices, or another option."""
    for option in parser.params:
        if earlier and earlier[-1] in option.opts and isinstance(option, click.Option) and not option.is_flag:
            return _choices(option)
    arguments = [word for each in parser.params if isinstance(each, click.Argument) for word in _choices(each)]
    return ([] if earlier else arguments) + [each.opts[0] for each in parser.params if isinstance(each, click.Option)]


def _choices(parameter: click.Parameter) -> list[str]:
    return list(parameter.type.choices) if isinstance(parameter.type, click.Choice) else []
