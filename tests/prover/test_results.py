"""What `prove` and `derive` hand back to a Python user."""

import pytest

from derivations import derive, prove


def test_only_what_is_proved_is_true():
    assert [bool(prove(claim)) for claim in ("HH = H", "H = I", "H^{-1} = H", "H = ((")] == [True, False, False, False]
    assert derive("E[y]") and not derive(r"y^T y \sim ?")


@pytest.mark.parametrize("claim", ["\beta = 0", "\tau = 0", "\text{tr}(H) = p", "2\rho = 0", "\nabla_b b^T b = 2b"])
def test_a_backslash_lost_to_python_is_named(claim):
    for result in (prove(claim), prove("H = H", given=[claim])):
        assert result.verdict == "unread" and "backslash" in result.message


def test_tabs_and_new_lines_are_spaces():
    assert prove("a +\n\tu =\r\nu +\ta", model="none")


@pytest.mark.parametrize(
    ("claim", "mended"),
    [
        ("HH = 2H", "HH = H"),
        (r"HH = 3 \cdot H", "HH = H"),
        (r"E[S^2] = \sigma^2/2", r"E[S^2] = \sigma^2"),
        (r"E[S^2] = \frac{\sigma^2}{2}", r"E[S^2] = \sigma^2"),
    ],
)
def test_a_repair_takes_a_spare_number_away(claim, mended):
    assert prove(claim).fix.claim == mended


@pytest.mark.parametrize(
    ("claim", "mended"),
    [
        (
            r"RSS = \mathbf{y}'(\mathbf{I} + \mathbf{H})\mathbf{y}",
            r"RSS = \mathbf{y}'(\mathbf{I} - \mathbf{H})\mathbf{y}",
        ),
        ("SSE/sigma^2 ~ chi2(n)", "SSE/sigma^2 ~ chi2(n - p)"),
        (r"\operatorname{Var}(SSE) = 2 \sigma^2 (n - p)", r"\operatorname{Var}(SSE) = 2 \sigma^{4} (n - p)"),
        ("bhat = inv(X'*X)*X*y", "bhat = inv(X'*X)*X'*y"),  # the shapes do not fit
        (r"\hat\beta = (X X^\top)^{-1} X^\top y", r"\hat\beta = (X^\top X)^{-1} X^\top y"),
    ],
)
def test_a_repair_is_neat_and_in_the_authors_spelling(claim, mended):
    assert prove(claim).fix.claim == mended


@pytest.mark.parametrize(
    ("claim", "model"), [(r"\hat\beta_1 = S_{xy}/S_{xx}", "simple"), (r"H_1 H_1 = H_1", "partitioned")]
)
def test_a_claim_in_the_symbols_of_another_model_is_not_refuted(claim, model):
    assert prove(claim).model == model
    found = prove(claim, "linear")
    assert found.verdict == "unread"
    assert f"holds in `{model}`" in found.message
