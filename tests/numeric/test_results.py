"""What every result shares: labels, tables, progress, and a bound on memory."""

import doctest
import io
import pkgutil
import tracemalloc
from importlib import import_module

import numpy as np
import pandas as pd
import pytest

import numeric
from numeric.common import progress


def sample(n, p):
    rng = np.random.default_rng(0)
    X = np.column_stack([np.ones(n), rng.normal(size=(n, p - 1))])
    return X, np.exp(X[:, 1] / 3 + rng.normal(size=n) / 3)


JOBS = {
    "ols": numeric.ols,
    "glm": lambda X, y: numeric.glm(X, y, "poisson"),
    "gls_ar1": numeric.gls_ar1,
    "ridge_path": numeric.ridge_path,
    "lasso_path": numeric.lasso_path,
    "pcr": numeric.pcr,
    "stepwise": numeric.stepwise,
    "best_subsets": numeric.best_subsets,
    "tune_lasso": lambda X, y: numeric.tune_lasso(X, y, folds=3, rng=0),
    "split_inference": lambda X, y: numeric.split_inference(X, y, rng=0),
    "influence": lambda X, y: numeric.influence(numeric.ols(X, y)),
    "robust": lambda X, y: numeric.robust(numeric.ols(X, y)),
    "anova": lambda X, y: numeric.anova(numeric.ols(X, y)),
    "vif": lambda X, y: numeric.vif(numeric.ols(X, y)),
    "boxcox": lambda X, y: numeric.boxcox(numeric.ols(X, y)),
    "durbin_watson": lambda X, y: numeric.durbin_watson(numeric.ols(X, y)),
    "breusch_pagan": lambda X, y: numeric.breusch_pagan(numeric.ols(X, y)),
    "cross_validate": lambda X, y: numeric.cross_validate(numeric.ols(X, y), 3, rng=0),
    "bootstrap": lambda X, y: numeric.bootstrap(numeric.ols(X, y), draws=3, rng=0),
    "nested_f": lambda X, y: numeric.nested_f(numeric.ols(np.asarray(X)[:, :-1], y), numeric.ols(X, y)),
}


@pytest.mark.parametrize("name", JOBS)
def test_a_table_counts_missing_rows_and_escapes_labels(name):
    X, y = sample(30, 3)
    X[4, 1] = y[9] = np.nan
    found = JOBS[name](pd.DataFrame(X, columns=["one", "<script>", "z"]), y)
    assert "2 rows with missing values left out" in repr(found)
    assert "<table>" in found._repr_html_() and "<script>" not in found._repr_html_()
    assert len(found.to_frame()) == len(found.table().labels)


def test_labels_are_kept():
    X, y = sample(30, 3)
    frame = pd.DataFrame(X, columns=["one", "a", "b"], index=[f"row {i}" for i in range(30)])
    fit = numeric.ols(frame.mask(frame == X[0, 1]), y)
    assert list(fit.to_frame().index) == ["one", "a", "b"]
    assert list(numeric.influence(fit).to_frame().index) == list(frame.index[1:])
    np.testing.assert_allclose(numeric.predict(fit, frame[["b", "one", "a"]]).fit[1:], fit.fitted)


@pytest.mark.parametrize("name", JOBS)
def test_peak_memory_is_within_three_times_the_data(name):
    X, y = sample(40_000, 20)
    JOBS[name](X[:100], y[:100])  # pays for imports
    tracemalloc.start()
    try:
        JOBS[name](X, y)
        assert tracemalloc.get_traced_memory()[1] < 3 * (X.nbytes + y.nbytes)
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("terminal", [True, False])
@pytest.mark.parametrize("name", ["bootstrap", "best_subsets", "cross_validate", "lasso_path", "stepwise"])
def test_progress_shows_only_on_a_terminal_and_is_wiped(name, terminal, monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    JOBS[name](*sample(30, 5))
    assert screen.getvalue().endswith(" \r") if terminal else not screen.getvalue()


def test_examples_in_docstrings():
    names = [module.name for module in pkgutil.walk_packages(numeric.__path__, "numeric.")]
    results = [doctest.testmod(import_module(name)) for name in names]
    assert sum(result.attempted for result in results) and not any(result.failed for result in results)
