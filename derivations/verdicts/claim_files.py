"""Claim files: JSON Lines, with the keys ``claim`` and, if wanted, ``id``, ``model`` and ``given``."""

import json
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

from derivations.errors import InputError
from derivations.files import read_text

KEYS = ("id", "claim", "model", "given")


class ClaimLine(NamedTuple):
    id: Any
    claim: str
    model: str | None
    given: Sequence[str]
    fault: str | None = None


def read_claims(path: str, model: str | None, given: Sequence[str]) -> list[ClaimLine]:
    """Read every line. `model` is for the claims that name none, and `given` comes before each claim's own."""
    lines = [(number, line) for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]
    if not lines:
        raise InputError(f"{path} holds no claims")
    if lines[0][1].lstrip().startswith("["):
        raise InputError(f"{path} is one JSON list; a claim file has one object on each line, with no [ ] or commas")
    entries = [_entry(f"{path}:{number}", number, line, model, given) for number, line in lines]
    if all(entry.fault for entry in entries):
        raise InputError(entries[0].fault)
    return entries


def _entry(place: str, number: int, line: str, model: str | None, given: Sequence[str]) -> ClaimLine:
    def faulty(why: str, name: Any = number) -> ClaimLine:
        return ClaimLine(name, "", model, given, f"{place}: {why}")

    try:
        data = json.loads(line)
    except (ValueError, RecursionError) as error:
        return faulty(f"not a JSON object on one line ({getattr(error, 'msg', error)}); in JSON, write \\ as \\\\")
    if not isinstance(data, dict):
        return faulty("each line must be one JSON object")
    data = {key.strip().lower(): value for key, value in data.items() if value is not None}
    name, own = data.get("id", number), data.get("given", [])
    for key in data.keys() - set(KEYS):
        if meant := get_close_matches(key, [known for known in KEYS if known not in data], 1, 0.8):
            return faulty(f'the key "{key}" is not read; write "{meant[0]}"', name)
    texts: list[Any] = [data.get("claim"), data.get("model", model or ""), *(own if isinstance(own, list) else [own])]
    if not all(isinstance(text, str) for text in texts):
        return faulty('"claim" and "model" must be text, and "given" a list of texts', name)
    return ClaimLine(name, texts[0], texts[1] or None, [*given, *filter(str.strip, texts[2:])])
