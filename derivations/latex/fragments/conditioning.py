"""Conditional moments, and independent draws."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.latex import readers
from derivations.latex.errors import Cause, fault
from derivations.latex.givens import Givens
from derivations.latex.names import family_key, label_of
from derivations.latex.nodes import Node
from derivations.latex.scope import Definition
from derivations.latex.shapes import unknowns
from derivations.latex.tokens import spell
from derivations.latex.trees import walk
from derivations.terms import ONE, Relation, Term, build, conditioning, conditions, subterms
from derivations.terms.limits import GROWING, N
from derivations.terms.operators import MOMENTS
from derivations.terms.rewrite import unfolded

if TYPE_CHECKING:
    from derivations.latex.meaning import Meaning
    from derivations.latex.statements import Chain

_OPERANDS = {"mean": (1,), "var": (1,), "sd": (1,), "cov": (1, 2), "corr": (2,), "prob": (1,), "itself": (1,)}


def samples_of(m: Meaning) -> tuple[tuple[Term, ...], ...]:
    return m.scope.facts.get("samples", ())  # type: ignore[return-value]


def sample_size(m: Meaning, node: Node) -> Term:
    """The size n, which this makes one if it is new."""
    return m.measure(Node("symbol", (), node.start, node.start, (GROWING, False)))


# ---- Conditional moments


def _all_draws(m: Meaning, first: Node, last: Node) -> list[Term]:
    """The whole of x, for x_1, ..., x_n."""
    ends = [m.term(end) for end in (first, last)]
    symbols = sorted(ends[0].depends, key=repr)
    rows = [conditioning.rows_used([end], symbols) for end in ends]
    if not any(end.random or end in m.scope.inferred.values() for end in ends):
        return []
    bare = all(t.op in ("name", "transpose", "row", "entry", "block", "random") for t in subterms(*ends) if t.random)
    if (
        bare
        and symbols
        and ends[0].depends == ends[1].depends
        and rows == [{build.num(1)}, {build.size(symbols[0].shape[0])}]
    ):
        return symbols
    raise fault("dots here are read only for all the draws, as in x_1, ..., x_n", first.start, last.end)


def _event(m: Meaning, node: Node) -> Term:
    left, right = map(m.term, node.args)
    if left is right:
        return left
    if not (left.random or right.random):
        raise fault("both sides of this condition are fixed, so it is no event", node.start, node.end, Cause.NOT_RANDOM)
    if right.op == "sym" and isinstance(m, Givens):
        m.scope.unsure = f"a given was taken at one value `{right.data}`, and may be meant for every value"
    return m.make(node, conditioning.event, left, right, lenient=True)


@readers.states
def _for_every_value(g: Givens, chain: Chain) -> bool:
    """A given on E[Y | X = x], where x is a new letter, holds for every x: it is one on E[Y | X]."""
    calls = [node for side in chain.sides for node in walk(side) if node.kind == "call" and node.data[0] in _OPERANDS]
    events = [c for call in calls for c in call.args[call.data[1] :] if c.kind == "relation" and c.data == ("=",)]
    values = {label_of(e.args[1]) or "": e.args[0] for e in events if e.args[1].kind == "symbol"}
    if chain.operators[:1] == (":=",) or not (values := {x: node for x, node in values.items() if not g.known(x)}):
        return False
    g.scope.table |= {x: Definition(g.term(node)) for x, node in values.items()}
    g.state(chain, g.own)
    g.scope.table = {label: definition for label, definition in g.scope.table.items() if label not in values}
    return True


@readers.reads("sub")
def _mean_of_n(m: Meaning, node: Node) -> Term | None:
    """x̄ₙ is x̄, for random draws."""
    base, label = node.args[0], label_of(node.args[0]) or ""
    if not label.startswith(r"\bar") or spell(node.data) != GROWING or m.known(label_of(node)):
        return None
    under = m.scope.table.get(label.removeprefix(r"\bar").strip())
    is_sample = under and under.term.op == "random" and under.term.shape[0] == N and not m.scope.grouping
    return m.term(base) if is_sample else None


def conditions_in(m: Meaning, nodes: tuple[Node, ...]) -> list[Term]:
    """What follows the bar."""
    found: list[Term] = []
    rest = list(nodes)
    while rest:
        node = rest.pop(0)
        if len(rest) > 1 and rest[0].kind == "dots":
            found += _all_draws(m, node, rest[1])
            del rest[:2]
        elif node.kind == "relation":
            if node.data != ("=",):
                raise fault(
                    "of events, only an equation is read as a condition", node.start, node.end, Cause.UNSUPPORTED
                )
            found.append(_event(m, node))
        else:
            found += [m.term(part) for part in (node.args if node.kind == "matrix" else (node,))]
    return [condition for condition in found if condition.random or condition.op == "event"]


def _moment(name: str, args: list[Term], known: list[Term]) -> Term:
    if name in ("mean", "prob", "itself"):
        return (conditioning.given if name == "itself" else conditioning.mean)(args[0], *known)
    if name in ("var", "cov"):
        return conditioning.cov(*args, *known) if args[1:] else conditioning.var(args[0], *known)
    spread = build.sqrt(build.mul(*(conditioning.var(build.scalar(a, "this"), *known) for a in args)))
    return spread if name == "sd" else build.div(conditioning.cov(*args, *known), spread)


def _operand(m: Meaning, name: str, node: Node) -> Term:
    if name != "prob":
        return m.term(node)
    if node.kind != "relation":
        raise fault("a probability is read only of a relation", node.start, node.end, Cause.UNSUPPORTED)
    sides = [m.term(side) for side in node.args]
    return m.make(node, conditions.indicator, *map(Relation, node.data, sides, sides[1:]), lenient=True)


@readers.reads("call")
def _conditional(m: Meaning, node: Node) -> Term | None:
    name, count = node.data[0].removeprefix("bare "), node.data[1]
    if count not in _OPERANDS.get(name, ()):
        return None
    known = conditions_in(m, node.args[count:])
    if known:
        args = [_operand(m, name, arg) for arg in node.args[:count]]
        term = m.make(node, _moment, name, args, known, lenient=True)
    elif name != "prob" and (node.args[count:] or m.scope.notes.get("defining") == m.scope.number):
        term = m.built_in(node._replace(args=node.args[:count]))
    else:
        return None
    return conditioning.of_first_draw(term, samples_of(m)) if m.scope.notes.get("defining") == m.scope.number else term


@readers.reads("call")
def _indicator(m: Meaning, node: Node) -> Term | None:
    return _operand(m, "prob", node.args[0]) if node.data == ("indicator", 1) and len(node.args) == 1 else None


# ---- Independent draws


def _drawn(g: Givens, node: Node) -> tuple[Term, Term]:
    """A draw such as x_i, and the random symbol of which it is a row."""
    draw = g.term(node)
    inner = unfolded(draw)
    inner = inner.args[0] if inner.op == "transpose" else inner
    is_row = inner.op in ("row", "entry") and len(inner.args) == 2 and inner.args[1].op == "index"
    if not is_row or inner.args[0].op not in ("sym", "random") or inner.args[1].args:
        raise fault("only symbols with one index, such as x_i, can be independent draws", node.start, node.end)
    symbol = inner.args[0]
    g.randomise(symbol, node)
    if unknowns(symbol.shape[0]) or symbol.shape[0] == N:
        g.fit(node, symbol.shape[0], g.dim(node, sample_size(g, node)), "the draws run from 1 to n")
    if symbol in dict(g.scope.laws):
        raise fault("this has a law already", node.start, node.end, Cause.CONFLICT)
    g.scope.inferred.pop(symbol.data, None)
    if draw.op == "name":
        g.scope.table.setdefault(family_key(draw.data), Definition(draw, draw.args[1:]))
    return draw, symbol


def _join(g: Givens, symbols: list[Term]) -> None:
    """Put some symbols in one sample, with any that are in a sample with them already."""
    joined = [sample for sample in samples_of(g) if not set(sample).isdisjoint(symbols)]
    sample = tuple(dict.fromkeys([*(symbol for old in joined for symbol in old), *symbols]))
    g.scope.facts["samples"] = (*(old for old in samples_of(g) if old not in joined), sample)


@readers.states
def _draws(g: Givens, chain: Chain) -> bool:
    first, last = chain.sides[0], chain.sides[-1]
    is_new_name = chain.operators == ("=",) and first.kind == "symbol" and not g.known(label_of(first))
    if samples_of(g) and (chain.operators[:1] == (":=",) or is_new_name):
        g.scope.notes["defining"] = g.scope.number
    if chain.operators == ("=",) and first.kind == "call" and first.data[0] in ("mean", "var", "cov"):
        _revise(g, chain)
    if samples_of(g) and first.kind == "call" and first.data[0] in _OPERANDS and chain.operators[:1] != (":=",):
        _end_independence(g, chain)
    if chain.operators == ("are iid",):
        g.set_conditions(chain)
        while first.kind == "group":
            first = first.args[0]
        symbols = [_drawn(g, node)[1] for node in (first.args if first.kind == "matrix" else (first,))]
        number, before = g.scope.notes.get("listed draws", (0, []))  # "x_i, y_i are iid" comes a symbol at a time
        symbols = [*before * (number == g.scope.number), *symbols]
        for symbol in symbols:
            g.fit(first, symbol.shape[0], symbols[0].shape[0], "these have different numbers of draws")
        g.scope.notes["listed draws"] = g.scope.number, symbols
        _join(g, symbols)
        return True
    if chain.operators not in (("iid",), ("~",)) or last.kind != "law" or last.data[0] not in ("moments", "normal"):
        return False
    return _with_two_moments(g, chain)


def _order(moment: Term, error: Term) -> int:
    """How often an error is a factor in a moment."""
    if error not in moment.depends and moment.op not in MOMENTS:
        return 0
    if moment.op in ("var", "var_given", "norm") or (moment.op == "power" and moment.args[1] is build.num(2)):
        return 2 * _order(moment.args[0], error)
    operands = moment.args[: len(moment.args) - len(conditioning.conditions_of(moment))]
    orders = [_order(arg, error) for arg in operands]
    return (sum if moment.op in ("mul", "cov", "cov_given") else max)(orders) if orders else 1


def _revise(g: Givens, chain: Chain) -> None:
    """A given about the first or the second moments of a model's random errors replaces what the model says of them."""
    named = g.scope.table.get(r"\varepsilon")
    if not named or named.term.op != "random" or named.term in dict(g.scope.laws):
        return
    stated = g.scope.notes.get("moments of the model", frozenset())
    if not (stated or not g.own):
        return
    error, moment, value = named.term, g.term(chain.sides[0]), chain.sides[1]
    order, symbols = _order(moment, error), {t for t in subterms(moment) if t.op == "random"}
    if not g.own:
        g.scope.notes["moments of the model"] = stated | {moment}
    elif order == 2 or (order == 1 and (value.kind, value.data) != ("number", 0)):
        old = {m for m in stated if _order(m, error) == order}
        old = {
            m
            for m in old
            if order == 2 or symbols == {error} or {t for t in subterms(m) if t.op == "random"} <= symbols
        }
        g.scope.hypotheses = tuple(h for h in g.scope.hypotheses if h.left not in old)
        g.scope.notes["moments of the model"] = stated - old
        if old and order == 2 and moment.indices:
            g.scope.unsure = "this given replaced all that the model says of the errors' variances and covariances"
    g.scope.indices = {}


def _end_independence(g: Givens, chain: Chain) -> None:
    """A given on a joint moment of two samples makes them one. They would otherwise be independent."""
    g.set_conditions(chain)
    node = chain.sides[0]
    symbols = [t for t in subterms(g.term(node)) if t.op == "random"]
    drawn = [s for s in symbols if any(s in sample for sample in samples_of(g))]
    if drawn and (len(drawn) < len(symbols) or len({s.shape[0] for s in drawn}) > 1):
        message = r"this ties draws to what is independent of them; list all in one `(x_i, u_i) \text{ are iid}`"
        raise fault(message, node.start, node.end, Cause.CONFLICT)
    if drawn:
        _join(g, drawn)
    g.scope.indices = {}


def _with_two_moments(g: Givens, chain: Chain) -> bool:
    """z_i iid (μ, V), unless z has a law that this is to replace."""
    first, last = chain.sides
    if first.kind != "sub" or first.args[0].kind != "symbol" or not g.could_index(spell(first.data)):
        return False
    old = g.scope.table.get(first.args[0].data[0])
    is_drawn = old is not None and any(old.term in sample for sample in samples_of(g))
    has_law = old is not None and (old.term.op == "name" or old.term in dict(g.scope.laws))
    if has_law or "independently" in chain.qualifiers or not (is_drawn or chain.operators == ("iid",)):
        return False
    is_normal = last.data[0] == "normal"
    if is_normal and not (old and ONE not in old.term.shape):  # normal scalars have a law of their own
        return False
    if is_normal:
        g.scope.unsure = "of the law of the draws, only the mean and the covariance were used"
    g.set_conditions(chain)
    draw, symbol = _drawn(g, first)
    law = g.term(last)
    if law.indices or law.random:
        raise fault("the draws have one law, so its parameters must be fixed", last.start, last.end)
    g.make(last, build.relation, "~", draw, law, lenient=True)
    _join(g, [symbol])
    g.assume(Relation("=", build.mean(draw), law.args[0]))
    g.assume(Relation("=", build.var(draw), law.args[1]))
    return True
