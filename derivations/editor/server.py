"""The language server. The event loop only takes messages; one thread does all checking, and drops stale work."""

import asyncio
import gc
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from derivations.documents.formats.kinds import LATEX, MARKDOWN, NAMED, guessed_suffix
from derivations.documents.formats.source import Source
from derivations.documents.workspace import Cancelled, Workspace, plain_newlines
from derivations.editor.answers import Answers
from derivations.errors import InputError

PAUSE = 0.01  # seconds after an edit, in which the next one may come
_LANGUAGES = {"latex": ".tex", "tex": ".tex", "markdown": ".md", "rmd": ".rmd", "quarto": ".qmd"}


def _path(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path else None


class Server(LanguageServer):
    def __init__(self, checker: Workspace) -> None:
        # Whole texts: they are small, and an editor and pygls do not always agree on what ends a line.
        super().__init__("regproof", version("regproof"), types.TextDocumentSyncKind.Full)
        self.checker = checker
        self.thread_of_checks = ThreadPoolExecutor(1)
        self.answers: dict[str, asyncio.Future[Answers | None]] = {}  # for the present text of each open document
        self.waiting: list[str] = []  # the documents to check, the last edited first
        self.checked: set[str] = set()  # those that have been checked before
        self.worker: asyncio.Task[None] | None = None

    def edited(self, uri: str) -> None:
        if path := _path(uri):
            self.checker.open(path, self.workspace.get_text_document(uri).source)
        self.check_again(uri)

    def closed(self, uri: str) -> None:
        if path := _path(uri):
            self.checker.close(path)
        if (answers := self.answers.pop(uri, None)) and not answers.done():
            answers.set_result(None)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        self.checked.discard(uri)
        self.check_again()

    def check_again(self, *first: str) -> None:
        """Check these documents, and then the other open ones, which may take macros from them."""
        self.checker.cancel()
        self.waiting = list(dict.fromkeys([*first, *filter(self.answers.__contains__, self.waiting), *self.answers]))
        for uri in self.waiting:
            if uri not in self.answers or self.answers[uri].done():
                self.answers[uri] = asyncio.get_running_loop().create_future()
        if not self.worker or self.worker.done():
            self.worker = asyncio.create_task(self._work())

    async def answered(self, uri: str) -> Answers | None:
        return await asyncio.shield(self.answers[uri]) if uri in self.answers else None

    async def _work(self) -> None:
        """After an edit, its own steps are answered first, and then those that depend on them."""
        seen, is_draft = None, False
        while waiting := self.waiting:
            if waiting is not seen:  # each edit makes a new list
                seen, is_draft = waiting, waiting[0] in self.checked
                await asyncio.sleep(PAUSE)
                continue
            document = self.workspace.get_text_document(uri := waiting[0])
            task = uri, document.source, document.language_id, is_draft
            if is_draft:
                gc.disable()  # collecting would take a quarter of the wait, so it comes after the answer
            try:
                answers = await asyncio.get_running_loop().run_in_executor(self.thread_of_checks, self._check, *task)
                if waiting is self.waiting:
                    if not is_draft:
                        self.checked.add(waiting.pop(0))
                        self.answers[uri].set_result(answers)
                    is_draft = False
                    found = answers.diagnostics() if answers else []
                    self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, document.version))
            finally:
                gc.enable()

    def _check(self, uri: str, text: str, language: str | None, is_draft: bool) -> Answers | None:
        """Check a file in its project, or by itself a text that has no file or no telling suffix."""
        path = _path(uri)
        suffix = path.suffix.lower() if path else ""
        if suffix not in (*LATEX, *MARKDOWN, *NAMED):
            if suffix:  # a style file or settings, which only lend macros; or a notebook's JSON
                return None
            path, suffix = None, _LANGUAGES.get((language or "").lower()) or guessed_suffix(text)
        name = str(path or f"untitled{suffix}")
        answers = Answers(Source(name, plain_newlines(text)), suffix, self.workspace.position_codec.client_num_units)
        try:
            checked = self.checker.check(
                *[path] if path else [], text=None if path else text, name=name, draft=is_draft
            )
        except Cancelled:
            return None
        except InputError as error:
            answers.error = str(error)
        except Exception as error:  # a fault of ours must not end the checking of later edits
            answers.error = f"regproof failed ({error!r}); please report this"
        else:
            answers.findings = [finding for finding in checked if finding.file == name]
            pieces = (piece for document in self.checker.documents for piece in document.pieces)
            answers.pieces = [piece for piece in pieces if piece.span.source.file == name]
        return answers


def serve(checker: Workspace) -> None:
    server = Server(checker)

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def edited(params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
        server.edited(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def saved(_: object) -> None:
        server.check_again()

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        server.closed(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    async def fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
        answers = await server.answered(params.text_document.uri)
        return list(answers.fixes(params.text_document.uri, params.range)) if answers else []

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        answers, able = await server.answered(params.text_document.uri), server.client_capabilities.text_document
        as_markdown = types.MarkupKind.Markdown in ((able and able.hover and able.hover.content_format) or ())
        if not answers:
            return None
        return await asyncio.wrap_future(server.thread_of_checks.submit(answers.hover, params.position, as_markdown))

    try:
        server.start_io(stdout=open(os.dup(sys.stdout.fileno()), "wb"))  # noqa: SIM115, since pygls closes it
    finally:
        checker.cancel()
