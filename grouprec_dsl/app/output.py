"""Where a command's answer goes, and in what form."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import click

from grouprec_dsl.app import terminal
from grouprec_dsl.app.export.answers import Answer
from grouprec_dsl.app.export.saving import check_target, save
from grouprec_dsl.app.running import Watch
from grouprec_dsl.app.terminal.results import show_background, show_conflict, show_group, show_status
from grouprec_dsl.app.terminal.text import escaped
from grouprec_dsl.workspace.model import Model
from grouprec_dsl.workspace.results import Group, Result


@dataclass(frozen=True)
class Output:
    format: str = "table"
    all_members: bool = False
    output: Path | None = None
    name_owners: bool = False

    def check_target(self, inputs: Iterable[Path]) -> None:
        if self.output:
            check_target(self.output, inputs)

    def deliver(self, answer: Answer) -> None:
        """Saves first, so that a reader who closes the pipe does not cost the file."""
        saved = None
        try:
            if self.output:
                saved = save(answer, self.output, self.name_owners)
        finally:
            self._print(answer)
        if saved is not None:
            note(f"Saved {self.output}." if saved else f"There is no group, so {self.output} was not written.")

    @property
    def streams(self) -> bool:
        return self.format == "table" and self.output is None

    def stream(self, model: Model, watching: Watch) -> Callable[[Group], None]:
        """Prints each group as it is settled; `end_stream` prints the rest of the result."""
        console, groups = terminal.console(), list[Group]()

        def show(group: Group) -> None:
            if groups and watching.cancel.is_set():  # a long list would go on scrolling
                return
            groups.append(group)
            so_far = Result("unknown", (groups[0],), columns=model.columns, users=model.users)
            with watching.paused():
                show_group(console, so_far, group, len(groups), self.all_members)

        return show

    def end_stream(self, result: Result) -> None:
        console = terminal.console()
        console.print()
        show_status(console, result)
        show_background(console, result, self.all_members)

    def _print(self, answer: Answer) -> None:
        if self.format == "json":
            print_json(answer.to_json())
        elif self.format == "csv":
            from grouprec_dsl.app.export.sheets import csv_text

            text = csv_text(answer)
            on_screen = terminal.console().is_terminal
            click.echo(escaped(text.replace("\r\n", "\n")) if on_screen else text.encode(), nl=False)
            self._summarise(answer)
        elif isinstance(answer, Result):
            terminal.show_result(terminal.console(), answer, self.all_members)
        else:
            terminal.show_ranking(terminal.console(), answer, self.all_members)

    def _summarise(self, answer: Answer) -> None:
        """Rows of members do not show that a group is broken or unproven, or why there is none."""
        console = terminal.console(stderr=True)
        if isinstance(answer, Result):
            show_status(console, answer)
            show_conflict(console, answer)
            show_background(console, answer, self.all_members)
        else:
            terminal.show_ranking(console, answer)


def print_json(document: object) -> None:
    click.echo(json.dumps(document, indent=2))


def note(text: str) -> None:
    terminal.console(stderr=True).print(terminal.safe(text, "dim"), soft_wrap=True)
