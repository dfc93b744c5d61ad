"""Plots. Each returns a Matplotlib figure, and Matplotlib is imported only when the first is drawn."""

from numeric.plots.permutation import permutation_plot
from numeric.plots.residuals import acf_plot, lag_plot, leverage_plot, qq_plot, residual_plot, sequence_plot
from numeric.plots.tuning import boxcox_plot, path_plot, scree_plot, tuning_plot

__all__ = [
    "acf_plot",
    "boxcox_plot",
    "lag_plot",
    "leverage_plot",
    "path_plot",
    "permutation_plot",
    "qq_plot",
    "residual_plot",
    "scree_plot",
    "sequence_plot",
    "tuning_plot",
]
