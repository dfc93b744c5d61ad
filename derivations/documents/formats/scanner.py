"""Reads one document, following the files that it takes in."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from derivations.documents.formats import configuration
from derivations.documents.formats.disk import Disk, above
from derivations.documents.formats.kinds import LATEX, PACKAGES, SUFFIXES, Dialect, FileText, parts
from derivations.documents.formats.macros import Macros
from derivations.documents.formats.segments import Request, Segmenter
from derivations.documents.formats.source import Marked, Piece, Source, Span
from derivations.errors import InputError

MAX_INPUT_DEPTH = 20
MAX_INPUTS = 2_000
MAX_GAPS = 5  # that are said of one document
_SETTINGS = (".yml", ".yaml", ".toml")
_SCRIPTS = (".html", ".htm", ".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".json", ".liquid", ".njk")
_FILE_NAME = re.compile(r"[^\\<>{}\n$`]{1,300}")
_PART_OF_TEX = re.compile(r"glyphtounicode|xy|xypic|epsf|amssym|insbox|pdfcolor|binhex|tikzlibrary.*|.*\\jobname.*")


class BeyondLimit(InputError):
    """A document takes in too many files."""


class Scanner:
    """`is_checked` says if an included file's text is read. If not, it lends its macros: in silence, if None."""

    def __init__(self, disk: Disk, macros: Macros, is_checked: Callable[[Path], bool | None] = lambda _: True) -> None:
        self.disk, self.macros, self.is_checked = disk, macros, is_checked
        self.folders: list[Path] = []  # in which included files are looked for, the last first
        self.included: set[Path] = set()  # those whose text was read
        self.errors: list[str] = []
        self.on_include: Callable[[Path], None] = lambda _: None
        self.is_survey = False  # whether all of it is read only for the sake of another file
        self._open: list[Path] = []
        self._lent: set[Path] = set()
        self._lending = self._inputs = 0

    def file(self, path: Path) -> Iterator[Piece]:
        self._open.append(path)
        try:
            for part in parts(str(path), self.disk.read(path), path.suffix.lower()):
                yield from self.part(part, has_groups=path.suffix.lower() in LATEX)
        finally:
            self._open.pop()

    def part(self, part: FileText, has_groups: bool = False) -> Iterator[Piece]:
        segmenter = Segmenter(part, self.macros, has_groups)
        for found in segmenter:
            if isinstance(found, Piece):
                yield found
            elif found.kind == "include":
                yield from self._include(found)
            elif found.kind == "settings":
                yield from self._front_matter(found)
            elif found.kind == "test":
                segmenter.stream.push(found.options[not self._find(found.name)])
            elif path := self._find(found.name) or self._installed(found.name):
                self.lend(path)
            else:
                self.macros.require(found.name.removesuffix(".sty"))

    def lend(self, path: Path) -> None:
        """Take a file's macros, and nothing else of it."""
        if path.resolve() in self._lent or not self._may_open(path):
            return
        self._lent.update([path.resolve()] * (path.suffix in PACKAGES))  # LaTeX loads a package once
        suffix, text = path.suffix.lower(), self.disk.peek(path)
        if suffix in (*SUFFIXES, *PACKAGES, "") and path.name != "Makefile":
            self._drain(self.file(path))
            return
        self._open.append(path)
        if suffix in _SETTINGS:
            settings = configuration.parsed(text, suffix == ".toml")
            if settings is None and re.search(r"(?m)^[^#\n]*[:=]", text):
                self._gap(f"{path} is malformed")
            for name in self.take(configuration.from_settings(settings)):
                self._gap(f"{path} names {name}, which was not found")
        elif suffix in _SCRIPTS:
            self.take([f"<!---->{text}"])
        elif suffix in (".txt", ""):
            self.take((configuration.from_list if suffix else configuration.from_makefile)(text))
        self._open.pop()

    def take(self, lent: Iterable[configuration.Lent]) -> list[str]:
        """Take the macros that settings give, and return the names of the files of LaTeX that are missing."""
        missing = []
        for each in lent:
            if not isinstance(each, str):
                self.macros.define(*each)
            elif not _FILE_NAME.fullmatch(name := each.strip()):
                self.take(configuration.from_script(each))
                text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", each)
                dialect: Dialect = "markdown" if each.lstrip().startswith("<") else "latex"  # HTML has no % comments
                self._drain(self.part(FileText(Source("", text), dialect, Marked(text, {}))))
            elif path := self._find(name) or self._find(f"{name}.sty") or self._find(f"docs/{name}"):
                self.lend(path)
            else:
                self.macros.require(name)
                missing += [name] * name.endswith(".tex")
        return missing

    def _drain(self, pieces: Iterator[Piece]) -> int:
        """Read something for its macros, and count the relations in it. Its faults are noted, but are no errors."""
        self._lending += 1
        try:
            return sum(any(token.text == "=" for token in piece.tokens) for piece in pieces)
        except BeyondLimit:
            raise
        except InputError as error:
            self._gap(str(error))
            return 0
        finally:
            self._lending -= 1

    def _front_matter(self, request: Request) -> Iterator[Piece]:
        text = request.name
        settings = None if text.startswith("<") else configuration.parsed(text, request.span.text.startswith("+"))
        for name in self.take(configuration.from_settings(settings) if settings else [text + "\n{}"]):
            yield self._fault(request.span._replace(end=request.span.start + 3), f"{name} was not found")

    def _find(self, name: str) -> Path | None:
        """Look where the build would: beside the main file, beside this one, and in the folders above."""
        if not name or Path(name).anchor or not self._open:
            return None
        here = self._open[-1].parent
        names = [name] if name.lower().endswith((*SUFFIXES, *PACKAGES)) else [f"{name}.tex", name]
        folders = [*reversed(self.folders), self._open[0].parent, *above(here)]
        if listed := self.macros.get(r"\input@path"):
            folders += [self._open[0].parent / each for each in re.findall(r"\{([^/{}][^{}]*)\}", "".join(listed.body))]
        if self._open[0].suffix in (".md", ".markdown"):  # where Jekyll keeps them
            folders += [folder / "_includes" for folder in folders]
        paths = (Path(os.path.normpath(folder / each)) for folder in folders for each in names)
        return next((path for path in paths if self.disk.has(path)), None)

    def _installed(self, name: str) -> Path | None:
        """A class or a style in a folder below the main file, where TEXINPUTS or a local texmf tree would put it."""
        found = self.disk.styles(self._open[0].parent).get(name, []) if self._open else []
        return found[0] if len(found) == 1 else None

    def _may_open(self, path: Path) -> bool:
        self._inputs += 1
        if len(self._open) > MAX_INPUT_DEPTH or self._inputs > MAX_INPUTS:
            limits = f"{MAX_INPUTS:,} files, {MAX_INPUT_DEPTH} deep"
            raise BeyondLimit(f"{(self._open or [path])[0]}: what it takes in goes beyond the limit of {limits}")
        return path.resolve() not in [file.resolve() for file in self._open]

    def _gap(self, fault: str) -> None:
        self.macros.gaps = tuple(dict.fromkeys((*self.macros.gaps, fault)))[:MAX_GAPS]

    def _fault(self, span: Span, message: str) -> Piece:
        if self._lending or (self.is_survey and not self.macros.is_in_body):  # its words are not to be shown
            self._gap(f"{span.source.file or 'the header'}, {span}, takes in a file that could not be read")
        elif self._open:
            self.errors.append(f"{span.source.file}, {span}: {message}")
        return Piece("problem", span, message)

    def _include(self, request: Request) -> Iterator[Piece]:
        span, name = request.span, "".join(filter(str.isprintable, os.path.join(request.folder, request.name)))
        path = self._find(name if span.text.startswith("\\") else name.lstrip("/"))  # Quarto's / is the project
        if not path:
            if not _PART_OF_TEX.fullmatch(name.partition(".")[0]):
                yield self._fault(
                    span, f"{name} was not {'read: give a relative path' if Path(name).anchor else 'found'}"
                )
        elif path.suffix.lower() in (*PACKAGES, *_SCRIPTS):
            self.lend(path)
        elif {path.suffix.lower(), path.resolve().suffix.lower()} - set(SUFFIXES):
            yield Piece("problem", span, f"{name} was not read, since it is not LaTeX or Markdown by its name")
        elif self._may_open(path):
            folders = self.folders
            if request.folder or span.text.startswith(r"\subfile"):  # its own includes start from its folder
                levels = len(Path(request.name).parts) if request.folder else 1
                self.folders = [*folders, path.parents[:levels][-1]]
            self.on_include(path)
            try:
                yield from self._included(path, span, name)
            finally:
                self.folders = folders

    def _included(self, path: Path, span: Span, name: str) -> Iterator[Piece]:
        is_checked = self.is_checked(path)
        if self._lending or is_checked:
            self.included.update([path.resolve()] * (not self._lending))
            try:
                yield from self.file(path)
            except BeyondLimit:
                raise
            except InputError as error:
                yield self._fault(span, str(error))
        elif self._drain(self.file(path)) and is_checked is not None:
            yield Piece("problem", span, f"{name} is outside the checked paths, so only its macros were read")
