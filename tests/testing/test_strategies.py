import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from derivations.errors import InputError
from derivations.testing import exact
from derivations.testing.strategies import ar1_covariances, binary_data, covariances, designs, responses, weights

FLAGS = ("intercept", "repeated_rows", "high_leverage")


def flags(*more):
    return st.fixed_dictionaries({name: st.booleans() for name in FLAGS + more})


def assert_promises(X, options):
    assert not options["intercept"] or (X[:, 0] == 1).all()
    assert not options["repeated_rows"] or len(np.unique(X, axis=0)) < len(X)


@settings(max_examples=80)
@given(st.data(), flags("scales", "offsets"), st.integers(0, 2), st.sampled_from([None, 4]))
def test_designs_keep_their_promises_together(data, options, dummies, rank):
    options["intercept"] |= options["offsets"]
    X = data.draw(designs(rank=rank, dummies=dummies, **options))
    fit = exact(X, np.zeros(len(X)))
    assert len(X) > X.shape[1] and fit.rank == (rank or X.shape[1])
    assert_promises(X, options)
    assert not options["high_leverage"] or 0.99 <= fit.leverage[-1] < 1
    assert not options["offsets"] or options["scales"] or (X[:, 1 + dummies] > 900).all()
    factor = X[:, options["intercept"] :][:, :dummies]
    assert np.isin(factor, (0, 1)).all() and (factor.sum(axis=1) <= 1).all()


@given(st.data(), flags(), st.sampled_from([1, 30, 1e6, 1e12]), st.sampled_from([None, 3]))
def test_the_condition_number_is_the_one_chosen(data, options, condition, rank):
    X = data.draw(designs(condition=condition, rank=rank, **options))
    values = np.linalg.svd(X, compute_uv=False)[:rank]
    assert values[0] / values[-1] == pytest.approx(condition, rel=0.01)
    assert np.linalg.matrix_rank(X) == (rank or X.shape[1])
    assert_promises(X, options)


@given(designs(3, 7, rank=2), designs((5, 6)))
def test_sizes(wide, tall):
    assert wide.shape == (3, 7) and len(tall) in (5, 6)


def test_they_shrink_to_small_integers():
    pairs = designs(p=2).flatmap(lambda X: st.tuples(st.just(X), responses(X)))
    X, y = find(pairs, lambda pair: pair[1].any())
    assert X.tolist() == [[1, 0], [0, 1], [0, 0]] and np.abs(y).sum() == 1


@given(st.data(), designs((7, 9), (1, 4)))
def test_zero_weights_leave_enough_rows(data, X):
    w = data.draw(weights(X, zeros=True, scales=True))
    assert w.min() == 0 and np.count_nonzero(w) > X.shape[1] == np.linalg.matrix_rank(X[w > 0])


@given(covariances(4), covariances(4, condition=1e6), ar1_covariances(4))
def test_covariances(plain, conditioned, ar1):
    assert all((V == V.T).all() and np.linalg.eigvalsh(V)[0] > 0 for V in (plain, conditioned, ar1))
    assert np.linalg.cond(conditioned) == pytest.approx(1e6)
    assert ar1[3, 0] == ar1[0, 1] ** 3


@given(binary_data())
def test_binary_data_are_not_separated(data):
    X, y = data
    margins = X * (2 * y - 1)[:, None]
    assert linprog(-margins.sum(axis=0), -margins, np.zeros(len(y)), bounds=(-1, 1)).fun == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    "options", [{"n": 2, "p": 3}, {"p": 2, "rank": 3}, {"p": 1, "condition": 9}, {"condition": 0.5}, {"offsets": True}]
)
def test_an_impossible_wish_is_refused_at_once(options):
    with pytest.raises(InputError):
        designs(**options)
