"""`regproof fit` as a user meets it: what it prints, and how it refuses."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from derivations.cli.main import main
from numeric.analysis import fit


def test_the_table_and_the_advice_are_printed(rents, capsys):
    assert main(["fit", str(rents), "rent ~ area + distance + district"]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    for words in ("on 46 rows", "districthills", "Baseline: 'centre'", "missing in rows 12 and 41", "leans on row 31"):
        assert words in printed


def test_a_data_frame_gives_what_its_file_gives(rents, fit_json):
    formula = "let ~ log(rent) + poly(area, 2) + district"
    from_file, from_frame = (
        fit_json(rents, formula, "--family", "logit"),
        fit(pd.read_csv(rents), formula, family="logit"),
    )
    assert from_frame.terms == from_file["terms"] == list(from_frame.to_frame().index)
    np.testing.assert_allclose(from_frame.coef, from_file["coef"], rtol=1e-12)
    assert from_file["sigma"] is from_file["r2"] is None


def test_an_aliased_term_is_null(rents, fit_json):
    got = fit_json(rents, "rent ~ area + I(2 * area) + rooms")
    for key in ("coef", "se", "p_value"):
        assert [value is None for value in got[key]] == [False, False, True, False]


@pytest.mark.parametrize("kind", ["HC0", "HC1", "HC2", "HC3"])
def test_robust_errors_are_those_of_statsmodels(rents, fit_json, kind):
    smf = pytest.importorskip("statsmodels.formula.api")
    data = pd.read_csv(rents)
    want = smf.wls("rent ~ area + rooms", data, weights=1 / data["area"]).fit(cov_type=kind)
    got = fit_json(rents, "rent ~ area + rooms", "--weights", "1 / area", "--robust", kind)
    np.testing.assert_allclose(got["se"], want.bse, rtol=1e-9)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rent ~ aera"], "did you mean area?"),
        (["rent ~ area", "--weights", "romos"], "did you mean rooms?"),
        (["rent ~ area", "--weights", "rooms - 3"], "a weight must be finite and not negative"),
        (["rent ~ area", "--weights", "district"], "must be numbers"),
        (["rent ~ area", "--family", "logit"], "line 2 (data row 1): rent is 1030, but logit needs 0 or 1"),
        (["I(-rent) ~ area", "--family", "poisson"], "a count cannot be negative"),
        (["district ~ area", "--family", "probit"], "must be numbers or have two levels"),
        (["I(area > 70) ~ area", "--family", "logit"], "separation"),
        (["I(rent * 1e200) ~ area"], "change its unit"),
        (["I(rent / 1e200) ~ area"], "change its unit"),
        (["rent ~ ordered(area)"], "limit of 26 levels"),
        (["rent ~ area", "--report", "rents.csv"], "must end in .html"),
    ],
)
def test_bad_input_is_explained(rents, capsys, arguments, message):
    assert main(["fit", str(rents), *arguments]) == 2
    printed = capsys.readouterr()
    assert message in printed.err
    assert not printed.out


def test_a_file_that_is_not_there(tmp_path, capsys):
    assert main(["fit", str(tmp_path / "none.csv"), "y ~ x"]) == 2
    assert "none.csv: No such file" in capsys.readouterr().err


def run_without(packages, *arguments, cwd):
    hide = f"import sys; sys.modules.update(dict.fromkeys({packages!r}))"
    command = [sys.executable, "-c", f"{hide}; from derivations.cli.main import main; sys.exit(main())", "fit"]
    return subprocess.run([*command, *arguments], capture_output=True, encoding="utf-8", cwd=cwd)


@pytest.mark.parametrize(
    ("package", "options"),
    [("pyarrow", []), ("formulaic", []), ("orjson", ["--json"]), ("matplotlib", ["--report", "fit.html"])],
)
def test_a_plain_install_says_how_to_get_the_extra(rents, tmp_path, package, options):
    done = run_without([package], rents, "rent ~ area * rooms", *options, cwd=tmp_path)
    assert done.returncode == 2
    assert f"needs {package}; in regproof's folder, run: pip install '.[fit]'" in done.stderr


def test_a_plain_sum_waits_for_no_slow_import(rents, tmp_path):
    done = run_without(["pandas", "formulaic", "matplotlib", "sympy", "scipy.stats"], rents, "rent ~ .", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
