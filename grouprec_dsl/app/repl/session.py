"""What the shell holds between lines, and what it does with typed statements."""

from collections.abc import Sequence
from pathlib import Path

from grouprec_dsl.app import terminal
from grouprec_dsl.app.repl import display
from grouprec_dsl.app.terminal.text import say
from grouprec_dsl.diagnostics import GrcError, Source, error
from grouprec_dsl.syntax import nodes
from grouprec_dsl.syntax.parser import parse
from grouprec_dsl.workspace.queries import asks_for_a_value
from grouprec_dsl.workspace.workspace import Workspace

INPUT = "<input>"
"""The name of typed text. It has no folder, so the paths in it are relative to the current one."""
MOST_PROBED = 5
SEARCH_SECONDS = 1.5


class Session:
    """Workspaces are immutable, so a line that fails or is interrupted leaves everything as it was."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.group: Sequence[str] = ()
        self.earlier: list[Workspace] = []
        self.saved: set[Path] = set()
        self.console = terminal.console()
        self.errors = terminal.console(stderr=True)

    def say(self, text: str, style: str = "") -> None:
        say(self.console, text, style)

    def keep(self, source: Source) -> None:
        if statements := parse(source).statements:
            changed = self._try(statements)
            for statement in _lost(self.workspace, changed):
                self.say(f"This replaces: {display.one_line(statement)}", "dim")
            self._advance(changed)

    def ask(self, source: Source) -> None:
        """Like `keep`, but keeps nothing; and a value is an answer too."""
        if not (statements := parse(source).statements):
            raise error(source.span, "there is nothing to test", "for example: ? age > 60, or ? avg(age)")
        values = [value for statement in statements if (value := asks_for_a_value(statement))]
        if len(values) < len(statements):
            self._try(statements, kept=False)
            self.say("Not kept.", "dim")
            return
        for value in values:
            for finding in self.workspace.evaluate(value, self.group, SEARCH_SECONDS):
                display.show_finding(self.console, self.errors, finding)

    def become(self, changed: Workspace, message: str) -> None:
        """Takes a step that was not typed as statements."""
        self.check(changed, self.workspace)
        self.say(message)
        self._report(changed)
        self._advance(changed)

    def undo(self) -> None:
        if not self.earlier:
            raise error(Source(":undo").span, "there is nothing to undo")
        undone, restored = self.workspace, self.earlier.pop()
        self._switch(restored)
        for verb, statements in (("Removed", _lost(undone, restored)), ("Restored", _lost(restored, undone))):
            if statements:
                what = display.one_line(statements[0]) if len(statements) == 1 else f"{len(statements):,} statements"
                self.say(f"{verb}: {what}")

    def check(self, changed: Workspace, before: Workspace | None = None) -> None:
        """Raises its errors, and shows the warnings that are new.

        Errors in the users' own constraints are only shown, as a later line may mend them by stating the item.
        """
        diagnostics, in_cells = changed.check(), set(changed.cell_errors())
        if errors := [each for each in diagnostics if each.severity == "error" and each not in in_cells]:
            raise GrcError(*errors)
        known = set(before.check() if before else ())
        new = [each for each in diagnostics if each not in known]
        terminal.show_diagnostics(self.errors, (each for each in new if each not in in_cells), terminal.MOST_WARNINGS)
        terminal.show_diagnostics(self.errors, [each for each in new if each in in_cells][:1])

    def _try(self, statements: tuple[nodes.Statement, ...], kept: bool = True) -> Workspace:
        changed = self.workspace.adding(nodes.Program(statements, span=statements[0].span))
        self.check(changed, self.workspace)
        if changed.users is None:
            self.say('No users are loaded to test this against. Load some: users from "file.csv"', "dim")
            return changed
        group = self.group if changed.users is self.workspace.users else ()
        for statement in statements if len(statements) <= MOST_PROBED else ():
            for finding in changed.probe(statement, group, SEARCH_SECONDS):
                display.show_finding(self.console, self.errors, finding)
        self._report(changed, kept)
        return changed

    def _report(self, changed: Workspace, kept: bool = True) -> None:
        if changed.users is None:
            return
        if changed.users is not self.workspace.users:
            self.say(display.describe_users(changed.users))
        if changed.cell_errors():
            self.say("Errors in the users' own constraints stop a solve; :solve lists them.", "yellow")
        else:
            display.show_outlook(self.console, changed.outlook(SEARCH_SECONDS), kept)

    def _advance(self, changed: Workspace) -> None:
        self.earlier.append(self.workspace)
        self._switch(changed)

    def _switch(self, workspace: Workspace) -> None:
        if workspace.users is not self.workspace.users:
            self.group = ()
        self.workspace = workspace


def _lost(before: Workspace, after: Workspace) -> list[nodes.Statement]:
    kept = set(map(id, after.statements))
    return [statement for statement in before.statements if id(statement) not in kept]
