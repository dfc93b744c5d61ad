"""Files as the checker sees them: an editor's unsaved text comes before what is on the disk."""

import os
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from derivations.errors import InputError
from derivations.files import read_text

MAX_LEVELS = 8  # of folders above a document, in which its project is looked for
MAX_FOLDERS, MAX_NAMES = 60, 300  # below a main file, and in each, in which its styles are looked for


def above(folder: Path) -> Iterator[Path]:
    """Yield a folder and those that hold it, as far as the top of a repository."""
    for _ in range(MAX_LEVELS):
        yield folder
        if os.path.exists(folder / ".git") or folder.resolve().parent == folder.resolve():
            return
        folder = Path(os.path.normpath(folder / os.pardir))


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


class Disk:
    def __init__(self) -> None:
        self.unsaved: Mapping[Path, str] = {}  # by resolved path
        self.subject: Path | None = None  # the document whose project is being looked for
        self.consulted: set[Path] = set()  # the files that were read for the sake of another
        self._texts: dict[Path, str] = {}
        self._names: dict[Path, list[str]] = {}
        self._styles: dict[Path, dict[str, list[Path]]] = {}
        self._stamps: dict[Path, tuple[int, int] | None] = {}

    def has(self, path: Path) -> bool:
        return "\0" not in str(path) and (
            os.path.isfile(path) or (bool(self.unsaved) and path.resolve() in self.unsaved)
        )

    def read(self, path: Path) -> str:
        real = path.resolve()
        if self.subject not in (None, real):
            self.consulted.add(real)
        if real not in self._stamps:
            self._stamps[real] = _stamp(real)
        if real in self.unsaved:
            return self.unsaved[real]
        if real not in self._texts:
            try:
                self._texts[real] = read_text(path)
            except OSError as error:
                raise InputError(f"{path}: {error.strerror}") from error
        return self._texts[real]

    def peek(self, path: Path) -> str:
        """The text of a file that nobody named, or nothing if it cannot be read."""
        try:
            return self.read(path) if self.has(path) else ""
        except InputError:
            return ""

    def names(self, folder: Path) -> list[str]:
        if folder not in self._names:
            self._stamps[folder] = _stamp(folder)
            try:
                self._names[folder] = sorted(os.listdir(folder))
            except OSError:
                self._names[folder] = []
        return self._names[folder]

    def styles(self, top: Path) -> dict[str, list[Path]]:
        """The classes and styles of LaTeX in the nearest folders below this one, by name."""
        if top not in self._styles:
            found, folders = self._styles.setdefault(top, {}), [top]
            for folder in islice(folders, MAX_FOLDERS):
                for name in self.names(folder)[:MAX_NAMES]:
                    if name.endswith((".sty", ".cls")):
                        found.setdefault(name, []).append(folder / name)
                    elif "." not in name and os.path.isdir(folder / name) and not os.path.islink(folder / name):
                        folders.append(folder / name)
        return self._styles[top]

    def has_changed(self) -> bool:
        """Whether anything that was read is no longer so on the disk."""
        return any(_stamp(path) != stamp for path, stamp in self._stamps.items())
