"""Means over the independent draws of a sample.

A term that uses rows e₁, ..., eₘ has a mean M(π) when just the rows in each block of a partition π coincide: each
block is one draw, and is averaged by itself. With δ(σ) = 1 if at least the rows in each block of σ coincide, Möbius
inversion on partitions gives  E = Σ_σ δ(σ) Σ_{π ≤ σ} μ(π, σ) M(π).
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import product as choices
from math import factorial, prod

from derivations.kernel.algebra import Atom, Poly, RuleError, Word, chain, of, product, selector, total
from derivations.kernel.dependence import Knowledge, mean_atom, relabelled, row_of, stretches, support, support_of
from derivations.kernel.indices import generic
from derivations.kernel.linearity import Knows, pulled_out, respliced, spliced
from derivations.terms.dims import ONE, ZERO, Dim

MAX_ROWS = 4
Sample = Collection[Atom]


def first_draw(n: Dim) -> Atom:
    e = selector(ZERO, ONE, n).atom
    if e is None:
        raise RuleError("a sample of one has no rows")
    return e


def is_polynomial(term: Poly, sample: Sample, known: Knowledge) -> bool:
    """Whether each unknown function in the term is one of a single draw."""
    [(m, w)] = term.terms
    letters = [*w, *(letter for a in m for letter in (a.data if a.kind in ("word", "trace") else (a,)))]
    functions = [(a,) for a in letters if a.kind != "random" and not known.has_stretch((a,))]
    rows = [{e for z, e in support(f) if z in sample} for f in functions]
    return all(None not in used and len(used) <= 1 for used in rows)


def by_rows(term: Poly, sample: Sample, knows: Knows, taken: Iterable[Atom] = ()) -> tuple[Poly, Atom] | None:
    """Write X as Σ eeᵀX, where an unknown symbol of the sample stands whole. Return the body and the index."""
    indices: list[Atom] = []

    def change(word: Word) -> Poly | None:
        place = 0
        for part in stretches(word):
            row = row_of(part)
            if row and row[0] in sample and row[1] is None and row[0].shape[0] != ONE and not knows(part):
                indices.append(e := generic(row[0].shape[0], term.leaves.union(taken)))
                return spliced(word, place + part[0].flipped, chain((e, e.T)), 0)
            place += len(part)
        return None

    body = respliced(term, change)
    return None if body is None else (body, indices[0])


def over_draw(p: Poly, sample: Sample, hidden: Sample, e: Atom, average: Callable[[Poly], Poly]) -> Poly:
    """Average over row e of the `hidden` symbols of a sample, with all else held fixed."""

    def knows(letters: Word) -> bool:
        return not any(z in hidden and row == e for z, row in support(letters))

    def alone(core: Poly) -> Poly:
        if any(z not in sample or row != e for z, row in support_of(core)):
            raise RuleError("a draw is tangled with something else that is random")
        return average(core)

    terms = (Poly({key: c}, p.shape) for key, c in p.terms.items())
    return total((pulled_out(t, knows, alone, lambda row: row[0] in sample, e.leaves) for t in terms), p.shape)


def _partitions(rows: Sequence[Atom]) -> Iterator[list[list[Atom]]]:
    """Each block keeps the order of the rows."""
    if not rows:
        yield []
        return
    for blocks in _partitions(rows[:-1]):
        yield [*blocks, [rows[-1]]]
        for k, block in enumerate(blocks):
            yield [*blocks[:k], [*block, rows[-1]], *blocks[k + 1 :]]


def over_sample(term: Poly, sample: Sample, known: Knowledge, reduce: Callable[[Poly], Poly]) -> Poly:
    """The mean over a sample, given those of its symbols and rows that are known, with all else held fixed."""
    unknown = {e for z, e in known.lacks(term) if z in sample}
    listed = {e for z, e in known.rows if z in sample and e}
    rows = [*sorted(listed), *sorted(filter(None, unknown - listed))]
    if None in unknown or len(rows) > MAX_ROWS:
        raise RuleError("this is no polynomial in a few draws")
    means: dict[tuple[tuple[Atom, ...], ...], Poly] = {}

    def mean(blocks: list[list[Atom]]) -> Poly:
        key = tuple(sorted(map(tuple, blocks)))
        if key not in means:
            p = term
            for e, *others in key:
                for other in others:
                    p = relabelled(p, sample, other, e)
            for block in key:
                p = reduce(one_draw(p, block))
            means[key] = p
        return means[key]

    def one_draw(p: Poly, block: tuple[Atom, ...]) -> Poly:
        e = block[0]
        seen = [z for z in sample if any(known.has_row((z, row)) for row in block)]

        def average(core: Poly) -> Poly:
            if seen:
                return mean_atom(core, [of(e.T) * of(z) for z in seen])
            return mean_atom(relabelled(core, sample, e, first_draw(e.shape[0])), ())

        return over_draw(p, sample, [z for z in sample if z not in seen], e, average)

    parts = []
    for coarse in _partitions(rows):
        delta = reduce(product(of(e.T) * of(other) for e, *others in coarse for other in others))
        for finer in choices(*map(_partitions, coarse)) if delta else ():
            mu = prod((-1) ** (len(split) - 1) * factorial(len(split) - 1) for split in finer)
            parts.append(delta * mean([block for split in finer for block in split]) * mu)
    return total(parts, term.shape)
