"""The table of operators: what every layer may know of one without knowing its meaning.

The meaning of an operator is the docstring of its constructor. A layer with no entry of its own for one refuses it.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, NamedTuple


class Operator(NamedTuple):
    law: bool = False  # it belongs on the right of ~
    binds: bool = False  # its first argument is an index, which it binds
    variable: bool = False  # its second argument is a symbol, which it varies
    averages: int = 0  # it does not depend on the outcome of so many leading arguments
    linear: bool = False  # in its arguments taken together, but for positions and indices
    call: tuple[str, str] | None = None  # its name in LaTeX and in text, if it is written f(a, ...)
    example: Callable[[], Any] | None = None  # makes a term of this kind, with which each layer is tested


OPERATORS: dict[str, Operator] = {}
# The names of the operators that have each trait.
LAWS: set[str] = set()
BINDERS: set[str] = set()
VARYING: set[str] = set()
MOMENTS: set[str] = set()
LINEAR: set[str] = set()


def declare(*names: str, **traits: Any) -> None:
    """Enter operators in the table, with the traits of an `Operator`."""
    entry = Operator(**traits)
    views = (LAWS, BINDERS, VARYING, MOMENTS, LINEAR)
    for name in names:
        if name in OPERATORS:
            raise ValueError(f"the operator {name} is declared twice")
        OPERATORS[name] = entry
        for view, has_trait in zip(views, entry, strict=False):
            if has_trait:
                view.add(name)


def load_modules(package: str) -> None:
    """Import each module of a package, so that it makes its entries in a layer's tables."""
    for module in iter_modules(import_module(package).__path__):
        import_module(f"{package}.{module.name}")


declare("num", "pi", "size", "sym", "random", "groups", "counts", "index", "eye", "zero", "ones", "unit")
declare("name", "add", "neg", "transpose", "entry", "row", "column", "part", "block", linear=True)
declare("mul", "div", "inv", "pinv", "sqrt", "power", "abs", "norm")
declare("log", call=(r"\log", "log"))
declare("exp", call=(r"\exp", "exp"))
declare("det", call=(r"\det", "det"))
declare("rank", call=(r"\operatorname{rank}", "rank"))
declare("trace", linear=True, call=(r"\operatorname{tr}", "tr"))
declare("diag", linear=True, call=(r"\operatorname{diag}", "diag"))
declare("vector", "sum", binds=True, linear=True)
declare("prod", binds=True)
declare("mean", averages=1)
declare("var", averages=1, call=(r"\operatorname{Var}", "Var"))
declare("cov", averages=2, call=(r"\operatorname{Cov}", "Cov"))
declare("normal", law=True, call=("N", "N"))
declare("moments", law=True, call=("", ""))
declare("bernoulli", law=True, call=(r"\operatorname{Bernoulli}", "Bernoulli"))
declare("chi2", "student", "fisher", law=True)
declare("grad", "hessian", "argmin", "argmax", variable=True)
