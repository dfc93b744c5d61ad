"""Writes out authors' shorthand where its pattern is plain: dotted sums and matrices, and variants of the operators."""

import re
from functools import reduce

from derivations.documents.formulas.atoms import Atom, Atoms, closing, latex, nesting, rewritten, split, walk
from derivations.documents.formulas.symbols import MOMENTS, lone
from derivations.documents.formulas.typography import parse

DOTS = r"\dots"
MATRIX = r"\begin{bmatrix}"


def written_out(atoms: Atoms) -> Atoms:
    rules = (_matrices, _operators, _dotted_lists, _dotted_sum)
    return _group_first(_blocks(rewritten(atoms, lambda run: reduce(lambda done, rule: rule(done), rules, run))))


def _blocks(side: Atoms) -> Atoms:
    """A whole side such as [X_1 X_2] is a row of blocks, and no product."""
    inside = side[1:-1]
    is_row = len(inside) > 1 and all(lone((atom,)) or atom.head in ("1", r"\mathbf{1}") for atom in inside)
    if not is_row or (side[0].head, latex(side[-1:])) != ("[", "]"):
        return side
    return (Atom(MATRIX, side[0].start, side[-1].end, args=(_joined([(atom,) for atom in inside], "&"),)),)


def _joined(parts: list[Atoms], mark: str) -> Atoms:
    return tuple(atom for part in parts for atom in (Atom(mark), *part))[1:]


def _group_first(side: Atoms) -> Atoms:
    """Under a sum of i up to n_t, y_{it} is observation i of group t. Put the group first."""
    ranges = (re.fullmatch(r"\\sum_\{(\w) = 1\}\^\{[nN]_(\w)\}", latex([a])) for a in walk(side) if a.head == r"\sum")
    backwards = {f"{found[1]} {found[2]}" for found in ranges if found}
    return rewritten(side, lambda run: tuple(a._replace(sub=a.sub[::-1]) if latex(a.sub) in backwards else a for a in run)) if backwards else side


def _operators(atoms: Atoms) -> Atoms:
    done = list(atoms)
    for k, atom in enumerate(atoms):
        opens = k + 1 < len(atoms) and nesting(atoms[k + 1]) > 0
        is_mean = atom.head == "E" and opens and not atom.sup
        if is_mean or atom.head in MOMENTS:
            # E_β[...] only says under which parameter; any other subscript may change what is averaged over.
            plain = re.fullmatch(r"(?:(?:\\mathbb\{P\}|P)_\{?)?(?:\\beta|\\theta|\\varepsilon)\}*", latex(atom.sub))
            done[k] = atom._replace(head=MOMENTS[0] if is_mean else atom.head, kind="other", sub=() if plain else atom.sub)
        elif atom.head == "1" and atom.sub:
            done[k] = atom._replace(head=r"\mathbf{1}")
        elif atom.head == r"\sum" and len(atom.sub) == 1 and atom.sup:
            done[k] = atom._replace(sub=(*atom.sub, Atom("="), Atom("1")))
        elif atom.head == r"\frac" and len(atom.args[1]) > 1 and all(latex(part[:1]) in ("d", "d^2") for part in atom.args):
            done[k] = atom._replace(args=tuple(tuple(_partial(a) for a in part) for part in atom.args))
        elif atom.head == "*" and 0 < k < len(atoms) - 1:
            done[k] = atom._replace(head=r"\cdot")
        elif atom.head == "0":
            done[k] = atom._replace(sub=())
        elif atom.kind == "letter" and len(atom.sub) == 3 and atom.sub[1].head == r"\times":
            done[k] = atom._replace(sub=atom.sub[:1] if atom.head == "I" else ())  # a shape, as a reminder
        elif atom.kind == "letter" and re.fullmatch(r"\w , \w", latex(atom.sub)):
            done[k] = atom._replace(sub=atom.sub[::2])
        elif atom.head.startswith(r"\bar") and re.fullmatch(r"(?:(?:[a-z]|\.|\\cdot|\+) )?(?:\.|\\cdot|\+)", latex(atom.sub)):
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
    return tuple(piece for atom in done for piece in (_undotted(atom) if atom.head == MATRIX else (atom,)))


def _vector(entries: list[Atoms]) -> Atom | None:
    """Return v for the entries v_1, v_2, ..., v_n, or ones for 1, ..., 1."""
    shown = [entry for entry in entries if latex(entry) != DOTS]
    if len(shown) in (len(entries), 0, 1) or any(len(entry) != 1 for entry in shown):
        return None
    if all(latex(entry) == "1" for entry in shown):
        return Atom(r"\mathbf{1}")
    places = " ".join(latex(entry[0].sub) for entry in shown)
    alike = len({entry[0]._replace(sub=(), start=0, end=0) for entry in shown}) == 1 and not shown[0][0].sup
    return shown[0][0]._replace(sub=()) if alike and re.fullmatch(r"(?:0 )?1 (?:2 )?(?:3 )?[A-Za-z]|0 [A-Za-z]", places) else None


def _transposed(vector: Atom, bracket: Atom, is_row: bool) -> Atoms | None:
    if bracket.sub or latex(bracket.sup) not in ("", "T"):
        return None
    return (vector._replace(sup=parse("T") if is_row != bool(bracket.sup) else ()),)


def _undotted(matrix: Atom) -> Atoms:
    rows = [split(row, "&") for row in split(matrix.args[0], "\\\\")]
    if len(rows) == 1:
        vector = _vector(rows[0])
        return (vector and _transposed(vector, matrix, is_row=True)) or (matrix,)
    width = len(rows[0])
    rows = [row * width if len(row) == 1 and latex(row[0]) == DOTS else row for row in rows]
    if any(len(row) != width for row in rows):
        return (matrix,)
    columns = [vector for k in range(width) if (vector := _vector([row[k] for row in rows]))]
    if len(columns) < width:
        return (matrix,)
    if width == 1:
        return _transposed(columns[0], matrix, is_row=False) or (matrix,)
    return (matrix._replace(args=(_joined([(column,) for column in columns], "&"),)),)


def _dotted_lists(atoms: Atoms) -> Atoms:
    """(y_1, ..., y_n)ᵀ is y, and so is the list in diag(y_1, ..., y_n)."""
    if not any(atom.head == DOTS for atom in atoms):
        return atoms
    for k, atom in enumerate(atoms):
        if atom.head in ("(", "[") and (end := closing(atoms, k)) and (vector := _vector(split(atoms[k + 1 : end], ","))):
            if k and atoms[k - 1].head == r"\operatorname{diag}":
                return (*atoms[: k + 1], vector, *_dotted_lists(atoms[end:]))
            if latex(atoms[end].sup) == "T" or len(atoms) == end - k + 1:  # a whole side may be either way up
                return (*atoms[:k], vector, *_dotted_lists(atoms[end + 1 :]))
    return atoms


def _dotted_sum(atoms: Atoms) -> Atoms:
    """a_1 + a_2 + ... + a_n is a sum, if its terms differ in nothing but that subscript."""
    terms = split(atoms, "+")
    at = next((k for k, term in enumerate(terms[:-1]) if k and latex(term) == DOTS), None)
    if at is None:
        return atoms
    last = terms[at + 1]
    letters = {atom.head for atom in walk(last)}
    index = next((letter for letter in "ijl" if letter not in letters), None)

    def term(limit: str, value: str) -> Atoms:
        def put(run: Atoms) -> Atoms:
            return tuple(a._replace(sub=tuple(parse(value)[0] if s.head == limit else s for s in a.sub)) for a in run)

        return rewritten(last, put)

    for limit in sorted({s.head for atom in walk(last) for s in atom.sub if s.kind == "letter"}):
        for shown in range(1, min(at, 3) + 1):
            if index and all(latex(terms[at - shown + k]) == latex(term(limit, str(k + 1))) for k in range(shown)):
                total = (*parse(rf"\sum_{{{index}=1}}^{{{limit}}}"), *term(limit, index))
                kept = [*terms[: at - shown], total, *terms[at + 2 :]]
                return _joined(kept, "+")
    return atoms
