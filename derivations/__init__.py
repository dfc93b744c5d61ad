"""The mathematics of regression, exactly: prove or refute claims, derive closed forms and check notes.

>>> from derivations import prove
>>> prove("H H = H").verdict
'proved'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from derivations.documents import check
    from derivations.errors import InputError
    from derivations.library import Calc, theorem
    from derivations.models import define_model
    from derivations.verdicts.certificates import replay
    from derivations.verdicts.derive import derive
    from derivations.verdicts.prove import prove

__all__ = ["Calc", "InputError", "check", "define_model", "derive", "prove", "replay", "theorem"]

# Each name is loaded on first use, so that a command pays only for what it runs.
_HOMES = {
    "Calc": "library",
    "InputError": "errors",
    "check": "documents",
    "define_model": "models",
    "derive": "verdicts.derive",
    "prove": "verdicts.prove",
    "replay": "verdicts.certificates",
    "theorem": "library",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"derivations.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
