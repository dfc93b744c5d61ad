"""What is shown of a fit, as text: for the terminal, and piece by piece for the report."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from numeric.analysis.errors import counted, printable
from numeric.analysis.values import Numbers
from numeric.econometrics.instruments import IvFit
from numeric.generalized.fitting import GlmFit
from numeric.linear.least_squares import Fit

if TYPE_CHECKING:
    from numeric.analysis.advice import Check
    from numeric.analysis.fitting import Analysis

WIDTH = 100
_LEAST_P = 1e-16


class Statistic(NamedTuple):
    name: str
    value: str
    theorem: str | None = None  # the name, in the library, of its formula


class Column(NamedTuple):
    name: str
    cells: list[str]
    theorem: str | None = None


def number(x: float, digits: int = 4) -> str:
    """Round to significant digits, but keep a whole number of moderate size in full.

    >>> number(0.5), number(123456.7), number(-1.23456e-7), number(np.nan)
    ('0.5000', '123457', '-1.235e-07', '–')
    """
    if np.isnan(x):
        return "–"
    return f"{x:.0f}" if 10 ** (digits - 1) - 0.5 <= abs(x) < 1e10 or x == 0 else f"{x:#.{digits}g}"


def p_text(p: float) -> str:
    return f"< {_LEAST_P:g}" if p < _LEAST_P else number(p, 2)


def p_phrase(p: float) -> str:
    return f"p {'= ' * (not p < _LEAST_P)}{p_text(p)}"


def heading(analysis: Analysis) -> str:
    """Say what kind of fit it is, and to what."""
    model, design = analysis.model, analysis.design
    kind = model.title if analysis.family is None or design.weights is None else f"Weighted {model.title.lower()}"
    errors = f", with {analysis.errors}" if analysis.errors else ""
    errors += f" of {analysis.cluster}" if analysis.cluster else ""
    return f"{kind} on {counted(analysis.n, 'row')} of {analysis.source.title}{errors}"


def coefficients(analysis: Analysis) -> list[Column]:
    found = analysis.estimates
    lower, upper = found.confint().T
    estimate = error = test = None
    letter = "t"
    if isinstance(analysis.model, Fit):
        estimate = "ols_closed_form" if analysis.design.weights is None else "wls_closed_form"
        error = "variance_of_ols" if analysis.design.weights is None else "variance_of_gls"
        test = "t_of_coefficient"
    elif analysis.family is not None:
        estimate, error, _ = _THEOREMS[analysis.family]
        letter, test = "z", error
    if analysis.errors:
        error = "sandwich_variance_of_diagonal" if analysis.robust else "sandwich_variance"
    return [
        Column("term", analysis.terms),
        Column("estimate", ["aliased" if np.isnan(b) else number(b) for b in found.coef], estimate),
        Column("std. error", list(map(number, found.se)), error),
        Column(letter, [number(t, 3) for t in found.statistic], test),
        Column("p", list(map(p_text, found.p_value)), test),
        Column("2.5%", list(map(number, lower)), "confidence_interval"),
        Column("97.5%", list(map(number, upper)), "confidence_interval"),
    ]


_THEOREMS = {  # for the estimate, its variance and the likelihood
    "logit": ("logistic_score", "logistic_information", "logistic_log_likelihood"),
    "probit": ("wls_closed_form", "variance_of_gls", None),  # those of the last step of reweighted least squares
    "poisson": ("poisson_score", "poisson_hessian", "poisson_score"),
}
_SCALES = {
    "logit": "The estimates are on the scale of log odds: exp(estimate) is an odds ratio.",
    "probit": "The estimates are on the scale of normal quantiles of the probability.",
    "poisson": "The estimates are on the scale of the log of the mean: exp(estimate) is a ratio of means.",
}


def legend(analysis: Analysis) -> list[str]:
    """Return the sentences that are needed to read the coefficients."""
    baselines = [
        f"{factor.levels[0]!r} for {name}"
        for name, factor in analysis.design.factors.items()
        if not (factor.ordered or factor.logical or name + factor.levels[0] in analysis.terms)
        and any(name + factor.levels[1] in term.split(":") for term in analysis.terms)
    ]
    sentences = [
        analysis.response.coding and f"{analysis.response.coding}.",
        _SCALES.get(analysis.family or ""),
        f"Baseline: {'; '.join(baselines)}." if baselines else None,
        f"Counted in days since 1970-01-01: {', '.join(analysis.design.dates)}." if analysis.design.dates else None,
    ]
    return list(filter(None, sentences))


def statistics(analysis: Analysis) -> list[Statistic]:
    model = analysis.model
    df = f"on {model.df_resid:,} df"
    found = []
    if isinstance(model, Fit):
        f = model.f_test
        about_zero = "" if model.intercept else " (about zero)"
        found = [
            Statistic("Residual standard error", f"{number(model.sigma)} {df}", "sigma2_unbiased"),
            Statistic(
                f"R²{about_zero}", number(model.r2), "r_squared" if model.intercept else "uncentred_decomposition"
            ),
            Statistic("Adjusted R²", number(model.adj_r2), "adjusted_r_squared"),
        ]
        if min(f.df):
            value = f"{number(f.statistic)} on {f.df[0]:,} and {f.df[1]:,} df, {p_phrase(f.p_value)}"
            found.append(Statistic("F (not robust)" if analysis.errors else "F", value, "f_of_r_squared"))
    elif isinstance(model, IvFit):
        return [Statistic("Residual standard error", f"{number(model.sigma)} {df}")]
    elif isinstance(model, GlmFit):
        *_, likelihood = _THEOREMS[str(analysis.family)]
        found = [
            Statistic("Deviance", f"{number(model.deviance, 5)} {df}", likelihood),
            Statistic(
                "Null deviance", f"{number(model.null_deviance, 5)} on {model.n - model.intercept:,} df", likelihood
            ),
        ]
    return [*found, Statistic("AIC", number(model.aic, 5), "akaike_criterion")]


def influential(analysis: Analysis, most: int) -> list[Column]:
    """Return a table of the rows with the largest Cook's distances."""
    found, model = analysis.influence, analysis.model
    top = np.argsort(-found.cooks_distance, kind="stable")[:most]

    def column(name: str, values: Numbers, theorem: str | None = None) -> Column:
        return Column(name, list(map(number, values[top])), theorem)

    return [
        Column("row", list(map(str, found.labels[top]))),
        column("response", model.data.y[model.data.counted]),
        column("fitted", model.fitted[model.data.counted], "fitted_values" if isinstance(model, Fit) else None),
        column("leverage", found.leverage, "leverage_formula"),
        column("studentised residual", found.studentized, "studentised_residual"),
        column("Cook's distance", found.cooks_distance, "cooks_distance"),
    ]


def as_text(analysis: Analysis) -> str:
    figures = statistics(analysis)
    width = max(len(figure.name) for figure in figures)
    passed = [check for check in analysis.checks if not check.concern]
    paragraphs = [
        [analysis.formula, heading(analysis)],
        _aligned(coefficients(analysis)),
        [line for sentence in legend(analysis) for line in textwrap.wrap(sentence, WIDTH)],
        [f"{figure.name:{width}}  {figure.value}" for figure in figures],
        _listed("Worth a look", analysis.advice),
        _listed("Checked, and nothing stands out", passed),
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in paragraphs if lines)


def _aligned(columns: list[Column]) -> list[str]:
    """Set the first column flush left, and the others flush right."""
    padded: list[list[str]] = []
    for column in columns:
        cells = [column.name, *map(printable, column.cells)]
        width = max(map(len, cells))
        padded.append([cell.rjust(width) if padded else cell.ljust(width) for cell in cells])
    return ["  ".join(row) for row in zip(*padded, strict=True)]


def _listed(title: str, checks: Iterable[Check]) -> list[str]:
    wrapper = textwrap.TextWrapper(WIDTH, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)
    lines = [line for check in checks for line in wrapper.wrap(f"{check.topic}: {check.text}")]
    return [title, *lines] if lines else []
