"""The densities of the named laws, and the algebra of linear normal ones, as expressions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derivations.documents.context.customs import formula
from derivations.documents.context.expressions import ZERO, Expr, named, operation, substituted, summands

# At the point z, with the parameters a and b. Where authors differ, as on a rate or a scale, the usual form is first.
_INVERSE_GAMMA = (r"\frac{b^a}{\Gamma(a)} z^{-a-1} \exp(-\frac{b}{z})",)
_DENSITIES = {
    ("bernoulli", 1): ("a^z (1 - a)^{1-z}",),
    ("binomial", 2): (r"\binom{a}{z} b^z (1 - b)^{a-z}",),
    ("poisson", 1): (r"\frac{\exp(-a) a^z}{z!}",),
    ("exponential", 1): (r"a \exp(-a z)", r"\frac{1}{a} \exp(-\frac{z}{a})"),
    ("gamma", 2): (
        r"\frac{b^a}{\Gamma(a)} z^{a-1} \exp(-b z)",
        r"\frac{1}{\Gamma(a) b^a} z^{a-1} \exp(-\frac{z}{b})",
    ),
    ("beta", 2): (
        r"\frac{\Gamma(a + b)}{\Gamma(a) \Gamma(b)} z^{a-1} (1 - z)^{b-1}",
        r"\frac{1}{B(a, b)} z^{a-1} (1 - z)^{b-1}",
    ),
    ("laplace", 2): (r"\frac{1}{2 b} \exp(-\frac{|z - a|}{b})",),
    ("uniform", 2): (r"\frac{1}{b - a}",),
} | {(name, 2): _INVERSE_GAMMA for name in ("ig", "invgamma", "inversegamma")}
NORMAL = ("normal", 2)


def densities_of(point: Expr, law: Expr) -> Iterator[Expr]:
    """The density of a law at a point, under each convention. A normal one is left for the reader to write out."""
    if law.data == NORMAL:
        yield normal(point, *law.args[:2])
    values = dict(zip(map(named, "zab"), (point, *law.arguments), strict=False))
    for form in _DENSITIES.get((law.data[0].lstrip("?").lower(), len(law.args)), ()):
        yield _renamed(substituted(formula(form)[1], values))


def _renamed(e: Expr) -> Expr:
    """Write the Γ(a) of a template with the page's own symbols, since it may be shown."""
    if e.kind == "apply" and e.label in (r"\Gamma", "B"):
        return Expr(e.kind, e.args, e.data, lambda: f"{e.label}({', '.join(map(shown, e.arguments))})")
    return e.with_args(*map(_renamed, e.args))


def shown(e: Expr) -> str:
    """A sum of symbols that is not on the page, as LaTeX."""
    return " ".join(f"{'+' if sign > 0 else '-'} {term!r}" for sign, term in summands(e)).removeprefix("+ ")


def normal(point: Expr, centre: Expr, spread: Expr) -> Expr:
    law = Expr("law", (centre, spread), NORMAL)
    return Expr("density", (point, law), None, lambda: rf"\mathcal{{N}}({point!r})")


def _sum(terms: list[Expr]) -> Expr:
    return operation("add", *[term for term in terms if term != ZERO] or [ZERO])


def _signed(sign: int, term: Expr) -> Expr:
    return term if sign > 0 else Expr("neg", (term,))


class Linear(NamedTuple):
    """y | w ~ N(A w + offset, noise), and w ~ N(centre, spread). A is the product of the `factors`."""

    y: Expr
    w: Expr
    factors: tuple[Expr, ...]
    offset: Expr
    noise: Expr
    centre: Expr
    spread: Expr

    @staticmethod
    def of(likelihood: Expr, prior: Expr) -> Linear | None:
        if not all(e.kind == "density" and e.args[1].data == NORMAL for e in (likelihood, prior)):
            return None
        (y, law), (w, before) = likelihood.args, prior.args
        terms = list(summands(law.args[0]))
        moving = [(sign, term) for sign, term in terms if w.stems & term.stems]
        if w.kind != "name" or len(moving) != 1 or moving[0][0] < 0 or w.stems & (y.stems | law.args[1].stems):
            return None
        factors = moving[0][1].args if moving[0][1].kind == "mul" else (moving[0][1],)
        if len(factors) == 2 and factors[0] == Expr("transpose", (w,)):
            factors = (Expr("transpose", factors[1:]), w)
        if factors[-1] != w or any(w.stems & factor.stems for factor in factors[:-1]):
            return None
        offset = _sum([_signed(*each) for each in terms if each not in moving])
        return Linear(y, w, factors[:-1], offset, law.args[1], *before.args[:2])

    @property
    def turned(self) -> list[Expr]:
        return [a.args[0] if a.kind == "transpose" else Expr("transpose", (a,)) for a in reversed(self.factors)]

    def marginal(self) -> Expr:
        moved = ZERO if self.centre == ZERO else operation("mul", *self.factors, self.centre)
        spread = operation("add", self.noise, operation("mul", *self.factors, self.spread, *self.turned))
        return normal(self.y, _sum([moved, self.offset]), spread)

    def posterior(self) -> Expr:
        weight, precision = Expr("inv", (self.noise,)), Expr("inv", (self.spread,))
        spread = Expr("inv", (operation("add", precision, operation("mul", *self.turned, weight, *self.factors)),))
        data = self.y if self.offset == ZERO else operation("add", self.y, Expr("neg", (self.offset,)))
        pulls = [operation("mul", *self.turned, weight, data)]
        pulls += [operation("mul", precision, self.centre)] * (self.centre != ZERO)
        return normal(self.w, operation("mul", spread, _sum(pulls)), spread)
