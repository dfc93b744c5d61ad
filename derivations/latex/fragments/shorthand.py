"""Customary shorthand: the mean of a product, a logarithm to a base, and an optimum over several scalars."""

from derivations.latex import readers
from derivations.latex.alternatives import Alternative
from derivations.latex.errors import fault
from derivations.latex.meaning import Meaning
from derivations.latex.nodes import Node
from derivations.latex.revisions import replacing
from derivations.latex.scope import Definition
from derivations.latex.shape_conventions import label_of
from derivations.latex.tokens import Token, split
from derivations.latex.trees import key, rewritten
from derivations.terms import ONE, SCALAR, Dim, Relation, Term, build, mentions
from derivations.terms.rewrite import unfolded


@readers.reads("accent")
def _mean_of_product(m: Meaning, node: Node) -> Term | None:
    """A bar over xy is the mean of the x_i y_i."""
    if node.data != r"\bar":
        return None
    letter = next(letter for letter in "ijlmr" if not m.is_index(letter))

    def indexed(part: Node) -> Node:
        if part.kind != "symbol" or part.data[0] in m.scope.sizes:
            return part
        label = part.data[0]
        is_constant = m.lookup(label, part).is_scalar if m.known(label) else label[0] == "\\" or label in "abc"
        return (
            part if is_constant else Node("sub", (part,), part.start, part.end, (Token(letter, part.start, part.end),))
        )

    i = build.index(letter, m.unknown(node, "index"))
    with m.binding_index(i):
        body = m.term(rewritten(node.args[0], indexed))
    if body.indices != {i}:
        raise fault("say which mean this is, with a sum", node.start, node.end)
    return build.name(rf"\overline{{{key(node.args[0])}}}", build.div(build.sum(i, body), build.size(i.data[1])))


@readers.reads("sub")
def _column_of_design(m: Meaning, node: Node) -> Term | None:
    """Rows are counted by i, so x_j may be a column."""
    is_row = label_of(node) in ("x_j", "x_k", "x_1", "x_2") and {"X", "x_{#}"} <= m.scope.modelled
    if not is_row or "x_i" in m.scope.uses or not m.takes(Alternative.COLUMN):
        return None
    design = m.lookup("X", node)
    return m.make(node, build.column, design, m.position(node.data, node, design.shape[1]), lenient=True)


@readers.reads("scripted")
def _logarithm(m: Meaning, node: Node) -> Term | None:
    call, (low, high) = node.args[0], node.data
    if call.kind != "call" or call.data != ("log", 1) or not low or high:
        return None
    base = m.parse(low)
    return (
        m.term(call)
        if label_of(base) == "e"
        else build.div(m.term(call), m.make(node, build.log, m.term(base), lenient=True))
    )


@readers.reads("optimum")
def _over_several(m: Meaning, node: Node) -> Term | None:
    """The letters under it are the entries of one column."""
    op, low = node.data
    pieces = split(low[1:-1] if low and (low[0].text, low[-1].text) == ("(", ")") else low, ",")
    if len(pieces) < 2 or op not in ("argmin", "argmax") or not all(pieces):
        return None
    if any(token.text in (":", "=", "<", ">", "<=", ">=", "in") for token in low):
        return None
    labels = [label_of(m.parse(piece)) or "" for piece in pieces]
    if not all(labels) or len(set(labels)) < len(labels):
        raise fault("an optimum is over symbols, each named once", low[0].start, low[-1].end)
    column = build.sym(", ".join(labels), len(labels))
    entries = [build.name(label, build.entry(column, build.num(k))) for k, label in enumerate(labels, 1)]
    olds = {label: m.lookup(label, node) for label in labels if m.known(label)}
    m.scope.table |= {label: Definition(new) for label, new in zip(labels, entries, strict=True) if label not in olds}
    f = m.term(node.args[0])
    for label, new in zip(labels, entries, strict=True):
        if (old := olds.get(label)) is None:
            del m.scope.table[label]
            continue
        whole = unfolded(old).args[0] if unfolded(old).op == "entry" else old
        stated = [side for h in m.scope.hypotheses for side in h[1:]]
        if old.shape != SCALAR or whole.op != "sym" or any(mentions(side, whole) for side in stated):
            raise fault("an optimum over several symbols is read for scalars that are free", low[0].start, low[-1].end)
        m.check_data_fixed(f, whole, node)
        f = m.evaluated(node, replacing(old, new)(f), {}) if whole is not old else m.evaluated(node, f, {old: new})
    if any(mentions(f, unfolded(old).args[0]) for old in olds.values() if unfolded(old).op == "entry"):
        raise fault("write the criterion in these letters alone", node.start, node.end)
    return m.make(node, build.argmin if op == "argmin" else build.argmax, f, column)


@readers.relates("=")
def _with_a_tuple(m: Meaning, left: Term, right: Node, node: Node) -> tuple[Relation, Term] | None:
    """Beside such an optimum, (a, b) lists the entries of a column."""
    if "optimum" != right.kind and not (left.op in ("argmin", "argmax") and right.kind == "matrix"):
        return None
    term = m.term(right)
    sides = [
        build.block([[cell] for cell in t.args]) if t.op == "block" and t.shape == (ONE, Dim(len(t.args))) else t
        for t in (left, term)
    ]
    if sides[0].shape != sides[1].shape or left.shape == term.shape:
        return m.make(node, build.relation, "=", left, term), term
    return Relation("=", *sides), sides[1]
