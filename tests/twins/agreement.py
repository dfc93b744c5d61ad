"""Compare floating-point results with a theorem's own expressions, evaluated exactly.

The tolerance is that of `derivations.testing.Point` for a backward-stable method, and no twin has one of its own.
"""

from functools import cache

import numpy as np
from hypothesis import reject
from scipy import stats

from derivations import derive, testing
from derivations.instances import NoValueError
from derivations.latex import read_expression, to_latex

LAWS = {"student": stats.t, "fisher": stats.f, "chi2": stats.chi2}


@cache
def _read(theorem, latex):
    return read_expression(latex, theorem.model, theorem.given)[1]


@cache
def _derived(theorem, latex):
    found = derive(latex, theorem.model, theorem.given)
    assert found.verdict == "proved", found.message
    return found.term


class Point:
    """A theorem at given values of its symbols, which are named without backslashes: ``Point(theorem, X=X, sigma=1)``.

    Each comparison takes what `numeric` got. Its `then` turns the exact value, as an array, into what that should be.
    """

    def __init__(self, theorem, **values):
        self.theorem, self.claim = theorem, theorem.statement.relations[-1]
        symbols = {symbol.data.lstrip("\\").lower(): symbol for symbol in theorem.statement.context.symbols}
        symbols |= {symbol.data.lstrip("\\"): symbol for symbol in theorem.statement.context.symbols}
        tables = {symbols[name]: np.c_[value] for name, value in values.items()}
        self.point = testing.Point.of(theorem.statement.context, tables)

    def _compare(self, got, terms, then):
        try:
            exact, allowed = self.point.allowance(terms, then)
        except NoValueError:
            reject()
        got = np.ravel(got)
        assert got.shape == exact.shape
        assert (np.abs(got - exact) <= allowed).all(), f"got {got}, but {self.theorem.name} gives {exact} ± {allowed}"

    def left(self, got, then=np.asarray):
        self._compare(got, [self.claim.left], then)

    def right(self, got, then=np.asarray):
        self._compare(got, [self.claim.right], then)

    def value(self, latex, got, then=np.asarray):
        """Compare with another expression in the theorem's terms."""
        self._compare(got, [_read(self.theorem, latex)], then)

    def derived(self, got, latex=None):
        """Compare with the closed form that `derive` finds, by default for the left side."""
        self._compare(got, [_derived(self.theorem, latex or to_latex(self.claim.left))], np.asarray)

    def law(self, got, then):
        """Compare with `then(statistic, law)`, where the theorem says that the statistic has that SciPy law."""
        law = self.claim.right
        self._compare(got, [self.claim.left, *law.args], lambda value, *df: then(value, LAWS[law.op](*df)))

    def test(self, statistic, p_value):
        """Compare with the theorem's statistic and its tail: both tails for t, and otherwise the upper."""
        self.left(statistic)
        sides = 2 if self.claim.right.op == "student" else 1
        self.law(p_value, lambda value, law: sides * law.sf(np.abs(value)))

    def quantile(self, share):
        """Require that this share of the law is below the statistic, as it is at the end of an interval."""
        self.law(share, lambda value, law: np.mean(law.cdf(value)))
