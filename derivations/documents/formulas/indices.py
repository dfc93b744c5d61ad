"""Gives the indices of a chain one spelling: observation i is ``x_i``, not ``x_n`` or ``x^{(i)}``."""

import re
from collections.abc import Iterable

from derivations.documents.formulas.atoms import Atom, Atoms, latex, rewritten, walk
from derivations.documents.formulas.symbols import INDICES, bound


def counts_by_n(sides: Iterable[Atoms]) -> bool:
    """Whether a page numbers its observations n = 1, …, N."""
    letters = [letter for side in sides for letter in bound(side)]
    return 2 * letters.count("n") > len(letters)


def with_usual_indices(sides: list[Atoms], by_n: bool) -> list[Atoms]:
    sides = [_group_first(rewritten(side, _lowered)) for side in sides]
    taken = {atom.head for side in sides for atom in walk(side)}
    unusual = {letter for side in sides for letter in bound(side) if letter not in INDICES and len(letter) == 1}
    unusual |= {"n"} if by_n else set()
    spare = [letter for letter in "ijl" if letter not in taken]
    names = dict(zip(sorted(unusual, key=lambda letter: (letter != "n", letter)), spare, strict=False))

    def renamed(run: Atoms) -> Atoms:
        return tuple(
            atom._replace(sub=tuple(s._replace(head=names.get(s.head, s.head)) for s in atom.sub)) for atom in run
        )

    return [rewritten(side, renamed) for side in sides] if names else sides


def _lowered(run: Atoms) -> Atoms:
    def lowered(atom: Atom) -> Atom:
        found = re.fullmatch(r"\( [in] \)( T)?", latex(atom.sup)) if atom.kind == "letter" else None
        return atom._replace(sub=(atom.sup[1], *atom.sub), sup=atom.sup[3:]) if found else atom

    return tuple(map(lowered, run))


def _group_first(side: Atoms) -> Atoms:
    """Under a sum of i up to n_t, y_{it} is observation i of group t. Put the group first."""
    sums = (latex([atom]) for atom in walk(side) if atom.head == r"\sum")
    ranges = (re.fullmatch(r"\\sum_\{(\w) = 1\}\^\{[nN]_(\w)\}", text) for text in sums)
    backwards = {f"{found[1]} {found[2]}" for found in ranges if found}

    def turned(run: Atoms) -> Atoms:
        return tuple(atom._replace(sub=atom.sub[::-1]) if latex(atom.sub) in backwards else atom for atom in run)

    return rewritten(side, turned) if backwards else side
