"""Finds what a document's own build would give it: the file that takes it in, and the settings of its project."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from derivations.documents.formats import configuration
from derivations.documents.formats.disk import Disk, above
from derivations.documents.formats.kinds import LATEX, MARKDOWN, NAMED, NAMES, SUFFIXES, parts
from derivations.documents.formats.macros import Macros
from derivations.documents.formats.scanner import Scanner
from derivations.documents.formats.source import Piece, Source, Span
from derivations.errors import InputError

MAX_CANDIDATES = 300  # files that are tried as the one that takes a document in, or as a site's template
MAX_TEMPLATE = 200_000  # bytes; what is larger is a library

_HUGO = ("layouts/**/*.html", "static/js/*.js", "assets/js/*.js", "themes/*/layouts/partials/**/*math*.html")
# The files that mark a project's folder, each with the other files there that its build reads for macros
_BUILDS: dict[str, tuple[str, ...]] = {
    r"_quarto(?:-\w+)?\.ya?ml|_metadata\.ya?ml|_output\.ya?ml|_site\.yml|myst\.yml": (),
    r"_config\.yml": ("_includes/**/*.html", "_includes/*.liquid", "_layouts/*.html", "_static/*.js", "assets/js/*.js"),
    r"conf\.py": ("_static/**/*.js", "_templates/*.html"),
    r"mkdocs\.ya?ml": ("overrides/**/*.html",),
    r"(?:hugo|config)\.(?:toml|ya?ml)": _HUGO,
    r"book\.toml": ("theme/*.js",),
    r"(?:docusaurus|astro)\.config\.m?[jt]s": (),
    r"\.vitepress": (".vitepress/config.*",),
    r"\.vscode": (".vscode/settings.json",),
    r"\.obsidian": ("preamble.sty",),
    r"_extensions": ("_extensions/**/_extension.yml",),
    r"Makefile|latexdefs\.tex": (),
}
_TOPS = ("_quarto.yml", "_quarto.yaml", "_bookdown.yml", "_site.yml", "myst.yml", "mkdocs.yml", "hugo.toml")
_CUSTOMARY = re.compile(r"(?i)[\w-]*(?:preamble|macros|mathjax)[\w-]*\.(?:tex|html)")
_NAMED_ROOT = re.compile(
    r"""^%+\s*(?:!\s*TEX root\s*=\s*(.+?)\s*$|TeX-master:\s*"(.+)")|^\s*\\documentclass\[(.+?)\]\{subfiles\}"""
    r"""|\bset_parent\(["'](.+?)["']""",
    re.IGNORECASE | re.MULTILINE,
)
_IS_WHOLE = re.compile(r"^[^%\n]*\\begin\s*\{document\}", re.MULTILINE)
_TAKES_IN = re.compile(
    r"(?:\\(?:\w*[Ii]nput|include(?!graphics|only)|\w*import|subfile)|[<%#{] *include|child|--8<--).*"
)
_DEFINES = re.compile(r"acros|physics|\\(?:[gex]?def|let|\w*command|Declare|input)|child|< *include|in-header")


class Document(NamedTuple):
    name: str
    pieces: list[Piece]
    macros: Macros  # those at its end
    included: set[Path]
    errors: list[str]


def passed_over(path: Path, reason: str) -> Document:
    """Stand for notes that are not read, so that they are counted."""
    piece = Piece("problem", Span(Source(str(path), ""), 0, 0), reason)
    return Document(str(path), [piece], Macros(), set(), [])


class _Start(NamedTuple):
    """How things stand where a file begins."""

    macros: Macros
    folders: list[Path]


class _Survey:
    """A main file, read for its macros only as far as is needed."""

    def __init__(self, scanner: Scanner, root: Path) -> None:
        self.scanner, self.root = scanner, root
        self.starts: dict[Path, _Start] = {}
        self._rest = scanner.file(root)
        scanner.is_survey = True
        scanner.on_include = lambda path: self.starts.setdefault(path.resolve(), self.now()) and None

    def now(self) -> _Start:
        return _Start(self.scanner.macros.copy(), [self.root.parent, *self.scanner.folders])

    def start_of(self, path: Path) -> _Start | None:
        try:
            while path not in self.starts and next(self._rest, None):
                pass
        except InputError:
            pass
        return self.starts.get(path)


class Projects:
    """Reads documents, and remembers what it has learnt of the projects round them."""

    def __init__(self, disk: Disk) -> None:
        self.disk = disk
        self._surveys: dict[tuple[Path, Sequence[str | Path]], _Survey] = {}
        self._builds: dict[tuple[Path, Sequence[str | Path]], Macros] = {}
        self._mentions: dict[tuple[Path, tuple[str, ...]], list[tuple[Path, str]]] = {}

    def refresh(self, unsaved: Mapping[Path, str]) -> None:
        """Take these unsaved texts, and forget what was learnt if any file behind it has changed."""
        edited = {path for path in {*unsaved, *self.disk.unsaved} if unsaved.get(path) != self.disk.unsaved.get(path)}
        if self.disk.has_changed() or any(self._matters(path, unsaved.get(path)) for path in edited):
            self.disk, self._surveys, self._builds, self._mentions = Disk(), {}, {}, {}
        self.disk.unsaved = unsaved

    def _matters(self, path: Path, text: str | None) -> bool:
        """Whether an edit may change what other documents get from this file."""
        if path not in self.disk.consulted:
            return False
        if text is None or path.suffix.lower() not in SUFFIXES:
            return True
        before = self.disk.peek(path)
        return bool(_DEFINES.search(before + text)) or _TAKES_IN.findall(before) != _TAKES_IN.findall(text)

    def document(
        self, path: Path, preamble: Sequence[str | Path], is_checked: Callable[[Path], bool | None]
    ) -> Document:
        """Read a file. `preamble` holds definitions, and the paths of files of them, that come before all else."""
        if not self.disk.has(path) or path.suffix.lower() not in (*SUFFIXES, *NAMED):
            only = f"only {NAMES} and .txt files are read"
            raise InputError(f"{path}: {only if os.path.exists(path) else 'there is no such file'}")
        self.disk.subject = path.resolve()
        try:
            macros, folders = self._start(path, preamble)
        finally:
            self.disk.subject = None
        scanner = Scanner(self.disk, macros.copy(), is_checked)
        scanner.folders = folders
        pieces = list(scanner.file(path))
        top = Span(pieces[-1].span.source, 0, 0) if pieces else Span(Source(str(path), ""), 0, 0)
        gaps = [Piece("problem", top, f"macros may be missing: {gap}") for gap in scanner.macros.gaps]
        return Document(str(path), gaps + pieces, scanner.macros, scanner.included, scanner.errors)

    def text(self, name: str, text: str, suffix: str) -> Document:
        """Read a text that is in no folder."""
        scanner = Scanner(self.disk, Macros())
        pieces = [piece for part in parts(name, text, suffix) for piece in scanner.part(part, suffix in LATEX)]
        return Document(name, pieces, scanner.macros, set(), [])

    def is_main(self, path: Path) -> bool:
        """Whether a file of LaTeX is built by itself."""
        text = self.disk.peek(path) if path.suffix.lower() in LATEX else ""
        return bool(_IS_WHOLE.search(text)) and "{subfiles}" not in text

    def _start(self, path: Path, preamble: Sequence[str | Path]) -> _Start:
        real, is_latex = path.resolve(), path.suffix.lower() in LATEX
        if is_latex and self.is_main(path):
            return _Start(self._built(path, preamble), [])
        found = _NAMED_ROOT.search(self.disk.peek(path)) if is_latex else None
        name = next(group for group in found.groups() if group) if found else ""
        named = [Path(os.path.normpath(path.parent / each)) for each in (name, f"{name}.tex") if name]
        named = [root for root in named if root.suffix.lower() in LATEX and self.disk.has(root) and root != path]
        for root in named or self._takers(path):
            if (root, preamble) not in self._surveys:
                self._surveys[root, preamble] = _Survey(Scanner(self.disk, self._built(root, preamble).copy()), root)
            survey = self._surveys[root, preamble]
            start = survey.start_of(real) or (survey.now() if named else None)
            self.disk.consulted |= survey.starts.keys() - {real}
            if start:
                return start
        return _Start(self._built(path, preamble), [])

    def _takers(self, path: Path) -> list[Path]:
        """The documents that may take this one in: first the nearest that name it, then other main files."""
        is_latex = path.suffix.lower() in LATEX
        if not is_latex and path.suffix.lower() not in MARKDOWN:
            return []
        folders = list(above(path.parent))
        if ".git" in self.disk.names(folders[-1]):  # a main file may lie in a folder beside the chapters
            beside = (folder / name for folder in folders[1:3] for name in self.disk.names(folder) if "." not in name)
            folders += [folder for folder in beside if folder not in folders][:MAX_CANDIDATES]
        else:
            del folders[4:]
        naming, others = list[Path](), list[Path]()
        for folder in folders:
            for file, lines in self._includes(folder, LATEX) if is_latex else ():
                (naming if path.stem in lines else others).append(file)
            naming += [file for file, lines in self._includes(folder, MARKDOWN) if path.name in lines and file != path]
        return naming[:MAX_CANDIDATES] + others[: MAX_CANDIDATES // 10]

    def _includes(self, folder: Path, suffixes: tuple[str, ...]) -> list[tuple[Path, str]]:
        """The main files in a folder that take others in, each with the lines that do so."""
        if (folder, suffixes) not in self._mentions:
            files = [folder / name for name in self.disk.names(folder) if name.lower().endswith(suffixes)]
            mains = (file for file in files[:MAX_CANDIDATES] if suffixes is MARKDOWN or self.is_main(file))
            found = ((file, "\n".join(_TAKES_IN.findall(self.disk.peek(file)))) for file in mains)
            self._mentions[folder, suffixes] = [(file, lines) for file, lines in found if lines]
        return self._mentions[folder, suffixes]

    def _built(self, path: Path, preamble: Sequence[str | Path]) -> Macros:
        """The macros that a build gives to a main file."""
        is_latex = path.suffix.lower() in LATEX
        key = Path() if is_latex else path.parent, preamble
        if key not in self._builds:
            scanner = Scanner(self.disk, Macros())
            for file in () if is_latex else self._settings(path.parent):
                scanner.lend(file)
            for each in preamble:
                if isinstance(each, Path):
                    self.disk.read(each)  # a file that the settings name must be there
                scanner.lend(each) if isinstance(each, Path) else scanner.take([each + "{}"])
            self._builds[key] = scanner.macros
        macros = self._builds[key]
        for chapter in () if is_latex else self._earlier(path):
            if (chapter, preamble) not in self._builds:
                scanner = Scanner(self.disk, macros.copy())
                scanner.lend(chapter)
                self._builds[chapter, preamble] = scanner.macros
            macros = self._builds[chapter, preamble]
        return macros

    def _project(self, folder: Path) -> list[Path]:
        """The folders from a project's top down to this one."""
        folders = []
        for each in above(folder):
            folders.append(each)
            if any(name in _TOPS for name in self.disk.names(each)):
                break
        return folders[::-1]

    def _settings(self, folder: Path) -> Iterator[Path]:
        folders = self._project(folder)
        if any(name in _TOPS for name in self.disk.names(folders[0])):  # code that we do not run may take these in
            yield from (each / name for each in folders for name in self.disk.names(each) if _CUSTOMARY.fullmatch(name))
        for each in folders:
            for marker, patterns in _BUILDS.items():
                names = [name for name in self.disk.names(each) if re.fullmatch(marker, name)]
                others = sorted(file for pattern in patterns if names for file in each.glob(pattern))
                for file in others[:MAX_CANDIDATES]:
                    is_template = (
                        self.disk.has(file) and file.stat().st_size < MAX_TEMPLATE and ".min." not in file.name
                    )
                    if is_template and _DEFINES.search(self.disk.peek(file)):
                        yield file
                yield from (each / name for name in names if self.disk.has(each / name))

    def _earlier(self, path: Path) -> Iterator[Path]:
        """The chapters of a book that come before this one and define macros: bookdown and Quarto join them up."""
        top = self._project(path.parent)[0]
        for folder in dict.fromkeys((path.parent, top)):
            names = self.disk.names(folder)
            index = [folder / name for name in names if name.lower() in ("index.rmd", "index.qmd")][:1]
            is_bookdown = "_bookdown.yml" in names or any("bookdown_site" in self.disk.peek(file) for file in index)
            text = self.disk.peek(folder / ("_bookdown.yml" if is_bookdown else "_quarto.yml"))
            settings = configuration.parsed(text) if re.search("chapters|rmd_files", text) else None
            keys = ("chapters", "part", "appendices", "rmd-files", "html", "latex")
            listed = [value for key, value in configuration.entries(settings) if key in keys and isinstance(value, str)]
            if is_bookdown or listed:
                listed = listed or [name for name in names if name.lower().endswith(".rmd") and name[0] != "_"]
                for chapter in dict.fromkeys([*index, *(Path(os.path.normpath(folder / name)) for name in listed)]):
                    if chapter == Path(os.path.normpath(path)):
                        return
                    if chapter.suffix.lower() in MARKDOWN and _DEFINES.search(self.disk.peek(chapter)):
                        yield chapter
                return
