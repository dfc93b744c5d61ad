"""A formula as TeX sees it: a list of atoms with their scripts. Fonts, sizes and labels are gone.

This is typography, not grammar. It gives each symbol one spelling, so that the page's symbols can be compared;
what a formula means is for `derivations.latex` to say.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple


class Atom(NamedTuple):
    """`kind` is letter (a symbol, with its accents), word (a name such as SSE), text (prose), gap, or other."""

    head: str
    start: int = 0
    end: int = 0
    kind: str = "other"
    args: tuple[Atoms, ...] = ()
    sub: Atoms = ()
    sup: Atoms = ()
    bold: bool = False  # or in any other font


Atoms = tuple[Atom, ...]


def latex(atoms: Sequence[Atom]) -> str:
    """Write atoms in their one spelling, with a space between each two."""
    return " ".join([_written(atom) for atom in atoms if atom.kind != "gap"]) if atoms else ""


@lru_cache(maxsize=1 << 14)
def _written(atom: Atom) -> str:
    if atom.head.startswith(r"\begin"):
        text = f"{atom.head} {latex(atom.args[0])} {atom.head.replace('begin', 'end', 1)}"
    elif atom.kind in ("word", "text"):
        text = rf"\text{{{atom.head}}}"
    else:
        text = atom.head + "".join(f"{{{latex(arg)}}}" for arg in atom.args)
    for mark, script in (("_", atom.sub), ("^", atom.sup)):
        if script:
            inner = latex(script)
            text += mark + (inner if len(inner) == 1 else f"{{{inner}}}")
    return text


def walk(atoms: Sequence[Atom]) -> Iterator[Atom]:
    """Yield every atom, those in arguments and scripts too."""
    for atom in atoms:
        yield atom
        for inner in (*atom.args, atom.sub, atom.sup):
            yield from walk(inner)


def rewritten(atoms: Atoms, rule: Callable[[Atoms], Atoms]) -> Atoms:
    """Apply a rule to every list of atoms, from the inside out."""

    def inside(atom: Atom) -> Atom:
        if not (atom.args or atom.sub or atom.sup):
            return atom
        args = tuple(rewritten(arg, rule) for arg in atom.args)
        return atom._replace(args=args, sub=rewritten(atom.sub, rule), sup=rewritten(atom.sup, rule))

    return rule(tuple(map(inside, atoms))) if atoms else atoms


def nesting(atom: Atom) -> int:
    """Return 1 for an opening bracket, -1 for a closing one, and 0 otherwise."""
    return (atom.head in ("(", "[", r"\{", r"\langle")) - (atom.head in (")", "]", r"\}", r"\rangle"))


def closing(atoms: Sequence[Atom], start: int) -> int | None:
    """Return the position of the bracket that closes the one at `start`."""
    depth = 0
    for k in range(start, len(atoms)):
        depth += nesting(atoms[k])
        if depth <= 0:
            return k if k > start else None
    return None


def split(atoms: Atoms, *heads: str) -> list[Atoms]:
    """Cut at each of these marks that is outside all brackets."""
    parts, depth, start = [], 0, 0
    for k, atom in enumerate(atoms):
        depth += nesting(atom)
        if not depth and atom.head in heads:
            parts.append(atoms[start:k])
            start = k + 1
    return [*parts, atoms[start:]]


def joined(parts: Sequence[Atoms], mark: str) -> Atoms:
    return tuple(atom for part in parts for atom in (Atom(mark), *part))[1:]
