"""From data and a formula to a fitted model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

import numeric
from numeric.analysis.advice import Check, run_checks
from numeric.analysis.cells import MISSING
from numeric.analysis.design import Design, build_design
from numeric.analysis.errors import AnalysisError
from numeric.analysis.files import read_table
from numeric.analysis.formula import parse_formula
from numeric.analysis.response import Response, code_response
from numeric.analysis.summary import as_text
from numeric.analysis.table import DataTable, from_frame
from numeric.analysis.tokens import tokenize
from numeric.analysis.values import Indices, Numbers
from numeric.common.inputs import prepare
from numeric.diagnostics.influence import Influence
from numeric.econometrics.instruments import two_stage_data
from numeric.econometrics.sandwich import RobustEstimates, cluster_sandwich
from numeric.generalized.fitting import glm_data
from numeric.linear.inference import Estimates
from numeric.linear.least_squares import Fit, LinearFit, Model, fit_data


@dataclass(frozen=True, repr=False)
class Analysis:
    """A fitted formula. It prints as the coefficient table and the advice; an aliased term has NaN."""

    formula: str
    family: str | None
    robust: str | None
    cluster: str | None
    source: DataTable
    design: Design
    response: Response
    model: Model  # for the functions of `numeric`
    estimates: Estimates  # the model's own, or with robust errors

    @property
    def errors(self) -> str | None:
        """The kind of standard errors in words, unless they are the model's own."""
        if not isinstance(self.estimates, RobustEstimates):
            return None
        return f"robust ({self.robust}) standard errors" if self.robust else self.estimates.kind

    @property
    def lags(self) -> int | None:
        """Those of Newey–West errors."""
        return self.estimates.lags if isinstance(self.estimates, RobustEstimates) else None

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
        return self.model.sigma if isinstance(self.model, LinearFit) else None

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
        return numeric.influence(self.model)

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
    cluster: str | None = None,
    newey_west: int | bool = False,
    decimal: str | None = None,
    sheet: str | None = None,
    missing: str | Sequence[str] | None = None,
) -> Analysis:
    """Fit an R formula to a data frame, a mapping of columns, or the CSV file or workbook at a path.

    `family` is "logit", "probit" or "poisson", or None for least squares, which is in two stages if instruments follow
    a bar: ``y ~ x + w | z + w``. `weights` names a column of inverse variances. For the standard errors, `robust` is
    "HC0" to "HC3", or `cluster` names a column, or `newey_west` is a number of lags or True.
    `decimal` is a file's decimal mark, where the file does not show it, `sheet` names a workbook's sheet, and `missing`
    lists the cells that stand for no value, in place of NA and the like. Bad input raises a `numeric.DataError`.

    >>> fit({"y": [1, 2, 6], "x": [0, 1, 2]}, "y ~ x").coef
    array([0.5, 2.5])
    """
    if not isinstance(cluster, str | None):
        raise AnalysisError('the clusters are the name of a column, as in fit(data, "y ~ x", cluster="g")')
    if not isinstance(formula, str) or not isinstance(weights, str | None):
        raise AnalysisError('the formula and the weights are text, as in fit(data, "y ~ x", weights="w")')
    serial = newey_west is not False and newey_west is not None
    if (robust is not None) + (cluster is not None) + serial > 1:
        raise AnalysisError("choose one of robust, clustered and Newey–West errors; each allows for unequal variance")
    blanks = MISSING if missing is None else (missing,) if isinstance(missing, str) else tuple(map(str, missing))
    if isinstance(data, str | PathLike):
        table = read_table(data, [t.text for t in tokenize(formula) if t.kind == "name"], decimal, sheet, blanks)
    else:
        table = from_frame(data, blanks)
    design = build_design(parse_formula(formula, table), table, weights, cluster)
    response = code_response(design, family, table)
    model = _model(design, response, family, table)
    estimates: Estimates = model
    if robust is not None:
        estimates = numeric.robust(model, robust)
    elif design.clusters is not None:
        estimates = cluster_sandwich(model, design.clusters, correction=True)
    elif serial:
        estimates = numeric.newey_west(model, None if newey_west is True else newey_west)
    return Analysis(" ".join(formula.split()), family, robust, cluster, table, design, response, model, estimates)


@np.errstate(all="ignore")
def _model(design: Design, response: Response, family: str | None, table: DataTable) -> Model:
    """Fit the design as rows of the table, so that every result has their positions and labels."""
    data = prepare(design.X, response.y, response.weights, design.offset, design.columns)
    rows = design.rows[data.rows]
    data = replace(data, rows=rows, labels=table.labels[rows], missing=table.rows - len(rows), origin=design)
    if design.instruments is None:
        return fit_data(data) if family is None else glm_data(data, family, intercept=None)
    if family is not None:
        raise AnalysisError(f"instruments go with least squares only, not with {family}")
    return two_stage_data(data, design.instruments)
