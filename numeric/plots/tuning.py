"""Plots for choosing a penalty, a number of components or a transformation."""

import numpy as np

from numeric.common.inputs import Vector
from numeric.errors import require_result
from numeric.linear.transformations import BoxCox
from numeric.plots.canvas import ACCENT, GUIDE, INK, Axes, Figure, axes, guide, legend_below, plain, whole_ticks
from numeric.shrinkage.components import Components
from numeric.shrinkage.lasso import LassoPath
from numeric.shrinkage.ridge import RidgePath
from numeric.shrinkage.tuning import Tuning

_MOST_NAMED = 10  # as many as there are colours


def _penalty_axis(ax: Axes, lams: Vector) -> None:
    """Use a logarithmic axis, with a linear piece at its start if it has to reach 0."""
    if lams.all():
        ax.set_xscale("log")
    elif lams.any():
        first, last = np.floor(np.log10([lams[lams > 0].min(), lams.max()]))
        ax.set_xscale("symlog", linthresh=10**first, linscale=max(0.5, (last - first) / 10))
        ax.set_xticks([0, *10 ** np.arange(first, last + 1, (last - first) // 7 + 1)])
        ax.set_xlim(0, 1.2 * lams.max())


def path_plot(path: RidgePath | LassoPath, ax: "Axes | None" = None) -> Figure:
    """Plot each slope against the penalty, on the scale that was penalised. The ten largest are named."""
    require_result("path_plot", path, RidgePath | LassoPath, "ridge_path, lasso_path or elastic_net_path")
    order, scales = np.argsort(path.lams), path.centred.scales
    lams, slopes = path.lams[order], (path.slopes * scales)[order]
    title = path.title if isinstance(path, LassoPath) else "Ridge path"
    figure, ax = axes(ax, title, "penalty λ", "coefficient" if (scales == 1).all() else "standardised coefficient")
    _penalty_axis(ax, lams)
    if isinstance(path, LassoPath) and lams.any():  # its straight pieces are curves on this axis
        fine = np.union1d(lams, np.geomspace(lams[lams > 0].min() / (1 if lams.all() else 10), lams.max(), 200))
        lams, slopes = fine, np.column_stack([np.interp(fine, lams, b) for b in slopes.T])
    ax.axhline(0, **guide())
    ranked = np.argsort(-np.abs(slopes).max(axis=0))[: np.count_nonzero(slopes.any(axis=0))]
    if len(ranked) > _MOST_NAMED:
        ax.plot(lams, slopes[:, ranked[_MOST_NAMED:]], color=GUIDE, alpha=0.25, linewidth=0.6)
    if len(named := ranked[:_MOST_NAMED]):
        lines = ax.plot(lams, slopes[:, named], linewidth=1.4, marker="o" if len(lams) == 1 else "")
        labels = [plain(path.centred.data.names[j]) for j in named]
        ax.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=8)
    return figure


def tuning_plot(tuning: Tuning, ax: "Axes | None" = None) -> Figure:
    """Plot the error of prediction, with a standard error on each side, against what was tuned."""
    require_result("tuning_plot", tuning, Tuning, "tune_ridge, tune_lasso or tune_pcr")
    by_penalty, order = tuning.parameter == "lam", np.argsort(tuning.values)
    x, error, se = tuning.values[order], tuning.error[order], tuning.se[order]
    figure, ax = axes(ax, tuning.title, "penalty λ" if by_penalty else "components", "mean squared error")
    ax.fill_between(x, error - se, error + se, color=INK, alpha=0.15, linewidth=0)
    ax.plot(x, error, color=INK, marker="o" if len(x) < 30 else "", markersize=4)
    ax.axvline(tuning.best, **guide(color=ACCENT, linestyle="-", label=f"least error, at {tuning.best:.3g}"))
    ax.axvline(tuning.best_1se, **guide(color=ACCENT, label=f"simplest within 1 se, at {tuning.best_1se:.3g}"))
    if by_penalty:
        _penalty_axis(ax, x.astype(float))
    else:
        whole_ticks(ax)
    legend_below(ax)
    return figure


def scree_plot(components: Components, ax: "Axes | None" = None) -> Figure:
    """Plot each component's share of the variance, and their running total. Theorem: ``pca_total_variance``."""
    require_result("scree_plot", components, Components, "pca")
    share = components.share
    figure, ax = axes(ax, "Scree plot", "component", "share of the variance")
    k, marker = np.arange(1, len(share) + 1), "o" if len(share) < 50 else ""
    ax.plot(k, share, color=INK, marker=marker, markersize=4, label="each")
    ax.plot(k, share.cumsum(), **guide(color=ACCENT, marker=marker, markersize=3, label="cumulative"))
    ax.set(xlim=(0.5, len(share) + 0.5), ylim=(0, 1.04))
    ax.yaxis.set_major_formatter("{x:.0%}")
    whole_ticks(ax)
    legend_below(ax)
    return figure


def boxcox_plot(found: BoxCox, ax: "Axes | None" = None) -> Figure:
    """Plot the profile log-likelihood, with the estimate and its interval. Theorem: ``box_cox_profile_likelihood``."""
    require_result("boxcox_plot", found, BoxCox, "boxcox")
    figure, ax = axes(ax, "Box–Cox transformation", "power λ", "profile log-likelihood")
    order, (lower, upper) = np.argsort(found.lambdas), found.interval
    ax.plot(found.lambdas[order], found.loglik[order], color=INK)
    ax.axhline(found.cutoff, **guide())
    ax.axvline(found.estimate, color=ACCENT, linewidth=1.2, label=f"estimate {found.estimate:.3g}")
    ends = np.clip([lower, upper], *ax.get_xlim())
    ax.axvspan(*ends, color=ACCENT, alpha=0.12, linewidth=0, label=f"interval {lower:.3g} to {upper:.3g}")
    legend_below(ax)
    return figure
