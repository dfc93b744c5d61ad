"""The lines, bands and labels that help to read a plot are where their definitions put them."""

import numpy as np
import pytest
from matplotlib.text import Text
from numpy.testing import assert_allclose
from scipy import stats

import numeric
from numeric.plots import canvas

rng = np.random.default_rng(0)
Z = rng.normal(size=(12, 2)) * np.r_[5, np.ones(11)][:, None]
X, y = np.column_stack([np.ones(12), Z]), np.exp(rng.normal(size=12))
fit = numeric.ols(X, y)


def blank():
    return canvas.axes(None, "", "", "")[1]


def lines(figure):
    """The points of each line, by its label or else by its position."""
    return {
        k if line.get_label()[0] == "_" else line.get_label(): line.get_xydata().T
        for k, line in enumerate(figure.axes[0].lines)
    }


@pytest.mark.parametrize(
    "plot", [numeric.residual_plot, numeric.sequence_plot, numeric.leverage_plot, numeric.acf_plot]
)
def test_a_line_marks_zero(plot):
    assert not lines(plot(fit))[0][1].any()


def test_the_contours_are_of_cooks_distance():
    figure = numeric.leverage_plot(fit)
    drawn = lines(figure)
    assert_allclose(drawn["twice the mean leverage"][0], 2 * 3 / 12)
    for distance, mirrored in (0.5, 3), (1, 5):
        h, r = drawn[f"Cook's distance {distance}"]
        assert_allclose(r**2 * h / (1 - h) / 3, distance)
        assert_allclose(drawn[mirrored], [h, -r])
    assert figure.axes[0].get_xlim() == (0, h[-1])
    assert list(lines(numeric.leverage_plot(numeric.ols(np.ones(60), np.sin(range(60)))))) == [
        0,
        "twice the mean leverage",
    ]


def test_a_glm_is_plotted_by_its_pearson_residuals_and_lone_rows_are_counted():
    model = numeric.glm(np.column_stack([X, np.arange(12) == 5]), y, "poisson")
    ax = numeric.leverage_plot(model).axes[0]
    h, r = ax.collections[0].get_offsets().T
    assert_allclose(r**2 * h / (1 - h) / 4, np.delete(numeric.influence(model).cooks_distance, 5))
    assert ax.get_xlabel() == "leverage (not shown: 1 of leverage 1)"


def test_the_axes_name_the_kind_of_residual():
    models = fit, numeric.wls(X, y, y), numeric.glm(X, y, "poisson")
    names = [numeric.residual_plot(model).axes[0].get_ylabel() for model in models]
    assert names == ["residual", "weighted residual", "deviance residual"]


def test_the_qq_line_joins_the_quartiles():
    ax = numeric.qq_plot(fit).axes[0]
    quartiles = stats.norm.ppf([0.25, 0.75]), np.quantile(numeric.influence(fit).standardized, [0.25, 0.75])
    assert_allclose([ax.lines[0].get_xy1(), ax.lines[0].get_xy2()], np.transpose(quartiles))
    assert_allclose(ax.collections[0].get_offsets()[:, 0], stats.norm.ppf((np.arange(12) + 0.5) / 12))


def test_the_lag_line_has_the_autocorrelation_as_its_slope():
    series = np.r_[y, 9, -9]
    across, up = lines(numeric.lag_plot(series, 2))[0]
    assert_allclose(across, [y.min(), y.max()])
    assert_allclose(up - series.mean(), numeric.acf(series).acf[2] * (across - series.mean()))


def test_the_acf_has_its_band_and_stems():
    found, ax = numeric.acf(y, 3), numeric.acf_plot(y, 3).axes[0]
    assert_allclose(ax.patches[0].get_bbox().intervaly, [-found.band, found.band])
    assert_allclose(ax.collections[0].get_segments(), [[(k, 0), (k, r)] for k, r in enumerate(found.acf)])


def test_tuning_has_a_band_of_one_standard_error_and_both_choices():
    found = numeric.tune_ridge(Z, y, [1, 10, 100])
    ax = numeric.tuning_plot(found).axes[0]
    band = np.unique(ax.collections[0].get_paths()[0].vertices[:, 1])
    assert_allclose(band, np.sort([*found.error - found.se, *found.error + found.se]))
    assert [line.get_xdata()[0] for line in ax.lines[1:]] == [found.best, found.best_1se]
    other = numeric.tuning_plot(numeric.tune_pcr(Z, y, rng=0)).axes[0]
    assert [(each.get_xlabel(), each.get_xscale()) for each in (ax, other)] == [
        ("penalty λ", "log"),
        ("components", "linear"),
    ]


def test_a_path_names_its_ten_largest_slopes_on_the_scale_that_was_penalised():
    A = np.random.default_rng(0).normal(size=(30, 13)) * np.arange(1, 14)
    path = numeric.ridge_path(A, A @ np.ones(13), [0, 0.3, 50], standardize=True)
    ax, slopes = numeric.path_plot(path).axes[0], path.slopes * A.std(axis=0)
    ranked = np.argsort(-np.abs(slopes).max(axis=0))
    assert [text.get_text() for text in ax.get_legend().texts] == [f"x{j}" for j in ranked[:10]]
    assert_allclose([line.get_ydata() for line in ax.lines[1:]], slopes.T[np.roll(ranked, 3)])
    assert (ax.get_ylabel(), ax.get_xlim(), ax.xaxis.get_transform().linthresh) == (
        "standardised coefficient",
        (0, 60),
        0.1,
    )


def test_a_lasso_path_is_drawn_between_its_knots():
    path = numeric.lasso_path(Z, y)
    ax = numeric.path_plot(path).axes[0]
    lams, slope = ax.lines[1].get_data()
    assert_allclose(
        slope, numeric.lasso_path(Z, y, lams).slopes[:, np.abs(path.slopes).max(axis=0).argmax()], atol=1e-14
    )
    assert_allclose(lams[:2], [0, path.lams[-2] / 10])
    assert ax.get_ylabel() == "coefficient"


def test_the_scree_plot_counts_components_from_one():
    figure = numeric.scree_plot(numeric.pca(Z))
    assert lines(figure)["each"][0].tolist() == [1, 2]
    assert figure.axes[0].get_xlim() == (0.5, 2.5) and figure.axes[0].get_ylim()[0] == 0


def test_box_cox_shades_its_interval():
    found = numeric.boxcox(fit)
    ax = numeric.boxcox_plot(found).axes[0]
    assert_allclose(ax.patches[0].get_bbox().intervalx, found.interval)
    assert (ax.lines[1].get_ydata()[0], ax.lines[2].get_xdata()[0]) == (found.cutoff, found.estimate)


@pytest.mark.parametrize(("unit", "points"), [(1, 1), (7, 3)])
def test_each_bin_spans_as_many_points_of_a_lattice(unit, points):
    test = numeric.permutation_test([0, 1, 2, 9 * unit], [3, 4, 5, 11 * unit])
    edges = numeric.permutation_plot(test).axes[0].patches[0].get_data().edges
    assert_allclose(edges, test.null.min() - 0.25 + 0.5 * points * np.arange(len(edges)))
    assert edges[-2] < test.null.max() < edges[-1]


@pytest.mark.parametrize(("n", "span"), [(10, 2 / 3), (299, 2 / 3), (300, 1 / 3)])
def test_the_trend_is_a_running_line_with_tricube_weights(n, span):
    ax, (u, v) = blank(), np.random.default_rng(n).normal(size=(2, n))
    canvas.trend(ax, u[:9], v[:9])
    canvas.trend(ax, 0 * u, v)
    canvas.trend(ax, u, v)
    ((grid, heights),) = lines(ax.figure).values()
    assert (grid[0], grid[-1], len(grid)) == (u.min(), u.max(), min(n, 41))
    for at, height in zip(grid, heights, strict=True):
        distance = np.abs(u - at) / np.quantile(np.abs(u - at), span) / 1.001
        assert_allclose(height, numeric.wls(np.vander(u - at, 2), v, (1 - distance.clip(0, 1) ** 3) ** 3).coef[1])


def test_a_crowded_scatter_has_one_point_for_each_cell_and_the_darkest_on_top():
    across, up = np.indices((110, 70)).reshape(2, -1) + 5.0
    ax = blank()
    canvas.scatter(ax, np.r_[across, np.full(19, 5), np.nan], np.r_[up, np.full(19, 74), 1])
    (dots,) = ax.collections
    assert 0.9 * len(up) < len(dots.get_offsets()) <= len(up) and dots.get_offsets()[-1].tolist() == [5, 74]
    assert_allclose(dots.get_clim(), [-np.log(20), np.log(20)])


def test_a_label_is_cut_to_24_letters():
    assert [canvas.plain("x" * n) for n in (23, 24, 25)] == ["x" * 23, "x" * 24, "x" * 23 + "…"]


def test_only_points_that_stand_out_are_named():
    for sizes, named in ([1, 5, 0, 3, 4], "bde"), ([0, 0.5, np.nan, -1, 0], "b"):
        ax, at = blank(), np.arange(5.0)
        canvas.scatter(ax, at, at)
        canvas.name_extremes(ax, at, at, np.array(sizes), "abcde")
        assert {label.get_text(): label.xy[0] for label in ax.texts} == {name: "abcde".index(name) for name in named}


@pytest.mark.parametrize("seed", range(4))
def test_labels_lie_near_their_points_inside_the_axes_and_cover_none(seed):
    ax, (u, v) = blank(), np.random.default_rng(seed).uniform(size=(2, 60))
    u, v = 100 + 30 * u, v / 50 - 7
    canvas.scatter(ax, u, v)
    canvas.name_extremes(ax, u, v, np.abs(u - 115) if seed % 2 else v + 7, [f"row {i:06}" for i in range(60)])
    ax.figure.draw_without_rendering()
    dots, frame = ax.transData.transform(np.column_stack([u, v])), ax.bbox.padded(12)
    for label in ax.texts:
        box = Text.get_window_extent(label)
        assert frame.count_contains(box.corners()) == 4 and not box.count_contains(dots)
        assert box.padded(70).contains(*ax.transData.transform(label.xy))


@pytest.mark.parametrize(
    ("lams", "powers", "linear"),
    [([0.3, 50], [-1, 0, 1], 0.5), ([2e-3, 3e5], [-3, -1, 1, 3, 5], 0.8), ([20, 2e7], range(1, 8), 0.6)],
)
def test_the_penalty_axis_has_a_few_powers_of_ten_and_room_for_zero(lams, powers, linear):
    ax = numeric.path_plot(numeric.ridge_path(Z, y, [0, *lams])).axes[0]
    assert_allclose(ax.get_xticks(), [0, *10.0 ** np.array(powers)])
    assert_allclose(ax.xaxis.get_transform().linscale, linear)


def test_the_mark_of_high_leverage_is_left_out_where_no_row_could_pass_it():
    marked = ["twice the mean leverage" in lines(numeric.leverage_plot(numeric.ols(X[:n], y[:n]))) for n in (5, 6, 7)]
    assert marked == [False, False, True]


def test_a_point_that_is_not_drawn_is_not_named():
    ax, u, v = blank(), np.array([0, 1, np.nan, 3]), np.array([0, np.inf, 2, 3])
    canvas.scatter(ax, u, v)
    canvas.name_extremes(ax, u, v, np.arange(1.0, 5), "abcd")
    assert {label.get_text() for label in ax.texts} == {"a", "d"}


def test_two_rows_can_be_plotted():
    assert len(numeric.residual_plot(numeric.ols([1, 1], [0, 1])).axes[0].texts) == 2
