"""Guessing why an estimator is wrong, by finding a known mistake that gives the same wrong answer."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.linalg import norm

from derivations.errors import InputError
from derivations.testing.adapters import RESULTS, BadAnswer
from derivations.testing.oracle import sigmoid, solve
from derivations.testing.problems import LEAST_SQUARES, Array, Problem
from derivations.testing.tolerances import EPS
from derivations.testing.trials import ArrayPair, Trial

Guesses = Iterator[tuple[str, Array]]


def guess_cause(first: Trial, smallest: Trial, ordinary: Trial, what: str) -> str | None:
    """Explain the result ``what``, or the wrong one that it rests on, from two failing trials and an ordinary one."""
    trials = [first, smallest, ordinary]
    try:
        suspects = [name for name in RESULTS if name in ("coef", what) or what not in RESULTS]
        name = next((name for name in suspects if all(name in t.got for t in trials) and _is_wrong(first, name)), None)
    except BadAnswer:
        return None
    with np.errstate(all="ignore"):
        if name is None:  # a gradient can show a fault that the allowance for coef hides
            return None if what in RESULTS else next(_measured(first, ordinary, "coef"), None)
        # On small data many mistakes coincide, so a guess must also predict what happens on the other data.
        verdicts = [
            {
                cause: _explains(value, trial, name)
                for cause, value in (*_wrong_formulas(trial, name), *_wrong_problems(trial, name))
                if np.isfinite(value).any()
            }
            for trial in trials
            if name in trial.allowed and getattr(trial.exact, name) is not None
        ]
        named = (cause for cause in verdicts[0] if all(verdict.get(cause, True) for verdict in verdicts))
        measured = _measured(first, ordinary, name)
        return next(named, None) or next(measured, None) or _by_size(first, smallest, ordinary, name)


def _measured(first: Trial, ordinary: Trial, name: str) -> Iterator[str]:
    for trial, guesses in ((ordinary, _distortions), (first, _cutoffs)):
        if getattr(trial.exact, name) is not None:
            yield from (cause for cause, value in guesses(trial, name) if _explains(value, trial, name, closely=True))


def _is_wrong(trial: Trial, name: str) -> bool:
    exact = getattr(trial.exact, name)
    if name not in trial.allowed or exact is None:
        return False
    return not ArrayPair(name, trial.got[name], exact, trial.allowed[name]).holds


def _explains(value: Array, trial: Trial, name: str, closely: bool = False) -> bool:
    """Whether the estimator's result is this value: to a thousandth of its error, or else to within the allowance."""
    got = trial.got[name]
    allowed = np.full(got.shape, 1e-3 * norm(np.nan_to_num(got - getattr(trial.exact, name))))
    return ArrayPair(name, got, value, allowed if closely else np.maximum(allowed, trial.allowed[name])).holds


def _relative_error(trial: Trial, name: str) -> float:
    exact = getattr(trial.exact, name)
    return float(norm(trial.got[name] - exact) / norm(exact))


def _wrong_formulas(trial: Trial, name: str) -> Guesses:
    problem, exact = trial.problem, trial.exact
    value, n, p = getattr(exact, name), problem.observations, exact.rank
    power = {"sigma2": 1, "cov": 1, "se": 0.5, "cooks_distance": -1}.get(name)
    if power and exact.sigma2 is not None:
        if n < problem.n:
            yield "counts rows of weight zero in the degrees of freedom", value * ((n - p) / (problem.n - p)) ** power
        divisors = {"n": n, "n − 1": n - 1, "n − p − 1": n - p - 1, "n − p + 1": n - p + 1, "n − 2": n - 2}
        for text, divisor in (divisors | {"the sum of the weights − p": problem.row_weights.sum() - p}).items():
            if divisor > 0:
                yield f"divides by {text}, not n − p", value * ((n - p) / divisor) ** power
        yield "leaves out the factor sigma2", value / exact.sigma2**power
        unweighted = ((problem.y - exact.fitted) ** 2).sum() / (n - p)
        yield "takes sigma2 from unweighted residuals", value * (unweighted / exact.sigma2) ** power
    if name == "se":
        yield "returns variances, not their roots", value**2
    if name == "sigma2":
        yield "returns sigma, not its square", np.sqrt(value)
    if name == "cov":
        yield "leaves out the covariances between coefficients", np.diag(np.diag(value))
    if name == "cooks_distance" and exact.leverage is not None:
        yield "divides by 1 − h, not its square", value * (1 - exact.leverage)
        for text, divisor in {"1": 1, "p + 1": p + 1, "p − 1": p - 1}.items():
            yield f"divides by {text}, not p", value * p / divisor
    if name == "fitted":
        yield "returns log odds, not probabilities", problem.X @ exact.coef
        yield "returns the fitted values of the whitened data", problem.whitened[0] @ exact.coef
    yield f"has the wrong sign in {name}", -value


def _wrong_problems(trial: Trial, name: str) -> Guesses:
    for cause, other in _misreadings(trial.problem):
        try:
            value = getattr(solve(other), name) if other.whitened[0].any() else None
        except InputError:
            continue
        if value is not None and value.shape == trial.got[name].shape:
            yield cause, value


def _misreadings(problem: Problem) -> Iterator[tuple[str, Problem]]:
    n, w, V, lam = problem.n, problem.weights, problem.V, problem.lam
    if n * problem.p > 1000 or (V is not None and n > 20):
        return
    if w is not None:
        yield "ignores the weights", problem.but(weights=np.ones(n))
        yield "squares the weights: rows should be multiplied by their roots", problem.but(weights=w**2)
        yield "uses the roots of the weights", problem.but(weights=np.sqrt(w))
        yield "takes the weights for variances", problem.but(weights=np.where(w > 0, 1 / w, 0))
    if V is not None:
        yield "ignores V", problem.but(V=np.eye(n))
        yield "uses only the diagonal of V", problem.but(V=np.diag(np.diag(V)))
        yield "uses V where its inverse belongs", problem.but(V=np.linalg.inv(V))
        yield "whitens by V, not by its root", problem.but(V=V @ V)
        root = np.linalg.cholesky(V)
        yield "whitens by the transpose of the Cholesky factor", problem.but(V=root.T @ root)
    if lam:
        scaled = {"0": 0, "2·lam": 2 * lam, "lam/2": lam / 2, "n·lam": n * lam, "2n·lam": 2 * n * lam}
        for text, other in (
            scaled | {"lam/n": lam / n, "lam/2n": lam / 2 / n, "lam²": lam**2, "√lam": lam**0.5}
        ).items():
            yield f"uses a penalty of {text}, not lam", problem.but(lam=other)
        cause = "penalises the intercept" if problem.intercept else "does not penalise the first coefficient"
        yield cause, problem.but(intercept=not problem.intercept)
    distinct = np.unique(np.column_stack([problem.X, problem.y]), axis=0, return_index=True)[1]
    yield "drops repeated rows", problem.rows(np.sort(distinct))
    yield "leaves out the last row", problem.rows(np.arange(n - 1))
    yield "leaves out the first row", problem.rows(np.arange(1, n))
    if problem.like != "logistic":
        centred = problem.but(X=problem.X - problem.X.mean(axis=0), y=problem.y - problem.y.mean())
        yield "centres the data, as if there were an intercept", centred
    single = {key: value.astype(np.float32).astype(float) for key, value in (("X", problem.X), ("y", problem.y))}
    yield "rounds the data to single precision", problem.but(**single)


def _distortions(trial: Trial, name: str) -> Guesses:
    """Mistakes with a number in them, which is estimated from the answer on ordinary data."""
    problem, got, exact = trial.problem, trial.got[name], getattr(trial.exact, name)
    if not 1e-13 < _relative_error(trial, name) < np.inf:
        return
    for decimals in range(1, 13):
        yield f"rounds {name} to {decimals} decimals", exact.round(decimals)
    if exact.size > 1:  # one number can be explained by any factor
        factor = float(np.vdot(got, exact) / np.vdot(exact, exact))
        yield f"multiplies {name} by {_factor(factor)}", factor * exact
        yield f"adds {np.mean(got - exact):.2g} to {name}", exact + np.mean(got - exact)
    if name == "coef" and problem.intercept:
        factor = float(got[1:] @ exact[1:] / (exact[1:] @ exact[1:]))
        yield f"multiplies the slopes by {_factor(factor)}", np.r_[got[0], factor * exact[1:]]
    if name == "coef":
        X, y = problem.whitened
        pull = X.T @ (y - (sigmoid(X @ got) if problem.like == "logistic" else X @ got))
        # At a minimum, the pull of the data is a multiple of the gradient of the penalty.
        penalised = np.arange(problem.p) >= problem.intercept
        direction = penalised * (np.sign(got) / 2 if problem.like == "lasso" else got)
        left = pull - problem.lam * direction
        extra = float(left @ direction / (direction @ direction))
        if norm(left - extra * direction) < 1e-2 * norm(left):
            if problem.lam:
                yield f"uses a penalty of {_factor(1 + extra / problem.lam)} times lam", got
            elif extra > 0:
                yield f"has a hidden ridge penalty of about {extra:.2g}", got


def _factor(factor: float) -> str:
    return f"{factor:.6g}" if abs(factor - 1) > 1e-3 else f"1 {'+' if factor > 1 else '−'} {abs(factor - 1):.2g}"


def _cutoffs(trial: Trial, name: str) -> Guesses:
    problem, got, exact = trial.problem, trial.got[name], getattr(trial.exact, name)
    if name == "coef" and problem.like in LEAST_SQUARES and problem.condition > 1e3:
        X, y = problem.whitened
        first = int(problem.intercept)
        # An estimator that fits its own intercept takes it out of the other columns first.
        means = X[:, :first].T @ X[:, first:] / (X[:, 0] @ X[:, 0])
        U, values, Vt = np.linalg.svd(X[:, first:] - X[:, :first] @ means, full_matrices=False)
        for k in range(len(values) - 1, 0, -1):
            slopes = Vt[:k].T @ (U[:, :k].T @ y / values[:k])
            cause = f"treats a singular value of {values[k] / values[0]:.0e} times the largest as zero"
            yield cause, np.r_[X[:, :first].T @ y / (X[:, 0] @ X[:, 0]) - means @ slopes, slopes]
    if (got == 0).any() and (largest := np.abs(exact[got == 0]).max()) < 1e-3:
        yield f"has a threshold below which {name} becomes zero, as {largest:.0e} did", np.where(got == 0, 0, exact)


def _by_size(trial: Trial, smallest: Trial, ordinary: Trial, name: str) -> str | None:
    """Causes that leave no pattern but the size of the error."""
    if getattr(ordinary.exact, name) is None:
        return None
    error, usual, kappa = _relative_error(trial, name), _relative_error(ordinary, name), trial.problem.condition
    if 1e-10 < usual < 1e-5 and (ordinary.got[name] == ordinary.got[name].astype(np.float32)).all():
        return "works in single precision"
    squared = min(kappa, smallest.problem.condition) > 100 and 1e-4 < error / (EPS * kappa**2) < 10 and error < 0.5
    if trial.problem.like in LEAST_SQUARES and usual < 1e-13 and squared:
        return "loses digits as κ² rather than κ, as happens when XᵀX is formed"
    if name == "coef" and trial.domain.gentle and usual < 1e-3 and (usual > 1e-13 or error < 0.05):
        return "stops before it has converged (if that is meant, pass tol= to state its tolerance)"
    return None
