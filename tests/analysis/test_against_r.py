"""The command gives R's numbers."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

HERE = Path(__file__).parent / "r"
TINY = np.finfo(float).smallest_subnormal
CASES = json.loads((HERE / "expected.json").read_text(encoding="utf-8"))
SPAN_THE_CONSTANT = {"y ~ 0 + a:b + factor(k):z", "y ~ `größe cm` * class - 1"}


def assert_close(got, want, rtol, key):
    got, want = (np.array(values, dtype=float).ravel() for values in (got, want))
    floor = 1e-3 * np.nanmax(want) if key in ("leverage", "cooks_distance") else 0
    if key == "p_value":
        got, want, floor = np.log(got + TINY), np.log(want + TINY), 1
    np.testing.assert_allclose(got, want, rtol=rtol, atol=rtol * floor, err_msg=key)


def options(family, weights):
    return [*(["--family", family] if family else []), *(["--weights", weights] if weights else [])]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"][0])
def test_awkward_formulas(case, fit_json):
    formula, family, weights = case["case"]
    got = fit_json(HERE / "data.csv", formula, *options(family, weights))
    assert got["terms"] == case["terms"]
    if formula in SPAN_THE_CONSTANT:  # R takes R² about zero here; its σ̂ gives the one about the mean
        y = pd.read_csv(HERE / "data.csv").y[case["rows"]]
        rss = case["sigma"][0] ** 2 * (len(y) - sum(b is not None for b in case["coef"]))
        case = case | {"r2": 1 - rss / ((y - y.mean()) ** 2).sum()}
    for key in case.keys() - {"case", "terms"}:
        assert_close(got[key], case[key], 1e-7 if family else 1e-9, key)


def test_reference_cases(shared, fit_json):
    folder = shared / "reference" / "r"
    cases = json.loads((folder / "expected.json").read_text())["cases"]
    cases = [case for case in cases if case["topic"] in ("lm", "glm", "influence")]
    assert len(cases) >= 17
    ours = {"p": "p_value", "hat": "leverage", "cooks": "cooks_distance"}
    for case in cases:
        args = case["args"]
        formula, family = args["formula"], {"log": "poisson"}.get(args.get("link"), args.get("link"))
        for name in args.get("factors", []):
            formula = re.sub(rf"\b{name}\b", f"factor({name})", formula)
        got = fit_json(folder / case["data"], formula, *options(family, args.get("weights")))
        want = {ours.get(key, key): value for key, value in case["expected"].items()}
        if "columns" in want:
            assert [re.sub(r"factor\((\w+)\)", r"\1", term) for term in got["terms"]] == want["columns"]
        for key in want.keys() & got.keys():
            assert_close(got[key], want[key], case["rtol"], key)
