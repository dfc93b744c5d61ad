"""Signs, the greatest of some scalars or of the entries of a column, and any smooth function."""

from derivations.terms import build
from derivations.terms.operators import declare
from derivations.terms.term import Term

COEFFICIENTS = 6  # of the polynomial that stands for a smooth function in an instance
_C = build.sym("c")

declare("sign", call=(r"\operatorname{sign}", "sign"), example=lambda: sign(_C))
declare("max", call=(r"\max", "max"), example=lambda: greater(_C, build.num(0)))
declare("min", call=(r"\min", "min"), example=lambda: lesser(_C, build.num(0)))
declare("largest", example=lambda: largest(build.sym("x", "n")))
declare("smooth", example=lambda: smooth(function_symbol(r"\psi"), _C, 1))


def sign(a: Term) -> Term:
    """−1, 0 or 1."""
    return Term("sign", (build.scalar(a, "the argument of sign"),))


def greater(*terms: Term) -> Term:
    return Term("max", tuple(build.scalar(a, "an argument of max") for a in terms))


def lesser(*terms: Term) -> Term:
    return Term("min", tuple(build.scalar(a, "an argument of min") for a in terms))


def largest(a: Term) -> Term:
    """The greatest entry of a column."""
    build.column_height(a, "a greatest entry")
    return Term("largest", (a,))


def function_symbol(label: str) -> Term:
    """What stands for a smooth function. In an instance it holds the coefficients of 1, x, x², ..."""
    return build.sym(label + "_{coefficients}", COEFFICIENTS)


def smooth(function: Term, a: Term, order: int = 0) -> Term:
    """The derivative of this order, which is ``data``, of a `function_symbol` at a. A claim is about every function."""
    return Term("smooth", (function, build.scalar(a, "the argument of this function")), order)
