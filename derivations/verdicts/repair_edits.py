"""The usual slips, in reverse: small edits of a claim's own text, the likeliest first."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from derivations.latex.nodes import Node
from derivations.latex.plain import in_style_of

_TIGHT = frozenset({"symbol", "sub", "group", "number", "ones", "matrix", "norm", "abs", "call"})
_ORDERS = {r"\leq": r"\geq", r"\le": r"\ge", "<": ">", r"\preceq": r"\succeq", r"\prec": r"\succ", "≤": "≥"}
_ORDERS |= {"<=": ">="}
_WEAKER = {"<": r"\le", ">": r"\ge", r"\prec": r"\preceq", r"\succ": r"\succeq"}

Edit = Sequence[tuple[int, int, str]]  # each span, in order, and its new text


class Stock(NamedTuple):
    """What the model offers to mend a claim with, in LaTeX."""

    sizes: Sequence[str]  # n, n - p and the like
    factors: Sequence[str]  # scalars that get lost, such as σ²
    swaps: dict[str, Sequence[str]]  # for a symbol, those that it gets confused with


def usual_sizes(total: str | None, counts: Sequence[str]) -> list[str]:
    """n, n - p and the like, from the letters for the number of rows and for numbers of parameters."""
    first = counts[0] if counts else "2"
    sizes = [total, *(f"{total} - {c}" for c in (first, "1", f"{first} - 1"))] if total else []
    return sizes + [size for c in counts for size in (c, f"{c} - 1", f"{c} + 1")]


def _nodes(node: Node) -> Iterator[Node]:
    yield node
    for arg in node.args[:1] if node.kind == "either" else node.args:
        if arg.kind != "neg" or (arg.start, arg.end) != (node.start, node.end):  # the -1 of inv(A) is not in the text
            yield from _nodes(arg)


def _operands(node: Node) -> list[Node]:
    """Its parts, without the sign of a division or a product before them."""
    return [arg.args[0] if arg.kind in ("over", "times") else arg for arg in node.args]


class Slips:
    def __init__(self, claim: str, left: Node, right: Node, stock: Stock) -> None:
        self.claim, self.left, self.right, self.stock = claim, left, right, stock
        self.nodes = [node for side in (right, left) for node in _nodes(side) if node.kind not in ("over", "times")]
        self.mark = "'" if re.search(r"'|\.T|\bt\(", claim) else r"^\top " if r"\top" in claim else "^T "

    def claims(self, equation: bool) -> Iterator[str]:
        """A false inequality turns true under almost any edit that loosens it, so it gets only a few."""
        kinds = [self.order, self.sizes, self.swaps]
        if equation:
            kinds = [self.signs, self.sizes, self.shuffles, self.scripts]
            kinds += [self.numbers, self.factors, self.swaps, self.drops]
        for edit in (edit for kind in kinds for edit in kind()):
            text = self.claim
            for start, end, new in reversed(edit):
                after, new = text[end:], in_style_of(self.claim, new)
                new = new.rstrip() + " " * (new.rstrip()[-1:].isalpha() and after[:1].isalnum())
                text = text[:start] + " " * (text[start - 1 : start].isalpha() and new[:1].isalpha()) + new + after
            yield text

    def text(self, node: Node) -> str:
        return self.claim[node.start : node.end]

    def tight(self, node: Node) -> str:
        return self.text(node) if node.kind in _TIGHT else f"({self.text(node)})"

    def as_factor(self, node: Node) -> str:
        return f"({self.text(node)})" if node.kind in ("add", "neg") else self.text(node)

    def put(self, node: Node, new: str) -> Edit:
        return [(node.start, node.end, new)]

    def of_kind(self, *kinds: str) -> list[Node]:
        return [node for node in self.nodes if node.kind in kinds]

    def order(self) -> Iterator[Edit]:
        start, end = self.left.end, self.right.start
        between = self.claim[start:end]
        old = between.strip("&\\ \n") and between.replace("&", " ").split()[-1]
        for new in (_WEAKER.get(old), _ORDERS.get(old), {b: a for a, b in _ORDERS.items()}.get(old)):
            if new:
                yield [(start, end, between.replace(old, new))]

    def signs(self) -> Iterator[Edit]:
        for node in self.of_kind("neg"):
            first = not any(node in parent.args[1:] for parent in self.of_kind("add"))
            yield self.put(node, ("" if first else "+ ") + self.text(node.args[0]))
        for node in self.of_kind("add"):
            for before, term in zip(node.args, node.args[1:], strict=False):
                if term.kind != "neg":
                    yield [(before.end, term.end, " - " + self.text(term))]
        if self.right.kind not in ("neg", "law"):
            yield self.put(self.right, "-" + self.as_factor(self.right))

    def sizes(self) -> Iterator[Edit]:
        """n for n - p, wherever a size stands alone."""
        known = {size.replace(" ", "") for size in self.stock.sizes}
        for node in self.nodes:
            if self.text(node).replace(" ", "").strip("{}") in known and node.kind != "number":
                enclosed = any(node in other.args for other in self.of_kind("group", "frac", "law", "add"))
                script = self.claim[node.start - 1] in "_^"
                for size in self.stock.sizes:
                    bare = enclosed or node is self.right or " " not in size
                    yield self.put(node, f"{{{size}}}" if script else size if bare else f"({size})")

    def scripts(self) -> Iterator[Edit]:
        """A transpose, an inverse, a square or a root, added or taken away."""
        for node in self.of_kind("transpose", "power", "sqrt"):
            yield self.put(node, self.as_factor(node.args[0]))
        factors = [arg for node in self.of_kind("product", "frac", "add") for arg in _operands(node)]
        bare = [node for node in [*factors, self.right] if node.kind not in ("number", "law", "neg")]
        for node in bare:
            if node.kind == "power":
                base, old = self.tight(node.args[0]), self.text(node.args[1])
                flipped = old[1:] if old[0] == "-" else "-" + old
                yield from (self.put(node, f"{base}^{{{new}}}") for new in (flipped, "2", "-1", "-2", "-1/2", "4"))
            elif node.kind != "transpose":
                yield from (self.put(node, self.tight(node) + script) for script in (self.mark, "^{-1}", "^2"))
        yield self.put(self.right, f"({self.text(self.right)}){self.mark}")
        below = [node.args[1] for node in self.of_kind("frac")]
        below += [arg.args[0] for node in self.of_kind("product") for arg in node.args if arg.kind == "over"]
        for node in below:
            yield self.put(node, rf"\sqrt{{{self.text(node.args[0] if node.kind == 'group' else node)}}}")
        for node in (node for node in bare if node.kind == "symbol"):
            twins = sorted((other for other in bare if other.data == node.data), key=lambda other: other.start)
            if len(twins) > 1:
                yield [(twin.start, twin.end, self.text(twin) + "^{-1}") for twin in twins]
        for moved in self.of_kind("transpose"):
            name = self.text(moved.args[0])
            for other in (node for node in bare if self.text(node) == name and node.start != moved.start):
                yield sorted([(moved.start, moved.end, name), (other.start, other.end, name + self.mark)])

    def numbers(self) -> Iterator[Edit]:
        """A number too many, as a factor or a divisor."""
        for node in self.of_kind("product"):
            first, second, last = node.args[0], node.args[1], node.args[-1]
            if first.kind == "number" and second.kind != "over":
                yield [(first.start, (second.args[0] if second.kind == "times" else second).start, "")]
            if last.kind == "over" and last.args[0].kind == "number":
                yield [(node.args[-2].end, node.end, "")]
        for node in self.of_kind("frac"):
            if node.args[1].kind == "number":
                yield self.put(node, self.as_factor(node.args[0]))

    def factors(self) -> Iterator[Edit]:
        """A factor that was lost from a side, from a term of it, or from the spread of a law."""
        places = [self.right, *self.right.args] if self.right.kind == "add" else [self.right]
        if self.right.kind == "law":
            places = [self.right.args[-1]] if self.right.data[0] == "normal" else [self.left]
        for place in places:
            place = place.args[0] if place.kind == "neg" else place
            for factor in self.stock.factors:
                yield self.put(
                    place, f"({factor}) " * (" " in factor) + f"{factor} " * (" " not in factor) + self.as_factor(place)
                )
                yield self.put(place, rf"\frac{{{self.text(place)}}}{{{factor}}}")
        for node in self.of_kind("product", "law", "add"):
            for number in (arg for arg in node.args if arg.kind == "number"):
                yield from (self.put(number, new) for new in ("2", "4"))
        for node in self.of_kind("add"):
            yield self.put(node, f"1 + {self.text(node)}")

    def shuffles(self) -> Iterator[Edit]:
        for node in self.of_kind("product", "law", "frac"):
            for a, b in pairwise(_operands(node)):
                if a.end <= b.start:
                    yield [(a.start, a.end, self.text(b)), (b.start, b.end, self.text(a))]

    def swaps(self) -> Iterator[Edit]:
        for node in self.of_kind("symbol"):
            yield from (self.put(node, new) for new in self.stock.swaps.get(node.data[0], ()))

    def drops(self) -> Iterator[Edit]:
        """A factor or a term too many."""
        for node in self.of_kind("product", "add"):
            yield [(node.start, node.args[1].start, "")]
            yield from ([(a.end, b.end, "")] for a, b in zip(node.args, node.args[1:], strict=False))
        for node in self.of_kind("frac"):
            yield self.put(node, self.as_factor(node.args[0]))
