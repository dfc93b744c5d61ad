r"""Which symbols a formula uses. A symbol's key is its spelling without powers, and with # for each index: ``x_#``."""

import re
from functools import lru_cache
from typing import NamedTuple

from derivations.documents.formulas.atoms import Atom, Atoms, closing, latex, nesting, split, walk
from derivations.documents.formulas.typography import parse

INDICES = tuple("ijklt")
MOMENTS = tuple(rf"\operatorname{{{name}}}" for name in ("E", "Var", "Cov"))


def _is_label(sup: Atoms) -> bool:
    """Whether a superscript is part of a name, as in w^*, β^{OLS} or B^{(1)}."""
    return bool(re.fullmatch(r"\*|\\text\{\w+\}|\( \w \)", latex(sup)))


@lru_cache(maxsize=1 << 14)
def key(atom: Atom) -> str:
    letters = [index.head for index in atom.sub]
    is_indexed = bool(letters) and all(letter in INDICES for letter in letters)
    named = latex([atom._replace(sub=() if is_indexed else atom.sub, sup=atom.sup if _is_label(atom.sup) else ())])
    return named + ("_" + "#" * len(letters)) * is_indexed


@lru_cache(maxsize=1024)
def whole(name: str) -> str:
    """Return the key of what this may be an entry of: x for x_i or x_1."""
    return re.sub(r"_(?:#+|[\dnp]|\{\d+\}|\{\w \\cdot\}|\{\\cdot \w\})$", "", name)


def written(name: str) -> str:
    """Return a key as LaTeX, with its indices as i and j."""
    return name.replace("_##", "_{i j}").replace("_#", "_i")


def lone(atoms: Atoms) -> Atom | None:
    """Return the symbol that stands alone here, perhaps squared as in s²."""
    if len(atoms) != 1 or atoms[0].kind not in ("letter", "word") or atoms[0].head == "I":
        return None
    return atoms[0] if latex(atoms[0].sup) in ("", "2") or _is_label(atoms[0].sup) else None


class Head(NamedTuple):
    """What a definition defines: a symbol, and its parameters if it is a function."""

    symbol: Atom
    parameters: tuple[Atom, ...] = ()


def head(atoms: Atoms) -> Head | None:
    symbol = lone(atoms[:1])
    if not symbol or len(atoms) == 1:
        return Head(symbol) if symbol else None
    if atoms[1].head != "(" or closing(atoms, 1) != len(atoms) - 1 or atoms[-1].sup:
        return None
    parameters = [lone(part) for part in split(split(atoms[2:-1], "|", ";")[0], ",")]
    return Head(symbol, tuple(filter(None, parameters))) if all(parameters) else None


def bound(atoms: Atoms) -> list[str]:
    """Return the index of each sum and product."""
    return [atom.sub[0].head for atom in walk(atoms) if atom.head in (r"\sum", r"\prod") and atom.sub]


@lru_cache(maxsize=4096)
def used(atoms: Atoms) -> dict[str, Atom]:
    """Return the symbols by their keys, in order. Bound indices, constants and the names of laws are not symbols."""
    found: dict[str, Atom] = {}
    indices = {*bound(atoms), "i", "j"}

    def visit(run: Atoms) -> None:
        for k, atom in enumerate(run):
            is_symbol = atom.kind in ("letter", "word", "text") and latex([atom._replace(sup=())]) not in indices
            is_law = k and run[k - 1].head == r"\sim" and atom.head in ("N", "t", "F")
            is_power = atom.head == "e" and any(a.head != "T" for a in walk(atom.sup) if a.kind == "letter")
            if is_symbol and not (is_law or is_power or atom.head == "I" or key(atom) == r"\pi"):
                found.setdefault(key(atom), atom)
            else:
                visit(atom.sub)
            for argument in atom.args:
                visit(argument)
            if not _is_label(atom.sup):
                visit(tuple(a for a in atom.sup if a.head != "T" or atom.head in (r"\sum", r"\prod")))

    visit(atoms)
    return found


@lru_cache(maxsize=4096)
def parsed(given: str) -> Atoms:
    """Return the atoms of a given, without the words that only `derivations.latex` knows."""
    return parse(re.sub(r"\\text\{ is random\}|\\operatorname\{Groups\}", "", given))


@lru_cache(maxsize=4096)
def moments(atoms: Atoms) -> tuple[list[Atoms], Atoms]:
    """Return the arguments of E, Var and Cov (without conditions), and what stands outside them all."""
    inside: list[Atoms] = []
    outside: list[Atom] = []
    k = 0
    while k < len(atoms):
        atom = atoms[k]
        end = (
            closing(atoms, k + 1) if atom.head in MOMENTS and k + 1 < len(atoms) and nesting(atoms[k + 1]) > 0 else None
        )
        if end:
            argument = split(atoms[k + 2 : end], "|")[0]
            inside += [*split(argument, ","), *moments(argument)[0]]
        elif atom.head in MOMENTS:
            inside.append(atoms[k + 1 : k + 2])
        for run in atom.args:
            deeper, rest = moments(run)
            inside += deeper
            outside += rest
        outside.append(atom._replace(args=()))
        k = (end or k + (atom.head in MOMENTS)) + 1
    return inside, tuple(outside)


def is_constant(atoms: Atoms) -> bool:
    """Whether this is only numbers, zeros, ones or the identity."""
    return not any(a.kind != "other" and a.head != "I" for a in walk(tuple(a._replace(sub=()) for a in atoms)))


@lru_cache(maxsize=4096)
def called(atoms: Atoms) -> dict[str, Atoms]:
    """Return the symbols that a round bracket follows, each with what is in the bracket."""
    runs = [atoms, *(run for atom in walk(atoms) for run in atom.args)]
    return {
        key(atom): run[k + 2 : closing(run, k + 1)]
        for run in runs
        for k, atom in enumerate(run[:-1])
        if atom.kind != "other"
        and run[k + 1].head == "("
        and not (k and run[k - 1].head == r"\sim")
        and latex(atom.sup) != "T"
    }


@lru_cache(maxsize=4096)
def sizes(atoms: Atoms) -> Atoms:
    """Return what stands where only a size can: as the limit of a sum, or under I or a vector of ones."""
    limits = (a.sup if a.head == r"\sum" else a.sub for a in walk(atoms) if a.head in (r"\sum", "I", r"\mathbf{1}"))
    return tuple(atom for limit in limits for atom in limit)


def free_indices(atoms: Atoms) -> set[str]:
    return {index.head for atom in walk(atoms) if "#" in key(atom) for index in atom.sub} - set(bound(atoms))


def variables(atoms: Atoms) -> set[str]:
    """Return the symbols by which derivatives are taken."""
    below = (
        a.args[1] for a in walk(atoms) if a.head == r"\frac" and a.args[1][:1] and a.args[1][0].head == r"\partial"
    )
    return {name for run in (*below, *(a.sub for a in walk(atoms) if a.head == r"\nabla")) for name in used(run)}


def has_two_fonts(atoms: Atoms) -> bool:
    """Whether one letter is both bold and not, so that it may be two symbols."""
    letters = {(key(atom), atom.bold) for atom in walk(atoms) if atom.kind == "letter"}
    return any((name, False) in letters for name, bold in letters if bold)


def has_derivative(atoms: Atoms) -> bool:
    return any(atom.head in (r"\nabla", r"\partial") for atom in walk(atoms))


def is_plain_moment(atoms: Atoms) -> bool:
    """Whether this is one moment of plain symbols, such as Cov(X, Y)."""
    inside, outside = moments(atoms)
    return len(outside) == 1 and bool(inside) and all(lone(argument) for argument in inside)
