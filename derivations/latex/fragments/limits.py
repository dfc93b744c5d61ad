"""Limits: in probability and in law as n grows, and as a symbol tends to a point."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.latex import readers
from derivations.latex.errors import Cause, fault
from derivations.latex.fragments.conditioning import sample_size
from derivations.latex.givens import Givens
from derivations.latex.names import label_of
from derivations.latex.nodes import Node
from derivations.latex.statements import Chain, chains
from derivations.terms import Dim, Relation, Term, build, limits, subterms
from derivations.terms.limits import GROWING

if TYPE_CHECKING:
    from derivations.latex.meaning import Meaning


def _make_sequence(g: Givens, symbol: Term, node: Node) -> None:
    g.randomise(symbol, node)
    known: tuple[Term, ...] = g.scope.facts.get("sequences", ())  # type: ignore[assignment]
    g.scope.facts["sequences"] = tuple(dict.fromkeys((*known, symbol)))


@readers.states
def _sequence(g: Givens, chain: Chain) -> bool:
    if chain.operators != ("is a random sequence",):
        return False
    [node] = chain.sides
    sample_size(g, node)
    symbol = g.term(node)
    if symbol.op not in ("sym", "random") or symbol in dict(g.scope.laws):
        raise fault("only a symbol with no law can be made a random sequence", node.start, node.end)
    _make_sequence(g, symbol, node)
    return True


def _growing(m: Meaning, a: Term, node: Node) -> Term:
    """A term whose limit is taken. In a given, what looks like an estimate or a sequence is one."""
    sample_size(m, node)
    leaves = [t for t in subterms(a) if t.op in ("sym", "random") and GROWING not in t.shape[0].names]
    seeming = [t for t in leaves if t.op == "sym" and t.data.endswith((f"_{GROWING}", f"_{{{GROWING}}}"))]
    seeming += [t for t in leaves if t.op == "sym" and t.data.startswith((r"\hat", r"\tilde", r"\bar"))] * (
        not a.random
    )
    if isinstance(m, Givens):
        drawn = {symbol for sample in m.scope.facts.get("samples", ()) for symbol in sample}  # type: ignore[attr-defined]
        for symbol in [*seeming, *(t for t in leaves if t in a.depends and t not in {*dict(m.scope.laws), *drawn})]:
            _make_sequence(m, symbol, node)
    elif seeming:
        message = rf"say what `{seeming[0].data}` is, as in `{seeming[0].data} \text{{ is a random sequence}}`"
        raise fault(message, node.start, node.end, Cause.NOT_RANDOM)
    if not (a.random or any(t.op in ("size", "random") or GROWING in t.shape[0].names for t in subterms(a))):
        raise fault("nothing here changes with n", node.start, node.end, Cause.NOT_RANDOM)
    return a


@readers.relates("to p")
def _in_probability(m: Meaning, left: Term, right: Node, node: Node) -> tuple[Relation, Term]:
    a, c = _growing(m, left, node), m.term(right)
    if right.kind == "law":
        raise fault(r"convergence to a law is written \xrightarrow{d}", node.start, node.end, Cause.AMBIGUOUS)
    m.make(node, build.relation, "=", a, c)
    if c.random:
        return Relation("=", m.make(node, limits.plim, build.sub(a, c)), build.zero(*a.shape)), c
    return Relation("=", m.make(node, limits.plim, a), c), c


@readers.relates("to d")
def _in_law(m: Meaning, left: Term, right: Node, node: Node) -> tuple[Relation, Term]:
    if right.kind == "law":
        relation, law = m.relate("~", _growing(m, left, node), right, node)
        is_scaled = left.op == "mul" and not left.args[0].random and _has_n(left.args[0])
        if _has_n(law) and not is_scaled:  # as in x̄ → N(μ, σ²/n), which is meant as an approximation
            message = r"a limit cannot depend on n: scale the left side, as in \sqrt{n}(a - c)"
            raise fault(message, right.start, right.end, Cause.AMBIGUOUS)
        return relation._replace(left=m.make(node, limits.dlim, relation.left)), law
    c, laws = m.term(right), dict(m.scope.laws)
    if not c.random:
        return _in_probability(m, left, right, node)
    if c not in laws or laws[c].random:
        raise fault("write the limiting law itself, as in N(0, V)", right.start, right.end, Cause.UNSUPPORTED)
    return m.make(node, build.relation, "~", m.make(node, limits.dlim, _growing(m, left, node)), laws[c]), c


@readers.relates("to")
def _plainly(m: Meaning, left: Term, right: Node, node: Node) -> tuple[Relation, Term] | None:
    if left.random and right.kind != "law":
        raise fault(r"say how this converges, as in \xrightarrow{p}", node.start, node.end, Cause.AMBIGUOUS)
    if right.kind in ("set", "infinity") or not any(GROWING in dim.names for t in subterms(left) for dim in _sizes(t)):
        return None
    if right.kind != "law" and _has_other_scalars(left):
        return None  # it might be any of them that moves
    return (_in_law if right.kind == "law" else _in_probability)(m, left, right, node)


def _has_n(term: Term) -> bool:
    return any(t.op == "size" and GROWING in t.data.names for t in subterms(term))


def _sizes(t: Term) -> tuple[Dim, ...]:
    return (t.data,) if t.op == "size" else t.shape


def _has_other_scalars(a: Term) -> bool:
    return any(t.op == "sym" and t.is_scalar and t.data != r"\sigma" for t in subterms(a))


def _destination(m: Meaning, node: Node, note: str) -> tuple[Term | None, int]:
    """The point, or None for infinity, and the side from which it is approached."""
    if node.kind == "infinity" or (node.kind == "neg" and node.args[0].kind == "infinity"):
        return None, 1 if node.kind == "infinity" else -1
    side = {"pinv": 1, "ginv": -1}.get(node.kind, 0)
    point = m.term(node.args[0] if side else node)
    if not point.is_scalar:
        m.make(node, build.scalar, point, "the point of a limit", lenient=True)
    return point, side or {"above": 1, "below": -1}.get(note, 0)


@readers.reads("limit")
def _limit(m: Meaning, node: Node) -> Term:
    kind, low = node.data
    stated = chains(low, m.scope.grammar) if low else []
    if len(stated) > 1 or any(chain.operators != ("to",) for chain in stated) or (kind == "lim" and not stated):
        raise fault(r"say what moves, as in \lim_{t \to 0}", node.start, node.end, Cause.UNSUPPORTED)
    if not stated or (label_of(stated[0].sides[0]) == GROWING and stated[0].sides[1].kind == "infinity"):
        sample_size(m, node)
        a = _growing(m, m.term(node.args[0]), node)
        if kind == "lim" and a.random:
            raise fault(r"say how this converges, as in \operatorname{plim}", node.start, node.end, Cause.AMBIGUOUS)
        return m.make(node, limits.plim, a)
    if kind == "plim":
        raise fault("a limit in probability is read only as n grows", node.start, node.end, Cause.UNSUPPORTED)
    moving, goal = stated[0].sides
    variable, (point, side) = m.term(moving), _destination(m, goal, getattr(stated[0].marks[0], "note", ""))
    if variable.op == "power" and variable.args[1] is build.num(2) and point in (None, build.num(0)):
        variable, side = variable.args[0], 1  # σ², which is the square of a positive symbol
    m.make(moving, build.scalar, variable, "the variable of a limit", lenient=True)
    if not side and any(h.op in (">", ">=") and (h.left, h.right) == (variable, point) for h in m.scope.hypotheses):
        side = 1
    return m.make(node, limits.lim, m.term(node.args[0]), variable, point, side)
