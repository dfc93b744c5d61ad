"""Twins of the plots: what is drawn is what the theorem says."""

import numpy as np
from hypothesis import strategies as st

import numeric
from tests.twins.choosing import RIDGE_ERROR, penalised
from tests.twins.registry import twin
from tests.twins.samples import ANY, PENALISED, POSITIVE, PREDICTORS, centred, samples


def _points(figure):
    return np.array(figure.axes[0].collections[0].get_offsets()).T


def _heights(figure):
    return [line.get_ydata() for line in figure.axes[0].lines]


@twin("fitted_orthogonal_to_residuals", numeric.residual_plot, ANY)
def residual_plot(at, X, y):
    point, (across, up) = at(X=X, y=y), _points(numeric.residual_plot(numeric.ols(X, y)))
    point.value(r"\hat y", across)
    point.value(r"\hat e", up)


@twin("residuals", numeric.sequence_plot, ANY)
def sequence_plot(at, X, y):
    at(X=X, y=y).right(_points(numeric.sequence_plot(numeric.ols(X, y)))[1])


@twin("residuals", numeric.lag_plot, ANY)
def lag_plot(at, X, y):
    at(X=X, y=y).right(_points(numeric.lag_plot(numeric.ols(X, y))), lambda e: [e[:-1], e[1:]])


@twin("standardised_residual", numeric.qq_plot, ANY)
def qq_plot(at, X, y):
    up = _points(numeric.qq_plot(numeric.ols(X, y)))[1]
    at(X=X, y=y).value(r"\frac{\hat e_i}{\sqrt{S^2 (1 - h_i)}}", up, np.sort)


@twin("cooks_distance", numeric.leverage_plot, ANY)
def leverage_plot(at, X, y):
    h, r = _points(numeric.leverage_plot(numeric.ols(X, y)))
    at(X=X, y=y).right(r**2 * h / (1 - h) / X.shape[1])


@twin("durbin_watson", numeric.acf_plot, st.tuples(samples()))
def acf_plot(at, y):
    e = centred(y)
    at(e=e, a=e[0], u=e[1:], v=e[:-1]).value(r"\hat\rho", _heights(numeric.acf_plot(y))[-1][1])


@twin("ridge_closed_form", numeric.path_plot, PENALISED)
def path_plot(at, Z, y, lam):
    penalised(at, Z, y, lam).right(
        np.sort(_heights(numeric.path_plot(numeric.ridge_path(Z, y, [lam])))[1:], None), np.sort
    )


@twin("ridge_deleted_residual", numeric.tuning_plot, PENALISED)
def tuning_plot(at, Z, y, lam):
    penalised(at, Z, y, lam).value(
        RIDGE_ERROR, _heights(numeric.tuning_plot(numeric.tune_ridge(Z, y, [99, lam])))[0][0]
    )


@twin("pca_total_variance", numeric.scree_plot, PREDICTORS)
def scree_plot(at, Z, y):
    found = numeric.pca(Z)
    at(Z=centred(Z)).right(
        _heights(numeric.scree_plot(found)), lambda total: [found.variance, found.variance.cumsum()] / total
    )


@twin("box_cox_profile_likelihood", numeric.boxcox_plot, POSITIVE)
def boxcox_plot(at, X, u):
    curve = _heights(numeric.boxcox_plot(numeric.boxcox(numeric.ols(X, u), [1, 0])))[0]
    at(X=X, u=u, y=np.log(u), **{"lambda": 0}).right(curve[0])


@twin("dummy_slope", numeric.permutation_plot, st.tuples(samples(), samples()))
def permutation_plot(at, u, v):
    (observed,) = numeric.permutation_plot(numeric.permutation_test(u, v)).axes[0].lines
    at(x=np.repeat([1, 0], [len(u), len(v)]), y=np.r_[u, v]).right(observed.get_xdata()[0])
