"""The independent sources of randomness behind a polynomial, once some symbols are held fixed."""

from __future__ import annotations

from derivations.kernel.algebra import FUNCTIONS, Atom, Key, Number, Poly, atom, is_pointwise, of, total
from derivations.kernel.indices import generic, substitute
from derivations.kernel.moments import NOT_POLYNOMIAL, MomentLaw, degree, mean_over, paired, randoms
from derivations.kernel.state import State, leaf, need
from derivations.terms import ONE, SCALAR, Term, subterms
from derivations.terms.conditioning import conditions_of
from derivations.terms.gaussian_networks import settled


def held_in(state: State) -> frozenset[Term]:
    """What facts about laws are conditional on: the symbols with no law, and those that the goal holds fixed."""
    context, left = state.goal.context, state.goal.relation.left
    lawless = [t for t in subterms(*context.symbols, *state.goal.terms) if t.op == "random" and t not in context.laws]
    return settled(context.laws, [*lawless, *(conditions_of(left) if left.op == "given" else ())])


class Sources:
    """A normal symbol whose mean is random is written as that mean plus a source of its own."""

    def __init__(self, state: State, held: frozenset[Term] | None = None) -> None:
        need(state.almost_surely, "facts that hold almost surely")
        self.state, self.held = state, held_in(state) if held is None else held
        self.normal: dict[Atom, MomentLaw] = {}
        self.other: set[Atom] = set()
        self._fixed = frozenset(map(leaf, self.held))

    def moving(self, p: Poly) -> frozenset[Atom]:
        """The random symbols in p that are not held."""
        return frozenset(randoms(p)) - self._fixed

    def expanded(self, p: Poly) -> Poly:
        """The polynomial in sources, which are entered in `normal` and `other`."""
        for symbol, law in reversed([*self.state.goal.context.laws.items()]):
            if (z := leaf(symbol)) not in self.moving(p):
                continue
            if law.op != "normal":
                need(law.depends <= self.held, "a law whose parameters are fixed")
                self.other.add(z)
                continue
            need(law.args[1].depends <= self.held, "a fixed covariance")
            centre, spread = map(self.state.value, law.args)
            if not law.depends <= self.held:
                own = atom("random", (f"#{symbol.data}",), z.shape)
                p, z, centre = substitute(p, {z: centre + of(own)}), own, centre * 0
            self.normal[z] = MomentLaw(True, centre, spread)
        return p

    def polynomial(self, p: Poly, most: int) -> Poly:
        """The same, if it is a polynomial of at most this degree in normal sources."""
        p = self.expanded(p)
        need(self.moving(p) <= self.normal.keys(), "normal variables")
        need(degree(p, self.moving(p)) <= most, f"a polynomial of degree at most {most} in them")
        return p

    def mean(self, p: Poly) -> Poly:
        """Of a polynomial in normal sources."""
        for z in sorted(self.moving(p)):
            p = mean_over(p, z, self.normal[z], self.state.rewriter.spend)
        return self.state.rewriter.reduce(p)

    def variance(self, p: Poly) -> Poly:
        centre = self.mean(p)
        return self.mean(p * p.T) - centre * centre.T

    def at_mean(self, p: Poly) -> Poly:
        return substitute(p, {z: self.normal[z].mean for z in self.moving(p)})

    def gradients_product(self, f: Poly, g: Poly, apart: bool = False) -> Poly:
        """Σ ∇fᵀ Σ ∇g over the sources that both use; with `apart`, g is taken at an independent copy of them."""
        copies = {z: atom("copy", z.data, z.shape) for z in sorted(self.moving(f) & self.moving(g))}
        need(copies.keys() <= self.normal.keys(), "the shared variables to be normal")
        both = f * substitute(g, {z: of(copy) for z, copy in copies.items()})
        result = total((paired(both, z, copy, self.normal[z].covariance) for z, copy in copies.items()), SCALAR)
        return result if apart else substitute(result, {copy: of(z) for z, copy in copies.items()})

    def need_independent(self, f: Poly, g: Poly) -> None:
        """Polynomials whose gradients are always uncorrelated are functions of independent normal projections."""
        f, g = self.expanded(f), self.expanded(g)
        known = self.other.union(self.normal)
        need(self.moving(f) <= known or self.moving(g) <= known, "one side to have known laws")
        if self.moving(f) & self.moving(g):
            for first in (any_entry(p, g.leaves | f.leaves) for p in self._ingredients(f)):
                for second in (any_entry(p, first.leaves | g.leaves) for p in self._ingredients(g)):
                    need(self.state.is_zero(self.gradients_product(first, second, True)), "uncorrelated gradients")

    def _ingredients(self, p: Poly) -> list[Poly]:
        """Polynomials in the sources, of which p is a function."""
        variables = self.moving(p)
        groups: dict[tuple[Atom, ...], dict[Key, Number]] = {}
        for (m, w), c in p.terms.items():
            hard = tuple(a for a in m if degree(of(a), variables) >= NOT_POLYNOMIAL)
            groups.setdefault(hard, {})[tuple(a for a in m if a not in hard), w] = c
        inner = sorted({a for hard in groups for a in hard})
        need(all(a.kind in FUNCTIONS and is_pointwise(a.kind) for a in inner), "functions of polynomials")
        return [Poly(terms, p.shape) for terms in groups.values()] + [
            found for a in inner for arg in a.data for found in self._ingredients(arg)
        ]


def any_entry(p: Poly, taken: frozenset[Atom]) -> Poly:
    for _ in range(2):
        p = (p if p.shape[0] == ONE else of(generic(p.shape[0], taken | p.leaves).T) * p).T
    return p
