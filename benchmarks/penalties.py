"""Ridge and lasso paths against scikit-learn, and the time of best subsets."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn import linear_model

import numeric
from benchmarks.timing import RACE_HEADER, duration, interleaved, print_table, race


def problem(n: int, p: int, signals: int = 10, correlation: float = 0.3) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    X = np.sqrt(1 - correlation) * rng.normal(size=(n, p)) + np.sqrt(correlation) * rng.normal(size=(n, 1))
    return X, X[:, :signals] @ rng.normal(size=signals) + rng.normal(size=n)


def ridge() -> list[str]:
    (X, y), lams = problem(5000, 50), np.geomspace(1e-2, 1e4, 100)
    peer = linear_model.RidgeCV(alphas=lams)
    assert np.isclose(-peer.fit(X, y).best_score_, numeric.ridge_path(X, y, lams).loo_error.min(), rtol=1e-9)
    name = "ridge, 100 penalties with leave-one-out error, 5,000×50"
    return race(name, "`RidgeCV`", lambda: numeric.ridge_path(X, y, lams), lambda: peer.fit(X, y))


def lasso(n: int, p: int) -> Iterator[list[str]]:
    """Race both of the peer's methods down to a thousandth of the largest penalty, which is its own default range.

    Its paths fit no intercept, so its time includes centring the data, as ours does.
    """
    X, y = problem(n, p)
    lams = 2 * np.abs((y - y.mean()) @ X).max() * np.geomspace(1, 1e-3, 100)
    ours, alphas = partial(numeric.lasso_path, X, y, lams), lams / (2 * n)
    exact, name = ours().slopes, f"lasso path, {n:,}×{p:,}"

    def peer(path: Callable[..., Any], **options: Any) -> Any:
        return path(X - X.mean(axis=0), y - y.mean(), max_iter=10**4, **options)

    lars = partial(peer, linear_model.lars_path, Gram="auto", method="lasso", alpha_min=alphas[-1])
    yield race(name, f"`lars_path` (off by {np.abs(lars()[2][:, -1] - exact[-1]).max():.0e})", ours, lars)
    descent = partial(peer, linear_model.lasso_path, alphas=alphas)
    yield race(name, f"`lasso_path` (off by {np.abs(descent()[1].T - exact).max():.0e})", ours, descent, rounds=3)


def subsets() -> Iterator[list[str]]:
    for p, signals in (30, 10), (30, 0), (30, 30), (40, 10):
        (seconds,) = interleaved(partial(numeric.best_subsets, *problem(500, p, signals)), rounds=1)
        yield [f"best subsets, 500×{p}, {signals} columns that matter", duration(seconds), "", "", ""]


def main() -> None:
    print_table(RACE_HEADER, [ridge(), *lasso(1000, 100), *lasso(200, 2000), *subsets()])
