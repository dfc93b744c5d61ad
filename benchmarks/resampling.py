"""The bootstrap and the permutation test against SciPy's, given vectorised statistics."""

from functools import partial

import numpy as np
from scipy import stats

import numeric
from benchmarks.timing import RACE_HEADER, print_table, race


def pairs(n: int, p: int) -> list[str]:
    rng = np.random.default_rng(0)
    X, y = np.column_stack([np.ones(n), rng.normal(size=(n, p - 1))]), rng.normal(size=n)

    def coefficients(rows: np.ndarray, axis: int) -> np.ndarray:
        drawn = X.take(rows, axis=0)
        return np.linalg.solve(drawn.swapaxes(-1, -2) @ drawn, drawn.swapaxes(-1, -2) @ y[rows][..., None])[..., 0].T

    def ours() -> np.ndarray:
        return numeric.bootstrap(numeric.ols(X, y), draws=2000, rng=0).confint()

    def peer() -> np.ndarray:
        found = stats.bootstrap((np.arange(n),), coefficients, n_resamples=2000, method="percentile", batch=100, rng=0)
        return np.transpose(found.confidence_interval)

    assert np.allclose(ours(), peer(), atol=0.5 / np.sqrt(n))
    return race(f"pairs bootstrap with intervals, 2,000 draws, {n:,}×{p}", "`stats.bootstrap`", ours, peer)


def permutation(size: int, draws: int | None) -> list[str]:
    a, b = np.random.default_rng(0).normal(size=(2, size))

    def difference(first: np.ndarray, second: np.ndarray, axis: int) -> np.ndarray:
        return first.mean(axis=axis) - second.mean(axis=axis)

    ours = partial(numeric.permutation_test, a, b, alternative="less", draws=draws, rng=0)
    peer = partial(stats.permutation_test, (a, b), difference, alternative="less", n_resamples=draws or np.inf, rng=0)
    assert abs(ours().p_value - peer().pvalue) < (0.03 if draws else 1e-12)
    name = f"permutation test, {size} + {size}, {f'{draws:,} draws' if draws else 'exact'}"
    return race(name, "`stats.permutation_test`", lambda: ours().p_value, peer, rounds=5)


def main() -> None:
    print_table(
        RACE_HEADER,
        [pairs(100, 5), pairs(1000, 10), permutation(50, 9999), permutation(500, 9999), permutation(9, None)],
    )
