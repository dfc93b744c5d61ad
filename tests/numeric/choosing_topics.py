"""For each topic of the R scripts that selects, penalises or resamples, the same values from the same arguments."""

import numpy as np

import numeric
from tests.numeric.fitting_topics import attributes, design, fit_lm


def predictors(d, formula):
    z = design(d, formula)
    return z.X.drop(columns="(Intercept)"), z.response


def loocv(d, formula):
    return attributes(numeric.loocv(fit_lm(d, formula)), "rows errors press mse")


def kfold(d, formula, folds, weights=None):
    return attributes(numeric.cross_validate(fit_lm(d, formula, weights), d[folds]), "rows errors mse")


def permutation_exact(d, response, group, levels):
    samples = [d[response][d[group] == level] for level in levels]
    sides = {"p_less": "less", "p_greater": "greater", "p_two_sided": "two-sided"}
    tests = {name: numeric.permutation_test(*samples, alternative=side, exact=True) for name, side in sides.items()}
    found = tests["p_less"]
    return {"difference": found.statistic, "splits": found.splits} | {name: t.p_value for name, t in tests.items()}


def bootstrap(d, formula, indices):
    fit = fit_lm(d, formula)
    draws = {method: numeric.bootstrap(fit, method, indices=indices).coef for method in ("pairs", "residual")}
    return draws | {"residual_se_limit": fit.se * np.sqrt(fit.df_resid / fit.n)}


def step(d, formula, direction, criterion):
    z = design(d, formula)
    terms = {label: [z.columns[j] for j in columns] for label, columns in z.terms.items()}
    found = numeric.stepwise(*predictors(d, formula), direction, criterion, terms=terms)
    n, rss = found.path.centred.data.n, found.steps["rss"]
    printed = n * np.log(rss / n) + (2 if criterion == "aic" else np.log(n)) * found.steps["rank"]
    return attributes(found, "moves terms coef aic bic") | {"columns": found.names, "rss": rss, "extract_aic": printed}


def best_subsets(d, formula):
    found = numeric.best_subsets(*predictors(d, formula))
    return attributes(found, "rss adj_r2 cp aic bic") | {"subsets": [list(names) for names in found.subsets]}


def pca(d, formula, scale, components):
    X, y = predictors(d, formula)
    found = numeric.pca(X, standardize=scale)
    values = {"columns": found.names, "sdev": found.sdev, "rotation": found.loadings}
    regression = numeric.pcr(X, y, components, standardize=scale)
    return values | {"scores_first_rows": found.scores[:3], "pcr_coef": regression.coef}


def ridge(d, formula, lambda2, standardize):
    path = numeric.ridge_path(*predictors(d, formula), lambda2, standardize=standardize)
    return attributes(path, "coef df") | {"columns": path.names, "loocv_mse": path.loo_error}


def elastic_net(d, formula, lambda1, standardize, lambda2=0):
    path = numeric.elastic_net_path(*predictors(d, formula), lambda1, ridge=lambda2, standardize=standardize)
    return attributes(path, "coef objective") | {"columns": path.names, "lambda1_max": path.lam_max}


lasso = elastic_net
