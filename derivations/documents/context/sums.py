"""Sums that are written loosely: without brackets round their terms, or over pairs of indices."""

from __future__ import annotations

from collections import Counter

from derivations.documents.context.expressions import (
    ONE,
    TWO,
    Expr,
    operation,
    reindexed,
)


def reaching_sum(terms: tuple[Expr, ...]) -> Expr | None:
    """In Σ_i a + b x_i, the sum must be meant to reach as far as its index does."""
    for k, term in enumerate(terms[:-1]):
        *before, last = term.args if term.kind == "mul" else (term,)
        if last.kind == "big" and last.data[0] == "sum" and last.index in terms[k + 1].indices and not terms[0].indices:
            end = max(j for j, later in enumerate(terms) if last.index in later.indices) + 1
            whole = last.with_args(Expr("add", (last.args[0], *terms[k + 1 : end])), *last.args[1:])
            return operation("add", *terms[:k], operation("mul", *before, whole), *terms[end:])
    return None


def is_symmetric(e: Expr, i: str, j: str) -> bool:
    def factors(product: Expr) -> Counter[Expr | frozenset[Expr]]:
        parts = product.args if product.kind == "mul" else (product,)
        return Counter(frozenset(part.args) if part.data == ("cov", 2) else part for part in parts)

    return not e.has("transpose") and factors(e) == factors(reindexed(e, {i: j, j: i}))


def off_diagonal(body: Expr, i: str, j: str, last: list[Expr], is_half: bool) -> Expr:
    """A sum over the pairs i ≠ j, or over those with i < j."""
    inner = Expr("big", (body, ONE, *last), ("sum", j))
    total = Expr("big", (Expr("add", (inner, Expr("neg", (reindexed(body, {j: i}),)))), ONE, *last), ("sum", i))
    return Expr("div", (total, TWO)) if is_half else total
