"""When each rule is used. There is a table for arguing with matrices, and one for arguing with sums."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from derivations.explain import forms, linear_forms
from derivations.explain.rules import (
    blocks,
    brackets,
    calculus,
    conditioning,
    densities,
    entries,
    kronecker,
    limits,
    logarithms,
    matrices,
    moments,
    names,
    results,
    spectra,
    sums,
)
from derivations.explain.rules.rule import Rewrite, Rule, rule
from derivations.explain.setting import Setting
from derivations.terms import Term, subterms

Route = tuple[tuple[Rule, ...], ...]
"""A set way towards a plain form, which both sides take: stages, each with rules from the most to the least urgent."""


class Table(NamedTuple):
    always: tuple[Rule, ...]  # applied at once, the first that fits
    choices: tuple[Rule, ...]  # for the search to try
    routes: Callable[..., Iterator[Route]]  # for when a short search finds nothing, best first


# ---- The names that each stage of a route opens or closes


def _unfolding(wanted: Callable[[Setting, Term, Term], object]) -> Rule:
    """Make a rule that unfolds the names that are wanted, given the name and what it stands for."""

    def local(setting: Setting, name: Term) -> Rewrite | None:
        body = names.definition(setting, name)
        return names.opened(setting, name, [name]) if body and wanted(setting, name, body) else None

    return Rule(wanted.__name__, local, ops=frozenset({"name", "entry"}), reversible=True)


def _folding(wanted: Callable[[Term], bool]) -> Rule:
    return Rule(wanted.__name__, partial(names.folding, wanted=wanted), reversible=True)


@_unfolding
def _everything(setting: Setting, name: Term, body: Term) -> bool:
    return True


@_unfolding
def _whole_things(setting: Setting, name: Term, body: Term) -> bool:
    return not forms.is_alias(name) and body.op != "block"


@_unfolding
def _ratios(setting: Setting, name: Term, body: Term) -> bool:
    """Scalars that are made of other scalars alone, as R² is."""
    return all(part.is_scalar and not part.indices for part in forms.visible(body))


@_unfolding
def _squares(setting: Setting, name: Term, body: Term) -> bool:
    """Sums of squares and the like. Means and entries are left for later."""
    return (
        name.is_scalar and not name.indices and ("add" in forms.ops(body) or not linear_forms.is_linear(setting, name))
    )


@_unfolding
def _estimates(setting: Setting, name: Term, body: Term) -> bool:
    return name.random and body.op == "mul" and "inv" in forms.ops(body)


@_unfolding
def _differences(setting: Setting, name: Term, body: Term) -> bool:
    return name.random and body.op == "add"


@_unfolding
def _fits(setting: Setting, name: Term, body: Term) -> bool:
    """Open a fit down to its coefficients, but keep what it is subtracted from."""
    through_data = name.random and any(core.op == "random" for core in linear_forms.affine(body))
    is_part = body.op in ("part", "entry") and not body.indices
    return not through_data and not is_part and (name.random or body.op == "block")


@_unfolding
def _rows(setting: Setting, name: Term, body: Term) -> bool:
    """What varies from one observation to the next, as ŷ_i does."""
    return bool(name.indices) and "sum" not in forms.ops(body)


@_unfolding
def _designs(setting: Setting, name: Term, body: Term) -> bool:
    """Matrices and vectors, down to the columns of the data."""
    return not name.is_scalar or not forms.in_scalars(body)


@_folding
def _matrices(part: Term) -> bool:
    return not part.random and not part.is_scalar


@_folding
def _means(part: Term) -> bool:
    return forms.is_word(part) and len(part.args) == 2 and "ones" in forms.ops(part) and "name" not in forms.ops(part)


@_folding
def _entries(part: Term) -> bool:
    return forms.is_word(part) and bool(part.indices)


@_folding
def _sums(part: Term) -> bool:
    return part.op == "sum"


@rule("name", reversible=True)
def _vectors(setting: Setting, name: Term) -> Rewrite | None:
    return None if name.is_scalar else names.in_the_data(setting, name)


@rule("random")
def _fit_and_residual(setting: Setting, data: Term) -> Rewrite | None:
    return next((found for found in names.solved_for(setting, data) if all(a.random for a in found.term.args)), None)


# ---- Routes

_OPEN = (sums.as_matrices, matrices.norms, matrices.powers)
_SUMMARIES = (_sums, results.summaries, results.formulas)
TOTALS: Route = ((_ratios, results.totals),)  # so short that it is tried before any search
_MATRICES: Route = (
    (names.updates, _squares, *_OPEN),
    (_matrices, _vectors, *_OPEN),
    (_matrices, _means, brackets.expand, entries.gather_entries),
    (results.substitutions, _whole_things, *_OPEN, matrices.inverse_of_product, brackets.expand),
    (_everything, *_OPEN, brackets.expand, blocks.inverse, blocks.determinant, brackets.absorb),
)
_ENTRIES: Route = (
    (names.updates, _entries, _squares, blocks.spread),
    (_entries, _estimates),
    (_entries, _differences),
    (_entries, sums.as_matrices, _fits, _estimates, blocks.spread),
)
_FITS: Route = ((_squares, sums.as_matrices), (_fit_and_residual, _fits, *_OPEN, brackets.expand))
_INVERSES: Route = ((_whole_things, *_OPEN), (brackets.absorb, brackets.expand))
_TERMWISE: Route = ((names.fold,), (results.substitutions, sums.termwise, _whole_things, brackets.expand))
COLUMNS: Route = (
    (_ratios, *_SUMMARIES, sums.inner_products, entries.entry_of_product, _designs, blocks.spread),
    (*_SUMMARIES, sums.termwise, blocks.inverse, blocks.determinant, blocks.spread),
    (brackets.tidy,),
)
IN_SUMMARIES: Route = (
    (_ratios, _sums),
    (_sums, _rows, sums.in_deviations),
    (*_SUMMARIES, _rows, sums.in_deviations),
    (*_SUMMARIES, results.substitutions, _rows, sums.termwise),
    (brackets.tidy,),
)
_IN_OBSERVATIONS: Route = (
    (_ratios, _squares),
    (_sums, results.substitutions, _rows, sums.termwise),
    (results.formulas, _everything, sums.termwise),
)


def has_few_columns(*terms: Term) -> bool:
    """Whether the terms rest on a design of a few named columns, as in simple regression."""
    designs = (part for part in subterms(*terms) if part.op == "name" and part.args[0].op == "block")
    return any(design.shape[0].parts and not design.shape[1].parts for design in designs)


def _with_matrices(*sides: Term) -> Iterator[Route]:
    inside = list(subterms(*sides))
    by_columns, few = blocks.splits_columns(*sides), has_few_columns(*sides)
    if few and by_columns:
        yield COLUMNS
    if any(side.indices for side in sides) or any(p.op == "name" and p.indices and p.random for p in inside):
        yield _ENTRIES
    if by_columns and any(part.op == "part" for part in inside):
        yield _FITS
    yield _MATRICES
    if not by_columns and all(side.random for side in sides):
        yield _FITS
    if any(part.op == "inv" and part.args[0].op == "add" for part in inside):
        yield _INVERSES
    if any(part.op == "sum" for part in inside):
        yield _TERMWISE
    if few and not by_columns:
        yield COLUMNS


# ---- The tables

MATRICES = Table(
    always=(
        results.evaluations,
        matrices.cancel,
        conditioning.named_moments,
        limits.probability_limits,
        conditioning.given_conditions,
        moments.by_shorter_form,
        moments.untangle,
        moments.of_entries,
        moments.of_sums,
        moments.linearity,
        moments.assumptions,
        conditioning.iterated,
        densities.of_named_laws,
        moments.of_chi_squared,
        moments.of_two_values,
        results.known_values,
        moments.quadratics,
        moments.with_quadratics,
        moments.in_matrices,
        kronecker.factor_by_factor,
        kronecker.linearity,
        kronecker.mixed_products,
        kronecker.stacked,
        matrices.transposes,
        matrices.inverses,
        results.short_products,
        matrices.pseudoinverses,
        matrices.penrose,
        spectra.generalised_inverses,
        spectra.eigenvalues,
        blocks.ones,
        brackets.collect,
        results.vanishing,
        calculus.derivatives,
        calculus.best_values,
        blocks.arithmetic,
        matrices.traces,
        matrices.ranks,
        matrices.determinants,
        entries.entries,
        entries.units,
        logarithms.logarithms,
        sums.constants,
        sums.of_powers,
    ),
    choices=(
        names.unfoldings,
        names.fold,
        sums.as_matrices,
        sums.termwise,
        brackets.expand,
        brackets.expand_outer,
        brackets.factor,
        brackets.absorb,
        brackets.common_inverse,
        brackets.push_through,
        brackets.tidy,
        matrices.norms,
        matrices.powers,
        entries.gather_entries,
        matrices.inverse_of_product,
        matrices.determinant_lemma,
        blocks.inverse,
        blocks.determinant,
        blocks.low_rank_update,
        results.stated,
        names.other_forms,
        densities.posteriors,
        densities.regressions,
        densities.definitions,
        conditioning.tower,
        conditioning.as_means,
        brackets.add_and_subtract,
    ),
    routes=_with_matrices,
)
SUMS = Table(
    always=(
        results.evaluations,
        moments.of_sums,
        moments.linearity,
        moments.assumptions,
        moments.of_chi_squared,
        moments.quadratics,
        moments.with_quadratics,
        moments.in_the_observations,
        brackets.collect,
        results.vanishing,
        calculus.derivatives,
        entries.entries,
        logarithms.logarithms,
        sums.constants,
        sums.of_powers,
    ),
    choices=(
        names.unfoldings,
        names.fold,
        sums.in_deviations,
        sums.termwise,
        brackets.expand,
        brackets.factor,
        brackets.tidy,
        results.stated,
        brackets.add_and_subtract,
    ),
    routes=lambda *_: iter((IN_SUMMARIES, _IN_OBSERVATIONS)),
)
FOLDING = (
    matrices.transposes,
    matrices.inverses,
    blocks.ones,
    matrices.cancel,
    results.short_products,
    brackets.collect,
    names.fold,
)
