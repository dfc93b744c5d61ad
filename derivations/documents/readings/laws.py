"""The densities of the named laws, and the algebra of linear normal ones, as expressions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from derivations.documents.context.customs import formula
from derivations.documents.context.expressions import (
    TWO,
    ZERO,
    Expr,
    letter_of,
    named,
    operation,
    substituted,
    summands,
)
from derivations.documents.context.facts import NORMAL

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

_MOMENTS = {  # the mean and the variance
    ("bernoulli", 1): [("a", "a (1 - a)")],
    ("binomial", 2): [("a b", "a b (1 - b)")],
    ("poisson", 1): [("a", "a")],
    ("chi2", 1): [("a", "2 a")],
    ("exponential", 1): [("1 / a", "1 / a^2"), ("a", "a^2")],
    ("gamma", 2): [("a / b", "a / b^2"), ("a b", "a b^2")],
    ("beta", 2): [(r"\frac{a}{a + b}", r"\frac{a b}{(a + b)^2 (a + b + 1)}")],
    ("uniform", 2): [(r"\frac{a + b}{2}", r"\frac{(b - a)^2}{12}")],
}


def moments_of(law: Expr, is_written: Callable[[Expr], bool]) -> list[Expr]:
    """A law as just its mean and variance, under each convention. A normal law stays normal."""
    values = dict(zip(map(named, "ab"), law.arguments, strict=False))
    pairs = _MOMENTS.get(law.data, []) if not law.given else []
    found = [Expr("law", tuple(substituted(formula(x)[1], values) for x in pair), ("moments", 2)) for pair in pairs]
    if law.data == NORMAL and law.args[1].kind == "name" and letter_of(law.args[1].label) == r"\sigma":  # as R has it
        variance = Expr("power", (law.args[1], TWO))
        return [law.with_args(law.args[0], variance, *law.given), *[law] * (not is_written(variance))]
    return [law] if law.data in (NORMAL, ("moments", 2)) else found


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


def _inverse(e: Expr) -> Expr:
    return e.args[0] if e.kind == "inv" else Expr("inv", (e,))


def _slope(mean: Expr, w: Expr) -> tuple[Expr, ...] | None:
    """The factors of A, in a mean that is A w plus what is free of w."""
    if mean == w:
        return ()
    terms = [(sign, term) for sign, term in summands(mean) if w.stems & term.stems]
    if len(terms) != 1 or terms[0][0] < 0 or (terms[0][1] is mean and mean.kind != "mul"):
        return None
    if mean.kind != "mul":
        return _slope(terms[0][1], w)
    *before, last = mean.args
    if before == [Expr("transpose", (w,))]:
        before, last = [Expr("transpose", (last,))], w
    inner = None if any(w.stems & factor.stems for factor in before) else _slope(last, w)
    return None if inner is None else (*before, *inner)


def conditional(point: Expr, other: Expr, centres: tuple[Expr, Expr], blocks: tuple[Expr, ...]) -> Expr:
    """The density of one part of a normal vector, given the other. The point comes first in the centres and blocks."""
    own, across, back, others = blocks
    gain = across, _inverse(others)
    gap = other if centres[1] == ZERO else operation("add", other, Expr("neg", centres[1:]))
    spread = operation("add", own, Expr("neg", (operation("mul", *gain, back),)))
    return normal(point, _sum([centres[0], operation("mul", *gain, gap)]), spread)


def completed(point: Expr, logarithm: Expr) -> Expr:
    """The normal density whose logarithm is this quadratic, up to a constant: one Newton step finds its centre."""
    spread = Expr("inv", (Expr("neg", (Expr("derivative", (logarithm, point, point)),)),))
    step = operation("mul", spread, Expr("derivative", (logarithm, point)))
    return normal(point, operation("add", point, step), spread)


class Linear(NamedTuple):
    """y | w ~ N(mean, noise), and w ~ N(centre, spread). The mean is A w and more, for the product A of `factors`."""

    y: Expr
    w: Expr
    factors: tuple[Expr, ...]
    mean: Expr
    noise: Expr
    centre: Expr
    spread: Expr

    @staticmethod
    def of(likelihood: Expr, prior: Expr) -> Linear | None:
        if not all(e.kind == "density" and e.args[1].data == NORMAL for e in (likelihood, prior)):
            return None
        (y, law), (w, before) = likelihood.args, prior.args
        is_apart = w.kind == "name" and w.stems.isdisjoint(y.stems | law.args[1].stems)
        factors = _slope(law.args[0], w) if is_apart else None
        return None if factors is None else Linear(y, w, factors, *law.args[:2], *before.args[:2])

    def mean_at(self, value: Expr) -> Expr:
        is_plain = self.mean.kind != "add" and self.w in (self.mean, *self.mean.args, *self.mean.parts[:3])
        return ZERO if value == ZERO and is_plain else substituted(self.mean, {self.w: value})

    @property
    def turned(self) -> list[Expr]:
        return [a.args[0] if a.kind == "transpose" else Expr("transpose", (a,)) for a in reversed(self.factors)]

    def marginal(self) -> Expr:
        spread = operation("add", self.noise, operation("mul", *self.factors, self.spread, *self.turned))
        return normal(self.y, self.mean_at(self.centre), spread)

    def posterior(self) -> Expr:
        weight, precision, offset = _inverse(self.noise), _inverse(self.spread), self.mean_at(ZERO)
        spread = Expr("inv", (operation("add", precision, operation("mul", *self.turned, weight, *self.factors)),))
        data = self.y if offset == ZERO else operation("add", self.y, Expr("neg", (offset,)))
        pulls = [operation("mul", *self.turned, weight, data)]
        pulls += [operation("mul", precision, self.centre)] * (self.centre != ZERO)
        return normal(self.w, operation("mul", spread, _sum(pulls)), spread)
