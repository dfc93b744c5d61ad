"""Independent draws, and the givens that revise what is said of their moments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.latex import readers
from derivations.latex.errors import Cause, fault
from derivations.latex.fragments.conditioning import sample_size
from derivations.latex.givens import Givens
from derivations.latex.names import family_key, label_of
from derivations.latex.nodes import Node
from derivations.latex.revisions import leaves_of
from derivations.latex.scope import Definition
from derivations.latex.shapes import unknowns
from derivations.latex.tokens import spell
from derivations.terms import Relation, Term, build, conditioning, subterms
from derivations.terms.limits import N
from derivations.terms.operators import MOMENTS
from derivations.terms.rewrite import unfolded

if TYPE_CHECKING:
    from derivations.latex.statements import Chain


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


@readers.states
def _draws(g: Givens, chain: Chain) -> bool:
    first, last = chain.sides[0], chain.sides[-1]
    is_new_name = chain.operators == ("=",) and first.kind == "symbol" and not g.known(label_of(first))
    if g.scope.samples and (chain.operators[:1] == (":=",) or is_new_name):
        g.scope.notes["defining"] = g.scope.number
    if chain.operators == ("=",) and first.kind == "call" and first.data[0] in ("mean", "var", "cov"):
        _revise(g, chain)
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
        g.scope.draw_together(symbols)
        return True
    if chain.operators not in (("iid",), ("~",)) or last.kind != "law" or last.data[0] != "moments":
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
    elif order == 1 and moment not in stated and (stronger := {m for m in stated if _is_stronger(m, moment, error)}):
        g.withdraw(lambda h: h.left in stronger, "this given was taken in the place of the model's, which says more")
    g.scope.indices = {}


def _is_stronger(old: Term, new: Term, error: Term) -> bool:
    """As E[ε | X] = 0 is than E[xᵢεᵢ] = 0."""
    return old.op == "mean_given" and _order(old, error) == 1 and leaves_of(new) <= leaves_of(old)


def _with_two_moments(g: Givens, chain: Chain) -> bool:
    """z_i iid (μ, V), unless z has a law that this is to replace."""
    first, last = chain.sides
    if first.kind != "sub" or first.args[0].kind != "symbol" or not g.could_index(spell(first.data)):
        return False
    old = g.scope.table.get(first.args[0].data[0])
    is_drawn = old is not None and any(old.term in sample for sample in g.scope.samples)
    has_law = old is not None and (old.term.op == "name" or old.term in dict(g.scope.laws))
    if has_law or "independently" in chain.qualifiers or not (is_drawn or chain.operators == ("iid",)):
        return False
    g.set_conditions(chain)
    draw, symbol = _drawn(g, first)
    law = g.term(last)
    if law.indices or law.random:
        raise fault("the draws have one law, so its parameters must be fixed", last.start, last.end)
    g.make(last, build.relation, "~", draw, law, lenient=True)
    g.scope.draw_together([symbol])
    g.assume(Relation("=", build.mean(draw), law.args[0]))
    g.assume(Relation("=", build.var(draw), law.args[1]))
    return True
