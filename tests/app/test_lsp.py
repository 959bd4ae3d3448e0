"""The language server in a process of its own, spoken to by pygls's client."""

import asyncio
import json
import os
import subprocess
import sys
from itertools import count

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

PEOPLE = "name,age,town\nAnn,20,Leeds\nBo,30,York\n"
FROM = 'users from "people.csv"\n'


class Editor:
    def __init__(self, runner):
        self.runner, self.versions = runner, count(1)
        self.run(self._start())

    def run(self, awaitable):
        return self.runner.run(asyncio.wait_for(awaitable, 60))

    async def _start(self):
        self.client, self.published = LanguageClient("test", "1"), asyncio.Queue()
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.put_nowait(params))
        await self.client.start_io(sys.executable, "-c", "from grouprec_dsl.app.cli import main; main()", "lsp")
        await self.client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
        self.client.initialized(types.InitializedParams())

    async def stop(self):
        await self.client.shutdown_async(None)
        self.client.exit(None)
        await self.client.stop()

    def open(self, path, text):
        self.document = types.TextDocumentIdentifier(path.as_uri())
        item = types.TextDocumentItem(path.as_uri(), "grc", version := next(self.versions), text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return self.diagnostics(version)

    def type(self, text):
        document = types.VersionedTextDocumentIdentifier(version := next(self.versions), self.document.uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        return self.diagnostics(version)

    def diagnostics(self, version):
        while (published := self.run(self.published.get())).version != version:
            pass
        return [(place(each.range), each.message) for each in published.diagnostics]

    def complete(self, line, character):
        params = types.CompletionParams(self.document, types.Position(line, character))
        items = self.run(self.client.text_document_completion_async(params)).items
        return [(place(item.text_edit.range), item.text_edit.new_text) for item in items]

    def format(self):
        params = types.DocumentFormattingParams(self.document, types.FormattingOptions(2, True))
        return [(place(e.range), e.new_text) for e in self.run(self.client.text_document_formatting_async(params))]


def place(span):
    return span.start.line, span.start.character, span.end.line, span.end.character


@pytest.fixture(scope="module")
def editor():
    with asyncio.Runner() as runner:
        editor = Editor(runner)
        yield editor
        editor.run(editor.stop())


@pytest.fixture
def file(tmp_path):
    (tmp_path / "my trip").mkdir()
    (tmp_path / "my trip/people.csv").write_text(PEOPLE)
    return tmp_path / "my trip/trip.grc"


def test_diagnostics_follow_the_unsaved_text(editor, file):
    assert editor.open(file, FROM + "agee > 3\n") == [
        ((1, 0, 1, 4), "the users have no column `agee`\nhint: did you mean `age`?")
    ]
    assert [where[0] for where, _ in editor.type(FROM + 'age >\ntown = "Yrok"\nagee > 3')] == [1, 2, 3]
    assert editor.type(FROM + "age > 3") == []
    editor.type("age >")
    editor.client.text_document_did_close(types.DidCloseTextDocumentParams(editor.document))
    assert editor.diagnostics(None) == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_positions_are_utf_16(editor, file, line_end):
    text = (FROM + '# \u2028 \x0c\nlet face = "😀😀"; ag > 3\n').replace("\n", line_end)
    assert [where for where, _ in editor.open(file, text)] == [(2, 19, 2, 21)]
    assert editor.complete(2, 21) == [((2, 19, 2, 21), "age")]


def test_completion_of_values_and_keywords(editor, file):
    editor.open(file, FROM + 'town = "y"\ninclude at le')
    assert editor.complete(1, 9) == [((1, 7, 1, 10), '"York"')]
    assert editor.complete(2, 13) == [((2, 11, 2, 13), "least")]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,age\na,1\na,2\n", 'row 3, column id: the key "a" is also in row 2'),
        ("id,age\na,1\nb,2\nc,old\n", "row 4, column age"),
        ("id,age,constraints\na,1,agee > 3\n", "row 2, column constraints: the users have no column"),
        (None, "there is no file"),
    ],
)
def test_an_error_in_the_data_is_on_the_from_line(editor, file, table, message):
    if table:
        file.with_name("faulty.csv").write_text(table)
    text = 'users from "faulty.csv"\nage > 0\n'
    for line, found in enumerate([editor.open(file, text), editor.type("\n" + text)]):
        ((where, said),) = found
        assert where == (line, 11, line, 23)
        assert message in said


@pytest.mark.parametrize(("first", "problems"), [("id,age\na,1\nb,2\n", 0), ("id,age\na,1\na,2\n", 1)])
def test_a_table_is_read_again_only_once_it_is_written_to(editor, file, first, problems):
    table = file.with_name("people.csv")
    table.write_text(first)
    assert len(editor.open(file, FROM + "age > 1")) == problems
    stamp = table.stat().st_mtime_ns
    table.write_text("id,old\na,1\nb,2\n")
    os.utime(table, ns=(stamp, stamp))
    assert not any("no column" in message for _, message in editor.type(FROM + "age > 12"))
    os.utime(table, ns=(stamp + 10**9, stamp + 10**9))
    assert "no column `age`" in editor.type(FROM + "age > 123")[0][1]


def test_a_pipe_is_not_waited_on(editor, file):
    os.mkfifo(file.with_name("pipe.csv"))
    assert "not a regular file" in editor.open(file, 'users from "pipe.csv"')[0][1]


def test_formatting(editor, file):
    editor.open(file, "age>3 # 😀")
    assert editor.format() == [((0, 0, 0, 10), "age > 3  # 😀\n")]
    editor.type("age>")
    assert editor.format() == []


def test_an_orderly_exit_is_no_failure():
    messages = [{"id": 1, "method": "initialize", "params": {"capabilities": {}}}, {"id": 2, "method": "shutdown"}]
    bodies = [json.dumps({"jsonrpc": "2.0"} | each) for each in [*messages, {"method": "exit"}]]
    stream = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies).encode()
    server = subprocess.run(
        [sys.executable, "-m", "grouprec_dsl", "lsp"], input=stream, capture_output=True, timeout=60
    )
    assert (server.returncode, server.stderr) == (0, b"")
