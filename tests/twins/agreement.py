"""Compare floating-point results with a theorem's own expressions, evaluated exactly.

The tolerance is the conditioning of that expression at those data. A backward-stable algorithm is exact for data of
which each column is off by a share u of its length. So the expression is evaluated again at such data, and a result
may be off by as much as that moves it. The u is that of `derivations.testing`, and no twin has one of its own.
"""

from fractions import Fraction
from functools import cache, cached_property

import numpy as np
from hypothesis import reject
from scipy import stats

from derivations import derive
from derivations.instances import Instance, NoValueError
from derivations.instances.evaluation import STEPS, Budget, Scope
from derivations.latex import read_expression, to_latex
from derivations.testing import Problem
from derivations.testing.tolerances import backward_error

DIRECTIONS = 3  # one alone may happen to leave the expression almost where it was
LAWS = {"student": stats.t, "fisher": stats.f, "chi2": stats.chi2}


@cache
def _read(theorem, latex):
    return read_expression(latex, theorem.model, theorem.given)[1]


@cache
def _derived(theorem, latex):
    found = derive(latex, theorem.model, theorem.given)
    assert found.verdict == "proved", found.message
    return found.term


def _table(value):
    return np.reshape(np.asarray(value, dtype=float), (np.size(value), 1)) if np.ndim(value) < 2 else np.asarray(value)


def _moved(table, u, rng):
    change = u * np.linalg.norm(table, axis=0) * rng.uniform(-1, 1, table.shape)
    if np.array_equal(table, table.T):
        change = (change + change.T) / 2
    exact = np.frompyfunc(Fraction, 1, 1)
    return exact(table.astype(float)) + exact(change)


class Point:
    """A theorem at given values of its symbols, which are named without backslashes: ``Point(theorem, X=X, sigma=1)``.

    Each comparison takes what `numeric` got. Its `then` turns the exact value, as an array, into what that should be.
    """

    def __init__(self, theorem, **values):
        self.theorem, self.claim = theorem, theorem.statement.relations[-1]
        symbols = {symbol.data.lstrip("\\").lower(): symbol for symbol in theorem.statement.context.symbols}
        symbols |= {symbol.data.lstrip("\\"): symbol for symbol in theorem.statement.context.symbols}
        self.tables = {symbols[name]: _table(value) for name, value in values.items()}

    @cached_property
    def _scopes(self):
        """The data as they are, and then moved in each direction."""
        dims = (pair for symbol, table in self.tables.items() for pair in zip(symbol.shape, table.shape, strict=True))
        sizes = {dim.parts[0][0]: size - dim.constant for dim, size in dims if len(dim.parts) == 1}
        largest = max(self.tables.values(), key=np.size)
        u, rng = backward_error(Problem("ols", largest, largest[:, 0])), np.random.default_rng(0)
        versions = [
            {s.data: _moved(table, u if k and s.op != "groups" else 0, rng) for s, table in self.tables.items()}
            for k in range(1 + DIRECTIONS)
        ]
        context = self.theorem.statement.context
        return u, [Scope(Instance.of(sizes, values), context, Budget(100 * STEPS)) for values in versions]

    def _compare(self, got, terms, then):
        u, scopes = self._scopes
        try:
            values = [
                [np.array([scope.value(t, at) for at in scope.places(t)], dtype=object).astype(float) for t in terms]
                for scope in scopes
            ]
        except NoValueError:
            reject()
        exact, *moved = (np.ravel(then(*map(np.squeeze, version))) for version in values)
        allowed = np.abs(moved - exact).max(axis=0) + u * np.abs(exact)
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
