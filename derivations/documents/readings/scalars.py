"""Reading a claim as authors mean it: a scalar may be added to a vector."""

import re
from functools import lru_cache

from derivations.latex import Claim, Misfit, ReadError, read_claim, read_expression
from derivations.latex.nodes import Node
from derivations.latex.reading import read_sides

MAX_SCALARS = 8  # sums of a scalar and a vector in one step


def with_ones(
    claim: str, found: Claim | ReadError, model: str, givens: tuple[str, ...]
) -> tuple[str, Claim | ReadError]:
    """Authors add a scalar to a vector, as in y − ȳ. Write in the ones that they mean."""
    for _ in range(MAX_SCALARS):
        sizes = re.fullmatch(r"cannot add (\S+)×1 and (\S+)×1", found.message) if isinstance(found, Misfit) else None
        if not sizes or "1" not in sizes.groups() or not isinstance(found, Misfit):
            break
        sides = read_sides(claim, model, givens)[0]
        terms = next((terms for side in sides if (terms := _summands(side, found.start, found.end))), ())
        scalars = [term for term in terms if _is_scalar(claim[term.start : term.end], model, givens)]
        if not scalars:
            break
        for term in reversed(scalars):
            claim = rf"{claim[: term.end]} \mathbf{{1}}{claim[term.end :]}"
        found = read(claim, model, givens)
    return claim, found


def _is_scalar(text: str, model: str, givens: tuple[str, ...]) -> bool:
    """Whether this is a plain number, such as a mean. A product of vectors that lost its way is none."""
    try:
        return "^T" not in text and not (term := read_expression(text, model, givens)[1]).indices and term.is_scalar
    except ReadError:
        return False


@lru_cache(maxsize=512)
def read(claim: str, model: str, givens: tuple[str, ...]) -> Claim | ReadError:
    try:
        return read_claim(claim, model, givens)
    except ReadError as error:
        return error


def _summands(node: Node, start: int, end: int) -> tuple[Node, ...]:
    if node.kind == "add" and (node.start, node.end) == (start, end):
        return node.args
    return next((terms for part in node.args if (terms := _summands(part, start, end))), ())
