"""The line editor: highlighting, completion, history and the toolbar."""

import re
from collections.abc import Iterator
from pathlib import Path

import click
from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.filters import completion_is_selected, is_searching
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import PygmentsLexer
from prompt_toolkit.styles import Style

from grouprec_dsl.app.completion import complete
from grouprec_dsl.app.highlighting import GrcLexer
from grouprec_dsl.app.repl import commands
from grouprec_dsl.app.repl.entries import goes_on, language_part, last_entry
from grouprec_dsl.app.repl.options import words_after
from grouprec_dsl.app.repl.session import Session
from grouprec_dsl.app.terminal.text import escaped
from grouprec_dsl.app.wording import counted
from grouprec_dsl.syntax.printer import INDENT, quote

# The terminal's own colours, so that light and dark themes both work.
STYLE = Style.from_dict(
    {
        "prompt": "bold",
        "pygments.keyword": "ansiblue bold",
        "pygments.name.builtin": "ansimagenta",
        "pygments.literal.string": "ansigreen",
        "pygments.literal.number": "ansicyan",
        "pygments.comment": "ansibrightblack italic",
        "auto-suggestion": "ansibrightblack",
    }
)
_OPEN_PATH = re.compile(r"""(?i)^\s*(?:users|items|scores|ratings)\s+from\s+["']([^"'\n]*)\Z""")


class Prompt:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._editor: PromptSession[str] = PromptSession(
            [("class:prompt", "grc> ")],
            prompt_continuation="...> ",
            multiline=True,
            key_bindings=_keys(),
            lexer=PygmentsLexer(GrcLexer),
            style=STYLE,
            include_default_pygments_style=False,
            completer=ShellCompleter(session),
            complete_in_thread=True,
            reserve_space_for_menu=6,
            history=_history(session),
            auto_suggest=AutoSuggestFromHistory(),
            enable_suspend=True,
        )

    def read(self) -> str:
        """Ctrl-C gives an empty entry, and Ctrl-D raises `EOFError`."""
        try:
            return self._editor.prompt(bottom_toolbar=_toolbar(self._session))
        except KeyboardInterrupt:
            return ""


def _toolbar(session: Session) -> str:
    users, setup = session.workspace.users, session.workspace.setup
    choose = setup.choose
    size = choose and (choose.most if choose.fewest == choose.most else f"{choose.fewest} to {choose.most}")
    parts = [
        "no users" if users is None else counted(len(users), "user"),
        f"k = {size}" if size else "no size",
        counted(len(setup.constraints), "constraint"),
        *([f"group of {len(session.group):,}"] if session.group else []),
        ":help",
    ]
    return " " + "  |  ".join(parts)


def _history(session: Session) -> History:
    """Constraints name people, so only their author may read the file."""
    path = Path(click.get_app_dir("grouprec")) / "history"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.chmod(0o600)
    except OSError as cause:
        session.say(f"History will not be kept: cannot write {path} ({cause.strerror}).", "yellow")
        return InMemoryHistory()
    return FileHistory(path)


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=~completion_is_selected & ~is_searching)
    def run_or_go_on(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if not goes_on(last_entry(buffer.text)):
            buffer.validate_and_handle()
            return
        opens_block = buffer.document.current_line_before_cursor.rstrip().endswith("{")
        buffer.newline()
        buffer.insert_text(INDENT if opens_block else "")

    @keys.add("enter", filter=completion_is_selected)
    def take_completion(event: KeyPressEvent) -> None:
        event.current_buffer.complete_state = None

    @keys.add("}")
    def close_block(event: KeyPressEvent) -> None:
        if event.current_buffer.document.current_line_before_cursor == INDENT:
            event.current_buffer.delete_before_cursor(len(INDENT))
        event.current_buffer.insert_text("}")

    return keys


class ShellCompleter(Completer):
    def __init__(self, session: Session) -> None:
        self._session = session

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        entry = last_entry(document.text_before_cursor)
        if (text := language_part(entry)) is None:
            yield from self._of_command(entry, complete_event)
        elif path := _OPEN_PATH.match(text):
            yield from _paths(path[1], complete_event)
        else:
            for each in complete(text, document.text_after_cursor, self._session.workspace.suggestions):
                # After a space, a menu that nobody asked for is welcome only if it comes from the data.
                if each.before or complete_event.completion_requested or each.sort in ("value", "attribute"):
                    inserted = each.text[: len(each.text) - each.after]
                    yield Completion(inserted, -each.before, escaped(each.text), each.sort)

    def _of_command(self, entry: str, event: CompleteEvent) -> Iterator[Completion]:
        name, rest = commands.split(entry)
        if entry.lower() == name:
            for known, command in commands.COMMANDS.items():
                if known.startswith(name):
                    yield Completion(known, -len(name), display_meta=command.purpose)
        elif name in commands.COMMANDS:
            yield from self._of_argument(commands.COMMANDS[name], rest, event)

    def _of_argument(self, command: commands.Command, typed: str, event: CompleteEvent) -> Iterator[Completion]:
        if command.takes == "file":
            yield from _paths(typed.lstrip("\"'"), event)
        elif command.takes == "keys":
            start = typed.rpartition(",")[2].lstrip()
            for key in self._session.workspace.suggestions.user_keys(start.lstrip('"')):
                yield Completion(quote(key) if re.search('[,"#;]', key) else key, -len(start), escaped(key), "user")
        elif command.options:
            start = typed.rpartition(" ")[2]
            for word in words_after(command.options, typed.removesuffix(start).split()):
                if word.startswith(start) and (start or event.completion_requested or not word.startswith("-")):
                    yield Completion(word, -len(start))


def _paths(start: str, event: CompleteEvent) -> Iterator[Completion]:
    yield from PathCompleter(expanduser=True).get_completions(Document(start), event)
