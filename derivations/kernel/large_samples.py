"""Terms as series in h = 1/√n, as a sample grows.

For draws wᵢ, the mean of g(wᵢ) is E g + h·Z(g) exactly, where the *fluctuation* Z(g) is linear in g. By the central
limit theorem all fluctuations are bounded, and tend jointly to normals with the covariances of the g. A given limit
supplies a series too. All else is arithmetic of series, which covers Slutsky's theorem and the delta method.
"""

from collections.abc import Callable
from functools import reduce
from math import floor
from operator import mul

from derivations.kernel.algebra import (
    BINDING,
    FUNCTIONS,
    UNIT,
    Atom,
    Poly,
    Word,
    atom,
    chain,
    flip,
    function,
    identity,
    of,
    product,
)
from derivations.kernel.asymptotic_series import AsymptoticSeries
from derivations.kernel.dependence import relabelled, row_of, stretches, support, support_of
from derivations.kernel.draws import first_draw, over_draw
from derivations.kernel.expansion import Expansion, Notice, unnoticed
from derivations.kernel.expectation import Expectation
from derivations.kernel.indices import generic, is_unit
from derivations.kernel.linearity import spliced, unsummed
from derivations.kernel.rewriting import find
from derivations.kernel.state import State, leaf, need, selectors
from derivations.terms import SCALAR, Context, Dim, Term, build, subterms
from derivations.terms.dims import factors
from derivations.terms.limits import GROWING, N
from derivations.terms.rewrite import unfolded


def given_limits(context: Context) -> list[tuple[Term, Term]]:
    """Each term whose limit is given, with its limiting law or value. Laws come first, since they say more."""
    sides = [(unfolded(a), b) for h in context.hypotheses if h.op in ("=", "~") for a, b in (h[1:], h[:0:-1])]
    found = [(a, b) for a, b in sides if a.op in ("plim", "dlim") and not (a.indices or b.indices or b.random)]
    plain = [(a, b) for a, b in found if not any(t.op in ("plim", "dlim") for t in subterms(a.args[0], b))]
    return [(a.args[0], b) for a, b in sorted(plain, key=lambda pair: pair[0].op)]


class LargeSample(Expansion):
    """n is 1/h². A fluctuation is a `copy` letter that holds E g; a given law is one that holds a number."""

    def __init__(self, state: State, notice: Notice = unnoticed) -> None:
        super().__init__(state, notice)
        context, self.expect = state.goal.context, Expectation(state)
        self.drawn = {z for z in self.expect.drawn if z.shape[0] == N}
        self.drawn.update([leaf(symbol) for symbol, law in context.laws.items() if self._is_iid(law)])
        self.tending: dict[Atom, tuple[Term, Term]] = {}  # the letter for each term that has a given limiting law
        self._solved: dict[Word, Callable[[], AsymptoticSeries]] = {}
        for k, (term, limit) in enumerate(given_limits(context)):
            self._take(k, term, limit)

    def grows(self, *dims: Dim) -> bool:
        return any(GROWING in dim.names for dim in dims)

    def special(self, t: Term) -> AsymptoticSeries | None:
        """A power of n that is no power of h is o(h^k) for the k below it. A given limit may have no rate, so what
        cancels in a sum must do so before it is expanded."""
        if t.op == "power" and t.args[0] is build.size(N) and t.args[1].op == "num" and t.args[1].data.denominator > 2:
            return self.ring.tending(Poly({})).shifted(floor(-2 * t.args[1].data))
        if t.op == "add" and self._solved and t in self.state.values and not self.grows(*t.shape):
            whole, parts = self.state.value(t), map(self.state.value, t.args)
            return self.of_poly(whole) if len(whole.terms) < sum(len(p.terms) for p in parts) else None
        return None

    def _is_iid(self, law: Term) -> bool:
        if law.op == "each" and law.shape[0] == N and not (law.random or law.args[1].indices):
            return all(self.is_constant(self.state.value(arg)) for arg in law.args[1].args)
        if law.shape[0] != N or law.random or law.op not in ("normal", "bernoulli"):
            return False
        reduce, e = self.state.rewriter.reduce, of(generic(N))
        centre, *spread = map(self.state.value, law.args)
        entries = [reduce(e.T * centre), *(reduce(e.T * s * e) for s in spread)]
        is_diagonal = all(self.state.is_zero(s - entries[1] * identity(N)) for s in spread)
        return is_diagonal and all(map(self.is_constant, entries))

    def stays(self, letters: Word) -> bool:
        a, row = letters[0], row_of(letters)
        if row and row[1] and self.grows(row[0].shape[0]):
            return row[0] in self.drawn
        if letters[1:]:
            parts = stretches(letters) if len(letters) > 2 else list(zip(letters))
            return all(map(self.stays, parts))
        if self.grows(*a.shape) or a.kind in ("groups", "counts", "chosen"):
            return False
        if a.kind == "size":
            return GROWING not in factors(a.data[0])
        if a.kind == "random":
            law = self.state.goal.context.laws.get(self.expect.lawful.get(a.T if a.flipped else a))  # type: ignore[arg-type]
            parameters = map(self.state.value, law.args if law else ())
            return self.expect.sequences.isdisjoint((a, a.T)) and all(map(self.is_constant, parameters))
        if a.kind in ("word", "trace"):
            return self.stays(a.data)
        if a.kind in BINDING:
            return not self.grows(a.data[1].shape[0]) and self.is_constant(a.data[0])
        if a.kind in FUNCTIONS:
            return all(not self.grows(*p.shape) and self.is_constant(p) for p in a.data)
        return a.kind in ("sym", "pi", "ones", "index", "slice", "positions", "copy")

    def is_steady(self, p: Poly) -> bool:
        """Whether p involves neither n nor an outcome, but through the letters of limiting laws."""
        return self.is_constant(p) and not support_of(p)

    # ---- Given limits

    def _take(self, number: int, term: Term, limit: Term) -> None:
        """A given limit of a stack of blocks is one of each block."""
        is_law = any(h.right is limit and h.op == "~" for h in self.state.goal.context.hypotheses)
        parameters = [self.state.value(t) for t in (limit.args if is_law else (limit,))]
        if not all(map(self.is_steady, parameters)):
            return
        if is_law:
            self.tending[z := atom("copy", (number,), term.shape)] = term, limit
        series = self._terms.setdefault(term, self.ring.tending(of(z) if is_law else parameters[0]))
        stacks = [t for t in subterms(term) if t.op == "block" and t.data == 1 and t.shape == term.shape and t.random]
        for e in selectors([cell.shape[0] for cell in stacks[-1].args]) if stacks else [identity(term.shape[0])]:
            self._solve(self.state.rewriter.reduce(e.T * self.state.value(term)), self.ring.exactly({0: e.T}) * series)

    def _solve(self, p: Poly, series: AsymptoticSeries) -> None:
        """Solve for the one product in p whose series is not known."""
        open_terms = []
        for (m, w), c in p.terms.items():
            carriers = [part for part in (w, *zip(m)) if support(part) and not self._has_series(part)]
            open_terms += [(m, w, c, part) for part in carriers]
        if len(open_terms) == 1:
            [(m, w, c, part)] = open_terms
            rest = p - Poly({(m, w): c}, p.shape)
            scale = Poly({(m if part is w else tuple(a for a in m if a != part[0]), ()): c})

            def solved() -> AsymptoticSeries:
                gap = self.ring.linear(p.shape, lambda cs: cs[0] - cs[1], [series, self.of_poly(rest)])
                return self.ring.function("inv", self.of_poly(scale)) * gap

            if not support_of(scale) and (part is w or p.shape == SCALAR):
                self._solved[part[0].data if part[0].kind == "word" else part] = solved

    def _has_series(self, letters: Word) -> bool:
        word = letters[0].data if letters[0].kind == "word" else letters
        is_solved = word in self._solved or flip(word) in self._solved
        return is_solved or all(z in self.drawn for z, _ in support(word))

    def of_word(self, word: Word) -> AsymptoticSeries:
        for part, solved in self._solved.items():
            for turned in dict.fromkeys((part, flip(part))):
                if (k := find(word, turned)) >= 0:
                    if part not in self._segments:
                        self._segments[part] = solved()
                    middle = self._segments[part] if turned == part else self.transposed(self._segments[part])
                    before, after = ([self.of_word(w)] if w else [] for w in (word[:k], word[k + len(part) :]))
                    return reduce(mul, [*before, middle, *after])
        return super().of_word(word)

    # ---- Sums over the draws

    def moving(self, letters: Word) -> AsymptoticSeries:
        a, p = letters[0], product(map(of, letters))
        if a.kind == "size":
            need(a.data[0] == GROWING, "a plain size")
            return self.ring.exactly({-2: UNIT})
        found = unsummed(p, lambda part: not (part[0].kind in BINDING and self.grows(part[0].data[1].shape[0])))
        joints = [k for k in range(1, len(letters)) if not (is_unit(letters[k]) or is_unit(letters[k - 1].T))]
        if not found and joints:
            e = generic(letters[joints[0]].shape[0], p.leaves)
            found = spliced(letters, joints[0], chain((e, e.T)), 0), e
        need(found and found[1].shape[0] == N, "a sum over the draws")
        assert found is not None
        body, e = self.of_poly(found[0]), found[1]

        def average(k: int) -> Poly:
            shaken = self._over(body[k - 1], e, lambda core: self.mean(core) + self._fluctuation(core))
            return self._over(body[k], e, self.mean) + shaken - self._over(body[k - 1], e, self.mean)

        return AsymptoticSeries(self.ring, p.shape, body.low, average).shifted(-2)

    def _over(self, p: Poly, e: Atom, average: Callable[[Poly], Poly]) -> Poly:
        def of_first(core: Poly) -> Poly:
            core = relabelled(core, self.drawn, e, first_draw(N))
            need(e not in core.leaves, "a summand that depends on its index only through its draw")
            return average(core)

        result = over_draw(p, self.drawn, self.drawn, e, of_first)
        need(e not in result.leaves, "a summand that depends on its index only through its draw")
        return result

    def mean(self, core: Poly) -> Poly:
        self.ring.notice("mean", mean := self.expect(core))
        return self.state.rewriter.reduce(mean)

    def _fluctuation(self, core: Poly) -> Poly:
        mean = function("mean", core).atom
        assert mean is not None
        upright = mean.T if mean.flipped else mean
        z = atom("copy", (upright,), upright.shape, upright.T == upright)
        return of(z.T if mean.flipped else z)
