"""The value of one variable of a formula, such as ``log(y + 1)``.

Python's parser finds the structure, from a copy in which every name and literal is replaced by its position. The
tree is then walked here, and only what `functions` lists can be called: nothing is ever compiled or executed.
"""

import ast
import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from numeric.analysis import functions
from numeric.analysis.errors import AnalysisError, closest, listing
from numeric.analysis.stateful_transforms import learnt, remembering
from numeric.analysis.table import DataTable
from numeric.analysis.tokens import FormulaToken, deparse
from numeric.analysis.values import Block, Column, Factor, Value

MAX_TOKENS = 500

# `:` takes the place of @, as no formula multiplies matrices.
_PYTHON = {"^": "**", "&": "and", "|": "or", "!": "not", "%in%": "in", "%%": "%", "%/%": "//", ":": "@"}
_OTHER_NAMES = {"ln": "log", "C": "factor", "as.character": "factor"}
_CONSTANTS = {"TRUE": True, "T": True, "FALSE": False, "F": False, "pi": np.pi, "Inf": np.inf, "NA": np.nan}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: functions.arithmetic(np.add),
    ast.Sub: functions.arithmetic(np.subtract),
    ast.Mult: functions.arithmetic(np.multiply),
    ast.Div: functions.arithmetic(np.divide),
    ast.Pow: functions.arithmetic(np.power),
    ast.Mod: functions.arithmetic(np.mod),
    ast.FloorDiv: functions.arithmetic(np.floor_divide),
    ast.USub: functions.arithmetic(np.negative),
    ast.UAdd: functions.arithmetic(np.positive),
    ast.MatMult: functions.sequence,
    ast.Eq: functions.comparison(np.equal),
    ast.NotEq: functions.comparison(np.not_equal),
    ast.Lt: functions.comparison(np.less),
    ast.LtE: functions.comparison(np.less_equal),
    ast.Gt: functions.comparison(np.greater),
    ast.GtE: functions.comparison(np.greater_equal),
    ast.In: functions.among,
    ast.And: functions.connective(settled_by=0),
    ast.Or: functions.connective(settled_by=1),
    ast.Not: lambda x: functions.comparison(np.equal)(x, 0.0),
}
_TIGHTER_IN_R = (ast.Mod, ast.FloorDiv, ast.MatMult, ast.In)


def evaluate(tokens: Sequence[FormulaToken], table: DataTable, memory: list[Any] | None = None) -> Value:
    """Return a value for each row of the table. Given the `memory` of an earlier call, code new rows as those were."""
    if len(tokens) > MAX_TOKENS:
        raise AnalysisError(f"an expression in the formula is longer than the limit of {MAX_TOKENS} words and signs")
    try:
        tree = ast.parse(" ".join(_python(tokens, k) for k in range(len(tokens))), mode="eval")
        # Rows that come out as NaN or infinite are reported by the caller.
        with np.errstate(all="ignore"), remembering([] if memory is None else memory):
            value = _Walk(tokens, table, bool(memory)).value(tree.body)
    except SyntaxError:
        raise AnalysisError(f"cannot read {deparse(tokens)} in the formula") from None
    except functions.ArgumentError as error:
        raise AnalysisError(f"in {deparse(tokens)}: {error}") from None
    column = value.codes if isinstance(value, Factor) else value.columns[0] if isinstance(value, Block) else value
    if not isinstance(column, np.ndarray) or column.shape != (table.rows,):
        raise AnalysisError(f"{deparse(tokens)} does not have a value for each row")
    return value


def _python(tokens: Sequence[FormulaToken], k: int) -> str:
    if tokens[k].kind != "sign":
        return f"_{k}"
    if tokens[k].is_sign("(") and (k == 0 or tokens[k - 1].kind != "name"):
        return "brackets("  # so that the tree shows them
    return _PYTHON.get(tokens[k].text, tokens[k].text)


def _without_rows(column: Column) -> Column:
    return replace(column, codes=np.empty(0, np.intp)) if isinstance(column, Factor) else np.empty(0)


class _Walk:
    def __init__(self, tokens: Sequence[FormulaToken], table: DataTable, on_new_rows: bool) -> None:
        self.tokens = {f"_{k}": token for k, token in enumerate(tokens)}
        self.table = table
        self.on_new_rows = on_new_rows

    def value(self, node: ast.expr, as_labels: bool = False) -> Any:
        match node:
            case ast.Name(id=symbol) if symbol in self.tokens:
                return self.atom(self.tokens[symbol], as_labels)
            case ast.Call(func=ast.Name(id="brackets"), args=[inner], keywords=[]):
                return self.value(inner)
            case ast.Call(func=ast.Name(id=symbol)) if symbol in self.tokens:
                return self.call(self.tokens[symbol].text, node)
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _OPERATORS:
                if isinstance(op, _TIGHTER_IN_R) and isinstance(left, ast.BinOp) and not isinstance(left.op, ast.Pow):
                    raise functions.ArgumentError("put brackets round what stands left of %%, %/%, %in% or :")
                return _OPERATORS[type(op)](self.value(left), self.value(right))
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](self.value(operand))
            case ast.BoolOp(op, operands):
                return _OPERATORS[type(op)](*map(self.value, operands))
        raise SyntaxError

    def atom(self, token: FormulaToken, as_labels: bool) -> Any:
        if token.kind == "number":
            return float(token.text.rstrip("L"))
        if token.kind == "text":
            return token.text
        if token.text in _CONSTANTS and token.text not in self.table.names:
            return _CONSTANTS[token.text]
        kind = learnt(lambda: _without_rows(self.table.column(token.text, as_labels)))
        return (
            self.table.column_like(token.text, kind) if self.on_new_rows else self.table.column(token.text, as_labels)
        )

    def call(self, name: str, node: ast.Call) -> Any:
        if name not in functions.FUNCTIONS:
            meant = _OTHER_NAMES.get(name) or closest(name, functions.FUNCTIONS, likeness=0.81)
            hint = f"did you mean {meant}()?" if meant else f"there are {listing(functions.FUNCTIONS, 60)}"
            raise AnalysisError(f"there is no function {name}() in formulas; {hint}")
        function = functions.FUNCTIONS[name]
        arguments = [self.value(argument, as_labels=name in functions.TAKE_LABELS) for argument in node.args]
        if any(keyword.arg not in self.tokens for keyword in node.keywords):
            raise SyntaxError
        named = {self.tokens[str(k.arg)].text.replace(".", "_"): self.value(k.value) for k in node.keywords}
        try:
            inspect.signature(function).bind(*arguments, **named)
        except TypeError as error:
            raise functions.ArgumentError(f"{name}() does not take these arguments ({error})") from None
        value = function(*arguments, **named)
        if name == "cbind":  # its columns take the names of the arguments that are plain names
            names = [self.tokens[a.id].text if isinstance(a, ast.Name) else "" for a in node.args]
            return Block(value.columns, names if any(names) else value.suffixes)
        return value
