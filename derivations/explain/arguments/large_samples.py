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
    yield partial(_slutsky, writer, claim)
    yield partial(_delta_method, writer, claim)


def _central_limit(setting: Setting, total: Term) -> Relation:
    """The law of a sum over the draws, centred and divided by √n."""
    draw = limits.one_draw(setting, total) or total
    centre, second = (setting.worked_out(build.mean(a)) for a in (draw, times(draw, forms.transposed(draw))))
    spread = second if centre and forms.is_zero(centre) else setting.worked_out(build.var(draw))
    centred = difference(total, times(limits.SIZE, centre or build.mean(draw)))
    law = build.normal(forms.zero(draw.shape), spread or build.var(draw))
    return Relation("~", dlim(times(over(UNITY, ROOT), centred)), law)


def _parts(setting: Setting, form: Term) -> tuple[Term, Term] | None:
    """A product whose last random factor is a sum over the draws that has mean zero: what multiplies it, and it."""
    pieces = limits.factors(setting, form) if form.op in ("mul", "div") else []
    last = next((k for k, (base, count) in reversed([*enumerate(pieces)]) if base.random and count == 1), None)
    draw = limits.one_draw(setting, pieces[last][0]) if last is not None else None
    if last is None or draw is None or not forms.is_zero(setting.worked_out(build.mean(draw)) or UNITY):
        return None
    others = (build.power(base, build.num(count)) if count != 1 else base for base, count in pieces[:last])
    return times(ROOT, *others, *(forms.raised(*pair) for pair in pieces[last + 1 :])), pieces[last][0]


def _factored(setting: Setting, statistic: Term) -> tuple[Term, Term, Term] | None:
    """The statistic as such a product, and its two parts."""
    form = setting.guess(statistic, lambda t: forms.size(t) if _parts(setting, t) else None, patience=4)
    return (form, *parts) if form and (parts := _parts(setting, form)) else None


def limit_law(setting: Setting, statistic: Term) -> Term | None:
    """The normal law that Slutsky's theorem gives."""
    if (found := _factored(setting, statistic)) is None or (limit := setting.worked_out(plim(found[1]))) is None:
        return None
    spread = times(limit, _central_limit(setting, found[2]).right.args[1], setting.flipped(limit))
    return build.normal(forms.zero(statistic.shape), setting.folded(spread))


def _slutsky(writer: Writer, claim: Relation) -> list[Step]:
    setting, statistic = writer.setting, claim.left.args[0]
    if (found := _factored(setting, statistic)) is None:
        raise Stuck
    form, multiplier, total = found
    steps = writer.fact(Relation("=", statistic, form), longest=6) if form is not statistic else []
    steps.append(writer.line(_central_limit(setting, total), "central limit theorem"))
    if multiplier.random and (limit := setting.worked_out(plim(multiplier))):
        steps += writer.fact(Relation("=", plim(multiplier), limit), longest=4)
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
    steps = [writer.line(h, "by assumption") for h in given] + [
        writer.line(_central_limit(setting, t), "central limit theorem") for t in totals
    ]
    smooth = claim.right.op != "normal" or not any(h.left.op == "plim" for h in given)
    why = "the delta method" if claim.right.op == "normal" else "a quadratic form in a normal limit"
    return [*steps, writer.line(claim, why if smooth else "Slutsky's theorem")]
