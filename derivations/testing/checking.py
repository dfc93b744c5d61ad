"""Trying the laws on the cases, and reporting the ones that break."""

from __future__ import annotations

import textwrap
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from derivations.errors import InputError
from derivations.testing.adapters import BadAnswer, adapt
from derivations.testing.cases import Domain, cases, typical
from derivations.testing.known_mistakes import guess_cause
from derivations.testing.laws import Law, checked_results, laws_for
from derivations.testing.problems import ITERATIVE, Array, Problem
from derivations.testing.shrinking import shrink
from derivations.testing.trials import ArrayPair, Trial

Breach = ArrayPair | BadAnswer


class LawFailure(AssertionError):
    """An estimator broke a law. Holds the ``law``, the smallest ``problem`` found, and any guess at the ``cause``."""

    law: Law
    problem: Problem
    cause: str | None


@dataclass(frozen=True)
class Survey:
    """What became of each law, by name."""

    held: tuple[str, ...]
    failed: dict[str, LawFailure]
    #: Laws about results that the estimator does not report.
    untested: tuple[str, ...]
    data_sets: int
    #: Results that the estimator returns, and about which its kind has no law.
    unchecked: tuple[str, ...] = ()

    def __repr__(self) -> str:
        lines = [f"{len(self.held)} laws held on {self.data_sets} data sets"]
        lines += [f"broken: {name}" + (f" ({f.cause})" if f.cause else "") for name, f in self.failed.items()]
        lines += [f"not tested: {', '.join(self.untested)}"] * bool(self.untested)
        return "\n".join(lines + [f"returned but not checked: {', '.join(self.unchecked)}"] * bool(self.unchecked))


def check_estimator(
    estimator: Any,
    like: str = "ols",
    *,
    tol: float | None = None,
    deficient_rank: bool = False,
    laws: Iterable[str] | None = None,
    skip: Iterable[str] = (),
    seed: int = 0,
) -> Survey:
    """Test an estimator against the laws of its kind, and raise LawFailure, an AssertionError, if it breaks one.

    estimator       a function of X and y, an estimator in the style of scikit-learn, or a model class in that of
                    statsmodels. A function also gets ``weights=``, ``V=`` or ``lam=``. It returns the coefficients,
                    or a mapping or object with ``coef`` and any of ``se``, ``cov``, ``sigma2``, ``fitted``,
                    ``leverage`` and ``cooks_distance``.
    like            ols, wls, gls, ridge (‖y − Xb‖² + lam‖b‖²), lasso (‖y − Xb‖² + lam‖b‖₁) or logistic
    tol             the gradient that an iterative solver may leave, relative to ‖X‖‖y‖. By default 1e-7 for lasso
                    and logistic and 0 for the rest, or what follows from a scikit-learn solver's own ``tol``.
    deficient_rank  also try designs with dependent columns
    laws, skip      the names of the only laws to try, and of those to leave out
    seed            chooses the data sets
    """
    __tracebackhide__ = True
    run = _Run(estimator, like, tol, deficient_rank, select(like, laws, skip), seed)
    for failure in run.failures():
        raise failure
    found = run.survey()
    if found.unchecked:  # a test seldom looks at what is returned
        names = ", ".join(found.unchecked)
        warnings.warn(f"{run.estimator.name} returns {names}, which no law for {like} checks", stacklevel=2)
    return found


def survey(
    estimator: Any, like: str = "ols", *, tol: float | None = None, deficient_rank: bool = False, seed: int = 0
) -> Survey:
    """Like `check_estimator`, but go on after a failure, and return what became of every law."""
    run = _Run(estimator, like, tol, deficient_rank, laws_for(like), seed)
    for _ in run.failures():
        pass
    return run.survey()


def select(like: str, only: Iterable[str] | None = None, skip: Iterable[str] = ()) -> list[Law]:
    known = {law.name: law for law in laws_for(like)}
    wanted, unwanted = (
        [names] if isinstance(names, str) else list(names) for names in (known if only is None else only, skip)
    )
    for name in wanted + unwanted:
        if name not in known:
            raise InputError(f"there is no law {name!r} for {like}; there are {', '.join(known)}")
    chosen = [law for name, law in known.items() if name in wanted and name not in unwanted]
    if not chosen:
        raise InputError("no law is left to try")
    return chosen


class _Run:
    def __init__(
        self, estimator: Any, like: str, tol: float | None, deficient_rank: bool, laws: list[Law], seed: int
    ) -> None:
        if deficient_rank and like in ITERATIVE:
            raise InputError(f"deficient_rank is for ols, wls, gls and ridge, not {like}")
        self.estimator = adapt(estimator, like, tol)
        self.domain = Domain(
            like, self.estimator.intercept, like in ITERATIVE or self.estimator.tol > 0, deficient_rank
        )
        self.laws, self.problems = laws, cases(self.domain, seed)
        self.tested: set[str] = set()
        self.failed: dict[str, LawFailure] = {}

    def survey(self) -> Survey:
        names = [law.name for law in self.laws if law.name not in self.failed]
        held = tuple(name for name in names if name in self.tested)
        unchecked = tuple(name for name in self.estimator.returned if name not in checked_results(self.domain.like))
        untested = tuple(name for name in names if name not in held)
        return Survey(held, self.failed, untested, len(self.problems), unchecked)

    def trial(self, problem: Problem) -> Trial:
        return Trial(self.estimator, self.domain, problem)

    def failures(self) -> Iterator[LawFailure]:
        """Try the laws of one fit on every data set, since they give the plainest examples, and then the others."""
        trials = [self.trial(problem) for problem in self.problems]
        # The stride is prime to the number of kinds of design, so that each kind gets its turn.
        small = [trial for trial in trials if trial.problem.n <= 30]
        sample = small[:6] + small[6::7]
        for refits in (False, True):
            for trial in trials:
                for law in self.laws:
                    if law.refits != refits or law.name in self.failed:
                        continue
                    # The first call alone can show that an input was changed, so that is looked for everywhere.
                    wanted = (
                        not refits or trial in sample or (law.name == "inputs_unchanged" and trial.changed_inputs())
                    )
                    if wanted and (breach := self.breach(law, trial)):
                        self.failed[law.name] = self.failure(law, trial, breach)
                        yield self.failed[law.name]

    def breach(self, law: Law, trial: Trial) -> Breach | None:
        try:
            with np.errstate(all="ignore"):
                for comparison in law.compare(trial):
                    self.tested.add(law.name)
                    if not comparison.holds:
                        return comparison
        except BadAnswer as error:
            return error
        return None

    def failure(self, law: Law, first: Trial, breach: Breach) -> LawFailure:
        smallest = first

        def fails(problem: Problem) -> bool:
            nonlocal smallest, breach
            trial = self.trial(problem)
            found = self.breach(law, trial)
            # Keep to the same fault, and to examples that show it well clear of rounding error.
            if type(found) is not type(breach) or found is None or _severity(found) < min(_severity(breach), 10):
                return False
            smallest, breach = trial, found
            return True

        shrink(first.problem, self.domain.admits, fails)
        cause = None
        if isinstance(breach, ArrayPair) and law.name not in ("inputs_unchanged", "repeatable"):
            cause = guess_cause(first, smallest, self.trial(typical(self.domain)), breach.what)
        if law.name == "double_precision":
            cause = cause or "works in single precision, or rounds its answer"
        failure = LawFailure(_message(self.estimator.name, law, smallest.problem, breach, cause))
        failure.law, failure.problem, failure.cause = law, smallest.problem, cause
        failure.__cause__ = breach.__cause__ if isinstance(breach, BadAnswer) else None
        return failure


def _severity(breach: Breach) -> float:
    return float(breach.excess.max()) if isinstance(breach, ArrayPair) else np.inf


def _message(name: str, law: Law, problem: Problem, breach: Breach, cause: str | None) -> str:
    lines = [
        f"{name} breaks the law {law.name} (theorem {law.theorem}):",
        law.statement.splitlines()[0],
        "",
        f"The smallest data set found has n = {problem.n} and p = {problem.p}:",
        "",
        textwrap.indent(problem.code(), "    "),
    ]
    if problem.intercept:
        lines.append("    # The estimator is given X[:, 1:], and its intercept is the first coefficient.")
    lines.append("")
    if isinstance(breach, BadAnswer):
        lines.append(f"There {breach}")
    else:
        worst = np.unravel_index(np.argmax(breach.excess), breach.excess.shape)
        index = worst if breach.got.size > 12 else ()
        error, allowed = abs(breach.got[worst] - breach.expected[worst]), breach.allowed[worst]
        lines += [
            f"{breach.what}{''.join(f'[{i}]' for i in index)}:",
            f"    {'got':9}{_show(breach.got[index])}",
            f"    {breach.source:9}{_show(breach.expected[index])}",
            f"    off by {error:.2g}, where {allowed:.2g} is allowed (condition number {problem.condition:.2g})",
        ]
    return "\n".join(lines + [f"Likely cause: it {cause}."] * bool(cause))


def _show(values: Array) -> str:
    return repr(np.asarray(values).tolist())
