"""From a formula and a table to the design matrix, with R's columns under R's names."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from numeric.analysis.coding import design_matrix
from numeric.analysis.errors import AnalysisError, listing
from numeric.analysis.expressions import evaluate
from numeric.analysis.formula import ModelFormula, Variable
from numeric.analysis.table import DataTable, from_frame
from numeric.analysis.tokens import FormulaToken, deparse, quoted, tokenize
from numeric.analysis.values import Block, Factor, Indices, Mask, Numbers, Value, is_missing, select
from numeric.common.inputs import NewRows, column_names


@dataclass(frozen=True)
class Design:
    """What is fitted: the rows that are complete and have positive weight. It is the `Origin` of the fit's data."""

    X: Numbers
    columns: list[str]
    terms: dict[str, range]  # the columns of each term, without the intercept
    response: Value
    response_name: str
    offset: Numbers | None
    weights: Numbers | None
    rows: Indices  # positions in the table
    dropped: dict[str, Indices]  # the other positions, under the first reason that applies
    factors: dict[str, Factor]
    dates: list[str]  # the columns that are counted in days
    instruments: Numbers | None
    clusters: Indices | None
    formula: ModelFormula
    values: dict[Variable, Value]  # on the rows fitted
    memories: dict[Variable, list[Any]]  # what `evaluate` learnt of each

    def sum_coded(self) -> Numbers:
        return design_matrix(self.formula, self.values, len(self.rows), sum_to_zero=True)[0]

    def new_rows(self, data: Any) -> NewRows | None:
        is_one_row = hasattr(data, "iloc") and data.ndim == 1 and data.dtype.kind == "O"  # as frame.iloc[0] is
        if is_one_row:
            data = data.to_frame().T.infer_objects()
        if not isinstance(data, Mapping) and not hasattr(data, "columns"):
            return None
        if isinstance(data, Mapping) and not any(map(np.ndim, data.values())):
            data = {name: [value] for name, value in data.items()}
        table = from_frame(data, title="the new rows")
        variables = dict.fromkeys([*(v for term in self.formula.terms for v in term), *self.formula.offsets])
        is_coded_already = set(self.columns) <= set(column_names(data) or ())
        if is_coded_already and not all(_columns_in(variable, table) for variable in variables):
            return None
        values = {variable: self._new_value(variable, table) for variable in variables}
        X = design_matrix(self.formula, values, table.rows)[0]
        for value in values.values():
            X[is_missing(value)] = np.nan
        return NewRows(X, _offset(self.formula, values), getattr(data, "index", range(table.rows)))

    def _new_value(self, variable: Variable, table: DataTable) -> Value:
        value, fitted = evaluate(variable, table, self.memories[variable]), self.values[variable]
        _refuse_infinite(value, deparse(variable), table, np.arange(table.rows))
        if not isinstance(value, Factor) or not isinstance(fitted, Factor):
            return value
        known = value.with_levels(fitted.levels)
        if (unseen := (known.codes < 0) & (value.codes >= 0)).any():
            row = int(unseen.argmax())
            raise AnalysisError(
                f"{table.place(row)}: {deparse(variable)} is {value.levels[value.codes[row]]!r}, "
                f"but the fit knows only {listing(map(repr, fitted.levels))}"
            )
        return replace(fitted, codes=known.codes)


def build_design(
    formula: ModelFormula, table: DataTable, weights: str | None = None, cluster: str | None = None
) -> Design:
    parts = [formula, *filter(None, [formula.instruments])]
    used = {formula.response, *formula.offsets, *(v for part in parts for term in part.terms for v in term)}
    memories: dict[Variable, list[Any]] = {variable: [] for part in parts for variable in part.variables}
    values = {
        # Even a column that is taken out again, as in `. - id`, makes R drop the rows that lack it.
        variable: evaluate(variable, table, memory)
        if variable in used or variable[1:]
        else table.column(variable[0].text, True)
        for variable, memory in memories.items()
    }
    w = None if weights is None else _weights(weights, table)
    groups = None if cluster is None else _clusters(cluster, table)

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
                drop(lacking & table.missing(name), f"{quoted(name)} is missing")
            drop(lacking, f"{deparse(variable)} is undefined")
    if w is not None:
        drop(np.isnan(w), "the weight is missing")
    if groups is not None:
        drop(groups < 0, "the cluster is missing")
    table.release_text()
    complete = np.flatnonzero(keep)  # as in R, a level keeps its column even if all its rows have weight 0
    if w is not None:
        drop(w == 0, "the weight is 0")
    rows = np.flatnonzero(keep)
    if not len(rows):
        reason, lost = max(dropped.items(), key=lambda item: len(item[1]), default=("it is empty", rows))
        raise AnalysisError(f"no row of {table.title} is left to fit: in {len(lost):,} of {table.rows:,}, {reason}")

    values = {v: select(values[v], complete if dropped else slice(None)) for v in values if v in used}
    weighted = keep[complete] if len(rows) < len(complete) else slice(None)
    values = {variable: _rows_of(value, weighted) for variable, value in values.items()}
    for variable, value in values.items():
        _refuse_infinite(value, deparse(variable), table, rows)

    X, columns, terms = design_matrix(formula, values, len(rows))
    numerical = [variable for variable, value in values.items() if not isinstance(value, Factor)]
    read = {table.names[table.find(name)] for variable in numerical for name in _columns_in(variable, table)}
    return Design(
        X=X,
        columns=columns,
        terms=terms,
        response=values[formula.response],
        response_name=deparse(formula.response),
        offset=_offset(formula, values),
        weights=None if w is None else w[rows],
        rows=rows,
        dropped=dropped,
        factors={deparse(v): x for v, x in values.items() if isinstance(x, Factor) and v != formula.response},
        dates=[name for name in table.dates if name in read],
        instruments=None if formula.instruments is None else design_matrix(formula.instruments, values, len(rows))[0],
        clusters=None if groups is None else groups[rows],
        formula=formula,
        values=values,
        memories=memories,
    )


def _offset(formula: ModelFormula, values: dict[Variable, Value]) -> Numbers | None:
    return reduce(np.add, [np.asarray(values[variable]) for variable in formula.offsets]) if formula.offsets else None


def _clusters(text: str, table: DataTable) -> Indices:
    """Clusters are a column, or an expression such as ``interaction(state, year)``."""
    labels = table.column(text, as_labels=True) if table.match(text) is not None else evaluate(tokenize(text), table)
    if isinstance(labels, Block):
        raise AnalysisError(f"the clusters, {text}, must be one column")
    return (labels if isinstance(labels, Factor) else Factor.of_numbers(labels)).codes


def _columns_in(variable: Variable, table: DataTable) -> list[str]:
    following = [*variable[1:], FormulaToken("sign", "")]
    names = [
        t.text for t, after in zip(variable, following, strict=True) if t.kind == "name" and not after.is_sign("(", "=")
    ]
    return [name for name in names if table.match(name) is not None]


def _weights(text: str, table: DataTable) -> Numbers:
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


def _refuse_infinite(value: Value, label: str, table: DataTable, rows: Indices) -> None:
    if not isinstance(value, Factor):
        for column in value.columns if isinstance(value, Block) else [value]:
            if (infinite := np.isinf(column)).any():
                hint = "; if there are zeros, log(x + 1) is a usual remedy" if "log" in label else ""
                raise AnalysisError(f"{table.place(rows[infinite.argmax()])}: {label} is infinite{hint}")
