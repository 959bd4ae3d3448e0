"""Each page is followed from top to bottom, in a folder that holds only the examples.

A block's first line says what to do with it:

    LANGUAGE title="f"   is saved as the file f
    grc                  is checked and solved, as an addition to the page's last .grc file if there is one
    grc error            must be refused, line by line
    python               is run; a `text output` block after it is what it prints
    console              each `$ grouprec …` is run, and prints what is shown; a line's last `…` stands for anything
"""

import io
import re
import shlex
import shutil
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from click.testing import CliRunner

import grouprec_dsl as grc
from grouprec_dsl.app.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*) *(.*)\n((?s:.*?))^```$", re.MULTILINE)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
SECONDS = re.compile(r"[\d.]+ m?s\b")


def grouprec(command):
    return CliRunner().invoke(main, shlex.split(command)[1:], env={"COLUMNS": "100"}, catch_exceptions=False).output


def steady(text):
    """Without times, and the spaces that nobody sees."""
    return "".join(f"{line.rstrip()}\n" for line in SECONDS.sub("some time", text).strip("\n").splitlines())


def errors_of(workspace):
    return [str(diagnostic) for diagnostic in workspace.check() if diagnostic.severity == "error"]


class Reader:
    def __init__(self):
        self.program, self.names, self.printed = None, {}, None

    def follow(self, language, marks, text):
        if title := re.fullmatch(r'title="(.+)"', marks):
            Path(title[1]).write_text(text, "utf-8")
            if language == "grc":
                self.program = title[1]
                self.grc(grc.load(self.program))
        elif language == "grc" and marks == "error":
            assert [line for line in text.splitlines() if not errors_of(self.workspace(line))] == []
        elif language == "grc":
            self.grc(self.workspace(text))
        elif language == "python":
            with redirect_stdout(io.StringIO()) as printed:
                exec(text, self.names)
            self.printed = printed.getvalue()
        elif marks == "output":
            assert self.printed == text
        elif language == "console":
            self.console(text)

    def workspace(self, text):
        if self.program:
            return grc.load(self.program, extra=[text])
        unread = grc.Workspace.from_text(text)
        return unread.with_statements(s for s in unread.statements if not isinstance(s, grc.nodes.TableFrom))

    def grc(self, workspace):
        assert errors_of(workspace) == []
        if workspace.users is not None:
            has_a_choice = workspace.catalogue.keys and workspace.chosen_item() is None
            assert (workspace.rank(top=1).items[0].result if has_a_choice else workspace.solve(explain=False)).proven

    def console(self, text):
        for command, shown in COMMAND.findall(text):
            if command.startswith("grouprec ") and not command.startswith("grouprec repl"):
                pattern = "(?s:.*?)".join(map(re.escape, re.split(r" *…\n", steady(shown))))
                printed = steady(grouprec(command))
                assert re.fullmatch(pattern, printed), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", [page for page in PAGES if "```" in page.read_text("utf-8")], ids=lambda p: p.name)
def test_the_examples_of(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    reader, text = Reader(), page.read_text("utf-8")
    for block in BLOCK.finditer(text):
        print(f"{page.name}:{text.count(chr(10), 0, block.start()) + 1}")
        reader.follow(*block.groups())


@pytest.mark.parametrize(
    "block",
    [
        ("grc", "", "include 10 users\n"),
        ("grc", "error", "include 10 users\ninclude at least 10 users\n"),
        ("text", "output", "never printed\n"),
        ("console", "", "$ grouprec --help\n…\nnever printed\n"),
    ],
)
def test_a_wrong_example_is_noticed(block):
    with pytest.raises(AssertionError):
        Reader().follow(*block)
