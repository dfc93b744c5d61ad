"""From a file to its prose, headings, formulas and comments to regproof, in order and with their places."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from derivations.documents.formats.hidden import blank, visible
from derivations.documents.formats.macros import DEFINER, Macros, argument
from derivations.documents.formats.source import Limit, Source, Span, Token, tokenize
from derivations.errors import InputError
from derivations.files import read_text

SUFFIXES = (".tex", ".md", ".markdown", ".rmd", ".qmd", ".ipynb")
MAX_INPUT_DEPTH = 20
MAX_INPUTS = 2_000
MAX_FORMULA = 20_000  # characters


class Piece(NamedTuple):
    """A stretch of a document. A `problem` is one that could not be taken in, and its text says why."""

    kind: Literal["prose", "break", "heading", "inline", "display", "directive", "problem"]
    span: Span
    text: str = ""
    tokens: tuple[Token, ...] = ()


_PACKAGES = r"\def\norm#1{\| #1 \|} \def\abs#1{|#1|} \def\pdv#1#2{\frac{\partial #1}{\partial #2}} \def\R{\mathbb{R}}"
_DISPLAYS = (
    r"(?:equation|align|alignat|aligned|flalign|eqnarray|IEEEeqnarray|gather|multline|split|displaymath|dmath)\*?"
)
_COMMON = (
    r"(?P<directive>\x00)|(?P<display>\$\$|\\\[|\\begin\s*\{" + _DISPLAYS + r"\})|(?P<inline>\$|\\\()"
    rf"|(?P<definer>{DEFINER})|(?P<gap>\n[ \t>]*(?=\n))"
    r"|\\(?P<input>input|include|subfile|usepackage|RequirePackage)(?![A-Za-z])\s*(?:\[[^\]\n]{0,200}\])?"
    r"(?:\{(?P<braced>[^{}\n]{1,300})\}|(?P<bare>[\w./-]+))"
)
_TEX = re.compile(
    _COMMON + r"|\\(?:chapter|(?:sub)*section|frametitle)\*?\s*(?:\[[^\]\n]{0,200}\])?(?P<heading>(?=\{))"
    r"|(?P<command>\\[A-Za-z]+)|\\."
)
_MARKDOWN = re.compile(
    _COMMON + r"|(?:^\#{1,6}|(?<=\n\n)\d+(?:\.\d+)+(?= [A-Za-z][^\n.]{0,90}\n\n))(?P<heading>[ \t])|\\.", re.MULTILINE
)
_ROOT = re.compile(r"^%+\s*!\s*TEX root\s*=\s*(.+?)\s*$", re.IGNORECASE | re.MULTILINE)


def _cells(path: Path) -> Iterator[Source]:
    try:
        for number, cell in enumerate(json.loads(read_text(path))["cells"], 1):
            if cell["cell_type"] == "markdown":
                yield Source(str(path), "".join(cell["source"]).replace("\r\n", "\n"), number)
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not a Jupyter notebook: its JSON breaks at line {error.lineno}") from error
    except (KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is not a Jupyter notebook (format 4)") from error


class Scanner:
    """Reads one document, with the files that it takes in."""

    def __init__(self, macros: str = "") -> None:
        self.macros = Macros()
        self.macros.learn(_PACKAGES + macros)
        self.included: set[Path] = set()
        self._open: list[Path] = []
        self._inputs = 0

    def file(self, path: Path) -> Iterator[Piece]:
        self._open.append(path)
        suffix = path.suffix.lower()
        for source in _cells(path) if suffix == ".ipynb" else [Source(str(path), read_text(path))]:
            if len(self._open) == 1 and (root := _ROOT.search(source.text, 0, 2000)):
                list(self._input(root[1], Span(source, *root.span())))  # for its macros
                self.included.clear()
            yield from self.source(source, tex=suffix in (".tex", ".sty"))
        self._open.pop()

    def source(self, source: Source, tex: bool) -> Iterator[Piece]:
        text, front_matter, directives = visible(source, tex)
        self.macros.learn(front_matter)
        done = position = 0
        heading_end: int | None = None

        def prose(end: int) -> Iterator[Piece]:
            nonlocal done, heading_end
            if heading_end is not None and end >= heading_end:  # a heading is a paragraph of its own
                cut, heading_end = max(heading_end, done), None
                yield Piece("prose", Span(source, done, cut), text[done:cut])
                yield Piece("break", Span(source, cut, cut))
                done = cut
            if end > done:
                yield Piece("prose", Span(source, done, end), text[done:end])

        while found := (_TEX if tex else _MARKDOWN).search(text, position):
            position, kind, pieces = found.end(), found.lastgroup, list[Piece]()
            span = Span(source, *found.span())
            if kind in ("display", "inline", "command"):
                formula = self._formula(source, text, found, tex)
                if not formula:
                    continue
                position, pieces = formula.span.end, [formula]
            elif kind == "definer":
                position = self.macros.define(text, found.start())
            elif kind in ("braced", "bare"):
                for name in found[kind].split(","):
                    pieces += self._input(name.strip(), span, package=found["input"].lower().endswith("package"))
            elif kind == "directive":
                pieces = [self._directive(*directives[found.start()])] if found.start() in directives else []
            elif kind == "gap":
                pieces = [Piece("break", span)]
            elif kind != "heading":
                continue
            yield from prose(found.start())
            yield from pieces
            done = position
            if kind == "heading":
                line_end = text.find("\n", position) % (len(text) + 1)
                title, heading_end = argument(text, position) if tex else (text[position:line_end], line_end)
                yield Piece("heading", span, title.strip())
        yield from prose(len(text))
        yield Piece("break", Span(source, len(text), len(text)))

    def _directive(self, span: Span, words: str) -> Piece:
        statement = re.sub(r"^\w+[\s:]*", "", self.macros.learn(words))
        try:
            return Piece("directive", span, words, tuple(self.macros.expand(tokenize(statement))))
        except Limit as error:
            return Piece("problem", span, str(error))

    def _formula(self, source: Source, text: str, found: re.Match[str], tex: bool) -> Piece | None:
        """Read the formula that opens here, if one does."""
        bounds = self._wrapped(text, found) if found.lastgroup == "command" else _delimited(text, found, found[0], tex)
        if not bounds:
            return None
        start, end, after = bounds
        span = Span(source, found.start(), after)
        inside = text[start:end].replace("\x00", " ")
        if not tex:
            inside = re.sub(r"(?<!\\)%.*", lambda comment: blank(comment[0]), inside)
        tokens = [Token(t.text, t.start + start, t.end + start) for t in tokenize(self.macros.learn(inside))]
        try:
            tokens = self.macros.expand(tokens)
        except Limit as error:
            return Piece("problem", span, str(error))
        silenced = "\x00" in text[start:end] and re.search(r"regproof\s*:\s*ignore", span.text)
        return Piece(
            "inline" if found.lastgroup == "inline" else "display", span, "ignore" * bool(silenced), tuple(tokens)
        )

    def _wrapped(self, text: str, found: re.Match[str]) -> tuple[int, int, int] | None:
        """Find a display that a macro opens, as in ``\\be ... \\ee`` or ``\\eq{...}``."""
        macro = self.macros.get(found[0])
        body = "".join(macro.body).strip() if macro else ""
        if not macro or not re.match(rf"\\\[|\$\$|\\begin\{{{_DISPLAYS}\}}", body):
            return None
        if not re.search(r"\\\]|.\$\$|\\end", body):
            closers = [
                re.escape(name) for name, other in self.macros.items() if other.body[:1] in (("\\end",), ("\\]",))
            ]
            closer = re.compile("(?:" + "|".join([*closers, rf"\\end\{{{_DISPLAYS}\}}"]) + ")(?![A-Za-z])")
            end = closer.search(text, found.end(), found.end() + MAX_FORMULA)
            return (found.start(), end.end(), end.end()) if end else None
        after = found.end()
        for _ in range(macro.arity):
            after = argument(text, after, MAX_FORMULA)[1]
        return found.start(), after, after

    def _input(self, name: str, span: Span, package: bool = False) -> Iterator[Piece]:
        """Take in a .tex or .sty file, by a relative path."""
        written = Path(name if name.lower().endswith((".tex", ".sty")) else name + (".sty" if package else ".tex"))
        paths = [Path(os.path.normpath(file.parent / written)) for file in (*self._open[:1], *self._open[-1:])]
        path = None if written.anchor else next((path for path in paths if os.path.isfile(path)), None)
        if not path or path.resolve().suffix.lower() not in (".tex", ".sty"):
            if not package:
                yield Piece("problem", span, f"{name} was not read: it must be a .tex or .sty file, by a relative path")
        elif path.resolve() not in [file.resolve() for file in self._open]:
            self._inputs += 1
            if len(self._open) > MAX_INPUT_DEPTH or self._inputs > MAX_INPUTS:
                limits = f"{MAX_INPUTS:,} files, {MAX_INPUT_DEPTH} deep"
                raise InputError(f"{span.source.file}, {span}: \\input goes beyond the limit of {limits}")
            self.included.add(path.resolve())
            depth = len(self._open)
            try:
                yield from (piece for piece in self.file(path) if not package)
            except (InputError, OSError) as error:
                if self._inputs > MAX_INPUTS or len(self._open) > MAX_INPUT_DEPTH:
                    raise
                del self._open[depth:]
                yield Piece("problem", span, str(error))


def _delimited(text: str, found: re.Match[str], opener: str, tex: bool) -> tuple[int, int, int] | None:
    """Return where a formula's content starts and ends, and where its closer ends."""
    start, farthest = found.end(), found.end() + MAX_FORMULA
    if opener.startswith(r"\begin"):
        closer = r"\end" + opener[opener.index("{") :]
        end = text.find(closer, start, farthest)
        return None if end < 0 else (found.start(), end + len(closer), end + len(closer))
    closer = {"$": "$", "$$": "$$", r"\[": r"\]", r"\(": r"\)"}[opener]
    if text.find(closer, start, farthest) < 0:
        return None
    depth, nested = 0, False
    for mark in _MARKS.finditer(text, start, farthest):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        if mark[0][0] == "\n" and (found.lastgroup == "inline" or mark[0].endswith("#")):
            return None
        if (
            mark[0] == "$"
            and depth > 0
            and (
                nested or re.search(r"\\(?:text|mbox)\w*\{[^{}]*$", text[max(start, mark.start() - 200) : mark.start()])
            )
        ):
            nested = not nested  # \text{if $x = 0$}
        elif text.startswith(closer, mark.start()):
            after = mark.start() + len(closer)
            is_price = text[after : after + 1].isdigit() or (
                text[start].isdigit()
                and text[mark.start() - 1] == " "
                and not re.search(r"[\\^_=]", text[start : mark.start()])
            )
            return None if opener == "$" and not tex and is_price else (start, mark.start(), after)
    return None


_MARKS = re.compile(r"\\.|[${}]|\n[ \t]*\n#*", re.DOTALL)
