"""The language server: diagnostics, completion and formatting, over stdin and stdout."""

import asyncio
import re
from bisect import bisect_right
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from itertools import accumulate

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.workspace import TextDocument

from grouprec_dsl.app.completion import Candidate, Sort, complete
from grouprec_dsl.diagnostics import Diagnostic, GrcError, Source
from grouprec_dsl.syntax.formatter import format_source
from grouprec_dsl.workspace.drafts import Draft

PAUSE_SECONDS = 0.15
"""How long typing must pause before a file is checked."""
SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
ICONS: dict[Sort, types.CompletionItemKind] = {
    "value": types.CompletionItemKind.Value,
    "user": types.CompletionItemKind.Reference,
    "item": types.CompletionItemKind.Reference,
    "column": types.CompletionItemKind.Field,
    "attribute": types.CompletionItemKind.Property,
    "keyword": types.CompletionItemKind.Keyword,
}


class Snapshot:
    """One version of a document. Converts between its characters and the client's positions."""

    def __init__(self, document: TextDocument) -> None:
        self.source = Source(document.path, document.source)
        self.version = document.version
        self._codec = document.position_codec
        # The protocol knows three line ends, and `str.splitlines` many more.
        self._lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", document.source)
        self._starts = [0, *accumulate(map(len, self._lines[:-1]))]

    def offset(self, position: types.Position) -> int:
        place = self._codec.position_from_client_units(self._lines, position)
        return self._starts[place.line] + place.character

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self._position(start), self._position(end))

    def _position(self, offset: int) -> types.Position:
        line = bisect_right(self._starts, offset) - 1
        return types.Position(line, self._codec.client_num_units(self.source.text[self._starts[line] : offset]))

    def diagnostic(self, diagnostic: Diagnostic) -> types.Diagnostic:
        message = diagnostic.message + (f"\nhint: {diagnostic.hint}" if diagnostic.hint else "")
        place = self.range(diagnostic.span.start, diagnostic.span.end)
        return types.Diagnostic(place, message, SEVERITIES[diagnostic.severity], source="grouprec")

    def completion(self, candidate: Candidate, cursor: int, rank: int) -> types.CompletionItem:
        start = cursor - candidate.before
        return types.CompletionItem(
            candidate.text,
            kind=ICONS[candidate.sort],
            detail=candidate.sort,
            sort_text=f"{rank:05}",
            filter_text=self.source.text[start:cursor] or None,  # the server has filtered already
            text_edit=types.TextEdit(self.range(start, cursor + candidate.after), candidate.text),
        )


class Server(LanguageServer):
    """Checks run one at a time beside the event loop, so that reading a large table holds up no request."""

    def __init__(self) -> None:
        super().__init__("grouprec", version("grouprec"), text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.drafts: dict[str, Draft] = {}
        """By URI: the version that was checked last."""
        self.checks: dict[str, asyncio.Task[None]] = {}
        self._checker = ThreadPoolExecutor(1)

    def snapshot(self, uri: str) -> Snapshot:
        return Snapshot(self.workspace.get_text_document(uri))

    def check_soon(self, uri: str, delay: float) -> None:
        if uri in self.checks:
            self.checks[uri].cancel()
        self.checks[uri] = asyncio.create_task(self._publish(uri, delay))

    def publish(self, uri: str, diagnostics: list[types.Diagnostic], version: int | None = None) -> None:
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, version))

    async def _publish(self, uri: str, delay: float) -> None:
        await asyncio.sleep(delay)
        snapshot = self.snapshot(uri)
        found = await asyncio.wrap_future(self._checker.submit(self._check, uri, snapshot.source))
        self.publish(uri, [snapshot.diagnostic(each) for each in found], snapshot.version)

    def _check(self, uri: str, source: Source) -> list[Diagnostic]:
        draft = Draft.of(source, self.drafts.get(uri))
        found = draft.check()
        self.drafts[uri] = draft  # even if this version is outdated by now, its tables serve the next
        return found

    def forget(self, uri: str) -> None:
        self.checks.pop(uri).cancel()
        self._checker.submit(self.drafts.pop, uri, None)
        self.publish(uri, [])


def _opened(ls: Server, params: types.DidOpenTextDocumentParams | types.DidSaveTextDocumentParams) -> None:
    ls.check_soon(params.text_document.uri, 0)


def _changed(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    ls.check_soon(params.text_document.uri, PAUSE_SECONDS)


def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.forget(params.text_document.uri)


async def _completions(ls: Server, params: types.CompletionParams) -> types.CompletionList:
    uri = params.text_document.uri
    snapshot = ls.snapshot(uri)
    while uri not in ls.drafts and uri in ls.checks and not ls.checks[uri].done():
        await asyncio.wait([ls.checks[uri]])
    if uri not in ls.drafts:
        return types.CompletionList(False, [])
    text, cursor = snapshot.source.text, snapshot.offset(params.position)
    found = await asyncio.to_thread(complete, text[:cursor], text[cursor:], ls.drafts[uri].workspace.suggestions)
    items = [snapshot.completion(candidate, cursor, rank) for rank, candidate in enumerate(found)]
    return types.CompletionList(is_incomplete=True, items=items)


def _formatted(ls: Server, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    snapshot = ls.snapshot(params.text_document.uri)
    try:
        text = format_source(snapshot.source)
    except GrcError:
        return []  # its errors are on show already
    old = snapshot.source.text
    return [] if text == old.replace("\r\n", "\n") else [types.TextEdit(snapshot.range(0, len(old)), text)]


def serve() -> None:
    server = Server()
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_opened)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(_opened)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_changed)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(['"', ".", "`"]))(_completions)
    server.feature(types.TEXT_DOCUMENT_FORMATTING)(_formatted)
    server.start_io()
