"""What can go wrong. Each is a ValueError whose message names the cause."""

from importlib import import_module
from types import ModuleType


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


def require_choice(name: str, value: object, *choices: object) -> None:
    if value not in choices:
        raise DataError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def require_probability(name: str, value: float) -> None:
    if not 0 < value < 1:
        raise DataError(f"{name} must lie between 0 and 1, not {value}")


def optional(module: str) -> ModuleType:
    """Import Matplotlib or pandas, which the core does without."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(f"this needs {module.partition('.')[0]}: pip install 'regproof[fit]'") from error
