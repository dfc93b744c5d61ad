"""Using the hypotheses, earlier theorems, and small lemmas. A lemma is spotted by its value on an instance."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from derivations.explain import forms, linear_forms, premises, signs
from derivations.explain.forms import MOMENTS, plus, split, times
from derivations.explain.premises import Equation
from derivations.explain.rules.rule import Rewrite, Rule, because, by_lemma, proposal, rule, run_rule, runs, spliced
from derivations.explain.setting import Setting
from derivations.terms import ONE, Relation, Term, build
from derivations.terms.term import OPTIMA

SMALL = 4.5  # the size of I - H, and a little more


def _fitted(setting: Setting, equation: Equation, term: Term) -> Term | None:
    """What an equation makes of a term: of all of it, of a run of its factors, or of some of its summands."""
    same = setting.same
    for old, new in premises.reindexed(equation[:2], term.indices):
        if term.shape == old.shape and same(term) == same(old):
            return new
        length = len(forms.chain_of(old)) if forms.exponent(old) != 2 else 2
        for chain, start, end in runs(term, [length] if length > 1 else []):
            if (run := build.mul(*chain[start:end])).shape == old.shape and same(run) == same(old):
                return spliced(term, chain, start, end, new)
        if term.op == "add" == old.op and term.shape == old.shape and len(term.args) > len(old.args):
            rest = [piece for piece in term.args if same(piece) not in map(same, old.args)]
            if len(rest) == len(term.args) - len(old.args):
                return plus(new, *rest)
    return None


def _used(equation: Equation, setting: Setting, term: Term) -> Rewrite | None:
    if (new := _fitted(setting, equation, term)) is None:
        return None
    if equation.lemma is None:
        return because(new, *equation.words)
    citable = setting.citations.stating(equation.lemma) and setting.may_cite(equation.lemma)
    return because(new, *equation.words, lemmas=[equation.lemma]) if citable else None


def uses(setting: Setting, term: Term, wanted: Callable[[Equation], bool]) -> Iterator[Rewrite]:
    """Yield what each equation that is wanted makes of the term."""
    filed = setting.equations.within if term.op in ("mul", "add") else setting.equations.about
    return filter(None, (_used(equation, setting, term) for equation in filed(term) if wanted(equation)))


@rule(minor=True, reversible=True)
def evaluations(setting: Setting, term: Term) -> Rewrite | None:
    """Results that always help, such as HX = X and tr(H) = p."""
    return next(uses(setting, term, lambda equation: equation.use == "always"), None)


@rule("name", "inv", "entry", "mul", reversible=True)
def formulas(setting: Setting, term: Term) -> Rewrite | None:
    """A formula in scalars for a statistic, or for a small matrix."""

    def explicit(equation: Equation) -> bool:
        cells = (sub.args for sub in forms.visible(equation.new) if sub.op == "block")
        closed = "sum" not in forms.ops(equation.new) or not equation.new.is_scalar
        return equation.use == "formula" and closed and all(map(forms.in_scalars, next(cells, [equation.new])))

    return next(uses(setting, term, explicit), None)


@rule("name", reversible=True)
def totals(setting: Setting, name: Term) -> Rewrite | None:
    """A sum of squares that is the sum of two others."""
    return next(uses(setting, name, lambda e: e.use == "formula" and forms.ops(e.new) == {"add", "name"}), None)


@rule("sum", reversible=True, minor=True)
def summaries(setting: Setting, term: Term) -> Rewrite | None:
    """A sum over the data, in terms of such names as x̄ and S_xx."""
    return next(uses(setting, term, lambda equation: equation.use == "summary"), None)


@rule(reversible=True)
def substitutions(setting: Setting, term: Term) -> Rewrite | None:
    """Use each hypothesis that gives a symbol in terms of others, or that makes a product shorter."""

    def simplifies(equation: Equation) -> bool:
        old, new = equation[:2]
        defines = old.op == "sym" and old not in forms.visible(new) and (new.op != "sym" or new.data < old.data)
        shorter = old.op == "mul" and bool(new.args) and forms.size(new) < forms.size(old)
        return equation.lemma is None and "definition of " not in equation.words and (defines or shorter)

    return next(uses(setting, term, simplifies), None)


@lru_cache(maxsize=1 << 11)
def _as_rule(equation: Equation) -> Rule:
    return Rule(partial(_used, equation))


@proposal(reversible=True, cost=0.8)
def stated(setting: Setting, term: Term, goal: Term | None) -> Iterator[tuple[Rewrite, ...]]:
    """Each hypothesis and each earlier theorem, wherever it fits."""
    for equation in setting.equations.within(term):
        if equation.use == "always" or (equation.lemma and setting.in_sums and not forms.in_scalars(equation.new)):
            continue
        if found := _as_rule(equation).everywhere(setting, term):
            yield (found,)


@run_rule(2, 3, 4, minor=True)
def short_products(setting: Setting, run: tuple[Term, ...]) -> Rewrite | None:
    """Such facts as HX = X and Xᵀê = 0: a short product of named things that comes to 0, I or a part of itself."""
    whole = build.mul(*run)
    projects = len(run) == 4 and "inv" in (run[1].op, run[2].op)
    squared = run == (run[0], run[0]) and forms.size(run[0]) < 2 * SMALL and not forms.pending(whole)
    if (
        not (squared or all(map(_is_brief, run)))
        or (len(run) == 4 and not projects)
        or whole.shape[0] == ONE == run[0].shape[1]
    ):
        return None
    if "add" in forms.ops(whole) and setting.goals and _is_short_product(setting.goals[-1]):
        return None
    if "name" not in forms.ops(whole) and not (setting.assumed or squared):
        return None
    parts = [run[0], run[-1], *([build.mul(*run[:2]), build.mul(*run[1:])] if len(run) == 3 else [])]
    square = [forms.identity(whole.shape)] * (whole.shape[0] == whole.shape[1] and not whole.is_scalar)
    for candidate in (forms.zero(whole.shape), *square, *parts):
        if setting.agree(whole, candidate):
            turned = Relation("=", times(*(setting.flipped(f) for f in reversed(run))), setting.flipped(candidate))
            lemma = min(Relation("=", whole, candidate), _without_flips(setting, turned), key=_awkwardness)
            return because(candidate, lemma, lemmas=[lemma]) if setting.may_cite(lemma) else None
    return None


def _is_brief(factor: Term) -> bool:
    """Whether it is a letter, or as short as I - H or (XᵀX)⁻¹."""
    ops = forms.ops(factor)
    bracket = "add" in ops and factor.shape[0] != factor.shape[1]
    return forms.size(factor) <= SMALL and not bracket and ops.isdisjoint({*MOMENTS, "block"})


def _is_short_product(goal: Relation) -> bool:
    """Such a goal is proved by opening its brackets, and not by another of its kind."""
    return goal.op == "=" and any(
        s.op == "mul" and not s.random and (len(set(s.args)) == 1 or all(map(_is_brief, s.args))) for s in goal[1:]
    )


def _awkwardness(lemma: Relation) -> tuple[float, bool]:
    return forms.size(lemma.left), lemma.left.args[0].random


def _without_flips(setting: Setting, relation: Relation) -> Relation:
    """A lemma about XᵀH is cited as the one about HX."""

    def plain(side: Term) -> Term:
        chain = forms.chain_of(side)
        return (
            times(*(f.args[0] if f.op == "transpose" and setting.symmetric(f.args[0]) else f for f in chain))
            if chain
            else side
        )

    return Relation("=", plain(relation.left), plain(relation.right))


@rule("add")
def vanishing(setting: Setting, term: Term) -> Rewrite | None:
    """A cross term that comes to zero."""
    for piece in term.args:
        for base, count in split(piece).scalars:
            crossed = base.op == "sum" or (forms.is_word(base) and any(sub.op == "add" for sub in forms.visible(base)))
            if (
                crossed
                and count == 1
                and setting.agree(base, zero := build.num(0))
                and setting.may_cite(lemma := Relation("=", base, zero))
            ):
                return because(
                    forms.plus(zero, *(other for other in term.args if other is not piece)),
                    "a sum of squares vanishes" if signs.sign(setting, base) else "the cross term vanishes",
                    lemmas=[lemma],
                )
    return None


@rule(*MOMENTS, "trace", "argmin", "argmax")
def known_values(setting: Setting, term: Term) -> Rewrite | None:
    """A moment or the trace of a name, or an optimum, is worked out once, as a lemma."""
    named = term.op in ("mean", "var", "cov", "trace") and all(arg.op in ("name", "random") for arg in term.args)
    if term.op == "cov" and any(linear_forms.stated_law(setting, arg) for arg in term.args):
        return None
    named = named and linear_forms.leaves(term) <= setting.context.laws.keys()
    if not (named or term.op in OPTIMA) or setting.in_sums or setting.is_goal(term):
        return None
    value = setting.worked_out(term)
    if value is None or (term.op == "trace" and any(sub.op == "trace" for sub in forms.visible(value))):
        return None
    return by_lemma(term, value) if setting.may_cite(Relation("=", term, value)) else None
