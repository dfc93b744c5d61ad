"""The ``[tool.regproof]`` table of the nearest pyproject.toml."""

import os
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

from derivations.documents.findings import CODES
from derivations.documents.formats.kinds import PACKAGES, SUFFIXES
from derivations.errors import InputError
from derivations.files import read_text


@dataclass(frozen=True)
class Settings:
    model: str | None = None
    given: tuple[str, ...] = ()
    macros: tuple[str, ...] = ()  # definitions, as in a preamble
    preamble: tuple[str, ...] = ()  # .tex and .sty files that hold macros
    ignore: tuple[str, ...] = ()  # codes
    exclude: tuple[str, ...] = ()  # patterns, as in .gitignore
    folder: Path = Path()

    @cached_property
    def _excluded(self) -> Callable[[str], bool]:
        from pathspec import GitIgnoreSpec

        try:
            return GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in self.exclude).match_file
        except (ValueError, re.error) as error:
            raise InputError(f"{self.folder / 'pyproject.toml'}: `exclude` has a faulty pattern: {error}") from error

    def excludes(self, path: Path) -> bool:
        whole = Path(os.path.abspath(path))
        is_below = bool(self.exclude) and whole.is_relative_to(self.folder)
        return is_below and self._excluded(whole.relative_to(self.folder).as_posix())

    @property
    def definitions(self) -> tuple[str | Path, ...]:
        """The macros, and the files of them."""
        return (*self.macros, *(self.folder / name for name in self.preamble))


def settings_for(folder: Path, known: dict[Path, Settings]) -> Settings:
    """Return the settings of an absolute folder. `known` remembers those of the folders seen in this run."""
    if folder not in known:
        above = Settings() if folder.parent == folder else None
        known[folder] = _read(folder / "pyproject.toml") or above or settings_for(folder.parent, known)
    return known[folder]


def _read(path: Path) -> Settings | None:
    if not path.is_file():
        return None
    try:
        tools = tomllib.loads(read_text(path)).get("tool")
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}. Write LaTeX in single quotes, so that its backslashes stay") from error
    table = tools.get("regproof") if isinstance(tools, dict) else None
    if not isinstance(table, dict):
        return None
    keys = [field.name for field in fields(Settings) if field.name != "folder"]
    lists = {key: [value] if isinstance(value, str) else value for key, value in table.items()}
    for key, values in lists.items():
        if key not in keys:
            raise InputError(f"{path}: [tool.regproof] has no key `{key}`; its keys are {', '.join(keys)}")
        if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
            raise InputError(f"{path}: `{key}` must be a string{'' if key == 'model' else ' or a list of strings'}")
        if any(control in value for value in values for control in "\b\f\r\t"):
            raise InputError(f"{path}: `{key}` has lost a backslash. Write LaTeX in single quotes")
    if not isinstance(table.get("model", ""), str):
        raise InputError(f"{path}: `model` must be a string")
    for code in lists.get("ignore", ()):
        if code not in CODES:
            raise InputError(f"{path}: there is no code `{code}`; the codes are {', '.join(CODES)}")
    for name in lists.get("preamble", ()):
        if not name.lower().endswith((*SUFFIXES, *PACKAGES)):
            raise InputError(f"{path}: the preamble {name} must be a file of LaTeX or Markdown, such as macros.tex")
    lists.pop("model", None)
    return Settings(table.get("model"), folder=path.parent, **{key: tuple(values) for key, values in lists.items()})
