r"""Beamer's ``\only``, ``\alt`` and ``\temporal``, which put different text in one place on different slides."""

import re

from derivations.documents.formats.stream import Stream, Tokens, written

_CHOICES = {r"\only": 1, r"\alt": 2, r"\temporal": 3}


def last_slide(tokens: Tokens) -> Tokens:
    """Return a formula as it stands on its last slide. A further step of a chain is kept, whichever slide shows it."""
    if not any(token.text in _CHOICES for token in tokens):
        return tokens
    last = max(map(int, re.findall(r"\d{1,4}", " ".join(re.findall(r"<([\d, -]+)>", written(tokens))))), default=0)
    relative = [token for token in tokens if token.text == r"\only"][-1:]
    stream, kept = Stream(tokens=tokens), []
    while token := stream.pop():
        if token.text not in _CHOICES:
            kept.append(token)
            continue
        slides = stream.delimited("<", ">")
        choices = [stream.argument() for _ in range(_CHOICES[token.text])]
        said = re.sub(r"\|.*| |\w+:", "", written(slides or stream.delimited("<", ">") or []))
        is_shown = (
            not said
            or said.endswith("-")
            or (token in relative if "+" in said else str(last) in re.split("[,-]", said))
        )
        if token.text == r"\only":
            stream.push(choices[0] if is_shown or re.match(r"(?:[ &]|\\\\)*=", written(choices[0])) else [])
        else:
            stream.push(choices[-2] if is_shown else choices[-1])
    return kept
