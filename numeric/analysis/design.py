"""From a formula and a table to the design matrix, with R's columns under R's names."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product
from math import prod

import numpy as np

from numeric.analysis.errors import AnalysisError
from numeric.analysis.expressions import evaluate
from numeric.analysis.formula import Formula, Term, Variable, term_label
from numeric.analysis.functions import MAX_DEGREE, orthogonal_polynomials
from numeric.analysis.table import Table
from numeric.analysis.tokens import Token, deparse, quoted, tokenize
from numeric.analysis.values import Block, Factor, Indices, Mask, Numbers, Value, is_missing, select

MAX_COEFFICIENTS = 2_000
MAX_ENTRIES = 500_000_000


@dataclass(frozen=True)
class Design:
    """What is fitted: the rows that are complete and have positive weight."""

    X: Numbers
    columns: list[str]
    terms: dict[str, range]  # the columns of each term, without the intercept
    intercept: bool
    response: Value
    response_name: str
    offset: Numbers | None
    weights: Numbers | None
    rows: Indices  # positions in the table
    dropped: dict[str, Indices]  # the other positions, under the first reason that applies
    factors: dict[str, Factor]
    idle_powers: list[str]  # as in Formula


def build_design(formula: Formula, table: Table, weights: str | None = None) -> Design:
    used = {formula.response, *formula.offsets, *(variable for term in formula.terms for variable in term)}
    values = {
        # Even a column that is taken out again, as in `. - id`, makes R drop the rows that lack it.
        variable: evaluate(variable, table)
        if variable in used or variable[1:]
        else table.column(variable[0].text, True)
        for variable in formula.variables
    }
    w = None if weights is None else _weights(weights, table)

    dropped: dict[str, Indices] = {}
    keep = np.ones(table.rows, dtype=bool)

    def drop(lacking: Mask, reason: str) -> None:
        if (newly := lacking & keep).any():
            dropped[reason] = np.union1d(dropped.get(reason, np.empty(0, np.intp)), np.flatnonzero(newly))
            keep[newly] = False

    for variable, value in values.items():
        lacking = is_missing(value)
        if lacking.any():
            for name in _columns_in(variable, table):
                drop(lacking & is_missing(table.column(name, as_labels=True)), f"{quoted(name)} is missing")
            drop(lacking, f"{deparse(variable)} is undefined")
    if w is not None:
        drop(np.isnan(w), "the weight is missing")
    complete = np.flatnonzero(keep)  # as in R, a level keeps its column even if all its rows have weight 0
    if w is not None:
        drop(w == 0, "the weight is 0")
    rows = np.flatnonzero(keep)
    if not len(rows):
        reason, lost = max(dropped.items(), key=lambda item: len(item[1]), default=("it is empty", rows))
        raise AnalysisError(f"no row of {table.title} is left to fit: in {len(lost):,} of {table.rows:,}, {reason}")

    values = {v: select(values[v], complete if dropped else slice(None)) for v in formula.variables if v in used}
    weighted = keep[complete] if len(rows) < len(complete) else slice(None)
    values = {variable: _rows_of(value, weighted) for variable, value in values.items()}
    for variable, value in values.items():
        _refuse_infinite(value, deparse(variable), table, rows)

    X, columns, terms = _matrix(formula, values, len(rows))
    offsets = [np.asarray(values[variable]) for variable in formula.offsets]
    factors = {deparse(v): x for v, x in values.items() if isinstance(x, Factor) and v != formula.response}
    offset = reduce(np.add, offsets) if offsets else None
    response, w = values[formula.response], None if w is None else w[rows]
    name = deparse(formula.response)
    return Design(
        X, columns, terms, formula.intercept, response, name, offset, w, rows, dropped, factors, formula.idle_powers
    )


def _columns_in(variable: Variable, table: Table) -> list[str]:
    following = [*variable[1:], Token("sign", "")]
    names = [
        t.text for t, after in zip(variable, following, strict=True) if t.kind == "name" and not after.is_sign("(", "=")
    ]
    return [name for name in names if table.match(name) is not None]


def _weights(text: str, table: Table) -> Numbers:
    """Weights are a column, or an expression such as ``1 / x^2``."""
    w = table.column(text) if table.match(text) is not None else evaluate(tokenize(text), table)
    if not isinstance(w, np.ndarray):
        raise AnalysisError(f"the weights, {text}, must be numbers")
    wrong = (w < 0) | np.isinf(w)
    if wrong.any():
        row = int(wrong.argmax())
        raise AnalysisError(f"{table.place(row)}: a weight must be finite and not negative, but this is {w[row]:g}")
    return w


def _rows_of(value: Value, rows: Mask | slice) -> Value:
    if isinstance(value, Factor):
        return Factor(value.codes[rows], value.levels, value.ordered, value.logical)
    return select(value, rows)


def _refuse_infinite(value: Value, label: str, table: Table, rows: Indices) -> None:
    if not isinstance(value, Factor):
        for column in value.columns if isinstance(value, Block) else [value]:
            if (infinite := np.isinf(column)).any():
                hint = "; if there are zeros, log(x + 1) is a usual remedy" if "log" in label else ""
                raise AnalysisError(f"{table.place(rows[infinite.argmax()])}: {label} is infinite{hint}")


# ---- columns ----


def _matrix(formula: Formula, values: dict[Variable, Value], n: int) -> tuple[Numbers, list[str], dict[str, range]]:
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
        parts = [_columns(values[v], deparse(v), (term, v) in in_full) for v in term]
        for backwards in product(*reversed(parts)):  # the first variable's columns vary fastest
            labels, columns = zip(*reversed(backwards), strict=True)
            X[:, len(names)] = reduce(np.multiply, columns)
            names.append(":".join(labels))
    return X, names, terms


def _coded_in_full(formula: Formula, values: dict[Variable, Value]) -> set[tuple[Term, Variable]]:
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


def _columns(value: Value, label: str, in_full: bool) -> Sequence[tuple[str, Numbers | Mask]]:
    if isinstance(value, Factor) and value.ordered and not in_full:
        trends = orthogonal_polynomials(np.arange(float(len(value.levels))), len(value.levels) - 1)
        suffixes = [".L", ".Q", ".C", *(f"^{k}" for k in range(4, len(value.levels)))]
        return [(label + suffix, trend[value.codes]) for suffix, trend in zip(suffixes, trends, strict=False)]
    if isinstance(value, Factor):
        return [(label + level, value.codes == k) for k, level in enumerate(value.levels) if k or in_full]
    if isinstance(value, Block) and len(value.columns) > 1:
        return [(label + suffix, column) for suffix, column in zip(value.suffixes, value.columns, strict=True)]
    return [(label, value.columns[0] if isinstance(value, Block) else value)]
