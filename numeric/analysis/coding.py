"""From the values of a formula's variables to columns, with R's contrasts under R's names."""

from collections.abc import Sequence
from functools import reduce
from itertools import product
from math import prod

import numpy as np

from numeric.analysis.errors import AnalysisError
from numeric.analysis.formula import ModelFormula, Term, Variable, term_label
from numeric.analysis.functions import MAX_DEGREE, orthogonal_polynomials
from numeric.analysis.tokens import deparse
from numeric.analysis.values import Block, Factor, Mask, Numbers, Value

MAX_COEFFICIENTS = 2_000
MAX_ENTRIES = 500_000_000


def design_matrix(
    formula: ModelFormula, values: dict[Variable, Value], n: int, sum_to_zero: bool = False
) -> tuple[Numbers, list[str], dict[str, range]]:
    """Return X, its names and each term's columns. With `sum_to_zero`, a baseline's rows have −1 in place of 0."""
    in_full = _coded_in_full(formula, values)
    widths = [prod(_width(values[v], (term, v) in in_full, v) for v in term) for term in formula.terms]
    p = formula.intercept + sum(widths)
    if p == 0:
        raise AnalysisError("the formula has no term and no intercept, so there is nothing to fit")
    if p > MAX_COEFFICIENTS or n * p > MAX_ENTRIES:
        width, widest = max(zip(widths, map(term_label, formula.terms), strict=True))
        raise AnalysisError(
            f"the model has {p:,} coefficients ({width:,} for {widest}) and {n:,} rows; the limits are "
            f"{MAX_COEFFICIENTS:,} coefficients, and {MAX_ENTRIES:,} for rows times coefficients"
        )
    X = np.empty((n, p), order="F")
    X[:, : formula.intercept] = 1
    names = ["(Intercept)"] * formula.intercept
    terms = {}
    for term, width in zip(formula.terms, widths, strict=True):
        terms[term_label(term)] = range(len(names), len(names) + width)
        parts = [_columns(values[v], deparse(v), (term, v) in in_full, sum_to_zero) for v in term]
        for backwards in product(*reversed(parts)):  # the first variable's columns vary fastest
            labels, columns = zip(*reversed(backwards), strict=True)
            X[:, len(names)] = reduce(np.multiply, columns)
            names.append(":".join(labels))
    return X, names, terms


def _coded_in_full(formula: ModelFormula, values: dict[Variable, Value]) -> set[tuple[Term, Variable]]:
    """Return the places where a factor gets a column for every level, and so no baseline.

    That is where the rest of its term is not within an earlier term and, without an intercept, the very first factor.
    """
    places = [(term, v) for term in formula.terms for v in term if isinstance(values[v], Factor)]
    in_full = set() if formula.intercept else set(places[:1])
    earlier: list[set[Variable]] = [set()]
    for term in formula.terms[:MAX_COEFFICIENTS]:
        for variable in term:
            rest = set(term) - {variable}
            if isinstance(values[variable], Factor) and not any(rest <= other for other in earlier):
                in_full.add((term, variable))
        earlier.append(set(term))
    return in_full


def _width(value: Value, in_full: bool, variable: Variable) -> int:
    if isinstance(value, Factor):
        if len(value.levels) < 2:
            raise AnalysisError(f"{deparse(variable)} is {value.levels[0]!r} in every row fitted; take it out")
        if value.ordered and len(value.levels) > MAX_DEGREE + 1:
            raise AnalysisError(f"{deparse(variable)} has more than the limit of {MAX_DEGREE + 1} levels; use factor()")
        return len(value.levels) - (not in_full)
    return len(value.columns) if isinstance(value, Block) else 1


def _columns(value: Value, label: str, in_full: bool, sum_to_zero: bool) -> Sequence[tuple[str, Numbers | Mask]]:
    if isinstance(value, Factor) and value.ordered and not in_full:
        steps = np.arange(float(len(value.levels)))
        trends = orthogonal_polynomials(steps, len(steps) - 1)(steps)
        suffixes = [".L", ".Q", ".C", *(f"^{k}" for k in range(4, len(value.levels)))]
        return [(label + suffix, trend[value.codes]) for suffix, trend in zip(suffixes, trends, strict=False)]
    if isinstance(value, Factor) and sum_to_zero and not in_full:
        baseline = 1.0 * (value.codes == 0)
        return [(label + level, (value.codes == k) - baseline) for k, level in enumerate(value.levels) if k]
    if isinstance(value, Factor):
        return [(label + level, value.codes == k) for k, level in enumerate(value.levels) if k or in_full]
    if isinstance(value, Block) and len(value.columns) > 1:
        return [(label + suffix, column) for suffix, column in zip(value.suffixes, value.columns, strict=True)]
    return [(label, value.columns[0] if isinstance(value, Block) else value)]
