"""Indices, sums and substitution.

An index i is the unit column e_i, so an entry is the scalar word e_iᵀ A e_j, and a sum over i contracts by
Σ e_i e_iᵀ = I and Σ e_i = 1. What does not contract becomes the body of a ``diag`` letter.

The indices #0, #1, ... are *generic*: whatever the kernel knows, it knows for all their values.
"""

from collections.abc import Iterable, Mapping
from itertools import count

from derivations.kernel.algebra import (
    BINDING,
    FUNCTIONS,
    UNIT,
    Atom,
    Poly,
    RuleError,
    Word,
    atom,
    chain,
    flip,
    function,
    identity,
    of,
    ones,
    product,
    scalar,
    size,
    total,
    trace,
)
from derivations.terms.dims import ONE, Dim


def generic(n: Dim, taken: Iterable[Atom] = ()) -> Atom:
    """The first generic index up to n that is not taken."""
    taken = frozenset(taken)
    return next(e for k in count() if (e := atom("index", (f"#{k}",), (n, ONE))) not in taken)


def is_generic(a: Atom) -> bool:
    return a.kind == "index" and a.data[0].startswith("#") and not a.flipped and a.shape[0] != ONE


def is_unit(a: Atom) -> bool:
    """Whether the letter is a column of the identity."""
    return a.kind in ("index", "member", "slice") and not a.flipped and a.shape[1] == ONE


def bind(kind: str, body: Poly, e: Atom) -> Poly:
    """Make the diagonal matrix, the sum or the product of a body over the index e."""
    n = e.shape[0]
    first = generic(n, body.leaves - {e})
    shape = body.shape if kind == "sum" else (n, n) if kind == "diag" else UNIT.shape
    body = substitute(body if kind == "sum" else scalar(body), {e: of(first)})
    return of(atom(kind, (body, first), shape, kind == "diag"))


def opened(a: Atom, taken: Iterable[Atom]) -> tuple[Poly, Atom]:
    """The body of a binding atom, in an index that is neither taken nor free in it."""
    body, bound = a.data
    e = generic(bound.shape[0], a.leaves.union(taken))
    return substitute(body, {bound: of(e)}), e


def rebound(kind: str, body: Poly, e: Atom) -> Poly:
    return bind(kind, body, e) if kind == "prod" else summed(of(e) * body * of(e.T) if kind == "diag" else body, e)


def substitute(p: Poly, values: Mapping[Atom, Poly]) -> Poly:
    """Put polynomials in the place of variables."""
    values = {old: new for old, new in values.items() if new.atom != old}
    if any(old.shape != new.shape for old, new in values.items()):
        raise RuleError("a variable can be replaced only by something of its shape")
    if not values:
        return p
    image, blank = _Images(values).__getitem__, identity(p.shape[0])
    terms = (product([*map(image, m), product(map(image, w)) if w else blank]) * c for (m, w), c in p.terms.items())
    return total(terms, p.shape)


class _Images(dict[Atom, Poly]):
    """What a substitution makes of each atom."""

    def __init__(self, values: Mapping[Atom, Poly]) -> None:
        super().__init__(values)
        self.given = values

    def __missing__(self, a: Atom) -> Poly:
        self[a] = of(a) if a.leaves.isdisjoint(self.given) else self[a.T].T if a.flipped else self._rebuilt(a)
        return self[a]

    def _rebuilt(self, a: Atom) -> Poly:
        inside = {old: new for old, new in self.given.items() if old in a.leaves}
        if a.kind in ("word", "trace"):
            return trace(product(self[letter] for letter in a.data))
        if a.kind in BINDING:
            body, e = opened(a, frozenset(inside).union(*(new.leaves for new in inside.values())))
            return rebound(a.kind, substitute(body, inside), e)
        if a.kind in FUNCTIONS:
            return function(a.kind, *(substitute(arg, inside) for arg in a.data))
        raise RuleError(f"cannot substitute into {a!r}")


def summed(p: Poly, e: Atom, swap: bool = True) -> Poly:
    """The sum of p over all values of the index e."""
    parts = []
    for (m, w), c in p.terms.items():
        outside = Poly({(tuple(a for a in m if e not in a.leaves), ()): c})
        scalars = [a for a in m if e in a.leaves]
        swapped = _swapped(scalars, w, p, e) if swap else None
        parts.append(outside * (_contracted(scalars, w, p, e) if swapped is None else swapped))
    return total(parts, p.shape)


def _swapped(scalars: list[Atom], word: Word, p: Poly, e: Atom) -> Poly | None:
    """Where a diagonal depends on e, write it as a sum and sum over e first, if that takes the two indices apart."""
    words = [word, *(a.data if a.kind == "word" else () for a in scalars)]
    for j, letters in enumerate(words):
        for k in (k for k, letter in enumerate(letters) if letter.kind == "diag" and e in letter.leaves):
            factors = [Poly({((), word): 1}, p.shape), *map(of, scalars)]
            body, f = opened(letters[k], product(factors).leaves)
            factors[j] = chain(letters[:k]) * (of(f) * body * of(f.T)) * chain(letters[k + 1 :])
            inner = summed(product(factors), e, swap=False)
            tangled = (a.data if a.kind in ("word", "trace") else (a,) for m, w in inner.terms for a in m + w)
            if not any(a.kind in BINDING and f in a.leaves for atoms in tangled for a in atoms):
                return summed(inner, f)
    return None


def _column_at(a: Atom, e: Atom) -> Word | None:
    """The word b, if the scalar is eᵀb and b is free of e."""
    for word in (a.data, flip(a.data)) if a.kind == "word" else ():
        if word[0] == e.T and all(e not in letter.leaves for letter in word[1:]):
            return word[1:]
    return None


def _contracted(scalars: list[Atom], word: Word, p: Poly, e: Atom) -> Poly:
    """Sum one term. It is L (Σ g e eᵀ) R: the word gives L and R where it can, and the scalars fill the gaps."""
    n = e.shape[0]
    matrix = chain(word) if word else identity(p.shape[0])
    columns = {a: b for a in scalars if (b := _column_at(a, e))}
    for a, b in columns.items():
        if len(b) == 1 and is_unit(b[0]):  # Kronecker's delta
            return substitute(product(of(other) for other in scalars if other != a) * matrix, {e: chain(b)})
    if any(e in letter.leaves and letter not in (e, e.T) for letter in word):
        return bind("sum", product(map(of, scalars)) * matrix, e)
    left, right = e in word, e.T in word
    if not (scalars or left or right):
        return size(n) * matrix

    def wire() -> Poly:
        """Take out the linear factor that belongs most to the matrix algebra around it."""
        free = [a for a in scalars if a in columns]
        if not free:
            return ones(n)
        best = max(free, key=lambda a: (sum(v.kind == "index" for v in a.leaves), len(columns[a]), columns[a]))
        scalars.remove(best)
        return chain(columns[best])

    def middle() -> Poly:
        return bind("diag", product(map(of, scalars)), e) if scalars else identity(n)

    if left or right:
        start, end = word.index(e) if left else word.index(e.T), word.index(e.T) + 1 if right else word.index(e) + 1
        before, after = (chain(part) for part in (word[:start], word[end:]))
        first, last = (identity(n) if left else wire().T), (identity(n) if right else wire())
        return (before * (first * middle() * last)) * after
    loops = [a for a in scalars if a.kind == "word" and (a.data[0], a.data[-1]) == (e.T, e) and len(a.data) > 2]
    loops = [a for a in loops if all(e not in letter.leaves for letter in a.data[1:-1])]
    if loops and not columns:
        loop = max(loops, key=lambda a: (len(a.data), a.data))
        scalars.remove(loop)
        return trace(middle() * chain(loop.data[1:-1])) * matrix
    first, last = wire().T, wire()
    return (first * middle() * last) * matrix
