"""Where one entry ends: at a line's end, unless the parser says that its statement goes on."""

from collections.abc import Iterable, Iterator

from grouprec_dsl.app.repl import commands
from grouprec_dsl.syntax.parser import is_incomplete


def language_part(entry: str) -> str | None:
    """The end of an entry that is written in the language, if any is."""
    entry = entry.lstrip()
    if not entry.startswith(":"):
        return entry.removeprefix("?")
    name, rest = commands.split(entry)
    command = commands.COMMANDS.get(name)
    return rest if command and command.takes in ("condition", "statements") and entry.lower() != name else None


def entries(lines: Iterable[str]) -> Iterator[str]:
    pending: list[str] = []
    for line in lines:
        if pending and line.lstrip().startswith((":", "?")):  # what was left open fails, and swallows nothing
            yield "\n".join(pending)
            pending = []
        pending.append(line if pending else line.lstrip())
        if not goes_on("\n".join(pending)):
            yield "\n".join(pending)
            pending = []
    if pending:
        yield "\n".join(pending)


def goes_on(entry: str) -> bool:
    return is_incomplete(language_part(entry) or "")


def last_entry(text: str) -> str:
    return list(entries(text.split("\n")))[-1]
