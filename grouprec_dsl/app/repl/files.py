"""`:load` and `:save`."""

import os
from pathlib import Path

from grouprec_dsl.app.files import same_file, write_whole
from grouprec_dsl.app.repl.session import INPUT, Session
from grouprec_dsl.app.wording import counted
from grouprec_dsl.data.text import read_text
from grouprec_dsl.diagnostics import Source, error
from grouprec_dsl.syntax import nodes

FORCE = "--force"


def load(session: Session, argument: Source) -> None:
    path, workspace = _path(argument.text), session.workspace
    if path.suffix.lower() != ".grc":
        session.keep(Source(INPUT, str(nodes.TableFrom("users", nodes.Text(str(path))))))
        return
    # Loading a file again, after an edit, must not leave its old statements beside the new.
    others = [each for each in workspace.statements if not same_file(Path(each.span.file), path)]
    changed = workspace.with_statements(others).adding(read_text(path))
    count = sum(each.span.file == str(path) for each in changed.statements)
    session.become(changed, f"Loaded {counted(count, 'statement')} from {path}.")


def save(session: Session, argument: Source) -> None:
    name = argument.text.removeprefix(f"{FORCE} ").removesuffix(f" {FORCE}")
    path, workspace = _path(name.strip()), session.workspace
    if any(same_file(path, file) for file in workspace.files if file not in workspace.paths):
        raise error(argument.span, "this file holds the data, and is never written over", "choose another name")
    if path.suffix.lower() != ".grc":
        raise error(argument.span, "the name must end in .grc")
    if os.path.lexists(path) and name == argument.text and path not in session.saved:
        raise error(argument.span, "this file exists already", f"to replace it, write: :save {FORCE} {name}")
    write_whole(path, workspace.as_file(path).encode())
    session.saved.add(path)
    session.say(f"Saved {path}.")
    if workspace.skip_invalid:
        session.say("A file cannot state --skip-invalid, so give it again when you solve.", "yellow")


def _path(text: str) -> Path:
    quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"
    return Path(os.path.expanduser(text[1:-1] if quoted else text))  # noqa: PTH111 (never raises)
