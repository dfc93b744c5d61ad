"""Conditional moments: averages over the cases that agree with what is known, and regression on normal lines."""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce

from derivations.instances import joint_laws, matrices, polynomials
from derivations.instances.errors import UndefinedError, UnsureError
from derivations.instances.evaluation import Places, Valuation, evaluates
from derivations.instances.gaussian import Gaussian, varies
from derivations.instances.matrices import Matrix, cells, product, transpose
from derivations.instances.polynomials import substituted, variable
from derivations.instances.scalars import Number, Scalar, is_zero, reciprocal
from derivations.terms import Term, build, conditioning

Cases = list[tuple[Scalar, Valuation]]


@evaluates("var_given", "cov_given")
def _covariance(scope: Valuation, term: Term, at: Places) -> Matrix:
    known = conditioning.conditions_of(term)
    a, b = term.args[0], term.args[term.op == "cov_given"]
    joint, first, second = (conditioning.mean(t, *known) for t in (build.mul(a, build.transpose(b)), a, b))
    return scope.value(build.sub(joint, build.mul(first, build.transpose(second))), at)


def _entries(scope: Valuation, terms: Sequence[Term], at: Places) -> list[Scalar]:
    return [x for term in terms for x in cells(scope.value(term, at))]


def _exact(entries: list[Scalar]) -> tuple[Scalar, ...]:
    if any(isinstance(x, Number) for x in entries):
        raise UnsureError
    return tuple(entries)


class _Conditional:
    """The cases in which some events happen, sorted by those entries of the conditions that take few values."""

    def __init__(self, joint: joint_laws.Ensemble, known: list[Term], gaps: list[Term], at: Places) -> None:
        self.gaussian, self.at = joint.gaussian, at
        cases = [case for case in joint.cases if all(map(is_zero, _entries(case[1], gaps, at)))]
        seen = [_entries(scope, known, at) for _, scope in cases]
        self.continuous = [any(map(varies, column)) for column in zip(*seen, strict=True)]
        if not cases or (self.gaussian.unknowns and any(self.continuous)):
            raise UnsureError  # an event of chance 0 may yet be meant, through a density
        self.cells: dict[tuple[Scalar, ...], Cases] = defaultdict(list)
        self.lines: dict[tuple[Scalar, ...], list[Scalar]] = {}
        for case, entries in zip(cases, seen, strict=True):
            key, lines = self.split(entries)
            if self.lines.setdefault(key, lines) != lines:
                raise UnsureError  # the chances of the cases would depend on densities
            self.cells[key].append(case)
        self.means: dict[tuple[Term, tuple[Scalar, ...]], Matrix] = {}

    def split(self, entries: list[Scalar]) -> tuple[tuple[Scalar, ...], list[Scalar]]:
        pairs = list(zip(entries, self.continuous, strict=True))
        return _exact([x for x, flag in pairs if not flag]), [x for x, flag in pairs if flag]

    def mean(self, a: Term, entries: list[Scalar]) -> Matrix:
        key, observed = self.split(entries)
        if key not in self.cells:
            raise UndefinedError
        if (a, key) not in self.means:
            share = reciprocal(sum(weight for weight, _ in self.cells[key]))
            average = _regression(self.gaussian, self.lines[key]) if observed else self.gaussian.mean
            parts = ([[w * share * average(x) for x in row] for row in s.value(a, self.at)] for w, s in self.cells[key])
            self.means[a, key] = reduce(matrices.add, parts)
        return (
            [[substituted(x, observed) for x in row] for row in self.means[a, key]] if observed else self.means[a, key]
        )


def _regression(gaussian: Gaussian, lines: list[Scalar]) -> joint_laws.Fresh:
    """The mean of a polynomial given some lines L, as a polynomial in their values t.

    Given L = t, the variables z have the law of z + K(t − L), where K = Cov(z, L) Var(L)⁺.
    """
    count, known = len(gaussian.variances), len(lines)
    rows = [polynomials.line(x, count) for x in lines]
    gain = gaussian.covariance(matrices.identity(count), rows)
    gain = product(gain, matrices.pseudoinverse(gaussian.covariance(rows, rows)))
    shifted = [variable(known + k) for k in range(count)]
    gaps = [variable(j) - substituted(x, shifted) for j, x in enumerate(lines)]
    point = cells(matrices.add(transpose([shifted]), product(gain, transpose([gaps]))))
    wider = Gaussian([0] * known + gaussian.variances, known, gaussian.spend)

    def mean(x: Scalar) -> Scalar:
        polynomials.parts(x)  # refuses what is no polynomial
        return wider.mean(gaussian.substituted(x, point))

    return mean


@evaluates("mean_given")
def _mean(scope: Valuation, term: Term, at: Places) -> Matrix:
    try:
        return _over_cases(scope, term, at)
    except UnsureError:
        for attempt in joint_laws.conditional_means:
            if (found := attempt(scope, term, at)) is not None:
                return found
        raise


def _over_cases(scope: Valuation, term: Term, at: Places) -> Matrix:
    a, *conditions = term.args
    known = [c for c in conditions if c.op != "event"]
    gaps = [build.sub(*c.args) for c in conditions if c.op == "event"]
    joint = joint_laws.ensemble(scope, a, *known, *gaps, at=at)
    key = (*conditions, *sorted((i.data, at[i]) for i in term.indices))
    if key not in joint.notes:
        joint.notes[key] = _Conditional(joint, known, gaps, at)
    return joint.notes[key].mean(a, _entries(scope, known, at))
