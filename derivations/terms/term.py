"""The expression tree. Make terms with `derivations.terms.build`, which checks their shapes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import ref

from derivations.terms.dims import SCALAR, Shape
from derivations.terms.operators import BINDERS, MOMENTS, OPERATORS

__all__ = ["BINDERS", "MOMENTS", "OPTIMA", "Relation", "Term", "mentions", "subterms"]

OPTIMA = ("argmin", "argmax")
_NOTHING: frozenset[Term] = frozenset()


class _Interned(dict[tuple[Any, ...], "ref[Term]"]):
    """The terms in use. Dead ones are swept out whenever it has doubled, which is far quicker than one by one."""

    limit = 200_000

    def enter(self, key: tuple[Any, ...], term: Term) -> None:
        if len(self) > self.limit:
            keys = list(self)
            while keys:  # wholes first, since their keys hold their parts
                if self[last := keys.pop()]() is None:
                    del self[last]
            self.limit = max(_Interned.limit, 2 * len(self))
        self[key] = ref(term)


_INTERNED = _Interned()


class Term:
    """An expression exactly as it was written: nothing is simplified, and a 1×1 matrix is a scalar.

    Terms are immutable and interned, so equal terms are the same object.
    """

    __slots__ = ("__weakref__", "args", "data", "depends", "depth", "indices", "op", "random", "shape")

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
        known = _INTERNED.get(key)
        term = known() if known else None
        if term is None:
            term = object.__new__(cls)
            _INTERNED.enter(key, term)
            term.op, term.args, term.data, term.shape = key
            depends, indices, depth = _NOTHING, _NOTHING, 0
            for arg in args:
                if not arg.indices <= indices:
                    indices = indices | arg.indices if indices else arg.indices
                depth = max(depth, arg.depth)
            for arg in args[OPERATORS[op].averages :] if op in MOMENTS else args:
                if arg.random:
                    depends = depends | arg.depends if depends else arg.depends
            term.depends = frozenset({term}) if op == "random" else depends
            term.random, term.depth, term.indices = bool(term.depends), depth + 1, indices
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


def _gather(terms: tuple[Term, ...], found: dict[Term, None]) -> None:
    for term in terms:
        if term not in found:
            if term.args:
                _gather(term.args, found)
            found[term] = None


def subterms(*terms: Term) -> Iterator[Term]:
    """Yield each distinct subterm once, parts before wholes, looking inside names."""
    found: dict[Term, None] = {}
    _gather(terms, found)
    return iter(found)


def mentions(term: Term, part: Term) -> bool:
    return any(sub is part for sub in subterms(term))


@lru_cache(maxsize=4096)
def parts_of(term: Term) -> tuple[Term, ...]:
    return tuple(subterms(term))


def speaks_of_chance(relation: Relation) -> bool:
    return relation.op in ("~", "perp") or any(t.op in MOMENTS for side in relation[1:] for t in parts_of(side))
