"""What `sympy.lambdify` lacks for the formulas of regression: traces, determinants, roots and tables of entries.

The closed forms stay plain SymPy, so the gaps are filled in its NumPy printer. Nothing that it could print changes.
"""

from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.printing.numpy import NumPyPrinter


def _call(function: str) -> Any:
    def write(printer: Any, expr: Any) -> str:
        return f"{printer._module_format(function)}({', '.join(map(printer._print, expr.args))})"

    return write


def _product(printer: Any, expr: Any) -> str:
    loops = (
        f"for {printer._print(i)} in range({printer._print(a)}, {printer._print(b)} + 1)" for i, a, b in expr.limits
    )
    return f"{printer._module_format('numpy.prod')}([{printer._print(expr.function)} {' '.join([*loops][::-1])}])"


def teach_lambdify() -> None:
    power, table = NumPyPrinter._print_MatPow, NumPyPrinter._print_FunctionMatrix
    root = _call("scipy.linalg.fractional_matrix_power")

    def any_power(printer: Any, expr: Any) -> str:
        return str((root if expr.exp.is_integer is False else power)(printer, expr))

    def any_table(printer: Any, expr: Any) -> str:
        """`numpy.fromfunction` passes arrays of floats, which cannot be subscripts."""
        if not expr.lamda.has(MatrixElement, sympy.MatrixSlice):
            return str(table(printer, expr))
        body = expr.lamda.expr.replace(sympy.floor, lambda x: sympy.Function("int", integer=True)(x))  # subscripts ≥ 0
        i, j, rows, columns, cell = map(printer._print, (*expr.lamda.variables, *expr.shape, body))
        array = printer._module_format("numpy.array")
        return f"{array}([[{cell} for {j} in range({columns})] for {i} in range({rows})])"

    NumPyPrinter._print_MatPow, NumPyPrinter._print_FunctionMatrix = any_power, any_table
    missing = {"Trace": _call("numpy.trace"), "Determinant": _call("numpy.linalg.det"), "Product": _product}
    missing["HadamardPower"] = _call("numpy.power")
    for name, write in missing.items():
        if (
            getattr(NumPyPrinter, f"_print_{name}", NumPyPrinter._print_not_supported)
            is NumPyPrinter._print_not_supported
        ):
            setattr(NumPyPrinter, f"_print_{name}", write)
