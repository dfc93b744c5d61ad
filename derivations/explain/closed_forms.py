"""Closed forms and laws that nobody has named in advance. Each comes with its derivation, and so with a proof."""

from collections.abc import Iterator
from contextlib import suppress

from derivations.explain import forms, linear_forms, premises
from derivations.explain.arguments import large_samples
from derivations.explain.arguments.dispatch import FAULTS
from derivations.explain.audience import Audience, explain
from derivations.explain.derivation import Derivation
from derivations.explain.rewrite_search import LARGEST, Engine, effort_to_read
from derivations.explain.rules import brackets, table
from derivations.explain.writer import suits_sums
from derivations.search import closed_form, law_of
from derivations.search.limit_laws import limiting_law
from derivations.terms import ONE, Context, Relation, Term, build, conditioning
from derivations.terms.limits import dlim
from derivations.terms.rewrite import with_args
from derivations.terms.term import OPTIMA


def _tidied(engine: Engine, term: Term | None) -> Term | None:
    return term and ((forms.size(term) <= LARGEST and engine.worked_out(term)) or term)


def _stated(engine: Engine, term: Term) -> Iterator[Term]:
    """What earlier theorems say that it is. Of a name one wants a formula in scalars, or else its meaning."""
    for equation in engine.equations.about(term):
        explicit = equation.use == "formula" and (forms.in_scalars(equation.new) or "block" in forms.ops(equation.new))
        if equation.lemma and (equation.use == "always" or explicit) and equation.old.shape == term.shape:
            fitting = premises.reindexed(equation[:2], term.indices)
            yield from (
                new for old, new in fitting if engine.same(old) == engine.same(term) and engine.agree(term, new)
            )


def _in_summaries(engine: Engine, term: Term) -> Iterator[Term]:
    """With a design of a few columns, a short formula in such names as x̄ and S_xx for a scalar or for each entry."""
    if not table.has_few_columns(term) or any(size.parts for size in term.shape) or term.op in OPTIMA:
        return
    with engine.speaking(suits_sums(term)), engine.unchecked():
        *_, path = engine.walked(term, table.IN_SUMMARIES if engine.in_sums else table.COLUMNS)
    cells = [brackets.tidied(engine, cell) for cell in (path.term.args if path.term.op == "block" else [path.term])]
    if path.moves and all(
        forms.in_scalars(cell) and not forms.pending(cell) and forms.size(cell) < 22 for cell in cells
    ):
        yield with_args(path.term, cells) if path.term.op == "block" else cells[0]


def _searched(engine: Engine, term: Term) -> Iterator[Term | None]:
    if term.op in OPTIMA:
        yield engine.worked_out(term) or _tidied(engine, closed_form(engine.context, term))
        return
    yield (found := engine.worked_out(term, patience=6))
    if found is None or (forms.size(found) > 6 and not engine.in_sums):
        with engine.speaking(in_sums=False):
            yield engine.worked_out(term, patience=6)
            yield _tidied(engine, closed_form(engine.context, term))
    if found is not None and found.is_scalar and found.random:
        yield from (short for _, short in engine.names_with_value(found))


def _is_idle(term: Term, form: Term) -> bool:
    return form is term and bool(forms.pending(term))


def _closed_forms(engine: Engine, term: Term) -> Iterator[Term]:
    """Yield candidates, best first. The kernel's normal form comes last, and is all there is if the search fails."""
    with suppress(*FAULTS):
        stated = [form for form in _stated(engine, term) if term.op != "name" or "sum" not in forms.ops(form)]
        plain = [form for form in stated if not any(sub.op == "name" and sub.random for sub in forms.visible(form))]
        yield from (form for form in plain if forms.in_scalars(form) and not form.indices)
        yield from _in_summaries(engine, term)
        yield from stated
        if term.op == "name" and not forms.pending(forms.meaning(term)):
            yield forms.meaning(term)
        with engine.speaking(suits_sums(term)):
            found = {
                form: effort_to_read(engine, form)
                for form in _searched(engine, term)
                if form and not _is_idle(term, form)
            }
        for name in (form for form in found if form.op == "name" and term.op in conditioning.PLAIN):
            yield forms.meaning(name)  # the name of a posterior moment would only repeat the question
        yield from sorted((form for form, effort in found.items() if effort is not None), key=lambda f: found[f] or 0)
    if (form := closed_form(engine.context, term)) and not _is_idle(term, form):
        yield from [form] * (not engine.unfinished(form))


def _first(context: Context, claims: Iterator[Relation], reader: Audience) -> Derivation | None:
    return next(filter(None, (explain(context, claim, reader, tidying=True) for claim in claims)), None)


def _engine(context: Context, term: Term, reader: Audience) -> Engine:
    return Engine(context, Relation("perp", term, term), reader.known, tidying=True)


def work_out(context: Context, term: Term, reader: Audience | None = None) -> Derivation | None:
    """Derive term = its closed form."""
    reader = reader or Audience()
    candidates = _closed_forms(_engine(context, term, reader), term)
    return _first(context, (Relation("=", term, form) for form in candidates), reader)


def _laws(engine: Engine, term: Term) -> Iterator[Relation]:
    inner = term.args if term.op == "given" else (term,)
    if term.op == "given" or linear_forms.is_normal(engine, term):
        moments = [
            next(_closed_forms(engine, moment(*inner)), None) for moment in (conditioning.mean, conditioning.var)
        ]
        if moments[0] and moments[1]:
            yield Relation("~", term, build.normal(moments[0], moments[1]))
    law = law_of(engine.context, term)
    if law is None and term.is_scalar:
        twice = build.div(build.var(term), build.mul(build.num(2), build.mean(term)))
        if (scale := engine.worked_out(twice, patience=6)) and not forms.is_zero(scale):
            law = law_of(engine.context, term := build.div(term, scale))
    if law is not None:
        yield Relation("~", term, with_args(law, [_tidied(engine, arg) or arg for arg in law.args]))


def _limits(engine: Engine, term: Term) -> Iterator[Term | None]:
    with suppress(*FAULTS):
        yield large_samples.limit_law(engine, term)
    law = limiting_law(engine.context, term)
    with suppress(*FAULTS):
        yield law and with_args(law, [_tidied(engine, arg) or arg for arg in law.args])
    yield law


def find_limit(context: Context, term: Term, reader: Audience | None = None) -> Derivation | None:
    """Derive the normal or χ² law to which a term tends."""
    reader = reader or Audience()
    laws = filter(None, _limits(_engine(context, term, reader), term)) if term.shape[1] == ONE else iter(())
    return _first(context, (Relation("~", dlim(term), law) for law in laws), reader)


def find_law(context: Context, term: Term, reader: Audience | None = None) -> Derivation | None:
    """Derive term ~ its law: normal, χ², t or F. A multiple of a χ² law comes back as term / multiple ~ χ²."""
    reader = reader or Audience()
    with suppress(*FAULTS):
        return _first(context, _laws(_engine(context, term, reader), term), reader) if term.shape[1] == ONE else None
    return None
