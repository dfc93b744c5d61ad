import subprocess
import sys
import textwrap
from types import SimpleNamespace

import numpy as np
import pytest

from derivations.errors import InputError
from derivations.testing import LAWS, accuracy, check_estimator, exact, laws_for, parametrize_laws, survey
from tests.testing.faulty_estimators import FAULTY
from tests.testing.sound_estimators import by_lstsq, by_qr, lasso, ols, ridge


def failure(estimator, like="ols", **options):
    with pytest.raises(AssertionError) as caught:
        check_estimator(estimator, like, **options)
    return caught.value


@pytest.mark.parametrize(
    ("like", "name", "law", "size", "cause"),
    [
        ("ols", "sigma2 over n", "residual_variance", (2, 1), "divides by n, not n − p"),
        ("ols", "sigma2 over n − 1", "residual_variance", (3, 2), "divides by n − 1, not n − p"),
        ("ols", "only for p > 2", "exact_coefficients", (4, 3), "multiplies coef by 1 + 1e-06"),
        ("ols", "hidden ridge of 1e-8", "exact_coefficients", (2, 1), "hidden ridge penalty of about 1e-08"),
        ("ols", "single precision", "exact_coefficients", (2, 1), "single precision"),
        ("ols", "semi-normal equations", "exact_coefficients", (3, 2), "κ²"),
        ("ols", "relative cutoff of 1e-6", "exact_coefficients", (3, 2), "singular value"),
        ("ols", "drops duplicates", "exact_coefficients", (3, 1), "drops repeated rows"),
        ("wls", "counts zero weights", "residual_variance", (3, 1), "rows of weight zero"),
        ("gls", "diagonal of V", "exact_coefficients", (2, 1), "only the diagonal of V"),
        ("gls", "V as known", "covariance", (2, 1), "leaves out the factor sigma2"),
        ("ridge", "lam times n", "exact_coefficients", (2, 1), "n·lam"),
        ("lasso", "lam off by 1e-5", "exact_coefficients", (2, 1), "1 + 1e-05 times lam"),
        ("logistic", "hidden ridge of 1e-8", "exact_coefficients", (2, 1), "hidden ridge penalty of about 1e-08"),
    ],
)
def test_a_failure_names_its_law_smallest_data_and_cause(like, name, law, size, cause):
    found = failure(FAULTY[like][name], like)
    assert (found.law.name, found.problem.X.shape) == (law, size)
    assert cause in found.cause
    assert all(text in str(found) for text in (law, found.law.theorem, found.cause, "got ", "exact "))


@pytest.mark.parametrize(
    ("like", "name"), [("ols", "first 1000 rows"), ("gls", "inverse of V"), ("ridge", "lam squared")]
)
def test_the_pasted_example_shows_the_fault(like, name):
    message = str(failure(FAULTY[like][name], like))
    data = {}
    exec(textwrap.dedent(message.split("\n\n")[2]), {"np": np}, data)
    got = FAULTY[like][name](**data)
    assert not np.allclose(got["coef"] if isinstance(got, dict) else got, exact(like=like, **data).coef, 1e-9, 0)
    assert len(message) < 800


@pytest.mark.parametrize(
    ("estimator", "text"),
    [
        (lambda X, y: 1 // 0, "raised ZeroDivisionError"),
        (lambda X, y: None, "returned no coef"),
        (lambda X, y: {"beta": by_qr(X, y)}, "returned no coef"),
        (lambda X, y: np.linalg.lstsq(X, y, rcond=None), "not an array of real numbers"),
        (lambda X, y: np.r_[0, by_qr(X, y)], "has the shape (2,), not (1,)"),
        (lambda X, y: by_qr(X, y) * np.nan, "got      [nan]"),
    ],
)
def test_a_bad_answer_is_a_failed_law(estimator, text):
    assert text in str(failure(estimator))


@pytest.mark.parametrize(
    "options",
    [{"like": "probit"}, {"tol": -1}, {"laws": ["nope"]}, {"laws": []}, {"like": "lasso", "deficient_rank": True}],
)
def test_bad_usage_is_not_blamed_on_the_estimator(options):
    with pytest.raises(InputError):
        check_estimator(by_qr, **options)


# The blunt faults break the exact answer first, so each law has to show that it also bites alone.
BITTEN_BY = {
    "normal_equations": ("ols", FAULTY["ols"]["bias of 1e-6"]),
    "kkt_conditions": ("lasso", FAULTY["lasso"]["lam doubled"]),
    "fitted_values": ("ols", FAULTY["ols"]["fitted in single precision"]),
    "scaling": ("ols", FAULTY["ols"]["loses the sign"]),
    "shifting": ("ols", FAULTY["ols"]["bias of 1e-6"]),
    "reparametrising": ("ols", FAULTY["ols"]["hidden ridge of 1e-8"]),
    "row_order": ("ols", lambda X, y: by_lstsq(X[1:], y[1:])),
    "column_order": ("ols", FAULTY["ols"]["forgets to unpivot"]),
    "weights_as_repeated_rows": ("wls", FAULTY["wls"]["squares weights"]),
    "zero_weight_as_deletion": ("wls", FAULTY["wls"]["counts zero weights"]),
    "whitening": ("gls", FAULTY["gls"]["diagonal of V"]),
    "penalty_limits": ("ridge", FAULTY["ridge"]["zero means default"]),
    "leverages_sum_to_rank": ("ols", FAULTY["ols"]["leverage at least 1/n"]),
    "inputs_unchanged": ("ols", FAULTY["ols"]["overwrites y"]),
    "repeatable": ("ols", FAULTY["ols"]["reuses its buffer"]),
    "double_precision": ("lasso", FAULTY["lasso"]["single precision"]),
}


@pytest.mark.parametrize("law", BITTEN_BY)
def test_each_law_bites_alone(law):
    like, estimator = BITTEN_BY[law]
    assert failure(estimator, like, laws=[law]).law.name == law


def test_a_survey_tells_held_broken_and_untested_apart():
    found = survey(lambda X, y: SimpleNamespace(coef=by_qr(X, y), sigma2=1.0))
    assert list(found.failed) == ["residual_variance"]
    assert "row_order" in found.held and "leverages" in found.untested
    assert len(found.held) + len(found.untested) + 1 == len(laws_for("ols"))


def test_a_stated_tolerance_excuses_that_much_and_no_more():
    assert check_estimator(FAULTY["lasso"]["loose tolerance"], "lasso", tol=1e-4).held
    assert failure(lambda X, y, lam: lasso(X, y, 1.01 * lam), "lasso", tol=1e-4)


def test_deficient_rank_is_tried_only_when_asked_for():
    assert "fitted_values" in check_estimator(by_lstsq, deficient_rank=True).held
    assert check_estimator(ridge, "ridge", deficient_rank=True, laws=["exact_coefficients"]).held
    assert np.linalg.matrix_rank(X := failure(ols, deficient_rank=True).problem.X) < X.shape[1]

    def counts_columns(X, y):
        b = by_lstsq(X, y)
        return {"coef": b, "sigma2": ((y - X @ b) ** 2).sum() / np.float64(len(y) - len(b))}

    assert failure(counts_columns, deficient_rank=True).law.name == "residual_variance"


KNOWN = dict.fromkeys(("exact_coefficients", "normal_equations", "penalty_limits"), "takes lam = 0 for 1")


@parametrize_laws(FAULTY["ridge"]["zero means default"], "ridge", known_failures=KNOWN)
def test_a_test_for_each_law(check):
    check()


def test_a_misspelt_known_failure_is_refused():
    with pytest.raises(InputError, match="no law 'sigma'"):
        parametrize_laws(by_qr, known_failures={"sigma": "?"})


def test_digits_fall_as_the_condition_or_as_its_square(tmp_path):
    stable, squared = accuracy(by_qr), accuracy(FAULTY["ols"]["semi-normal equations"])
    assert stable.conditions[6] == 1e6
    assert 9 < np.median(stable.digits[6]) < 12 and 3 < np.median(squared.digits[6]) < 6
    assert "1e+06" in str(stable)
    pytest.importorskip("matplotlib")
    stable.plot(tmp_path / "digits.png")
    assert (tmp_path / "digits.png").read_bytes().startswith(b"\x89PNG")


def test_a_missing_extra_says_how_to_get_it():
    script = """
        import sys
        sys.modules.update(hypothesis=None, pytest=None, matplotlib=None, numeric=None)
        import derivations.testing as kit
        for use in (
            lambda: __import__("derivations.testing.strategies"),
            lambda: kit.parametrize_laws(len),
            lambda: kit.Accuracy("", [], []).plot(),
        ):
            try:
                use()
            except ImportError as error:
                print(str(error).split()[-1])
    """
    run = subprocess.run([sys.executable, "-c", textwrap.dedent(script)], capture_output=True, text=True, check=True)
    assert run.stdout.split() == ["'.[testing]'", "'.[testing]'", "'.[fit]'"]


def test_every_law_has_a_statement_and_a_theorem():
    assert all(law.statement and law.theorem.isidentifier() for law in LAWS)
