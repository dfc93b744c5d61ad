"""One way to call plain functions, and estimators in the style of scikit-learn or statsmodels.

Neither library is imported: a style is known by its attributes.
"""

from __future__ import annotations

import copy
import inspect
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from derivations.errors import InputError
from derivations.testing.problems import ITERATIVE, KEYWORD, Array, require_kind
from derivations.testing.tolerances import ITERATIVE_TOLERANCE

RESULTS = ("coef", "fitted", "sigma2", "cov", "se", "leverage", "cooks_distance")


class BadAnswer(Exception):
    """The estimator raised an exception, or returned something that cannot be read as a fit."""


@dataclass(frozen=True)
class Estimator:
    """An estimator that is called as a plain function, on a design that includes any intercept."""

    name: str
    like: str
    function: Callable[..., Any]
    #: The estimator adds the first column of X itself, and does not penalise it.
    intercept: bool
    tol: float
    #: The names of all the results that it has returned, known to the kit or not.
    returned: dict[str, None] = field(default_factory=dict)

    def __call__(self, arguments: Mapping[str, Any]) -> dict[str, Array]:
        """Fit, and return the results that the estimator gives. The arrays may still be the estimator's own."""
        X, y = arguments["X"], arguments["y"]
        n, p = X.shape
        keywords = {name: value for name, value in arguments.items() if name not in ("X", "y")}
        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore")
                results = _read(self.function(X, y, **keywords), self.like)
        except Exception as error:
            raise BadAnswer(f"it raised {type(error).__name__}: {error}") from error
        if "coef" not in results:
            raise BadAnswer("it returned no coef")
        shapes = {"coef": (p,), "se": (p,), "cov": (p, p), "sigma2": ()}
        self.returned.update(dict.fromkeys(results))
        return {name: real_array(name, results[name], shapes.get(name, (n,))) for name in RESULTS if name in results}


def adapt(estimator: Any, like: str, tol: float | None = None) -> Estimator:
    require_kind(like)
    if tol is not None and not 0 <= tol < 1:
        raise InputError(f"tol must be at least 0 and below 1, not {tol}")
    inner = estimator.func if isinstance(estimator, partial) else estimator
    name = name_of(estimator)
    intercept, stated = False, ITERATIVE_TOLERANCE if like in ITERATIVE else 0.0
    if inspect.isclass(inner) and hasattr(inner, "fit") and not _fit_takes_data(inner):
        function = partial(_statsmodels, estimator, like)
    elif hasattr(inner, "fit"):
        if not _fit_takes_data(inner):
            raise InputError(f"pass the class {name} itself, not a model that already holds its data")
        model = estimator() if inspect.isclass(inner) else estimator
        if KEYWORD[like] == "lam" and not hasattr(model, "alpha"):
            raise InputError(f"{name} has no alpha to set; wrap it in a function that takes X, y and lam")
        intercept = _adds_intercept(model, like)
        function = partial(_scikit_learn, model, like, intercept)
        stated = max(stated, min(_stated_tolerance(model, like), 0.01))
    elif callable(estimator):
        function, extra = estimator, [word for word in [KEYWORD[like]] if word]
        wanted = " and the keyword ".join(["X and y", *extra])
        require_signature(function, ("X", "y"), extra, f"{wanted}, for like={like!r}")
    else:
        raise InputError(f"an estimator is a function, or has a method fit; got {type(estimator).__name__}")
    return Estimator(name, like, function, intercept, stated if tol is None else tol)


def name_of(function: Any) -> str:
    inner = function.func if isinstance(function, partial) else function
    return str(getattr(inner, "__name__", type(inner).__name__))


def require_signature(
    function: Callable[..., Any], positional: Sequence[str], keywords: Sequence[str], wanted: str
) -> None:
    """A call that cannot even be made is the caller's mistake, and says nothing about the mathematics."""
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except ValueError:  # a built-in that does not say
        return
    try:
        signature.bind(*positional, **dict.fromkeys(keywords))
    except TypeError as error:
        raise InputError(f"{name_of(function)}{signature} must take {wanted}: {error}") from None


# ---- Reading what comes back ----


def _read(result: Any, like: str) -> dict[str, Any]:
    if isinstance(result, Mapping):
        found = {str(name): value for name, value in result.items()}
    elif hasattr(result, "coef"):
        found = {name: getattr(result, name, None) for name in RESULTS}
    elif hasattr(result, "params"):
        found = _read_statsmodels(result, like)
    else:
        found = {"coef": getattr(result, "coef_", result)}
    return {name: value for name, value in found.items() if value is not None}


def real_array(name: str, value: Any, shape: tuple[int, ...], flat: bool = False) -> Array:
    """A result, in this shape. Axes of length 1 do not count, and if `flat`, only the number of entries does."""
    try:
        if value is None or np.iscomplexobj(value):
            raise TypeError
        array = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        raise BadAnswer(f"its {name} is not an array of real numbers, but {value!r:.200}") from None
    squeezed = tuple(length for length in shape if length != 1)
    if array.squeeze().shape != squeezed and not (flat and array.size == np.prod(shape)):
        raise BadAnswer(f"its {name} has the shape {array.shape}, not {shape}")
    return array.reshape(shape)


# ---- scikit-learn: model.fit(X, y), then model.coef_ ----


def _fit_takes_data(model: Any) -> bool:
    parameters = [value for name, value in inspect.signature(model.fit).parameters.items() if name != "self"]
    return bool(parameters) and (
        parameters[0].name in ("X", "x")
        or (parameters[0].default is inspect.Parameter.empty and parameters[0].kind != inspect.Parameter.VAR_KEYWORD)
    )


def _scikit_learn(template: Any, like: str, intercept: bool, X: Array, y: Array, **keywords: Any) -> dict[str, Any]:
    model = copy.deepcopy(template)
    if "lam" in keywords:
        # Ridge minimises ‖y − Xb‖² + alpha‖b‖². Lasso and ElasticNet divide the squares by 2n, and halve ‖b‖².
        divisor = 2 * len(y) if like == "lasso" else len(y) if hasattr(model, "l1_ratio") else 1
        model.alpha = keywords.pop("lam") / divisor
    if "weights" in keywords:
        keywords["sample_weight"] = keywords.pop("weights")
    if getattr(model, "copy_X", True) is False:
        X = X.copy()  # the user has asked for X to be overwritten
    features = X[:, 1:] if intercept else X
    model.fit(features, y, **keywords)
    coef = np.r_[np.ravel(model.intercept_), np.ravel(model.coef_)] if intercept else np.ravel(model.coef_)
    if like == "logistic":
        return {
            "coef": coef,
            "fitted": model.predict_proba(features)[:, 1] if hasattr(model, "predict_proba") else None,
        }
    return {"coef": coef, "fitted": model.predict(features) if hasattr(model, "predict") else None}


def _adds_intercept(model: Any, like: str) -> bool:
    if hasattr(model, "fit_intercept"):
        return bool(model.fit_intercept)
    trial = copy.deepcopy(model)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            keywords = {"V": np.eye(5)} if like == "gls" else {}
            trial.fit(np.arange(5.0)[:, None], np.array([1.0, 1, 0, 1, 0]), **keywords)
    except Exception:
        return False  # the first law will report the exception, with its data
    if not hasattr(trial, "coef_"):
        raise InputError(f"{type(model).__name__} has no coef_ once fitted; wrap it in a function that returns them")
    return bool(np.any(getattr(trial, "intercept_", 0)))


def _stated_tolerance(model: Any, like: str) -> float:
    """The model's own ``tol``, as a bound on the gradient, if it iterates."""
    tol = float(getattr(model, "tol", 0) or 0)
    if like == "lasso" or (like == "ridge" and hasattr(model, "l1_ratio")):
        return 100 * tol  # it bounds the last step, relative to the largest coefficient, and the duality gap
    iterates = like == "logistic" or getattr(model, "solver", None) in ("lsqr", "sparse_cg", "sag", "saga", "lbfgs")
    return 10 * tol if iterates else 0.0


# ---- statsmodels: Model(y, X).fit(), then .params ----


def _statsmodels(model_class: Any, like: str, X: Array, y: Array, **keywords: Any) -> Any:
    lam = keywords.pop("lam", None)
    if "V" in keywords:
        keywords["sigma"] = keywords.pop("V")
    model = model_class(y, X, **keywords)
    # fit_regularized minimises ‖y − Xb‖² / 2n + alpha·(L1_wt·‖b‖₁ + (1 − L1_wt)·‖b‖² / 2).
    if like == "ridge":
        return model.fit_regularized(alpha=lam / len(y), L1_wt=0)
    if like == "lasso":
        return model.fit_regularized(alpha=lam / (2 * len(y)), L1_wt=1)
    return model.fit(disp=0) if "disp" in inspect.signature(model.fit).parameters else model.fit()


def _read_statsmodels(result: Any, like: str) -> dict[str, Any]:
    found = {"coef": result.params}
    if like != "logistic":
        found["fitted"] = getattr(result, "fittedvalues", None)
    elif hasattr(result, "predict"):
        found["fitted"] = result.predict()  # the fittedvalues of Logit are log odds
    if like in ("ridge", "lasso"):
        return found
    found |= {"se": getattr(result, "bse", None), "sigma2": getattr(result, "scale", None)}
    if like == "logistic":
        del found["sigma2"]  # it is 1 by definition
    if hasattr(result, "cov_params"):
        found["cov"] = result.cov_params()
    if like in ("ols", "logistic") and hasattr(result, "get_influence"):
        influence = result.get_influence()
        found |= {"leverage": influence.hat_matrix_diag, "cooks_distance": influence.cooks_distance[0]}
    return found
