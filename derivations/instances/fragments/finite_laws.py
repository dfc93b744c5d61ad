"""Building joint laws that are lists of equally likely cases.

What is conditioned on must take each of its values in several cases, or it would tell everything. A given variance is
met by Walsh's columns of ±1, which have mean 0 and are uncorrelated.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from math import isqrt

from derivations.instances import joint_laws, matrices, matrix_families
from derivations.instances.building import proposes
from derivations.instances.errors import UndefinedError, UnsureError
from derivations.instances.evaluation import Valuation
from derivations.instances.matrices import Matrix, cells, folded, product, transpose
from derivations.instances.matrix_families import Family, ValueSource
from derivations.instances.problem import InstanceProblem
from derivations.instances.scalars import Scalar, ratio
from derivations.instances.solving import SymbolGroup, solves
from derivations.terms import Relation, Term, build
from derivations.terms.conditioning import PLAIN, conditions_of
from derivations.terms.rewrite import substitute, unfolded
from derivations.terms.term import parts_of


def _in_turn(cell: int, base: Family = ValueSource.any) -> Family:
    """The cases run through some values in turn, until each has been taken `cell` times."""

    def family(source: ValueSource, rows: int, columns: int) -> Matrix:
        count = source.outcomes
        values = [base(source, rows // count, columns) for _ in range(max(2, count // cell))]
        return cells([values[k % len(values)] for k in range(count)])

    return family


def _in_runs(runs: int) -> Family:
    """The cases take each of some values in one run. That is independent of values that they take in turn."""

    def family(source: ValueSource, rows: int, columns: int) -> Matrix:
        count = source.outcomes
        values = [source.any(rows // count, columns) for _ in range(runs)]
        return cells([values[k * runs // count] for k in range(count)])

    return family


def _coin(source: ValueSource, rows: int, columns: int) -> Matrix:
    period = source.rng.choice((2, 2, 4))
    bits = source.rng.choice(([0, 1, 0, 1], [1, 0, 0, 0], [0, 1, 1, 1]))
    return [[bits[k % period]] * columns for k in range(rows)]


_TIED = [_in_turn(4), _in_turn(4), _in_turn(2)]


@proposes
def _ties(problem: InstanceProblem, symbol: Term) -> list[Family]:
    if not problem.has_chance or symbol not in (*problem.lawless, *problem.drawn):
        return []
    hypotheses = problem.context.hypotheses
    for op, left, right in hypotheses:
        if op == "perp" and symbol in left.depends | right.depends:
            return [_in_runs(4)] if symbol in left.depends else [_in_turn(4)]
    conditions = [c for term in problem.terms for c in conditions_of(term)]
    if any(c.op == "event" and symbol in c.args[0].depends for c in conditions) or _is_binary(problem, symbol):
        return [_coin, _coin, matrix_families.binary]
    known = [s for s in problem.symbols if any(s in c.depends for c in conditions)]
    if symbol in problem.drawn and any(h.left.op == "dlim" and symbol in h.left.args[0].depends for h in hypotheses):
        return [_in_turn(2)]
    if symbol not in known:
        return []
    return _TIED if symbol is known[0] else [*_TIED, _in_runs(2), _in_runs(2), ValueSource.any]


def _is_binary(problem: InstanceProblem, symbol: Term) -> bool:
    sides = ((unfolded(a), b) for h in problem.context.hypotheses if h.op == "=" for a, b in (h[1:], h[:0:-1]))
    return any(a.op == "power" and a.args[0] is b and b.is_scalar and b.depends == {symbol} for a, b in sides)


def _as_squares(d: Scalar, room: int) -> list[Scalar] | None:
    """A few rationals whose squares add up to d."""
    whole = d.numerator * d.denominator

    def search(rest: int, count: int) -> list[int] | None:
        root = isqrt(rest)
        if root * root == rest:
            return [root]
        tries = ((k, search(rest - k * k, count - 1)) for k in range(root, max(0, root - 12), -1) if count > 1)
        return next(([k, *more] for k, more in tries if more), None)

    found = next(filter(None, (search(whole, count) for count in range(1, min(room, 4) + 1))), None)
    return found and [ratio(k, d.denominator) for k in found]


def _spread(source: ValueSource, count: int, variance: Matrix, period: int) -> Matrix:
    """So many rows, of mean 0 and this variance."""
    if count & (count - 1) or not matrices.whole(variance) or not matrices.is_symmetric(variance):
        raise UnsureError
    axes = list(matrices.squares(variance))
    room = (period if len(axes) < period < count else count) - 1
    loadings: Matrix = []
    for k, (d, line) in enumerate(axes, 1):
        if not (roots := _as_squares(d, room - len(loadings) - (len(axes) - k))):
            raise UnsureError
        loadings += [[root * x for x in line] for root in roots]
    if len(loadings) > room or not room:
        raise UnsureError
    loadings += [[0] * len(variance)] * (room - len(loadings))
    walsh = matrices.table(count, room, lambda i, j: (-1) ** (i * (room + 1) // count & (j + 1)).bit_count())
    return product(walsh, product(source.rotation(room), loadings))


def _stated_moment(relation: Relation, symbol: Term) -> tuple[int, Term, Term] | None:
    """The order (1, 2, or -2 if central), the moment and its value, if a relation states one of the symbol itself."""
    for side, value in (relation[1:], relation[:0:-1]) if relation.op == "=" else ():
        moment = unfolded(side)
        op = PLAIN.get(moment.op, moment.op)
        if op not in ("mean", "var") or symbol in parts_of(value) or moment.args[0].depends != {symbol}:
            continue
        if any(symbol in c.depends for c in conditions_of(moment)):
            continue
        inner = unfolded(moment.args[0])
        squared = inner.op == "mul" or (inner.op == "power" and inner.args[1] is build.num(2))
        return -2 if op == "var" else 1 + squared, moment, value
    return None


def _cases(step: SymbolGroup, symbol: Term, terms: list[Term]) -> list[Valuation]:
    """A scope for each case of the symbol's law, or for each value of its first draw."""
    scope = step.scope
    [sample] = [sample for sample in scope.context.samples if symbol in sample] or [()]
    beside = {s for term in terms for s in term.depends}
    if any(s in scope.context.laws or s not in (sample or beside) for s in beside):
        raise UnsureError
    listed = {s: joint_laws.outcomes(scope, s) for s in {symbol, *beside}}
    count = len(listed[symbol])
    if any(len(values) != count for values in listed.values()):
        raise UnsureError
    return [scope.where({s: values[k] for s, values in listed.items()}, lambda t: t.random) for k in range(count)]


@solves
def _with_moments(step: SymbolGroup, guess: list[Scalar], source: ValueSource) -> Iterator[list[Scalar]]:
    """Give a symbol the mean and the variance that are stated, among the cases that agree on each condition."""
    symbol = step.group[0]
    if len(step.group) > 1 or not symbol.random or symbol in step.scope.context.laws or source.outcomes == 1:
        return
    found = (_stated_moment(c.relation, symbol) for c in step.due if c.relation)
    stated = {order: (moment, value) for order, moment, value in filter(None, found)}
    if stated.keys() <= {1}:
        return
    first = {i: build.num(1) for pair in stated.values() for term in pair for i in term.indices}
    known = [substitute(c, first) for moment, _ in stated.values() for c in conditions_of(moment)]
    values = {order: substitute(value, first) for order, (_, value) in stated.items()}
    width = len(guess) // source.outcomes
    independent = any(c.relation and c.relation.op == "perp" for c in step.due)
    step.place(guess)
    with suppress(UndefinedError, UnsureError):
        groups = defaultdict(list)
        for k, case in enumerate(cases := _cases(step, symbol, [*known, *values.values()])):
            groups[tuple(x for c in known for x in cells(case.value(c, {})))].append(k)
        rows = folded(guess, width)
        for members in groups.values():
            at_hand = {order: cases[members[0]].value(value, {}) for order, value in values.items()}
            centre = _column(at_hand.get(1, [[0]] if -2 not in at_hand else [rows[members[0]]]), width)
            variance = _square(at_hand.get(-2) or at_hand[2], width)
            if -2 not in at_hand:
                variance = matrices.subtract(variance, product(centre, transpose(centre)))
            for k, row in zip(members, _spread(source, len(members), variance, 4 if independent else 8), strict=True):
                rows[k] = [x + mean for x, [mean] in zip(row, centre, strict=True)]
        yield cells(rows)


@solves
def _balanced(step: SymbolGroup, guess: list[Scalar], source: ValueSource) -> Iterator[list[Scalar]]:
    """For a given limiting law, try errors of ±c that are independent of all else, with c some fixed scalar."""
    is_column = len(step.group) == 1 and step.group[0].random and step.shapes[0] == (source.outcomes, 1)
    if is_column and any(c.relation and c.relation.left.op == "dlim" for c in step.due):
        for c in dict.fromkeys([1, *(value[0][0] for value in step.values.values() if len(cells(value)) == 1)]):
            yield [c if 2 * k < len(guess) else -c for k in range(len(guess))]


def _column(a: Matrix, height: int) -> Matrix:
    """A mean, which may be stated for one entry at a time."""
    entries = cells(a)
    return transpose([entries if len(entries) == height else entries[:1] * height])


def _square(a: Matrix, height: int) -> Matrix:
    return a if len(a) == len(a[0]) == height else matrices.diagonal([a[0][0]] * height)
