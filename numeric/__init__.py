"""The mathematics of regression in floating point, a module for each topic.

A module is imported when one of its names is first used, so a small fit does not wait for the rest of SciPy.
"""

from importlib import import_module
from typing import Any

# No module may share its name with an entry: importing it would hide the entry.
_NAMES = {
    "autocorrelation": "Autocorrelation acf durbin_watson ljung_box",
    "bayesian": "Posterior bayes",
    "collinearity": "Collinearity vif",
    "components": "Components PcrPath pca pcr",
    "correlated": "GlsFit gls gls_ar1",
    "diagnostics": "Influence deleted_residuals influence leverage",
    "errors": "ConvergenceError DataError SeparationError",
    "factorial": "OneWay RandomAnova oneway random_oneway random_twoway twoway",
    "generalized": "GlmFit glm",
    "inference": "Estimates Test linear_hypothesis",
    "instruments": "IvFit two_stage",
    "lasso": "LassoPath elastic_net_path lasso_path",
    "least_squares": "Fit Model ols wls",
    "means": "TTest t_test",
    "mixed": "VarianceComponents reml",
    "nested": "Comparison lack_of_fit likelihood_ratio nested_f",
    "permutation": "PermutationTest permutation_test",
    "plots": "acf_plot boxcox_plot lag_plot leverage_plot path_plot permutation_plot qq_plot residual_plot "
    "scree_plot sequence_plot tuning_plot",
    "power": "Power power_anova power_f power_t",
    "prediction": "Prediction predict",
    "resampling": "Bootstrap bootstrap",
    "ridge": "RidgePath ridge_path",
    "sandwich": "RobustEstimates breusch_pagan clustered newey_west robust",
    "selection": "Selection Subsets best_subsets stepwise",
    "splitting": "SplitInference split_inference",
    "sums_of_squares": "Anova anova",
    "tables": "Table",
    "transformations": "BoxCox boxcox boxcox_transform",
    "tuning": "Tuning tune_lasso tune_pcr tune_ridge",
    "validation": "Validation cross_validate loocv train_test_split",
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names.split()}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
