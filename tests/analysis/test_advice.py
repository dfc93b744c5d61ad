"""Each check speaks up about the fault that it is for, and keeps quiet about sound data."""

import numpy as np
import pandas as pd
import pytest

from numeric.analysis import fit

N = 200
ROW = np.arange(N)


def sample(seed=1):
    x, z, e = np.random.default_rng(seed).normal(size=(3, N))
    return pd.DataFrame({"y": x + e, "x": x, "z": z, "e": e})


def advice(data, formula="y ~ x + z", **options):
    return {check.topic: check.text for check in fit(data, formula, **options).advice}


FAULTS = {
    "Rows dropped": (lambda d: d.assign(z=d.z.mask(ROW == 7)), "z is missing in row 7"),
    "Response": (lambda d: d.assign(y=d.y > 0), "logit"),
    "Aliased terms": (lambda d: d.assign(z=2 * d.x), "z cannot be estimated"),
    "Exact fit": (lambda d: d.assign(y=d.x - d.z), "every row exactly"),
    "Leverage 1": (lambda d: d.assign(z=ROW == 7), "row 7"),
    "Influential rows": (lambda d: d.assign(x=d.x.mask(ROW == 7, 12)), "row 7"),
    "Outliers": (lambda d: d.assign(y=d.y.mask(ROW == 7, 9)), "row 7"),
    "Collinearity": (lambda d: d.assign(z=d.x + d.z / 20), "nearly determine"),
    "Unequal variance": (lambda d: d.assign(y=d.x + d.e * np.exp(d.x / 2)), "use robust errors"),
    "Autocorrelation": (lambda d: d.assign(y=d.x + d.e.cumsum()), "similar residuals"),
}


@pytest.mark.parametrize("topic", FAULTS)
def test_a_planted_fault_is_found(topic):
    plant, words = FAULTS[topic]
    assert topic not in advice(sample())
    assert words in advice(plant(sample()))[topic]


def test_sound_data_seldom_get_advice():
    assert sum(bool(advice(sample(seed))) for seed in range(100)) <= 25  # three tests at 5% each


def test_overdispersion():
    rng, data = np.random.default_rng(0), sample()
    mean = np.exp(1 + data.x / 2)
    assert "Overdispersion" not in advice(data.assign(y=rng.poisson(mean)), family="poisson")
    assert "Overdispersion" in advice(data.assign(y=rng.poisson(mean * np.exp(data.e))), family="poisson")


def test_rows_keep_their_names_when_earlier_ones_are_dropped():
    data = sample().assign(w=(ROW != 1).astype(float)).set_axis([f"plot{k}" for k in ROW])
    data.loc["plot0", "z"], data.loc["plot7", "y"] = np.nan, 9
    assert "row plot7 " in advice(data, weights="w")["Outliers"]


@pytest.mark.parametrize("family", [None, "poisson"])
@pytest.mark.parametrize("formula", ["y ~ 1", "y ~ x", "y ~ 0 + x", "y ~ x + I(x^2)", "I(0 * y + 1) ~ x"])
@pytest.mark.parametrize("rows", [1, 2, 3, 4, 5])
@pytest.mark.filterwarnings("error")
def test_tiny_fits_print(rows, formula, family):
    data = {"y": [1, 3, 2, 6, 4][:rows], "x": [1, 2, 3, 4, 6][:rows]}
    for robust in (None, "HC3"):
        assert " nan" not in repr(fit(data, formula, family=family, robust=robust))


@pytest.mark.parametrize(("terms", "power"), [("x + x^2", "x^2"), ("z + abs(x)**3", "abs(x)^3")])
def test_a_power_outside_i_is_pointed_out(terms, power):
    assert f"I({power})" in advice(sample(), f"y ~ {terms}")["Formula"]


@pytest.mark.parametrize("terms", ["(x + z)^2", ".^2", "x + I(x^2)"])
def test_a_power_that_does_something_is_not(terms):
    assert "Formula" not in advice(sample(), f"y ~ {terms}")
