"""Limits. In `plim` and `dlim` the size n grows, while other sizes, fixed symbols and the law of a draw stay put."""

from derivations.terms import build
from derivations.terms.dims import Dim
from derivations.terms.operators import declare
from derivations.terms.term import Term

GROWING = "n"
N = Dim.of(GROWING)
SEQUENTIAL = ("plim", "dlim")
_SHARE = build.div(build.size(N), build.size(N.plus(Dim(1))))
_T = build.sym("t")

declare("plim", averages=1, example=lambda: plim(_SHARE))
declare("dlim", averages=1, example=lambda: dlim(_SHARE))
declare("lim", variable=True, example=lambda: lim(build.div(_T, _T), _T, build.num(0), 1))


def _steady(a: Term) -> Term:
    if any(GROWING in dim.names for dim in a.shape):
        raise ValueError("a limit needs a shape that does not grow with n")
    return a


def plim(a: Term) -> Term:
    """The constant to which a tends in probability. A relation fails where there is none.

    a need only be defined with a chance that tends to 1.
    """
    return Term("plim", (_steady(a),), shape=a.shape)


def dlim(a: Term) -> Term:
    """On the left of ~, and only there: a, under the law to which it tends."""
    return Term("dlim", (_steady(a),), shape=a.shape)


def lim(f: Term, variable: Term, point: Term | None, side: int = 0) -> Term:
    """The limit, by entries, as a fixed scalar symbol tends to a point. A relation fails where there is none.

    It comes from above if `side` is 1, from below if -1, and from both if 0; ``data`` is the side. With no point, it
    tends to infinity, of the sign of `side`. The value of the variable outside is untouched.
    """
    if variable.op != "sym" or not variable.is_scalar:
        raise ValueError("the variable of a limit must be a fixed scalar symbol")
    if point is None:
        return Term("lim", (f, variable), side or 1, f.shape)
    return Term("lim", (f, variable, build.scalar(point, "the point of a limit")), side, f.shape)
