"""The tables by which a tree gets its meaning. Each module in `fragments/` adds its notation to them.

A reader returns None (or False) to decline, and the next is asked; the built-in reading comes last. What nobody reads
is refused.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, TypeVar

from derivations.terms import Relation, Term, build

F = TypeVar("F", bound=Callable[..., Any])


def _corr(a: Term, b: Term) -> Term:
    covariance = build.cov(a, b)
    build.scalar(covariance, "the covariance in a correlation")
    return build.div(covariance, build.sqrt(build.mul(build.var(a), build.var(b))))


def _cov(a: Term, b: Term | None = None) -> Term:
    return build.var(a) if b is None else build.cov(a, b)


def _sd(a: Term) -> Term:
    return build.sqrt(build.var(build.scalar(a, "what has a standard deviation")))


def _logit(a: Term) -> Term:
    return build.log(build.div(a, build.sub(build.num(1), a)))


def _diag(*blocks: Term) -> Term:
    def gap(a: Term, b: Term) -> Term:
        return build.num(0) if a.is_scalar and b.is_scalar else build.zero(a.shape[0], b.shape[1])

    if len(blocks) == 1:
        return build.diag(blocks[0])
    return build.block([[a if j == k else gap(a, b) for k, b in enumerate(blocks)] for j, a in enumerate(blocks)])


FUNCTIONS: dict[str, Callable[..., Term]] = {
    **{name: getattr(build, name) for name in ("mean", "var", "trace", "det", "rank", "log", "exp")},
    "cov": _cov,
    "corr": _corr,
    "sd": _sd,
    "logit": _logit,
    "diag": _diag,
    "itself": lambda a: a,
}
"""The constructor for each name of a `call` node, and for each operator of an `infix` node."""

LAWS: dict[str, Callable[..., Term]] = {
    name: getattr(build, name) for name in ("normal", "moments", "bernoulli", "chi2", "student", "fisher")
}
"""The constructor for each name of a `law` node."""

NODES: defaultdict[str, list[Callable[..., Term | None]]] = defaultdict(list)
RELATIONS: defaultdict[str, list[Callable[..., tuple[Relation, Term] | None]]] = defaultdict(list)
GIVENS: list[Callable[..., bool]] = []
HEADS: list[Callable[..., bool]] = []


def _adding(tables: Sequence[list[Any]]) -> Callable[[F], F]:
    def add(reader: F) -> F:
        for table in tables:
            table.append(reader)
        return reader

    return add


def reads(*kinds: str) -> Callable[[F], F]:
    """Add ``reader(meaning, node) -> term`` for nodes of these kinds."""
    return _adding([NODES[kind] for kind in kinds])


def relates(*operators: str) -> Callable[[F], F]:
    """Add ``reader(meaning, left term, right node, both sides) -> (relation, right term)`` for these operators."""
    return _adding([RELATIONS[operator] for operator in operators])


def states(reader: F) -> F:
    """Add ``reader(givens, chain) -> whether it took the given``."""
    return _adding([GIVENS])(reader)


def names_function(test: F) -> F:
    """Add ``test(meaning, head) -> whether a bracket after this node holds its argument``, as in Φ(x)."""
    return _adding([HEADS])(test)


@cache
def load_fragments() -> None:
    package = import_module("derivations.latex.fragments")
    for module in iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")
