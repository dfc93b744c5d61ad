"""Functions that act entry by entry, such as sign, max and tanh; softmax; and smooth functions."""

from collections.abc import Callable

from derivations.latex import readers, trees
from derivations.latex.errors import Cause, fault
from derivations.latex.givens import Givens
from derivations.latex.meaning import Meaning, by_entries
from derivations.latex.names import label_of
from derivations.latex.nodes import Node
from derivations.latex.statements import Chain
from derivations.latex.tokens import spell
from derivations.terms import Term, build
from derivations.terms.pointwise import function_symbol, greater, lesser, sign, smooth
from derivations.terms.rewrite import fresh_index


def _sigmoid(a: Term) -> Term:
    return build.div(build.num(1), build.add(build.num(1), build.exp(build.neg(a))))


def _cosh(a: Term) -> Term:
    return build.div(build.add(build.exp(a), build.exp(build.neg(a))), build.num(2))


def _sinh(a: Term) -> Term:
    return build.div(build.sub(build.exp(a), build.exp(build.neg(a))), build.num(2))


def _softmax(a: Term) -> Term:
    i = fresh_index(build.index("j", build.column_height(a, "softmax")), a)
    weight = build.exp(build.entry(a, i))
    return build.div(build.vector(i, weight), build.sum(i, weight))


readers.FUNCTIONS |= {
    "exp": lambda a: by_entries(build.exp, a),
    "cosh": _cosh,
    "sinh": _sinh,
    "tanh": lambda a: by_entries(lambda t: build.div(_sinh(t), _cosh(t)), a),
    "sign": lambda a: by_entries(sign, a),
    "max": lambda a, b, *more: by_entries(greater, a, b, *more),
    "min": lambda a, b, *more: by_entries(lesser, a, b, *more),
}


_UNLESS_DEFINED: dict[str, Callable[[Term], Term]] = {
    r"\text{softmax}": _softmax,
    r"\text{sigmoid}": lambda a: by_entries(_sigmoid, a),
}


@readers.reads("apply")
def _activation(m: Meaning, node: Node) -> Term | None:
    label = trees.key(node.args[0])
    if label not in _UNLESS_DEFINED or m.known(label) or len(node.args) != 2:
        return None
    return m.make(node, _UNLESS_DEFINED[label], m.term(node.args[1]), lenient=True)


@readers.reads("sub")
def _positive_part(m: Meaning, node: Node) -> Term | None:
    if node.args[0].kind != "group" or spell(node.data) != "+":
        return None
    return m.make(node, by_entries, greater, m.term(node.args[0]), build.num(0), lenient=True)


def _derivative_of(m: Meaning, head: Node) -> tuple[str, int] | None:
    """The smooth function that a node names, and the number of primes on it."""
    order = 0
    while head.kind == "transpose" and head.data == "'":
        head, order = head.args[0], order + 1
    label = label_of(head)
    return (label, order) if label and label in m.scope.notes.get("smooth", ()) else None


@readers.names_function
def _is_smooth(m: Meaning, head: Node) -> bool:
    return _derivative_of(m, head) is not None


@readers.reads("apply", "symbol")
def _applied(m: Meaning, node: Node) -> Term | None:
    found = _derivative_of(m, node.args[0] if node.kind == "apply" else node)
    if found is None:
        return None
    if len(node.args) != 2:
        raise fault(f"`{found[0]}` is a function of one number", node.start, node.end)
    return m.make(node, smooth, function_symbol(found[0]), m.term(node.args[1]), found[1], lenient=True)


@readers.states
def _is_smooth_function(g: Givens, chain: Chain) -> bool:
    name, declared = chain.sides[0], g.scope.notes.get("smooth", ())
    if "is smooth" not in chain.qualifiers:
        if chain.operators != (":=",) and any(
            letter in declared for side in chain.sides for letter in trees.letters(side)
        ):
            message = "does this hold at one point, or at all? Define a name by the function, and constrain that"
            raise fault(message, name.start, chain.sides[-1].end, Cause.AMBIGUOUS)
        return False
    label = label_of(name)
    reals = all((side.kind, side.data, side.args) == ("set", "real", ()) for side in chain.sides[1:])
    if label is None or chain.operators != (":", "to") or not reals or g.known(label):
        raise fault(
            r"a smooth function is a new letter, from \mathbb{R} to \mathbb{R}", name.start, chain.sides[-1].end
        )
    symbol = function_symbol(label)
    g.declare(symbol.data, symbol.shape)
    g.scope.notes["smooth"] = (*declared, label)
    return True
