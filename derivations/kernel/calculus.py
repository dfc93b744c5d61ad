"""Derivatives, worked out on terms before any hypothesis is used: u'u = 1 does not make the gradient of u'u zero."""

from fractions import Fraction
from math import inf

from derivations.kernel.algebra import RuleError
from derivations.kernel.tables import defines, differentiates
from derivations.terms import ONE, Context, Term, build, mentions, subterms
from derivations.terms.operators import BINDERS, LINEAR, MOMENTS
from derivations.terms.rewrite import fresh_index, substitute, with_args
from derivations.terms.term import OPTIMA

POSITIONS = ("entry", "row", "column")  # their later arguments are subscripts


def simpler(t: Term, context: Context) -> Term | None:
    """Define an operation by more basic ones; None if it is basic, or a derivative."""
    if (defined := defines.ask(t.op, t, context)) is not None:
        return defined
    a = t.args[0] if t.args else t
    match t.op:
        case "name":
            return a
        case "div":
            return build.mul(a, build.inv(t.args[1]))
        case "inv" if a.op == "mul" and all(factor.is_scalar for factor in a.args):
            return build.mul(*map(build.inv, a.args))
        case "inv" if a.op == "power" and a.args[1].op == "num" and a.args[1].data > 0:
            return build.power(a.args[0], build.num(-a.args[1].data))
        case "norm" | "abs":
            return build.sqrt(build.trace(build.mul(build.transpose(a), a)))
        case "var":
            return build.cov(a, a)
        case "cov":
            b = build.transpose(t.args[1])
            return build.sub(build.mean(build.mul(a, b)), build.mul(build.mean(a), build.mean(b)))
        case "vector":
            return build.sum(a, build.mul(build.unit(a), t.args[1]))
        case "hessian":
            return build.grad(build.grad(a, t.args[1]), t.args[1])
        case "power":
            return _power(a, t.args[1])
    return None


def _power(a: Term, exponent: Term) -> Term | None:
    if exponent.op == "num" and exponent.data.denominator <= 2:
        k = exponent.data.numerator
        if abs(k) > 200:
            raise RuleError("the exponent is too large to multiply out")
        if k == 2 and a.op in ("norm", "abs"):
            return build.trace(build.mul(build.transpose(a.args[0]), a.args[0]))
        base = a if exponent.data.denominator == 1 else build.sqrt(a)
        return build.mul(*[base if k > 0 else build.inv(base)] * abs(k)) if k else build.eye(a.shape[0])
    if exponent.op == "size" and exponent.data.at_least(ONE):
        return None
    if not a.is_scalar:
        raise RuleError("a matrix has only whole and half powers")
    return build.exp(build.mul(exponent, build.log(a)))


def gradient(t: Term, context: Context, *avoid: Term) -> Term:
    """Write out a `grad` as a sum of directional derivatives along unit vectors."""
    f, variable = t.args
    if variable.op == "power" and variable.args[1] is build.num(2) and variable.args[0].op == "sym":
        root = variable.args[0]
        return build.div(gradient(build.grad(f, root), context, *avoid), build.mul(build.num(2), root))
    if variable.op not in ("sym", "random", "name") or variable.indices:
        raise RuleError("the variable of a derivative must be a symbol or a name")
    i = fresh_index(build.index("", variable.shape[0]), t, *avoid)
    j = fresh_index(build.index("", variable.shape[1]), t, i, *avoid)
    direction = build.mul(build.unit(i), build.transpose(build.unit(j)))
    change = differential(f, variable, direction, context)
    if change is None:
        return build.mul(build.zero(*t.shape), build.trace(build.mul(build.transpose(f), f)))  # keeps f's conditions
    change = build.transpose(change) if not (f.is_scalar or variable.is_scalar) else change
    return build.sum(i, build.sum(j, build.mul(direction, change)))


def differential(f: Term, variable: Term, direction: Term, context: Context | None = None) -> Term | None:
    """The change of a term when the variable moves in one direction; None if it does not change."""
    return _Differential(variable, direction, context or Context()).of(f)


def _degree(t: Term, context: Context) -> float:
    """The degree of a term in the random symbols, as it is written; infinite if it is no polynomial in them."""
    if not t.random or t.op == "random":
        return t.random
    if t.op != "grad" and (basic := simpler(t, context)) is not None:
        return _degree(basic, context)
    degrees = [_degree(arg, context) for arg in t.args]
    return sum(degrees) if t.op == "mul" else max(degrees) if t.op in LINEAR else inf


class _Differential:
    def __init__(self, variable: Term, direction: Term, context: Context, outcome: bool = False) -> None:
        """With `outcome`, it is the outcome of a random symbol that moves, so moments stay as they are."""
        self.variable, self.direction, self.context, self.outcome = variable, direction, context, outcome
        self.done: dict[Term, Term | None] = {variable: direction}

    def of(self, t: Term) -> Term | None:
        if t not in self.done:
            self.done[t] = self._of(t)
        return self.done[t]

    def _moves_a_law(self) -> bool:
        """Whether the variable is random, or in a law, or in a hypothesis on the random symbols."""
        sides = (h[1:] for h in self.context.hypotheses if any(t.op == "random" for t in subterms(h.left, h.right)))
        stated = [*self.context.laws.values(), *(side for pair in sides for side in pair)]
        return self.variable.random or any(mentions(term, self.variable) for term in stated)

    def _through_the_law(self, f: Term) -> Term | None:
        """Price's theorem: for a polynomial f of z ~ N(μ, S), d E f = E[df + ∂f/∂z · dμ + ½ tr(∂²f/∂z² dS)].

        Up to degree 2 it needs no normality.
        """
        laws = {z: self.context.laws.get(z) for z in sorted(f.depends, key=repr)}
        stated = any(h.left.random or h.right.random for h in self.context.hypotheses)
        most = {"normal": 100, "moments": 2}
        if (
            self.variable.op != "sym"
            or stated
            or any(
                law is None or law.random or _degree(f, self.context) > most.get(law.op, -1) for law in laws.values()
            )
        ):
            raise RuleError("cannot differentiate this mean by something that its law depends on")

        def along(g: Term | None, z: Term, direction: Term) -> Term | None:
            return g and _Differential(z, direction, self.context, outcome=True).of(g)

        parts = [self.of(f)]
        for z, law in laws.items():
            assert law is not None
            centre, spread = map(self.of, law.args)
            parts.append(centre and along(f, z, centre))
            i = fresh_index(build.index("", z.shape[0]), f, self.direction, law, *filter(None, [spread]))
            if spread and (second := along(along(f, z, build.unit(i)), z, build.mul(spread, build.unit(i)))):
                parts.append(build.div(build.sum(i, second), build.num(2)))
        return build.mean(build.add(*filter(None, parts))) if any(parts) else None

    def _of(self, t: Term) -> Term | None:
        if t.op in MOMENTS and self.outcome and not t.random:
            return None
        if t.op in MOMENTS and t.op not in ("var", "cov") and self._moves_a_law():
            if t.op != "mean":
                raise RuleError("cannot differentiate a moment by something that its law depends on")
            return self._through_the_law(t.args[0])
        if t.op == "grad":
            return self.of(gradient(t, self.context, self.direction))
        if (basic := simpler(t, self.context)) is not None:
            return self.of(basic)
        if t.op in BINDERS and any(i.data[0] == t.args[0].data[0] for i in self.direction.indices):
            i = fresh_index(t.args[0], t, self.direction)  # a definition has brought in an index that would capture
            return self.of(with_args(t, (i, substitute(t.args[1], {t.args[0]: i}))))
        changes = [self.of(arg) for arg in t.args]
        moving = [(k, change) for k, change in enumerate(changes) if change is not None]
        if not moving and t.op not in OPTIMA:
            return None
        if (change := differentiates.ask(t.op, t, changes)) is not None:
            return change
        if t.op == "mul":
            return build.add(*(with_args(t, (*t.args[:k], d, *t.args[k + 1 :])) for k, d in moving))
        if t.op in LINEAR or t.op in ("mean", "positive", "nonnegative"):
            kept = range(1, len(t.args)) if t.op in POSITIONS else range(t.op in BINDERS)
            args = (arg if k in kept else changes[k] or build.zero(*arg.shape) for k, arg in enumerate(t.args))
            return with_args(t, tuple(args))
        if t.op not in ("inv", "det", "log", "exp", "sqrt", "prod", "power") or not (t.is_scalar or t.op == "inv"):
            raise RuleError(f"there is no rule for the derivative of {t.op}")
        a, d = t.args[moving[0][0]], moving[0][1]
        match t.op:
            case "inv":
                return build.neg(build.mul(t, d, t))
            case "det":
                return build.mul(t, build.trace(build.mul(build.inv(a), d)))
            case "log":
                return build.div(d, a)
            case "exp":
                return build.mul(t, d)
            case "sqrt":
                return build.mul(build.num(Fraction(1, 2)), build.div(d, t))
            case "power":
                return build.mul(t.args[1], t, build.div(d, a))
        return build.mul(t, build.sum(t.args[0], build.div(d, a)))
