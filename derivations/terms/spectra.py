"""Eigenvalues, singular values and generalised inverses."""

from derivations.terms import build
from derivations.terms.dims import ONE
from derivations.terms.operators import declare
from derivations.terms.term import Term

_A = build.sym("A", "n", "p")
_GRAM = build.mul(build.transpose(_A), _A)

declare("spectrum", example=lambda: eigenvalue(_GRAM, build.num(1)))
declare("singular", example=lambda: singular(_A, build.num(1)))
declare("ginv", example=lambda: ginv(_A))


def spectrum(a: Term) -> Term:
    """The column of the eigenvalues of a symmetric matrix, the largest first, with multiplicity."""
    return Term("spectrum", (a,), shape=(build.square(a, "an eigenvalue")[0], ONE))


def eigenvalue(a: Term, position: Term) -> Term:
    return build.entry(spectrum(a), position)


def singular(a: Term, position: Term, wide: bool = False) -> Term:
    """The root of an eigenvalue of AᵀA, or of AAᵀ if the matrix is `wide`, which is ``data``."""
    eigenvalue(gram(a, wide), position)
    return Term("singular", (a, position), wide)


def gram(a: Term, wide: bool) -> Term:
    return build.mul(a, build.transpose(a)) if wide else build.mul(build.transpose(a), a)


def ginv(a: Term) -> Term:
    """Any G with AGA = A; the same one wherever A has the same value. A claim is about every such choice."""
    return Term("ginv", (a,), shape=(a.shape[1], a.shape[0]))
