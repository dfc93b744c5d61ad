"""A sum in closed form, argued by telescoping: each term is the difference of the closed form at i and at i - 1."""

from derivations.explain import expansion, forms
from derivations.explain.derivation import Step
from derivations.explain.forms import UNITY, plus, times
from derivations.explain.writer import Stuck, Writer
from derivations.terms import Dim, Relation, Term, build, conditions, mentions
from derivations.terms.rewrite import substitute, summands, with_args


def _ending_at(term: Term, n: Dim, place: Term) -> Term:
    """The closed form, had the sum ended at this place and not at n."""
    if term.op == "entry" and term.args[1] is build.size(n):
        return build.entry(term.args[0], place if place.op == "index" else conditions.position(place))
    if term.op == "size" and (count := dict(term.data.parts).get(n.parts[0][0])):
        rest = term.data.plus(n, -count)
        term = plus(times(build.num(count), place), build.size(rest) if rest.parts else build.num(rest.constant))
    else:
        term = forms.mapped(term, lambda part: _ending_at(part, n, place))
    return expansion.collected(summands(term), lambda piece: piece) if term.op == "add" else term


def telescoped(writer: Writer, claim: Relation, total: Term, other: Term) -> list[Step]:
    """Any sums on the other side are brought over to join this one."""
    pieces, (i, body) = summands(forms.difference(total, other)), total.args
    totals = {piece: sub for piece in pieces for sub in forms.visible(piece) if sub.op == "sum" and not sub.indices}
    closed = plus(build.num(0), *(forms.minus(piece) for piece in pieces if piece not in totals))
    ends = (summands(_ending_at(closed, i.data[1], place)) for place in (i, build.sub(i, UNITY)))
    step = build.sub(*(plus(build.num(0), *(piece for piece in end if mentions(piece, i))) for end in ends))
    terms = []
    for piece, each in totals.items():
        if not forms.same_range(i, each.args[0]):
            raise Stuck
        inner = substitute(each.args[1], {each.args[0]: i})
        terms.append(forms.replaced(piece, each, inner.args[1] if inner.op == "cases" else inner))
    if i not in step.indices or not writer.setting.proof(Relation("=", plus(*terms), step)):
        raise Stuck
    left = plus(*totals)
    joined = build.sum(i, with_args(body, (body.args[0], step, body.args[2])) if body.op == "cases" else step)
    steps = [] if joined is left else [writer.line(Relation("=", left, joined), "write each term as a difference")]
    steps.append(writer.line(Relation("=", joined, closed), "the sum telescopes"))
    return steps if left is total else [*steps, writer.line(claim, "rearrange")]
