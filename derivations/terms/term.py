"""The expression tree. Make terms with `derivations.terms.build`, which checks their shapes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple
from weakref import WeakValueDictionary

from derivations.terms.dims import SCALAR, Shape
from derivations.terms.operators import BINDERS, MOMENTS, OPERATORS

__all__ = ["BINDERS", "MOMENTS", "OPTIMA", "Relation", "Term", "mentions", "subterms"]

OPTIMA = ("argmin", "argmax")
_NOTHING: frozenset[Term] = frozenset()


def _union(sets: list[frozenset[Term]]) -> frozenset[Term]:
    found = _NOTHING
    for more in sets:
        if not more <= found:
            found = found | more if found else more
    return found


class Term:
    """An expression exactly as it was written: nothing is simplified, and a 1×1 matrix is a scalar.

    Terms are immutable and interned, so equal terms are the same object.
    """

    __slots__ = ("__weakref__", "args", "data", "depends", "depth", "indices", "op", "random", "shape")
    _interned: ClassVar[WeakValueDictionary[tuple[Any, ...], Term]] = WeakValueDictionary()

    op: str
    args: tuple[Term, ...]
    data: Any
    shape: Shape
    depends: frozenset[Term]  # the random symbols with which its value may vary
    random: bool  # whether there are any
    indices: frozenset[Term]  # its free indices
    depth: int

    def __new__(cls, op: str, args: tuple[Term, ...] = (), data: Any = None, shape: Shape = SCALAR) -> Term:
        key = (op, args, data, shape)
        term = cls._interned.get(key)
        if term is None:
            term = cls._interned[key] = object.__new__(cls)
            term.op, term.args, term.data, term.shape = key
            seen = args[OPERATORS[op].averages :] if op in MOMENTS else args
            term.depends = frozenset({term}) if op == "random" else _union([arg.depends for arg in seen])
            term.random = bool(term.depends)
            term.depth = 1 + max((arg.depth for arg in args), default=0)
            term.indices = _union([arg.indices for arg in args])
            if op == "index":
                term.indices |= {term}
            elif op in BINDERS:
                term.indices -= {args[0]}
        return term

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.args, self.data, self.shape)

    def __repr__(self) -> str:
        if self.op == "name" or not self.args:
            return self.op if self.data is None else str(self.data[0] if self.op == "index" else self.data)
        return f"{self.op}({', '.join(map(repr, self.args))})"

    @property
    def is_scalar(self) -> bool:
        return self.shape == SCALAR


class Relation(NamedTuple):
    """One step of a claim, or a hypothesis. A free index means "for every", unless `conditions` restricts it.

    ``op`` is ``=`` or ``!=``; ``<=``, ``<``, ``>=`` or ``>`` between scalars; ``preceq``, ``prec``, ``succeq`` or
    ``succ`` (the difference is symmetric and definite); ``~`` with a law on the right; or ``perp``.
    """

    op: str
    left: Term
    right: Term


def subterms(*terms: Term) -> Iterator[Term]:
    """Yield each distinct subterm once, parts before wholes, looking inside names."""
    seen: set[Term] = set()
    stack = [(term, False) for term in reversed(terms)]
    while stack:
        term, done = stack.pop()
        if done:
            yield term
        elif term not in seen:
            seen.add(term)
            stack.append((term, True))
            stack.extend((arg, False) for arg in reversed(term.args))


def mentions(term: Term, part: Term) -> bool:
    return any(sub is part for sub in subterms(term))
