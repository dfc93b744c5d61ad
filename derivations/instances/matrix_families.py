"""Families of exact matrices, from which values that fit nonlinear hypotheses are drawn."""

from collections.abc import Callable
from fractions import Fraction
from random import Random

from derivations.instances import matrices
from derivations.instances.errors import UndefinedError
from derivations.instances.matrices import Matrix, add, diagonal, identity, product, scale, table, transpose
from derivations.instances.scalars import Scalar, ratio

POOLS: dict[str, tuple[Scalar, ...]] = {
    "generic": (-11, -7, -5, -4, -3, -2, 2, 3, 4, 5, 6, 7, 8, 9, 13),
    "small": (-1, 0, 0, 1, 1, 2),
    "binary": (0, 1),
    "positive": (1, 2, 3),
    "fine": (*(Fraction(k, 10) for k in (-9, -5, -1, 1, 2, 3, 5, 7, 9)), Fraction(1, 100), 1),
    "wide": (-30, -7, -1, 0, Fraction(1, 20), Fraction(1, 2), 1, 1, 2, 9, 100),
    "extreme": (-(10**7), -1, Fraction(1, 10**13), Fraction(1, 10**7), 1, 10**7, 10**13),
}


class ValueSource:
    """Random values for one instance. Its matrices often share their axes, so that they commute or are nested."""

    def __init__(self, rng: Random, style: str) -> None:
        self.rng, self.style, self.pool = rng, style, POOLS[style]
        self.outcomes = 1  # how many values are stacked in that of a random symbol without a law
        self._axes: dict[int, Matrix] = {}

    def begin_symbol(self) -> None:
        """In the wide style each symbol has its own scale, since inequalities often fail only at the extremes."""
        if self.style == "wide":
            factor = self.rng.choice((1, 1, 1000, Fraction(1, 1000)))
            self.pool = tuple(factor * x for x in POOLS["wide"])

    def any(self, rows: int, columns: int) -> Matrix:
        return matrices.folded(self.rng.choices(self.pool, k=rows * columns), columns)

    def size(self) -> Scalar:
        return abs(self.rng.choice(self.pool)) or 1

    def rotation(self, n: int) -> Matrix:
        """An orthogonal matrix of either determinant: a signed permutation, reflected up to twice."""
        result = [[x * self.rng.choice((1, 1, -1)) for x in row] for row in self.rng.sample(identity(n), n)]
        for _ in range(self.rng.choice((0, 1) if self.style in ("small", "binary") else (1, 1, 2))):
            v = [[self.rng.choice((1, 2, -1, -2) if k else (1, 3))] for k in range(n)]
            mirror = scale(ratio(-2, sum(x * x for [x] in v)), product(v, transpose(v)))
            result = product(add(identity(n), mirror), result)
        return result

    def axes(self, n: int, shared: bool) -> Matrix:
        if shared and n not in self._axes:
            self._axes[n] = self.rotation(n)
        return self._axes[n] if shared else self.rotation(n)

    def spectral(self, values: list[Scalar], shared: bool) -> Matrix:
        axes = self.axes(len(values), shared)
        return product(product(axes, diagonal(values)), transpose(axes))

    def bits(self, n: int) -> list[Scalar]:
        """Some 1s and some 0s; both kinds, as a rule."""
        proper = self.rng.randint(1, max(1, n - 1))
        count = self.rng.choice((1, 1, proper, proper, max(1, n - 1), self.rng.randint(0, n)))
        return self.rng.sample([1] * count + [0] * (n - count), n)


Family = Callable[[ValueSource, int, int], Matrix]


def _gram(source: ValueSource, n: int, rank: int) -> Matrix:
    half = source.any(n, rank)
    return product(half, transpose(half))


def definite(source: ValueSource, n: int, _: int) -> Matrix:
    if n == 1:
        return [[source.size()]]
    lower = [
        [source.size() if i == j else x * (j < i) for j, x in enumerate(r)] for i, r in enumerate(source.any(n, n))
    ]
    return product(lower, transpose(lower))


def dominant(source: ValueSource, n: int, _: int) -> Matrix:
    """A definite matrix of small entries, near to a multiple of I."""
    noise = table(n, n, lambda i, j: source.rng.choice((-1, 0, 1)) * (i < j))
    noise = add(noise, transpose(noise))
    return add(noise, diagonal([sum(map(abs, row)) + source.rng.randint(1, 2) for row in noise]))


def squared(source: ValueSource, n: int, _: int) -> Matrix:
    root = dominant(source, n, n)
    return product(root, root)


def semidefinite(source: ValueSource, n: int, _: int) -> Matrix:
    return _gram(source, n, source.rng.randint(1, n))


def symmetric(source: ValueSource, n: int, _: int) -> Matrix:
    a = source.any(n, n)
    return table(n, n, lambda i, j: a[min(i, j)][max(i, j)])


def orthonormal(source: ValueSource, rows: int, columns: int, shared: bool = False) -> Matrix:
    chosen = source.rng.sample(transpose(source.axes(max(rows, columns), shared)), min(rows, columns))
    return transpose(chosen) if rows >= columns else chosen


def singular_values(source: ValueSource, rows: int, columns: int) -> Matrix:
    middle = table(rows, columns, lambda i, j: source.size() * (i == j))
    return product(product(source.axes(rows, True), middle), transpose(source.axes(columns, True)))


def aligned(source: ValueSource, rows: int, columns: int) -> Matrix:
    """A value along the shared axes, so that the vectors of an instance are eigenvectors of its matrices."""
    if min(rows, columns) == 1 or source.rng.random() < 0.25:
        return orthonormal(source, rows, columns, True) if rows * columns > 1 else source.any(1, 1)
    if rows == columns and source.rng.random() < 0.5:
        return source.spectral(source.bits(rows), True)
    return singular_values(source, rows, columns)


def deficient(source: ValueSource, rows: int, columns: int) -> Matrix:
    rank = source.rng.randint(1, max(1, min(rows, columns) - 1))
    return product(source.any(rows, rank), source.any(rank, columns))


def _similar(source: ValueSource, core: Matrix) -> Matrix:
    basis = source.any(len(core), len(core))
    try:
        return product(product(basis, core), matrices.inverse(basis))
    except UndefinedError:
        return core


def nilpotent(source: ValueSource, n: int, _: int) -> Matrix:
    length = source.rng.choice((2, n, source.rng.randint(1, n)))
    return _similar(source, table(n, n, lambda i, j: int(i + 1 == j < length)))


def weights(source: ValueSource, rows: int, columns: int) -> Matrix:
    """Positive entries that sum to 1."""
    a = table(rows, columns, lambda i, j: source.size())
    return scale(1 / Fraction(sum(matrices.cells(a)) + (rows == columns == 1) * source.size()), a)


def design(source: ValueSource, rows: int, columns: int) -> Matrix:
    """A matrix whose first column is all ones."""
    return [[1, *row[1:]] for row in source.any(rows, columns)]


def cosines(source: ValueSource, rows: int, columns: int) -> Matrix:
    """Entries c for which 1 − c² is a square."""
    return table(rows, columns, lambda i, j: Fraction(source.rng.choice((3, 4, -3, -4)), 5))


def signs(source: ValueSource, rows: int, columns: int) -> Matrix:
    """Columns of Walsh's matrix: they are orthogonal, and sum to 0, if the number of rows is a power of 2."""
    chosen = source.rng.sample(range(1, max(rows, columns + 1)), columns)
    return table(rows, columns, lambda i, j: (-1) ** (i & chosen[j]).bit_count())


def grouping(source: ValueSource, rows: int, columns: int) -> Matrix:
    later = source.rng.choices(range(columns), k=rows) if source.rng.random() < 0.7 else [*range(columns)] * rows
    groups = sorted(([*range(columns)] * source.rng.randint(1, 2) + later)[:rows])
    return table(rows, columns, lambda i, j: int(groups[i] == j))


def binary(source: ValueSource, rows: int, columns: int) -> Matrix:
    return matrices.folded(source.bits(rows * columns), columns)


def zero(source: ValueSource, rows: int, columns: int) -> Matrix:
    return table(rows, columns, lambda i, j: 0)


def constant(source: ValueSource, rows: int, columns: int) -> Matrix:
    x = source.rng.choice((1, source.size()))
    return table(rows, columns, lambda i, j: x)


def axial(source: ValueSource, rows: int, columns: int) -> Matrix:
    entries = source.rng.choice(([1] * rows, [source.size()] * rows, [source.size() for _ in range(rows)]))
    return table(rows, columns, lambda i, j: entries[i] * (i == j))


def positive(source: ValueSource, rows: int, columns: int) -> Matrix:
    return table(rows, columns, lambda i, j: source.size())


SQUARE: tuple[Family, ...] = (
    symmetric,
    definite,
    lambda source, n, _: _similar(source, diagonal(source.bits(n))),
    lambda source, n, _: source.spectral(source.bits(n), False),
    lambda source, n, _: source.spectral(source.bits(n), True),
    lambda source, n, _: source.spectral([source.size() for _ in range(n)], True),
    lambda source, n, _: source.spectral([1 / Fraction(1 + source.size()) for _ in range(n)], True),
    lambda source, n, _: _similar(source, diagonal([2 * bit - 1 for bit in source.bits(n)])),
    nilpotent,
    semidefinite,
    dominant,
)
GENERAL: tuple[Family, ...] = (
    positive,
    orthonormal,
    deficient,
    weights,
    cosines,
    design,
    binary,
    signs,
    singular_values,
    lambda source, rows, columns: orthonormal(source, rows, columns, True),
    lambda source, rows, columns: scale(-1, positive(source, rows, columns)),
    lambda source, rows, columns: scale(source.size() * 10, positive(source, rows, columns)),
)
DEGENERATE: tuple[Family, ...] = (axial, zero, constant, deficient, binary)
