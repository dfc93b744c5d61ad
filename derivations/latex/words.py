"""Which letters in a row are one name, and which are a product."""

import re
from functools import lru_cache

from derivations.latex import spellings as sp

_LONGEST = 24
_ABBREVIATION = re.compile(r"(?:[A-Z]?SS|[A-Z]?MS)[A-Za-z]+|[A-Z]SS|SP?[XY][XY]|[A-Za-z][a-z]{3,}|VIF|[AB]IC")
_ON_A_PAGE = re.compile(r"wRSS|S[XYxy][XYxy]|SS|MS|MAE|N?LL|df")  # where nothing is declared


@lru_cache(maxsize=4096)
def names(run: str, after: str, declared: frozenset[str], page: bool) -> tuple[str, ...]:
    """Split a run of letters. Its end is a word if it spells a known name, or looks like an abbreviation.

    >>> names("nVar", "(", frozenset(), False), names("XH", "", frozenset(), False)
    (('n', 'Var'), ('X', 'H'))
    """
    if page and _ON_A_PAGE.fullmatch(run):
        return (run,)

    def is_known(word: str) -> bool:
        return word in declared or word in sp.WORDS or (word in sp.CALLED_WORDS and after in ("(", "["))

    for k in range(max(0, len(run) - _LONGEST), len(run) - 1):
        tail = run[k:]
        is_marked = tail in ("SS", "SE", "se") and after in ("_", "(")  # as in SS_{res}
        if is_known(tail) or is_marked or (_ABBREVIATION.fullmatch(tail) and not _follows_letter(tail, declared)):
            return (*run[:k], tail)
    return tuple(run)


def _follows_letter(word: str, declared: frozenset[str]) -> bool:
    return not word.startswith("SS") and (word[1:] in sp.WORDS or word[1:] in declared)
