"""Conditional moments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.latex import readers
from derivations.latex.errors import Cause, fault
from derivations.latex.givens import Givens
from derivations.latex.names import label_of
from derivations.latex.nodes import Node
from derivations.latex.scope import Definition
from derivations.latex.shape_conventions import letter_of
from derivations.latex.tokens import spell
from derivations.latex.trees import walk
from derivations.terms import Relation, Term, build, conditioning, conditions, subterms
from derivations.terms.limits import GROWING, N

if TYPE_CHECKING:
    from derivations.latex.meaning import Meaning
    from derivations.latex.statements import Chain

OPERANDS = {"mean": (1,), "var": (1,), "sd": (1,), "cov": (1, 2), "corr": (2,), "prob": (1,), "itself": (1,)}


def sample_size(m: Meaning, node: Node) -> Term:
    """The size n, which this makes one if it is new."""
    return m.measure(Node("symbol", (), node.start, node.start, (GROWING, False)))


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
    calls = [node for side in chain.sides for node in walk(side) if node.kind == "call" and node.data[0] in OPERANDS]
    events = [c for call in calls for c in call.args[call.data[1] :] if c.kind == "relation" and c.data == ("=",)]
    values = {label_of(e.args[1]) or "": e.args[0] for e in events if e.args[1].kind == "symbol"}

    def is_any(label: str) -> bool:
        return not g.known(label) and label not in ("a", "b", "c")

    if chain.operators[:1] == (":=",) or not (values := {x: node for x, node in values.items() if is_any(x)}):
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
    for t in subterms(*(condition for condition in found if not condition.random)):
        if (
            t in m.scope.inferred.values()
            and letter_of(t.data).isalpha()
            and not (t.data == "x" and "X" in m.scope.modelled)
        ):
            message = rf"is `{t.data}` random? Then give it a law, or declare it fixed with \in"
            raise fault(message, nodes[0].start, nodes[-1].end, Cause.UNDEFINED, t.data)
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
    if count not in OPERANDS.get(name, ()):
        return None
    known = conditions_in(m, node.args[count:])
    is_defining = m.scope.notes.get("defining") == m.scope.number
    if known:
        args = [_operand(m, name, arg) for arg in node.args[:count]]
        term = m.make(node, _moment, name, args, known, lenient=True)
    elif name != "prob" and (node.args[count:] or is_defining):
        term = m.built_in(node._replace(args=node.args[:count]))
    else:
        return None
    return conditioning.of_first_draw(term, m.scope.samples) if is_defining else term


@readers.reads("call")
def _indicator(m: Meaning, node: Node) -> Term | None:
    return _operand(m, "prob", node.args[0]) if node.data == ("indicator", 1) and len(node.args) == 1 else None
