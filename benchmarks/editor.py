"""`regproof lsp`: the time from an edit of a 900-line page until a real client has its diagnostics."""

import asyncio
import re
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from benchmarks.check import COMMAND, NOTES, book
from benchmarks.timing import duration, print_table

LINES = 900
EDITS = 15


async def row(name: str, path: Path, text: str) -> list[str]:
    client, published = LanguageClient("benchmark", "1"), asyncio.Queue[object]()

    @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def _(params: types.PublishDiagnosticsParams) -> None:
        published.put_nowait(params)

    async def answer() -> float:
        start = perf_counter()
        await published.get()
        return perf_counter() - start

    await client.start_io(*COMMAND, "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    item = types.TextDocumentItem(path.as_uri(), "markdown", 0, text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    opening, times, whole = await answer(), [], []
    places = [found.end() for found in re.finditer(r"&\s*=", text)]
    for version, place in enumerate(places[:: max(1, len(places) // EDITS)], 1):  # each spoils another step
        change = types.TextDocumentContentChangeWholeDocument(f"{text[:place]} 2 {text[place:]}")
        document = types.VersionedTextDocumentIdentifier(version, item.uri)
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        times.append(await answer())
        whole.append(times[-1] + await answer())
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return [name, str(len(text.splitlines())), *map(duration, (opening, median(times), max(times), median(whole)))]


def main() -> None:
    pages = {"the example, repeated": book(LINES // 10)}
    if (course := NOTES / "course" / "sta302.md").is_file():
        pages["one course's notes"] = course.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        texts = {name: "\n".join(text.splitlines()[:LINES]) for name, text in pages.items()}
        rows = (asyncio.run(row(name, Path(folder, "page.md"), text)) for name, text in texts.items())
        print_table(
            ("page", "lines", "opening it", "median edit", "slowest edit", "median, with all that depends on it"), rows
        )


if __name__ == "__main__":
    main()
