"""Authors' shorthand, written out where its pattern is plain."""

import re
from collections.abc import Iterable
from itertools import pairwise

from derivations.documents.formulas.ellipses import turned, undotted
from derivations.latex.nodes import Node
from derivations.latex.tokens import Token, split
from derivations.latex.trees import key, rewritten, walk

_NUMBERED = re.compile(r"(.+)\^\{\((\w)\)\}")


def adjoints(sides: Iterable[Node]) -> bool:
    """Whether a page's star is the transpose of a matrix, as it is if A*A or AA* is on it."""
    products = (node.args for side in sides for node in walk(side) if node.kind == "product")
    pairs = (pair for factors in products for pair in pairwise(factors) if pair[0].kind == pair[1].kind == "symbol")
    labels = (sorted(node.data[0] for node in pair) for pair in pairs)
    return any(plain.isupper() and starred == plain + "^*" for plain, starred in labels)


def written_out(side: Node, star_is_transpose: bool = False) -> Node:
    has_dots = any(node.kind == "dots" for node in walk(side))

    def rule(node: Node) -> Node:
        if node.kind == "symbol":
            return _superscript(node, has_dots, star_is_transpose) if "^" in node.data[0] else node
        if node.kind == "sub":
            return _subscript(node)
        if node.kind == "group" and node.args[0].kind == "matrix":
            return node.args[0]._replace(start=node.start, end=node.end)
        if node.kind == "transpose" and node.args[0].kind == "transpose" and has_dots:
            return turned(node.args[0])._replace(start=node.start, end=node.end)
        if node.kind == "call" and node.data[0] == "bias":
            return _bias(node)
        return undotted(node) if has_dots else node

    return _blocks(rewritten(side, rule))


def _superscript(symbol: Node, has_dots: bool, star_is_transpose: bool) -> Node:
    """Observation i is x_i, however it is written. Other numbers in brackets count the rounds of an algorithm."""
    label = symbol.data[0]
    if star_is_transpose and re.fullmatch(r"[A-Z]\^\*", label):
        return turned(symbol._replace(data=(label[0], symbol.font == "bold")))
    found = _NUMBERED.fullmatch(label)
    if not found or found[2] not in ("ijn123mN" if has_dots else "ijn"):
        return symbol
    base = symbol._replace(data=(found[1], symbol.font == "bold"))
    return Node("sub", (base,), symbol.start, symbol.end, (Token(found[2], symbol.start, symbol.end),))


def _subscript(node: Node) -> Node:
    base = node.args[0]
    if base.kind == "sub" and base.args[0].kind == "symbol" and base.data[0].start == base.start:  # as in x_j^(i)
        return node._replace(args=base.args, data=base.data + node.data)
    if base.kind == "number" and base.data == 1:
        return node._replace(args=(base._replace(kind="ones"),))
    is_shape = any(token.note == "times" for token in node.data) and len(split(node.data, "*")) == 2
    is_constant = base.kind in ("number", "ones") or key(base) == "I"
    return base._replace(end=node.end) if is_shape and not is_constant else node


def _bias(node: Node) -> Node:
    """The bias of θ̂ is E[θ̂] − θ. A subscript such as "ridge" names the estimate, and an index picks an entry."""
    estimate = node.args[0]
    head = estimate.args[0] if estimate.kind == "sub" else estimate
    found = re.fullmatch(r"\\hat ?(\\?\w+)(\^.*)?", head.data[0]) if head.kind == "symbol" else None
    if not found or node.data[1] != 1:
        return node
    truth = head._replace(data=(found[1], head.font == "bold"))
    if estimate.kind == "sub" and re.fullmatch(r"[\dijk]", "".join(token.text for token in estimate.data)):
        truth = estimate._replace(args=(truth,))
    terms = (node._replace(data=("mean", 1)), Node("neg", (truth,), node.start, node.end))
    return Node("group", (Node("add", terms, node.start, node.end),), node.start, node.end, "(")


def _blocks(side: Node) -> Node:
    """A whole side such as [X₁ X₂] is a row of blocks, and no product."""
    inside = side.args[0] if side.kind == "group" and side.data == "[" else side
    is_row = inside is not side and inside.kind == "product"
    if is_row and all(cell.kind in ("symbol", "sub", "ones") or key(cell) == "1" for cell in inside.args):
        return Node("matrix", inside.args, side.start, side.end, len(inside.args))
    return side
