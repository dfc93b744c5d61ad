"""Four faults that `check_estimator` finds by itself in scikit-learn 1.9.1 and statsmodels 0.15.0.

Each is shown on plain data, and then as the kit reports it. A version that has mended one says so.
"""

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LassoLars, LinearRegression

from derivations.testing import LawFailure, check_estimator, exact


def report(estimator, like):
    try:
        print(f"\nNo fault in this version: {check_estimator(estimator, like=like)}\n")
    except LawFailure as failure:
        print(f"\n{failure}\n")


rng = np.random.default_rng(0)
x1, x2, noise = rng.normal(size=(3, 50))

print("== scikit-learn: LinearRegression drops a column when another is in much smaller units ==\n")
X, y = np.column_stack([x1, 1e7 * x2]), x1 + x2
print("LinearRegression", LinearRegression().fit(X, y).coef_)
print("exact           ", exact(np.column_stack([np.ones(50), X]), y).coef[1:])
report(LinearRegression(), "ols")

print("== scikit-learn: LassoLars goes wrong when two columns tie for entry ==\n")
X, y, lam = np.array([[0.0, 0], [1, 0], [0, 1]]), np.array([0.0, 1, 1]), 0.2
print("LassoLars", LassoLars(alpha=lam / (2 * len(y)), fit_intercept=False).fit(X, y).coef_)
print("exact    ", exact(X, y, like="lasso", lam=lam).coef)
report(LassoLars(fit_intercept=False), "lasso")

print("== statsmodels: WLS counts rows of weight zero in its degrees of freedom ==\n")
X, y, weights = np.column_stack([np.ones(50), x1]), x1 + noise, np.repeat([1.0, 0.0], [10, 40])
print("standard errors with 40 rows of weight zero", sm.WLS(y, X, weights=weights).fit().bse)
print("standard errors without those rows         ", sm.WLS(y[:10], X[:10]).fit().bse)
report(sm.WLS, "wls")

print("== statsmodels: fit_regularized stops short of the lasso's minimum on correlated columns ==\n")
X, y, lam = np.column_stack([x1, x1 + 0.1 * x2]), x2, 0.05
answers = {
    "fit_regularized": sm.OLS(y, X).fit_regularized(alpha=lam / (2 * len(y)), L1_wt=1).params,
    "exact          ": exact(X, y, like="lasso", lam=lam).coef,
}
for name, b in answers.items():
    print(name, b, f"objective {((y - X @ b) ** 2).sum() + lam * np.abs(b).sum():.3f}")
report(sm.OLS, "lasso")
