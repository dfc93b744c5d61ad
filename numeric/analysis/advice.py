"""What deserves a look in a fit, in plain words. To add a check, write its function and put it in `CHECKS`."""

from __future__ import annotations

import re
from collections.abc import Callable
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import numeric
from numeric.analysis.errors import counted, listing
from numeric.analysis.response import BINOMIAL
from numeric.analysis.summary import p_phrase
from numeric.analysis.values import Column, Factor, Indices, Numbers
from numeric.econometrics.instruments import IvFit
from numeric.linear.inference import chi_squared_test, t_below
from numeric.linear.least_squares import Fit

if TYPE_CHECKING:
    from numeric.analysis.fitting import Analysis

LEVEL = 0.05
HIGH_VIF = 10
LEAST_CORRELATION = 0.05  # among very many rows a weaker one is significant, and harmless
LEAST_DISPERSION = 1.1
WEAK_F = 10
FEW_CLUSTERS = 30
_NAMED = 5  # rows or columns in a sentence
_NUMERAL = re.compile(r"[-+]?\d*[.,]?\d+")


class Check(NamedTuple):
    topic: str
    concern: bool
    text: str
    theorem: str | None = None  # the name, in the library, of the formula behind it


def _rows(analysis: Analysis, rows: Indices) -> str:
    named = [analysis.source.label(row) for row in rows[:_NAMED]]
    rest = [f"{len(rows) - _NAMED:,} more"] if len(rows) > _NAMED else []
    return f"row{'s' * (len(rows) > 1)} {listing(named + rest)}"


def _largest_first(values: Numbers, cutoff: float) -> Indices:
    above = np.flatnonzero(values > cutoff)
    return above[np.argsort(-values[above], kind="stable")]


def _with_residuals(analysis: Analysis) -> Fit | None:
    """Return the fit if it is by least squares, and leaves enough for the tests of its residuals."""
    model = analysis.model
    return model if isinstance(model, Fit) and model.df_resid > 2 and not analysis.is_exact else None


# ---- the data and the design ----


def idle_power(analysis: Analysis) -> Check | None:
    if not analysis.design.formula.idle_powers:
        return None
    power = analysis.design.formula.idle_powers[0]
    return Check("Formula", True, f"No power was fitted for {power}, since ^ crosses terms. Write I({power}).")


def equal_levels(analysis: Analysis) -> Check | None:
    """Cells such as 2 and 2.0 may be two codes, or one number from two programs."""
    factors: dict[str, Column] = {**analysis.design.factors}
    if analysis.cluster is not None and analysis.source.match(analysis.cluster) is not None:
        factors[analysis.cluster] = analysis.source.column(analysis.cluster, as_labels=True)
    for name, factor in factors.items():
        spellings: dict[Decimal, list[str]] = {}
        for level in filter(_NUMERAL.fullmatch, factor.levels if isinstance(factor, Factor) else ()):
            spellings.setdefault(Decimal(level.replace(",", ".")), []).append(repr(level))
        if same := next((levels for levels in spellings.values() if levels[1:]), None):
            remedy = "If they mean one number, put as.numeric() round the column's name."
            return Check("Levels", True, f"{name} keeps {listing(same, _NAMED)} apart. {remedy}")
    return None


def dropped_rows(analysis: Analysis) -> Check | None:
    dropped = analysis.design.dropped
    if not dropped:
        return None
    reasons = [f"{reason} in {_rows(analysis, rows)}" for reason, rows in dropped.items()]
    rest = [counted(len(reasons) - _NAMED, "other reason")] if len(reasons) > _NAMED else []
    count = sum(map(len, dropped.values()))
    text = f"{count:,} of {analysis.source.rows:,} left out: {'; '.join(reasons[:_NAMED] + rest)}."
    return Check("Rows dropped", True, text)


def kind_of_response(analysis: Analysis) -> Check | None:
    y, weights, name = analysis.response.y, analysis.response.weights, analysis.design.response_name
    counts = y if analysis.family == "poisson" or weights is None else y * weights
    if analysis.family is None and ((y == 0) | (y == 1)).all() and y.min() < y.max():
        text = f"{name} has only two values, and least squares can predict beyond them. The usual model is logit."
    elif analysis.family is not None and np.abs(counts - np.round(counts))[y != 1].max(initial=0) > 1e-3:
        remedy = "Give the number of trials as weights" if analysis.family in BINOMIAL else "For a rate, use offset()"
        text = f"{name} does not come to whole counts, so the standard errors and the AIC are in doubt. {remedy}."
    else:
        return None
    return Check("Response", True, text)


def aliased_terms(analysis: Analysis) -> Check | None:
    lost = [term for term, aliased in zip(analysis.terms, analysis.model.aliased, strict=True) if aliased]
    if not lost:
        return None
    text = (
        f"{listing(lost, _NAMED)} cannot be estimated: {'each' if lost[1:] else 'it'} is a combination of the columns "
        "before it, or 0 in every row. The fitted values are not affected."
    )
    return Check("Aliased terms", True, text, "fit_invariant_of_reparametrisation")


def exact_fit(analysis: Analysis) -> Check | None:
    if not analysis.is_exact:
        return None
    if analysis.model.df_resid:
        text = "The model fits every row exactly. Is the response constant, or computed from the predictors?"
    else:
        text = "There are as many coefficients as rows, so nothing is left over to check the model with."
    return Check("Exact fit", True, text, "residual_degrees_of_freedom")


def collinearity(analysis: Analysis) -> Check | None:
    if analysis.model.rank - analysis.model.intercept < 2:
        return None
    found = numeric.vif(analysis.model)
    high, largest = _largest_first(found.vif, HIGH_VIF), float(np.nanmax(found.vif))
    text = f"The largest variance inflation factor is {largest:.3g}."
    if len(high):
        names = [found.names[k] for k in high]
        text = (
            f"The other columns nearly determine {listing(names, _NAMED)}, which makes a standard error up to "
            f"{np.sqrt(largest):.3g} times as large (variance inflation factor {largest:.3g}). "
            "Predictions do not suffer, but separate effects are hard to tell apart."
        )
        if any(":" in name or "^" in name or "raw =" in name for name in found.names):
            text += " With powers and interactions this is usual, and centring the variables lessens it."
    return Check("Collinearity", bool(len(high)), text, "variance_inflation_factor")


# ---- single rows ----


def lone_rows(analysis: Analysis) -> Check | None:
    lone = analysis.rows[analysis.leverage == 1]
    if not len(lone) or not analysis.model.df_resid:
        return None
    text = (
        f"The fit passes through {_rows(analysis, lone)} whatever the response there, "
        "as when a level has only one row. Some coefficient rests on that alone."
    )
    if analysis.robust in ("HC2", "HC3"):
        text += f" {analysis.robust} errors are then not defined; HC1 errors are."
    return Check("Leverage 1", True, text, "leverage_bounds")


def influential_rows(analysis: Analysis) -> Check | None:
    """Flag Cook's distances above 0.5, and smaller ones that both stand out and matter.

    Above 9/(n − p), DFFITS passes R's mark; above 0.5/p, some contrast moves by 0.7 of its standard error.
    """
    cooks, model = analysis.cooks_distance, analysis.model
    if analysis.is_exact or np.isnan(cooks).all():
        return None
    flagged = _largest_first(cooks, min(0.5, max(9 / model.df_resid, 0.5 / model.rank)))
    text = f"The largest Cook's distance is {np.nanmax(cooks):.2g}."
    if len(flagged):
        text = (
            f"The fit leans on {_rows(analysis, analysis.rows[flagged])} "
            f"(Cook's distance {'up to ' * (len(flagged) > 1)}{cooks[flagged[0]]:.3g}). Check for a slip in the data, "
            f"and see whether your conclusions hold without {'them' if len(flagged) > 1 else 'it'}."
        )
    return Check("Influential rows", bool(len(flagged)), text, "cooks_distance")


def outliers(analysis: Analysis) -> Check | None:
    """Test each studentised residual, with Bonferroni's allowance for their number."""
    if (model := _with_residuals(analysis)) is None:
        return None
    size = np.abs(analysis.influence.studentized)
    large = _largest_first(size, 2)
    flagged = large[2 * model.n * t_below(-size[large], model.df_resid - 1) < LEVEL]
    text = f"The largest studentised residual is {np.nanmax(size):.3g} in size."
    if len(flagged):
        text = (
            f"The response in {_rows(analysis, analysis.rows[flagged])} is further from the fit than normal errors "
            f"would put any of {model.n:,} rows (studentised residual {'up to ' * (len(flagged) > 1)}"
            f"{size[flagged[0]]:.3g} in size)."
        )
    return Check("Outliers", bool(len(flagged)), text, "studentised_residual")


# ---- the errors ----


def unequal_variance(analysis: Analysis) -> Check | None:
    model = _with_residuals(analysis)
    if model is None or np.isnan(p := numeric.breusch_pagan(model).p_value):
        return None
    text = f"Breusch–Pagan {p_phrase(p)}."
    if p < LEVEL:
        text = f"The spread of the residuals changes with the predictors (Breusch–Pagan {p_phrase(p)}). " + (
            "The robust standard errors allow for that."
            if analysis.errors
            else "The standard errors may mislead: use robust errors, weights, or the logarithm of the response."
        )
    return Check("Unequal variance", p < LEVEL, text, "breusch_pagan_statistic")


def autocorrelation(analysis: Analysis) -> Check | None:
    if (model := _with_residuals(analysis)) is None:
        return None
    test = numeric.durbin_watson(model, "two-sided")
    correlation = 1 - test.statistic / 2
    concern = bool(test.p_value < LEVEL and abs(correlation) > LEAST_CORRELATION)
    text = figures = f"Durbin–Watson {test.statistic:.2f}, {p_phrase(test.p_value)}"
    if concern:
        text = f"Neighbouring rows have {'similar' if correlation > 0 else 'opposite'} residuals ({figures}). "
        if analysis.lags:
            text += f"The standard errors allow for that, up to lag {analysis.lags}"
        elif analysis.cluster:
            text += "The standard errors allow for that within each cluster"
        else:
            text += (
                "If the rows are in order of time, use Newey–West standard errors; "
                "if they are sorted by something else, the model may lack a term for it"
            )
    return Check("Autocorrelation", concern, f"{text}.", "durbin_watson")


def overdispersion(analysis: Analysis) -> Check | None:
    """Compare Pearson's χ² with its degrees of freedom. Outcomes of 0 and 1 cannot vary more than the model says."""
    model, y = analysis.model, analysis.response.y
    grouped = analysis.family in BINOMIAL and ((y > 0) & (y < 1)).any()
    if not (grouped or analysis.family == "poisson") or not model.df_resid:
        return None
    test = chi_squared_test("Pearson", float(model.pearson_residuals @ model.pearson_residuals), model.df_resid)
    dispersion = test.statistic / model.df_resid
    concern = test.p_value < LEVEL and dispersion > LEAST_DISPERSION
    text = f"Pearson's χ² is {dispersion:.3g} times its degrees of freedom."
    if concern:
        text = f"The counts vary {dispersion:.3g} times as much as the model allows ({p_phrase(test.p_value)}). " + (
            "The robust standard errors allow for that."
            if analysis.errors
            else f"The standard errors should be about {np.sqrt(dispersion):.2g} times as large: use robust errors."
        )
    return Check("Overdispersion", concern, text)


def few_clusters(analysis: Analysis) -> Check | None:
    if analysis.design.clusters is None or (count := len(np.unique(analysis.design.clusters))) >= FEW_CLUSTERS:
        return None
    return Check("Few clusters", True, f"With only {count} clusters, the standard errors tend to be too small.")


# ---- instruments ----


def weak_instruments(analysis: Analysis) -> Check | None:
    if not isinstance(analysis.model, IvFit):
        return None
    strengths = {name: test.statistic for name, test in analysis.model.first_stage.items()}
    if not strengths:
        return Check("Instruments", True, "Every term is its own instrument, so this is plain least squares.")
    weak = {name: f for name, f in strengths.items() if f < WEAK_F}
    figures = listing((f"{f:.3g} for {name}" for name, f in (weak or strengths).items()), _NAMED)
    text = f"The first-stage F is {figures}."
    if weak:
        text += f" Below {WEAK_F}, the estimates lean towards those of least squares, and the intervals are too short."
    return Check("Weak instruments", bool(weak), text)


def spare_instruments(analysis: Analysis) -> Check | None:
    if not isinstance(analysis.model, IvFit) or analysis.is_exact or np.isnan(p := analysis.model.sargan.p_value):
        return None
    text = f"Sargan {p_phrase(p)}."
    if p < LEVEL:
        text = f"The instruments disagree (Sargan {p_phrase(p)}): one of them may be related to the errors."
    return Check("Overidentification", p < LEVEL, text)


CHECKS: list[Callable[[Analysis], Check | None]] = [
    idle_power,
    equal_levels,
    dropped_rows,
    kind_of_response,
    aliased_terms,
    exact_fit,
    lone_rows,
    influential_rows,
    outliers,
    collinearity,
    unequal_variance,
    autocorrelation,
    overdispersion,
    few_clusters,
    weak_instruments,
    spare_instruments,
]


def run_checks(analysis: Analysis) -> list[Check]:
    """Return the outcome of each check that applies."""
    return [found for check in CHECKS if (found := check(analysis))]
