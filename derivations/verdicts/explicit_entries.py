"""`derive --at`: a closed form in the entries of its symbols, counted from 1 as on a board."""

import re
from collections.abc import Iterator
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.printing.str import StrPrinter

from derivations.errors import InputError
from derivations.terms.identifiers import label_for
from derivations.terms.labels import plain


def read_sizes(text: str) -> dict[str, int]:
    """Read ``n=3,p=2``."""
    pairs = [re.fullmatch(r"\s*(\w+)\s*=\s*([0-9]{1,9})\s*", piece) for piece in text.split(",")]
    if not all(pairs):
        raise InputError(f"--at takes sizes such as n=3,p=2, not `{text}`")
    return {pair[1]: int(pair[2]) for pair in pairs if pair}


def _label(symbol: Any) -> str:
    if not isinstance(symbol, MatrixElement):
        return label_for(symbol.name) or symbol.name
    places = [str(k + 1) for k in (symbol.i, symbol.j)[: 2 if symbol.parent.cols > 1 else 1]]
    name, low = _label(symbol.parent), ("," * any(len(place) > 1 for place in places)).join(places)
    return f"({name})_{{{low}}}" if "_" in name else f"{name}_{{{low}}}"


def _factored(matrix: Any) -> tuple[Any, Any]:
    """The factor that all entries share, such as σ² over a determinant, and what is left of them."""
    entries = [set(sympy.Mul.make_args(entry)) for entry in matrix if entry != 0]
    common = sympy.Mul(*set.intersection(*entries)) if len(entries) > 1 else sympy.S.One
    return common, matrix.applyfunc(lambda entry: entry / common)


class _Text(StrPrinter):
    def _print_Symbol(self, symbol: Any) -> str:
        return plain(_label(symbol))

    _print_MatrixElement = _print_Symbol


def _text(expr: Any) -> str:
    written = re.sub(r"\*\*([0-9]+)", lambda power: plain(f"^{{{power[1]}}}"), _Text().doprint(expr))
    return written.replace("**", "^").replace("*", " ").replace("sqrt", "√")


def _lines(matrix: Any) -> Iterator[str]:
    common, rest = _factored(matrix)
    if rest.shape == (1, 1):
        yield _text(rest[0])
        return
    yield f"the {rest.rows}×{rest.cols} matrix of these entries" + f", each times {_text(common)}" * (common != 1)
    for i, j in ((i, j) for i in range(rest.rows) for j in range(rest.cols)):
        yield f"  [{i + 1}{f', {j + 1}' * (rest.cols > 1)}]  {_text(rest[i, j])}"


def _latex(matrix: Any) -> str:
    common, rest = _factored(matrix)
    symbols = matrix.atoms(MatrixElement) | {symbol for symbol in matrix.free_symbols if not symbol.is_Matrix}
    letters = {symbol: sympy.Symbol(_label(symbol)) for symbol in symbols}

    def written(expr: Any) -> str:
        return str(sympy.latex(expr.xreplace(letters), symbol_names={new: new.name for new in letters.values()}))

    if rest.shape == (1, 1):
        return written(rest[0])
    rows = " \\\\\n".join(" & ".join(map(written, row)) for row in rest.tolist())
    return f"{written(common)}\n" * (common != 1) + f"\\begin{{bmatrix}}\n{rows}\n\\end{{bmatrix}}"


def show(result: Any, sizes: dict[str, int], form: str) -> str:
    """What `Derived.explicit` gave, as text, Markdown or LaTeX. A law gives each of its parameters."""
    matrices = result if isinstance(result, tuple) else (result,)
    at = "At " + ", ".join(f"{name} = {n}" for name, n in sizes.items())
    at += ", the parameters of the law are" if isinstance(result, tuple) else ", this is"
    if form == "text":
        return f"{at}\n" + "\n".join(f"  {line}" for matrix in matrices for line in _lines(matrix))
    opening, closing = ("$$", "$$") if form == "markdown" else ("\\[", "\\]")
    heading = at if form == "markdown" else at.replace("_", r"\_")
    return f"{heading}\n\n" + "\n\n".join(f"{opening}\n{_latex(matrix)}\n{closing}" for matrix in matrices)


def as_json(result: Any) -> Any:
    """Rows of entries, as SymPy prints them."""
    return [*map(as_json, result)] if isinstance(result, tuple) else [[*map(str, row)] for row in result.tolist()]
