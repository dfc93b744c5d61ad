"""What is raised when a file, a column or a formula cannot be used."""

from collections.abc import Iterable
from difflib import get_close_matches

from numeric.errors import DataError


class AnalysisError(DataError):
    """Bad input. The message is written for the user: it names the cause and, where there is one, the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listing(items: Iterable[object], most: int = 8) -> str:
    """Write a list as in a sentence, counting what is past the first `most`.

    >>> listing("abc"), listing(range(9), most=2)
    ('a, b and c', '0, 1 and 7 more')
    """
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def closest(word: str, known: Iterable[str], likeness: float = 0.5) -> str | None:
    """Return the known word that `word` is most likely a misspelling of."""
    spellings = {name.casefold(): name for name in known}
    matches = get_close_matches(word.casefold(), spellings, n=1, cutoff=likeness)
    return spellings[matches[0]] if matches else None
