"""Letters that were read as factors, though they are written as operators are: Δy, (1 - B)yₜ, Σxy and σ²{b}."""

from collections.abc import Iterator
from itertools import pairwise

from derivations.latex import Claim
from derivations.latex.nodes import Node, head_of
from derivations.latex.parsed import Question
from derivations.latex.shape_conventions import is_small, label_of, letter_of
from derivations.latex.trees import walk
from derivations.terms import ONE
from derivations.verdicts.undeclared_letters import letters_in, nodes_of

_ON_DATA = frozenset([r"\Delta", r"\Sigma", r"\Pi"])
_ON_SERIES = frozenset("BL")
_ON_CHANCE = frozenset("DV")
_LINEAR = frozenset({"group", "add", "neg", "product", "symbol", "sub", "number"})


def _has_arrays(nodes: list[Node]) -> bool:
    """Whether anything but these letters suggests matrices."""
    capitals = (label for label in letters_in(nodes) - _ON_DATA - {"X", "Y"} if not is_small(label))
    return any(capitals) or any(node.kind in ("transpose", "inv", "call", "law") for node in nodes)


def _is_a_statistic(bracket: Node) -> bool:
    """Whether this holds only a linear form in responses, errors or estimates."""
    parts = list(walk(bracket))
    labels = [node.data[0] for node in parts if node.kind == "symbol"]
    varies = any(label in ("X", "Y", "y", r"\varepsilon") or label.startswith(r"\hat") for label in labels)
    return bracket.kind == "group" and varies and "I" not in labels and all(node.kind in _LINEAR for node in parts)


def operators_as_factors(question: Question, reading: Claim) -> Iterator[str]:
    nodes = list(nodes_of(question))
    free = {letter_of(t.data): t for t in reading.inferred if t not in reading.assumed and not t.random}
    scalars = {label for label, t in free.items() if t.shape[1] == ONE}
    pairs = [pair for node in nodes if node.kind == "product" for pair in pairwise(node.args)]
    has_series = any(node.kind == "sub" and node.data[0].text == "t" for node in nodes)
    in_capitals = any(t.random and t.is_scalar and t.data.isupper() for t in reading.context.symbols)
    suspects = sorted(scalars & _ON_SERIES) if has_series else []
    for before, this in pairs:
        label = head_of(before) or ""
        is_on_data = label in _ON_DATA & free.keys() and not _has_arrays(nodes)
        is_scalar = label in scalars & ({r"\Delta"} | (_ON_CHANCE if in_capitals else set()))
        is_differential = label == "d" in free and this.kind == "group" and this.args[0].kind in ("product", "power")
        suspects += [label] * (is_on_data or is_scalar or is_differential)
        if label_of(before) in (r"\sigma^2", "s^2") and _is_a_statistic(this):
            yield rf"`{label_of(before)}` was taken for a factor; write \cdot, or Var for a variance"
    for label in suspects:
        yield rf"`{label}` was taken for a factor; if it is one, declare it with \in, and if not, write it out"
