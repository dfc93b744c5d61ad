"""Normal forms under equations that are already proved. This computes; it does not search."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from copy import copy

from derivations.kernel.algebra import (
    UNIT,
    Atom,
    Key,
    LimitError,
    Number,
    Poly,
    Word,
    chain,
    flip,
    identity,
    of,
    ones,
    product,
    selector,
    size,
    total,
    trace,
)
from derivations.kernel.indices import opened, summed
from derivations.kernel.tables import meets, simplifies
from derivations.terms.dims import SCALAR, Dim, Shape

MAX_DEPTH = 400  # rewrites of one term in a row; only rules that loop come near it
sys.setrecursionlimit(max(sys.getrecursionlimit(), 20 * MAX_DEPTH))
SELECTORS = ("slice", "index", "member")


def without(monomial: Word, part: Word) -> Word | None:
    """Divide one monomial by another, if it goes."""
    rest = list(monomial)
    for a in part:
        if a not in rest:
            return None
        rest.remove(a)
    return tuple(rest)


def find(word: Word, part: Word) -> int:
    return next((k for k in range(len(word) - len(part) + 1) if word[k : k + len(part)] == part), -1)


def meeting(a: Atom, b: Atom) -> Poly | None:
    """The product ab, where it follows from what selectors, columns of ones and groups are."""
    for kind in (a.kind, b.kind):
        if kind in meets.handlers and (found := meets.ask(kind, a, b)) is not None:
            return found
    if not a.flipped or b.flipped:
        return None
    if a.kind in SELECTORS and a.T == b:
        return identity(b.shape[1])
    if a.kind == b.kind == "ones":
        return size(b.shape[0])
    for first, second, turn in ((a.T, b, False), (b, a.T, True)):
        found = None
        if first.kind in SELECTORS and second.kind == "ones":
            found = ones(first.shape[1])
        elif second.kind == "member" and second.data[1].atom == first:
            found = second.data[2]
        elif first.kind == second.kind == "slice":
            start, end = first.data[0], first.data[0].plus(first.shape[1])
            if second.data[0].at_least(end):
                found = Poly({}, (first.shape[1], second.shape[1]))
            elif second.data[0].at_least(start) and end.at_least(second.data[0].plus(second.shape[1])):
                found = selector(second.data[0].minus(start), second.shape[1], first.shape[1])
        if found is not None:
            return found.T if turn else found
    return None


class Rewriter:
    """Rules "monomial·word → polynomial", applied in a fixed order until none applies."""

    def __init__(self, fuel: int) -> None:
        self.fuel = fuel
        self.rules: dict[Key, Poly] = {}
        self.partitions: dict[Dim, Word] = {}  # sizes at which I = Σ E Eᵀ is always written out
        self.denominators: dict[Atom, Poly] = {}  # u ↦ d, where u·d = 1
        self.depth = 0
        self.changed()

    def changed(self) -> None:
        self._normal: dict[tuple[Key, Shape], Poly | None] = {}
        self._by_atom: dict[Atom, list[Key]] = {}
        for m, w in self.rules:
            self._by_atom.setdefault(m[0] if m else w[0], []).append((m, w))

    def fork(self) -> Rewriter:
        other = copy(self)
        other.rules, other.partitions = dict(self.rules), dict(self.partitions)
        other.denominators = dict(self.denominators)
        other.changed()
        return other

    def spend(self, steps: int) -> None:
        self.fuel -= steps
        if self.fuel < 0:
            raise LimitError("the number of rewriting steps")

    def reduce(self, p: Poly) -> Poly:
        self.spend(len(p.terms))
        terms: dict[Key, Number] = {}
        for key, c in p.terms.items():
            normal = self._reduced(key, p.shape)
            for new, d in ((key, 1),) if normal is None else normal.terms.items():
                terms[new] = terms.get(new, 0) + c * d
        return Poly({key: c for key, c in terms.items() if c}, p.shape)

    def cleared(self, p: Poly) -> tuple[Poly, list[Atom]]:
        """Return N and the reciprocals u₁, u₂, ... (with repeats) for which p = N·u₁·u₂⋯."""
        p, taken = self.reduce(p), []
        while found := {a for m, _ in p.terms for a in m if a in self.denominators}:
            u = max(found)
            most = max(m.count(u) for m, _ in p.terms)
            layers: list[dict[Key, Number]] = [{} for _ in range(most + 1)]
            for (m, w), c in p.terms.items():
                layers[m.count(u)][tuple(a for a in m if a != u), w] = c
            p = Poly({}, p.shape)
            for layer in layers:
                p = self.reduce(p * self.denominators[u] + Poly(layer, p.shape))
            taken += [u] * most
            if len(taken) > MAX_DEPTH:
                raise LimitError("the number of denominators")
        return p, taken

    def vanishes(self, p: Poly) -> bool:
        return not self.cleared(p)[0]

    def _reduced(self, key: Key, shape: Shape) -> Poly | None:
        """The normal form of a term, or None if it is in normal form."""
        try:
            return self._normal[key, shape]
        except KeyError:
            pass
        self.spend(3)
        self.depth += 1
        try:
            if self.depth > MAX_DEPTH:
                raise LimitError("the depth of rewriting")
            step = self._step(*key, shape)
            normal = self._normal[key, shape] = None if step is None else self.reduce(step)
        finally:
            self.depth -= 1
        return normal

    def _step(self, m: Word, w: Word, shape: Shape) -> Poly | None:
        if not m:
            return next(self._in_word(w, shape), None) if shape != SCALAR else None
        if len(m) > 1 or shape != SCALAR:
            word, scalars = self._reduced(((), w), shape), [self._reduced(((a,), ()), SCALAR) for a in m]
            if word is not None or any(s is not None for s in scalars):
                kept = Poly({(tuple(a for a, s in zip(m, scalars, strict=True) if s is None), ()): 1})
                word = Poly({((), w): 1}, shape) if word is None else word
                return product([kept, *(s for s in scalars if s is not None), word])
        elif (inner := next(self._in_scalar(m[0]), None)) is not None:
            return inner
        for a in m:
            for key in self._by_atom.get(a, ()):
                if (rest := without(m, key[0])) is not None and (step := self._scaled(key, rest, w, shape)) is not None:
                    return step
        return None

    def _scaled(self, key: Key, rest: Word, w: Word, shape: Shape) -> Poly | None:
        """Apply a rule whose monomial has been found: its word may be in the term's word, or in another scalar."""
        value, whole = self.rules[key], Poly({((), w): 1}, shape)
        if (k := find(w, key[1])) >= 0:
            return Poly({(rest, ()): 1}) * (_spliced(w, k, len(key[1]), value) if key[1] else value * whole)
        for j, a in enumerate(rest):
            for word in (a.data, flip(a.data)) if a.kind == "word" else ():
                if (k := find(word, key[1])) >= 0:
                    return Poly({(rest[:j] + rest[j + 1 :], ()): 1}) * _spliced(word, k, len(key[1]), value) * whole
        return None

    def _redexes(self, w: Word, starts: int) -> Iterator[tuple[int, int, Poly]]:
        for k in range(starts):
            if k + 1 < len(w) and (met := meeting(w[k], w[k + 1])) is not None:
                yield k, 2, met
            if w[k].kind in simplifies.handlers and (simple := self._simplified(w[k])) is not None:
                yield k, 1, simple
            for key in self._by_atom.get(w[k], ()):
                if w[k : k + len(key[1])] == key[1]:
                    yield k, len(key[1]), self.rules[key]

    def _simplified(self, a: Atom) -> Poly | None:
        found = simplifies.ask(a.kind, self, a.T if a.flipped else a)
        return found.T if a.flipped and found is not None else found

    def _gap(self, n: Dim, before: Word, after: Word) -> Poly | None:
        """Σ E Eᵀ, if it has yet to be put between these words."""
        blocks = self.partitions.get(n)
        if not blocks or (before and before[-1].T in blocks) or (after and after[0] in blocks):
            return None
        return total((of(e) * of(e.T) for e in blocks), (n, n))

    def _in_word(self, w: Word, shape: Shape) -> Iterator[Poly]:
        for k, length, value in self._redexes(w, len(w)):
            yield _spliced(w, k, length, value)
        for k in range(len(w) + 1) if self.partitions else ():
            if (gap := self._gap(w[k].shape[0] if k < len(w) else shape[1], w[:k], w[k:])) is not None:
                yield _spliced(w, k, 0, gap)
        for k, letter in enumerate(w):
            if letter.kind == "diag":  # written as a sum and summed again, it takes its normal place
                body, e = opened(letter, chain(w).leaves)
                again = summed(self.reduce(_spliced(w, k, 1, of(e) * body * of(e.T))), e)
                if again != chain(w):
                    yield again

    def _in_scalar(self, a: Atom) -> Iterator[Poly]:
        if (simple := self._simplified(a)) is not None:
            yield simple
        if a.kind == "word":
            yield from self._in_word(a.data, SCALAR)
        elif a.kind == "trace":
            for k in range(len(a.data)):
                turn = a.data[k:] + a.data[:k]
                for _, length, value in self._redexes(turn, 1):
                    result = trace(_spliced(turn, 0, length, value))
                    rivals = (b.data for m, _ in result.terms for b in m if b.kind == "trace")
                    if not any(sorted(word) == sorted(turn) and word >= a.data for word in rivals):
                        yield result  # a rule that only reorders letters would go round and round
                if (gap := self._gap(turn[0].shape[0], turn, turn)) is not None:
                    yield trace(gap * chain(turn))
            for k, letter in enumerate(a.data):
                if letter.kind == "diag":
                    body, e = opened(letter, a.leaves)
                    again = summed(self.reduce(trace(_spliced(a.data, k, 1, of(e) * body * of(e.T)))), e)
                    if again != of(a):
                        yield again


def _spliced(w: Word, start: int, length: int, value: Poly) -> Poly:
    before, after = chain(w[:start]), chain(w[start + length :])
    value = value if before is UNIT else before * value
    return value if after is UNIT else value * after
