"""Writes out authors' shorthand where its pattern is plain: variants of the operators, blocks and dots."""

import re
from functools import reduce

from derivations.documents.formulas.atoms import Atom, Atoms, closing, joined, latex, nesting, rewritten
from derivations.documents.formulas.dots import MATRIX, dotted_lists, dotted_sum, undotted
from derivations.documents.formulas.symbols import MOMENTS, lone


def written_out(atoms: Atoms) -> Atoms:
    rules = (_matrices, _bias, _operators, dotted_lists, dotted_sum)
    return _blocks(rewritten(atoms, lambda run: reduce(lambda done, rule: rule(done), rules, run)))


def _blocks(side: Atoms) -> Atoms:
    """A whole side such as [X_1 X_2] is a row of blocks, and no product."""
    inside = side[1:-1]
    is_row = len(inside) > 1 and all(lone((atom,)) or atom.head in ("1", r"\mathbf{1}") for atom in inside)
    if not is_row or (side[0].head, latex(side[-1:])) != ("[", "]"):
        return side
    return (Atom(MATRIX, side[0].start, side[-1].end, args=(joined([(atom,) for atom in inside], "&"),)),)


def _bias(atoms: Atoms) -> Atoms:
    """The bias of θ̂ is E(θ̂) − θ."""
    for k, atom in enumerate(atoms[:-3]):
        estimated = re.fullmatch(r"\\hat\{(.+)\}", atoms[k + 2].head) if atom.head == r"\operatorname{Bias}" else None
        if estimated and closing(atoms, k + 1) == k + 3 and not re.fullmatch(r"[\dijk]", latex(atoms[k + 2].sub)):
            mean = (Atom(MOMENTS[0]), Atom("("), atoms[k + 2], Atom(")"))
            bias = (
                Atom("("),
                *mean,
                Atom("-"),
                Atom(estimated[1], kind="letter"),
                Atom(")", sup=atom.sup or atoms[k + 3].sup),
            )
            return (*atoms[:k], *bias, *_bias(atoms[k + 4 :]))
    return atoms


def _operators(atoms: Atoms) -> Atoms:
    done = list(atoms)
    for k, atom in enumerate(atoms):
        opens = k + 1 < len(atoms) and nesting(atoms[k + 1]) > 0
        is_mean = atom.head == "E" and not atom.sup and (opens or latex(atoms[k + 1 : k + 2]) == r"\|")
        if is_mean or atom.head in MOMENTS:
            # E_β[...] only says under which parameter; any other subscript may change what is averaged over.
            plain = re.fullmatch(r"(?:(?:\\mathbb\{P\}|P)_\{?)?(?:\\beta|\\theta|\\varepsilon)\}*", latex(atom.sub))
            done[k] = atom._replace(
                head=MOMENTS[0] if is_mean else atom.head, kind="other", sub=() if plain else atom.sub
            )
        elif atom.head == "1" and atom.sub:
            done[k] = atom._replace(head=r"\mathbf{1}")
        elif atom.head == r"\sum" and len(atom.sub) == 1 and atom.sup:
            done[k] = atom._replace(sub=(*atom.sub, Atom("="), Atom("1")))
        elif (
            atom.head == r"\frac"
            and len(atom.args[1]) > 1
            and all(latex(part[:1]) in ("d", "d^2") for part in atom.args)
        ):
            done[k] = atom._replace(args=tuple(tuple(_partial(a) for a in part) for part in atom.args))
        elif atom.head == "*" and 0 < k < len(atoms) - 1:
            done[k] = atom._replace(head=r"\cdot")
        elif atom.head == "0":
            done[k] = atom._replace(sub=())
        elif atom.kind == "letter" and len(atom.sub) == 3 and atom.sub[1].head == r"\times":
            done[k] = atom._replace(sub=atom.sub[:1] if atom.head == "I" else ())  # a shape, as a reminder
        elif atom.kind == "letter" and re.fullmatch(r"\w , \w", latex(atom.sub)):
            done[k] = atom._replace(sub=atom.sub[::2])
        elif atom.head.startswith(r"\bar") and re.fullmatch(
            r"(?:(?:[a-z]|\.|\\cdot|\+) )?(?:\.|\\cdot|\+)", latex(atom.sub)
        ):
            done[k] = atom._replace(sub=tuple(index for index in atom.sub if index.kind == "letter"))
    return tuple(done)


def _partial(atom: Atom) -> Atom:
    return atom._replace(head=r"\partial", kind="other") if atom.head == "d" and not atom.sub else atom


def _matrices(atoms: Atoms) -> Atoms:
    """Take the brackets off a matrix, which has its own, and name one whose dots only list a vector."""
    done: list[Atom] = []
    for atom in atoms:
        if nesting(atom) < 0 and len(done) > 1 and done[-1].head == MATRIX and nesting(done[-2]) > 0:
            is_argument = len(done) > 2 and done[-3].head.startswith(r"\operatorname")
            if not done[-1].sup and not is_argument:
                done[-2:] = [done[-1]._replace(start=done[-2].start, end=atom.end, sup=atom.sup, sub=atom.sub)]
                continue
        done.append(atom)
    return tuple(piece for atom in done for piece in (undotted(atom) if atom.head == MATRIX else (atom,)))
