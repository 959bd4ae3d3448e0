"""Reads entries from a terminal or a pipe, and runs each."""

import sys
from contextlib import suppress

from grouprec_dsl.app import terminal
from grouprec_dsl.app.exits import Exit
from grouprec_dsl.app.files import stdin_lines
from grouprec_dsl.app.repl import commands, display
from grouprec_dsl.app.repl.entries import entries
from grouprec_dsl.app.repl.session import INPUT, Session
from grouprec_dsl.app.terminal.text import say
from grouprec_dsl.diagnostics import GrcError, Source
from grouprec_dsl.workspace.workspace import Workspace


def run(workspace: Workspace) -> int:
    """Raises the errors of the workspace itself, since no line could succeed on top of them."""
    session = Session(workspace)
    session.check(workspace)
    return _interact(session) if sys.stdin.isatty() else _run_script(session)


def _interact(session: Session) -> int:
    from grouprec_dsl.app.repl.prompt import Prompt

    users = session.workspace.users
    session.say('Load some users: users from "file.csv"' if users is None else display.describe_users(users))
    session.say("Type a constraint to test and keep it, ? TEXT to only test it, or :help.", "dim")
    prompt = Prompt(session)
    while True:
        try:
            for entry in entries(prompt.read().split("\n")):
                _execute(session, entry)
        except KeyboardInterrupt:
            session.errors.print()
            say(session.errors, "Stopped by Ctrl-C.", "dim")
        except EOFError:
            return Exit.OK


def _run_script(session: Session) -> int:
    """Goes on after a line that fails, as a person would; the exit status tells of it."""
    status = Exit.OK
    with suppress(EOFError):
        for entry in entries(line.removesuffix("\n") for line in stdin_lines()):
            status = status if _execute(session, entry) else Exit.BAD_INPUT
    return status


def _bare_command(session: Session, entry: str) -> str | None:
    """A command that is typed alone without its colon, or as other shells spell it. A column of that name wins."""
    word = entry.strip().removesuffix(";").lower()
    command = ":" + word.removeprefix("\\")
    is_known = command in commands.COMMANDS or command in commands.ALIASES
    return command if is_known and word not in session.workspace.suggestions.columns else None


def _execute(session: Session, entry: str) -> bool:
    """Whether it succeeded."""
    try:
        if entry.startswith(":"):
            commands.run(session, entry)
        elif entry.startswith("?"):
            session.ask(Source(INPUT, entry[1:].lstrip()))
        elif command := _bare_command(session, entry):
            commands.run(session, command)
        else:
            session.keep(Source(INPUT, entry))
    except GrcError as failure:
        terminal.show_diagnostics(session.errors, failure.diagnostics)
        return False
    return True
