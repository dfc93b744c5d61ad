"""The two layers agree: `numeric` computes what the library proves, and nothing in it goes unjoined."""

import inspect
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import stats

import numeric
from derivations.library import theorems
from tests.twins.agreement import Point
from tests.twins.table import ALL_TWINS, LAWS, TWINS

TRIALS = 500
FALSE_ALARM = 1e-4  # the chance that a seed would fail a true statement


@pytest.mark.parametrize("twin", ALL_TWINS, ids=lambda twin: twin.test.__name__)
def test_the_twin_agrees_with_its_theorem(twin):
    @settings(max_examples=settings().max_examples // (8 if twin.function.__name__.endswith("_plot") else 3))
    @given(twin.data)
    def agrees(data):
        twin.test(partial(Point, theorems()[twin.theorem]), *data)

    agrees()


@pytest.mark.parametrize("law", LAWS, ids=lambda law: law.trial.__name__)
def test_the_event_has_its_chance(law):
    rng = np.random.default_rng(0)
    counts = np.sum([law.trial(rng) for _ in range(TRIALS)], axis=0)
    least, most = stats.binom.interval(1 - FALSE_ALARM, TRIALS, law.chance)
    assert np.all((least <= counts) & (counts <= most)), f"{counts} of {TRIALS}, not {least:.0f} to {most:.0f}"


def test_every_public_function_has_a_theorem_or_a_law():
    public = {name for name in numeric.__all__ if inspect.isfunction(getattr(numeric, name))}
    assert public - {entry.function.__name__ for entry in (*ALL_TWINS, *LAWS)} == set()


def test_each_twin_calls_the_function_that_it_names():
    assert [
        twin.test for twin in ALL_TWINS if f"numeric.{twin.function.__name__}(" not in inspect.getsource(twin.test)
    ] == []


def test_every_theorem_that_numeric_cites_exists_and_has_a_twin():
    source = "\n".join(path.read_text(encoding="utf-8") for path in Path(numeric.__file__).parent.rglob("*.py"))
    cited = set(re.findall(r"``(\w+)``", " ".join(re.findall(r"Theorems?:((?:[\s,]*``\w+``)+)", source))))
    assert "ols_closed_form" in cited
    assert cited - set(theorems()) == set()
    assert cited - set(TWINS) == set()


@pytest.mark.parametrize(("gap", "error"), [(1, 1e-11), (1e-6, 1e-4)])
def test_the_tolerance_follows_the_conditioning(gap, error):
    X, y = np.array([[1, 1], [1, 1 + gap], [1, 1 + 3 * gap]]), [1, 5, 2]
    coef, point = numeric.ols(X, y).coef, Point(theorems()["ols_closed_form"], X=X, y=y)
    point.right(coef * (1 + error / 10_000))
    with pytest.raises(AssertionError, match="ols_closed_form gives"):
        point.right(coef * (1 + error))
