"""The names that people type without LaTeX, such as ``sigma2``, ``bhat`` and ``Sxy``, each as its LaTeX."""

import re
from functools import lru_cache

from derivations.terms.labels import GREEK

_GREEK = {name: "\\" + name for name in GREEK if name not in ("xi", "ell")}
_GREEK |= {"epsilon": r"\varepsilon", "eps": r"\varepsilon", "sig": r"\sigma", "lam": r"\lambda", "lmbda": r"\lambda"}
_STEM = "|".join(sorted(_GREEK, key=len, reverse=True))
_ACCENT = "hat|bar|tilde|Hat|Bar"
# A letter or the name of one, with a number and an accent in either order.
_NAME = (
    rf"(?:(?P<early>{_ACCENT})[_.]?(?=[A-Za-z]))?(?P<stem>{_STEM}|[A-Za-z])(?:(?P<mark>_?)(?P<number>\d+|(?<=_)[ij]))?"
    rf"(?:[_. -]?(?P<late>{_ACCENT})|(?!\d))(?P<after>\d+)?"
)
_PART = re.compile(_NAME)
_SQUARED = (r"\sigma", r"\tau", "s", "S", "R", "r")  # after these, a 2 is a square
_WHOLE = {"resid": r"\hat e", "residuals": r"\hat e", "fitted": r"\hat y", "inf": r"\infty"}
_WHOLE |= {"In": "I_n", "Ip": "I_p", "Id": "I", "lambda_": r"\lambda"}
_WHOLE |= {"Chi": r"\chi", "sum": r"\sum", "Sum": r"\sum", "prod": r"\prod", "sqrt": r"\sqrt", "grad": r"\nabla"}
_WHOLE |= {"nabla": r"\nabla", "partial": r"\partial", "matrix_rank": "rank", "Xt": "X'"}
_FITS = {"ols": "", "gls": "_{GLS}", "ridge": r"_\lambda"}
_SHORTHANDS = (
    (re.compile(r"SS?(xx|xy|yy)|S(XY|YY)"), lambda found: f"S_{{{(found[1] or found[2]).lower()}}}"),
    (re.compile(r"s(xx|xy|yy)"), lambda found: rf"\text{{{found[0]}}}"),  # a sum of squares, or a variance?
    (re.compile(r"([xyzeuwh](i|j|ii|ij))+"), lambda found: re.sub("([ij]+)", r"_{\1}", found[0])),
    (re.compile(r"b(?:eta)?(?:_?hat)?_(ols|gls|ridge)", re.I), lambda found: r"\hat \beta" + _FITS[found[1].lower()]),
    (re.compile(r"[Cc]hi[ _-]?(?:2|[Ss]q(?:uared?)?)"), lambda found: r"\chi^2"),
    (re.compile(r"(sigma|[RrSs])[ _-]?sq(?:uared)?"), lambda found: _GREEK.get(found[1], found[1]) + "^2"),
    (re.compile(r"([A-Z])t([A-Zy])"), lambda found: f"({found[1]}'{found[2]})"),
    (re.compile(r"([A-Z])t([A-Z])_?inv"), lambda found: f"({found[1]}'{found[2]})^{{-1}}"),
    (re.compile(r"([A-Z]|Sigma|Omega)_?inv"), lambda found: f"{_GREEK.get(found[1], found[1])}^{{-1}}"),
    (re.compile(r"([A-Z]{2,})(\d)"), lambda found: f"{found[1]}_{found[2]}"),
)


def _written(part: re.Match[str]) -> str:
    accent, stem = (part["early"] or part["late"] or "").lower(), _GREEK.get(part["stem"], part["stem"])
    stem = r"\beta" if accent == "hat" and stem == "b" else stem
    number = part["number"] or part["after"]
    is_square = number == "2" and stem in _SQUARED and not part["mark"]
    script = "^2" if is_square else f"_{{{number}}}" if number else ""
    return (f"\\{accent} " if accent else "") + stem + script


@lru_cache(maxsize=4096)
def latex_of(word: str) -> str | None:
    r"""A name, or a few that are run together. None if the word means what its letters mean in LaTeX.

    >>> latex_of("beta1_hat"), latex_of("Xbeta"), latex_of("price")
    ('\\hat \\beta_{1}', 'X \\beta', None)
    """
    if word in _WHOLE:
        return _WHOLE[word]
    for pattern, write in _SHORTHANDS:
        if found := pattern.fullmatch(word):
            return write(found)
    parts = list(_PART.finditer(word))
    if sum(len(part[0]) for part in parts) != len(word) or all(len(part[0]) == 1 for part in parts):
        return None
    is_short = any(part[0] in ("mu", "nu", "pi", "sig", "lam", "eta") for part in parts)  # these hide in words
    if sum(part[0].islower() and len(part[0]) == 1 for part in parts) > (not is_short):
        return None
    return " ".join(map(_written, parts))
