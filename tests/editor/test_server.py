"""`regproof lsp`, through a real client."""

import asyncio
import sys

import pytest

pytest_lsp = pytest.importorskip("pytest_lsp")
from lsprotocol import types  # noqa: E402

pytestmark = pytest.mark.asyncio(loop_scope="module")
COMMAND = [sys.executable, "-c", "from derivations.cli.main import main; main()", "lsp"]
TRUE, FALSE = "$(a + b)^2 = a^2 + 2ab + b^2$", "$(a + b)^2 = a^2 - 2ab + b^2$"


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(COMMAND), scope="module", loop_scope="module")
async def client(lsp_client: pytest_lsp.LanguageClient):
    await lsp_client.initialize_session(types.InitializeParams(pytest_lsp.client_capabilities("visual-studio-code")))
    yield
    await lsp_client.shutdown_session()


class Buffer:
    def __init__(self, client, uri, text, language):
        self.client, self.uri, self.text, self.version = client, uri, text, 1
        self.id = types.TextDocumentIdentifier(uri)
        item = types.TextDocumentItem(uri, language, self.version, text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, text):
        self.text, self.version = text, self.version + 1
        change = [types.TextDocumentContentChangeWholeDocument(text)]
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, change))

    def offset(self, position):
        lines = self.text.splitlines(keepends=True)
        before = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
        return len("".join(lines[: position.line]) + before)

    def apply(self, action):
        (edit,) = action.edit.changes[self.uri]
        self.type(self.text[: self.offset(edit.range.start)] + edit.new_text + self.text[self.offset(edit.range.end) :])

    async def hover(self, line, character):
        params = types.HoverParams(self.id, types.Position(line, character))
        hover = await asyncio.wait_for(self.client.text_document_hover_async(params), 60)
        return hover and hover.contents.value

    async def diagnostics(self):
        await self.hover(0, 0)  # which is answered only once the present text is checked
        return list(self.client.diagnostics[self.uri])

    async def fixes(self, place):
        params = types.CodeActionParams(self.id, place, types.CodeActionContext([]))
        return await self.client.text_document_code_action_async(params)


@pytest.fixture
def opened(client, tmp_path):
    buffers = []

    def open_(name, text, language="markdown"):
        buffers.append(Buffer(client, name if ":" in name else (tmp_path / name).as_uri(), text, language))
        return buffers[-1]

    yield open_
    for buffer in buffers:
        client.text_document_did_close(types.DidCloseTextDocumentParams(buffer.id))


async def test_a_slip_is_marked_in_utf16_and_repaired(opened):
    page = opened("my notes é.md", f"# Squares\r\n\r\n😀𝛽 so {FALSE}.\r\n")
    (error,) = await page.diagnostics()
    assert (error.severity, error.code) == (types.DiagnosticSeverity.Error, "false-claim")
    assert page.text[page.offset(error.range.start) : page.offset(error.range.end)].endswith("a^2 - 2ab + b^2")
    page.apply((await page.fixes(error.range))[0])
    assert await page.diagnostics() == []
    assert (await page.hover(2, error.range.end.character - 1)).startswith("```text\nproved")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", f"So {FALSE}"),
        ("a.md", f"- One\n\n  ```math\n  {FALSE[1:-1]}\n  ```"),
        ("a.tex", f"So {FALSE}"),
        ("a.tex", f"\\begin{{align}}\n{FALSE[1:-1]}\n\\end{{align}}"),
        ("a.txt", f"So {FALSE[1:-1]}"),
    ],
)
async def test_the_comment_that_is_offered_takes_effect(opened, name, text):
    page = opened(name, f"{text}\n\nAlso $(c - d)^2 = c^2 + 2cd + d^2$.")
    first, _ = await page.diagnostics()
    page.apply((await page.fixes(first.range))[-1])
    (left,) = await page.diagnostics()
    assert page.text.splitlines()[left.range.start.line].startswith("Also")


async def test_hover_shows_a_derivation_or_a_counterexample(opened):
    page = opened("a.md", f"$(A B)^T c = B^T A^T c$\n\nAlso\n{FALSE}")
    proved, refuted = await page.hover(0, 3), await page.hover(3, 20)
    assert "read as:" in proved
    assert "BᵀAᵀc" in proved
    assert "refuted" in refuted
    assert "left  =" in refuted
    assert await page.hover(2, 1) is None


async def test_half_typed_text_is_no_error_and_only_the_last_edit_counts(opened):
    text = r"Now \[ \frac{(a + b)^2}{2} = \frac{a^2 + 2ab + b^2}{2} \]"
    page = opened("a.tex", f"{FALSE}\n\n", "latex")
    for end in range(0, len(text), 7):
        page.type(f"{FALSE}\n\n{text[:end]}")
        errors = [d for d in await page.diagnostics() if d.severity != types.DiagnosticSeverity.Information]
        assert [error.range.start.line for error in errors] == [0]
    for k in range(30):
        page.type(FALSE.replace("2ab", f"{k + 3}ab"))
    page.type(TRUE)
    assert await page.diagnostics() == []


async def test_the_projects_settings_and_unsaved_macros_are_used(opened, tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.regproof]\npreamble = ['notation.sty']")
    (tmp_path / "notation.sty").write_text(r"\def\sum{(a + b)}")
    page = opened("a.md", r"$\sum^2 = a^2 + 2ab + b^2$")
    assert await page.diagnostics() == []
    opened("notation.sty", r"\def\sum{(a - b)}", "tex")
    assert len(await page.diagnostics()) == 1


async def test_faulty_settings_are_said(opened, tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.regproof]\ncolour = 'red'")
    (note,) = await opened("a.md", TRUE).diagnostics()
    assert "no key `colour`" in note.message


async def test_a_buffer_without_a_file_is_read_by_its_language(opened):
    assert len(await opened("untitled:1", f"% {FALSE}\n{FALSE}", "latex").diagnostics()) == 1
