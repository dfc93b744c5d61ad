"""Labels are LaTeX, such as ``\\hat\\beta_{GLS}``. This is how they look in plain text."""

import re
import unicodedata
from functools import lru_cache

_NAMES = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi"
GREEK = dict(zip([*_NAMES.split(), "psi", "omega"], "αβγδεζηθικλμνξπρστυφχψω", strict=True))
GREEK |= {name.title(): letter.upper() for name, letter in GREEK.items() if letter in "γδθλξπσυφψω"} | {"ell": "ℓ"}
_LETTERS = GREEK | {"top": "T"}
ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303", "check": "\u030c", "breve": "\u0306"}
ACCENTS |= {
    "dot": "\u0307",
    "ddot": "\u0308",
    "vec": "\u20d7",
    "mathring": "\u030a",
    "acute": "\u0301",
    "grave": "\u0300",
}
LOWERED = dict(zip("0123456789+-()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
RAISED = dict(zip("0123456789+-()niT*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵀ*", strict=True))

_ARGUMENT = r"\s*(?:\{([^{}]*)\}|([^{}\\\s]))"


def _accent(match: re.Match[str]) -> str:
    body = match[2] or match[3] or ""
    return body[:1] + ACCENTS[match[1]] + body[1:]


def _script(match: re.Match[str]) -> str:
    body, small = match[2] or match[3] or "", LOWERED if match[1] == "_" else RAISED
    return "".join(map(small.__getitem__, body)) if set(body) <= small.keys() else match[1] + body


@lru_cache(maxsize=4096)
def plain(label: str) -> str:
    r"""Write a label in Unicode.

    >>> plain(r"\sigma_{12}"), plain(r"\lambda_{GLS}"), plain(r"\kappa(X^{\top} X)")
    ('σ₁₂', 'λ_GLS', 'κ(XᵀX)')
    """
    text = re.sub(r"\\([A-Za-z]+)", lambda match: _LETTERS.get(match[1], match[0]) + " " * (match[1] in ACCENTS), label)
    text = re.sub(r"\\(?:mathrm|text|mathbf|operatorname)\{([^{}]*)\}", r"\1", text)
    count = 1
    while count:
        text, count = re.subn(rf"\\({'|'.join(ACCENTS)}){_ARGUMENT}", _accent, text)
    text = re.sub(r"([_^])" + _ARGUMENT, _script, text)
    return unicodedata.normalize("NFC", re.sub(r"[\\{} ]", "", text))
