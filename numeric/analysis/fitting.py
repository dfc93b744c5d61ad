"""From data and a formula to a fitted model."""

from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

import numeric
from numeric.analysis.advice import Check, run_checks
from numeric.analysis.design import Design, build_design
from numeric.analysis.errors import AnalysisError
from numeric.analysis.files import read_table
from numeric.analysis.formula import parse_formula
from numeric.analysis.response import Response, code_response
from numeric.analysis.summary import as_text
from numeric.analysis.table import Table, from_frame
from numeric.analysis.tokens import tokenize
from numeric.analysis.values import Indices, Numbers
from numeric.diagnostics import Influence
from numeric.inference import Estimates
from numeric.least_squares import Fit, Model


@dataclass(frozen=True, repr=False)
class Analysis:
    """A fitted formula. It prints as the coefficient table and the advice; an aliased term has NaN."""

    formula: str
    family: str | None
    robust: str | None
    source: Table
    design: Design
    response: Response
    model: Model  # for the functions of `numeric`
    estimates: Estimates  # the model's own, or with robust errors

    @property
    def terms(self) -> list[str]:
        return self.design.columns

    @property
    def coef(self) -> Numbers:
        return self.estimates.coef

    @property
    def se(self) -> Numbers:
        return self.estimates.se

    @property
    def p_value(self) -> Numbers:
        return self.estimates.p_value

    @property
    def n(self) -> int:
        return self.model.n

    @property
    def sigma(self) -> float | None:
        return self.model.sigma if isinstance(self.model, Fit) else None

    @property
    def r2(self) -> float | None:
        return self.model.r2 if isinstance(self.model, Fit) else None

    @property
    def aic(self) -> float:
        return self.model.aic

    @cached_property
    def is_exact(self) -> bool:
        """Whether the residuals are nothing but rounding, in which no pattern means anything."""
        tolerance = 1e-14 if self.family is None else 1e-10
        largest = np.abs(self.model.residuals).max()
        return not self.model.df_resid or bool(largest <= tolerance * np.abs(self.response.y).max())

    @cached_property
    def influence(self) -> Influence:
        """An entry for each row fitted, under its position and its label in the data."""
        found = numeric.influence(self.model)
        rows = self.design.rows[found.rows]
        return replace(found, rows=rows, labels=self.source.labels[rows])

    @property
    def rows(self) -> Indices:
        """The positions in the data, from 0, of the rows fitted."""
        return self.influence.rows

    @property
    def leverage(self) -> Numbers:
        return self.influence.leverage

    @property
    def cooks_distance(self) -> Numbers:
        return self.influence.cooks_distance

    @cached_property
    def checks(self) -> list[Check]:
        """All that was checked, whatever came of it."""
        return run_checks(self)

    @property
    def advice(self) -> list[Check]:
        """What deserves a look."""
        return [check for check in self.checks if check.concern]

    def to_frame(self) -> Any:
        """Return the coefficient table as a pandas data frame."""
        return self.estimates.to_frame()

    def __repr__(self) -> str:
        return as_text(self)


def fit(
    data: Any,
    formula: str,
    *,
    family: str | None = None,
    weights: str | None = None,
    robust: str | None = None,
    decimal: str | None = None,
) -> Analysis:
    """Fit an R formula to a data frame, a mapping of columns, or the CSV file at a path.

    `family` is "logit", "probit" or "poisson", or None for least squares. `weights` names a column of inverse
    variances, `robust` is "HC0" to "HC3", and `decimal` is a file's decimal mark, where the file does not show it.
    Bad input raises a `numeric.DataError`.

    >>> fit({"y": [1, 2, 6], "x": [0, 1, 2]}, "y ~ x").coef
    array([0.5, 2.5])
    """
    if not isinstance(formula, str) or not isinstance(weights, str | None):
        raise AnalysisError('the formula and the weights are text, as in fit(data, "y ~ x", weights="w")')
    if isinstance(data, str | PathLike):
        table = read_table(data, [token.text for token in tokenize(formula) if token.kind == "name"], decimal)
    else:
        table = from_frame(data)
    design = build_design(parse_formula(formula, table), table, weights)
    response = code_response(design, family, table)
    options = {"weights": response.weights, "offset": design.offset, "intercept": design.intercept}
    with np.errstate(all="ignore"):
        if family is None:
            model = numeric.ols(design.X, response.y, names=design.columns, **options)
        else:
            model = numeric.glm(design.X, response.y, family, names=design.columns, **options)
    estimates = model if robust is None else numeric.robust(model, robust)
    return Analysis(" ".join(formula.split()), family, robust, table, design, response, model, estimates)
