"""Dotted sums, lists and matrices, written out where their pattern is plain."""

import re

from derivations.documents.formulas.atoms import Atom, Atoms, closing, joined, latex, rewritten, split, walk
from derivations.documents.formulas.typography import parse

DOTS = r"\dots"
MATRIX = r"\begin{bmatrix}"


def _put(atoms: Atoms, old: str, new: str) -> Atoms:
    """Change a letter wherever it stands in a subscript."""

    def change(run: Atoms) -> Atoms:
        return tuple(a._replace(sub=tuple(parse(new)[0] if s.head == old else s for s in a.sub)) for a in run)

    return rewritten(atoms, change)


def _general(first: list[Atoms], last: Atoms) -> tuple[Atoms, Atom] | None:
    """If these are terms 1, 2, … and n of one pattern, return its term i, and a closing bracket with the range of i."""
    letters = {atom.head for atom in walk(last)}
    index = next((letter for letter in "ijl" if letter not in letters), None)
    for limit in (
        sorted({s.head for atom in walk(last) for s in atom.sub if s.kind == "letter"}) if index and first else ()
    ):
        if index and all(latex(term) == latex(_put(last, limit, str(k))) for k, term in enumerate(first, 1)):
            return _put(last, limit, index), parse(f")_{{{index}=1}}^{{{limit}}}")[0]
    return None


def _vector(entries: list[Atoms], plain: bool = True) -> Atoms | None:
    """Return the column of these entries, if they are dotted. With `plain`, v_1, …, v_n is simply v."""
    shown = [entry for entry in entries if latex(entry) != DOTS]
    if len(shown) in (len(entries), 0, 1) or not all(shown):
        return None
    if all(latex(entry) == "1" for entry in shown):
        return (Atom(r"\mathbf{1}"),)
    places = " ".join(latex(entry[0].sub) for entry in shown if len(entry) == 1)
    alike = len({latex([atom._replace(sub=()) for atom in entry]) for entry in shown}) == 1 and not shown[0][0].sup
    if plain and alike and re.fullmatch(r"(?:0 )?1 (?:2 )?(?:3 )?[A-Za-z]|0 [A-Za-z]", places):
        return (shown[0][0]._replace(sub=()),)
    found = _general(shown[:-1], shown[-1])
    return (Atom("("), *found[0], found[1]) if found else None


def _turned(vector: Atoms) -> Atoms:
    transpose = parse("T")
    return (vector[0]._replace(sup=transpose),) if len(vector) == 1 else (Atom("("), *vector, Atom(")", sup=transpose))


def undotted(matrix: Atom) -> Atoms:
    """Name a matrix whose dots only list a vector, some columns or a diagonal."""
    rows = [split(row, "&") for row in split(matrix.args[0], "\\\\")]
    width, is_turned = len(rows[0]), latex(matrix.sup) == "T"
    rows = [row * width if len(row) == 1 and latex(row[0]) == DOTS else row for row in rows]
    if any(len(row) != width for row in rows) or matrix.sub:
        return (matrix,)
    if 1 in (width, len(rows)):
        vector = _vector([entry for row in rows for entry in row]) if is_turned or not matrix.sup else None
        return (_turned(vector) if (len(rows) == 1) != is_turned else vector) if vector else (matrix,)
    beside = {latex(entry) for j, row in enumerate(rows) for k, entry in enumerate(row) if j != k}
    if width == len(rows) and beside <= {"0", "", DOTS}:
        diagonal = _vector([row[k] for k, row in enumerate(rows)], plain=False)
        return (
            (Atom(r"\operatorname{diag}"), Atom("("), *diagonal, Atom(")", sup=matrix.sup)) if diagonal else (matrix,)
        )
    columns = [column for k in range(width) if (column := _vector([row[k] for row in rows]))]
    return (matrix._replace(args=(joined(columns, "&"),)),) if len(columns) == width else (matrix,)


def dotted_lists(atoms: Atoms) -> Atoms:
    """(y_1, …, y_n)ᵀ is y, and the list in diag(y_1, …, y_n) is a vector too."""
    for k, atom in enumerate(atoms) if any(atom.head == DOTS for atom in atoms) else ():
        end = closing(atoms, k) if atom.head in ("(", "[") else None
        is_diagonal = k > 0 and atoms[k - 1].head == r"\operatorname{diag}"
        if end and (vector := _vector(split(atoms[k + 1 : end], ","), plain=not is_diagonal)):
            if is_diagonal:
                return (*atoms[: k + 1], *vector, *dotted_lists(atoms[end:]))
            if latex(atoms[end].sup) == "T" or len(atoms) == end - k + 1:  # a whole side may be either way up
                return (*atoms[:k], *vector, *dotted_lists(atoms[end + 1 :]))
    return atoms


def dotted_sum(atoms: Atoms) -> Atoms:
    """a_1 + a_2 + … + a_n is a sum, if its terms differ in nothing but that subscript."""
    terms = split(atoms, "+")
    at = next((k for k, term in enumerate(terms[:-1]) if k and latex(term) == DOTS), 0)
    for shown in range(1, min(at, 3) + 1):
        if found := _general(terms[at - shown : at], terms[at + 1]):
            total = (found[1]._replace(head=r"\sum"), *found[0])
            return joined([*terms[: at - shown], total, *terms[at + 2 :]], "+")
    return atoms
