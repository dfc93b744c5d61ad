"""The quick ways are taken where they are safe, and only there. Work is counted, never timed."""

import tracemalloc
from unittest.mock import Mock

import numpy as np
import pytest
from numpy.testing import assert_allclose

import numeric
from numeric.algorithms import qr, refinement
from numeric.common import progress
from numeric.common.inputs import prepare
from numeric.generalized import fitting as generalized
from numeric.resampling import bootstrap as resampling
from numeric.resampling import validation
from numeric.selection import branch_and_bound
from numeric.shrinkage import homotopy, spectrum, tuning

rng = np.random.default_rng(0)
X, noise = rng.normal(size=(2500, 4)), rng.normal(size=2500)
y = X.sum(axis=1) / 2 + noise


@pytest.fixture
def watch(monkeypatch):
    """Replace a function by one that also records its calls."""

    def watch(owner, name):
        monkeypatch.setattr(owner, name, spy := Mock(wraps=getattr(owner, name)))
        return spy

    return watch


def inflated(factor):
    """X, with a last column whose standard error the first makes about this many times as large."""
    return np.column_stack([X[:, :-1], X[:, 0] + X[:, -1] / factor])


@pytest.mark.parametrize("unit", [1e-4, 1, 1e4])
@pytest.mark.parametrize(("rows", "factor", "by_qr"), [(2500, 1, 0), (2500, 21, 0), (2500, 29, 1), (2499, 1, 1)])
def test_cholesky_serves_large_and_well_conditioned_data(rows, factor, by_qr, unit, watch):
    slow = watch(qr, "joint_triangle")
    qr.quick_triangle(prepare(unit * inflated(factor)[:rows], unit * noise[:rows]))
    assert slow.call_count == by_qr


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize(
    ("factor", "size", "passes"),
    [(1, 1, 0), (16, 1, 0), (20, 1, 1), (1e4, 1, 1), (1e6, 1, 3), (1, 1e-2, 0), (1, 1e-5, 1)],
)
def test_extra_precision_is_for_ill_conditioned_or_close_fits(factor, size, passes, unit, watch):
    slow, A = watch(refinement, "_full_pass"), inflated(factor)
    numeric.ols(A, unit * (A[:, 1] + size * noise))
    assert slow.call_count == passes


def test_a_sound_triangle_is_kept_as_it_is():
    joint = qr.joint_triangle(prepare(inflated(1e9), y))
    assert qr.drop_aliased(joint)[1] is joint


@pytest.mark.parametrize(("spread", "factorisations"), [(1, 1), (50, 1), (200, 2), (1e6, 2)])
def test_the_information_is_factorised_anew_only_if_it_is_uneven(spread, factorisations, watch):
    slow, groups = watch(generalized, "factorise"), np.eye(2).repeat(3, axis=0)
    found = numeric.glm(groups, groups @ [5, 5 * spread], "poisson")
    assert slow.call_count == factorisations
    assert_allclose(found.se**-2, [15, 15 * spread])


@pytest.mark.parametrize(("family", "steps"), [("logit", 5), ("probit", 5), ("poisson", 4)])
def test_newton_starts_near_and_looks_for_separation_only_in_need(family, steps, watch):
    search, A = watch(generalized, "refuse_separation"), np.column_stack([np.ones(2500), X])
    outcome = np.round(np.exp(2 + y / 4)) if family == "poisson" else y > 0
    assert (numeric.glm(A, outcome, family).iterations, search.call_count) == (steps, 0)


@pytest.mark.parametrize("family", ["logit", "probit", "poisson"])
def test_the_start_is_near_the_outcome(family):
    law = generalized.FAMILIES[family]
    assert_allclose(
        law.mean(law.start(np.array([0, 0.5, 1]))),
        [0.5, 1, 1.5] if family == "poisson" else [0.11, 0.5, 0.89],
        atol=0.01,
    )


@pytest.mark.parametrize("family", ["logit", "probit"])
def test_separation_is_found_before_the_steps_run_out(family, watch):
    step = watch(generalized, "_weighted_gram")
    with pytest.raises(numeric.SeparationError):
        numeric.glm(X[:99], X[:99, 0] > 0, family)
    assert step.call_count <= 15


def test_leaving_one_out_refits_nothing(watch):
    refits = watch(tuning, "_validate"), watch(validation, "fit_data")
    numeric.tune_ridge(X[:20], y[:20])
    numeric.loocv(numeric.ols(X[:20], y[:20]))
    assert [spy.call_count for spy in refits] == [0, 0]


@pytest.mark.parametrize(("rows", "left"), [(4, 4), (5, 5), (6, 5), (7, 5)])
def test_rows_are_reduced_once_there_are_more_than_a_triangle_has(rows, left):
    assert len(spectrum.reduced(prepare(X[:rows], y[:rows]))[1]) == left


@pytest.mark.parametrize(("ratio", "by_jacobi"), [(1, 0), (90, 0), (110, 1)])
def test_the_slower_svd_is_for_uneven_scales(ratio, by_jacobi, watch):
    slow = watch(spectrum, "_jacobi_svd")
    numeric.pca(X * [1, ratio, 1, 1])
    assert slow.call_count == by_jacobi


def test_the_svd_of_a_wide_table_stays_small():
    tracemalloc.start()
    numeric.pca(X.T)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * X.nbytes


@pytest.mark.parametrize(("most", "kept"), [(299, False), (300, True), (301, True)])
def test_products_of_rows_are_kept_while_they_fit(most, kept, monkeypatch, watch):
    monkeypatch.setattr(resampling, "_MOST_PRODUCTS", most)
    fit, pairs = numeric.ols(X[:30], y[:30]), watch(np, "triu_indices")
    numeric.bootstrap(fit, draws=2)
    assert pairs.called == kept


@pytest.mark.parametrize(("rows", "draws", "batches", "counts"), [(2048, 514, 2, 32), (2048, 515, 3, 33)])
def test_draws_are_solved_many_at_a_time(rows, draws, batches, counts, watch):
    solved, counted = watch(resampling, "_solve_all"), watch(resampling, "_counts")
    fit = numeric.ols(X[:rows], y[:rows])
    numeric.bootstrap(fit, indices=np.tile(np.arange(rows), (draws, 1)))
    assert (solved.call_count, counted.call_count) == (batches, counts)


def test_the_first_records_are_those_of_forward_selection():
    A = np.random.default_rng(0).normal(size=(40, 9)) @ (np.eye(9) + 0.4) * np.arange(1, 10)
    chosen = []
    for _ in range(8):
        chosen.append(min(set(range(8)) - set(chosen), key=lambda j: numeric.ols(A[:, [*chosen, j]], A[:, -1]).rss))
    assert branch_and_bound._forward_order(A) == chosen


@pytest.mark.parametrize("unit", [1e-14, 1e14])
def test_selection_and_the_lasso_do_not_depend_on_the_unit(unit):
    A, response = X[:40] @ (np.eye(4) + 0.3), y[:40]
    twice = np.column_stack([A, A[:, 0] + 2 * A[:, 1]])
    assert_allclose(numeric.best_subsets(twice * unit, response).rss, numeric.best_subsets(twice, response).rss)
    for ridge in 0, 0.5, 3:
        path = numeric.elastic_net_path(A, response, ridge=ridge)
        scaled = numeric.elastic_net_path(A * unit, response / unit, ridge=ridge * unit**2)
        assert_allclose(scaled.slopes * unit**2, path.slopes)
        assert_allclose(numeric.elastic_net_path(A, response * unit, ridge=ridge).slopes / unit, path.slopes)


@pytest.mark.parametrize("ridge", [0, 1e4])
def test_a_tiny_slope_is_told_from_rounding(ridge):
    A = np.array([[-10, -10], [10, -10], [-10, 10], [10, 10]])
    assert numeric.elastic_net_path(A, A @ [1, 1e-12], [0], ridge=ridge).nonzero == 2
    assert numeric.elastic_net_path(A, A @ [1, 3e-14], [0], ridge=ridge).nonzero == 1


def test_a_path_that_makes_no_progress_is_given_up(monkeypatch):
    events = Mock(return_value=np.ones(4))
    monkeypatch.setattr(homotopy._ActiveSet, "events", events)
    with pytest.raises(numeric.ConvergenceError, match="lost near lam = 2,"):
        numeric.lasso_path(X[:9], y[:9])
    assert events.call_count == 50 * (4 + 10)


def test_progress_is_shown_after_a_second_and_five_times_in_each(monkeypatch, capsys):
    clock = iter([10, 10.9, 11, 11, 11.1, 11.25, 11.25])
    monkeypatch.setattr(progress, "monotonic", lambda: next(clock))
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert list(progress.progress("abcd", "job")) == list("abcd")
    assert capsys.readouterr().err == "\rjob: 25%\rjob: 75%\r        \r"


def test_squares_that_underflow_are_left_to_qr(watch):
    slow = watch(qr, "joint_triangle")
    qr.quick_triangle(prepare(1e-120 * X, 1e-120 * noise))
    assert slow.called


def test_aliased_columns_in_any_units_have_the_same_best_subsets():
    A, units = np.column_stack([X[:40], X[:40, 0] + X[:40, 1], 0 * y[:40]]), [1e-15, 1e15, 1, 1, 1, 1]
    for response in y[:40], A[:, 4] + noise[:40] / 9:
        assert_allclose(numeric.best_subsets(A * units, response).rss, numeric.best_subsets(A, response).rss)


def test_a_batch_of_draws_shrinks_with_the_square_of_the_columns(watch):
    solved, A = watch(resampling, "_solve_all"), X[:320].reshape(40, 32)
    numeric.bootstrap(numeric.ols(A, y[:40]), indices=np.tile(np.arange(40), (514, 1)))
    assert [call.args[0].shape[2] for call in solved.call_args_list] == [513, 1]
