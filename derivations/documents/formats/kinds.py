"""The kinds of file that are read, each as the texts that it holds."""

import json
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from derivations.documents.formats import markdown, plain_text
from derivations.documents.formats.source import Mark, Marked, Source, blank
from derivations.errors import InputError

LATEX = (".tex", ".ltx", ".rnw", ".snw", ".rtex")
MARKDOWN = (".md", ".markdown", ".rmd", ".rmarkdown", ".qmd", ".mdx")
SUFFIXES = (*LATEX, *MARKDOWN, ".ipynb")  # those that a folder is searched for
NAMED = (".txt",)  # read only when named, since most such files are not notes
NAMES = ".tex, .Rnw, .md, .Rmd, .qmd, .ipynb"
FOREIGN = (".rst", ".lyx", ".typ", ".org", ".adoc", ".docx", ".odt", ".pptx", ".jmd")  # notes that cannot be read
PACKAGES = (".sty", ".cls", ".def")  # these only lend their macros
_CHUNK = re.compile(
    r"^[ \t]*<<.*>>=.*(?:\n(?![ \t]*@[ \t]*(?:%.*)?$|[ \t]*<<.*>>=).*)*(?:\n[ \t]*@)?"
    r"|\\Sexpr\{(?:[^{}\n]|\{[^{}\n]*\})*\}",
    re.MULTILINE,
)
_MAGIC = re.compile(r"\s*%%(latex|markdown|html|javascript)\b.*", re.IGNORECASE)

Dialect = Literal["latex", "markdown", "plain"]


class FileText(NamedTuple):
    source: Source
    dialect: Dialect
    marked: Marked


def parts(name: str, text: str, suffix: str) -> Iterator[FileText]:
    if suffix == ".ipynb":
        yield from _cells(name, text)
    elif suffix in NAMED:
        yield FileText(Source(name, text), "plain", plain_text.marked(text))
    elif suffix in MARKDOWN:
        yield FileText(Source(name, text), "markdown", markdown.marked(text))
    else:
        yield FileText(Source(name, text), "latex", _without_chunks(text) if suffix in LATEX[2:] else Marked(text, {}))


def guessed_suffix(text: str) -> str:
    if re.search(r"\\begin\{document\}|\\documentclass|\\(?:sub)*section\b", text):
        return ".tex"
    return ".md" if re.search(r"[$`]|\\[(\[]|\\begin|~~~|:::|<script|\{\{", text) else ".txt"


def _without_chunks(text: str) -> Marked:
    """Blank Sweave's code. What it computes in a line is a value that we cannot see."""
    marks = {}

    def blanked(chunk: re.Match[str]) -> str:
        if names := markdown.children(chunk[0]):
            marks[chunk.start()] = Mark("include", chunk.start() + 1, values=names)
        return ("\0" if names else "?" if chunk[0][0] == "\\" else " ") + blank(chunk[0][1:])

    return Marked(_CHUNK.sub(blanked, text), marks)


def _cells(name: str, text: str) -> Iterator[FileText]:
    try:
        cells = [
            (cell["cell_type"], "".join(cell["source"]).replace("\r\n", "\n"), cell.get("metadata") or {})
            for cell in json.loads(text)["cells"]
        ]
        types = [str(data.get("raw_mimetype") or data.get("format") or "markdown") for _, _, data in cells]
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not a Jupyter notebook: its JSON breaks at line {error.lineno}") from error
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{name} is not a Jupyter notebook (format 4)") from error
    for number, ((kind, content, _), language) in enumerate(zip(cells, types, strict=True), 1):
        source = Source(name, content, number)
        if kind == "code":
            magic = _MAGIC.match(content)
            language, content = (magic[1].lower(), blank(magic[0]) + content[magic.end() :]) if magic else ("", "")
        if kind == "markdown" or language.endswith(("markdown", "html")):
            yield FileText(source, "markdown", markdown.marked(content))
        elif language.endswith("tex"):
            yield FileText(source, "latex", Marked(content, {}))
        elif language == "javascript":
            yield FileText(source, "markdown", Marked("\0", {0: Mark("settings", 1, values=(f"<script>{content}",))}))
