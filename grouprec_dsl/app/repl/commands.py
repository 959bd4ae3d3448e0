"""The commands that begin with a colon. One table serves dispatch, completion and `:help`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import click
from rich.text import Text

from grouprec_dsl.app import terminal
from grouprec_dsl.app.key_arguments import KeyArguments
from grouprec_dsl.app.repl import display, files
from grouprec_dsl.app.repl.options import RANK, SOLVE, read_options
from grouprec_dsl.app.repl.session import Session
from grouprec_dsl.app.running import Watch, watch
from grouprec_dsl.app.terminal.text import grid, heading
from grouprec_dsl.app.wording import counted, listed
from grouprec_dsl.diagnostics import Source, did_you_mean, error
from grouprec_dsl.syntax import nodes
from grouprec_dsl.syntax.parser import parse

USERS_LISTED = 20


@dataclass(frozen=True)
class Command:
    run: Callable[[Session, Source], None]
    """Given what follows the command's name."""
    arguments: str
    purpose: str
    takes: Literal["nothing", "file", "condition", "statements", "keys", "options", "number"] = "nothing"
    options: click.Command | None = None

    @property
    def needs_argument(self) -> bool:
        return self.arguments[:1].isupper()


def split(line: str) -> tuple[str, str]:
    """A command's name, and what follows it."""
    name, *rest = line.split(None, 1)
    return name.lower(), "".join(rest)


def run(session: Session, line: str) -> None:
    name, rest = split(line)
    if (command := COMMANDS.get(ALIASES.get(name, name))) is None:
        hint = did_you_mean(name, COMMANDS) or ":help lists them"
        raise error(Source(name).span, "there is no such command", hint)
    if command.takes not in ("condition", "statements"):
        rest = re.sub(r"""("[^"]*")|(?:^|\s)#\s.*|;\s*$""", lambda match: match[1] or "", rest).strip()
    if (command.needs_argument and not rest.strip()) or (rest and command.takes == "nothing"):
        message = "this takes nothing after it" if rest.strip() else "something must follow this"
        raise error(Source(name).span, message, f"write: {name} {command.arguments}".strip())
    command.run(session, Source(name, rest))


def _users(session: Session, condition: Source) -> None:
    matches = session.workspace.matching(condition if condition.text.strip() else None, USERS_LISTED)
    display.show_matches(session.console, matches)


def _columns(session: Session, _: Source) -> None:
    display.show_summaries(session.console, session.workspace.columns())


def _list(session: Session, _: Source) -> None:
    display.show_statements(session.console, session.workspace.statements)
    if not session.workspace.statements:
        session.say("There are no statements yet.")


def _drop(session: Session, argument: Source) -> None:
    numbered = {str(number): statement for number, statement in enumerate(session.workspace.statements, 1)}
    numbers = dict.fromkeys(argument.text.replace(",", " ").split())
    if unknown := [number for number in numbers if number not in numbered]:
        raise error(argument.span, f"there is no statement {unknown[0]}", ":list shows their numbers")
    changed = session.workspace.with_statements(each for number, each in numbered.items() if number not in numbers)
    session.become(changed, "\n".join(f"Dropped: {display.one_line(numbered[number])}" for number in numbers))


def _reset(session: Session, _: Source) -> None:
    statements = session.workspace.statements
    data = [each for each in statements if isinstance(each, nodes.TableFrom | nodes.ConstraintsFrom | nodes.Item)]
    message = f"Dropped {counted(len(statements) - len(data), 'statement')}; the data stays."
    session.become(session.workspace.with_statements(data), message)
    session.group = ()


def _members(session: Session, argument: Source) -> list[str]:
    keys = KeyArguments.read(argument.name, [argument.text], session.workspace).keys
    if not keys or len(set(keys)) < len(keys):
        raise error(argument.span, "name at least one user, and each only once")
    return keys


def _group(session: Session, argument: Source) -> None:
    if argument.text:
        session.group = _members(session, argument)
    if session.group:
        session.say(f"The current group has {counted(len(session.group), 'member')}: {listed(session.group, 200)}.")
    else:
        session.say("There is no current group. :solve finds one, and :group a,b,c names one.")


def _test(session: Session, argument: Source) -> None:
    if not (members := _members(session, argument) if argument.text else session.group):
        raise error(argument.span, "there is no current group", "find one with :solve, or name one: :group a,b,c")
    terminal.show_result(session.console, session.workspace.test(members))


def _pass_on_ctrl_c(watching: Watch) -> None:
    """Once the best so far is shown, the rest of a script or of a pasted text is not run."""
    if watching.cancel.is_set():
        raise KeyboardInterrupt


def _solve(session: Session, argument: Source) -> None:
    options = read_options(SOLVE, argument, session.workspace)
    all_members = options.pop("all_members")
    with watch() as watching:
        result = session.workspace.solve(**options, cancel=watching.cancel, on_progress=watching.on_progress)
    terminal.show_result(session.console, result, all_members)
    if result.groups:
        session.group = result.groups[0].members
    _pass_on_ctrl_c(watching)


def _why(session: Session, argument: Source) -> None:
    if len(keys := _members(session, argument)) > 1:
        raise error(argument.span, "name one user")
    with watch() as watching:
        why = session.workspace.why(keys[0], cancel=watching.cancel, on_progress=watching.on_progress)
    terminal.show_why(session.console, why)
    _pass_on_ctrl_c(watching)


def _rank(session: Session, argument: Source) -> None:
    options = read_options(RANK, argument, session.workspace)
    all_members = options.pop("all_members")
    with watch() as watching:
        ranking = session.workspace.rank(**options, cancel=watching.cancel, on_item=watching.on_item)
    terminal.show_ranking(session.console, ranking, all_members)
    _pass_on_ctrl_c(watching)


def _ast(session: Session, source: Source) -> None:
    for statement in parse(source).statements:
        session.console.print(*display.tree_lines(statement), sep="\n", soft_wrap=True)


def _help(session: Session, argument: Source) -> None:
    name = ":" + argument.text.lower().removeprefix(":")
    shown = {name: COMMANDS[name]} if name in COMMANDS else COMMANDS
    rows = [(f"{name} {command.arguments}", command.purpose) for name, command in shown.items()]
    if name not in COMMANDS:
        rows[:0] = [
            ("STATEMENT", "Test it against the users, and keep it"),
            ("? TEXT", "Test or evaluate; keep nothing"),
        ]
    grid(session.console, [[Text(usage, "bold"), Text(purpose)] for usage, purpose in rows], wrap=1)
    if name in COMMANDS and (parser := COMMANDS[name].options):
        heading(session.console, "Options")
        options = [each for each in parser.params if isinstance(each, click.Option)]
        records = sorted(filter(None, (each.get_help_record(click.Context(parser)) for each in options)))
        grid(session.console, [[Text(usage), Text(purpose)] for usage, purpose in records], wrap=1)


def _quit(session: Session, _: Source) -> None:
    raise EOFError


COMMANDS = {
    ":load": Command(files.load, "FILE", "Add a .grc file's statements, or a table of users", "file"),
    ":users": Command(_users, "[CONDITION]", "Show the users, or those who meet a condition", "condition"),
    ":columns": Command(_columns, "", "Summarise each column"),
    ":list": Command(_list, "", "Show the statements so far, numbered"),
    ":drop": Command(_drop, "N...", "Remove the statements with these numbers", "number"),
    ":undo": Command(lambda session, _: session.undo(), "", "Take back the last change to the statements"),
    ":group": Command(_group, "[KEYS]", "Show or set the current group: a,b,c or a file", "keys"),
    ":test": Command(_test, "[KEYS]", "Judge the current group, or another", "keys"),
    ":solve": Command(_solve, "[METHOD] [OPTIONS]", "Find the best group: exact, greedy or brute", "options", SOLVE),
    ":why": Command(_why, "KEY", "Say why a user is in the best group, or is not", "keys"),
    ":rank": Command(_rank, "[OPTIONS]", "Rank the items by their best group", "options", RANK),
    ":ast": Command(_ast, "TEXT", "Show how a text parses", "statements"),
    ":save": Command(files.save, "FILE.grc", "Write the statements as a file that solves alike", "file"),
    ":reset": Command(_reset, "", "Remove all statements but the data and the items"),
    ":help": Command(_help, "[COMMAND]", "Show this list, or a command's options", "options"),
    ":quit": Command(_quit, "", "Leave, as Ctrl-D does"),
}
ALIASES = {":q": ":quit", ":exit": ":quit", ":h": ":help", ":?": ":help"}
