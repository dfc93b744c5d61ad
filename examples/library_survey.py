"""Print a table of the laws that the installed scikit-learn and statsmodels break, as in docs/estimators.md."""

from functools import partial

import numpy as np
import sklearn
import statsmodels
import statsmodels.api as sm
from sklearn.linear_model import Lasso, LassoLars, LinearRegression, LogisticRegression, Ridge

from derivations.testing import survey

ESTIMATORS = {
    f"scikit-learn {sklearn.__version__}": [
        ("LinearRegression()", LinearRegression(), "ols"),
        ("LinearRegression()", LinearRegression(), "wls"),
        ("Ridge()", Ridge(), "ridge"),
        ("Lasso()", Lasso(), "lasso"),
        ("LassoLars(fit_intercept=False)", LassoLars(fit_intercept=False), "lasso"),
        ("LogisticRegression(C=np.inf)", LogisticRegression(C=np.inf), "logistic"),
    ],
    f"statsmodels {statsmodels.__version__}": [
        ("OLS", sm.OLS, "ols"),
        ("WLS", sm.WLS, "wls"),
        ("GLS", sm.GLS, "gls"),
        ("OLS.fit_regularized", sm.OLS, "ridge"),
        ("OLS.fit_regularized", sm.OLS, "lasso"),
        ("Logit", sm.Logit, "logistic"),
        ("GLM, binomial", partial(sm.GLM, family=sm.families.Binomial()), "logistic"),
    ],
}

print("| library | estimator | like | laws broken | likely cause |\n| --- | --- | --- | --- | --- |")
for library, estimators in ESTIMATORS.items():
    for name, estimator, like in estimators:
        failed = survey(estimator, like).failed
        cause = next((failure.cause for failure in failed.values() if failure.cause), "")
        print(f"| {library} | `{name}` | {like} | {', '.join(failed) or 'none'} | {cause} |")
