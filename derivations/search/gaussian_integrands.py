"""Reading a polynomial as a sum of Gaussian bells: polynomials times exponentials of quadratics in one column."""

from fractions import Fraction

from derivations.kernel.algebra import Atom, Key, Number, Poly, of, total
from derivations.search import logarithms
from derivations.search.attempt import ProofAttempt
from derivations.search.quadratics import quadratic
from derivations.search.reciprocals import fraction, over
from derivations.terms import SCALAR

Bell = tuple[Poly, Poly, Poly, Poly]  # f, A, b and c, for f exp(c + bᵀx − xᵀAx/2)


def bells(w: ProofAttempt, p: Poly, x: Atom) -> list[Bell] | None:
    def is_bell(a: Atom | None) -> bool:
        return bool(a and a.kind == "exp" and x in a.leaves)

    top, below = fraction(w, p)
    groups: dict[tuple[Atom, ...], dict[Key, Number]] = {}
    for (m, word), k in top.terms.items():
        groups.setdefault(tuple(filter(is_bell, m)), {})[tuple(a for a in m if not is_bell(a)), word] = k
    shared = [-d.atom.data[0] for d in below if d.atom and is_bell(d.atom)]
    found = []
    for exponentials, terms in groups.items():
        if not (form := quadratic(w, total([*(a.data[0] for a in exponentials), *shared], SCALAR), x)):
            return None
        a, b, c = form[0] * -2, form[1] * 2, form[2]
        logarithms.exp(w, c + b.T * of(x) - of(x.T) * a * of(x) * Fraction(1, 2))
        found.append((Poly(terms, p.shape) * over([d for d in below if not is_bell(d.atom)]), a, b, c))
    return found
