"""From an R formula to its response, offsets and terms, in R's order.

Each variable (a name, or a call such as ``log(y + 1)``) is cut out and given a number before formulaic expands the
operators. So formulaic sees only text such as ``v1 * v2``, and has nothing of the user's to evaluate.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from numeric.analysis.errors import AnalysisError
from numeric.analysis.table import DataTable
from numeric.analysis.tokens import FormulaToken, deparse, tokenize
from numeric.errors import optional

Variable = tuple[FormulaToken, ...]
Term = tuple[Variable, ...]

_DOT = FormulaToken("name", ".")
_OPEN = FormulaToken("sign", "(")
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_NOTHING = "v0"  # stands where a 0 or a 1 stood; number 0 is the response, which no term may be


@dataclass(frozen=True)
class ModelFormula:
    response: Variable
    intercept: bool
    terms: list[Term]
    offsets: list[Variable]
    variables: list[Variable]  # all that are mentioned, the response first: a row needs each of them
    idle_powers: list[str]  # such as x^2, which crosses x with itself and so is x
    instruments: "ModelFormula | None" = None  # what follows the bar in y ~ x + w | z + w


def term_label(term: Term) -> str:
    return ":".join(map(deparse, term))


def parse_formula(text: str, table: DataTable) -> ModelFormula:
    """Read a formula about the columns of a table."""
    tokens = tokenize(text)
    _refuse_unquoted_names(text, tokens, table)
    tildes = [k for k, token in enumerate(tokens) if token.is_sign("~")]
    if len(tildes) != 1 or tildes[0] in (0, len(tokens) - 1):
        raise AnalysisError('a formula has the response, one ~ and the predictors, as in "y ~ x1 + x2"')
    response, right = tuple(tokens[: tildes[0]]), tokens[tildes[0] + 1 :]
    depths = accumulate(token.nesting for token in right)
    bars = [k for k, (token, depth) in enumerate(zip(right, depths, strict=True)) if token.is_sign("|") and not depth]
    if not bars:
        return _parse_terms(response, right, table)
    regressors, instruments = right[: bars[0]], right[bars[0] + 1 :]
    if (
        bars[1:]
        or not regressors
        or not instruments
        or _DOT in instruments
        or FormulaToken("name", "offset") in instruments
    ):
        raise AnalysisError('name all the instruments after one bar, exogenous terms included: "y ~ x + w | z + w"')
    return replace(_parse_terms(response, regressors, table), instruments=_parse_terms(response, instruments, table))


def _parse_terms(response: Variable, right: Sequence[FormulaToken], table: DataTable) -> ModelFormula:
    numbers: dict[object, int] = {}
    variables: list[Variable] = []

    def symbol(variable: Variable) -> str:
        key = table.find(variable[0].text) if len(variable) == 1 else deparse(variable)
        if key not in numbers:
            numbers[key] = len(variables)
            variables.append(variable)
        return f"v{numbers[key]}"

    symbol(response)
    explained = {table.match(token.text) for token in response if token.kind == "name"}
    words: list[str] = []
    intercept = True
    removing = [False]  # for each open bracket, whether it follows a minus
    pieces = list(_pieces(right))
    for piece in pieces:
        first = piece[0]
        negated = removing[-1] != (words[-1:] == ["-"])
        if piece == (_DOT,):
            others = [symbol((FormulaToken("name", table.names[k]),)) for k in table.predictors() if k not in explained]
            words.append(" + ".join(others).join("()") if others else _NOTHING)
        elif first.kind == "name" or len(piece) > 1:
            words.append(symbol(piece))
        elif first.text.isdigit() and first.kind == "number" and words[-1:] == ["^"]:
            words.append(first.text)
        elif first.kind == "number" and str(first) in ("0", "1"):
            intercept = (str(first) == "1") != negated
            words.append(_NOTHING)
        elif first.is_sign("+", "-", "*", "/", ":", "^", "%in%", "(", ")"):
            words.append(first.text)
            removing = [*removing, negated] if first.nesting > 0 else removing[: len(removing) + first.nesting]
        else:
            raise AnalysisError(_misplaced(first))

    offsets = [variable for variable in variables[1:] if variable[:2] == (FormulaToken("name", "offset"), _OPEN)]
    expanded = [tuple(variables[k] for k in sorted(term)) for term in _expand(words) if 0 not in term]
    terms = [term for term in expanded if not any(variable in offsets for variable in term)]
    idle_powers = [
        f"{deparse(base)}^{power[0]}"
        for base, sign, power in zip(pieces, pieces[1:], pieces[2:], strict=False)
        if sign[0].is_sign("^") and base[0].kind == "name" and base != (_DOT,)
    ]
    return ModelFormula(response, intercept, sorted(terms, key=len), offsets, variables, idle_powers)


def _pieces(tokens: Sequence[FormulaToken]) -> Iterator[Variable]:
    """Yield each call whole, each comparison in brackets without them, and every other token alone."""
    depths = list(accumulate(token.nesting for token in tokens))
    start = 0
    while start < len(tokens):
        end, cut = start + 1, 0
        if tokens[start].kind == "name" and tokens[end : end + 1] == [_OPEN]:
            end = depths.index(depths[start], end) + 1
        elif tokens[start] == _OPEN:
            closing = depths.index(depths[start] - 1, start)
            if any(depths[k] == depths[start] and tokens[k].is_sign(*_COMPARISONS) for k in range(start, closing)):
                end, cut = closing + 1, 1
        yield tuple(tokens[start + cut : end - cut])
        start = end


def _expand(words: list[str]) -> list[frozenset[int]]:
    """Return the terms, each as the numbers of its variables."""
    operands, signs = words[::2], words[1::2]
    if len(operands) > len(signs) and set(signs) <= {"+"} and all("v" in operand for operand in operands):
        # A plain sum is its own expansion, and need not wait for formulaic and pandas to load.
        symbols = [symbol for operand in operands for symbol in operand.strip("()").split(" + ")]
        return [frozenset([int(symbol[1:])]) for symbol in dict.fromkeys(symbols)]
    optional("formulaic")
    from numeric.analysis.operators import expand

    return [frozenset(int(symbol[1:]) for symbol in term) for term in expand(" ".join(words))]


def _misplaced(token: FormulaToken) -> str:
    if token.kind == "text":
        return f"a column's name goes between backticks, not quotes: write `{token.text}`"
    if token.is_sign("|"):
        return "random effects such as (1 | group) are not fitted here; + factor(group) gives fixed ones"
    if token.is_sign(","):
        return "join the terms of a formula with +, not with commas"
    return f"{token} cannot stand among the terms of a formula; arithmetic goes inside I(), as in I(2 * x) or I(x > 3)"


def _refuse_unquoted_names(text: str, tokens: Sequence[FormulaToken], table: DataTable) -> None:
    """Say how to write a name such as ``body mass`` or ``cost (EUR)``, which R would take for several words."""
    for left, right in pairwise(tokens):
        unknown = left.kind == "name" and left != _DOT and table.match(left.text) is None
        adjacent = left.kind != "sign" and right.kind != "sign"
        if adjacent or unknown:
            meant = [name for name in table.names if name.startswith(left.text) and name != left.text and name in text]
            meant = [name for name in meant if FormulaToken("name", name) not in tokens]
            if meant:
                raise AnalysisError(f"write the name {max(meant, key=len)} between backticks: `{max(meant, key=len)}`")
        if adjacent:
            raise AnalysisError(f"the formula needs a sign such as + between {left} and {right}")
