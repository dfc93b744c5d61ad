"""Agreement with R: on every shared reference case, and on the awkward ones in hard/."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.numeric import choosing_topics, fitting_topics

HARD = Path(__file__).parent / "hard"
TOPICS = vars(fitting_topics) | vars(choosing_topics)
BY_LARGEST = {"resid", "fitted", "hat", "rstandard", "rstudent", "cooks", "dffits", "dfbetas", "qq_theoretical"}
BY_LARGEST |= {"rotation", "scores_first_rows"}
COVARIANCES = {"vcov", "HC0", "HC1", "HC2", "HC3"}
LABELS = {"columns", "terms", "levels", "moves", "subsets"}


@np.errstate(divide="ignore", invalid="ignore")
def assert_agrees(name, got, want, rtol):
    if isinstance(want, dict):
        for key, value in want.items():
            assert_agrees(key, got[key], value, rtol)
        return
    if name in LABELS:
        assert list(got) == want
        return
    got, want = np.array(got, dtype=float), np.array(want, dtype=float)
    if name in ("p", "f_p") or name.startswith("p_"):
        got, want = np.log(got), np.log(want)
        floor = 1
    elif name in COVARIANCES:
        floor = 1e-3 * np.sqrt(np.outer(want.diagonal(), want.diagonal()))
    else:
        floor = 1e-3 * np.nanmax(np.abs(want)) if name in BY_LARGEST else 0
    assert got.squeeze().shape == want.squeeze().shape, name
    wrong = ~np.isclose(got, want, rtol=rtol, atol=0, equal_nan=True) & ~(np.abs(got - want) <= rtol * floor)
    assert not wrong.any(), f"{name}: {got} is not {want}"


def cases_in(folder):
    return json.loads((folder / "expected.json").read_text(encoding="utf-8"))["cases"]


def check(folder, case):
    args = dict(case["args"])
    d = pd.read_csv(folder / case["data"]) if "data" in case else None
    for name in args.pop("factors", []):
        d[name] = d[name].astype("category")
    assert_agrees("", TOPICS[case["topic"]](d, **args), case["expected"], case["rtol"])


@pytest.mark.parametrize("case", cases_in(HARD), ids=lambda case: case["id"])
def test_awkward_case(case):
    check(HARD, case)


def test_reference_cases(shared):
    folder = shared / "reference" / "r"
    cases = cases_in(folder)
    assert cases
    for case in cases:
        print(case["id"])  # shown on a failure
        check(folder, case)
