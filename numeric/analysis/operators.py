"""The operators of a formula, expanded by formulaic with R's meaning of ``%in%`` and a limit on size."""

from collections.abc import Callable
from functools import reduce
from math import prod
from operator import mul
from typing import Any

from formulaic.errors import FormulaicError
from formulaic.parser import DefaultOperatorResolver
from formulaic.parser.algos import tokenize, tokens_to_ast
from formulaic.parser.types import Operator, OrderedSet

from numeric.analysis.errors import AnalysisError

MAX_PRODUCTS = 200_000


def _within(inner: Any, outer: Any) -> Any:
    """``b %in% a`` is b:a alone; formulaic would add a."""
    return OrderedSet(reduce(mul, outer, term) for term in inner)


def _limited(operator: Operator) -> Operator:
    def to_terms(left: Any, right: Any) -> Any:
        sizes = [len(left), len(right)]
        if operator.symbol == "^":
            power = str(next(iter(right), ""))
            if len(right) != 1 or not power.isdigit() or int(power) < 1:
                raise AnalysisError("^ in a formula takes a whole number, as in (a + b)^2; for a power write I(x^k)")
            sizes = [max(len(left), 2)] * min(int(power), MAX_PRODUCTS.bit_length())
        if prod(sizes) > MAX_PRODUCTS:
            raise AnalysisError(f"the formula expands to more than the limit of {MAX_PRODUCTS:,} products")
        return operator.to_terms(left, right)

    return _like(operator, to_terms, operator.precedence)


def _like(operator: Operator, to_terms: Callable[..., Any], precedence: float) -> Operator:
    return Operator(
        operator.symbol, arity=2, precedence=precedence, associativity=operator.associativity, to_terms=to_terms
    )


class _Operators(DefaultOperatorResolver):
    @property
    def operators(self) -> list[Operator]:
        defaults = super().operators
        named = {operator.symbol: operator for operator in defaults}
        between = (named["*"].precedence + named[":"].precedence) / 2
        sums = [operator for operator in defaults if operator.symbol in ("+", "-")]
        return [*sums, *(_limited(named[sign]) for sign in "*/:^"), _like(named["in"], _within, between)]


def expand(text: str) -> list[list[str]]:
    """Return the terms of a right side that is written in plain symbols.

    >>> expand("a * b - a")
    [['b'], ['a', 'b']]
    """
    try:
        tree = tokens_to_ast(tokenize(text), _Operators())
        terms: Any = tree.to_terms() if tree else []
    except (FormulaicError, TypeError, SyntaxError) as error:
        raise AnalysisError("the right side of the formula has a sign too many or too few") from error
    return [[factor.expr for factor in term.factors] for term in terms]
