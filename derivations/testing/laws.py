"""The laws that an estimator must obey, each with the library theorem that justifies it.

A law is a function that yields comparisons, and its docstring is its statement. It yields none where it has
nothing to say, as when the estimator does not report standard errors.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from derivations.testing.adapters import BadAnswer
from derivations.testing.oracle import sigmoid
from derivations.testing.problems import KEYWORD, LEAST_SQUARES, Array, Problem, require_kind
from derivations.testing.tolerances import ITERATIVE_TOLERANCE
from derivations.testing.trials import ArrayPair, Trial

Comparisons = Iterator[ArrayPair]
Check = Callable[[Trial], Comparisons]


@dataclass(frozen=True)
class Law:
    name: str
    like: str
    statement: str
    #: The name of a theorem, for ``regproof show``.
    theorem: str
    #: Whether the law fits the estimator again, which makes it dear enough to try on fewer data sets.
    refits: bool
    compare: Check = field(repr=False)


LAWS: list[Law] = []


def laws_for(like: str) -> list[Law]:
    """The laws for one kind of estimator, in the order in which they are tried."""
    require_kind(like)
    return [law for law in LAWS if law.like == like]


def checked_results(like: str) -> set[str]:
    """The results that some law of this kind of estimator compares with their exact values."""
    return {_RESULT_OF[law.name] for law in laws_for(like) if law.name in _RESULT_OF}


_RESULT_OF = {
    "exact_coefficients": "coef",
    "fitted_values": "fitted",
    "residual_variance": "sigma2",
    "covariance": "cov",
    "standard_errors": "se",
    "leverages": "leverage",
    "cooks_distance": "cooks_distance",
}


def _law(refits: bool = False, **theorems: str) -> Callable[[Check], Check]:
    """Register a law for the kinds of estimator named, each with its theorem."""

    def register(check: Check) -> Check:
        for like, theorem in theorems.items():
            LAWS.append(Law(check.__name__, like, check.__doc__ or "", theorem, refits, check))
        return check

    return register


_DEFINITION = {
    "ols": "ols_closed_form",
    "wls": "wls_closed_form",
    "gls": "gls_closed_form",
    "ridge": "ridge_closed_form",
    "lasso": "lasso_kkt",
    "logistic": "logistic_score",
}
_VARIANCE = {
    "ols": "variance_of_ols",
    "wls": "variance_of_gls",
    "gls": "variance_of_gls",
    "logistic": "logistic_hessian",
}


def _in_least_squares(theorem: str) -> dict[str, str]:
    return dict.fromkeys(LEAST_SQUARES, theorem)


# ---- One fit, against the exact answer ----


def _against_exact(trial: Trial, name: str) -> Comparisons:
    if name not in trial.got or name not in trial.allowed or getattr(trial.exact, name) is None:
        return
    got = _leverage(trial) if name == "leverage" else trial.got[name]
    exact, allowed = getattr(trial.exact, name), trial.allowed[name]
    if trial.problem.like == "gls" and name in ("leverage", "cooks_distance"):
        # Whitening by eigenvectors reorders the rows even of a diagonal V.
        yield ArrayPair(f"{name}, sorted", np.sort(got), np.sort(exact), np.full(len(got), allowed.max()))
    else:
        yield ArrayPair(name, got, exact, allowed)


@_law(False, **_DEFINITION)
def exact_coefficients(trial: Trial) -> Comparisons:
    """The coefficients are the exact ones, to the accuracy that the conditioning allows."""
    yield from _against_exact(trial, "coef")


@_law(False, **_in_least_squares("normal_equations"), ridge="ridge_normal_equations", logistic="logistic_score")
def normal_equations(trial: Trial) -> Comparisons:
    """The gradient of the objective is zero at the coefficients."""
    problem, b = trial.problem, trial.coef
    X, y = problem.whitened
    gradient = X.T @ (y - (sigmoid(X @ b) if problem.like == "logistic" else X @ b)) - problem.penalties * b
    yield ArrayPair("the gradient", gradient, np.zeros(problem.p), trial.allowed["gradient"])


@_law(lasso="lasso_kkt")
def kkt_conditions(trial: Trial) -> Comparisons:
    """2xⱼᵀ(y − Xb) is lam·sign(bⱼ) where bⱼ is not zero, and lies within ±lam where it is."""
    X, y, b, lam = trial.problem.X, trial.problem.y, trial.coef, trial.problem.penalties
    pull = 2 * X.T @ (y - X @ b)
    # Unlike lam·sign(b) this is continuous in b, so a coefficient of 1e-17 counts as the zero that it stands for.
    subgradient = np.clip(pull + 2 * (X**2).sum(axis=0) * b, -lam, lam)
    yield ArrayPair("2Xᵀ(y − Xb)", pull, subgradient, 2 * trial.allowed["gradient"], "required")


@_law(False, **(_DEFINITION | {"ols": "fitted_values"}))
def fitted_values(trial: Trial) -> Comparisons:
    """The fitted values are Xb, for the exact b; in logistic regression, the probabilities."""
    yield from _against_exact(trial, "fitted")
    if not trial.identified:
        yield ArrayPair("X @ coef", trial.problem.X @ trial.coef, trial.exact.fitted, trial.allowed["fitted"])


@_law(False, **_in_least_squares("sigma2_unbiased"))
def residual_variance(trial: Trial) -> Comparisons:
    """sigma2 is the weighted sum of squared residuals over n − p, where n counts the rows of positive weight."""
    yield from _against_exact(trial, "sigma2")


@_law(False, **_VARIANCE)
def covariance(trial: Trial) -> Comparisons:
    """cov is sigma2 times the inverse of XᵀX, XᵀWX or XᵀV⁻¹X; in logistic regression, the inverse information."""
    yield from _against_exact(trial, "cov")


@_law(False, **_VARIANCE)
def standard_errors(trial: Trial) -> Comparisons:
    """The standard errors are the roots of the diagonal of the exact covariance."""
    yield from _against_exact(trial, "se")


def _leverage(trial: Trial) -> Array:
    """The estimator's leverages, where a row of weight zero may have NaN for its 0."""
    leverage = trial.got["leverage"]
    return np.where((trial.problem.row_weights == 0) & np.isnan(leverage), 0, leverage)


@_law(False, **_in_least_squares("trace_of_hat"), logistic="trace_of_hat")
def leverages_sum_to_rank(trial: Trial) -> Comparisons:
    """The leverages sum to the rank of X."""
    if "leverage" in trial.got:
        total, allowed = _leverage(trial).sum(), trial.allowed["leverage"].sum()
        yield ArrayPair("the sum of the leverages", np.array(total), np.array(trial.exact.rank), np.array(allowed))


@_law(False, **_in_least_squares("leverage_formula"), ridge="ridge_closed_form", logistic="leverage_formula")
def leverages(trial: Trial) -> Comparisons:
    """The leverages are the diagonal of the hat matrix."""
    yield from _against_exact(trial, "leverage")


@_law(False, **_in_least_squares("cooks_distance"), logistic="cooks_distance")
def cooks_distance(trial: Trial) -> Comparisons:
    """Cook's distance is r²h / (p·sigma2·(1 − h)²), for the weighted or Pearson residual r."""
    yield from _against_exact(trial, "cooks_distance")


# ---- Side effects ----


@_law(True, **_DEFINITION)
def inputs_unchanged(trial: Trial) -> Comparisons:
    """The arrays passed in are left as they were, whether they are stored by rows or by columns."""
    trial.call()
    by_columns = trial.fresh_inputs("F")
    trial.estimator(by_columns)  # LAPACK can overwrite only what is stored by columns
    for what, inputs in (("after the call", trial.inputs), ("passed in Fortran order", by_columns)):
        for name, before in trial.problem.arguments.items():
            after, before = np.asarray(inputs[name]), np.asarray(before)
            if after.shape != before.shape:
                raise BadAnswer(f"it changed the shape of {name} to {after.shape}")
            yield ArrayPair(f"{name} {what}", after, before, np.zeros(after.shape), "before")


@_law(True, **_DEFINITION)
def repeatable(trial: Trial) -> Comparisons:
    """The answer depends only on the values in the data, and a later call does not alter it."""
    inputs = trial.fresh_inputs("F")
    kept = trial.estimator(inputs)["coef"]
    copied = kept.copy()
    if not trial.identified:
        return
    allowed = 2 * trial.allowed["coef"]
    yield ArrayPair("coef of a second call, in Fortran order", copied, trial.coef, allowed, "first")
    # The same array objects with other contents defeat a cache that knows them by identity.
    for name, value in trial.fresh_inputs().items():
        if name != "lam":
            inputs[name][...] = value
    inputs["y"][...] = 1 - inputs["y"] if trial.problem.like == "logistic" else -inputs["y"]
    mirrored = trial.estimator(inputs)["coef"]
    yield ArrayPair("coef of an earlier call, after a later one", kept, copied, 0 * allowed, "before")
    yield ArrayPair("coef once y is mirrored in place", mirrored, -copied, allowed, "expected")


# ---- Two fits, against each other ----


def _follows(
    trial: Trial, change: str, changed: Problem, matrix: Array | None = None, shift: Array | float = 0.0
) -> Comparisons:
    """Compare the coefficients for the changed problem with matrix @ coef + shift."""
    other = trial.on(changed) if trial.identified else None
    if other is not None and other.identified:
        matrix = np.eye(changed.p) if matrix is None else matrix
        allowed = np.abs(matrix) @ trial.allowed["coef"] + other.allowed["coef"]
        yield ArrayPair(f"coef {change}", other.coef, matrix @ trial.coef + shift, allowed, "expected")


@_law(True, **_in_least_squares("ols_scale_equivariance"), ridge="ridge_closed_form", lasso="lasso_kkt")
def scaling(trial: Trial) -> Comparisons:
    """Multiplying y by c multiplies the coefficients by c, if the lasso's lam is multiplied by |c|."""
    problem, c = trial.problem, -3.0
    changed = problem.but(y=c * problem.y, lam=problem.lam * (abs(c) if problem.like == "lasso" else 1))
    yield from _follows(trial, f"for {c:g} * y", changed, c * np.eye(problem.p))


@_law(True, **_in_least_squares("ols_shift_equivariance"))
def shifting(trial: Trial) -> Comparisons:
    """Adding Xa to y adds a to the coefficients."""
    problem = trial.problem
    a = float(f"{(np.abs(problem.y).max() or 1) / np.abs(problem.X).max():.0e}")
    changed = problem.but(y=problem.y + a * problem.X.sum(axis=1))
    yield from _follows(trial, f"for y + {a:g} * X.sum(axis=1)", changed, shift=a)


@_law(True, **_in_least_squares("ols_reparametrisation"), logistic="logistic_score")
def reparametrising(trial: Trial) -> Comparisons:
    """Replacing X by XA replaces the coefficients b by A⁻¹b."""
    problem, A = trial.problem, np.eye(trial.problem.p)
    A[:, -1] += 1
    change = "once X.sum(axis=1) is added to the last column"
    yield from _follows(trial, change, problem.but(X=problem.X @ A), np.linalg.inv(A))


@_law(True, **(_DEFINITION | _in_least_squares("ols_row_order")))
def row_order(trial: Trial) -> Comparisons:
    """The order of the rows does not matter."""
    yield from _follows(trial, "with the rows reversed", trial.problem.rows(np.arange(trial.problem.n)[::-1]))


@_law(True, **(_DEFINITION | _in_least_squares("ols_reparametrisation")))
def column_order(trial: Trial) -> Comparisons:
    """Reordering the columns reorders the coefficients."""
    problem, first = trial.problem, int(trial.problem.intercept)
    if problem.p > first + 1:
        order = np.r_[:first, problem.p - 1 : first - 1 : -1]
        changed = problem.but(X=problem.X[:, order])
        yield from _follows(trial, "with the columns reversed", changed, np.eye(problem.p)[order])


@_law(True, wls="wls_as_repeated_rows")
def weights_as_repeated_rows(trial: Trial) -> Comparisons:
    """A row of weight kw gives the same coefficients as k copies of weight w."""
    problem, w = trial.problem, trial.problem.row_weights
    whole = (w == w.round()).all() and w.max() <= 5
    copies = w.astype(int) if whole else 1 + np.arange(problem.n) % 3
    changed = problem.but(weights=w / np.maximum(copies, 1)).rows(np.repeat(np.arange(problem.n), copies))
    yield from _follows(trial, f"with the rows split into {copies.tolist()} copies", changed)


@_law(True, wls="wls_as_repeated_rows")
def zero_weight_as_deletion(trial: Trial) -> Comparisons:
    """A row of weight zero might as well be absent, also for sigma2 and the standard errors."""
    problem = trial.problem
    other = trial.on(problem.rows(np.flatnonzero(problem.row_weights))) if problem.observations < problem.n else None
    if other is not None:
        for name in ("coef", "sigma2", "se") if trial.identified else ("sigma2",):
            if name in trial.got and name in other.got:
                allowed = trial.allowed[name] + other.allowed[name]
                yield ArrayPair(name, trial.got[name], other.got[name], allowed, "deleted")


@_law(True, wls="gls_as_whitened_ols", gls="gls_as_whitened_ols")
def whitening(trial: Trial) -> Comparisons:
    """The fit is that of ordinary least squares on the whitened data."""
    problem = trial.problem
    X, y = problem.whitened
    plain = {"V": np.eye(problem.n)} if problem.like == "gls" else {"weights": np.ones(problem.n)}
    yield from _follows(
        trial, f"for the whitened data, with unit {KEYWORD[problem.like]}", problem.but(X=X, y=y, **plain)
    )


@_law(True, ridge="ridge_closed_form", lasso="lasso_kkt")
def penalty_limits(trial: Trial) -> Comparisons:
    """A vanishing penalty gives least squares, and an overwhelming one gives zero."""
    problem = trial.problem
    if problem.like == "ridge":
        limits = (0.0, 1e9 * (problem.X**2).sum())
    else:
        enough = 2 * np.linalg.norm(problem.X) * np.linalg.norm(problem.y) or 1.0
        limits = (1e-5 * enough, 2 * enough)
    for lam in (float(f"{limit:.0e}") for limit in limits):
        if (other := trial.on(problem.but(lam=lam))) and other.identified:
            yield ArrayPair(f"coef for lam = {lam:g}", other.coef, other.exact.coef, other.allowed["coef"])


@_law(True, lasso="lasso_kkt", logistic="logistic_score")
def double_precision(trial: Trial) -> Comparisons:
    """A change in the data that single precision cannot see still moves the coefficients.

    Elsewhere the exact answer shows this; here a solver's tolerance could hide it.
    """
    problem, first = trial.problem, int(trial.problem.intercept)
    if trial.estimator.tol > ITERATIVE_TOLERANCE or np.abs(problem.X[:, first:] @ trial.exact.coef[first:]).max() < 0.1:
        return
    for name in ("X", "y") if problem.like == "lasso" else ("X",):
        value = getattr(problem, name)
        if (value != value.astype(np.float32)).any():
            continue
        factor = 1 + 2.0**-26 * (np.arange(problem.p) >= first if name == "X" else 1)
        if other := trial.on(problem.but(**{name: value * factor})):
            moved = np.array(float((other.coef != trial.coef).any()))
            what = f"the number of times that coef moved when {name} grew by a factor of 1 + 2**-26"
            yield ArrayPair(what, moved, np.array(1.0), np.array(0.0), "expected")
