"""Indices that are out of place: one that a lost summation sign has left free, and a sum that has none."""

from __future__ import annotations

from collections.abc import Iterable

from derivations.documents.context.expressions import ONE, Expr, named, rewritten


def stray_index(head: Expr, left: Expr, right: Expr) -> str | None:
    """An index that the right side both sums over and leaves free, though the left side does not vary with it."""
    if not left.labels or any(side.has("opaque", "matrix", "unclear") for side in (left, right)):
        return None
    summed = {part.index for part in right.parts if part.kind == "big" and part.data[0] == "sum"}
    free = rewritten(right, lambda part: ONE if part.is_moment else None).indices  # all members may have one law
    return next((i for i in free if i in summed and i not in (*left.indices, *head.indices)), None)


def idle_sum(parts: Iterable[Expr], free: Iterable[str]) -> Expr | None:
    """A sum of data whose terms lack the index that it names."""
    parts = list(parts)
    known = {*free, *(part.index for part in parts if part.kind == "big")}
    for total in (part for part in parts if part.kind == "big" and part.data[0] == "sum" and len(part.data[1]) == 1):
        body = total.args[0]
        scripts = (label.partition("_")[2] + label.partition("^")[2] for label in body.labels)
        is_hidden = body.has("opaque") or any(total.index in script for script in scripts)
        if total.index not in body.indices and named(total.index) not in body.parts and not is_hidden:
            has_data = any(label in ("x", "y", "X", "Y") for label in body.labels)
            if has_data or not known.issuperset(body.indices):
                return total
    return None
