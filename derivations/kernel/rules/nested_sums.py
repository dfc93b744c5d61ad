"""Sums inside products, and inside other sums."""

from collections.abc import Sequence

from derivations.kernel.algebra import Atom, Poly, of, product, trace
from derivations.kernel.indices import is_generic, opened, summed
from derivations.kernel.rewriting import Rewriter
from derivations.kernel.state import State, need, rule
from derivations.kernel.tables import simplifies


@simplifies("word", "trace")
def _into_a_sum(rewriter: Rewriter, a: Atom) -> Poly | None:
    """A scalar that holds a sum of matrices is the sum of the scalars."""
    for k, letter in enumerate(a.data):
        if letter.kind == "sum":
            body, e = opened(letter.T if letter.flipped else letter, a.leaves)
            around = product([*map(of, a.data[:k]), body.T if letter.flipped else body, *map(of, a.data[k + 1 :])])
            return summed(rewriter.reduce(trace(around)), e)
    return None


def summed_in_turn(p: Poly, indices: Sequence[Poly]) -> Poly:
    for e in (index.atom for index in indices):
        need(e and is_generic(e) and all(leaf.kind != "member" for leaf in p.leaves), "generic indices")
        assert e is not None
        p = summed(p, e, swap=False)
    return p


@rule
def exchange_sums(state: State, p: Poly, first: Sequence[Poly], second: Sequence[Poly]) -> Poly:
    """⊢ a sum over several indices is the same in any order."""
    need(set(first) == set(second) and len(first) == len(set(first)) == len(second), "the same indices")
    return state.learn("=", summed_in_turn(p, first) - summed_in_turn(p, second))
