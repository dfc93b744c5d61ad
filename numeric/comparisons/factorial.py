"""Analysis of variance for one or two factors, fixed or random."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.common.inputs import Indices, Matrix, Vector, column_names, dropped_note, prepare
from numeric.common.tables import Table
from numeric.comparisons.groups import Cells, grouped, summarise
from numeric.comparisons.sums_of_squares import KINDS, Anova, Source, anova_table, term_sources
from numeric.errors import require, require_choice
from numeric.linear.least_squares import fit_data

MOST_UNBALANCED_CELLS = 2_500


@dataclass(frozen=True, repr=False)
class OneWay(Anova):
    """The table, and an entry for each level."""

    levels: list[Any]
    sizes: Indices
    means: Vector


@dataclass(frozen=True, repr=False)
class RandomAnova(Anova):
    """A table whose terms are each tested against the mean square that matches theirs under the null."""

    against: tuple[int, ...]  # for each term, the position of that mean square
    replicates: tuple[float, ...]  # for each term, the multiple of its variance in its mean square; NaN if fixed

    def _denominator(self, term: int) -> Source:
        return self.sources[self.against[term]]

    @property
    def variances(self) -> Vector:
        """The moment estimate of each component, NaN for a fixed term. They are unbiased, so may be negative."""
        ms = self.ms
        return np.append((ms[:-1] - ms[list(self.against)]) / self.replicates, ms[-1])

    def table(self) -> Table:
        table = super().table()
        more = {"against": [*(self.terms[j] for j in self.against), ""], "variance": self.variances}
        return replace(table, columns={**table.columns, **more})


def _name(factor: Any, default: str) -> str:
    return (column_names(factor) or (default,))[0]


def oneway(y: ArrayLike, groups: Any) -> OneWay:
    """Test that all groups have one mean. They may differ in size. Theorems: ``oneway_decomposition``, ``oneway_f``.

    >>> float(oneway([1, 3, 5, 7], ["a", "a", "b", "b"]).f[0])
    8.0
    """
    name = _name(groups, "groups")
    values, (factor,), missing = grouped(y, {name: groups})
    cells, k = summarise(values, factor.codes), len(factor.levels)
    sources = [(name, k - 1, cells.between_ss), ("Residuals", len(values) - k, cells.within_ss)]
    sizes = cells.sizes.astype(np.intp)
    return OneWay("One-way analysis of variance", sources, dropped_note(missing), factor.levels, sizes, cells.means)


def random_oneway(y: ArrayLike, groups: Any) -> RandomAnova:
    """Split the variance of y between and within groups that were drawn at random.

    Theorems: ``random_effects_mean_square_between``, ``random_effects_mean_square_within``.
    """
    fixed = oneway(y, groups)
    n = fixed.sizes.sum()
    typical_size = float((n - fixed.sizes @ fixed.sizes / n) / fixed.df[0])
    return RandomAnova("One-way analysis of variance, random", fixed.sources, fixed.notes, (1,), (typical_size,))


@dataclass(frozen=True)
class _Layout:
    """The cells of a two-factor table that are not empty."""

    terms: tuple[str, str, str]
    shape: tuple[int, int]
    filled: Indices  # positions in the flattened table
    cells: Cells
    notes: list[str]

    @classmethod
    def of(cls, y: ArrayLike, a: Any, b: Any) -> "_Layout":
        first, second = _name(a, "a"), _name(b, "b")
        if first == second:
            first, second = "a", "b"
        values, (rows, columns), missing = grouped(y, {first: a, second: b})
        shape = len(rows.levels), len(columns.levels)
        filled, codes = np.unique(rows.codes * shape[1] + columns.codes, return_inverse=True)
        return cls((first, second, f"{first}:{second}"), shape, filled, summarise(values, codes), dropped_note(missing))

    @property
    def empty(self) -> int:
        return self.shape[0] * self.shape[1] - len(self.filled)

    @property
    def balanced(self) -> bool:
        return not self.empty and not np.ptp(self.cells.sizes)

    @property
    def within_df(self) -> int:
        return int(self.cells.sizes.sum()) - len(self.filled)

    def balanced_sources(self) -> list[Source]:
        """Theorem: ``two_factor_decomposition``."""
        (rows, columns), k = self.shape, self.cells.sizes[0]
        table = self.cells.deviations.reshape(self.shape)
        alpha, beta = table.mean(axis=1), table.mean(axis=0)
        gamma = table - alpha[:, None] - beta
        ss = k * columns * (alpha @ alpha), k * rows * (beta @ beta), k * (gamma**2).sum()
        return list(zip(self.terms, (rows - 1, columns - 1, (rows - 1) * (columns - 1)), map(float, ss), strict=True))

    def unbalanced_sources(self, kind: str, interaction: bool) -> list[Source]:
        """Regress the cell means, weighted by their sizes, on effects that sum to zero."""
        limit = MOST_UNBALANCED_CELLS
        require(self.shape[0] * self.shape[1] <= limit, f"an unbalanced table is limited to {limit:,} cells")
        A, B = map(_sum_coded, np.unravel_index(self.filled, self.shape), self.shape)
        parts = [np.ones((len(A), 1)), A, B]
        additive = fit_data(prepare(np.hstack(parts), self.cells.deviations, self.cells.sizes))
        if interaction and kind == "marginal":
            require(not self.empty, f"marginal tests are not defined with empty cells, and there are {self.empty:,}")
            parts.append((A[:, :, None] * B[:, None, :]).reshape(len(A), -1))
        edges = np.cumsum([part.shape[1] for part in parts])
        terms = {name: list(range(*span)) for name, *span in zip(self.terms, edges, edges[1:], strict=False)}
        main = term_sources(prepare(np.hstack(parts), self.cells.deviations, self.cells.sizes), terms, kind)[:2]
        return [*main, (self.terms[2], additive.df_resid, additive.rss)]


def _sum_coded(codes: Indices, levels: int) -> Matrix:
    return np.vstack([np.eye(levels - 1), -np.ones(levels - 1)])[codes]


def twoway(y: ArrayLike, a: Any, b: Any, *, interaction: bool = True, kind: str = "sequential") -> Anova:
    """Test two fixed factors and their interaction. Cells may be unequal or empty.

    `kind` is as for `anova`, and matters only if they are. Theorem: ``two_factor_decomposition``.
    """
    require_choice("kind", kind, *KINDS)
    layout = _Layout.of(y, a, b)
    sources = layout.balanced_sources() if layout.balanced else layout.unbalanced_sources(kind, interaction)
    error_df, error_ss = layout.within_df, layout.cells.within_ss
    if not interaction:
        _, df, ss = sources.pop()
        error_df, error_ss = error_df + df, error_ss + ss
    empty = [f"{layout.empty:,} of the cells {'is' if layout.empty == 1 else 'are'} empty"] if layout.empty else []
    return anova_table(sources, error_df, error_ss, kind, [*empty, *layout.notes])


def random_twoway(y: ArrayLike, a: Any, b: Any, model: str = "random") -> RandomAnova:
    """Analyse a balanced table where b is random, and a is too ("random") or is fixed.

    With a fixed, b is tested against the interaction ("mixed_unrestricted"), or against the error if the
    interactions sum to zero over a ("mixed_restricted"). Theorem: ``two_factor_decomposition``.
    """
    require_choice("model", model, "random", "mixed_unrestricted", "mixed_restricted")
    layout = _Layout.of(y, a, b)
    require(layout.balanced, "these F tests need the same number of rows in every cell; `reml` does not")
    (rows, columns), k = layout.shape, float(layout.cells.sizes[0])
    sources = [*layout.balanced_sources(), ("Residuals", layout.within_df, layout.cells.within_ss)]
    against = 2, 3 if model == "mixed_restricted" else 2, 3
    replicates = k * columns if model == "random" else np.nan, k * rows, k
    title = f"Two-factor analysis of variance, {model.replace('_', ', ')}"
    return RandomAnova(title, sources, layout.notes, against, replicates)
