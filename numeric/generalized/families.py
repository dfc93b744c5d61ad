"""The likelihoods of the generalised linear models, as functions of the linear predictor η."""

import numpy as np
from scipy import special

from numeric.common.inputs import Vector
from numeric.errors import require


class Family:
    """Everything is for a row of weight 1, and is written to stay accurate where the mean is near its limit."""

    title: str

    def check(self, y: Vector) -> None:
        raise NotImplementedError

    def start(self, y: Vector) -> Vector:
        """A finite η near the one that fits y exactly."""
        raise NotImplementedError

    def mean(self, eta: Vector) -> Vector:
        raise NotImplementedError

    def newton(self, y: Vector, eta: Vector) -> tuple[Vector, Vector, Vector]:
        """The log-likelihood without its constant, its derivative, and minus its second derivative."""
        raise NotImplementedError

    def information(self, eta: Vector) -> Vector:
        """The expectation of minus the second derivative."""
        return self.newton(np.zeros_like(eta), eta)[2]

    def saturated(self, y: Vector) -> Vector:
        """The greatest log-likelihood that any η gives."""
        raise NotImplementedError

    def constant(self, y: Vector, weights: Vector) -> float:
        raise NotImplementedError

    def escape(self, y: Vector) -> Vector:
        """+1 or −1 where the likelihood rises for ever as η goes that way, and otherwise 0."""
        raise NotImplementedError


class Binomial(Family):
    def check(self, y: Vector) -> None:
        require(
            y.min() >= 0 and y.max() <= 1,
            f"y must be 0 or 1, or a proportion with its trials as weight, but runs from {y.min():g} to {y.max():g}",
        )

    def start(self, y: Vector) -> Vector:
        return 4 * y - 2

    def saturated(self, y: Vector) -> Vector:
        return -special.entr(y) - special.entr(1 - y)

    def constant(self, y: Vector, weights: Vector) -> float:
        mixed = (y > 0) & (y < 1)
        trials, successes = weights[mixed], (weights * y)[mixed]
        return -float((np.log1p(trials) + special.betaln(successes + 1, trials - successes + 1)).sum())

    def escape(self, y: Vector) -> Vector:
        return (y == 1) * 1.0 - (y == 0)


class Logit(Binomial):
    title = "Logistic regression"

    def mean(self, eta: Vector) -> Vector:
        return special.expit(eta)

    def newton(self, y: Vector, eta: Vector) -> tuple[Vector, Vector, Vector]:
        """Theorems: ``logistic_log_likelihood``, ``logistic_score``, ``logistic_hessian``."""
        odds = np.exp(-np.abs(eta))  # of the less likely outcome
        rare = odds / (1 + odds)
        surprise = y - ~np.signbit(eta)
        return surprise * eta - np.log1p(odds), surprise + np.copysign(rare, eta), rare * (1 - rare)


class Probit(Binomial):
    title = "Probit regression"

    def start(self, y: Vector) -> Vector:
        return super().start(y) / 1.6

    def mean(self, eta: Vector) -> Vector:
        return special.ndtr(eta)

    @staticmethod
    def _hazard(eta: Vector) -> Vector:
        """φ(η)/Φ(η)."""
        return np.sqrt(2 / np.pi) / special.erfcx(-eta / np.sqrt(2))

    def newton(self, y: Vector, eta: Vector) -> tuple[Vector, Vector, Vector]:
        up, down = self._hazard(eta), self._hazard(-eta)
        loglik = y * special.log_ndtr(eta) + (1 - y) * special.log_ndtr(-eta)
        return loglik, y * up - (1 - y) * down, y * up * (up + eta) + (1 - y) * down * (down - eta)

    def information(self, eta: Vector) -> Vector:
        return self._hazard(eta) * self._hazard(-eta)


class Poisson(Family):
    title = "Poisson regression"

    def check(self, y: Vector) -> None:
        require(y.min() >= 0, f"counts cannot be negative, but one is {y.min():g}")

    def start(self, y: Vector) -> Vector:
        return np.log(y + 0.5)

    def mean(self, eta: Vector) -> Vector:
        with np.errstate(over="ignore"):
            return np.exp(eta)

    def newton(self, y: Vector, eta: Vector) -> tuple[Vector, Vector, Vector]:
        """Theorems: ``poisson_score``, ``poisson_hessian``."""
        mean = self.mean(eta)
        return y * eta - mean, y - mean, mean

    def saturated(self, y: Vector) -> Vector:
        return -special.entr(y) - y

    def constant(self, y: Vector, weights: Vector) -> float:
        return -float(weights @ special.gammaln(y + 1))

    def escape(self, y: Vector) -> Vector:
        return -1.0 * (y == 0)


FAMILIES: dict[str, Family] = {"logit": Logit(), "probit": Probit(), "poisson": Poisson()}
