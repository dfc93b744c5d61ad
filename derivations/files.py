"""Reading and writing users' text files."""

import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from derivations.errors import InputError

MAX_BYTES = 50_000_000
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")  # the last covers Latin-1
_OPENING_BYTES = 20_000


def read_text(path: str | Path) -> str:
    """Return the text of a file in one of `ENCODINGS`, with plain newlines and no byte-order mark."""
    import chardet

    with open(path, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    encoding = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)["encoding"]
    refusal = InputError(f"{path} is not text in UTF-8, UTF-16, Windows-1252 or Latin-1; save it as UTF-8")
    if encoding is None:
        raise refusal
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except UnicodeError:
        raise refusal from None


class Output(NamedTuple):
    """A kind of file that regproof writes, and the pattern that the start of every such file matches."""

    name: str
    opening: str


_PAGE = r"<!DOCTYPE html>\s*<html[^\n]*?Content-Security-Policy[^>]*img-src data:; style-src [^>]*unsafe-inline"
CERTIFICATE = Output("certificate", r'\s*\{.*"format":\s*"regproof certificate"')
REPORT = Output("report", _PAGE)
BOOK = Output("book", rf"{_PAGE}|(# [^\n]*|\\documentclass.*\\maketitle)\s+Theorems: \d+ proved")


def check_output(path: str | Path, kind: Output, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse a path unless it is new, an empty file, or an earlier output of this kind that is not among the inputs."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {Path(path).parent}")
    if not target.exists():
        return
    if not target.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    if any(os.path.exists(source) and target.samefile(source) for source in inputs):
        raise InputError(f"cannot write the {kind.name} to {path}: that file is an input; choose another name")
    with open(target, "rb") as file:
        opening = file.read(_OPENING_BYTES)
    if opening and not re.match(kind.opening.encode(), opening, re.DOTALL):
        raise InputError(
            f"cannot write the {kind.name} to {path}: that file exists, and is not a {kind.name} of regproof's; "
            "choose another name, or delete it first"
        )


def write_output(path: str | Path, text: str, kind: Output, inputs: Iterable[str | Path] = ()) -> None:
    """Write a file, if `check_output` allows it: whole or not at all, so that a failure damages nothing."""
    check_output(path, kind, inputs)
    target = Path(path).resolve()
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, target.name)
        draft.write_text(text, encoding="utf-8")
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
