"""Edits of a claim whose shapes do not fit, and which therefore has no terms.

Each factor is taken for a square matrix that is named by its own text. So every order and transpose is allowed, and
the tables of slips apply as they are. Whether the shapes then fit is found by reading the claim again.
"""

from collections.abc import Iterator, Sequence

from derivations.latex.nodes import Node
from derivations.latex.trees import walk
from derivations.repairs.search import variants
from derivations.repairs.slips import Pool, model_edits, other_edits, plain_edits
from derivations.terms import Term, build

_KINDS = ("transpose", "order", "inverse", "symbol", "factor")


def _square(text: str) -> Term:
    return build.sym(text, "n", "n")


def _outline(text: str, node: Node) -> Term:
    if node.kind == "transpose":
        return build.transpose(_outline(text, node.args[0]))
    if node.kind == "product" and all(arg.kind != "over" for arg in node.args):
        return build.mul(*(_outline(text, arg.args[0] if arg.kind == "times" else arg) for arg in node.args))
    is_scalar = node.kind == "number" or (node.kind == "power" and node.args[1].data == 2)  # as σ² is
    return (build.sym if is_scalar else _square)(text[node.start : node.end])


def reshapings(text: str, side: Node, confused: Sequence[Sequence[str]]) -> Iterator[tuple[Node, Term, Term]]:
    """Parts of a side, each with its outline and an edit of that."""
    parts = [(node, _outline(text, node)) for node in walk(side) if node.kind in ("product", "transpose", "symbol")]
    pool = Pool.of((), (), [list(map(_square, group)) for group in confused])
    for table in (plain_edits, model_edits, other_edits):
        for node, old in parts:
            yield from ((node, old, new) for kind, _, _, new in variants(old, pool, table) if kind in _KINDS)
