"""From the left side of a formula to the numbers that a family can fit."""

from typing import NamedTuple

import numpy as np

from numeric.analysis.design import Design
from numeric.analysis.errors import AnalysisError, listing
from numeric.analysis.table import DataTable
from numeric.analysis.values import Block, Factor, Mask, Numbers

BINOMIAL = ("logit", "probit")
LARGEST = 1e100


class Response(NamedTuple):
    y: Numbers
    weights: Numbers | None
    coding: str | None = None  # how words or counts became y


def code_response(design: Design, family: str | None, table: DataTable) -> Response:
    value, name = design.response, design.response_name

    def refuse(wrong: Mask, values: Numbers, rule: str) -> None:
        if wrong.any():
            k = wrong.argmax()
            raise AnalysisError(f"{table.place(design.rows[k])}: {name} is {values[k]:g}, but {rule}")

    if isinstance(value, Factor):
        failure, success = _two_levels(value, name)
        return Response(value.codes.astype(float), design.weights, f"{name} is 1 for {success!r} and 0 for {failure!r}")
    if isinstance(value, Block):
        if family not in BINOMIAL or len(value.columns) != 2:
            raise AnalysisError("the response is one column or, for logit and probit, cbind(successes, failures)")
        for counts in value.columns:
            refuse(counts < 0, counts, "a count cannot be negative")
        trials = np.add(*value.columns)
        share = value.columns[0] / np.where(trials > 0, trials, 1)
        weights = trials if design.weights is None else trials * design.weights
        return Response(share, weights, f"{name} holds each row's successes and failures")
    if family in BINOMIAL:
        rule = f"{family} needs 0 or 1; for two other codes write factor({name}), for counts cbind(successes, failures)"
        refuse((value < 0) | (value > 1), value, rule)
    if family == "poisson":
        refuse(value < 0, value, "a count cannot be negative")
    size = np.abs(value)
    if size.any() and not 1 / LARGEST < size.max() < LARGEST:
        refuse(size == size.max(), value, "sums of its squares would be out of range; change its unit")
    return Response(value, design.weights)


def _two_levels(response: Factor, name: str) -> tuple[str, ...]:
    levels = response.levels
    if len(levels) == 1:
        raise AnalysisError(f"the response, {name}, is {levels[0]!r} in every row fitted")
    if len(levels) > 2:
        raise AnalysisError(
            f"the response, {name}, must be numbers or have two levels, but it has {listing(map(repr, levels), 5)}; "
            f'to fit one against the rest, write I({name} == "{levels[-1]}")'
        )
    return levels
