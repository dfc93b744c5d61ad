"""Ways to argue a limit in law: the central limit theorem, with Slutsky's theorem or the delta method."""

from collections.abc import Iterator
from functools import partial

from derivations.explain import forms, linear_forms
from derivations.explain.derivation import Step
from derivations.explain.forms import UNITY, difference, over, times
from derivations.explain.rules import limits
from derivations.explain.setting import Setting
from derivations.explain.writer import Stuck, Way, Writer
from derivations.terms import Relation, Term, build, subterms
from derivations.terms.limits import dlim, plim

ROOT = build.sqrt(limits.SIZE)


def ways(writer: Writer, claim: Relation) -> Iterator[Way]:
    if claim in writer.setting.context.hypotheses:
        yield lambda: [writer.line(claim, "by assumption")]
    yield partial(_slutsky, writer, claim)
    yield partial(_delta_method, writer, claim)


def _central_limit(writer: Writer, total: Term) -> list[Step]:
    """The law of a sum over the draws, centred and divided by √n."""
    draw = limits.one_draw(writer.setting, total) or total
    centre, second = (writer.setting.worked_out(build.mean(a)) for a in (draw, times(draw, forms.transposed(draw))))
    spread = second if centre and forms.is_zero(centre) else writer.setting.worked_out(build.var(draw))
    centred = difference(total, times(limits.SIZE, centre or build.mean(draw)))
    law = build.normal(forms.zero(draw.shape), spread or build.var(draw))
    return [writer.line(Relation("~", dlim(times(over(UNITY, ROOT), centred)), law), "central limit theorem")]


def _parts(setting: Setting, form: Term) -> tuple[Term, Term] | None:
    """A product whose last random factor is a sum over the draws that has mean zero: what multiplies it, and it."""
    pieces = limits.factors(setting, form) if form.op in ("mul", "div") else []
    last = next((k for k, (base, count) in reversed([*enumerate(pieces)]) if base.random and count == 1), None)
    draw = limits.one_draw(setting, pieces[last][0]) if last is not None else None
    if last is None or draw is None or not forms.is_zero(setting.worked_out(build.mean(draw)) or UNITY):
        return None
    others = (build.power(base, build.num(count)) if count != 1 else base for base, count in pieces[:last])
    return times(ROOT, *others, *(forms.raised(*pair) for pair in pieces[last + 1 :])), pieces[last][0]


def _slutsky(writer: Writer, claim: Relation) -> list[Step]:
    setting, statistic = writer.setting, claim.left.args[0]
    form = setting.guess(statistic, lambda t: forms.size(t) if _parts(setting, t) else None, patience=4)
    if form is None or (parts := _parts(setting, form)) is None:
        raise Stuck
    steps = writer.fact(Relation("=", statistic, form), longest=6) if form is not statistic else []
    steps += _central_limit(writer, parts[1])
    if parts[0].random and (limit := setting.worked_out(plim(parts[0]))):
        steps += writer.fact(Relation("=", plim(parts[0]), limit), longest=4)
    return [*steps, writer.line(claim, "Slutsky's theorem")]


def _delta_method(writer: Writer, claim: Relation) -> list[Step]:
    """State the limits of the averages or the sequences of which the statistic is a smooth function."""
    setting, statistic = writer.setting, claim.left.args[0]
    own = linear_forms.leaves(statistic)
    given = [
        h for h in setting.context.hypotheses if h.left.op in ("plim", "dlim") and own & linear_forms.leaves(h.left)
    ]
    totals = [
        t for t in subterms(statistic) if t.random and limits.one_draw(setting, t) and forms.is_column(t) | t.is_scalar
    ]
    if len(totals) > 3 or not (given or totals):
        raise Stuck
    steps = [writer.line(h, "by assumption") for h in given] + [s for t in totals for s in _central_limit(writer, t)]
    smooth = claim.right.op != "normal" or not any(h.left.op == "plim" for h in given)
    why = "the delta method" if claim.right.op == "normal" else "a quadratic form in a normal limit"
    return [*steps, writer.line(claim, why if smooth else "Slutsky's theorem")]
