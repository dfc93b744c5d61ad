"""Textbook steps for a claim. The search is untrusted: the kernel checks every line that is printed.

`rules` has the named rewrites, `search` and `routes` string them together, and `writer` turns them into checked lines.
`equations`, `order`, `laws` and `optima` each know the arguments for one kind of claim.
"""

from derivations.explain.derivation import Derivation, Step
from derivations.terms import Context, Relation

__all__ = ["Derivation", "Step", "explain"]


def explain(context: Context, relation: Relation) -> Derivation | None:
    """Argue a claim as a lecturer would, or return None if the kernel cannot prove it."""
    from derivations.explain.arguments import argued
    from derivations.explain.board import Board

    return argued(Board(context, relation), relation)
