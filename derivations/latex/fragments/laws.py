"""Named laws as givens and in claims, conditional and joint laws, quantiles, special functions and probabilities."""

from derivations.latex import readers
from derivations.latex.alternatives import Alternative
from derivations.latex.errors import Cause, fault
from derivations.latex.givens import Givens
from derivations.latex.meaning import Meaning
from derivations.latex.names import label_of
from derivations.latex.nodes import Node
from derivations.latex.scope import Definition
from derivations.latex.shapes import unknowns
from derivations.latex.statements import Chain
from derivations.latex.tokens import spell, split
from derivations.latex.trees import with_calls
from derivations.terms import ONE, SCALAR, Dim, Relation, Term, build, laws, mentions
from derivations.terms.conditions import COMPARISONS, indicator
from derivations.terms.densities import density
from derivations.terms.gaussian_networks import descends
from derivations.terms.kronecker import kron, unvec
from derivations.terms.rewrite import unfolded

_DEGREES = {"chi2": 1, "student": 1, "fisher": 2, "wishart": 1, "binomial": 1}  # leading parameters that are counts
_QUANTILES = {"t": ("student", 2), "F": ("fisher", 3), r"\chi": ("chi2", 2)}
_CORE = ("normal", "moments", "bernoulli")

readers.LAWS |= {name: getattr(laws, name) for name in ("gamma", "beta", "poisson", "binomial", "wishart")}
readers.LAWS |= {f"noncentral {name}": getattr(laws, f"noncentral_{name}") for name in ("chi2", "student", "fisher")}
readers.LAWS["exponential"] = lambda rate: laws.gamma(build.num(1), rate)
readers.FUNCTIONS["factorial"] = laws.factorial
readers.FUNCTIONS["binom"] = lambda n, k: build.div(
    laws.factorial(n), build.mul(laws.factorial(k), laws.factorial(build.sub(n, k)))
)


@readers.reads("law")
def _wishart(m: Meaning, node: Node) -> Term | None:
    if node.data != ("wishart", 2) or node.args[1].kind != "sized":
        return None
    spread, p = m.term(node.args[1].args[0]), m.dim(node.args[1].args[1])
    m.make(node, build.add, spread, build.eye(p))  # only to fit the shapes
    return m.make(node, laws.wishart, m.measure(node.args[0]), spread)


# ---- Φ, φ, Γ and quantiles

_SPECIAL = {
    r"\Phi": lambda x: laws.cdf(x, laws.STANDARD),
    r"\Phi^{-1}": lambda x: laws.quantile(x, laws.STANDARD),
    r"\phi": lambda x: density(x, laws.STANDARD),
    r"\Gamma": laws.gamma_function,
}


def _special(m: Meaning, head: Node) -> str | None:
    inverted = head.kind == "power" and head.args[1].kind == "neg" and head.args[1].args[0].data == 1
    base = head.args[0] if inverted or head.kind == "inv" else head
    label = label_of(base) if base.kind == "symbol" and not base.data[1] else None
    name = f"{label}{'' if base is head else '^{-1}'}"
    return name if name in _SPECIAL and not m.known(label) else None


@readers.reads("product")
def _calls(m: Meaning, node: Node) -> Term | None:
    factors = (child.args[0] if child.kind in ("over", "times") else child for child in node.args)
    heads = [head for head in factors if _special(m, head)]
    return m.term(called) if heads and (called := with_calls(node, heads.__contains__)) != node else None


@readers.reads("apply")
def _special_function(m: Meaning, node: Node) -> Term | None:
    name = _special(m, node.args[0]) if len(node.args) == 2 else None
    return m.make(node, _SPECIAL[name], m.term(node.args[1]), lenient=True) if name else None


@readers.reads("sub", "power")
def _quantile(m: Meaning, node: Node) -> Term | None:
    lowered = node.args[0] if node.kind == "power" and node.args[1].data == 2 else node
    letter = label_of(lowered.args[0]) if lowered.kind == "sub" and lowered.args[0].kind == "symbol" else None
    if letter not in _QUANTILES or (letter == r"\chi") != (lowered is not node) or m.known(label_of(lowered)):
        return None
    (name, count), places, own = _QUANTILES[letter], split(lowered.data, ","), m.scope.table.get(letter)
    is_entry = (own and not own.term.is_scalar) or any(m.is_index(spell(place)) for place in places)
    if len(places) != count or is_entry or all(spell(place) in ("i", "j", "k", "1", "2") for place in places):
        return None
    law = m.make(node, readers.LAWS[name], *(m.measure(m.parse(place)) for place in places[:-1]))
    chance = m.term(m.parse(places[-1]))
    chance = m.make(node, build.sub, build.num(1), chance, lenient=True) if m.takes(Alternative.UPPER) else chance
    return m.make(node, laws.quantile, chance, law, lenient=True)


@readers.reads("call")
def _probability(m: Meaning, node: Node) -> Term | None:
    name, count = node.data
    if name != "prob" or any(event.kind != "relation" for event in node.args[:count]):
        return None
    if any(c.kind == "relation" or m.term(c).random for c in node.args[count:]):
        return None
    found = []
    for event in node.args[:count]:
        sides = [m.term(side) for side in event.args]
        found += [Relation(op, *pair) for op, *pair in zip(event.data, sides, sides[1:], strict=False)]
    if (
        any(op not in COMPARISONS for op, _, _ in found)
        or not (test := m.make(node, indicator, *found, lenient=True)).random
    ):
        raise fault("a probability is of equations or inequalities in something random", node.start, node.end)
    return laws.probability(test)


@readers.relates("~")
def _scaled_and_conditional(m: Meaning, left: Term, right: Node, node: Node) -> tuple[Relation, Term] | None:
    if left.op != "given" or right.kind != "law" or len(right.args) == right.data[1]:
        return None
    statistic = m.make(node, build.div, left.args[0], m.term(right.args[-1]), lenient=True)
    law = m.term(right)
    return m.make(node, build.relation, "~", Term("given", (statistic, *left.args[1:]), shape=left.shape), law), law


# ---- Givens


def enter(g: Givens, symbol: Term, law: Term, node: Node) -> None:
    """Give a symbol its law, and keep each law after those of the symbols in it."""
    waiting = {**dict(g.scope.laws), symbol: law}
    if mentions(law, symbol) or descends(dict(g.scope.laws), law, symbol):
        raise fault("this law depends on its own symbol", node.start, node.end, Cause.CONFLICT)
    g.scope.laws = ()
    while waiting:
        first = next(s for s, its in waiting.items() if its.depends.isdisjoint(waiting))
        g.scope.laws += ((first, waiting.pop(first)),)


def _symbol(g: Givens, label: str, law: Term, name: Node) -> Term:
    old = g.scope.table.get(label)
    if not old or old.term.op == "name":
        g.take_over(label, law.shape)
        return g.declare(label, law.shape, "random")
    g.randomise(old.term, name)
    g.fit_shape(name, old.term, law.shape)
    return old.term


@readers.states
def _law_given(g: Givens, chain: Chain) -> bool:
    """The laws that the core does not read: named ones, those with random parameters, and that of a parameter."""
    name, side = chain.sides[0], chain.sides[-1]
    if chain.operators not in (("~",), ("iid",)) or side.kind != "law" or side.data[0] not in readers.LAWS:
        return False
    conditions = name.args[1:] if name.kind == "call" and name.data[0] == "itself" else ()
    name, kind, independent = name.args[0] if conditions else name, side.data[0], chain.operators == ("iid",)
    if name.kind == "matrix":
        return kind == "normal" and name.data == 1 and not (conditions or independent) and _joint(g, name, side)
    family = independent and name.kind == "sub" and g.could_index(spell(name.data)) and not g.known(label_of(name))
    label = label_of(name.args[0] if family else name)
    old = g.scope.table.get(label or "")
    if not label or name.kind == "power" or label in g.scope.sizes or family != independent:
        return False
    if old and old.term.op == "name" and not g.is_spare(label):
        return False
    given, scales = dict(g.scope.laws), side.args[side.data[1] :]
    is_parameter = bool(old) and any(old and old.term in law.depends for law in given.values())
    is_plain = kind in _CORE or (kind == "chi2" and not (scales or family))
    if is_plain and not (family or conditions or is_parameter or any(s.op == "random" for s in g.scope.symbols)):
        return False
    g.set_conditions(chain)
    for count in side.args[: _DEGREES.get(kind.removeprefix("noncentral "), 0)]:
        g.measure(count)
    law = g.term(side)
    known = [g.term(c) for c in conditions]
    is_vectors = family and kind == "normal" and not law.is_scalar
    if is_plain and not (is_vectors or law.random or is_parameter or any(c.random for c in known)):
        return False
    if family:
        i = g.index(name.data[0].text, name)
        if kind == "normal" and not (law.is_scalar or i.args or i in law.args[1].indices or unknowns(*law.shape)):
            return _rows(g, label, i, law, name)
        if not law.is_scalar or i.args or kind == "moments":
            return False
        law = g.stacked(law, i, side) if kind in _CORE else g.make(side, laws.each, i, law)
    if law.indices or (scales and (family or old)) or (old and old.term in given and not law.random):
        raise fault("this law is not read here", name.start, side.end, Cause.UNSUPPORTED)
    if scales:
        symbol = g.declare(rf"\vec{{{label}}}", law.shape, "random")
        g.scope.table[label] = Definition(build.name(label, g.make(side, build.mul, g.term(scales[0]), symbol)))
    else:
        symbol = _symbol(g, label, law, name)
    enter(g, symbol, law, side)
    return True


def _rows(g: Givens, label: str, i: Term, law: Term, name: Node) -> bool:
    """Independent normal columns x_i, as the stacked columns of one normal symbol."""
    (centre, spread), n, old = law.args, i.data[1], g.scope.table.get(label)
    stated = [*g.scope.written, *(t for h in g.scope.hypotheses for t in h[1:]), *dict(g.scope.laws).values(), law]
    if old and (old.term.op != "sym" or any(mentions(t, old.term) for t in stated)):
        raise fault("give the law of these draws before they are used", name.start, name.end, Cause.CONFLICT)
    if old:
        g.fit_shape(name, old.term, (n, law.shape[0]))
        g.scope.symbols = tuple(s for s in g.scope.symbols if s is not old.term)
    size = n.times(law.shape[0])
    whole = g.declare(rf"\operatorname{{vec}}({label})", (size, ONE), "random")
    body = build.mul(unvec(whole, law.shape[0], n), build.unit(i))
    g.take_over(label, SCALAR)
    draw = build.name(label + "_{#1}", body if unfolded(centre).op == "zero" else build.add(centre, body), i)
    g.scope.table[label + "_{#}"] = Definition(draw, (i,))
    g.scope.table[label] = Definition(build.name(label, build.sum(i, build.mul(build.unit(i), build.transpose(draw)))))
    average = build.mul(build.div(build.num(1), build.size(n)), build.sum(i, draw))
    bar = r"\bar" + " " * (label[0] != "\\") + label
    g.scope.table.setdefault(bar, Definition(build.name(bar, average)))
    enter(g, whole, build.normal(build.zero(size), kron(build.eye(n), spread)), name)
    return True


def _heights(law: Term, count: int) -> list[Dim] | None:
    """Those of the blocks in which the mean or the covariance is written."""
    waiting = list(law.args)
    while waiting:
        t = unfolded(waiting.pop(0))
        if t.op == "block" and len(t.args) == count * t.data:
            return [cell.shape[0] for cell in t.args[:: t.data]]
        waiting += [arg for arg in t.args if arg.shape == t.shape] if t.op in ("inv", "mul", "add", "div") else ()
    return [ONE] * count if law.shape[0] == Dim(count) else None


def _joint(g: Givens, name: Node, side: Node) -> bool:
    """The blocks become names for the parts of one normal symbol."""
    labels = [label_of(cell) for cell in name.args]
    old = [g.scope.table.get(label or "") for label in labels]
    if None in labels or len(set(labels)) < len(labels) or any(d and d.term.op != "sym" for d in old):
        return False
    declared, law = [d.term for d in old if d], g.term(side)
    stated = [*g.scope.written, *(t for h in g.scope.hypotheses for t in h[1:]), *dict(g.scope.laws).values(), law]
    heights = [s.shape[0] for s in declared] if len(declared) == len(labels) else _heights(law, len(labels))
    if heights is None or any(mentions(t, s) for t in stated for s in declared):
        raise fault("declare each block, and give their joint law before they are used", name.start, name.end)
    blocks = g.make(name, build.block, [[build.zero(height)] for height in heights])
    g.make(side, build.add, blocks, law.args[0])
    whole = g.declare(f"({', '.join(map(str, labels))})", blocks.shape, "random")
    g.scope.symbols, skipped = tuple(s for s in g.scope.symbols if s not in declared), Dim()
    for label, height in zip(map(str, labels), heights, strict=True):
        g.take_over(label, (height, ONE))
        g.scope.table[label] = Definition(build.name(label, build.part(whole, skipped, height)))
        skipped = skipped.plus(height)
    enter(g, whole, law, side)
    return True
