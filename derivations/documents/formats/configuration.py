"""The macros that the settings of a build give: in front matter, in YAML or TOML, and in scripts, which are not run."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from derivations.documents.formats.definitions import Macro, from_table

Lent = tuple[str, Macro] | str  # a macro by name; or LaTeX, HTML or the name of a file

_TABLES = ("macros", "math", "mathmacros", "markdown.math.macros")
_INCLUDES = re.compile(
    r"header-includes|(?:include-)?(?:in-header|before-body)|include-before|preamble|metadata-files?|template(?:-partials)?"
    r"|extra-javascript|extra-dependencies|html-js-files|pandoc-args|extends|head-scripts?|latex-macros"
)
_STRING = r"""(?:String\.raw|[rR])?(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`)"""
_ENTRY = re.compile(
    rf"(?P<name>{_STRING}|(?<![\w$])[\w$]+)\s*:\s*(?:[\[(]\s*)?(?P<body>{_STRING})"
    rf"""(?:\s*,\s*["']?(?P<count>\d)["']?\s*(?:,\s*(?P<default>{_STRING})\s*)?(?:,\s*)?[\])])?"""
    rf"|{_STRING}|//.*|\#.*|/\*(?s:.*?)(?:\*/|\Z)|[{{}}]"
)
_OPENS_TABLE = re.compile(r"""macros["'\]]*\s*[:=]\s*(?=\{)""", re.IGNORECASE)


def parsed(text: str, is_toml: bool = False) -> Any:
    """Return the settings as strings, lists and dictionaries, or None if they are malformed."""
    import yaml

    try:
        return tomllib.loads(text) if is_toml else yaml.load(text, yaml.BaseLoader)  # which builds no other object
    except (yaml.YAMLError, ValueError, RecursionError):
        return None


def entries(settings: Any) -> Iterator[tuple[str, Any]]:
    """Yield every value in a tree with its nearest key, once, however often YAML's aliases repeat it."""
    waiting, seen = [("", settings)], set()
    while waiting:
        key, value = waiting.pop()
        if not isinstance(value, str) and id(value) in seen:
            continue
        seen.add(id(value))
        yield key, value
        if isinstance(value, list):
            waiting += [(key, item) for item in reversed(value)]
        elif isinstance(value, dict):
            names = (str(name).lower().replace("_", "-") for name in value)
            keys = [key if name in ("text", "file", "path") else name for name in names]
            waiting += reversed(list(zip(keys, value.values(), strict=True)))


def from_settings(settings: Any) -> Iterator[Lent]:
    for key, value in entries(settings):
        if isinstance(value, dict) and key in _TABLES:
            for name, meaning in value.items():
                meaning = meaning.get("macro") if isinstance(meaning, dict) else meaning
                body, count, default = [*(meaning if isinstance(meaning, list) else [meaning]), None, None, None][:3]
                if isinstance(body, str) and (key != "math" or name.startswith("\\")):
                    arity = int(str(count)) if re.fullmatch("[0-9]", str(count)) else 0
                    yield from_table(name, body, arity, default if isinstance(default, str) else None)
        elif isinstance(value, str) and (_INCLUDES.fullmatch(key) or key == "macros"):
            yield value.removeprefix("--include-in-header=")
        elif value == "physics" or value == "[tex]/physics":
            yield r"\require{physics}" if key in ("load", "[+]", "packages") else ""


def from_script(text: str) -> Iterator[Lent]:
    """Find the tables of macros that JavaScript, Python or JSON hands to MathJax or KaTeX."""
    if re.search(r"""\[tex\]/physics|physics\.js""", text):
        yield r"\require{physics}"
    position = 0
    while table := _OPENS_TABLE.search(text, position):
        depth = 0
        for found in _ENTRY.finditer(text, table.end()):
            depth, position = depth + (found[0] == "{") - (found[0] == "}"), found.end()
            if found["name"]:
                default = found["default"] and _unquoted(found["default"])
                yield from_table(_unquoted(found["name"]), _unquoted(found["body"]), int(found["count"] or 0), default)
            elif not depth:
                break


def from_list(text: str) -> Iterator[Lent]:
    r"""Read mdBook's lines of ``\name:body``."""
    return (from_table(*found) for found in re.findall(r"(?m)^(\\[A-Za-z]+):(.*)", text))


def from_makefile(text: str) -> Iterator[Lent]:
    """Find the files that a command line hands to Pandoc."""
    return iter(re.findall(r"\s(?:-[HBd]|--(?:include-[a-z-]+|defaults|metadata-file))[= ]+([\w./-]+)", text))


def _unquoted(literal: str) -> str:
    found = re.fullmatch(r"""(?s)(String\.raw|[rR])?["'`](.*).""", literal)
    return literal if not found else found[2] if found[1] else re.sub(r"""\\([\\"'])""", r"\1", found[2])
