"""Plots that check a fit's assumptions. Each returns a figure, and draws on `ax` if one is given."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from numeric.diagnostics.autocorrelation import acf, series
from numeric.diagnostics.influence import Influence, influence, normal_quantiles, slack
from numeric.errors import require_count, require_result
from numeric.generalized.fitting import GlmFit
from numeric.linear.least_squares import Model
from numeric.plots.canvas import (
    ACCENT,
    INK,
    Axes,
    Figure,
    axes,
    guide,
    legend_below,
    name_extremes,
    scatter,
    trend,
    whole_ticks,
)


def _measures(fit: Model | Influence) -> Influence:
    require_result("this plot", fit, Model | Influence, "ols, wls, glm or influence")
    return fit if isinstance(fit, Influence) else influence(fit)


def _residual_name(fit: Model) -> str:
    if isinstance(fit, GlmFit):
        return "deviance residual"
    return "residual" if fit.data.weights is None else "weighted residual"


def residual_plot(fit: Model | Influence, ax: "Axes | None" = None) -> Figure:
    """Plot residuals against fitted values: a curve shows a wrong mean, and a funnel unequal variances.

    Theorem: ``fitted_orthogonal_to_residuals``.
    """
    found = _measures(fit)
    model, e = found.fit, found.scaled_residuals
    name, x = ("linear predictor", model.linear_predictor) if isinstance(model, GlmFit) else ("fitted", model.fitted)
    x = x[model.data.counted]
    figure, ax = axes(ax, "Residuals against fitted values", name, _residual_name(model))
    ax.axhline(0, **guide())
    scatter(ax, x, e)
    trend(ax, x, e)
    name_extremes(ax, x, e, np.abs(e), found.labels)
    return figure


def qq_plot(fit: Model | Influence, ax: "Axes | None" = None) -> Figure:
    """Plot sorted standardised residuals against normal quantiles, with the line through the quartiles.

    Theorem: ``standardised_residual``.
    """
    found = _measures(fit)
    figure, ax = axes(ax, "Normal QQ plot", "normal quantile", "standardised residual")
    order = np.argsort(found.standardized)
    order = order[np.isfinite(found.standardized[order])]
    if len(order):
        x, y = normal_quantiles(len(order)), found.standardized[order]
        quartiles = np.array([0.25, 0.75])
        ax.axline(*zip(special.ndtri(quartiles), np.quantile(y, quartiles), strict=True), **guide())
        scatter(ax, x, y)
        name_extremes(ax, x, y, np.abs(y), found.labels[order])
    return figure


def sequence_plot(fit: Model | Influence, ax: "Axes | None" = None) -> Figure:
    """Plot residuals in the order of the rows: runs and drifts show errors that are not independent."""
    found = _measures(fit)
    labels, e = np.asarray(found.labels), found.scaled_residuals
    numbered = labels.dtype.kind == "i" and (np.diff(labels) > 0).all()
    x, name = (labels.astype(float), "row") if numbered else (found.rows.astype(float), "position of the row, from 0")
    figure, ax = axes(ax, "Residuals in sequence", name, _residual_name(found.fit))
    ax.axhline(0, **guide())
    if len(e) <= 200:
        ax.plot(x, e, color=INK, alpha=0.3, linewidth=0.8)
    scatter(ax, x, e)
    whole_ticks(ax)
    name_extremes(ax, x, e, np.abs(e), found.labels)
    return figure


def leverage_plot(fit: Model | Influence, ax: "Axes | None" = None) -> Figure:
    """Plot standardised residuals against leverage, with contours of Cook's distance.

    Theorem: ``cooks_distance``.
    """
    found = _measures(fit)
    model, h, r = found.fit, found.leverage, found.standardized
    figure, ax = axes(ax, "Residuals against leverage", "leverage", "standardised residual")
    if isinstance(model, GlmFit):  # its Cook's distance is made of Pearson residuals
        r = model.pearson_residuals[model.data.counted] / np.sqrt(slack(h))
        ax.set_ylabel("standardised Pearson residual")
    ax.locator_params(axis="x", nbins=5)
    ax.axhline(0, **guide())
    scatter(ax, h, r)
    if 0 < (high := 2 * model.rank / model.n) < 1:
        ax.axvline(high, **guide(linestyle=":", label="twice the mean leverage"))
    if ones := np.count_nonzero(h == 1):
        ax.set_xlabel(f"leverage (not shown: {ones:,} of leverage 1)")
    ax.set(xlim=(0, ax.get_xlim()[1]), ylim=ax.get_ylim())
    grid = np.linspace(0, min(ax.get_xlim()[1], 1), 200)[1:]
    for distance, style in (0.5, "--"), (1, "-"):
        bound = np.sqrt(distance * model.rank * (1 - grid) / grid)
        if model.rank and bound[-1] < np.abs(ax.get_ylim()).max():
            ax.plot(grid, bound, **guide(color=ACCENT, linestyle=style, label=f"Cook's distance {distance}"))
            ax.plot(grid, -bound, **guide(color=ACCENT, linestyle=style))
    legend_below(ax)
    name_extremes(ax, h, r, found.cooks_distance, found.labels)
    return figure


def lag_plot(values: Model | ArrayLike, lag: int = 1, ax: "Axes | None" = None) -> Figure:
    """Plot each residual, or each value of a series, against the one `lag` rows before it."""
    e, name = series(values), "residual" if isinstance(values, Model) else "value"
    require_count("lag", lag, 1, len(e) - 1)
    rho = acf(e, lag).acf[lag]
    figure, ax = axes(ax, f"Lag plot: autocorrelation {rho:.2f}", f"{name} at t − {lag}", f"{name} at t")
    scatter(ax, e[:-lag], e[lag:])
    ends = np.array([e[:-lag].min(), e[:-lag].max()])
    ax.plot(ends, e.mean() + rho * (ends - e.mean()), color=ACCENT, linewidth=1.4)
    return figure


def acf_plot(values: Model | ArrayLike, lags: int | None = None, ax: "Axes | None" = None) -> Figure:
    """Plot the autocorrelations of a fit's residuals, or of a series. Theorem: ``durbin_watson``."""
    found = acf(values, lags)
    figure, ax = axes(ax, "Autocorrelation function", "lag", "autocorrelation")
    ax.axhspan(-found.band, found.band, color=INK, alpha=0.12, linewidth=0, label="95% band of white noise")
    ax.axhline(0, **guide(linestyle="-"))
    ax.vlines(np.arange(len(found.acf)), 0, found.acf, color=INK)
    ax.plot(found.acf, "o", color=INK, markersize=3.5)
    whole_ticks(ax)
    legend_below(ax)
    return figure
