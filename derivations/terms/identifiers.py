r"""Labels as names in code, and back: ``\hat\beta_{GLS}`` is ``beta_hat_GLS``."""

import re

from derivations.terms.labels import ACCENTS, GREEK

_OTHER_SPELLINGS = {"epsilon": "varepsilon", "lamda": "lambda", "lam": "lambda", "Lamda": "Lambda"}
_OTHER_SPELLINGS |= {letter: name for name, letter in GREEK.items()}


def identifier(label: str) -> str:
    r"""The name of a symbol in SymPy and NumPy.

    >>> identifier(r"\hat\beta_{GLS}"), identifier(r"\varepsilon"), identifier("x_0")
    ('beta_hat_GLS', 'epsilon', 'x_0')
    """
    words = re.findall(r"[A-Za-z0-9]+", label.replace("*", " star ").replace("varepsilon", "epsilon"))
    head = next(k for k, word in enumerate(words) if word not in ACCENTS or k == len(words) - 1)
    return "_".join([words[head], *words[:head], *words[head + 1 :]])


def label_for(name: str) -> str | None:
    r"""The label that a name in code stands for, if it has one.

    >>> label_for("beta_hat"), label_for("x1"), label_for("a b")
    ('\\hat\\beta', 'x_1', None)
    """
    found = re.fullmatch(rf"([^\W\d_]+?)(?:_?({'|'.join(ACCENTS)}))?(?:_?([0-9]+)|_([^\W_]+))?", name)
    if found is None:
        return None
    head, low = (_spelled(word or "") for word in (found[1], found[3] or found[4]))
    if not (head + low).isascii() or (found[2] and len(head) > 1 and head[0] != "\\"):
        return None
    accented = ("\\" + found[2] + " " * head.isalpha() if found[2] else "") + head
    return accented + (f"_{low}" if len(low) == 1 or low.startswith("\\") else f"_{{{low}}}" if low else "")


def _spelled(word: str) -> str:
    word = _OTHER_SPELLINGS.get(word, word)
    return "\\" + word if word in GREEK else word
