"""How far a sound algorithm may be from the exact answer, worked out from the problem's conditioning.

A backward-stable algorithm solves exactly a problem whose X and y are off by a small multiple u of the unit
roundoff, in norm. For least squares, with C = (XᵀX)⁻¹, that moves the coefficients by

    δb = X⁺(δy − δX·b) + C·δXᵀr,    so    |δbⱼ| ≤ u·(√Cⱼⱼ·(‖y‖ + ‖X‖‖b‖) + ‖Cⱼ‖‖X‖‖r‖),

the leverages by 2uκ, and C by 2uκ relative to its diagonal. The other bounds follow by carrying these through
the formulas. An iterative solver may also leave a gradient g, which moves the coefficients by C·g.
"""

from __future__ import annotations

import numpy as np
from numpy.linalg import norm

from derivations.testing.oracle import Solution
from derivations.testing.problems import LEAST_SQUARES, Array, Problem

EPS = float(np.finfo(float).eps)

#: The default for solvers that iterate. One that watches its objective cannot see below √EPS ≈ 1.5e-8.
ITERATIVE_TOLERANCE = 1e-7


def backward_error(problem: Problem) -> float:
    """The u above. Householder QR is proved to keep within about np·EPS; LAPACK's SVD neglects entries of 100·EPS."""
    return (300 + problem.n * problem.p) * EPS * problem.covariance_condition


def allowances(problem: Problem, exact: Solution, tol: float) -> dict[str, Array]:
    """The largest error allowed in each entry of each result, and in the ``gradient``.

    It is infinite where the data do not determine the entry, as for Cook's distance at leverage 1.
    """
    with np.errstate(all="ignore"):
        bounds = (_logistic if problem.like == "logistic" else _quadratic)(problem, exact, tol)
        if "cov" in bounds and exact.se is not None:
            variance = np.diag(bounds["cov"])
            bounds["se"] = np.where(variance < exact.se**2, variance / exact.se, np.sqrt(variance))
    return {name: np.where(np.isnan(bound), np.inf, bound) for name, bound in bounds.items()}


def _quadratic(problem: Problem, exact: Solution, tol: float) -> dict[str, Array]:
    X, y = problem.whitened
    u, C = backward_error(problem), exact.inverse
    size = problem.singular_values[0]
    kappa = size / problem.singular_values[exact.rank - 1]
    r = y - X @ exact.coef
    data = norm(y) + size * norm(exact.coef)
    # Solvers often stop on an absolute change in b or in the gradient, so small data earn no smaller allowance.
    unfinished = tol * (size * norm(y) + (size**2 + 1) / 10)
    if problem.like in LEAST_SQUARES:
        coef = u * (np.sqrt(np.diag(C)) * data + norm(C, axis=1) * size * norm(r))
    else:
        # A penalised problem is posed by XᵀX, and the textbook solves it with the inverse of XᵀX + lam·I.
        kappa **= 2
        coef = u * norm(C, axis=1) * size * (data + kappa * norm(y))
    coef = coef + np.abs(C).sum(axis=1) * unfinished

    # The factor κ on y admits X⁺y with X⁺ formed first, whose coefficients are as good as any, but not its residuals.
    rounding = u * (kappa * norm(y) + data)
    fit = rounding + unfinished * np.sqrt(exact.rank * np.trace(C))
    weights = problem.row_weights
    unwhiten = np.where(weights > 0, weights**-0.5, 0) if problem.V is None else np.sqrt(np.trace(problem.V))
    if exact.rank == problem.p:
        bounds = {"coef": coef, "fitted": fit * unwhiten + np.abs(problem.X) @ coef}
    else:
        bounds = {"fitted": fit * (unwhiten + norm(problem.X, axis=1) * np.sqrt(np.trace(C)))}
    bounds["gradient"] = np.full(problem.p, size * rounding + unfinished)
    hat = 2 * (u + tol) * kappa
    bounds["leverage"] = np.full(problem.n, hat)
    if exact.sigma2 is None:
        return bounds

    bounds["sigma2"] = sigma2 = np.asarray((2 * norm(r) + fit) * fit / (problem.observations - exact.rank))
    bounds["cov"] = (sigma2 + (exact.sigma2 + sigma2) * hat) * np.sqrt(np.outer(np.diag(C), np.diag(C)))
    if exact.leverage is not None and exact.cooks_distance is not None:
        largest = _largest_cooks(np.abs(r), fit, exact.leverage + hat, exact.rank * (exact.sigma2 - sigma2))
        bounds["cooks_distance"] = np.where(weights > 0, largest - exact.cooks_distance, np.inf)
    return bounds


def _largest_cooks(residual: Array, error: Array | float, leverage: Array, scale: Array | float) -> Array:
    largest = (residual * np.sqrt(leverage) + error) ** 2 / (scale * (1 - leverage) ** 2)
    return np.where((leverage < 1) & (np.asarray(scale) > 0), largest, np.inf)


def _logistic(problem: Problem, exact: Solution, tol: float) -> dict[str, Array]:
    assert exact.leverage is not None and exact.cooks_distance is not None
    u, C, size = backward_error(problem), exact.inverse, problem.singular_values[0]
    residual = np.sqrt(problem.n) / 2  # ‖y − μ‖ at b = 0
    # A quasi-Newton solver stops when a step gains little, and a step gains about 1/κ² of what is left to gain.
    unfinished = tol * min(problem.condition, 100) * residual * max(size, np.sqrt(problem.n))
    gradient = u * size * (residual + size * norm(exact.coef)) + unfinished
    coef = np.abs(C).sum(axis=1) * gradient
    logit = np.abs(problem.X @ C).sum(axis=1) * gradient
    # The weights μ(1 − μ) are commonly those from before the last step, which lowered the deviance by tol·n.
    last_step = np.sqrt((tol + u) * problem.n * ((problem.X @ C) * problem.X).sum(axis=1))
    hessian = np.expm1((logit + last_step).max()) + u * np.linalg.cond(C)
    hat = 2 * hessian * exact.leverage + u * problem.condition
    pearson = np.exp((0.5 - problem.y) * (problem.X @ exact.coef)) * (1 + hessian)
    return {
        "coef": coef,
        "gradient": np.full(problem.p, gradient),
        "fitted": np.expm1(logit) * exact.fitted * (1 - exact.fitted) + u,
        "cov": hessian * np.sqrt(np.outer(np.diag(C), np.diag(C))),
        "leverage": hat,
        "cooks_distance": _largest_cooks(pearson, u, exact.leverage + hat, problem.p) - exact.cooks_distance,
    }
