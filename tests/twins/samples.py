"""Strategies for the twins. Each draws a tuple of arguments, for which the statistics under test are defined."""

import numpy as np
from hypothesis import strategies as st

from derivations.testing import strategies

LEVELS = st.sampled_from([0.95, 0.5, 0.99])
PENALTIES = st.integers(-4, 6).map(lambda k: 2.0**k)
NUMBERS = st.integers(-40, 40).map(lambda k: k / 4)


def vectors(n):
    return st.lists(NUMBERS, min_size=n, max_size=n).map(np.array)


def has_full_rank(*columns):
    A = np.column_stack(columns)
    return A.any(axis=0).all() and np.linalg.matrix_rank(A / np.linalg.norm(A, axis=0)) == A.shape[1]


def is_noisy(data):
    """Whether the fit is neither exact nor singular, even with any one row left out."""
    X, y = data
    return all(has_full_rank(np.delete(X, i, axis=0), np.delete(y, i)) for i in range(len(y)))


@st.composite
def regressions(draw, p=(1, 4), intercept=None, awkward=True):
    """(X, y). Awkward designs are ill-conditioned, or have columns of very different scales or offsets."""
    intercept = draw(st.booleans()) if intercept is None else intercept
    quirks = [{}, {"scales": True}, {"offsets": True} if intercept else {"condition": 1e5}]
    options = draw(st.sampled_from(quirks)) if awkward else {}
    sizes = (max(p[0], 2), p[1]) if options else p
    designs = strategies.designs((p[1] + 3, p[1] + 6), sizes, intercept=intercept, **options)
    return draw(designs.flatmap(lambda X: st.tuples(st.just(X), vectors(len(X)))).filter(is_noisy))


def extended(data, more):
    """Add to each tuple what is drawn from the strategies that `more` makes of it."""
    return data.flatmap(lambda drawn: st.tuples(*map(st.just, drawn), *more(*drawn)))


ANY = regressions()
INTERCEPT = regressions((2, 4), intercept=True)
SIMPLE = regressions((2, 2), intercept=True)
WEIGHTED = extended(ANY, lambda X, y: [strategies.weights(X)])
CORRELATED = extended(regressions((1, 3), awkward=False), lambda X, y: [strategies.covariances(len(X))])
NESTED = extended(INTERCEPT, lambda X, y: [st.integers(1, X.shape[1] - 1)])
NEW_ROW = extended(ANY, lambda X, y: [vectors(X.shape[1]), LEVELS])
POSITIVE = regressions((1, 2), awkward=False).map(lambda data: (data[0], np.exp(data[1] / 4))).filter(is_noisy)

#: For the methods that add an intercept of their own.
PREDICTORS = regressions((3, 4), intercept=True, awkward=False).map(lambda data: (data[0][:, 1:], data[1]))
PENALISED = extended(PREDICTORS, lambda Z, y: [PENALTIES])

BINARY = strategies.binary_data(strategies.designs((5, 8), (2, 3), intercept=True))
COUNTS = regressions((1, 3), awkward=False).map(lambda data: (data[0], np.ceil(np.abs(data[1])) + 1))


def samples(least=3):
    return st.lists(NUMBERS, min_size=least, max_size=7, unique=True).map(np.array)


@st.composite
def grouped(draw, balanced=False):
    """(y, labels), where y varies within some group."""
    sizes = draw(st.lists(st.integers(2, 4), min_size=2, max_size=4))
    labels = np.repeat(np.arange(len(sizes)), sizes[0] if balanced else sizes)
    return draw(vectors(len(labels)).filter(lambda y: y[0] != y[1])), labels


@st.composite
def crossed(draw):
    """(y, a, b) of a balanced table, where y varies within some cell."""
    a, b, _ = np.indices((draw(st.integers(2, 3)), draw(st.integers(2, 3)), 2)).reshape(3, -1)
    return draw(vectors(len(a)).filter(lambda y: y[0] != y[1])), a, b


def dummies(labels):
    return (labels[:, None] == np.unique(labels)).astype(float)


def with_ones(Z):
    return np.column_stack([np.ones(len(Z)), Z])


def centred(values):
    return values - values.mean(axis=0)
