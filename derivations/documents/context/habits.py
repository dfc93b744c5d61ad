"""What a page's own way of typing shows: which letters are functions, and which marks belong to a name."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from derivations.documents.context.expressions import (
    bare,
    is_capital,
)
from derivations.latex.nodes import Node
from derivations.latex.trees import key, letters, walk

FUNCTIONS = frozenset({"f", "g", r"\ell", r"\psi", r"\Gamma", "softmax"})
_VARIANCES = (r"\sigma^{2}", r"\tau^{2}")
_FEATURES, UNKNOWNS = (r"\phi", r"\psi"), (r"\beta", r"\theta", "w", "b")
_PAIR = re.compile(r"(?:(?![HIMPQXY])[A-Z] ?){2}")  # the others have usual meanings


def head_letter(node: Node) -> str | None:
    while node.kind in ("sub", "transpose", "times", "over"):
        node = node.args[0]
    return node.data[0] if node.kind == "symbol" else None


def is_primed(node: Node) -> bool:
    return node.kind == "transpose" and node.data == "'" and node.args[0].kind == "symbol"


def primed_names(node: Node) -> Iterator[str]:
    """The symbols whose prime is no transpose here, as in k(x, x'), x' - x and (x')ᵀ."""
    args = [arg.args[0] if arg.kind in ("neg", "group") else arg for arg in node.args]
    plain = {arg.data[0] for arg in args if arg.kind == "symbol"}
    for arg in filter(is_primed, args):
        label = arg.args[0].data[0]
        is_beside = node.kind in ("apply", "group", "integral") or (node.kind == "add" and label in plain)
        if not is_capital(label) and (is_beside or (node.kind == "transpose" and node.data != "'")):
            yield label


def is_next_round(node: Node) -> bool:
    """Whether this is β^{t+1}, on a page whose t counts the rounds of an algorithm."""
    head = node.args[0] if node.kind == "power" and key(node.args[1]) in ("t + 1", "t - 1") else None
    return bool(head and head.kind == "symbol" and (head.font == "bold" or bare(head.data[0]) in UNKNOWNS))


def whole_names(sides: list[Node]) -> frozenset[str]:
    """A whole side is a name if it has the exponent 0, or is a recurring pair of capitals that never stand apart."""
    powers = {key(side) for side in sides if side.kind == "power" and key(side.args[1]) == "0"}
    pairs = {key(side): side for side in sides if side.kind == "product" and _PAIR.fullmatch(key(side))}
    nodes = (node for side in sides for node in walk(side)) if pairs else ()
    uses = Counter(
        key(node) for node in nodes if node.kind == "symbol" or (node.kind == "product" and not node.args[2:])
    )
    words = {word for word, side in pairs.items() if all(uses[key(each)] == uses[word] > 1 for each in side.args)}
    return frozenset(powers | words)


def has_increments(sides: list[Node]) -> bool:
    """Whether a plain Δ always stands just before a symbol."""
    nodes = [node for side in sides for node in walk(side)]
    deltas = sum(node.kind == "symbol" and node.data[0] == r"\Delta" for node in nodes)
    products = (node.args for node in nodes if node.kind == "product" and deltas)
    return deltas == sum(
        key(a).endswith(r"\Delta") and bool(head_letter(b)) for args in products for a, b in pairwise(args)
    )


def is_potential(head: Node, argument: Node) -> bool:
    """Whether this is a potential outcome, as Y_i(1) is."""
    is_outcome = head.kind in ("symbol", "sub") and head_letter(head) in ("Y", "y", "D")
    return is_outcome and argument.kind == "number" and argument.data in (0, 1)


def bracket_of(node: Node) -> Node | None:
    while node.kind in ("power", "transpose", "sub", "inv"):
        node = node.args[0]
    return node if node.kind == "group" and node.data == "(" else None


def is_applied(head: Node, after: Node) -> bool:
    """Nobody puts a lone factor in brackets."""
    bracket = bracket_of(after)
    is_lone = bracket is not None and bracket.args[0].kind in ("symbol", "sub") and bool(head_letter(bracket.args[0]))
    is_lone = is_lone or (
        bracket is not None and key(bracket.args[0]) in _VARIANCES and head_letter(head) in ("p", r"\pi")
    )
    return bool(head_letter(head) and is_lone) and not (head.kind == "transpose" and head.data != "'")


def is_argument(head: Node, bracket: Node) -> bool:
    label, body = head_letter(head) or "", bracket.args[0]
    if label in letters(body) or head.kind == "transpose":
        if head.kind == "transpose" and body.kind == "product" and any(map(is_primed, body.args)):
            return False  # as in ℓ'(X'X)⁻¹
        return label in FUNCTIONS or (label in _FEATURES and body.kind in ("symbol", "sub"))
    is_cdf = label in ("F", "G", r"\Phi") and head.font != "bold"
    is_plain = (len(label) > 2 and label.isalpha() and label.islower()) or body.kind == "number"
    return label in FUNCTIONS or is_plain or (body.kind != "add" and (not is_capital(label) or is_cdf))
