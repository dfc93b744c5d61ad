"""The library's chapters, and finding theorems in them."""

from __future__ import annotations

import difflib
import inspect
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import import_module
from types import MappingProxyType, ModuleType
from typing import NamedTuple

from derivations.errors import InputError
from derivations.library.statement import Theorem
from derivations.library.topics import ORDER


class Chapter(NamedTuple):
    title: str
    theorems: tuple[Theorem, ...]
    introduction: str = ""

    @staticmethod
    def of(module: ModuleType) -> Chapter:
        """The theorems that a module defines, under the first line of its docstring."""
        title, _, introduction = (inspect.getdoc(module) or module.__name__).partition("\n")
        defined = (value for value in vars(module).values() if isinstance(value, Theorem))
        own = tuple(theorem for theorem in defined if theorem.source.__module__ == module.__name__)
        return Chapter(title, own, " ".join(introduction.split()))


@cache
def chapters() -> tuple[Chapter, ...]:
    return tuple(Chapter.of(import_module(f"derivations.library.topics.{name}")) for name in ORDER)


@cache
def theorems() -> Mapping[str, Theorem]:
    """Every theorem of the library by its name, in the order of the book."""
    return MappingProxyType({theorem.name: theorem for chapter in chapters() for theorem in chapter.theorems})


def named(name: str) -> Theorem:
    if name not in theorems():
        near = difflib.get_close_matches(name, theorems(), cutoff=0.55)
        hint = f"did you mean {' or '.join(near)}?" if near else "`regproof show` lists them all"
        raise InputError(f"no theorem matches {name!r}; {hint}")
    return theorems()[name]


def keywords(theorem: Theorem, chapter: str = "") -> str:
    """The text in which a search looks, with the American spellings too."""
    text = " ".join([theorem.name, theorem.title, chapter, theorem.model, theorem.sentence, theorem.claim])
    american = (re.sub(r"is(ed|ation)$", r"iz\1", word) for word in re.findall(r"[A-Za-z]+is(?:ed|ation)\b", text))
    return " ".join([text, *american])


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.sub(r"[_–-]", " ", "".join(letter for letter in letters if not unicodedata.combining(letter)))


def search(query: str) -> list[Theorem]:
    """The theorems in which each word of the query begins some word."""
    words = [re.compile(rf"(?<![a-z]){re.escape(word)}") for word in _plain(query).split()]
    return [
        theorem
        for chapter in chapters()
        for theorem in chapter.theorems
        if all(word.search(_plain(keywords(theorem, chapter.title))) for word in words)
    ]


def with_cited(wanted: Iterable[Theorem]) -> list[Theorem]:
    """These theorems, followed by all others that they rest on."""
    found = list(dict.fromkeys(wanted))
    for theorem in found:
        found += [cited for cited in theorem.cites if cited not in found]
    return found
