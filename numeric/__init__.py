"""The mathematics of regression in floating point, a module for each topic."""

from numeric.autocorrelation import Autocorrelation, acf, durbin_watson, ljung_box
from numeric.collinearity import Collinearity, vif
from numeric.diagnostics import Influence, deleted_residuals, influence, leverage
from numeric.errors import ConvergenceError, DataError, SeparationError
from numeric.generalized import GlmFit, glm
from numeric.inference import Estimates, Test, linear_hypothesis
from numeric.least_squares import Fit, Model, ols, wls
from numeric.sandwich import breusch_pagan, robust
from numeric.tables import Table

__all__ = [
    "Autocorrelation",
    "Collinearity",
    "ConvergenceError",
    "DataError",
    "Estimates",
    "Fit",
    "GlmFit",
    "Influence",
    "Model",
    "SeparationError",
    "Table",
    "Test",
    "acf",
    "breusch_pagan",
    "deleted_residuals",
    "durbin_watson",
    "glm",
    "influence",
    "leverage",
    "linear_hypothesis",
    "ljung_box",
    "ols",
    "robust",
    "vif",
    "wls",
]
