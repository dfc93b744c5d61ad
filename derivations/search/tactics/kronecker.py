"""Inverses, determinants, ranks, roots and signs of a Kronecker product come from those of its factors."""

from collections.abc import Iterator
from functools import reduce

from derivations.kernel.algebra import Atom, Poly, function, total
from derivations.kernel.rules import equations, functions
from derivations.kernel.rules import kronecker as rules
from derivations.kernel.rules.kronecker import factors, kron
from derivations.search import determinants, inverses, logarithms, roots, signs
from derivations.search.attempt import ProofAttempt
from derivations.search.polynomials import atoms_in, coefficients, divide, eye_like, is_square, word_poly
from derivations.search.reciprocals import fraction, over
from derivations.search.tables import inverts, normalises, prepares, writes
from derivations.search.term_writer import TermWriter
from derivations.terms import SCALAR, Shape, Term, kronecker


def _cut(word: Poly, shapes: tuple[Shape, Shape]) -> tuple[Poly, Poly] | None:
    if word.constant is not None:
        return (eye_like(Poly({}, shapes[0])), eye_like(Poly({}, shapes[1]))) if shapes[0][0] == shapes[0][1] else None
    parts = factors(word)
    halves = ((kron(*parts[:k]), kron(*parts[k:])) for k in range(1, len(parts)))
    return next(((a, b) for a, b in halves if (a.shape, b.shape) == shapes), None)


def factorised(w: ProofAttempt, p: Poly) -> tuple[Poly, Poly] | None:
    """A and B with P = A ⊗ B. There are such if the table of the coefficients of pairs of words has rank 1."""
    if not any(a.kind == "kron" for _, word in p.terms for a in word):
        return None
    top, below = fraction(w, p)
    table = {word_poly(word, p.shape): c for word, c in coefficients(top).items()}
    for parts in (factors(word) for word in table):
        for k in range(1, len(parts)):
            shapes = kron(*parts[:k]).shape, kron(*parts[k:]).shape
            cuts = {cut: c for word, c in table.items() if (cut := _cut(word, shapes))}
            (first, second), pivot = next(iter(cuts.items()))
            a = total((c * left for (left, right), c in cuts.items() if right == second), shapes[0])
            b = total((c * right for (left, right), c in cuts.items() if left == first), shapes[1])
            for x, y in ((divide(a, pivot), b), (a, divide(b, pivot))):
                if x is not None and y is not None and w.vanishes(p - kron(x, y := y * over(below))):
                    return x, y
    return None


@inverts
def _by_factors(w: ProofAttempt, r: Poly, depth: int) -> Iterator[Poly]:
    if (pair := factorised(w, r)) and is_square(pair[0]):
        w.attempt(rules.kron_invertible, r, *pair)
        first, second = (inverses.inverse(w, p, depth) for p in pair)
        if first is not None and second is not None:
            yield kron(first, second)


@prepares("kron")
def _signs(w: ProofAttempt, t: Term) -> None:
    a, b = map(w.lower, t.args)
    for strict in (True, False) if is_square(a) and is_square(b) and SCALAR not in (a.shape, b.shape) else ():
        if signs.show(w, a, strict, 1) and signs.show(w, b, strict, 1):
            w.give(w.attempt(rules.kron_positive, w.lower(t), a, b))
            return


@prepares("hadamard")
def _schur(w: ProofAttempt, t: Term) -> None:
    if w.state.goal.relation.op not in ("=", "~", "perp") and all(arg in w.state.goal.number for arg in t.args):
        a, b = map(w.lower, t.args)
        if all(signs.show(w, p, True, 2) or signs.show(w, p, False, 2) for p in (a, b)):
            w.give(w.attempt(rules.schur_product, w.lower(t), a, b))


@normalises("det", "rank", "sqrt", "inv")
def _of_factors(w: ProofAttempt, a: Atom) -> None:
    a = a.T if a.flipped else a
    p = a.data[0]
    if not w.is_live(a) or not (pair := factorised(w, w.reduce(p))):
        return
    z = None
    if a.kind == "det" and is_square(pair[0]):
        for part in pair:
            determinants.det(w, part)
        z = w.attempt(rules.kron_determinant, p, *pair)
        for power in atoms_in(z) if z else ():
            logarithms.repeated_product(w, power) if power.kind == "power" else None
    elif a.kind == "sqrt" and all(signs.show(w, part) for part in pair):
        halves = [roots.root(w, part) for part in pair]
        if all(signs.show(w, half) for half in halves) and w.applies(rules.kron_positive, kron(*halves), *halves):
            z = w.attempt(functions.root, p, kron(*halves))
    elif a.kind in ("rank", "inv"):
        inverse = kron(*(inverses.pseudoinverse(w, part) for part in pair))
        z = w.attempt(equations.rank, p, inverse) if a.kind == "rank" else w.attempt(rules.kron_pseudoinverse, p, *pair)
    if z is not None:
        w.equations.eliminate(z, a)


@prepares("kron")
def _ranks(w: ProofAttempt, t: Term) -> None:
    """The pseudoinverse of a product is found before the general search makes a letter of it."""
    if asking := [part for part in w.state.goal.terms if part.op in ("pinv", "rank") and part.args[0] is t]:
        for kind in ("inv" if part.op == "pinv" else part.op for part in asking):
            if a := function(kind, w.lower(t)).atom:
                _of_factors(w, a)


@writes("kron", "vec", "unvec")
def _written(writer: TermWriter, a: Atom) -> Term:
    if a.kind == "unvec":
        return kronecker.unvec(writer.term(a.data[0]), *a.shape)
    return (
        reduce(kronecker.kron, map(writer.term, a.data)) if a.kind == "kron" else kronecker.vec(writer.term(a.data[0]))
    )
