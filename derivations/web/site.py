"""The files of the browser page, and writing them to a folder."""

import hashlib
import io
import json
import os
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

from derivations.errors import InputError
from derivations.pages.shell import asset
from derivations.web.page import html

CDN = "https://cdn.jsdelivr.net/pyodide/v314.0.8/full/"
MANIFEST = "regproof-site.json"
PACKAGES = {  # each that the page may import, with its distribution; all run without their compiled parts
    "derivations": "regproof",
    "markupsafe": "markupsafe",
    "markdown_it": "markdown-it-py",
    "mdurl": "mdurl",
    "yaml": "pyyaml",
    "pathspec": "pathspec",
    "chardet": "chardet",
    "sympy": "sympy",
    "mpmath": "mpmath",
}
_RUNTIME = ("pyodide.mjs", "pyodide.asm.*js", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")
_UNUSED_FOLDERS = {"__pycache__", "tests", "benchmarks"}
_UNUSED_SUFFIXES = {".so", ".pyd", ".pyc", ".pyi", ".c"}

Site = dict[str, Callable[[], bytes]]  # each file's content, which is made when it is first wanted


def _members(package: str) -> Iterator[tuple[str, Path]]:
    """The files of a package as it is installed here, and its licence."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise InputError(f"the page needs the package {PACKAGES[package]}, which is not installed")
    top = Path(spec.origin).parent
    for path in sorted(top.rglob("*")):
        name = path.relative_to(top.parent)
        is_hidden = any(part in _UNUSED_FOLDERS or part[0] == "." for part in name.parts)
        if path.is_file() and not is_hidden and path.suffix not in _UNUSED_SUFFIXES:
            yield name.as_posix(), path
    for file in distribution(PACKAGES[package]).files or ():
        if file.parts[0].endswith("-info") and file.name.upper().startswith(("LICEN", "COPYING")):
            yield file.as_posix(), Path(str(file.locate()))


@cache
def _archive(package: str) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for name, path in _members(package):
            zipped.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED)
    return archive.getvalue()


def _files_of_sympy() -> list[str]:
    """Those that importing it runs."""
    import_module("sympy")
    modules = {module for name, module in list(sys.modules.items()) if name.split(".")[0] in ("sympy", "mpmath")}
    return sorted(
        module.__name__.replace(".", "/") + ("/__init__.py" if hasattr(module, "__path__") else ".py")
        for module in modules
        if module.__name__.split(".")[0] in PACKAGES
    )


def _runtime(folder: Path) -> Iterator[Path]:
    for pattern in _RUNTIME:
        found = sorted(folder.glob(pattern))
        if not found:
            advice = "name the folder that holds pyodide.mjs, such as node_modules/pyodide"
            raise InputError(f"{folder} is not a copy of Pyodide: it has no {pattern}; {advice}")
        yield from found


def site(pyodide: Path | None = None) -> Site:
    """The page and all that it loads. Python itself comes from its makers, unless `pyodide` names a folder."""
    files: Site = {f"pyodide/{path.name}": path.read_bytes for path in (_runtime(pyodide) if pyodide else ())}
    archives = {package: f"{package}.zip" for package in PACKAGES}
    files |= {name: partial(_archive, package) for package, name in archives.items()}
    files["worker.js"] = asset("worker.js", __package__).encode
    sources = {"packages": archives, "sympy": _files_of_sympy()}
    return files | {"index.html": html("pyodide/" if pyodide else CDN, sources).encode}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _written_before(folder: Path) -> dict[str, str]:
    """The digest of each file of an earlier site, the manifest among them."""
    try:
        data = (folder / MANIFEST).read_bytes()
        return {**json.loads(data)["regproof site"], MANIFEST: _digest(data)}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def write_site(folder: Path, files: Site) -> None:
    """Write the site beside whatever else the folder holds.

    A file is replaced only if an earlier site wrote it and nobody has changed it since. If any other is in the way,
    nothing is written.
    """
    before, contents = _written_before(folder), {name: make() for name, make in files.items()}
    ours = {name: digest for name, digest in before.items() if name != MANIFEST}
    for name in [*contents, MANIFEST]:
        path = folder / name
        if os.path.lexists(path.parent) and not path.parent.is_dir():
            raise InputError(f"cannot write the site to {folder}: {path.parent} is not a folder")
        old = path.read_bytes() if path.is_file() else None
        is_ours = old is not None and not path.is_symlink() and _digest(old) == before.get(name)
        if old is not None and old == contents.get(name):
            del contents[name]
        elif os.path.lexists(path) and not is_ours:
            cause = "has been changed since regproof wrote it" if name in before else "is not regproof's"
            raise InputError(f"cannot write the site: {path} exists, and {cause}; move it, or choose another folder")
    ours |= {name: _digest(data) for name, data in contents.items()}
    contents[MANIFEST] = json.dumps({"regproof site": ours}, indent=1).encode()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as drafts:  # so that a full disk damages nothing
        for number, data in enumerate(contents.values()):
            Path(drafts, str(number)).write_bytes(data)
        for number, name in enumerate(contents):
            (folder / name).parent.mkdir(exist_ok=True)
            os.replace(Path(drafts, str(number)), folder / name)
