"""The permutation test of a difference between two means."""

from dataclasses import dataclass
from math import comb

import numpy as np
from numpy.typing import ArrayLike

from numeric.common.arguments import as_generator
from numeric.common.inputs import EPS, Mask, Seed, Vector, as_sample, dropped_note
from numeric.common.progress import progress
from numeric.common.tables import Result, Table, one_row
from numeric.errors import require, require_choice, require_count
from numeric.linear.inference import ALTERNATIVES

EXACT_SPLITS = 1_000_000  # up to here the test is exact by default
MOST_SPLITS = 50_000_000


@dataclass(frozen=True, repr=False)
class PermutationTest(Result):
    """`null` has the difference of means for every split, or for the observed one and the random ones."""

    statistic: float
    null: Vector
    exact: bool
    alternative: str
    rounding: float  # differences this close are ties, as 0.1 + 0.2 and 0.3 are
    missing: int

    def extreme(self, alternative: str) -> Mask:
        """Mark the splits that are at least as extreme as the one observed."""
        if alternative == "less":
            return self.null <= self.statistic + self.rounding
        if alternative == "greater":
            return self.null >= self.statistic - self.rounding
        return np.abs(self.null) >= abs(self.statistic) - self.rounding

    @property
    def p_value(self) -> float:
        """The observed split counts, so this is never 0, and P(p ≤ α) ≤ α under the null for any number of draws."""
        return float(self.extreme(self.alternative).mean())

    @property
    def splits(self) -> int:
        return len(self.null)

    def table(self) -> Table:
        p, draws = self.p_value, self.splits - 1
        how = f"exact, over all {self.splits:,} splits"
        if not self.exact:
            how = f"from {draws:,} random splits; the standard error of p is {np.sqrt(p * (1 - p) / draws):.2g}"
        notes = [f"alternative: difference {ALTERNATIVES[self.alternative]} 0", how, *dropped_note(self.missing)]
        return one_row("Permutation test", {"difference": self.statistic, "p": p}, notes)


def _all_sums(values: Vector, k: int) -> Vector:
    """Return the sum of every k of the values. They are ordered by their last term, so shorter sums are a prefix."""
    spare = len(values) - k
    sums = values[: spare + 1]
    for j in range(1, k):
        sums = np.concatenate([sums[: comb(last, j)] + values[last] for last in range(j, j + spare + 1)])
    return sums


def _random_sums(values: Vector, k: int, draws: int, rng: np.random.Generator) -> Vector:
    """Return sums of k values drawn without replacement: each is taken with the chance (still wanted)/(still left)."""
    sums, wanted, taken = np.zeros(draws), np.full(draws, float(k)), np.empty(draws)
    for left in progress(range(len(values), 0, -1), "permutation test"):
        rng.random(out=taken)
        taken *= left
        np.less(taken, wanted, out=taken)
        wanted -= taken
        taken *= values[left - 1]
        sums += taken
    return sums


def permutation_test(
    first: ArrayLike,
    second: ArrayLike,
    *,
    alternative: str = "two-sided",
    exact: bool | None = None,
    draws: int | None = None,
    rng: Seed = None,
) -> PermutationTest:
    """Test that two samples come from one law, by T = mean(first) − mean(second). Two-sided, p is P(|T| ≥ |t|).

    Every split is counted if there are at most a million and `draws` is not given; otherwise 9,999, or `draws`,
    are drawn at random. There is no theorem: simulation shows that the p-value is valid.

    >>> permutation_test([4, 5, 6], [1, 2, 3]).p_value
    0.1
    """
    require_choice("alternative", alternative, *ALTERNATIVES)
    (a, lost_a), (b, lost_b) = as_sample(first, "the first sample"), as_sample(second, "the second sample")
    require(len(a) and len(b), "each sample needs a value that is not missing")
    require(not exact or draws is None, "an exact test takes no draws")
    pooled, sign = (np.concatenate([a, b]), 1) if len(a) <= len(b) else (np.concatenate([b, a]), -1)
    n, k = len(pooled), min(len(a), len(b))
    splits = comb(n, min(k, 30))  # with 30 there are already too many
    exact = draws is None and splits <= EXACT_SPLITS if exact is None else exact

    values = pooled - pooled.mean()
    values -= values.mean()
    observed = values[:k].sum()
    if exact:
        require(splits <= MOST_SPLITS, f"there are more than {MOST_SPLITS:,} splits: give a number of draws instead")
        sums = _all_sums(values, k)
    else:
        draws = 9_999 if draws is None else draws
        require_count("draws", draws)
        sums = np.append(observed, _random_sums(values, k, draws, as_generator(rng)))
    factor = n / (k * (n - k))  # turns the sum of one group's centred values into the difference of means
    rounding = 2 * EPS * factor * k * float(np.abs(pooled).max() + np.sqrt(k) * np.abs(values).max())
    return PermutationTest(
        float(sign * factor * observed), sign * factor * sums, exact, alternative, rounding, lost_a + lost_b
    )
