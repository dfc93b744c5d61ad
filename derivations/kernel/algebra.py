"""Polynomials in letters that do not commute, with scalars that do.

A term of a polynomial is a rational number times a *monomial* (a sorted tuple of scalar atoms) times a *word* (a tuple
of matrix atoms; the empty word is I). A stretch of a word that is 1×1 becomes a scalar atom.

Every atom has a value, always: ``inv`` is the Moore–Penrose inverse (so 1/0 = 0), and a root or a logarithm outside its
domain is some fixed value. So making an atom assumes nothing. Only the rules say what an atom is equal to.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

from derivations.terms.dims import ONE, SCALAR, Dim, Shape, describe, factors

MAX_PRODUCT = 100_000  # pairs of terms in one multiplication
VARIABLES = frozenset({"sym", "groups", "random", "index", "member", "chosen", "copy"})
BINDING = frozenset({"diag", "sum", "prod"})  # data is (body, the index that it binds)
FUNCTIONS = {"inv", "sqrt", "log", "exp", "det", "rank", "power", "mean", "symmetric"}  # and those declared


class RuleError(Exception):
    """A rule does not apply, and the message says what it needed."""


class LimitError(Exception):
    """A named limit on the work was reached."""


class Atom(int):
    """A letter or a scalar. Its integer is a hash of its content, which orders atoms alike on every machine."""

    kind: str
    data: tuple[Any, ...]
    shape: Shape
    leaves: frozenset[Atom]  # the variables on which its value depends
    T: Atom
    flipped: bool  # whether it is the transpose of what kind and data say

    def __repr__(self) -> str:
        shown = [" ".join(map(repr, self.data))] if self.kind in ("word", "trace") else map(str, self.data)
        text = self.data[0] if self.kind in VARIABLES or self.kind == "size" else f"{self.kind}({', '.join(shown)})"
        return f"{text}'" if self.flipped else str(text)


Word = tuple[Atom, ...]
Key = tuple[Word, Word]  # a monomial and a word
Number = int | Fraction


class _Declared(NamedTuple):
    make: Callable[..., Poly]
    arity: int | None
    leaves: Callable[..., frozenset[Atom]] | None


_DECLARED: dict[str, _Declared] = {}


def declare_function(
    kind: str, arity: int | None = 1, leaves: Callable[..., frozenset[Atom]] | None = None
) -> Callable[[Callable[..., Poly]], Callable[..., Poly]]:
    """Add a total function of polynomials. One that is not pointwise says on which `leaves` its value depends."""

    def enter(make: Callable[..., Poly]) -> Callable[..., Poly]:
        FUNCTIONS.add(kind)
        _DECLARED[kind] = _Declared(make, arity, leaves)
        return make

    return enter


def is_pointwise(kind: str) -> bool:
    """Whether the function's value at one outcome depends only on its arguments' values at that outcome."""
    return kind != "mean" and not (kind in _DECLARED and _DECLARED[kind].leaves)


def _plain(item: Any) -> Any:
    if isinstance(item, Poly):
        return sorted((_plain(m), _plain(w), str(c)) for (m, w), c in item.terms.items()), item.shape
    if isinstance(item, Atom):
        return int(item)
    return [_plain(part) for part in item] if isinstance(item, tuple) else item


@lru_cache(maxsize=1 << 16)
def atom(kind: str, data: tuple[Any, ...] = (), shape: Shape = SCALAR, symmetric: bool = False) -> Atom:
    digest = blake2b(repr((kind, _plain(data), shape)).encode(), digest_size=15).digest()
    first, second = Atom(int.from_bytes(digest) << 1), Atom(int.from_bytes(digest) << 1 | 1)
    leaves = frozenset().union(*(item.leaves for item in data if isinstance(item, Atom | Poly)))
    if kind in VARIABLES:
        leaves |= {first}
    elif kind in BINDING:
        leaves -= {data[1]}
    elif kind == "mean":
        leaves = frozenset(leaf for leaf in leaves if leaf.kind != "random")
    elif kind in _DECLARED and (own := _DECLARED[kind].leaves):
        leaves = own(*data)
    for made, other in ((first, second), (second, first)):
        made.kind, made.data, made.leaves, made.T, made.flipped = kind, data, leaves, other, made is second
    first.shape, second.shape = shape, shape[::-1]
    if symmetric or shape == SCALAR:
        first.T = first
    return first


def flip(word: Word) -> Word:
    return tuple([letter.T for letter in reversed(word)])


@lru_cache(maxsize=1 << 16)
def split(letters: Word) -> Key:
    """Take out of a product each stretch that is 1×1. Being a scalar, it equals its transpose."""
    scalars: list[Atom] = []
    word: list[Atom] = []
    start = None
    for letter in letters:
        if letter.shape[0] == ONE:
            start = len(word)
        word.append(letter)
        if start is not None and letter.shape[1] == ONE:
            stretch = tuple(word[start:])
            scalars.append(atom("word", min(stretch, flip(stretch))))
            del word[start:]
            start = None
    return tuple(sorted(scalars)), tuple(word)


class Poly:
    """An immutable polynomial of a known shape. Arithmetic checks shapes, and a scalar scales anything."""

    __slots__ = ("_hash", "shape", "terms")

    def __init__(self, terms: dict[Key, Number], shape: Shape = SCALAR) -> None:
        self.terms, self.shape, self._hash = terms, shape, 0

    def __hash__(self) -> int:
        if not self._hash:
            self._hash = hash((frozenset(self.terms.items()), self.shape))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.shape == other.shape and self.terms == other.terms

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        return " + ".join(" ".join([str(c), *map(repr, m + w)]) for (m, w), c in self.terms.items()) or "0"

    def __add__(self, other: Poly) -> Poly:
        return total((self, other), self.shape)

    def __neg__(self) -> Poly:
        return self * -1

    def __sub__(self, other: Poly) -> Poly:
        return self + other * -1

    def __mul__(self, other: Poly | Number) -> Poly:
        if not isinstance(other, Poly):
            if other == 1 and all(type(c) is int for c in self.terms.values()):
                return self
            scaled = {key: c * other for key, c in self.terms.items()} if other else {}
            return Poly({key: c.numerator if c.denominator == 1 else c for key, c in scaled.items()}, self.shape)
        if SCALAR in (self.shape, other.shape):
            shape = other.shape if self.shape == SCALAR else self.shape
        elif self.shape[1] == other.shape[0]:
            shape = (self.shape[0], other.shape[1])
        else:
            raise RuleError(f"cannot multiply {describe(self.shape)} by {describe(other.shape)}")
        if len(self.terms) * len(other.terms) > MAX_PRODUCT:
            raise LimitError("the size of a product")
        terms: dict[Key, Number] = {}
        for (m1, w1), c1 in self.terms.items():
            for (m2, w2), c2 in other.terms.items():
                m3, word = split(w1 + w2) if w1 and w2 else ((), w1 or w2)
                key = (tuple(sorted(m1 + m2 + m3)), word)
                terms[key] = terms.get(key, 0) + c1 * c2
        return Poly({key: c for key, c in terms.items() if c}, shape)

    @property
    def T(self) -> Poly:
        if self.shape == SCALAR:
            return self
        return Poly({(m, flip(w)): c for (m, w), c in self.terms.items()}, self.shape[::-1])

    @property
    def leaves(self) -> frozenset[Atom]:
        return frozenset().union(*{a.leaves for m, w in self.terms for a in m + w})

    @property
    def constant(self) -> Number | None:
        """The number c, if this is c·I."""
        return self.terms.get(((), ()), 0) if self.terms.keys() <= {((), ())} else None

    @property
    def atom(self) -> Atom | None:
        """The atom, if this is no more than one."""
        found = [a for m, w in self.terms for a in m + w] if list(self.terms.values()) == [1] else []
        return found[0] if len(found) == 1 and found[0].shape == self.shape else None


def total(polys: Iterable[Poly], shape: Shape) -> Poly:
    terms: dict[Key, Number] = {}
    for poly in polys:
        if poly.shape != shape:
            raise RuleError(f"cannot add {describe(shape)} and {describe(poly.shape)}")
        for key, c in poly.terms.items():
            terms[key] = terms.get(key, 0) + c
    return Poly({key: c for key, c in terms.items() if c}, shape)


def product(polys: Iterable[Poly]) -> Poly:
    result = None
    for poly in polys:
        result = poly if result is None else result * poly
    return UNIT if result is None else result


def identity(n: Dim) -> Poly:
    return Poly({((), ()): 1}, (n, n))


UNIT = identity(ONE)


@lru_cache(maxsize=1 << 14)
def of(a: Atom) -> Poly:
    return Poly({((a,), ()) if a.shape == SCALAR else ((), (a,)): 1}, a.shape)


def chain(word: Word) -> Poly:
    """The product of letters that are known to fit; 1 if there are none."""
    return Poly({split(word): 1}, (word[0].shape[0], word[-1].shape[1])) if word else UNIT


def size(n: Dim) -> Poly:
    parts = (product(of(atom("size", (factor,))) for factor in factors(name)) * k for name, k in n.parts)
    return total((UNIT * n.constant, *parts), SCALAR)


def ones(n: Dim) -> Poly:
    return UNIT if n == ONE else of(atom("ones", (), (n, ONE)))


def selector(skipped: Dim, width: Dim, n: Dim) -> Poly:
    """The `width` columns of the n×n identity that follow the first `skipped`."""
    return identity(n) if width == n else of(atom("slice", (skipped,), (n, width)))


def square(p: Poly) -> Poly:
    if p.shape[0] != p.shape[1]:
        raise RuleError(f"needed a square matrix, not {describe(p.shape)}")
    return p


def scalar(p: Poly) -> Poly:
    if p.shape != SCALAR:
        raise RuleError(f"needed a scalar, not {describe(p.shape)}")
    return p


@lru_cache(maxsize=1 << 14)
def _trace_of(word: Word) -> Poly:
    if len(word) == 1 and word[0].kind == "diag":
        return ones(word[0].shape[0]).T * of(word[0]) * ones(word[0].shape[0])
    turns = [w[k:] + w[:k] for w in (word, flip(word)) for k in range(len(word))]
    opened = [turn for turn in turns if turn[0].shape[0] == ONE]
    return chain(opened[0]) if opened else of(atom("trace", min(turns)))


def trace(p: Poly) -> Poly:
    """The trace is linear, and unchanged by rotating or transposing a word. That of a diagonal D is 1ᵀD1."""
    n = square(p).shape[0]
    return total((Poly({(m, ()): c}) * (_trace_of(w) if w else size(n)) for (m, w), c in p.terms.items()), SCALAR)


@lru_cache(maxsize=1 << 14)
def function(kind: str, p: Poly, *more: Poly) -> Poly:
    """Apply one of FUNCTIONS. ``symmetric`` is (P + Pᵀ)/2, and ``power`` a product of as many factors as a size."""
    if kind in _DECLARED and _DECLARED[kind].arity in (None, 1 + len(more)):
        return _DECLARED[kind].make(p, *more)
    if kind not in FUNCTIONS or kind in _DECLARED or len(more) != (kind == "power"):
        raise RuleError(f"there is no function {kind} of {1 + len(more)} arguments")
    c, inner = p.constant, p.atom
    if kind in ("log", "exp"):
        if scalar(p).constant == (kind == "log"):
            return UNIT * int(kind == "exp")
        return inner.data[0] if kind == "log" and inner and inner.kind == "exp" else of(atom(kind, (p,)))
    if kind == "power":
        return of(atom(kind, (square(p), scalar(more[0])), p.shape))
    if kind in ("sqrt", "symmetric"):
        return p if c in (0, 1) and square(p) is p else of(atom(kind, (square(p),), p.shape, True))
    if kind == "inv" and (not p or c is not None):
        return p * (1 / Fraction(c) ** 2) if c else p.T
    if kind == "det" and (square(p).shape == SCALAR or c == 1):
        return p if p.shape == SCALAR else UNIT
    # What is left commutes with transposition, or ignores it.
    turned = p.T
    chosen = p if turned == p or _plain(p) < _plain(turned) else turned
    if kind in ("det", "rank"):
        return of(atom(kind, (chosen,)))
    result = of(atom(kind, (chosen,), chosen.shape[::-1] if kind == "inv" else chosen.shape, turned == p))
    return result if chosen is p else result.T
