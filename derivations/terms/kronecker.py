"""Kronecker and entrywise products, and the stacking of columns."""

from derivations.terms import build
from derivations.terms.dims import ONE, Dim
from derivations.terms.operators import declare
from derivations.terms.term import Term

_A = build.sym("A", "n", "p")

declare("kron", example=lambda: kron(_A, build.sym("x", "n")))
declare("hadamard", example=lambda: hadamard(_A, _A))
declare("vec", linear=True, call=(r"\operatorname{vec}", "vec"), example=lambda: vec(_A))
declare("unvec", linear=True, call=(r"\operatorname{vec}^{-1}", "vec⁻¹"), example=lambda: unvec(vec(_A), *_A.shape))


def kron(a: Term, b: Term) -> Term:
    """The matrix whose block (i, j) is aᵢⱼ b."""
    return Term("kron", (a, b), shape=(a.shape[0].times(b.shape[0]), a.shape[1].times(b.shape[1])))


def hadamard(a: Term, b: Term) -> Term:
    """The matrix of the products aᵢⱼ bᵢⱼ."""
    build.fit(b.shape, a.shape, "an entrywise product needs one shape, not {needed} and {found}")
    return Term("hadamard", (a, b), shape=a.shape)


def vec(a: Term) -> Term:
    """The columns, one below another."""
    return Term("vec", (a,), shape=(a.shape[0].times(a.shape[1]), ONE))


def unvec(a: Term, rows: Dim, columns: Dim) -> Term:
    """The matrix of this shape whose `vec` is a."""
    build.fit(a.shape, (rows.times(columns), ONE), "this is {found}, but the stacked columns are {needed}")
    return Term("unvec", (a,), shape=(rows, columns))
