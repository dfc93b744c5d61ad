"""The rules of differentiation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.explain import algebra, forms
from derivations.explain.derivation import Words
from derivations.explain.forms import UNITY, assemble, over, plus, split, times
from derivations.explain.rules import brackets, sums
from derivations.explain.rules.base import Rewrite, because, everywhere, on
from derivations.explain.rules.matrices import flipped
from derivations.terms import ONE, SCALAR, Relation, Term, build
from derivations.terms.rewrite import summands, with_args

if TYPE_CHECKING:
    from derivations.explain.board import Board


class NoRule(Exception):
    """We know no rule for this function."""


class Derivative:
    """Differentiates by one variable, and notes the rules that it used."""

    def __init__(self, board: Board, variable: Term) -> None:
        self.board, self.variable = board, variable
        self.reasons: dict[Words, None] = {}

    def moves(self, term: Term) -> bool:
        """Random symbols are data, and stay fixed."""
        if term is self.variable or (self.variable.op == "power" and term is self.variable.args[0]):
            return True
        return any(self.moves(arg) for arg in term.args)

    def hides(self, term: Term) -> bool:
        """Whether this is a name that must be unfolded first."""
        return term.op == "name" and term is not self.variable and self.moves(term) and self._logit(term) is None

    def _note(self, *words: str | Term | Relation) -> None:
        self.reasons[words] = None

    def _logit(self, term: Term) -> Term | None:
        """The u for which this name is 1/(1 + exp(-u))."""
        body = term
        while body.op == "name":
            body = body.args[0]
        for power in (sub for sub in forms.visible(body) if sub.op == "exp" and term.is_scalar):
            for u in (forms.minus(power.args[0]), power.args[0]):
                if self.board.equal(body) == self.board.equal(over(UNITY, plus(UNITY, build.exp(forms.minus(u))))):
                    return u
        return None

    def _link(self, term: Term) -> tuple[Term, Term] | None:
        """For a scalar function of one scalar: its argument, and its slope there."""
        if not term.is_scalar:
            return None
        if term.op == "name" and (u := self._logit(term)):
            slope = times(term, plus(UNITY, build.neg(term)))
            self._note("the logistic function has slope ", slope)
            return u, slope
        inner = term.args[0] if term.args else term
        if term.op in ("log", "exp", "sqrt") and not (term.op == "log" and inner.op == "det"):
            self._note("chain rule")
            return inner, {"log": over(UNITY, inner), "exp": term, "sqrt": over(UNITY, times(build.num(2), term))}[
                term.op
            ]
        if term.op == "power" and not self.moves(term.args[1]) and inner.op != "norm":
            lower = forms.exponent(term)
            self._note("power rule")
            less = build.sub(term.args[1], UNITY) if lower is None else build.num(lower - 1)
            return inner, times(term.args[1], build.power(inner, less))
        return None

    # ---- By a scalar: forwards

    def rate(self, t: Term) -> Term:
        """The derivative of any term by a scalar variable."""
        if t is self.variable:
            return UNITY
        if not self.moves(t):
            return forms.zero(t.shape)
        if self.variable.op == "power" and t is self.variable.args[0]:
            return over(UNITY, times(build.num(2), t))
        if t.op in ("add", "neg", "transpose", "trace", "entry", "block"):
            return forms.rebuild(t, [self.rate(a) if a in forms.children(t) else a for a in t.args])
        if t.op == "sum":
            return build.sum(t.args[0], self.rate(t.args[1]))
        if t.op == "inv" and not t.is_scalar:
            self._note("derivative of an inverse")
            return forms.minus(times(t, self.rate(t.args[0]), t))
        if t.op == "log" and t.args[0].op == "det":
            self._note("Jacobi's formula")
            return build.trace(times(build.inv(t.args[0].args[0]), self.rate(t.args[0].args[0])))
        if forms.exponent(t) == 2 and t.args[0].op == "norm" and (v := t.args[0].args[0]).shape[1] == ONE:
            self._note("chain rule")
            return times(build.num(2), flipped(self.board, v), self.rate(v))
        if t.op in ("mul", "div", "inv"):
            factors = self._factors(t)
            if sum(map(self.moves, factors)) > 1:
                self._note("product rule")
            return plus(
                *(times(*factors[:k], self.rate(f), *factors[k + 1 :]) for k, f in enumerate(factors) if self.moves(f))
            )
        if link := self._link(t):
            return times(link[1], self.rate(link[0]))
        if t.op == "name":
            return self.rate(t.args[0])
        raise NoRule

    def _factors(self, t: Term) -> list[Term]:
        if forms.is_word(t):
            return list(t.args)
        product = split(t)
        scalars = []
        for base, count in product.scalars:
            if self.variable.op == "power" and base is self.variable.args[0] and count % 2 == 0:
                base, count = self.variable, count // 2
            scalars.append(base if count == 1 else build.power(base, build.num(count)))
        return [build.num(product.number), *scalars, *(product.chain or [forms.identity(t.shape)])]

    # ---- By a vector or a matrix: backwards

    def pull(self, t: Term, weight: Term) -> list[Term]:
        """The terms of the gradient of ⟨weight, t⟩. For a Jacobian, `weight` has a column for each output."""
        if t is self.variable:
            return [weight]
        if not self.moves(t):
            return []
        if t.op == "add":
            return [piece for arg in t.args for piece in self.pull(arg, weight)]
        if t.op == "transpose":
            return self.pull(t.args[0], weight if t.is_scalar else flipped(self.board, weight))
        if t.op == "sum":
            return [build.sum(t.args[0], plus(*self.pull(t.args[1], weight)))]
        if t.op == "trace":
            self._note("derivative of a trace")
            return self.pull(t.args[0], times(weight, forms.identity(t.args[0].shape)))
        if t.op == "det" or (t.op == "log" and t.args[0].op == "det"):
            self._note("Jacobi's formula")
            a = t.args[0] if t.op == "det" else t.args[0].args[0]
            return self.pull(a, times(weight, t if t.op == "det" else UNITY, build.inv(flipped(self.board, a))))
        if t.op == "inv" and not t.is_scalar:
            self._note("derivative of an inverse")
            turned = flipped(self.board, t)
            return self.pull(t.args[0], forms.minus(times(turned, weight, turned)))
        if t.op == "entry" and len(t.args) == 2:
            return self.pull(t.args[0], times(build.unit(t.args[1]), weight))
        if t.op == "norm" or (forms.exponent(t) == 2 and t.args[0].op == "norm"):
            self._note("chain rule")
            v = t.args[0] if t.op == "norm" else t.args[0].args[0]
            return self.pull(v, times(over(UNITY, t) if t.op == "norm" else build.num(2), v, weight))
        if t.op in ("mul", "div", "neg", "inv"):
            return self._pull_product(t, weight)
        if link := self._link(t):
            return self.pull(link[0], times(link[1], weight))
        if t.op == "name":
            return self.pull(t.args[0], weight)
        raise NoRule

    def _pull_product(self, t: Term, weight: Term) -> list[Term]:
        word = forms.is_word(t)
        product = forms.Product(UNITY.data, (), t.args, SCALAR) if word else split(t)
        chain, pieces = product.chain, []
        for base, count in product.scalars:
            if self.moves(base):
                rest = assemble(product.number, [pair for pair in product.scalars if pair[0] is not base], (), SCALAR)
                if t.shape[1] != ONE:
                    raise NoRule
                inner = times(rest, *(flipped(self.board, factor) for factor in reversed(chain)), weight)
                pieces += self.pull(base if count == 1 else build.power(base, build.num(count)), inner)
        for k, factor in enumerate(chain):
            if self.moves(factor):
                left, right = ([flipped(self.board, f) for f in reversed(side)] for side in (chain[:k], chain[k + 1 :]))
                if word and k == 0:  # a row: take the word's transpose, where it is a column
                    pieces += self.pull(forms.transposed(factor), times(*chain[1:], weight))
                else:
                    pieces += self.pull(factor, times(product.coefficient(), *left, weight, *right))
        if word:
            self._note("gradient of a " + ("quadratic" if sum(map(self.moves, chain)) > 1 else "linear") + " form")
        return pieces


def _hidden(board: Board, d: Derivative, f: Term) -> Rewrite | None:
    names = [sub for sub in forms.visible(f) if d.hides(sub)]
    for name in names:
        f = forms.replaced(f, name, name.args[0])
    return Rewrite(f, tuple(("definition of ", name) for name in names)) if names else None


@on("grad", "hessian")
def derivatives(board: Board, term: Term) -> Rewrite | None:
    if term.op == "hessian":
        f, variable = term.args
        return because(build.grad(build.grad(f, variable), variable), "the Hessian is the derivative of the gradient")
    if term.op != "grad" or any(sub.op in ("grad", "hessian") for sub in forms.visible(term.args[0])):
        return None
    f, variable = term.args
    d = Derivative(board, variable)
    prepared = _hidden(board, d, f) or (
        None if variable.is_scalar and "sum" not in forms.ops(f) else _multiplied_out(board, d, f)
    )
    if prepared:
        return prepared._replace(term=with_args(term, (prepared.term, variable)))
    try:
        pieces = [d.rate(f)] if variable.is_scalar else d.pull(f, forms.identity((f.shape[0], f.shape[0])))
        result = algebra.collected(summands(plus(forms.zero(term.shape), *pieces)), board.same)
    except (NoRule, build.ShapeError):
        return None
    if result.op == "sum":
        result = with_args(result, (result.args[0], brackets.tidied(board, result.args[1])))
    if len(d.reasons) > 1 and all("gradient of a" in str(words[0]) for words in d.reasons):
        return because(result, "gradients of linear and quadratic forms")
    d.reasons.pop(("gradient of a linear form",) if len(d.reasons) > 1 else (), None)
    return Rewrite(result, tuple(d.reasons) or (("differentiate term by term",),))


def _multiplied_out(board: Board, d: Derivative, f: Term) -> Rewrite | None:
    """Bring a polynomial to the linear and quadratic forms whose gradients everybody knows."""
    if not f.is_scalar or any(
        sub.op in ("log", "exp", "name", "sqrt") and d.moves(sub) for sub in forms.visible(f) if sub is not d.variable
    ):
        return None
    if found := everywhere(sums.as_matrices, board, f):
        return found
    if not any(sub.op == "add" and not sub.is_scalar and d.moves(sub) for sub in forms.visible(f)):
        return None
    result = algebra.expanded(f, board.same, d.moves)
    return None if result is f else because(result, "expand")
