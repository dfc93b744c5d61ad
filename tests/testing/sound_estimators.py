"""Correct estimators, by as many routes as we can think of. The kit must raise no alarm on any."""

import numpy as np
import scipy.linalg as sl
from scipy.optimize import minimize
from scipy.special import expit

# ---- Least squares: each solver returns the coefficients ----


def by_qr(X, y):
    Q, R = np.linalg.qr(X)
    return sl.solve_triangular(R, Q.T @ y, check_finite=False)


def by_lstsq(X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]


def by_svd(X, y):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (U.T @ y / s)


def by_pivoted_qr(X, y):
    Q, R, order = sl.qr(X, mode="economic", pivoting=True)
    return np.linalg.solve(R, Q.T @ y)[np.argsort(order)]


def by_givens(X, y):
    A, p = np.column_stack([X, y]), X.shape[1]
    for j in range(p):
        for i in range(j + 1, len(A)):
            if length := np.hypot(A[j, j], A[i, j]):
                c, s = A[j, j] / length, A[i, j] / length
                A[j], A[i] = c * A[j] + s * A[i], c * A[i] - s * A[j]
    return sl.solve_triangular(A[:p, :p], A[:p, p])


def by_modified_gram_schmidt(X, y):
    A, p = np.column_stack([X, y]), X.shape[1]
    R = np.zeros((p, p + 1))
    for j in range(p):
        q = A[:, j] / np.linalg.norm(A[:, j])
        R[j, j:] = q @ A[:, j:]
        A[:, j:] -= np.outer(q, R[j, j:])
    return sl.solve_triangular(R[:, :p], R[:, p])


def by_scaling(X, y):
    lengths = np.linalg.norm(X, axis=0)
    return by_svd(X / lengths, y) / lengths


def by_centring(X, y):
    if X.shape[1] == 1 or (X[:, 0] != 1).any():
        return by_qr(X, y)
    means = X[:, 1:].mean(axis=0)
    slopes = by_qr(X[:, 1:] - means, y - y.mean())
    return np.r_[y.mean() - means @ slopes, slopes]


def by_refinement(X, y):
    b = by_qr(X, y)
    return b + by_qr(X, y - X @ b)


# ---- Least squares with every statistic ----


def statistics(X, y, b, leverage, inverse, n=None):
    r, p = y - X @ b, X.shape[1]
    sigma2 = r @ r / ((n or len(y)) - p)
    return {
        "coef": b,
        "fitted": X @ b,
        "sigma2": sigma2,
        "cov": sigma2 * inverse,
        "se": np.sqrt(sigma2 * np.diag(inverse)),
        "leverage": leverage,
        "cooks_distance": r**2 * leverage / (p * sigma2 * (1 - leverage) ** 2),
    }


def ols(X, y, n=None):
    Q, R = np.linalg.qr(X)
    root = np.linalg.inv(R)
    return statistics(X, y, np.linalg.solve(R, Q.T @ y), (Q**2).sum(axis=1), root @ root.T, n)


def ols_by_svd(X, y):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    fit = statistics(X, y, Vt.T @ (U.T @ y / s), (U**2).sum(axis=1), (Vt.T / s**2) @ Vt)
    return fit | {"fitted": U @ (U.T @ y)}


def ols_by_pinv(X, y, n=None):
    P = np.linalg.pinv(X)
    return statistics(X, y, P @ y, (X * P.T).sum(axis=1), P @ P.T, n)


def cooks_by_deletion(X, y):
    fit = ols(X, y)
    if len(y) > 12:
        return fit
    moves = np.array([X @ (fit["coef"] - by_lstsq(np.delete(X, i, 0), np.delete(y, i))) for i in range(len(y))])
    return fit | {"cooks_distance": (moves**2).sum(axis=1) / (X.shape[1] * fit["sigma2"])}


def wls(X, y, weights, solver=ols):
    root = np.sqrt(weights)
    fit = solver(X * root[:, None], y * root, np.count_nonzero(weights))
    return fit | {"fitted": X @ fit["coef"]}


def wls_by_deletion(X, y, weights):
    root = np.sqrt(weights[weights > 0] / weights.sum())
    return by_lstsq(X[weights > 0] * root[:, None], y[weights > 0] * root)


def whitened_by(D, X, y):
    fit = ols(D @ X, D @ y)
    return fit | {"fitted": X @ fit["coef"]}


def gls(X, y, V):
    L = np.linalg.cholesky(V)
    fit = ols(sl.solve_triangular(L, X, lower=True), sl.solve_triangular(L, y, lower=True))
    return fit | {"fitted": X @ fit["coef"]}


def gls_by_eigenvectors(X, y, V):
    values, vectors = np.linalg.eigh(V)
    return whitened_by((vectors / np.sqrt(values)).T, X, y)


# ---- Penalties ----


def ridge(X, y, lam):
    p = X.shape[1]
    return by_lstsq(np.vstack([X, np.sqrt(lam) * np.eye(p)]), np.r_[y, np.zeros(p)])


def ridge_by_svd(X, y, lam):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    b = Vt.T @ (s / (s**2 + lam) * (U.T @ y))
    return {"coef": b, "fitted": X @ b, "leverage": U**2 @ (s**2 / (s**2 + lam))}


def soft(z, threshold):
    return np.sign(z) * np.maximum(np.abs(z) - threshold, 0)


def lasso(X, y, lam, tol=1e-12, sweeps=10_000, shrink=soft):
    gram, moment, b = X.T @ X, X.T @ y, np.zeros(X.shape[1])
    for _ in range(sweeps):
        before = b.copy()
        for j in range(len(b)):
            b[j] = shrink(moment[j] - gram[j] @ b + gram[j, j] * b[j], lam / 2) / gram[j, j]
        if np.abs(b - before).max() <= tol * max(1, np.abs(b).max()):
            break
    return b


def lasso_by_fista(X, y, lam):
    gram, moment = X.T @ X, X.T @ y
    step, b, momentum = 1 / np.linalg.norm(gram, 2), np.zeros(X.shape[1]), 0
    ahead = b
    for _ in range(20_000):
        new = soft(ahead + step * (moment - gram @ ahead), step * lam / 2)
        if np.abs(new - ahead).max() <= 1e-11 * np.abs(new).max():
            return new
        momentum = 0 if (ahead - new) @ (new - b) > 0 else momentum + 1
        ahead, b = new + momentum / (momentum + 3) * (new - b), new
    return b


# ---- Logistic regression ----


def logistic(X, y, steps=100, penalty=0.0, link=expit):
    b = np.zeros(X.shape[1])
    for _ in range(steps):
        mu = link(X @ b)
        w = mu * (1 - mu)
        cov = np.linalg.inv((X.T * w) @ X + penalty * np.eye(len(b)))
        step = cov @ (X.T @ (y - mu) - penalty * b)
        b = b + step
        if np.abs(step).max() < 1e-10:
            break
    h = w * ((X @ cov) * X).sum(axis=1)
    cooks = (y - mu) ** 2 / w * h / (len(b) * (1 - h) ** 2)
    return {"coef": b, "fitted": mu, "cov": cov, "se": np.sqrt(np.diag(cov)), "leverage": h, "cooks_distance": cooks}


def logistic_by_irls(X, y):
    """Starts from the data, stops on the deviance, and keeps the last weights, as GLM software does."""
    mu, before = (y + 0.5) / 2, np.inf
    eta = np.log(mu / (1 - mu))
    for _ in range(25):
        w = mu * (1 - mu)
        Q, R = np.linalg.qr(X * np.sqrt(w)[:, None])
        b = np.linalg.solve(R, Q.T @ (np.sqrt(w) * (eta + (y - mu) / w)))
        eta = X @ b
        mu, deviance = expit(eta), 2 * np.logaddexp(0, (1 - 2 * y) * eta).sum()
        if abs(deviance - before) < 1e-8 * (deviance + 0.1):
            break
        before = deviance
    return {"coef": b, "se": np.linalg.norm(np.linalg.inv(R), axis=1)}


def logistic_by_bfgs(X, y):
    def loss(b):
        return np.logaddexp(0, (1 - 2 * y) * (X @ b)).sum(), X.T @ (expit(X @ b) - y)

    return minimize(loss, np.zeros(X.shape[1]), jac=True, method="BFGS", options={"gtol": 1e-10}).x


SOUND = {
    "ols": {
        "QR": ols,
        "SVD": ols_by_svd,
        "pseudoinverse": ols_by_pinv,
        "Cook's distance by deletion": cooks_by_deletion,
        "gelsd": by_lstsq,
        "gelsy": lambda X, y: sl.lstsq(X, y, lapack_driver="gelsy")[0],
        "gelss": lambda X, y: sl.lstsq(X, y, lapack_driver="gelss")[0],
        "pivoted QR": by_pivoted_qr,
        "Givens rotations": by_givens,
        "modified Gram–Schmidt": by_modified_gram_schmidt,
        "scaled columns": by_scaling,
        "centred columns": by_centring,
        "iterative refinement": by_refinement,
    },
    "wls": {
        "QR": wls,
        "pseudoinverse": lambda X, y, weights: wls(X, y, weights, ols_by_pinv),
        "normalised weights": wls_by_deletion,
    },
    "gls": {
        "Cholesky": gls,
        "eigenvectors": gls_by_eigenvectors,
        "inverse of the Cholesky factor": lambda X, y, V: whitened_by(np.linalg.inv(np.linalg.cholesky(V)), X, y),
        "Cholesky factor of the inverse": lambda X, y, V: whitened_by(np.linalg.cholesky(np.linalg.inv(V)).T, X, y),
    },
    "ridge": {
        "augmented rows": ridge,
        "SVD": ridge_by_svd,
        "Cholesky": lambda X, y, lam: sl.cho_solve(sl.cho_factor(X.T @ X + lam * np.eye(X.shape[1])), X.T @ y),
        "inverse": lambda X, y, lam: np.linalg.inv(X.T @ X + lam * np.eye(X.shape[1])) @ X.T @ y,
    },
    "lasso": {
        "coordinate descent": lasso,
        "coordinate descent to 1e-8": lambda X, y, lam: lasso(X, y, lam, tol=1e-8, sweeps=1000),
        "FISTA": lasso_by_fista,
    },
    "logistic": {"Newton": logistic, "IRLS": logistic_by_irls, "BFGS": logistic_by_bfgs},
}
