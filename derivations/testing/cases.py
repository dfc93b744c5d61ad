"""The data sets that an estimator is tried on: every kind of design with every kind of response, small ones first."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from derivations.testing import builders
from derivations.testing.builders import DesignSpec
from derivations.testing.oracle import newton, sigmoid
from derivations.testing.problems import ITERATIVE, LEAST_SQUARES, Array, Problem
from derivations.testing.rational import Rational


@dataclass(frozen=True)
class Domain:
    """The problems that an estimator can fairly be asked to solve."""

    like: str
    #: The estimator adds its own intercept.
    intercept: bool = False
    #: It iterates, so its data are kept well conditioned and of ordinary size.
    gentle: bool = False
    deficient_rank: bool = False

    def admits(self, problem: Problem) -> bool:
        X = problem.X
        if problem.p <= self.intercept or (self.intercept and (X[:, 0] != 1).any()):
            return False
        if problem.covariance_condition > (100 if self.gentle else 1e9) or not problem.whitened[0].any():
            return False
        if problem.observations <= problem.p or problem.but(like="ols").condition > 1e13:
            return self.deficient_rank and self._clearly_deficient(problem)
        if self.like == "lasso" and problem.lam < 1e-6 * problem.n:
            return False  # solvers need a penalty to close the duality gap, and may take a minute one for none
        if self.like == "logistic":
            if not np.isin(problem.y, (0, 1)).all() or np.ptp(problem.y) == 0:
                return False
            # Plain IRLS divides by μ(1 − μ), and plain Newton has no line search: both must be safe.
            return problem.condition <= 3e3 and newton(X, problem.y, steps=12, largest_logit=18) is not None
        if self.gentle:
            # Coordinate descent takes about κ² sweeps for each digit.
            free = X[:, 1:] - X[:, 1:].mean(axis=0) if self.intercept else problem.whitened[0]
            return np.linalg.cond(free) <= 30 and np.linalg.cond(free / np.linalg.norm(free, axis=0)) <= 12
        # A sound algorithm may call X singular from about κ = 1e12 on, and ridge may square κ.
        return problem.condition * problem.covariance_condition <= (1e6 if self.like == "ridge" else 2e11)

    def _clearly_deficient(self, problem: Problem) -> bool:
        """Whether the rank is exact, and no reasonable threshold could find another."""
        if self.like == "ridge":
            return problem.condition <= 1e3
        rank = len(Rational.of(problem.X[problem.row_weights > 0]).independent_columns())
        values = problem.singular_values
        return (
            rank < problem.observations
            and rank == len(Rational.of(problem.X).independent_columns())
            and values[0] * problem.covariance_condition <= 1e3 * values[rank - 1]
        )


class Maker:
    """Seeded problems in a domain. Each table below maps the name of a kind of data to a way of making it."""

    def __init__(self, domain: Domain, seed: int) -> None:
        self.domain = domain
        self.rng = np.random.default_rng(seed)
        self.turns: dict[str, list[float]] = {}

    def supply(self, low: int, high: int, count: int) -> np.ndarray:
        return self.rng.integers(low, high, count, endpoint=True)

    def in_turn(self, what: str, *values: float) -> float:
        """One of the values, in a random order but each once before any twice, so that no seed misses one."""
        if not self.turns.get(what):
            self.turns[what] = self.rng.permutation(values).tolist()
        return self.turns[what].pop()

    def designs(self, n: int, p: int) -> dict[str, Callable[[], Array]]:
        rng, gentle, like = self.rng, self.domain.gentle, self.domain.like

        def built(design: DesignSpec) -> Array:
            columns = max(p, design.least_rank)
            return design.build(self.supply, max(n, columns + 2), columns)

        def reals() -> Array:
            return rng.normal(size=(n, p))

        def power(what: str, mild: tuple[float, ...], harsh: tuple[float, ...]) -> float:
            return 10.0 ** self.in_turn(what, *(mild if gentle else harsh))

        def collinear() -> Array:
            digits = (1, 2, 3, 4, 5, 5.9) if like == "ridge" else (2, 4, 5, 6, 7, 8, 9, 10, 11)
            condition = power("condition", (1, 2, 3) if like == "logistic" else (0.7, 0.9, 1), digits)
            return DesignSpec(condition=condition).build(self.supply, n + 2, p + 1)

        def one_column_scaled() -> Array:
            X = built(DesignSpec()) if p > 1 else rng.normal(size=(n + 1, 2))
            X[:, rng.integers(X.shape[1])] *= power("column", (-1, 1), (-10, -8, -5, -3, 3, 5, 7, 9))
            return X

        def with_ones(X: Array, ones: float = 1) -> Array:
            return X if self.domain.intercept else np.column_stack([np.full(len(X), ones), X])

        tiny = (-12, -9, -6, -3) if like == "ridge" else (-20, -14, -9, -6, -3)
        table = {
            "integers": lambda: built(DesignSpec()),
            "reals": reals,
            "intercept": lambda: with_ones(reals()),
            "constant last": lambda: with_ones(reals(), rng.choice([1, 1, 2, -3]))[:, ::-1],
            "dummies": lambda: built(DesignSpec(intercept=not self.domain.intercept, dummies=int(rng.integers(1, 3)))),
            "repeated rows": lambda: built(DesignSpec(repeated_rows=True)),
            "high leverage": lambda: built(DesignSpec(high_leverage=True)),
            "far row": lambda: reals() * np.r_[power("far", (0.7, 1), (2, 3, 4, 5)), np.ones(n - 1)][:, None],
            "sparse": lambda: reals() * (rng.random((n, p)) < 0.6),
            "few values": lambda: self.supply(-1, 1, n * p).reshape(n, p).astype(float),
            "balanced": lambda: np.tile(np.eye(p + 1)[:, 1:], (2 + n // (p + 1) // 2, 1)),
            "one sign": lambda: np.abs(reals()) * rng.choice([-1, 1]),
            "orthonormal": lambda: np.linalg.qr(reals())[0],
            "polynomial": lambda: np.vander(np.arange(1.0, n + 1), p + 1, increasing=True)[:, self.domain.intercept :],
            "offset": lambda: with_ones(reals() + power("offset", (0.3, 1, 1.5), (1, 2, 3, 4, 5))),
            "collinear": collinear,
            "one column scaled": one_column_scaled,
            "tiny": lambda: reals() * power("tiny", (-1, -2, -3) if like == "logistic" else (-1, -1.5), tiny),
            "huge": lambda: (
                reals() * power("huge", (1, 2, 3) if like == "logistic" else (2, 4, 6, 6.5), (3, 6, 10, 20))
            ),
        }
        if self.domain.deficient_rank:
            table["deficient"] = lambda: rng.permutation(DesignSpec(rank=p).build(self.supply, n, p + 2), axis=1)
            table["all dummies"] = lambda: with_ones(np.eye(p + 1)[np.arange(n + 2) % (p + 1)])
            table["wide"] = lambda: DesignSpec(rank=p).build(self.supply, p + 1, p + 3)
        return table

    def responses(self, X: Array) -> dict[str, Callable[[], Array]]:
        rng, (n, p) = self.rng, X.shape
        lengths = np.linalg.norm(X, axis=0) / np.sqrt(n)
        signal = X @ (rng.normal(size=p) / np.where(lengths > 0, lengths, 1))
        noise = rng.standard_normal(size=(n,))
        if self.domain.like == "logistic":
            centred = (signal - signal.mean()) / (signal.std() or 1)
            return {
                "integers": lambda: (noise > 0).astype(float),
                "noisy": lambda: 1.0 * (rng.random(n) < sigmoid(signal)),
                "strong": lambda: 1.0 * (rng.random(n) < sigmoid(4 * centred)),
                "steep": lambda: 1.0 * (signal > 0),
                "rare": lambda: 1.0 * ((rng.random(n) < 0.15) == (noise[0] > 0)),
            }
        exponents = (-2, 1.5) if self.domain.gentle else (-20, -12, -7, 7, 12, 20)
        table = {
            "integers": lambda: self.supply(-9, 9, n).astype(float),
            "noisy": lambda: signal + noise,
            "exact": lambda: X @ rng.choice([-2.0, -1, 1, 3], p),
            "scaled": lambda: (signal + noise) * 10.0 ** self.in_turn("response", *exponents),
            "few values": lambda: self.supply(0, int(self.in_turn("values", 0, 1, 1, 2)), n) + rng.choice([0.0, 1, -3]),
        }
        return table | (
            {}
            if self.domain.gentle
            else {
                "nearly exact": lambda: signal + noise * 10.0 ** self.in_turn("noise", -3, -6, -9),
                "offset": lambda: signal + noise + rng.choice([-1, 1]) * 10.0 ** self.in_turn("level", 2, 5, 8),
                "outlier": lambda: signal + noise + 1e4 * (np.arange(n) == rng.integers(n)),
                "uneven": lambda: X @ (rng.normal(size=p) * 10.0 ** self.supply(-10, 0, p)),
                "sorted": lambda: np.sort(np.exp(noise)),
            }
        )

    def weights(self, X: Array) -> Array:
        rng, n = self.rng, len(X)
        reals, spread = rng.uniform(0.1, 3, n), 1 if self.domain.gentle else 6
        kinds: list[Callable[[], Array]] = [
            lambda: builders.weights(self.supply, X),
            lambda: reals,
            lambda: builders.weights(self.supply, X, zeros=True),
            lambda: reals * (rng.random(n) < 0.8),
            lambda: 10 ** rng.uniform(-spread, spread, n),
            lambda: reals * 10.0 ** (spread * self.in_turn("weight", -3, -2, -1, 1, 3)),
            lambda: np.full(n, rng.choice([1, 2, 1 / n])),
            lambda: 1 + 1e-6 * reals,
        ]
        return kinds[int(self.in_turn("weights", *range(len(kinds)))) if n < 50 else 3]()

    def covariance(self, n: int) -> Array:
        if n > 16:  # exact arithmetic on a large V is quick only if it is sparse
            beside = np.diag(self.supply(-1, 1, n - 1), 1)
            return np.diag(self.supply(3, 6, n).astype(float)) + beside + beside.T
        spread = 1 if self.domain.gentle else 4
        kinds: list[Callable[[], Array]] = [
            lambda: builders.covariance(self.supply, n),
            lambda: builders.ar1_covariance(self.supply, n),
            lambda: np.diag(10.0 ** self.rng.uniform(-spread / 2, spread / 2, n)),
            lambda: np.eye(n) + self.rng.choice([0, 1e-5, 0.3, 4]),
            lambda: builders.covariance(self.supply, n) * 2.0 ** (spread * self.in_turn("V", -12, -7, -3, 3, 12)),
            lambda: builders.covariance(self.supply, n, 10.0 ** (spread * self.in_turn("V condition", 0.5, 1, 1.5, 2))),
        ]
        return kinds[int(self.in_turn("covariance", *range(len(kinds))))]()

    def penalty(self, X: Array, y: Array) -> float:
        """A penalty on the scale at which it matters."""
        if self.domain.intercept:
            X = X[:, 1:] - X[:, 1:].mean(axis=0)
        if self.domain.like == "ridge":
            size, share = (X**2).sum(axis=0).max(), self.in_turn("lam", 0, 1e-10, 1e-6, 1e-3, 0.03, 0.3, 1, 30, 1e6)
        else:
            size, share = 2 * np.abs(X.T @ y).max(), self.in_turn("lam", 1e-4, 0.003, 0.02, 0.1, 0.3, 0.6, 0.9, 1.5)
            size = size if size > 1e-9 * np.linalg.norm(X) * np.linalg.norm(y) else 1
        return float(f"{size * share:.2g}")

    def problem(self, n: int, p: int, design: str, response: str) -> Problem:
        """A problem with about n rows and p columns, which the domain may not admit."""
        X = np.array(self.designs(n, p)[design](), order="C")
        if self.domain.intercept:
            X = np.column_stack([np.ones(len(X)), X])
        y = self.responses(X)[response]()
        if design == "repeated rows" and self.rng.random() < 0.5:
            _, first, group = np.unique(X, axis=0, return_index=True, return_inverse=True)
            y = y[first][group.ravel()]
        return self.completed(X, y)

    def completed(self, X: Array, y: Array) -> Problem:
        """Add to X and y whatever else this kind of estimator takes."""
        like = self.domain.like
        if like == "logistic" and newton(X, y, steps=12, largest_logit=18) is None:
            X, y = builders.overlapping(X, y)
        return Problem(
            like,
            X,
            y,
            weights=self.weights(X) if like == "wls" else None,
            V=self.covariance(len(X)) if like == "gls" else None,
            lam=self.penalty(X, y) if like in ("ridge", "lasso") else 0.0,
            intercept=self.domain.intercept,
        )

    def admitted(self, n: int, p: int, design: str, response: str) -> Iterator[Problem]:
        """One problem of this kind, unless a few tries find none in domain."""
        tries = (self.problem(n, p, design, response) for _ in range(4))
        return itertools.islice(filter(self.domain.admits, tries), 1)

    def problems(self) -> Iterator[Problem]:
        like, extra = self.domain.like, self.domain.intercept
        for p, response in itertools.product((1, 2, 3), ("integers", "noisy")):
            yield from self.admitted(p + 1 + extra, p, "integers", response)
        responses = self.responses(np.ones((1, 1)))
        pairs = list(itertools.product(responses, self.designs(1, 1))) * (1 if self.domain.gentle else 2)
        # Ill-conditioning hides a fault unless the residual is small, so these get more tries.
        if like in LEAST_SQUARES and not self.domain.gentle:
            pairs += 9 * [("exact", "collinear"), ("nearly exact", "one column scaled")]
        elif like in ITERATIVE:
            pairs += 6 * [("noisy", "collinear"), ("steep" if like == "logistic" else "exact", "integers")]
            pairs += 6 * [("noisy", "huge"), ("noisy", "tiny"), ("integers", "few values")]
        if like == "lasso":  # columns that tie for entry are where methods that follow the path go wrong
            pairs += 8 * [("few values", "balanced"), ("few values", "few values")]
        for response, design in pairs:
            p = int(self.in_turn("p", 1, 1, 2, 2, 3, 3, 4, 5))
            spare = int(self.in_turn("n", 2, 3, 4, 5, 7, 9 if like == "gls" else 20))
            yield from self.admitted(p + extra + spare * (2 if like == "logistic" else 1), p, design, response)
        sizes = [(12, 6), (24, 7), (13, 8), (40, 9 if like == "lasso" else 12), (64, 3), (130, 2)]
        if like != "gls":  # its V would have n² entries
            sizes += [(300, 4), (1100, 3), (5100, 2)]
        if like not in ("gls", "lasso"):  # an exact method for the lasso can take 3ᵖ steps
            sizes += [(120, 22) if self.domain.gentle else (70, 34)]
        for n, p in sizes:
            design = "intercept" if p < 4 else "integers"
            yield from self.admitted(n + int(self.rng.integers(4)), p, design, "noisy")
        # An outlier or a tie means more among many rows, and code that works in blocks has an edge at a power of two.
        for response in responses if like != "gls" else ():
            design = ("reals", "dummies", "few values")[int(self.in_turn("long design", 0, 1, 2))]
            yield from self.admitted(int(self.in_turn("long", 100, 128, 256, 512)), 3, design, response)


@lru_cache(maxsize=8)
def cases(domain: Domain, seed: int) -> tuple[Problem, ...]:
    return tuple(Maker(domain, seed).problems())


@lru_cache(maxsize=8)
def typical(domain: Domain) -> Problem:
    """An ordinary problem in which nothing coincides (n − 1 is not n − p, for one), to tell causes apart."""
    rng = np.random.default_rng(0)
    n, p = 17, 3
    X = rng.normal(0.3, size=(n, p))
    if domain.intercept:
        X[:, 0] = 1
    y = X @ [1.0, -1.5, 2] + 2 * rng.normal(size=n)
    return Problem(
        domain.like,
        X,
        1.0 * (y > 0) if domain.like == "logistic" else y,
        weights=rng.uniform(0.3, 4, n) if domain.like == "wls" else None,
        V=builders.ar1_covariance(Maker(domain, 0).supply, n, 0.5) + np.eye(n) if domain.like == "gls" else None,
        lam=0.7 if domain.like in ("ridge", "lasso") else 0.0,
        intercept=domain.intercept,
    )
