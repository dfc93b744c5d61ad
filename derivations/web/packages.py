"""Imports in the browser. Packages come from the site's archives, as source that Pyodide has yet to compile."""

import io
import py_compile
import sys
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

_SOON_WANTED = (  # in small steps, the lower layers first
    "derivations.verdicts.repair",
    "derivations.explain.closed_forms",
    "derivations.verdicts.derive",
    "derivations.documents.workspace",
    "derivations.pages.notes",
    "markdown_it",
)


class Packages:
    """An import hook that fetches and unpacks each package when it is first wanted."""

    def __init__(self, names: Collection[str], download: Callable[[str], Any], folder: str = "/packages") -> None:
        self.missing, self.download, self.folder = set(names), download, Path(folder)
        sys.meta_path.append(self)

    def unpack(self, name: str) -> None:
        if name in self.missing:
            zipfile.ZipFile(io.BytesIO(self.download(name).to_bytes())).extractall(self.folder / name)
            self.missing.remove(name)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        self.unpack(name)
        return PathFinder.find_spec(name, [str(self.folder / name)])

    def prepare(self, files: Sequence[str]) -> Iterator[None]:
        """Do now what would hold up a later answer, yielding often so that it holds up none itself.

        `files` are those that importing SymPy runs. Compiling them is most of the seconds that the import takes.
        """
        for name in _SOON_WANTED:
            import_module(name)
            yield
        for file in files if "sympy" not in sys.modules else ():
            package = file.partition("/")[0]
            self.unpack(package)
            py_compile.compile(str(self.folder / package / file))
            yield
        import_module("sympy")
        yield from _read_library()


def _read_library() -> Iterator[None]:
    """A derivation cites the library, which is read afresh in each model."""
    from derivations.latex import read_context
    from derivations.library import theorems
    from derivations.library.known import known_in
    from derivations.models import MODELS

    for theorem in theorems().values():
        if theorem.statement:
            yield
    for model in MODELS:
        known_in(read_context(model), model, ())
        yield
