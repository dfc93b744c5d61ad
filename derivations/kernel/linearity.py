"""Taking what is known out of a mean.

A term is a network: scalars and one word, each a chain of letters. The unknown *pieces* of the chains meet the known
letters at *wires*, one for a column and two for a matrix. A mean is a matrix, so up to two wires can be cut:
E[s·xᵀAw] = tr(A E[s·wxᵀ]). Scalars whose wires find no room stay inside.
"""

from collections.abc import Callable, Iterable
from itertools import groupby

from derivations.kernel.algebra import UNIT, Atom, Poly, Word, chain, identity, of, product, trace
from derivations.kernel.dependence import Row, stretches, support
from derivations.kernel.indices import generic, opened, summed
from derivations.terms.dims import ONE

Knows = Callable[[Word], bool]
Chain = list[tuple[bool, Poly]]  # its factors, each with whether it is unknown


def _wires(factors: Chain) -> int:
    return sum(2 - p.shape.count(ONE) for is_unknown, p in factors if is_unknown)


def _cuts(parts: list[Word], knows: Knows, cyclic: bool) -> list[Chain]:
    """Two ways to see a chain: with each run of unknown letters as a piece, and with one piece that spans them all."""
    unknown = [not knows(part) for part in parts]
    if cyclic and any(unknown):  # start just after the longest run of known letters
        turn = max(range(len(parts)), key=lambda k: (unknown[k:] + unknown[:k])[::-1].index(True))
        parts, unknown = parts[turn:] + parts[:turn], unknown[turn:] + unknown[:turn]
    factors = [(flag, chain(part)) for flag, part in zip(unknown, parts, strict=True)]
    if not any(unknown):
        return [factors]
    runs = [(flag, product(p for _, p in run)) for flag, run in groupby(factors, key=lambda factor: factor[0])]
    first, end = unknown.index(True), len(parts) - unknown[::-1].index(True)
    spanned = [*factors[:first], (True, product(p for _, p in factors[first:end])), *factors[end:]]
    return [factors if len(parts) == 2 and all(ONE in p.shape for _, p in factors) else runs, spanned]


def pulled_out(
    term: Poly,
    knows: Knows,
    average: Callable[[Poly], Poly],
    is_whole: Callable[[Row], bool] = lambda row: False,
    taken: Iterable[Atom] = (),
) -> Poly:
    """Apply to one term a linear `average` that treats what it `knows` as constant.

    A row for which `is_whole` holds is one column, and not a matrix beside a unit. New indices avoid those `taken`.
    """
    [((m, w), c)] = term.terms.items()
    outside, inside = [UNIT * c], []
    chains = [next(cut for cut in _cuts(stretches(w, is_whole), knows, False) if _wires(cut) <= 2)]
    for a in sorted(m, key=lambda a: (not _holds_known_chance(a, knows), -sum(v.kind == "index" for v in a.leaves))):
        if knows((a,)):
            outside.append(of(a))
            continue
        cuts = _cuts(stretches(a.data, is_whole), knows, a.kind == "trace") if a.kind in ("word", "trace") else []
        room = 2 - sum(map(_wires, chains))
        if cut := next((cut for cut in cuts if 0 < _wires(cut) <= room), None):
            chains.append(cut)
        else:
            inside.append(of(a))
    pieces = [p for factors in chains for is_unknown, p in factors if is_unknown]
    if not pieces and not inside:
        return term
    e = None
    if len(pieces) == 2:
        first, second = (p if p.shape[1] == ONE else p.T for p in pieces)
        e = generic(second.shape[0], term.leaves.union(taken))
        columns = [average(product([*inside, first * second.T])) * of(e), of(e)]
        values = [v if p.shape[1] == ONE else v.T for v, p in zip(columns, pieces, strict=True)]
    else:
        values = [average(product([*inside, *pieces]))]
        outside += [] if pieces else values
    replacing = iter(values)
    word, *scalars = (product(next(replacing) if flag else p for flag, p in factors) for factors in chains)
    result = product([*outside, *map(trace, scalars), word if w else identity(term.shape[0])])
    return result if e is None else summed(result, e)


def _holds_known_chance(a: Atom, knows: Knows) -> bool:
    return a.kind in ("word", "trace") and any(support(part) and knows(part) for part in stretches(a.data))


def respliced(term: Poly, change: Callable[[Word], Poly | None]) -> Poly | None:
    """The term with the first of its chains changed that `change` takes; None if it takes none."""
    [((m, w), c)] = term.terms.items()
    if w and (word := change(w)) is not None:
        return Poly({(m, ()): c}) * word
    for k, a in enumerate(m):
        if (changed := change(a.data if a.kind in ("word", "trace") else (a,))) is not None:
            return trace(changed) * Poly({(m[:k] + m[k + 1 :], w): c}, term.shape)
    return None


def spliced(word: Word, place: int, value: Poly, skipped: int) -> Poly:
    """A word with a value put in at a place, instead of so many letters."""
    before, after = word[:place], word[place + skipped :]
    return product([*([chain(before)] if before else []), value, *([chain(after)] if after else [])])


def unsummed(term: Poly, knows: Knows, taken: Iterable[Atom] = ()) -> tuple[Poly, Atom] | None:
    """A body and an index over which it sums to the term, if a sum or a diagonal in the term is unknown."""
    indices: list[Atom] = []

    def change(word: Word) -> Poly | None:
        for k, letter in enumerate(word):
            if letter.kind in ("diag", "sum") and not knows((letter,)):
                body, e = opened(letter.T if letter.flipped else letter, term.leaves.union(taken))
                indices.append(e)
                body = of(e) * body * of(e.T) if letter.kind == "diag" else body.T if letter.flipped else body
                return spliced(word, k, body, 1)
        return None

    body = respliced(term, change)
    return None if body is None else (body, indices[0])
