"""What the formulas and the words of a page show of the shape of each symbol.

Every use of a symbol is evidence for a kind: scalar, column, row or matrix. Evidence fades with distance, so a letter
may change its kind down a page. A symbol with no evidence is `soft`: it takes the shape of what it is added to.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from derivations.documents.context.expressions import Expr, is_capital, is_greek, letter_of

SURE, SHOWN, LIKELY, HINTED = 4.0, 3.0, 1.6, 0.9
SCALARS = frozenset({r"\sigma", r"\lambda", r"\tau", r"\rho", "n", "N", "k"})
_OF_MATRICES = frozenset({"trace", "det", "rank"})
Evidence = tuple[str, str, float]  # a label, a kind or "tall", and the weight


def _array(label: str) -> str:
    return "matrix" if is_capital(label) and "#" not in label and letter_of(label) != "Y" else "column"


def _is_array(e: Expr) -> bool:
    """Whether a factor plainly is no scalar."""
    if e.kind in ("name", "apply"):
        head = e if e.kind == "name" else e.args[0]
        return head.bold or (_array(e.label) == "matrix" and letter_of(e.label) not in "NT")
    if e.kind in ("mul", "transpose"):
        return _is_array(e.args[-1]) or e.kind == "transpose" or e.args[-1].kind == "transpose"
    return e.kind == "matrix" or (e.kind in ("add", "neg", "inv", "power") and _is_array(e.args[0]))


def is_gram(e: Expr) -> bool:
    """Whether this is XᵀX, or XᵀWX."""
    return e.kind == "mul" and e.args[0] == Expr("transpose", e.args[-1:]) and e.args[-1].kind == "name"


def evidence(e: Expr, kind: str = "", weight: float = 0) -> Iterator[Evidence]:
    """What an expression shows, if it stands where this kind is expected. An "array" is a column or a matrix."""
    if e.kind in ("name", "apply"):
        label = e.label
        if (e if e.kind == "name" else e.args[0]).bold:
            yield label, _array(label), SHOWN
        elif e.kind == "name":
            yield label, "plain", SHOWN + 0.3
        if e.kind == "apply":
            yield label, "soft", HINTED
        if label.startswith(r"\bar") and weight < SHOWN:  # a mean may be taken from every entry of a column
            kind = ""
        if kind and not (kind not in ("scalar", "soft") and weight < SHOWN and letter_of(label) in SCALARS):
            yield label, _array(label) if kind == "array" else kind, weight
        for arg in e.args[1:]:
            yield from evidence(arg)
    elif e.kind == "mul":
        yield from _of_product(e, kind, weight)
    else:
        if e.kind == "inv" and is_gram(e.args[0]) and is_capital(label := e.args[0].args[-1].label):
            yield label, "tall", SHOWN
        for k, arg in enumerate(e.args):
            yield from evidence(arg, *_expected(e, k, kind, weight))


@lru_cache(maxsize=4096)
def shown_by(e: Expr, fonts: tuple[bool, ...]) -> tuple[Evidence, ...]:
    """The fonts of its parts are evidence too, but no part of what makes two expressions equal."""
    return tuple(dict.fromkeys(evidence(e)))


def _expected(e: Expr, k: int, kind: str, weight: float) -> tuple[str, float]:
    name, arg = e.data[0] if e.kind == "call" else e.kind, e.args[k]
    if name == "big" and e.data[0] == "vector" and k == 0:
        return "", 0
    if e.is_moment and arg.kind == "name" and not kind:
        return "soft", HINTED
    if name in ("neg", "unclear") or (name in ("div", "big", "mean") and k == 0):
        return kind, weight
    if name == "add":
        return kind, min(weight, 2.5)
    if name in ("transpose", "norm", "pinv"):
        return "array", SHOWN
    if name in _OF_MATRICES or (name == "inv" and is_capital(arg.label or "x")):
        return "matrix", LIKELY
    if name in ("div", "big", "sized", "log", "exp", "sqrt") or (name == "power" and k):
        return "scalar", 2.0 if arg.kind in ("name", "add") else LIKELY
    if name == "power" or (name == "inv" and arg.kind == "name"):
        return "scalar", HINTED if is_capital(arg.label or "X") else LIKELY
    return "", 0


def _of_product(e: Expr, kind: str, weight: float) -> Iterator[Evidence]:
    is_matrical = any(part.kind == "transpose" for factor in e.args for part in (factor, *factor.args))
    for k, factor in enumerate(e.args):
        before, is_last = e.args[k - 1] if k else None, k + 1 == len(e.args)
        is_small = factor.kind == "name" and not is_capital(factor.label)
        if before and before.kind == "transpose" and is_last:
            yield from evidence(factor, "array", 2.5)
        elif before and _is_array(before) and is_last and (is_small or factor.kind == "add") and not before.indices:
            yield from evidence(factor, "array", LIKELY if is_matrical or before.bold else HINTED)
        elif is_matrical and factor.kind == "name" and not is_small:
            yield from evidence(factor, "array", LIKELY)
        elif is_small and not is_last:
            yield from evidence(factor, "scalar", HINTED)
        else:
            yield from evidence(factor, *((kind, min(weight, HINTED)) if kind == "scalar" or is_last else ("", 0)))


def is_shown(scores: dict[str, float]) -> bool:
    """Whether this evidence shows a symbol to be an array."""
    array = max(scores.get(kind, 0) for kind in ("matrix", "column", "row"))
    return array >= 1.9 and array > scores.get("scalar", 0)


def ranked(label: str, scores: dict[str, float]) -> tuple[str, ...]:
    """The kinds that a symbol may have, the likeliest first. What is shown to be an array is never a scalar."""
    is_matrix = is_capital(label) and "#" not in label
    is_plain = letter_of(label) in SCALARS or (len(letter_of(label)) > 1 and not is_greek(label))
    prior = {"matrix": 0.5, "column": 0.2, "row": 0.1} if is_matrix else {"soft": 0.5, "column": 0.2, "row": 0.1}
    if "#" not in label:
        del prior["row"]
    if is_plain or "#" in label:
        prior["scalar"] = 0.6
    if letter_of(label) == "Y" and is_matrix:
        prior["soft"] = 0.6
    total = {
        kind: max(prior.get(kind, 0), scores.get(kind, 0)) for kind in prior.keys() | scores.keys() - {"tall", "plain"}
    }
    if is_shown(scores):
        total = {kind: score for kind, score in total.items() if kind not in ("scalar", "soft")}
    if "tall" in scores and is_shown(scores) and scores.get("column", 0) < LIKELY:
        return ("matrix",)
    return tuple(sorted(total, key=lambda kind: (-total[kind], kind)))
