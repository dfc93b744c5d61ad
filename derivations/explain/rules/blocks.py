"""Partitioned matrices, and inverses of low-rank updates."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from derivations.explain import expansion, forms
from derivations.explain.forms import UNITY, plus, split, times, transposed
from derivations.explain.patterns import constructor
from derivations.explain.rules import matrices
from derivations.explain.rules.entries import line
from derivations.explain.rules.rule import Rewrite, because, identities, rule, run_rule
from derivations.explain.setting import Setting
from derivations.terms import ONE, Dim, Relation, Term, build
from derivations.terms.dims import ZERO
from derivations.terms.rewrite import summands

Grid = Sequence[Sequence[Term]]


def cells(term: Term) -> Grid:
    """The rows of blocks; any other matrix is a single block."""
    if term.op != "block":
        return [[term]]
    return [term.args[k : k + term.data] for k in range(0, len(term.args), term.data)]


def _built(grid: Grid) -> Term:
    return grid[0][0] if len(grid) == len(grid[0]) == 1 else build.block(grid)


def _heights(grid: Grid) -> list[Dim]:
    return [row[0].shape[0] for row in grid]


def _widths(grid: Grid) -> list[Dim]:
    return [cell.shape[1] for cell in grid[0]]


def _identity(sizes: Sequence[Dim]) -> Grid:
    return [
        [forms.identity((a, a)) if k == m else forms.zero((a, b)) for m, b in enumerate(sizes)]
        for k, a in enumerate(sizes)
    ]


@run_rule(2)
def ones(setting: Setting, run: tuple[Term, ...]) -> Rewrite | None:
    if run[1].op != "ones" or run[0] is not build.transpose(run[1]):
        return None
    return because(size := build.size(run[1].shape[0]), Relation("=", build.mul(*run), size))


@run_rule(2)
def _products(setting: Setting, run: tuple[Term, ...]) -> Rewrite | None:
    left, right = map(cells, run)
    if "block" not in (run[0].op, run[1].op) or _widths(left) != _heights(right):
        return None
    grid = [[plus(*map(times, row, column)) for column in zip(*right, strict=True)] for row in left]
    return because(_built(grid), "multiply the blocks")


@rule(minor=True, may_fit=lambda ops: "block" in ops)
def arithmetic(setting: Setting, term: Term) -> Rewrite | None:
    if term.op == "block":
        grid = cells(term)
        if all(map(forms.is_zero, term.args)):
            return because(forms.zero(term.shape), "every block is zero")
        if _heights(grid) == _widths(grid) and [list(row) for row in grid] == _identity(_heights(grid)):
            return because(forms.identity(term.shape), "these are the blocks of the identity")
    if term.op == "add":
        return _sum(term)
    if term.op != "mul" and term.args[0].op == "block":
        return _of_block(setting, term, cells(term.args[0]))
    if any(arg.op == "transpose" and arg.args[0].op == "block" for arg in term.args):
        return None
    return _partition(setting, term) or _products(setting, term)


def _sum(term: Term) -> Rewrite | None:
    products = [split(piece) for piece in summands(term)]
    grids = [cells(p.chain[0]) for p in products if len(p.chain) == 1 and p.chain[0].op == "block"]
    if not grids or len(grids) != sum(bool(p.chain) for p in products):
        return None
    grids = [cells(p.chain[0]) if p.chain else _identity(_heights(grids[0])) for p in products]
    if len({(*_heights(grid), None, *_widths(grid)) for grid in grids}) > 1:
        return None
    scales = [p.coefficient() for p in products]
    total = [
        [plus(*map(times, scales, stack)) for stack in zip(*rows, strict=True)] for rows in zip(*grids, strict=True)
    ]
    return because(_built(total), "add the blocks")


def _rows_at(grid: Grid, skipped: Dim, height: Dim) -> Grid:
    """The row of blocks that starts after so many rows, if it has this height."""
    starts = accumulate(_heights(grid), Dim.plus, initial=ZERO)
    return [row for row, start in zip(grid, starts, strict=False) if (start, row[0].shape[0]) == (skipped, height)]


def _of_block(setting: Setting, term: Term, grid: Grid) -> Rewrite | None:
    if term.op == "transpose":
        return because(
            _built([list(map(setting.flipped, row)) for row in zip(*grid, strict=True)]), "transpose the blocks"
        )
    if term.op == "trace" and _heights(grid) == _widths(grid):
        return because(plus(*(constructor("trace")(row[k]) for k, row in enumerate(grid))), "add up the diagonal")
    if term.op == "row" and len(grid) == 1:
        return because(_built([[line(setting, "row", cell, term.args[1]) for cell in grid[0]]]), "take the row")
    if term.op == "part":
        return (
            because(_built(grid), "read off the block") if (grid := _rows_at(grid, term.data, term.shape[0])) else None
        )
    if term.op not in ("entry", "row") or any(position.op != "num" for position in term.args[1:]):
        return _triangular(setting, term)
    for k, position in enumerate(term.args[1:]):  # the second is found among the rows of the first, set on end
        grid = _rows_at([[transposed(c)] for row in grid for c in row] if k else grid, Dim(int(position.data) - 1), ONE)
    return because(_built(grid), "read off the entry") if grid else None


@run_rule(2)
def _partition(setting: Setting, run: tuple[Term, ...]) -> Rewrite | None:
    """Split a vector to match the blocks that multiply it, from either side."""
    turned = run[0].op == "transpose" and run[1].op == "block"
    grid, v = (list(zip(*cells(run[1]), strict=True)), run[0].args[0]) if turned else (cells(run[0]), run[1])
    if len(grid[0]) < 2 or v.op not in ("name", "sym") or v.shape[1] != ONE:
        return None
    parts, skipped = [], ZERO
    for height in _heights(cells(run[1])) if turned else _widths(grid):
        part = build.entry(v, build.size(skipped.plus(ONE))) if height == ONE else build.part(v, skipped, height)
        parts.append(setting.name_of(part) or part)
        skipped = skipped.plus(height)
    products = (
        [times(transposed(p), a) if turned else times(a, p) for a, p in zip(row, parts, strict=True)] for row in grid
    )
    sums = [plus(*row) for row in products]
    return because(_built([sums] if turned else [[cell] for cell in sums]), "multiply the blocks")


inverse = identities(
    """
    inv([[W, 0], [Y, Z]]) = [[inv(W), Y'], [Y, inv(Z)]]  if Y is 0  | invert each diagonal block
    inv([[a, b], [c, d]]) = [[d, -b], [-c, a]] / (a d - b c)       | inverse of a two-by-two matrix
    inv([[W, X], [Y, Z]]) = [[inv(W) + inv(W) X N Y inv(W), -inv(W) X N], [-N Y inv(W), N]]
        if N := inv(Z - Y inv(W) X)                                | inverse of a partitioned matrix
    """,
    cost=3.0,
)
low_rank_update = identities(
    """
    inv(A + r U V) = inv(A) - r inv(A) U V inv(A) / (1 + r V inv(A) U)  if U is u; invertible(A)
                                                                   | Sherman–Morrison formula
    inv(A + r U V) = inv(A) - r inv(A) U inv(I + r V inv(A) U) V inv(A)  if not square(U); invertible(A)
                                                                   | Woodbury identity
    """,
    cost=3.0,
)
determinant = identities("""
    det([[a, b], [c, d]]) = a d - b c                              | determinant of a two-by-two matrix
    det([[W, X], [Y, Z]]) = det([[W, X], [zero(Y), Z - Y inv(W) X]])
                                                                   | subtract {Y inv(W)} times the first row of blocks
""")
_triangular = identities("""
    det([[W, X], [0, Z]]) = det(W) det(Z)                          | determinant of a block-triangular matrix
    det([[W, 0], [Y, Z]]) = det(W) det(Z)                          | determinant of a block-triangular matrix
""")


@rule("mul", "power")
def spread(setting: Setting, term: Term) -> Rewrite | None:
    """Multiply out the brackets round vectors, and take scalars into blocks."""
    product = split(term)
    if len(product.chain) == 1 and product.chain[0].op == "block" and product.coefficient() is not UNITY:
        scaled = forms.mapped(product.chain[0], lambda cell: times(product.coefficient(), cell))
        return because(scaled, "scale each entry")
    if term.op == "mul" and any("add" in (f.op, transposed(f).op) for f in term.args if not f.is_scalar):
        return because(expansion.expanded(term, setting.same, lambda t: t is term or not t.is_scalar), "expand")
    return matrices.norms(setting, term)


@lru_cache(maxsize=1 << 12)
def _outside_blocks(term: Term) -> frozenset[Term]:
    """The subterms, looking inside every name but that of a partitioned matrix."""
    closed = term.op == "name" and term.args[0].op == "block"
    return frozenset({term}).union(*map(_outside_blocks, () if closed else term.args))


def splits_columns(*terms: Term) -> bool:
    """Whether the terms speak of the blocks of a named matrix, and not just of the whole."""
    parts = frozenset().union(*map(_outside_blocks, terms))
    named = {cell for t in parts if t.op == "name" and t.args[0].op == "block" for cell in t.args[0].args}
    picked = (t.op in ("part", "block") or (t.op == "entry" and t.args[1].op == "num") for t in parts)
    return any(picked) or any(cell.op != "ones" for cell in named & parts)
