"""Formulas, each with sound functions and faulty ones. A faulty one may come with the slip that must be named."""

from typing import NamedTuple

import numpy as np
from numpy.linalg import det, inv, lstsq, pinv, solve
from scipy import linalg, special


class Case(NamedTuple):
    formula: str
    model: str
    given: list[str]
    sound: list
    faulty: list


def fit(X, y):
    return lstsq(X, y, rcond=None)[0]


def resid(X, y):
    return y - X @ fit(X, y)


def hat(X):
    return X @ inv(X.T @ X) @ X.T


def sandwich(X, meat):
    return inv(X.T @ X) @ meat @ inv(X.T @ X)


INSTRUMENTS = [r"Z \in \mathbb{R}^{n \times q}", r"\operatorname{rank}(Z) = q", "P := Z (Z^T Z)^{-1} Z^T"]
WEIGHTS = [r"w \in \mathbb{R}^n", "w_i > 0", r"W := \operatorname{diag}(w)"]
VECTORS = [r"x, y \in \mathbb{R}^n"]

CASES = {
    "least squares": Case(
        r"\hat\beta",
        "linear",
        [],
        [fit, lambda X, y: inv(X.T @ X) @ X.T @ y, lambda X, y: pinv(X) @ y[:, None]],
        [
            lambda X, y: solve(X.T @ X + 1e-6 * np.eye(X.shape[1]), X.T @ y),
            lambda X, y: fit(X.astype("f4"), y.astype("f4")),
            lambda X, y: fit(X, y).round(6),
            lambda X, y: fit(X - X.mean(0), y),
        ],
    ),
    "two stages": Case(
        "(X^T P X)^{-1} X^T P y",
        "linear",
        INSTRUMENTS,
        [lambda X, y, Z: fit(hat(Z) @ X, y), lambda X, y, P: inv(X.T @ P @ X) @ X.T @ P @ y],
        [
            lambda X, y, Z: solve(X.T @ hat(Z) @ X, X.T @ y),
            lambda X, y, Z: fit(Z.T @ X, Z.T @ y),
            lambda X, y, Z: solve(Z.T @ X, Z.T @ y),
        ],
    ),
    "residual variance": Case(
        "S^2",
        "linear",
        [],
        [
            lambda X, y: resid(X, y) @ resid(X, y) / (len(y) - X.shape[1]),
            lambda X, y, n, p: (y @ y - y @ X @ fit(X, y)) / (n - p),
        ],
        [lambda X, y: np.mean(resid(X, y) ** 2), lambda X, y: np.var(resid(X, y), ddof=X.shape[1])],
    ),
    "root mean square": Case(
        "S", "linear", [], [lambda X, y, n, p: np.sqrt((y @ y - y @ hat(X) @ y) / (n - p))], [lambda X, y: np.nan]
    ),
    "variance": Case(
        r"\operatorname{Var}(\hat\beta)",
        "linear",
        [],
        [lambda X, sigma: sigma**2 * inv(X.T @ X), lambda X, sigma: sigma**2 * pinv(X) @ pinv(X).T],
        [lambda X, sigma: sigma * inv(X.T @ X), lambda X, sigma: sigma**2 / (X.T @ X)],
    ),
    "orthogonality": Case(r"X^T \hat e", "linear", [], [lambda X, y: X.T @ resid(X, y)], [lambda X, y: X.T @ y]),
    "ridge": Case(
        r"\hat\beta_\lambda",
        "ridge",
        [],
        [lambda X, y, lam: X.T @ solve(X @ X.T + lam * np.eye(len(y)), y)],
        [
            lambda X, y, lam: solve(X.T @ X + lam, X.T @ y),
            lambda X, y, lam: solve(X.T @ X + lam**2 * np.eye(X.shape[1]), X.T @ y),
            lambda X, y, lam: solve(X.T @ X + int(lam) * np.eye(X.shape[1]), X.T @ y),
        ],
    ),
    "generalised": Case(
        r"\hat\beta_{GLS}",
        "gls",
        [],
        [
            lambda X, y, V: inv(X.T @ inv(V) @ X) @ X.T @ inv(V) @ y,
            lambda X, y, V: fit(solve(np.linalg.cholesky(V), X), solve(np.linalg.cholesky(V), y)),
        ],
        [
            lambda X, y, V: solve(X.T @ V @ X, X.T @ V @ y),
            lambda X, y, V: fit(solve(linalg.cholesky(V), X), solve(linalg.cholesky(V), y)),
        ],
    ),
    "weighted": Case(
        "(X^T W X)^{-1} X^T W y",
        "linear",
        WEIGHTS,
        [lambda X, y, w: fit(X * np.sqrt(w)[:, None], y * np.sqrt(w))],
        [lambda X, y, w: fit(X * w[:, None], y * w)],
    ),
    "leverage": Case(
        "h_i",
        "linear",
        [],
        [lambda X: (np.linalg.qr(X)[0] ** 2).sum(1), lambda X, i: hat(X)[i - 1, i - 1]],
        [lambda X: hat(X).sum(1), lambda X, i: hat(X)[i % len(X), i % len(X)]],
    ),
    "white": Case(
        r"(X^T X)^{-1} (\sum_{i=1}^n \hat e_i^2 x_i x_i^T) (X^T X)^{-1}",
        "linear",
        [],
        [lambda X, y: sandwich(X, X.T * resid(X, y) ** 2 @ X)],
        [lambda X, y: sandwich(X, X.T * resid(X, y) @ X), lambda X, y: inv(X.T @ X) @ X.T * resid(X, y) ** 2 @ X],
    ),
    "r squared": Case(
        "R^2",
        "intercept",
        [],
        [lambda X, y: 1 - resid(X, y).var() / y.var()],
        [lambda X, y: 1 - resid(X, y) @ resid(X, y) / (y @ y)],
    ),
    "slope": Case(
        r"\frac{S_{xy}}{S_{xx}}",
        "simple",
        [],
        [lambda x, y: np.polyfit(x, y, 1)[0], lambda x, y: (np.mean(x * y) - x.mean() * y.mean()) / x.var()],
        [lambda x, y: np.cov(x, y)[0, 1] / np.var(x), lambda x, y: x @ y / (x @ x)],
    ),
    "score": Case(
        r"\nabla_\beta \ell",
        "logistic",
        [],
        [lambda X, y, beta: X.T @ (y - special.expit(X @ beta))],
        [lambda X, y, beta: X.T @ (special.expit(X @ beta) - y), lambda X, y, beta: X.T @ (y - special.ndtr(X @ beta))],
    ),
    "log determinant": Case(
        r"\log\det(V) + y^T V^{-1} y",
        "gls",
        [],
        [lambda V, y: np.linalg.slogdet(V)[1] + y @ solve(V, y)],
        [lambda V, y: np.log10(det(V)) + y @ solve(V, y), lambda V, y: np.log(np.diag(V)).sum() + y @ solve(V, y)],
    ),
    "whitening": Case(
        "V^{-1/2} y",
        "gls",
        [],
        [lambda V, y: solve(linalg.sqrtm(V).real, y)],
        [lambda V, y: solve(np.linalg.cholesky(V), y)],
    ),
    "between groups": Case(
        "SSG",
        "oneway",
        [],
        [lambda G, y: G.sum(0) @ (y @ G / G.sum(0) - y.mean()) ** 2],
        [lambda G, y: G.sum(0) @ (y @ G / G.sum(0) - np.mean(y @ G / G.sum(0))) ** 2],
    ),
    "shortest solution": Case(
        "A^+ b",
        "none",
        [r"A \in \mathbb{R}^{m \times k}", r"b \in \mathbb{R}^m"],
        [lambda A, b: fit(A, b)],
        [lambda A, b: solve(A.T @ A, A.T @ b)],
    ),
    "absolute error": Case(
        r"\frac{1}{n} \sum_{i=1}^n |x_i - y_i|",
        "none",
        VECTORS,
        [lambda x, y: np.abs(x - y).mean()],
        [lambda x, y: np.abs((x - y).mean()), lambda x, y: np.median(np.abs(x - y))],
    ),
    "soft threshold": Case(
        r"\operatorname{sign}(z_j) \max(|z_j| - \lambda, 0)",
        "none",
        [r"z \in \mathbb{R}^p", r"\lambda > 0"],
        [lambda z, lam: z - np.clip(z, -lam, lam)],
        [lambda z, lam: np.maximum(z - lam, 0), lambda z, lam: z * (np.abs(z) > lam)],
    ),
    "sign at zero": Case(
        r"\operatorname{sign}(x)", "none", VECTORS, [lambda x: np.sign(x)], [lambda x: np.where(x >= 0, 1, -1)]
    ),
    "clusters": Case(
        r"(X^T X)^{-1} X^T (G G^T \odot \hat e \hat e^T) X (X^T X)^{-1}",
        "linear",
        [r"G \in \operatorname{Groups}^{n \times m}"],
        [lambda X, y, G: sandwich(X, (X.T * resid(X, y)) @ G @ G.T @ (X.T * resid(X, y)).T)],
        [lambda X, y, G: sandwich(X, X.T * resid(X, y) ** 2 @ X)],
    ),
    "condition number": Case(
        r"\sqrt{\lambda_{\max}(X^T X) / \lambda_{\min}(X^T X)}",
        "linear",
        [],
        [lambda X: np.linalg.cond(X)],
        [lambda X: np.linalg.cond(X.T @ X), lambda X: np.linalg.cond(X.T @ X, 1) ** 0.5],
    ),
}
