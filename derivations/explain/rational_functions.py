"""Tidy scalar expressions with SymPy. What it cannot look into is passed to it as an unknown."""

from fractions import Fraction
from typing import Any

from derivations.explain import forms
from derivations.explain.expansion import Key
from derivations.terms import Term, build

LARGEST = 150  # the size of an expression that is still worth factoring


class Bridge:
    """Carries scalars to SymPy and back."""

    def __init__(self, key: Key) -> None:
        import sympy

        self.sympy, self._key = sympy, key
        self._symbols: dict[object, Any] = {}
        self._terms: dict[Any, Term] = {}

    def there(self, t: Term) -> Any:
        if t.op == "add":
            return self.sympy.Add(*map(self.there, t.args))
        if t.op == "size" and (t.data.constant or len(t.data.parts) > 1 or t.data.parts[0][1] != 1):
            return t.data.constant + sum(count * self.there(build.size(name)) for name, count in t.data.parts)
        product = forms.split(t)
        if product.scalars != ((t, 1),) or product.number != 1:
            powers = (self.there(base) ** count for base, count in product.scalars)
            return self.sympy.Mul(self.sympy.Rational(product.number), *powers)
        key = self._key(t)
        if key not in self._symbols:
            symbol = self._symbols[key] = self.sympy.Symbol(f"a{len(self._symbols):03}")
            self._terms[symbol] = t
        return self._symbols[key]

    def back(self, expr: Any) -> Term:
        if expr.is_Rational:
            return forms.times(build.num(Fraction(expr.p, expr.q)))
        if expr.is_Add:
            pieces = map(self.back, expr.as_ordered_terms())
            return forms.plus(*sorted(pieces, key=lambda piece: (forms.split(piece).number < 0, forms.size(piece))))
        if expr.is_Mul:
            factors = sorted(expr.as_ordered_factors(), key=lambda factor: factor.is_Add)
            return _positive(forms.times(*map(self.back, factors)))
        if expr.is_Pow:
            base = self.back(expr.base)
            if expr.exp % 2 == 0 and base.op == "add" and base.args[-1].op == "neg" and not base.args[0].indices:
                base = forms.minus(base) if base.indices else base  # (x_i - x̄)², not (x̄ - x_i)²
            return forms.times(build.power(base, build.num(int(expr.exp))))
        return self._terms[expr]


def _positive(term: Term) -> Term:
    """Write -1/(h - 1) as 1/(1 - h)."""
    product = forms.split(term)
    number, scalars = product.number, []
    for base, count in product.scalars:
        signs = [forms.split(piece).number < 0 for piece in base.args] if base.op == "add" else [False]
        less_one = (
            base.op == "add"
            and len(signs) == 2
            and base.args[1] is build.neg(forms.UNITY)
            and base.args[0].op != "size"
        )
        if less_one or (any(signs) and number < 0 < count and count % 2):
            base, number = (
                forms.plus(*sorted(map(forms.minus, base.args), key=lambda p: forms.split(p).number < 0)),
                number * Fraction(-1) ** count,
            )
        scalars.append((base, count))
    return forms.assemble(number, scalars, (), term.shape)


def factored(term: Term, key: Key) -> Term:
    """A scalar over one denominator, in factors."""
    if not term.is_scalar or forms.size(term) > LARGEST:
        return term
    bridge = Bridge(key)
    result = bridge.sympy.factor(bridge.there(term))
    return term if result.has(bridge.sympy.zoo, bridge.sympy.nan) else bridge.back(result)


def tidied(term: Term, key: Key) -> Term:
    """The shortest of a scalar's factored and expanded forms, or the term itself."""
    if forms.size(term) > LARGEST or not any(sub.op == "add" and sub.is_scalar for sub in forms.visible(term)):
        return term
    bridge = Bridge(key)
    sympy = bridge.sympy
    factored = sympy.factor(bridge.there(term))
    if factored.has(sympy.zoo, sympy.nan):
        return term
    spread = sympy.factor_terms(sympy.expand(factored)) if not sympy.denom(factored).has(sympy.Add) else factored
    candidates = [factored, spread, sympy.expand(spread) if spread is not factored else factored]
    for symbol in sorted(factored.free_symbols, key=str):
        above, below = sympy.fraction(factored)
        if above.has(sympy.Add) and symbol not in below.free_symbols:
            groups = sympy.collect(sympy.expand(above), symbol, evaluate=False)
            candidates.append(sympy.Add(*(sympy.factor(part / below) * power for power, part in groups.items())))
        elif above.has(sympy.Add) and not below.has(sympy.Add):
            groups = sympy.collect(sympy.expand(factored), symbol, evaluate=False)
            candidates.append(sympy.Add(*(sympy.factor(part) * power for power, part in groups.items())))
    return min([term, *map(bridge.back, dict.fromkeys(candidates))], key=forms.size)


def solved(term: Term, unknown: Term, key: Key) -> Term | None:
    """The one root of a scalar whose numerator is linear in the unknown, a symbol or its square."""
    bridge = Bridge(key)
    above = bridge.sympy.numer(bridge.sympy.together(bridge.there(term)))
    target = bridge.there(unknown)
    for factor, _ in bridge.sympy.factor_list(above)[1]:
        constant, moving = bridge.sympy.expand(factor).as_independent(*target.free_symbols, as_Add=True)
        slope = bridge.sympy.cancel(moving / target)
        if constant != 0 and slope != 0 and not slope.free_symbols & target.free_symbols:
            return bridge.back(bridge.sympy.factor(-constant / slope))
    return None
