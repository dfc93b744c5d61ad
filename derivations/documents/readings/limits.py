"""A limit in probability passes through sums, products and inverses, and takes a sample moment to the true one.

So a statement of limits holds if it is an identity once each limit is dropped and each moment is that of the sample.
That leaves out the terms which only tend to 0, since nothing is assumed.
"""

from __future__ import annotations

from derivations.documents.context.expressions import Expr, bare, is_greek, rewritten
from derivations.documents.readings.reading import StepGoal


def is_limit(e: Expr) -> bool:
    return e.kind == "opaque" and e.data[0] == "limit" and "plim" in e.data[1] and len(e.args) == 1


def _dropped(e: Expr) -> Expr:
    return rewritten(e, lambda part: _dropped(part.args[0]) if is_limit(part) else None)


def _is_settled(e: Expr) -> bool:
    """Whether this no longer varies with the sample."""
    if e.kind == "name":
        return is_greek(e.label) and e.label == bare(e.label) and not e.indices and e.label != r"\varepsilon"
    return is_limit(e) or e.is_moment or all(map(_is_settled, e.args))


def without_limits(op: str, left: Expr, right: Expr) -> StepGoal | None:
    is_of_plims = op == "=" and any(map(is_limit, left.parts)) and _is_settled(left)
    if not (is_of_plims or op in ("to p", "to as")) or not _is_settled(right):
        return None
    if any(part.kind == "big" and part.index in part.args[0].labels for part in left.parts):
        return None  # terms that grow with their index are no sample from one law
    return StepGoal("=", _dropped(left), _dropped(right), is_of_sample=True)
