"""For each topic of the R scripts that fits or tests a model, the same values from the same arguments."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.linalg import toeplitz as toeplitz_matrix

import numeric
from numeric.analysis.design import build_design
from numeric.analysis.formula import parse_formula
from numeric.analysis.table import from_frame
from numeric.diagnostics.influence import normal_quantiles

KINDS = {1: "sequential", 2: "hierarchical", 3: "marginal"}


def design(d, formula):
    """The design with a row for each row of `d`, so that dropping missing values is left to the code under test."""
    table = from_frame(d)
    built = build_design(parse_formula(formula, table), table)

    def padded(values):
        full = np.full((len(d), *values.shape[1:]), np.nan)
        full[built.rows] = values
        return full

    X = pd.DataFrame(padded(built.X), columns=built.columns)
    offset = None if built.offset is None else padded(built.offset)
    return replace(built, X=X, response=padded(built.response), offset=offset)


def fit_lm(d, formula, weights=None):
    z = design(d, formula)
    intercept = z.formula.intercept  # R goes by the formula alone
    return numeric.ols(z.X, z.response, weights=weights and d[weights], offset=z.offset, intercept=intercept)


def fit_glm(d, formula, link, weights=None):
    z = design(d, formula)
    family = "poisson" if link == "log" else link
    return numeric.glm(z.X, z.response, family, weights=weights and d[weights], offset=z.offset)


def estimates(fit):
    values = {"columns": fit.names, "aliased": fit.aliased, "coef": fit.coef, "se": fit.se, "p": fit.p_value}
    return values | dict.fromkeys("tz", fit.statistic)


def attributes(result, names):
    return {name: getattr(result, name) for name in names.split()}


def anova_columns(table):
    return attributes(table, "terms df ss f") | {"p": table.p_value}


def f_columns(test):
    return {"f": test.statistic, "df": test.df, "p": test.p_value}


def lm(d, formula, weights=None, level=0.95):
    fit = fit_lm(d, formula, weights)
    f = fit.f_test
    values = attributes(fit, "n rank df_resid sigma rss r2 adj_r2 loglik aic bic rows fitted")
    values |= {"confint": fit.confint(level), "vcov": fit.cov, "resid": fit.residuals}
    return estimates(fit) | values | {"f": f.statistic, "f_df": f.df, "f_p": f.p_value}


def predict(d, formula, new, level=0.95, weights=None, new_weights=1):
    both = pd.concat([d, pd.DataFrame(new).assign(**{formula.split()[0]: 0.0})], ignore_index=True)
    z, rows = design(both, formula), slice(len(d), None)
    offset = None if z.offset is None else z.offset[rows]
    found = numeric.predict(fit_lm(d, formula, weights), z.X[rows], level=level, weights=new_weights, offset=offset)
    return attributes(found, "fit confidence prediction") | {"se_fit": found.se}


def influence(d, formula, weights=None):
    found = numeric.influence(fit_lm(d, formula, weights))
    return row_measures(found) | {"qq_theoretical": normal_quantiles(len(found.rows))}


def deletion(d, formula, weights):
    return attributes(numeric.influence(fit_lm(d, formula, weights)), "dfbetas covratio")


def row_measures(found):
    scaled = {"rstandard": found.standardized, "rstudent": found.studentized}
    return attributes(found, "rows dffits") | scaled | {"hat": found.leverage, "cooks": found.cooks_distance}


def anova_sequential(d, formula, weights=None):
    return anova_columns(numeric.anova(fit_lm(d, formula, weights), design(d, formula).terms))


def anova_marginal(d, formula, type):
    z = design(d, formula)
    if type == 2:
        return anova_columns(numeric.anova(numeric.ols(z.X, z.response), z.terms, KINDS[type]))
    response, *factors = re.split(r" [~*] ", formula)
    A, B = (dummies[:, :-1] - dummies[:, -1:] for dummies in (pd.get_dummies(d[f]).to_numpy(float) for f in factors))
    X = np.column_stack([np.ones(len(d)), A, B, *(a * b for a in A.T for b in B.T)])
    return anova_columns(numeric.anova(numeric.ols(X, d[response]), {"(Intercept)": [0], **z.terms}, KINDS[type]))


def twoway(d, formula, type):
    columns = [d[name] for name in re.split(r" [~*+] ", formula)]
    return anova_columns(numeric.twoway(*columns, interaction="*" in formula, kind=KINDS[type]))


def comparison(found):
    return attributes(found, "df_resid rss df ss f") | {"p": found.p_value}


def anova_nested(d, reduced, full):
    large = fit_lm(d, full)
    return comparison(numeric.nested_f(fit_lm(d.iloc[large.rows], reduced), large))


def lack_of_fit(d, formula, groups):
    implied = all(group in formula for group in groups)
    return comparison(numeric.lack_of_fit(fit_lm(d, formula), None if implied else d.groupby(groups).ngroup()))


def anova_oneway(d, response, group):
    found = numeric.oneway(d[response], d[group])
    return anova_columns(found) | attributes(found, "levels sizes means")


def random_oneway(d, response, group):
    found = numeric.random_oneway(d[response], d[group])
    variances = dict(zip(["var_group", "var_error"], found.variances, strict=True))
    return f_columns(found.tests[0]) | variances | {"ms": found.ms, "n0": found.replicates[0]}


def random_twoway(d, response, a, b, model):
    found = numeric.random_twoway(d[response], d[a], d[b], model)
    tests = dict(zip(["test_a", "test_b", "test_ab"], map(f_columns, found.tests), strict=True))
    variances = dict(zip(["var_a", "var_b", "var_ab", "var_error"], found.variances, strict=True))
    return attributes(found, "ms df") | tests | variances


def reml(d, formula):
    factors = {name: d.groupby(name.split(":")).ngroup() for name in re.findall(r"\(1 \| (\S+)\)", formula)}
    found = numeric.reml(fit_lm(d, formula.partition(" + (1")[0]), factors)
    return dict(zip([*factors, "Residual"], found.variances, strict=True))


def t_test(d, kind, response, group=None, levels=None, alternative="two-sided", **options):
    samples = [d[response]] if group is None else [d[response][d[group] == level].to_numpy() for level in levels]
    found = numeric.t_test(*samples, *[kind] * bool(group), alternative=alternative, **options)
    return {"t": found.statistic, "df": found.df[0], "p": found.p_value, "se": found.se, "confint": found.interval}


def vif(d, formula):
    found = numeric.vif(fit_lm(d, formula))
    return {
        "columns": found.names,
        "vif": found.vif,
        "cor": found.correlation,
        "cor_eigenvalues": found.eigenvalues,
    }


def boxcox(d, formula, lambdas):
    found = numeric.boxcox(fit_lm(d, formula), lambdas)
    top = {"lambda_hat": found.estimate, "loglik_max": found.max_loglik}
    return top | {"loglik": found.loglik, "confint": found.interval}


def gls_ar1(d, formula, method, rho=None):
    z = design(d, formula)
    fit = numeric.gls_ar1(z.X, z.response, rho, method=method)
    return estimates(fit) | attributes(fit, "rho sigma loglik")


ar1_gaps = gls_ar1


def gls(d, formula, toeplitz):
    z = design(d, formula)
    fit = numeric.gls(z.X, z.response, toeplitz_matrix(np.pad(toeplitz, (0, len(d) - len(toeplitz)))))
    return estimates(fit) | {"sigma": fit.sigma}


def robust_cov(d, formula, weights=None):
    fit = fit_lm(d, formula, weights)
    kept = np.flatnonzero(~fit.aliased)
    covariances = {f"HC{k}": numeric.robust(fit, f"HC{k}").cov[np.ix_(kept, kept)] for k in range(4)}
    return covariances | {"columns": [fit.names[j] for j in kept]}


def breusch_pagan(d, formula):
    found = numeric.breusch_pagan(fit_lm(d, formula))
    return {"statistic": found.statistic, "p": found.p_value}


def durbin_watson(d, formula):
    greater, either = (numeric.durbin_watson(fit_lm(d, formula), side) for side in ("greater", "two-sided"))
    return {"dw": greater.statistic, "p_greater": greater.p_value, "p_two_sided": either.p_value}


def autocorrelation(d, formula, lags, fitdf=0):
    fit = fit_lm(d, formula)
    test = numeric.ljung_box(fit, lags, fitdf)
    values = {"ljung_box": test.statistic, "df": test.df[0], "p": test.p_value}
    return attributes(numeric.acf(fit, lags), "acf autocovariance") | values


def power_t(d, type, alternative, **given):
    options = {"alpha": given.pop("sig.level"), "alternative": alternative.replace(".", "-")}
    return attributes(numeric.power_t(**given, **options, kind=type.replace(".", "-")), "n delta power")


def power_anova(d, **given):
    return attributes(numeric.power_anova(**given), "power ncp")


def power_f(d, **given):
    return {"power": numeric.power_f(**given)}


def glm(d, formula, link):
    fit = fit_glm(d, formula, link)
    values = attributes(fit, "n df_resid deviance null_deviance loglik aic bic rows fitted")
    return estimates(fit) | values | {"confint_wald": fit.confint()}


def glm_more(d, formula, reduced, link, weights):
    fit = fit_glm(d, formula, link, weights)
    test = numeric.likelihood_ratio(fit_glm(d, reduced, link, weights), fit)
    values = attributes(fit, "coef se deviance null_deviance aic") | row_measures(numeric.influence(fit))
    return values | {"HC3": numeric.robust(fit).cov, "p": test.p_value}
