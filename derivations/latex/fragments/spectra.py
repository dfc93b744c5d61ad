"""Eigenvalues, singular values, generalised inverses and column spaces."""

from derivations.latex import readers
from derivations.latex.alternatives import Alternative
from derivations.latex.errors import Cause, fault
from derivations.latex.meaning import Meaning
from derivations.latex.names import label_of
from derivations.latex.nodes import Node
from derivations.latex.printer import to_latex
from derivations.latex.shapes import unknowns
from derivations.latex.tokens import spell
from derivations.terms import ONE, Dim, Relation, Term, build
from derivations.terms.rewrite import as_dim
from derivations.terms.spectra import eigenvalue, ginv, singular

_ENDS = {"max": "first", "min": "last"}
_SPACES = {"colspace": r"\mathcal{C}", "nullspace": r"\mathcal{N}"}


@readers.reads("ginv")
def _generalised(m: Meaning, node: Node) -> Term:
    a = m.term(node.args[0])
    if ONE in a.shape or (label_of(node.args[0]) or "").islower():
        raise fault("is this a generalised inverse, or a negative part?", node.start, node.end, Cause.AMBIGUOUS)
    return ginv(a)


def _end(head: Node) -> str | None:
    return _ENDS.get(spell(head.data).strip("\\ "))


@readers.names_function
def _is_spectral(m: Meaning, head: Node) -> bool:
    """λ_max(A) always is. λ_j(A) is not if λ is a column, or λ_j a name, which may multiply a bracket."""
    head = head.args[0] if head.kind == "power" and head.args[1].kind == "number" else head
    if head.kind != "sub" or (letter := label_of(head.args[0])) not in (r"\lambda", r"\sigma"):
        return False
    known = m.scope.table.get(letter or "")
    taken = m.known(label_of(head)) or (known and not known.term.is_scalar) or f"{letter}_{{#}}" in m.scope.table
    return bool(_end(head) or not taken) and not m.known(label_of(head))


def _exceeds(m: Meaning, long: Dim, short: Dim) -> bool:
    """Whether the givens say that one size is at least the other."""
    for op, left, right in m.scope.hypotheses:
        a, b = (as_dim(left), as_dim(right))[:: -1 if op[0] == "<" else 1]
        if op in ("<", "<=", ">", ">=") and a and b and long.minus(short).at_least(a.minus(b)):
            return True
        if op == "=" and left.op == "rank" and b == short and long in left.args[0].shape:
            return True
    return long.at_least(short)


@readers.reads("apply")
def _spectral(m: Meaning, node: Node) -> Term | None:
    head, *args = node.args
    if not _is_spectral(m, head) or len(args) != 1:
        return None
    if head.kind == "power":  # as in σ_j²(X)
        return m.term(head._replace(args=(node._replace(args=(head.args[0], *args)), head.args[1])))
    a, end = m.term(args[0]), _end(head)
    m.scope.notes["spectral"] = (*m.scope.notes.get("spectral", ()), label_of(head))
    if ONE in a.shape and not end:
        raise fault(r"is this a function of the bracket? If not, write \cdot", node.start, node.end, Cause.AMBIGUOUS)
    if label_of(head.args[0]) == r"\lambda":
        m.fit(node, *a.shape, "an eigenvalue needs a square matrix")
        n, wide = a.shape[0], None
    else:
        wide = not _exceeds(m, *a.shape) and _exceeds(m, *a.shape[::-1])
        n = a.shape[not wide]
    position = {"first": build.num(1), "last": build.size(n)}[end] if end else m.position(head.data, node, n)
    if wide is None:
        return m.make(node, eigenvalue, a, position, lenient=True)
    summed = position.op == "index" and position.data[0] in m.bound
    if not (wide or _exceeds(m, *a.shape) or summed or position is build.num(1)):
        raise fault("how many singular values are there? Say which size is the greater", node.start, node.end)
    return m.make(node, singular, a, position, wide, lenient=True)


@readers.reads("sub")
def _not_also_a_factor(m: Meaning, node: Node) -> None:
    if (label := label_of(node)) and label in m.scope.notes.get("spectral", ()):
        message = rf"is `{label}` a function or a factor? Before a bracket, write \cdot after a factor"
        raise fault(message, node.start, node.end, Cause.AMBIGUOUS)


@readers.reads("sub", "norm")
def _spectral_norm(m: Meaning, node: Node) -> Term | None:
    is_bare = node.kind == "norm"
    if not is_bare and (node.args[0].kind != "norm" or spell(node.data) not in ("2", "op")):
        return None
    a = m.term((node if is_bare else node.args[0]).args[0])
    if ONE in a.shape or unknowns(a.shape[1]) or (is_bare and not m.takes(Alternative.SPECTRAL)):
        return None
    return singular(a, build.num(1))


# ---- A space is read as the projection onto it, and only where that means the same


def _is_space(node: Node) -> bool:
    return _is_space(node.args[0]) if node.kind == "group" else node.kind == "call" and node.data[0] in _SPACES


def _names_space(term: Term) -> bool:
    return term.op == "name" and term.data.startswith(tuple(f"{letter}(" for letter in _SPACES.values()))


@readers.reads("call")
def _space(m: Meaning, node: Node) -> Term | None:
    name, inner = node.data[0], node.args[0] if node.args else node
    if name == "dim" and len(node.args) == 1 and _is_space(inner):
        return build.rank(m.term(inner))
    _no_space_inside(m, node)
    if name not in _SPACES or len(node.args) != 1:
        return None
    a = m.term(inner)
    onto = build.mul(a, build.pinv(a))
    if name == "nullspace":
        onto = build.sub(build.eye(a.shape[1]), build.mul(build.pinv(a), a))
    return build.name(f"{_SPACES[name]}({to_latex(a)})", onto)


@readers.reads("add", "neg", "product", "power", "transpose", "inv", "infix", "frac", "sub", "abs", "norm", "matrix")
def _no_space_inside(m: Meaning, node: Node) -> None:
    if any(map(_is_space, node.args)):
        raise fault("a space is read only as a whole side of a relation", node.start, node.end, Cause.UNSUPPORTED)


def _of_spaces(op: str) -> None:
    @readers.relates(op)
    def relate(m: Meaning, left: Term, right: Node, node: Node) -> tuple[Relation, Term] | None:
        spaces = _names_space(left), _is_space(right)
        if not any(spaces):
            return None
        other = m.term(right)
        small, large = (other, left) if op == "supset" else (left, other)
        if op == "perp" and not any(side.random for side in (left, other) if _names_space(side)):
            crossed = m.make(node, build.mul, build.transpose(left), other)
            return build.relation("=", crossed, build.zero(*crossed.shape)), other
        if (op, spaces) == ("in", (False, True)) or (op in ("subset", "supset") and all(spaces)):
            return m.make(node, build.relation, "=", m.make(node, build.mul, large, small), small), other
        if op in ("=", "!=") and all(spaces):
            return m.make(node, build.relation, op, left, other), other
        raise fault("this relation of a space is not read", node.start, node.end, Cause.UNSUPPORTED)


for _op in ("in", "subset", "supset", "perp", "=", "!=", "~", "<", "<=", ">", ">=", "succ", "succeq", "prec", "preceq"):
    _of_spaces(_op)
