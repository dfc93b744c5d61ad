"""Densities, proportionality, divergences, integrals, and an optimum over a random symbol."""

from collections.abc import Sequence

from derivations.latex import readers
from derivations.latex.errors import Cause, fault
from derivations.latex.fragments.second_meanings import logarithm
from derivations.latex.meaning import Meaning
from derivations.latex.names import label_of
from derivations.latex.nodes import Node
from derivations.latex.tokens import spell
from derivations.latex.trees import with_calls
from derivations.terms import Dim, Relation, Term, build, densities, mentions, subterms
from derivations.terms.operators import MOMENTS
from derivations.terms.rewrite import substitute, unfolded, with_args

_DENSITIES = ("density", "implied")

readers.FUNCTIONS["kl"] = densities.kl


@readers.reads("density")
def _density(m: Meaning, node: Node) -> Term:
    return m.make(node, densities.density, *map(m.term, node.args), lenient=True)


def _is_density(m: Meaning, head: Node, points: Sequence[Node]) -> bool:
    """p(...) round bare random symbols is a density, unless p has a meaning other than a size."""
    own = m.scope.table.get("p")
    is_free = head.kind == "symbol" and label_of(head) == "p" and (not own or unfolded(own.term).op in ("size", "num"))
    return is_free and bool(points) and all(a.kind in ("symbol", "sub") and m.term(a).random for a in points)


def _bracketed(node: Node) -> Sequence[Node]:
    while node.kind in ("power", "inv"):
        node = node.args[0]
    return node.args if node.kind == "group" and node.data == "(" else ()


@readers.reads("product")
def _marginals(m: Meaning, node: Node) -> Term | None:
    factors = [child.args[0] if child.kind in ("over", "times") else child for child in node.args]
    heads = [
        head for head, after in zip(factors, node.args[1:], strict=False) if _is_density(m, head, _bracketed(after))
    ]
    return m.term(called) if heads and (called := with_calls(node, heads.__contains__)) != node else None


@readers.reads("apply")
def _implied(m: Meaning, node: Node) -> Term | None:
    head, points, after = node.args[0], node.args[1 : 1 + node.data], node.args[1 + node.data :]
    if not _is_density(m, head, points):
        return None
    conditions = [c for c in map(m.term, after) if c.random]
    return m.make(node, densities.implied, dict(m.scope.laws), [*map(m.term, points)], conditions)


@readers.reads("call")
def _logarithm(m: Meaning, node: Node) -> Term | None:
    if node.data != ("log", 1) or len(node.args) > 1:
        return None
    a = m.term(node.args[0])
    return densities.log_density(a) if a.op in _DENSITIES else logarithm(m, a, node)


def _without_constant(f: Term, variables: Sequence[Term]) -> Term:
    """A density, or its logarithm, without a divisor that is free of the variables."""
    if f.op in ("log_density", "neg"):
        return with_args(f, [_without_constant(f.args[0], variables)])
    if f.op == "implied" and f.args[0].op == "div" and not any(mentions(f.args[0].args[1], v) for v in variables):
        return with_args(f, (f.args[0].args[0], *f.args[1:]))
    return f


def _held_apart(variables: Sequence[Term], sides: Sequence[Term], node: Node) -> list[Term]:
    """The sides, with what else stands in a density held fixed, also where it is defined from a variable."""
    symbols = set(map(densities.selected, variables))
    others = {a for t in subterms(*sides) if t.op == "implied" for a in t.args[1:]}
    tied = [a for a in others if not densities.selected(a) and not symbols.isdisjoint(a.depends)]
    twins = {a: build.sym(a.data, *a.shape) for a in tied if a.op == "name" and not a.indices}
    held = [substitute(side, twins) for side in sides]
    if len(twins) < len(tied) or any(side.depends & a.depends - symbols for side in held for a in tied):
        message = r"this is defined from the variable; give it a conditional law, as in y \mid \beta \sim ..."
        raise fault(message, node.start, node.end, Cause.UNSUPPORTED)
    return held


def _varying(side: Term) -> list[Term]:
    """What stands before the bar in one density of a product, and stands somewhere in all of them."""
    side = unfolded(side)
    factors = [unfolded(f) for f in (side.args if side.op == "mul" else (side,))]
    listed = [densities.points_of(f) for f in factors if f.op in _DENSITIES]
    return list(dict.fromkeys(a for points, _ in listed for a in points if all(a in every for _, every in listed)))


@readers.relates("propto")
def _proportional(m: Meaning, left: Term, right: Node, node: Node) -> tuple[Relation, Term]:
    term, earlier = m.term(right), m.scope.relations[-1:]
    carried = [v for h in earlier if h.op == "propto" and h.right is left for v in h.left.args[1:]]
    variables = carried or _varying(left) or _varying(term)
    if not variables:
        raise fault(
            r"proportional in what? Put a density, such as p(\beta \mid y), on one side",
            node.start,
            node.end,
            Cause.AMBIGUOUS,
        )
    symbols = [densities.selected(v) or v for v in variables]
    sides = (_without_constant(side, symbols) for side in _held_apart(variables, (left, term), node))
    return m.make(node, densities.proportional, *sides, variables, lenient=True), term


def _fixed(m: Meaning, f: Term, variable: Term, node: Node) -> tuple[Term, Term]:
    """The function, with a fixed symbol of the same name in the place of a random variable."""
    if variable.op != "random":
        return f, variable
    if any(t.op in MOMENTS for t in subterms(f)):
        raise fault("a random symbol cannot vary freely in a function that has moments", node.start, node.end)
    [f] = _held_apart([variable], [f], node)
    twin = build.sym(variable.data, *variable.shape)
    return m.make(node, substitute, f, {variable: twin}), twin


@readers.reads("optimum")
def _most_probable(m: Meaning, node: Node) -> Term | None:
    op, low = node.data
    own = m.scope.table.get(spell(low))
    if op not in ("argmin", "argmax") or not own or own.term.op != "random":
        return None
    law = dict(m.scope.laws).get(own.term)
    if law and law.op != "normal":
        raise fault("an optimum over a random symbol is read only if that may be any real", node.start, node.end)
    m.check_data_fixed(f := m.term(node.args[0]), own.term, node)
    f, variable = _fixed(m, _without_constant(f, [own.term]), own.term, node)
    return m.make(node, getattr(build, op), f, variable)


@readers.reads("integral")
def _integral(m: Meaning, node: Node) -> Term:
    low, high = map(spell, node.data)
    space = low.startswith(r"\mathbb{R}") and not high
    if len(node.args) != 2 or not (
        space or (low, high) in (("", ""), (r"-\infty", r"\infty"), (r"-\infty", r"+\infty"))
    ):
        raise fault(r"an integral is read over all values of one symbol", node.start, node.end, Cause.UNSUPPORTED)
    variable = m.term(node.args[1])
    if low:
        height = m.dim(m.parse(node.data[0][2:])) if space and len(node.data[0]) > 2 else Dim(1)
        m.make(node, build.add, variable, build.zero(height), lenient=True)
    law = dict(m.scope.laws).get(variable)
    if (law and law.op != "normal") or any(mentions(side, variable) for h in m.scope.hypotheses for side in h[1:]):
        raise fault(
            "the variable of an integral must be free to take any value", node.start, node.end, Cause.UNSUPPORTED
        )
    f = m.term(node.args[0])
    if not low and not any(t.op in _DENSITIES for t in subterms(f)):
        raise fault(r"say what the integral is over, as in \int_{\mathbb{R}^n}", node.start, node.end, Cause.AMBIGUOUS)
    return m.make(node, densities.integral, *_fixed(m, f, variable, node), lenient=True)
