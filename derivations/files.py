"""Reading and writing users' text files."""

import os
import shutil
import tempfile
from pathlib import Path

from derivations.errors import InputError

MAX_BYTES = 50_000_000


def read_text(path: str | Path) -> str:
    """Return the text of a UTF-8 file, with plain newlines and no byte-order mark."""
    with open(path, encoding="utf-8-sig") as file:
        try:
            text = file.read(MAX_BYTES + 1)
        except UnicodeDecodeError as error:
            raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    if len(text) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    return text


def write_text(path: str | Path, text: str) -> None:
    """Write a file whole or not at all, so that a failure never damages what was there."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {Path(path).parent}")
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, target.name)
        draft.write_text(text, encoding="utf-8")
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
