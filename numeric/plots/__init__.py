"""Plots. Each returns a Matplotlib figure, and Matplotlib is imported only when the first is drawn."""

from numeric.plots.residuals import acf_plot, lag_plot, leverage_plot, qq_plot, residual_plot, sequence_plot

__all__ = ["acf_plot", "lag_plot", "leverage_plot", "qq_plot", "residual_plot", "sequence_plot"]
