"""Each plot draws the numbers that it claims to, whatever the fit and its labels."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import numeric

rng = np.random.default_rng(0)
Z = rng.normal(size=(30, 3))
X, y = np.column_stack([np.ones(30), Z]), np.exp(Z[:, 0] / 2 + rng.normal(size=30) / 4)
fit = numeric.ols(X, y)
DIAGNOSTICS = [numeric.residual_plot, numeric.qq_plot, numeric.sequence_plot, numeric.leverage_plot]


def drawn(figure):
    assert isinstance(figure, Figure)
    figure.draw_without_rendering()
    (ax,) = figure.axes
    assert ax.get_title("left") and ax.get_xlabel() and ax.get_ylabel()
    return ax


def points(figure):
    return np.array(drawn(figure).collections[0].get_offsets()).T


def test_scatter_plots_show_the_measures():
    found, e = numeric.influence(fit), fit.residuals
    np.testing.assert_allclose(points(numeric.residual_plot(fit)), [fit.fitted, e])
    np.testing.assert_allclose(points(numeric.sequence_plot(fit)), [range(30), e])
    np.testing.assert_allclose(points(numeric.leverage_plot(found)), [found.leverage, found.standardized])
    np.testing.assert_allclose(points(numeric.qq_plot(fit))[1], np.sort(found.standardized))
    np.testing.assert_allclose(points(numeric.lag_plot(fit, 2)), [e[:-2], e[2:]])


def test_a_sequence_follows_the_row_labels_if_they_count_upwards():
    for labels, want in (range(1, 31), range(1, 31)), (range(30, 0, -1), range(30)):
        assert list(points(numeric.sequence_plot(numeric.ols(X, pd.Series(y, labels))))[0]) == list(want)


def test_curves_show_the_results():
    ridge, tuning, power = numeric.ridge_path(Z, y, [1, 10]), numeric.tune_pcr(Z, y, rng=0), numeric.boxcox(fit)
    lasso, components = numeric.lasso_path(Z, y), numeric.pca(Z)
    for figure, xs, ys in [
        (numeric.path_plot(ridge), ridge.lams, ridge.slopes[:, 1]),
        (numeric.path_plot(lasso), lasso.lams, lasso.slopes[:, 0]),
        (numeric.tuning_plot(tuning), tuning.values, tuning.error),
        (numeric.scree_plot(components), [1, 2, 3], components.share),
        (numeric.boxcox_plot(power), power.lambdas, power.loglik),
        (numeric.acf_plot(fit, 4), range(5), numeric.acf(fit, 4).acf),
    ]:
        assert any(np.allclose(np.interp(xs, *line.get_data()), ys) for line in drawn(figure).lines)


def test_the_coloured_tail_is_the_p_value():
    test = numeric.permutation_test(y[:5], y[5:11])
    every, tail = (steps.get_data().values.sum() for steps in drawn(numeric.permutation_plot(test)).patches)
    assert (every, tail) == pytest.approx((1, test.p_value))


@pytest.mark.parametrize("plot", DIAGNOSTICS)
@pytest.mark.filterwarnings("error")
def test_awkward_fits_are_drawn_on_the_axes_given(plot):
    fits = [
        numeric.ols(X[:4], y[:4]),
        numeric.ols(X[:, 0], y),
        numeric.wls(np.column_stack([X, X, np.arange(30) == 1]), y, np.arange(30) % 3),
        numeric.glm(X, np.arange(30) % 2),
    ]
    for awkward in fits:
        ax = Figure().add_subplot()
        assert drawn(plot(awkward, ax=ax)) is ax


@pytest.mark.parametrize("plot", DIAGNOSTICS)
def test_labels_stay_text_and_do_not_cover_each_other(plot):
    outlying = pd.Series(np.where(np.arange(30) // 3 == 4, 9, y), [rf"$\no{{$ row {i}" for i in range(30)])
    ax = drawn(plot(numeric.ols(X[:, :2], outlying)))
    boxes = [Text.get_window_extent(label) for label in ax.texts]
    assert len(boxes) == 3 and all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_a_plot_of_many_rows_is_small_and_keeps_the_outlier():
    many = np.random.default_rng(1).normal(size=50_000)
    many[123] = 40
    shown = points(numeric.sequence_plot(numeric.ols(np.ones(len(many)), many)))
    assert shown.shape[1] < 8_000 and 123 in shown[0]


def test_a_notebook_shows_a_plot():
    assert numeric.qq_plot(fit)._repr_png_().startswith(b"\x89PNG")
