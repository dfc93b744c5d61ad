"""The plot of a permutation test."""

import numpy as np

from numeric.errors import require_result
from numeric.plots.canvas import ACCENT, INK, Axes, Figure, axes, legend_below
from numeric.resampling.permutation import PermutationTest

_BINS = 50


def _edges(test: PermutationTest) -> np.ndarray:
    """Return the edges of the bins. If the differences lie on a lattice, every bin spans as many of its points."""
    values = np.unique(test.null)
    gaps = np.diff(values)
    step = gaps[gaps > test.rounding].min(initial=np.ptp(values) or 1)
    width = step * max(np.ceil(np.ptp(values) / _BINS / step), 1)
    return values[0] - step / 2 + width * np.arange((np.ptp(values) + step / 2) // width + 2)


def permutation_plot(test: PermutationTest, ax: "Axes | None" = None) -> Figure:
    """Plot the differences of means under the null. The coloured tail is the p-value."""
    require_result("permutation_plot", test, PermutationTest, "permutation_test")
    title = f"Permutation test: p = {test.p_value:.3g}"
    figure, ax = axes(ax, title, "difference of means", f"share of {test.splits:,} splits")
    edges = _edges(test)
    every, tail = (
        np.histogram(null, edges)[0] / test.splits for null in (test.null, test.null[test.extreme(test.alternative)])
    )
    ax.stairs(every, edges, fill=True, color=INK, alpha=0.45)
    ax.stairs(tail, edges, fill=True, color=ACCENT, label="at least as extreme")
    ax.axvline(test.statistic, color="black", linewidth=1, label=f"observed: {test.statistic:.4g}")
    legend_below(ax)
    return figure
