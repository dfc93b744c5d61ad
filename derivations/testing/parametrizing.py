"""A pytest test for each law."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from derivations.testing.checking import LawFailure, check_estimator, select
from derivations.testing.extras import require
from derivations.testing.laws import laws_for


def parametrize_laws(
    estimator: Any,
    like: str = "ols",
    *,
    known_failures: Mapping[str, str] | None = None,
    tol: float | None = None,
    deficient_rank: bool = False,
    seed: int = 0,
) -> Any:
    """Decorate a test that takes ``check`` and calls it, to run it once for each law.

        @parametrize_laws(my_fit, like="wls", known_failures={"residual_variance": "counts zero weights"})
        def test_my_fit(check):
            check()

    A known failure is a strict xfail, so the test says when the fault has gone. A law about a result that the
    estimator does not report is skipped. The other arguments are those of `check_estimator`.
    """
    pytest = require("pytest", "testing")
    reasons = dict(known_failures or {})
    if reasons:
        select(like, reasons)  # refuses a misspelt name

    def check(name: str) -> None:
        __tracebackhide__ = True
        if not check_estimator(estimator, like, tol=tol, deficient_rank=deficient_rank, laws=[name], seed=seed).held:
            pytest.skip("the estimator reports nothing that this law is about")

    def marks(name: str) -> list[Any]:
        return [pytest.mark.xfail(reason=reasons[name], raises=LawFailure, strict=True)] if name in reasons else []

    tests = [pytest.param(partial(check, law.name), id=law.name, marks=marks(law.name)) for law in laws_for(like)]
    return pytest.mark.parametrize("check", tests)
