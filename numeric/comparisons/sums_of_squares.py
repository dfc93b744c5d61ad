"""What each term of a fit explains: sequential and marginal F tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from numeric.algorithms.qr import drop_aliased, joint_triangle
from numeric.common.arguments import Terms, as_terms
from numeric.common.inputs import Data, Indices, Vector
from numeric.common.tables import Result, Table
from numeric.errors import require, require_choice
from numeric.linear.inference import Test, f_test, ratio
from numeric.linear.least_squares import Fit, require_least_squares

KINDS = {"sequential": "I", "hierarchical": "II", "marginal": "III"}

Source = tuple[str, int, float]  # of variation: its name, degrees of freedom and sum of squares


@dataclass(frozen=True, repr=False)
class Anova(Result):
    """An analysis of variance, with an entry for each term. The last is for the residuals."""

    title: str
    sources: Sequence[Source]
    notes: Sequence[str]

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(name for name, _, _ in self.sources)

    @property
    def df(self) -> Indices:
        return np.array([df for _, df, _ in self.sources])

    @property
    def ss(self) -> Vector:
        return np.array([ss for _, _, ss in self.sources])

    @property
    def ms(self) -> Vector:
        return np.where(self.df > 0, ratio(self.ss, self.df), np.nan)

    def _denominator(self, term: int) -> Source:
        return self.sources[-1]

    @property
    def tests(self) -> list[Test]:
        """The F test of each term but the residuals."""
        tests = []
        for term, (name, df, ss) in enumerate(self.sources[:-1]):
            against, error_df, error_ss = self._denominator(term)
            tests.append(f_test(f"F test of {name} against {against}", ss, df, error_ss, error_df))
        return tests

    @property
    def f(self) -> Vector:
        return np.array([*(test.statistic for test in self.tests), np.nan])

    @property
    def p_value(self) -> Vector:
        return np.array([*(test.p_value for test in self.tests), np.nan])

    def table(self) -> Table:
        columns = {"df": self.df, "SS": self.ss, "MS": self.ms, "F": self.f, "p": self.p_value}
        return Table(self.title, self.terms, columns, self.notes)


class _Gains:
    """How far further columns lower the SSE, found from the triangle of [X y] without going back to the rows."""

    def __init__(self, data: Data) -> None:
        self.constant = data.constant_column()
        y = data.target if self.constant is None else data.centred(data.target)  # a large mean would cost digits
        self.centred = joint_triangle(replace(data, y=y, offset=None))
        self.plain = self.centred.copy()
        if self.constant is not None:
            mean = np.average(data.target, weights=data.weights)
            self.plain[:, -1] += self.plain[:, self.constant] * (mean / data.X[0, self.constant])

    def in_turn(self, before: list[int], terms: Mapping[str, list[int]]) -> list[Source]:
        """Each column kept adds its squared entry of Qᵀy. Theorem: ``extra_sum_of_squares``."""
        joint = self.centred if self.constant in before else self.plain
        order = np.array([*before, *(j for columns in terms.values() for j in columns), -1])
        kept, R = drop_aliased(joint[:, order])
        effects = {name: R[:-1, -1][np.isin(order[kept], columns)] for name, columns in terms.items()}
        return [(name, len(own), float(own @ own)) for name, own in effects.items()]


def _contains(larger: str, term: str) -> bool:
    return set(term.split(":")) <= set(larger.split(":"))


def _keeps_whole(tested: Mapping[str, list[int]], terms: Mapping[str, Sequence[int]]) -> bool:
    """Whether no test takes only some of a term's columns, whose meaning would change with the contrasts."""
    return all(len(set(test) & set(term)) in (0, len(term)) for test in tested.values() for term in terms.values())


def term_sources(data: Data, terms: Mapping[str, list[int]], kind: str) -> list[Source]:
    """Return what each term explains. Columns that belong to no term are always in the model."""
    listed = {j for columns in terms.values() for j in columns}
    gains, always = _Gains(data), [j for j in range(len(data.names)) if j not in listed]
    if kind == "sequential":
        return gains.in_turn(always, terms)
    sources = []
    for name, columns in terms.items():
        others = [other for other in terms if other != name and (kind == "marginal" or not _contains(other, name))]
        sources += gains.in_turn([*always, *(j for other in others for j in terms[other])], {name: columns})
    return sources


def anova_table(sources: list[Source], error_df: int, error_ss: float, kind: str, notes: list[str]) -> Anova:
    """As in R, a sequential table has no row for a term that adds nothing."""
    if empty := [name for name, df, _ in sources if not df]:
        notes = [f"wholly aliased with other terms: {', '.join(empty)}", *notes]
    shown = [source for source in sources if source[1] or kind != "sequential"]
    title = f"Analysis of variance, {kind} (type {KINDS[kind]})"
    return Anova(title, [*shown, ("Residuals", error_df, error_ss)], notes)


def _default_terms(fit: Fit) -> Terms:
    terms: Mapping[str, Sequence[int]]
    if fit.data.origin:
        terms = fit.data.origin.terms
    else:
        require(len(set(fit.names)) == len(fit.names), "two columns have the same name, so `terms` is needed")
        joint = fit.implicit_intercept
        groups = [joint if j in joint else [j] for j in range(len(fit.names)) if j not in joint[1:]]
        terms = {" + ".join(fit.names[j] for j in group): group for group in groups}
    constant = fit.data.constant_column() if fit.intercept else None
    return {name: columns for name, columns in terms.items() if list(columns) != [constant]}


def anova(fit: Fit, terms: Terms | None = None, kind: str = "sequential") -> Anova:
    """Test each term by F. `terms` gives the columns of each; by default they are those of the formula, or
    without one every column but the intercept. Columns that add up to the intercept are one term, and every test
    is adjusted for that intercept.

    A term is adjusted for those before it ("sequential"), for all that do not contain it as "a:b" contains "a"
    ("hierarchical"), or for all others ("marginal"). That needs factors in interactions coded to sum to zero,
    and those of a formula are recoded so. Theorem: ``f_of_nested_models``.
    """
    require_least_squares(fit, "anova")
    require_choice("kind", kind, *KINDS)
    data, origin = fit.data, fit.data.origin
    terms = _default_terms(fit) if terms is None else terms
    require(kind != "marginal" or not fit.aliased.any(), "marginal tests are not defined when columns are aliased")
    columns = as_terms(terms, data)
    if kind == "marginal" and origin and _keeps_whole(columns, origin.terms):
        data = replace(data, X=origin.sum_coded())
    if fit.implicit_intercept and data.constant_column() is None:
        data = replace(data, X=np.column_stack([data.X, np.ones(len(data.y))]), names=(*data.names, "1"))
    sources = term_sources(data, columns, kind)
    return anova_table(sources, fit.df_resid, fit.rss, kind, fit.data.notes())
