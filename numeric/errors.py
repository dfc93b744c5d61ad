"""What can go wrong. Each is a ValueError whose message names the cause."""

import reprlib
from importlib import import_module
from math import inf
from numbers import Integral, Real
from types import ModuleType, UnionType
from typing import Any


class DataError(ValueError):
    """The data or an argument cannot give the result that was asked for."""


class SeparationError(DataError):
    """The likelihood has no maximum. `columns` names the predictors of a combination that separates the outcomes."""

    def __init__(self, message: str, columns: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.columns = columns


class ConvergenceError(DataError):
    """An iteration did not reach the answer."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise DataError(message)


def require_choice(name: str, value: object, *choices: str) -> None:
    if not isinstance(value, str) or value not in choices:
        raise DataError(f"{name} must be one of {', '.join(map(repr, choices))}, not {_shown(value)}")


def require_between(name: str, value: Any, low: float = -inf, high: float = inf) -> None:
    """Both ends are excluded, so the value is always finite."""
    if not (isinstance(value, float | Real) and low < float(value) < high):
        span = f"a number between {low:g} and {high:g}" if high < inf else f"a finite number above {low:g}"
        raise DataError(f"{name} must be {span if low > -inf else 'a finite number'}, not {_shown(value)}")


def require_probability(name: str, value: float) -> None:
    require_between(name, value, 0, 1)


def require_count(name: str, value: object, least: int = 1, most: float = inf) -> None:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        span = f"from {least:,} to {most:,}" if most < inf else f"of at least {least:,}"
        raise DataError(f"{name} must be a whole number {span}, not {_shown(value)}")


def require_result(function: str, value: object, kind: type | UnionType, makers: str) -> None:
    if not isinstance(value, kind):
        hint = "; its `whitened` is a least-squares fit" if hasattr(value, "whitened") else ""
        raise DataError(f"{function} takes the result of {makers}, but was given {type(value).__name__}{hint}")


def _shown(value: object) -> str:
    return str(value) if isinstance(value, Real) else reprlib.repr(value)


def optional(module: str) -> ModuleType:
    """Import Matplotlib or pandas, which the core does without."""
    try:
        return import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise ImportError(f"this needs {package}; in regproof's folder, run: pip install '.[fit]'") from error
