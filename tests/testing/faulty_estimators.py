"""Estimators with one fault each, blunt or subtle. The kit must catch them all with its default settings."""

import numpy as np
import scipy.linalg as sl
from scipy.special import expit, ndtr

from tests.testing.sound_estimators import by_lstsq, by_qr, gls, lasso, logistic, ols, ridge, soft, whitened_by, wls

BIAS = 1 + 1e-6


def spoil(estimator, name, change):
    """The estimator with one result changed, by a function of that result, X and the whole fit."""

    def spoiled(X, y, **keywords):
        fit = estimator(X, y, **keywords)
        return fit | {name: change(fit[name], X, fit)}

    return spoiled


def when(condition, estimator=by_qr):
    """Biased by one part in a million, but only on some data."""
    return lambda X, y, **keywords: estimator(X, y, **keywords) * (BIAS if condition(X, y) else 1)


def single(array):
    return np.asarray(array, dtype=np.float32).astype(float)


def without_duplicates(X, y):
    rows = np.unique(np.column_stack([X, y]), axis=0)
    return by_lstsq(rows[:, :-1], rows[:, -1])


def averaging_ties(X, y):
    rows, group = np.unique(X, axis=0, return_inverse=True)
    return by_lstsq(rows, np.bincount(group.ravel(), y) / np.bincount(group.ravel()))


def classical_gram_schmidt(X, y):
    Q = X.copy()
    for j in range(X.shape[1]):
        Q[:, j] -= Q[:, :j] @ (Q[:, :j].T @ X[:, j])
        Q[:, j] /= np.linalg.norm(Q[:, j])
    return sl.solve_triangular(Q.T @ X, Q.T @ y)


def forgets_to_unpivot(X, y):
    Q, R, order = sl.qr(X, mode="economic", pivoting=True)
    return np.linalg.solve(R, Q.T @ y)[order]  # right for any order that is its own inverse


def absolute_cutoff(X, y):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ np.where(s > 1e-12, U.T @ y / s, 0)


def cancelling_sum_of_squares(X, y):
    b = by_qr(X, y)
    return {"coef": b, "sigma2": max(y @ y - b @ X.T @ y, 0) / (len(y) - len(b))}


def residuals_in_place(X, y):
    b = by_qr(X, y)
    y -= X @ b
    return b


def weights_in_place(X, y, weights):
    weights /= weights.sum()
    return wls(X, y, weights)["coef"]


def overwrites_by_columns(X, y):
    Q, R = sl.qr(X, mode="economic", overwrite_a=X.shape[1] > 1)
    return np.linalg.solve(R, Q.T @ y)


def assumes_row_order(X, y):
    return by_qr(X.ravel(order="K").reshape(X.shape), y)


BUFFERS = {}


def reuses_its_buffer(X, y):
    buffer = BUFFERS.setdefault(X.shape[1], np.empty(X.shape[1]))
    buffer[:] = by_qr(X, y)
    return buffer


def refuses_ill_conditioning(X, y):
    if np.linalg.cond(X) > 1e8:
        raise np.linalg.LinAlgError("singular matrix")
    return by_qr(X, y)


def assumes_ar1(X, y, V):
    sd, lags = np.sqrt(np.diag(V)), np.abs(np.subtract.outer(range(len(y)), range(len(y))))
    return gls(X, y, np.outer(sd, sd) * (V[0, 1] / sd[0] / sd[1]) ** lags)


def standardised(estimator):
    return lambda X, y, lam: estimator(X / np.linalg.norm(X, axis=0), y, lam) / np.linalg.norm(X, axis=0)


def times_df(power, divisor):
    return lambda value, X, fit: value * ((len(X) - X.shape[1]) / divisor(*X.shape)) ** power


FAULTY = {
    "ols": {
        "shrunk by 0.9": lambda X, y: 0.9 * by_qr(X, y),
        "bias of 1e-6": lambda X, y: BIAS * by_qr(X, y),
        "bias of 1e-11": lambda X, y: (1 + 1e-11) * by_qr(X, y),
        "adds 1e-14": lambda X, y: by_qr(X, y) + 1e-14,
        "hidden ridge of 1e-8": lambda X, y: ridge(X, y, 1e-8),
        "hidden relative ridge of 1e-16": lambda X, y: ridge(X, y, 1e-16 * (X**2).sum()),
        "single precision": lambda X, y: by_lstsq(X.astype(np.float32), y.astype(np.float32)),
        "y in single precision": lambda X, y: by_qr(X, single(y)),
        "rounds to 12 decimals": lambda X, y: by_qr(X, y).round(12),
        "absolute threshold on coef": lambda X, y: (b := by_qr(X, y)) * (np.abs(b) > 1e-12),
        "relative threshold on coef": lambda X, y: (b := by_qr(X, y)) * (np.abs(b) > 1e-8 * np.abs(b).max()),
        "absolute cutoff": absolute_cutoff,
        "relative cutoff of 1e-6": lambda X, y: np.linalg.lstsq(X, y, rcond=1e-6)[0],
        "relative cutoff of 1e-10": lambda X, y: np.linalg.lstsq(X, y, rcond=1e-10)[0],
        "clips coef": lambda X, y: by_qr(X, y).clip(-1e12, 1e12),
        "normal equations": lambda X, y: by_lstsq(X.T @ X, X.T @ y),
        "semi-normal equations": lambda X, y: sl.cho_solve((np.linalg.qr(X, mode="r"), False), X.T @ y),
        "classical Gram–Schmidt": classical_gram_schmidt,
        "forgets to unpivot": forgets_to_unpivot,
        "drops duplicates": without_duplicates,
        "averages ties": averaging_ties,
        "only with ties in y": when(lambda X, y: len(set(y)) < len(y)),
        "only for constant y": when(lambda X, y: np.ptp(y) == 0 and len(y) > 2),
        "only for p > 2": when(lambda X, y: X.shape[1] > 2),
        "only for p > 30": when(lambda X, y: X.shape[1] > 30),
        "only for n = p + 1": when(lambda X, y: len(y) == X.shape[1] + 1),
        "only with a zero row": when(lambda X, y: not X.any(axis=1).all()),
        "only with an intercept last": when(lambda X, y: X.shape[1] > 1 and len(y) > 4 and (X[:, -1] == 1).all()),
        "only for negative y": when(lambda X, y: len(y) > 5 and (y < 0).all()),
        "first 1000 rows": lambda X, y: by_qr(X[:1000], y[:1000]),
        "first 4096 rows": lambda X, y: by_qr(X[:4096], y[:4096]),
        "drops a last short block": lambda X, y: by_qr(X[: len(y) // 64 * 64 or None], y[: len(y) // 64 * 64 or None]),
        "clips outliers": lambda X, y: by_qr(X, y.clip(y.mean() - 4 * y.std(), y.mean() + 4 * y.std())),
        "clips only far outliers": lambda X, y: by_qr(X, y.clip(y.mean() - 6 * y.std(), y.mean() + 6 * y.std())),
        "only for whole blocks": when(lambda X, y: len(y) % 128 == 0),
        "loses the sign": lambda X, y: np.abs(by_qr(X, y)),
        "overwrites y": residuals_in_place,
        "overwrites X in Fortran order": overwrites_by_columns,
        "assumes C order": assumes_row_order,
        "reuses its buffer": reuses_its_buffer,
        "refuses ill-conditioning": refuses_ill_conditioning,
        "adds an intercept": lambda X, y: by_lstsq(np.column_stack([np.ones(len(y)), X]), y),
        "sigma2 over n": spoil(ols, "sigma2", times_df(1, lambda n, p: n)),
        "sigma2 over n − 1": spoil(ols, "sigma2", times_df(1, lambda n, p: n - 1)),
        "sigma2 has a floor": spoil(ols, "sigma2", lambda value, X, fit: max(value, 1e-15)),
        "sigma2 by cancellation": cancelling_sum_of_squares,
        "se over n": spoil(ols, "se", times_df(0.5, lambda n, p: n)),
        "se over n for large n": spoil(ols, "se", times_df(0.5, lambda n, p: n if n > 200 else n - p)),
        "se biased": spoil(ols, "se", lambda value, X, fit: BIAS * value),
        "se ignores correlation": spoil(ols, "se", lambda value, X, fit: np.sqrt(fit["sigma2"] / (X**2).sum(axis=0))),
        "cov diagonal": spoil(ols, "cov", lambda value, X, fit: np.diag(np.diag(value))),
        "cov without signs": spoil(ols, "cov", lambda value, X, fit: np.abs(value)),
        "cov from the Gram matrix": spoil(ols, "cov", lambda value, X, fit: fit["sigma2"] * np.linalg.pinv(X.T @ X)),
        "fitted in single precision": spoil(ols, "fitted", lambda value, X, fit: single(value)),
        "leverage capped": spoil(ols, "leverage", lambda value, X, fit: np.minimum(value, 1 - 1e-8)),
        "leverage at least 1/n": spoil(ols, "leverage", lambda value, X, fit: np.maximum(value, 1 / len(X))),
        "leverage sorted": spoil(ols, "leverage", lambda value, X, fit: np.sort(value)),
        "Cook's distance unsquared": spoil(ols, "cooks_distance", lambda value, X, fit: value * (1 - fit["leverage"])),
        "Cook's distance over 2": spoil(ols, "cooks_distance", lambda value, X, fit: value * X.shape[1] / 2),
        "Cook's distance guarded": spoil(
            ols, "cooks_distance", lambda value, X, fit: value * fit["sigma2"] / (fit["sigma2"] + 1e-12)
        ),
    },
    "wls": {
        "ignores weights": lambda X, y, weights: by_qr(X, y),
        "squares weights": lambda X, y, weights: wls(X, y, weights**2),
        "rounds weights up": lambda X, y, weights: wls(X, y, np.ceil(weights)),
        "floor on weights": lambda X, y, weights: wls(X, y, np.maximum(weights, 1e-12))["coef"],
        "drops relatively small weights": lambda X, y, weights: wls(X, y, weights * (weights > 1e-8 * weights.max())),
        "counts zero weights": lambda X, y, weights: wls(X, y, weights, lambda X, y, n: ols(X, y)),
        "frequency weights": lambda X, y, weights: wls(X, y, weights, lambda X, y, n: ols(X, y, weights.sum())),
        "sigma2 for normalised weights": lambda X, y, weights: wls(X, y, weights / weights.mean()),
        "whitened fitted values": lambda X, y, weights: ols(X * weights[:, None] ** 0.5, y * weights**0.5),
        "unweighted leverage": spoil(wls, "leverage", lambda value, X, fit: ols(X, X[:, 0])["leverage"]),
        "nearly equal weights as equal": lambda X, y, weights: wls(X, y, weights ** (not np.allclose(weights, 1))),
        "overwrites weights": weights_in_place,
    },
    "gls": {
        "diagonal of V": lambda X, y, V: gls(X, y, np.diag(np.diag(V))),
        "inverse of V": lambda X, y, V: gls(X, y, np.linalg.inv(V)),
        "transposed factor": lambda X, y, V: whitened_by(np.linalg.inv(np.linalg.cholesky(V).T), X, y),
        "jitter of 1e-12": lambda X, y, V: gls(X, y, V + 1e-12 * np.eye(len(y)))["coef"],
        "relative jitter of 1e-10": lambda X, y, V: gls(X, y, V + 1e-10 * V.max() * np.eye(len(y)))["coef"],
        "V in single precision": lambda X, y, V: gls(X, y, single(V))["coef"],
        "drops small correlations": lambda X, y, V: gls(X, y, V * (np.abs(V) > 1e-4 * V.max()))["coef"],
        "assumes AR(1)": assumes_ar1,
        "unweighted leverage": spoil(gls, "leverage", lambda value, X, fit: ols(X, X[:, 0])["leverage"]),
        "V as known": spoil(gls, "cov", lambda value, X, fit: value / fit["sigma2"]),
        "only for n > 100": when(lambda X, y: len(y) > 100, lambda X, y, V: gls(X, y, V)["coef"]),
    },
    "ridge": {
        "lam squared": lambda X, y, lam: ridge(X, y, lam**2),
        "lam times n": lambda X, y, lam: ridge(X, y, lam * len(y)),
        "lam biased": lambda X, y, lam: ridge(X, y, lam * BIAS),
        "floor on lam": lambda X, y, lam: ridge(X, y, max(lam, 1e-10)),
        "cap on lam": lambda X, y, lam: ridge(X, y, min(lam, 1e8)),
        "zero means default": lambda X, y, lam: ridge(X, y, lam or 1.0),
        "standardises": standardised(ridge),
        "spares constant columns": lambda X, y, lam: by_lstsq(X.T @ X + lam * np.diag(np.ptp(X, axis=0) > 0), X.T @ y),
        "single precision": lambda X, y, lam: ridge(single(X), single(y), lam),
    },
    "lasso": {
        "lam doubled": lambda X, y, lam: lasso(X, y, 2 * lam),
        "lam off by 1e-5": lambda X, y, lam: lasso(X, y, lam * (1 + 1e-5)),
        "bias of 1e-6": lambda X, y, lam: BIAS * lasso(X, y, lam),
        "hard threshold": lambda X, y, lam: lasso(X, y, lam, sweeps=100, shrink=lambda z, t: z * (abs(z) > t)),
        "never negative": lambda X, y, lam: lasso(X, y, lam, shrink=lambda z, t: max(z - t, 0)),
        "thresholds least squares": lambda X, y, lam: soft(by_qr(X, y), lam / 2 / (X**2).sum(axis=0)),
        "50 sweeps": lambda X, y, lam: lasso(X, y, lam, sweeps=50),
        "loose tolerance": lambda X, y, lam: lasso(X, y, lam, tol=1e-5),
        "zeroes small coefficients": lambda X, y, lam: (b := lasso(X, y, lam)) * (np.abs(b) > 1e-6),
        "hidden ridge of 1e-8": lambda X, y, lam: lasso(
            np.vstack([X, 1e-4 * np.eye(X.shape[1])]), np.r_[y, np.zeros(X.shape[1])], lam
        ),
        "standardises": standardised(lasso),
        "single precision": lambda X, y, lam: lasso(single(X), single(y), lam),
    },
    "logistic": {
        "bias of 1e-6": lambda X, y: BIAS * logistic(X, y)["coef"],
        "hidden ridge of 1e-8": lambda X, y: logistic(X, y, penalty=1e-8)["coef"],
        "five steps": lambda X, y: logistic(X, y, steps=5)["coef"],
        "probit link": lambda X, y: logistic(X, y, link=lambda eta: ndtr(eta / 1.6))["coef"],
        "clips probabilities": lambda X, y: logistic(X, y, link=lambda eta: expit(eta).clip(1e-4, 1 - 1e-4))["coef"],
        "smooths labels": lambda X, y: logistic(X, y.clip(1e-6, 1 - 1e-6))["coef"],
        "swaps classes": lambda X, y: logistic(X, 1 - y),
        "single precision": lambda X, y: single(logistic(X, y)["coef"]),
        "fitted log odds": spoil(logistic, "fitted", lambda value, X, fit: X @ fit["coef"]),
        "se corrected for df": spoil(logistic, "se", times_df(-0.5, lambda n, p: n)),
        "cov from the start": spoil(logistic, "cov", lambda value, X, fit: 4 * np.linalg.inv(X.T @ X)),
        "unweighted leverage": spoil(logistic, "leverage", lambda value, X, fit: ols(X, X[:, 0])["leverage"]),
    },
}
