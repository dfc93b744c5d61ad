"""Laws that are built from those which the kernel knows, as the log-normal is from the normal.

A symbol that is given such a law becomes a name for a function of hidden draws. A claim of one is read as a claim of
the law of the draw.
"""

from collections.abc import Callable
from typing import NamedTuple

from derivations.latex import readers
from derivations.latex.alternatives import Alternative
from derivations.latex.errors import Cause, fault
from derivations.latex.fragments.laws import enter
from derivations.latex.givens import Givens
from derivations.latex.meaning import Meaning
from derivations.latex.nodes import Node, head_of
from derivations.latex.shape_conventions import label_of
from derivations.latex.statements import Chain
from derivations.latex.tokens import spell
from derivations.terms import Relation, Term, build, laws
from derivations.terms.build import add, div, mul, sub
from derivations.terms.rewrite import unfolded, with_args

Draw = Callable[[Term], Term]
_ZERO, _ONE = build.num(0), build.num(1)


class _Image(NamedTuple):
    """A law as that of `forward(w, a, b)`, where w has the law `source(a, b)`."""

    source: Callable[[Term, Term], Term]
    forward: Callable[[Term, Term, Term], Term]
    backward: Callable[[Term, Term, Term], Term]


def _reciprocal(x: Term, *_: Term) -> Term:
    return unfolded(x).args[0] if unfolded(x).op == "inv" else build.inv(x)


def _stretched(w: Term, a: Term, b: Term) -> Term:
    return w if (a, b) == (_ZERO, _ONE) else add(a, mul(sub(b, a), w))


def _shrunk(x: Term, a: Term, b: Term) -> Term:
    """The root leaves it undefined unless a < b."""
    return x if (a, b) == (_ZERO, _ONE) else div(sub(x, a), build.power(build.sqrt(sub(b, a)), build.num(2)))


_IMAGES = {
    "uniform": _Image(lambda a, b: laws.beta(_ONE, _ONE), _stretched, _shrunk),
    "lognormal": _Image(build.normal, lambda w, a, b: build.exp(w), lambda x, a, b: build.log(x)),
    "invgamma": _Image(laws.gamma, _reciprocal, _reciprocal),
}
_SPELLINGS = {"ig": "invgamma", "inversegamma": "invgamma", "ln": "lognormal", "geom": "geometric", "geo": "geometric"}
_SPELLINGS |= dict.fromkeys(("nb", "negbinomial", "negativebinomial"), "negbin")
_OTHER_PARAMETERS = {"lognormal": r"\sigma", "laplace": r"\lambda"}  # a deviation, and a rate
_COUNTS = dict.fromkeys((*_IMAGES, "laplace", "negbin"), 2) | {"geometric": 1}


def _kind(side: Node) -> str | None:
    if side.kind != "law":
        return None
    word = side.data[0].lstrip("?").lower()
    kind = _SPELLINGS.get(word, word)
    return kind if _COUNTS.get(kind) == side.data[1] == len(side.args) else None


def _failures(draw: Draw, successes: Term, chance: Term) -> Term:
    """Those before so many successes: a Poisson count whose mean has a Gamma law."""
    return draw(laws.poisson(draw(laws.gamma(successes, div(chance, sub(_ONE, chance))))))


def _variable(g: Givens, kind: str, draw: Draw, parameters: list[Term]) -> Term:
    a, b = parameters[0], parameters[-1]
    if kind == "geometric":
        return _failures(draw, _ONE, a) if g.takes(Alternative.FAILURES) else add(_failures(draw, _ONE, a), _ONE)
    if kind == "negbin":
        g.scope.unsure = "the negative binomial law was taken to count failures, and books differ on that"
        return _failures(draw, a, b)
    if kind == "laplace":
        return add(a, sub(*(draw(laws.gamma(_ONE, build.inv(b))) for _ in range(2))))
    if kind == "uniform" and not (a.random or b.random):
        g.assume(Relation("<", a, b))
    return _IMAGES[kind].forward(draw(_IMAGES[kind].source(a, b)), a, b)


@readers.states
def _given(g: Givens, chain: Chain) -> bool:
    name, side = chain.sides[0], chain.sides[-1]
    if chain.operators not in (("~",), ("iid",)) or not (kind := _kind(side)):
        return False
    name = name.args[0] if name.kind == "call" and name.data[0] == "itself" else name
    head, family = head_of(name), chain.operators == ("iid",)
    is_indexed = name.kind == "sub" and g.could_index(spell(name.data))
    if head is None or g.known(head) or head in g.scope.sizes or family != is_indexed or chain.conditions:
        raise fault("this law is read for a new symbol, or new iid draws", name.start, side.end, Cause.UNSUPPORTED)
    i = g.index(spell(name.data), name) if family else None

    def draw(law: Term) -> Term:
        if i is not None:
            law = g.stacked(law, i, side) if law.op == "normal" else laws.each(i, law)
        hidden = g.label(name.args[0] if family else name) + "'" * len(g.scope.laws)
        symbol = g.declare(rf"\vec{{{hidden}}}", law.shape, "random")
        enter(g, symbol, law, side)
        return symbol if i is None else build.entry(symbol, i)

    parameters = [g.make(arg, build.scalar, g.term(arg), "a parameter of this law", lenient=True) for arg in side.args]
    if any(parameter.indices - {i} for parameter in parameters):
        raise fault("this law is not read here", name.start, side.end, Cause.UNSUPPORTED)
    if label_of(side.args[-1]) == _OTHER_PARAMETERS.get(kind, ""):
        g.scope.unsure = "books differ on the last parameter of this law: it was taken for a variance, or a scale"
    g.name(name, _variable(g, kind, draw, parameters), ())
    return True


@readers.relates("~")
def _claimed(m: Meaning, left: Term, right: Node, node: Node) -> tuple[Relation, Term] | None:
    image = _IMAGES.get(_kind(right) or "")
    if image is None or not left.is_scalar:
        return None
    a, b = map(m.term, right.args)
    law = m.make(node, image.source, a, b, lenient=True)
    statistic = m.make(node, image.backward, left.args[0] if left.op == "given" else left, a, b, lenient=True)
    m.check_declared([] if statistic.random else [statistic], node)
    subject = with_args(left, (statistic, *left.args[1:])) if left.op == "given" else statistic
    return m.make(node, build.relation, "~", subject, law, lenient=True), law
