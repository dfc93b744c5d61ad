"""What a polynomial depends on, row by row; and what is known once some polynomials are."""

from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from functools import lru_cache

from derivations.kernel.algebra import (
    BINDING,
    FUNCTIONS,
    Atom,
    Poly,
    RuleError,
    Word,
    atom,
    declare_function,
    flip,
    function,
    identity,
    is_pointwise,
    of,
    product,
    total,
    trace,
)
from derivations.kernel.indices import is_unit, opened, rebound

Row = tuple[Atom, Atom | None]  # a random symbol, and the unit column of one of its rows; None for them all
Support = frozenset[Row]


def _leaves(p: Poly, *conditions: Poly) -> frozenset[Atom]:
    return frozenset(leaf for leaf in p.leaves if leaf.kind != "random").union(*(c.leaves for c in conditions))


def _upright(p: Poly) -> Atom:
    """An atom that is the same for p and its transpose but for being flipped, and holds one of them."""
    found = function("mean", p).atom
    assert found is not None
    return found


@declare_function("mean_given", arity=None, leaves=_leaves)
def _mean_given(p: Poly, *conditions: Poly) -> Poly:
    """E[p | conditions]. Neither their order nor a transposition of one matters."""
    if not conditions:
        raise RuleError("a conditional mean needs a condition")
    known = [a.data[0] for a in sorted({min(a, a.T) for a in map(_upright, conditions)})]
    a = _upright(p)
    made = atom("mean_given", (a.data[0], *known), a.data[0].shape, a.T == a)
    return of(made.T if a.flipped else made)


def mean_atom(p: Poly, conditions: Collection[Poly]) -> Poly:
    return function("mean_given", p, *conditions) if conditions else function("mean", p)


def row_of(letters: Word) -> Row | None:
    """The row that these letters are: a random symbol, or one beside a unit column on the side of its rows."""
    for word in (letters, flip(letters)):
        if word and word[-1].kind == "random" and not word[-1].flipped:
            if len(word) == 1:
                return word[0], None
            if len(word) == 2 and is_unit(word[0].T):
                return word[1], word[0].T
    return None


def stretches(word: Word, is_whole: Callable[[Row], bool] = bool) -> list[Word]:
    """Cut a word into letters, but keep together the two letters of each row for which that is asked."""
    found: list[Word] = []
    for letter in word:
        if found and len(found[-1]) == 1 and (row := row_of((*found[-1], letter))) and is_whole(row):
            found[-1] += (letter,)
        else:
            found.append((letter,))
    return found


@lru_cache(maxsize=1 << 14)
def support(letters: Word) -> Support:
    """The rows of random symbols of which a product is a function."""
    if row := row_of(letters):
        return frozenset({row})
    if len(letters) != 1:
        return frozenset().union(*map(support, stretches(letters)))
    [a] = letters
    symbols = {leaf for leaf in a.leaves if leaf.kind == "random"}
    if not symbols:
        return frozenset()
    if a.kind in ("word", "trace"):
        return support(a.data)
    if a.kind in BINDING:
        return frozenset((z, None if e and a.data[1] in e.leaves else e) for z, e in support_of(a.data[0]))
    if a.kind == "mean_given" or (a.kind in FUNCTIONS and is_pointwise(a.kind)):
        return support_of(*a.data[a.kind == "mean_given" :])
    return frozenset((z, None) for z in symbols)


def support_of(*polys: Poly) -> Support:
    return frozenset().union(*(support(word) for p in polys for m, w in p.terms for word in (w, *zip(m))))


def as_row(p: Poly) -> Row | None:
    """The row or the random symbol that a polynomial is."""
    if list(p.terms.values()) != [1]:
        return None
    [(m, w)] = p.terms
    if len(m) == 1 and not w and p.shape == m[0].shape:
        return row_of(m[0].data if m[0].kind == "word" else m)
    return None if m else row_of(w)


class Knowledge:
    """What is a function of some conditions, as far as can be seen from how it is written."""

    def __init__(self, conditions: Iterable[Poly]) -> None:
        self.conditions = tuple(conditions)
        self.rows = {row for c in self.conditions if (row := as_row(c))}

    def has_row(self, row: Row) -> bool:
        return row in self.rows or (row[0], None) in self.rows

    def has_stretch(self, letters: Word) -> bool:
        if all(map(self.has_row, support(letters))) or self._is_listed(product(map(of, letters))):
            return True
        a = letters[0]
        is_function = len(letters) == 1 and a.kind in FUNCTIONS and (a.kind == "mean_given" or is_pointwise(a.kind))
        return is_function and all(map(self.has, a.data[a.kind == "mean_given" :]))

    def _is_listed(self, p: Poly) -> bool:
        return p in self.conditions or p.T in self.conditions

    def has(self, p: Poly) -> bool:
        return not self.lacks(p) or self._is_listed(p) or self._is_listed(_essence(p))

    def lacks(self, p: Poly) -> Support:
        """The rows that are not known, of those factors of p that are not."""
        parts = (part for m, w in p.terms for part in (*zip(m), *stretches(w)) if not self.has_stretch(part))
        return frozenset(row for part in parts for row in support(part) if not self.has_row(row))


@lru_cache(maxsize=1 << 12)
def _essence(p: Poly) -> Poly:
    """p without its fixed terms and its numerical factor, which tell nothing."""
    terms = {key: c for key, c in sorted(p.terms.items()) if support_of(Poly({key: 1}, p.shape))}
    return Poly(terms, p.shape) * (1 / Fraction(next(iter(terms.values()), 1)))


def field(conditions: Iterable[Poly]) -> tuple[Poly, ...]:
    """The same knowledge, with no condition that follows from the others."""
    kept = sorted({_upright(c).data[0] for c in map(_essence, conditions) if c}, key=_upright)
    for c in sorted(kept, key=lambda c: as_row(c) is not None):
        if Knowledge(other for other in kept if other is not c).has(c):
            kept.remove(c)
    return tuple(kept)


def relabelled(p: Poly, symbols: Collection[Atom], old: Atom, new: Atom) -> Poly:
    """Put row `new` of these symbols in the place of row `old`."""
    return p if old == new else with_rows(p, symbols, old, lambda z: of(new.T) * of(z), new.leaves)


def with_rows(
    p: Poly, symbols: Collection[Atom], old: Atom, row: Callable[[Atom], Poly], taken: frozenset[Atom] = frozenset()
) -> Poly:
    """Put other rows, whose indices are `taken`, in the place of row `old` of these symbols.

    A conditional mean is changed only if it speaks of no other row, so that it is the same function of any draw.
    """

    def moves(rows: Support) -> bool:
        return any(z in symbols and e == old for z, e in rows)

    def of_word(word: Word) -> list[Poly]:
        return [of_stretch(stretch) for stretch in stretches(word)]

    def of_stretch(letters: Word) -> Poly:
        a = letters[0]
        if not moves(support(letters)):
            return product(map(of, letters))
        if letters[1:]:
            return row(letters[1]) if a == old.T else row(a.T).T
        if a.flipped:
            return of_stretch((a.T,)).T
        if a.kind in ("word", "trace"):
            return trace(product(of_word(a.data)))
        if a.kind in BINDING:
            body, e = opened(a, old.leaves | taken)
            return rebound(a.kind, with_rows(body, symbols, old, row, taken), e)
        if a.kind == "mean_given" and any(z not in symbols or e != old for z, e in support_of(*a.data)):
            raise RuleError("a conditional mean speaks of more than one draw")
        return function(a.kind, *(with_rows(arg, symbols, old, row, taken) for arg in a.data))

    blank = identity(p.shape[0])
    terms = (
        product([*(of_stretch((a,)) for a in m), product(of_word(w)) if w else blank]) * c
        for (m, w), c in p.terms.items()
    )
    return total(terms, p.shape)
