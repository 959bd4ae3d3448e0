"""What each command does: load the workspace, ask it, and hand the answer over."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import click

from grouprec_dsl.app import terminal, wording
from grouprec_dsl.app.exits import Exit
from grouprec_dsl.app.output import Output, note, print_json
from grouprec_dsl.app.running import Watch, watch
from grouprec_dsl.app.terminal.text import say
from grouprec_dsl.diagnostics import Diagnostic, GrcError, Source
from grouprec_dsl.workspace.results import Result
from grouprec_dsl.workspace.workspace import Overrides, Workspace


def run(command: str, options: dict[str, Any]) -> int:
    """`options` are click's. Those that are neither inputs nor outputs go to the workspace as they are."""
    given = {name: options.pop(name) for name in ("files", "statements", "users")}
    given |= {name: options.pop(name) for name in Overrides.__optional_keys__ & options.keys()}
    output = Output(**{each.name: options.pop(each.name) for each in fields(Output) if each.name in options})
    if command != "repl" and not (given["files"] or given["statements"] or given["users"]):
        raise click.UsageError("name a .grc file, or give --users and -e")
    if command == "check":
        return check(lambda: _load(**given), output)
    workspace = _load(**given)
    if command == "repl":
        from grouprec_dsl.app.repl.shell import run as run_shell

        return run_shell(workspace)
    questions: dict[str, Callable[..., int]] = {"solve": solve, "test": test, "why": why, "rank": rank}
    try:
        return questions[command](workspace, output, **_prepare(workspace, output, options))
    except GrcError as failure:
        raise GrcError(*(_at_option(each, {*options, "item"}) for each in failure.diagnostics)) from None


def _at_option(diagnostic: Diagnostic, names: Collection[str]) -> Diagnostic:
    """The workspace blames `time_limit`, where the user typed `--time-limit`."""
    source = diagnostic.span.source
    if source.name not in names or source.text:
        return diagnostic
    return replace(diagnostic, span=Source("--" + source.name.replace("_", "-")).span)


def _load(files: Sequence[Path], statements: Sequence[str], **overrides: Any) -> Workspace:
    return Workspace.load(*files, extra=[Source("-e", text) for text in statements], **overrides)


def _prepare(workspace: Workspace, output: Output, options: dict[str, Any]) -> dict[str, Any]:
    """Does all that can fail before a search: checks the program and the target, and reads the lists of keys."""
    from grouprec_dsl.app.key_arguments import read_key_options

    output.check_target(workspace.files)
    diagnostics = workspace.check()
    if any(each.severity == "error" for each in diagnostics):
        raise GrcError(*diagnostics)
    terminal.show_diagnostics(terminal.console(stderr=True), diagnostics, terminal.MOST_WARNINGS)
    lists = read_key_options(options, workspace)
    output.check_target(file for each in lists.values() for file in each.files)
    return options | {name: each.keys for name, each in lists.items()}


def solve(workspace: Workspace, output: Output, **options: Any) -> int:
    streams = options["top"] > 1 and output.streams
    with watch() as watching:
        on_group = output.stream(workspace.model(), watching) if streams else None
        result = workspace.solve(**options, cancel=watching.cancel, on_progress=watching.on_progress, on_group=on_group)
    if result.proven and 0 < len(result.groups) < options["top"]:
        result = replace(result, notes=(*result.notes, "There are no more groups to list."))
    if streams and result.groups:
        output.end_stream(result)
    else:
        output.deliver(result)
    return _exit([result], watching)


def test(workspace: Workspace, output: Output, group: list[str]) -> int:
    result = workspace.test(group)
    output.deliver(result)
    return _exit([result])


def why(workspace: Workspace, output: Output, user: str, **options: Any) -> int:
    with watch() as watching:
        answer = workspace.why(user, **options, cancel=watching.cancel, on_progress=watching.on_progress)
    if output.format == "json":
        print_json(answer.to_json())
    else:
        terminal.show_why(terminal.console(), answer)
    return _exit([answer.best], watching)


def rank(workspace: Workspace, output: Output, **options: Any) -> int:
    with watch() as watching:
        ranking = workspace.rank(**options, cancel=watching.cancel, on_item=watching.on_item)
    output.deliver(ranking)
    return _exit([each.result for each in ranking.items], watching)


def check(load: Callable[[], Workspace], output: Output) -> int:
    users = None
    try:
        workspace = load()
        diagnostics = workspace.check()
    except GrcError as failure:
        diagnostics = list(failure.diagnostics)
    errors = sum(each.severity == "error" for each in diagnostics)
    if not errors:
        users = workspace.users
    if output.format == "json":
        print_json({"ok": not errors, "diagnostics": [_diagnostic_json(each) for each in diagnostics]})
    else:
        terminal.show_diagnostics(terminal.console(stderr=True), diagnostics)
        counts = f"{wording.counted(errors, 'error')}, {wording.counted(len(diagnostics) - errors, 'warning')}"
        data = "without data" if users is None else f"against {wording.counted(len(users), 'user')}"
        say(terminal.console(), f"{counts}." if errors else f"{counts}; checked {data}.", "red" if errors else "green")
    return Exit.BAD_INPUT if errors else Exit.OK


def _diagnostic_json(diagnostic: Diagnostic) -> dict[str, object]:
    span = diagnostic.span
    place = {"file": span.file, "line": span.line, "column": span.column, "header": span.source.header}
    return place | {"severity": diagnostic.severity, "message": diagnostic.message, "hint": diagnostic.hint}


def _exit(results: Iterable[Result], watching: Watch | None = None) -> int:
    if watching and watching.cancel.is_set():
        note("Stopped by Ctrl-C.")
        return Exit.INTERRUPTED
    return Exit.OK if any(result.status in ("optimal", "feasible") for result in results) else Exit.NO
