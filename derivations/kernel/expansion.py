"""Terms as asymptotic series, in whatever moves: here a symbol that tends to a point, and in `large_samples` n."""

from collections.abc import Callable, Iterator
from functools import reduce
from operator import mul

from derivations.kernel.algebra import (
    UNIT,
    Atom,
    Poly,
    Word,
    function,
    identity,
    of,
    product,
    total,
    trace,
)
from derivations.kernel.asymptotic_series import AsymptoticSeries, Ring
from derivations.kernel.dependence import stretches
from derivations.kernel.indices import is_generic, opened, summed
from derivations.kernel.state import State, need
from derivations.terms import SCALAR, Dim, Term
from derivations.terms.operators import LINEAR

Notice = Callable[[str, Poly], None]
SMOOTH = ("inv", "sqrt", "exp", "log", "det")


def unnoticed(kind: str, p: Poly) -> None:
    return


class Expansion:
    """The part that does not depend on what moves. Terms are taken apart as far as they can be, and then lowered."""

    def __init__(self, state: State, notice: Notice = unnoticed) -> None:
        self.state, self.ring = state, Ring(state, notice)
        self._terms: dict[Term, AsymptoticSeries] = {}
        self._segments: dict[Word, AsymptoticSeries] = {}

    def grows(self, *dims: Dim) -> bool:
        return False

    def stays(self, letters: Word) -> bool:
        """Whether a product has the same value, or at least the same law, all along."""
        raise NotImplementedError

    def moving(self, letters: Word) -> AsymptoticSeries:
        """The series of a symbol that does not stay, or of a product whose inner sizes grow."""
        raise NotImplementedError

    def special(self, t: Term) -> AsymptoticSeries | None:
        """The series of a term that is not to be taken apart."""
        return None

    def is_constant(self, p: Poly) -> bool:
        return all(self.stays(part) for m, w in p.terms for part in (*zip(m), *stretches(w)))

    def of_term(self, t: Term) -> AsymptoticSeries:
        if t not in self._terms:
            self._terms[t] = self._of_term(t)
        return self._terms[t]

    def _of_term(self, t: Term) -> AsymptoticSeries:
        goal = self.state.goal
        parts = goal.parts[t]
        if (special := self.special(t)) is not None:
            return special
        if t in goal.rewritten:
            return self.of_term(parts[0])
        if t.op == "mul":
            return reduce(mul, self._factors(parts))
        ranges = [part.data[1] for part in parts if part.op == "index"]
        if not self.grows(*ranges, *(dim for part in parts for dim in part.shape)):
            if t.op in SMOOTH:
                return self.ring.function(t.op, self.of_term(parts[0]))
            if t.op in ("add", "block"):
                return self.ring.linear(t.shape, lambda cs: self.state.lowered(t, cs), [*map(self.of_term, parts)])
            if t.op in LINEAR and t.op != "sum":
                rest = [self.state.value(part) for part in parts[1:]]
                return self.ring.linear(t.shape, lambda cs: self.state.lowered(t, cs + rest), [self.of_term(parts[0])])
        return self.of_poly(self.state.value(t))

    def _factors(self, parts: tuple[Term, ...]) -> Iterator[AsymptoticSeries]:
        """A run of factors whose inner sizes grow is lowered as a whole."""
        run: list[Poly] = []
        for part in parts:
            if part.is_scalar or not (run or self.grows(*part.shape)):
                yield self.of_term(part)
                continue
            run.append(self.state.value(part))
            if not self.grows(part.shape[1]):
                yield self.of_poly(product(run))
                run = []
        need(not run, "a shape that does not grow")

    def of_poly(self, p: Poly, as_it_is: bool = False) -> AsymptoticSeries:
        p = p if as_it_is else self.state.rewriter.reduce(p)
        need(not self.grows(*p.shape), "a shape that does not grow")
        if self.is_constant(p):
            return self.ring.exactly({0: p})
        terms = []
        for (m, w), c in p.terms.items():
            scale = self.ring.exactly({0: UNIT * c if w else identity(p.shape[0]) * c})
            terms.append(reduce(mul, [*map(self._of_scalar, m), scale, *([self.of_word(w)] if w else [])]))
        return self.ring.linear(p.shape, lambda cs: total(cs, p.shape), terms)

    def _of_scalar(self, a: Atom) -> AsymptoticSeries:
        if a.kind == "trace":
            turns = [a.data[k:] + a.data[:k] for k, letter in enumerate(a.data) if not self.grows(letter.shape[0])]
            need(turns, "a trace over a size that does not grow")
            return self.ring.linear(SCALAR, lambda cs: trace(cs[0]), [self.of_word(turns[0])])
        return self.of_word(a.data if a.kind == "word" else (a,))

    def of_word(self, word: Word) -> AsymptoticSeries:
        end = next(k for k, letter in enumerate(word, 1) if not self.grows(letter.shape[1]))
        if end < len(word):
            return self.of_word(word[:end]) * self.of_word(word[end:])
        if word not in self._segments:
            self._segments[word] = self._of_segment(word)
        return self._segments[word]

    def _of_segment(self, letters: Word) -> AsymptoticSeries:
        a = letters[0]
        if self.stays(letters):
            return self.ring.exactly({0: product(map(of, letters))})
        if letters[1:]:
            return self.moving(letters)
        if a.flipped:
            return self.transposed(self.of_word((a.T,)))
        if a.kind in (*SMOOTH, "symmetric", "smooth") or (a.kind == "power" and a.shape == SCALAR):
            need(not any(is_generic(e) and self.grows(e.shape[0]) for e in a.leaves), "a polynomial in what moves")
            if a.kind == "smooth":
                need(all(map(self.is_constant, a.data[1:])), "a function that stays put")
                return self.ring.smooth(self.of_poly(a.data[0]), *a.data[1:])
            if a.kind == "power":
                base, exponent = map(self.of_poly, a.data)
                return self.ring.function("exp", exponent * self.ring.function("log", base))
            if a.kind == "symmetric":
                return self.of_poly((a.data[0] + a.data[0].T) * function("inv", UNIT * 2), as_it_is=True)
            return self.ring.function(a.kind, self.of_poly(a.data[0]))
        if a.kind in ("sum", "diag") and not self.grows(a.data[1].shape[0]):
            body, e = opened(a, ())
            inner = self.of_poly(of(e) * body * of(e.T) if a.kind == "diag" else body)
            return self.ring.linear(a.shape, lambda cs: summed(cs[0], e), [inner])
        return self.moving(letters)

    def transposed(self, a: AsymptoticSeries) -> AsymptoticSeries:
        return self.ring.linear(a.shape[::-1], lambda cs: cs[0].T, [a])


class NearAPoint(Expansion):
    """A symbol is point + side·h², or side/h² if there is no point."""

    def __init__(self, state: State, symbol: Atom, point: Poly | None, side: int, notice: Notice = unnoticed) -> None:
        super().__init__(state, notice)
        self.symbol = symbol
        self.path = self.ring.exactly({-2: UNIT * side} if point is None else {0: point, 2: UNIT * side})

    def stays(self, letters: Word) -> bool:
        return all(self.symbol not in letter.leaves for letter in letters)

    def moving(self, letters: Word) -> AsymptoticSeries:
        need(letters == (self.symbol,), "a function that has a series")
        return self.path
