"""Unfolding names, folding them back, and the other forms that a name is known to have."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from derivations.explain import forms, linear_forms, matrix_forms
from derivations.explain.forms import MOMENTS, meaning
from derivations.explain.rules import blocks, results, sums
from derivations.explain.rules.entries import entry_in_scalars
from derivations.explain.rules.rule import Rewrite, Rule, because, by_lemma, identities, proposal, rule, runs, spliced
from derivations.explain.setting import Setting
from derivations.terms import Relation, Term, build, subterms
from derivations.terms.rewrite import summands


def definition(setting: Setting, term: Term) -> Term | None:
    """What a name stands for. With sums, that must be in scalars, and the entries of a named column have one too."""
    if not setting.in_sums:
        return meaning(term) if term.op == "name" and not forms.is_draw(term) else None
    if term.op == "entry" and len(term.args) == 2 and term.args[0].op == "name" and term.args[1].op == "index":
        body = entry_in_scalars(setting, meaning(term.args[0]), term.args[1])
    elif term.op == "name" and not forms.is_alias(unaliased(term)):
        body = sums.written_out(setting, meaning(term)) or meaning(term)
    else:
        return None
    return (
        body if forms.in_scalars(body) and (body.op != "entry" or body.args[0].op != "name" or body.indices) else None
    )


def unaliased(name: Term) -> Term:
    return unaliased(name.args[0]) if name.args[0].op == "name" else name


def opened(setting: Setting, term: Term, chosen: Sequence[Term]) -> Rewrite:
    def visit(t: Term) -> Term:
        return definition(setting, t) or t if t in chosen else forms.mapped(t, visit)

    return Rewrite(forms.untangled(visit(term)), tuple(("definition of ", name) for name in chosen))


@proposal(reversible=True, cost=0.6)
def unfoldings(setting: Setting, term: Term, goal: Term | None) -> Iterator[tuple[Rewrite, ...]]:
    names = [sub for sub in forms.visible(term) if definition(setting, sub)]
    if goal and not blocks.splits_columns(term, goal) and any(sub.op == "inv" for sub in subterms(term, goal)):
        names = [name for name in names if name.args[0].op != "block" or name.shape[0] != name.args[0].args[0].shape[0]]
    foreign = [name for name in names if goal is None or name not in forms.visible(goal)]
    groups = [foreign, [name for name in names if name.random], *([name] for name in names)]
    for chosen in dict.fromkeys(tuple(group) for group in groups if group):
        yield (opened(setting, term, chosen),)


def folding(setting: Setting, term: Term, wanted: Callable[[Term], object] = lambda _: True) -> Rewrite | None:
    """Put a name for what it stands for, in the parts that are `wanted`."""

    def named(part: Term) -> Rewrite | None:
        return _named(setting, part) if forms.size(part) <= 25 and wanted(part) else None

    if term.op in ("name", "sym", "random", "num", "size", "eye", "zero", "ones"):
        return None
    if found := named(term):
        return found
    for chain, start, end in runs(term, range(6, 1, -1)):
        if found := named(build.mul(*chain[start:end])):
            return found._replace(term=spliced(term, chain, start, end, found.term))
    for k in range(len(term.args) - 1) if term.op == "add" and len(term.args) > 2 else ():
        if found := named(build.add(*term.args[k : k + 2])):
            return found._replace(term=forms.plus(*term.args[:k], found.term, *term.args[k + 2 :]))
    return None


fold = Rule(folding, reversible=True, minor=True)


def _named(setting: Setting, term: Term) -> Rewrite | None:
    """Only what follows from the definitions by algebra is folded, so that no lemma hides the work."""
    for name, new in setting.names_with_value(term) if forms.ops(term).isdisjoint(forms.PENDING) else ():
        if forms.size(new) >= forms.size(term) or (setting.in_sums and not forms.in_scalars(new)):
            continue
        if name.op == "name" and setting.equal(forms.replaced(new, name, meaning(name))) == setting.equal(term):
            return because(new, "definition of ", name)
        if forms.size(term) > 10 or _written_out(setting, new) != _written_out(setting, term):
            continue
        lemma = Relation("=", new, term)
        if name.op == "random":
            return because(new, lemma)
        if "sum" in forms.ops(term) | forms.ops(meaning(name)):
            return because(new, "definition of ", name)
        if term.indices:
            return because(new, lemma)
        if setting.may_cite(lemma):
            return because(new, lemma, lemmas=[lemma])
    return None


def _written_out(setting: Setting, term: Term) -> Hashable:
    return setting.equal(matrix_forms.throughout(forms.spelled_out(term), setting.same))


@proposal(reversible=True, cost=1.2)
def other_forms(setting: Setting, term: Term, goal: Term | None) -> Iterator[tuple[Rewrite, ...]]:
    wanted = set(forms.visible(goal)) if goal else set()
    for part in forms.visible(term) if forms.ops(term).isdisjoint(MOMENTS) else ():
        for found in _forms_of(setting, part, wanted):
            if all(map(setting.may_cite, found.lemmas)):
                yield (found.within(term, part),)


def _forms_of(setting: Setting, part: Term, wanted: set[Term]) -> Iterator[Rewrite]:
    if part.op in ("name", "random") and part.random and forms.is_column(part):
        yield from (found for found in solved_for(setting, part) if wanted.intersection(summands(found.term)))
    if part.op != "name":
        return
    if part.random and part not in wanted and not forms.is_alias(part):
        for source in (z for z in linear_forms.sources(setting, part) if z in wanted and z is not part):
            if (form := linear_forms.in_terms_of(setting, part, source)) and form is not meaning(part):
                yield by_lemma(part, form)
    if found := updates(setting, part):
        yield found


def solved_for(setting: Setting, part: Term) -> Iterator[Rewrite]:
    """From ê := y - ŷ, that y = ŷ + ê."""
    for name in setting.context.names:
        pieces = summands(name.args[0])
        if len(pieces) == 2 and pieces[0] is part:
            form = forms.plus(forms.minus(pieces[1]), name)
            yield because(form, Relation("=", part, form))


# How the solution of Ab = w changes when a row is added or removed.
updates = identities(
    """
    meant(inv(A + r u v') (w + s u)) = z + r folded(s / r - v' z) inv(A) u / (1 + folded(r v' inv(A) u))
        if invertible(A); z := folded(inv(A) w)
    """,
    ops=frozenset({"name"}),
    reversible=True,
)


@rule("name", reversible=True)
def in_the_data(setting: Setting, name: Term) -> Rewrite | None:
    """A statistic as a matrix times the data, as in ê = (I - H)y; or failing that, its definition."""
    if not name.random or not definition(setting, name) or linear_forms.stated_law(setting, name):
        return None
    stated = results.uses(setting, name, lambda equation: equation.use == "formula")
    if meaning(name).op == "part" and (found := next(stated, None)):  # a block of coefficients
        return found
    cores = linear_forms.affine(meaning(name)) if forms.is_column(name) else {}
    if any(core.op == "name" and not linear_forms.stated_law(setting, core) for core in cores):
        for source in linear_forms.sources(setting, name):
            form = linear_forms.in_terms_of(setting, name, source) if source.op == "random" else None
            if form and forms.size(form) < 12 and setting.may_cite(Relation("=", name, form)):
                return by_lemma(name, form)
    return because(meaning(name), "definition of ", name)
