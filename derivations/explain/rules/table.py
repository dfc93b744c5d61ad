"""The table of rules: which always apply, which the search may try, and the set routes through them."""

from collections.abc import Callable, Iterator
from functools import partial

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


# ---- The names that each stage of a route opens or closes


def _unfolding(wanted: Callable[[Term, Term], object]) -> Rule:
    """Make a rule that unfolds the names that are wanted, given the name and what it stands for."""

    def local(setting: Setting, name: Term) -> Rewrite | None:
        body = names.definition(setting, name)
        return names.opened(setting, name, [name]) if body and wanted(name, body) else None

    return Rule(local, ops=frozenset({"name", "entry"}), reversible=True)


def _folding(wanted: Callable[[Term], object]) -> Rule:
    return Rule(partial(names.folding, wanted=wanted), reversible=True)


_everything = _unfolding(lambda name, body: True)
_whole_things = _unfolding(lambda name, body: not forms.is_alias(name) and body.op != "block")
_ratios = _unfolding(lambda name, body: all(part.is_scalar and not part.indices for part in forms.visible(body)))  # R²
_estimates = _unfolding(lambda name, body: name.random and body.op == "mul" and "inv" in forms.ops(body))
_differences = _unfolding(lambda name, body: name.random and body.op == "add")
_rows = _unfolding(lambda name, body: name.indices and "sum" not in forms.ops(body))  # such as ŷᵢ
_designs = _unfolding(lambda name, body: not name.is_scalar or not forms.in_scalars(body))  # down to their columns
_matrices = _folding(lambda part: not part.random and not part.is_scalar)
_means = _folding(
    lambda part: forms.is_word(part) and not part.args[2:] and forms.ops(part) & {"ones", "name"} == {"ones"}
)
_entries = _folding(lambda part: forms.is_word(part) and part.indices)
_sums = _folding(lambda part: part.op == "sum")


@rule("name", reversible=True)
def _squares(setting: Setting, name: Term) -> Rewrite | None:
    """Open sums of squares and the like. Means and entries are left for later."""
    found = _everything(setting, name) if name.is_scalar and not name.indices else None
    return found if found and ("add" in forms.ops(found.term) or not linear_forms.is_linear(setting, name)) else None


@_unfolding
def _fits(name: Term, body: Term) -> bool:
    """Open a fit down to its coefficients, but keep what it is subtracted from."""
    through_data = name.random and any(core.op == "random" for core in linear_forms.affine(body))
    is_part = body.op in ("part", "entry") and not body.indices
    return not through_data and not is_part and (name.random or body.op == "block")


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
BY_BLOCKS: Route = ((blocks.low_rank_update, blocks.determinant, _designs, blocks.spread),)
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


def routes(in_sums: bool, *sides: Term) -> Iterator[Route]:
    """Yield the routes to try when a short search finds nothing, best first."""
    if in_sums:
        yield from (IN_SUMMARIES, _IN_OBSERVATIONS)
        return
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
    if few and not by_columns:
        yield COLUMNS


# ---- The table. In an argument with sums, a rewrite that would bring in a matrix is passed over.

ALWAYS = (  # the first that fits is applied at once
    results.evaluations,
    matrices.cancel,
    conditioning.named_moments,
    limits.probability_limits,
    conditioning.given_conditions,
    moments.by_shorter_form,
    moments.untangle,
    moments.of_sums,
    moments.of_entries,
    moments.linearity,
    moments.assumptions,
    conditioning.iterated,
    densities.of_named_laws,
    moments.of_chi_squared,
    moments.of_two_values,
    results.known_values,
    moments.quadratics,
    moments.opened,
    kronecker.products,
    matrices.transposes,
    matrices.inverses,
    results.short_products,
    spectra.eigenvalues,
    spectra.diagonals,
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
    sums.closed_forms,
)
CHOICES = (
    names.unfoldings,
    names.fold,
    sums.as_matrices,
    sums.in_deviations,
    sums.termwise,
    brackets.expand,
    brackets.expand_outer,
    brackets.expand_pair,
    brackets.factor,
    brackets.absorb,
    brackets.common_inverse,
    matrices.push_through,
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
