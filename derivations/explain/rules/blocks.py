"""Partitioned matrices, and inverses of low-rank updates."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from derivations.explain import expansion, forms
from derivations.explain.forms import UNITY, difference, minus, plus, split, times, transposed
from derivations.explain.rules import matrices
from derivations.explain.rules.entries import line
from derivations.explain.rules.rule import Rewrite, because, rule, run_rule
from derivations.explain.setting import Setting
from derivations.terms import ONE, SCALAR, Dim, Relation, Term, build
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


def _each(change: Callable[[Term], Term], grid: Grid) -> Grid:
    return [[change(cell) for cell in row] for row in grid]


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


@rule(minor=True)
def arithmetic(setting: Setting, term: Term) -> Rewrite | None:
    if "block" not in forms.ops(term):
        return None
    if term.op == "block":
        grid = cells(term)
        if all(map(forms.is_zero, term.args)):
            return because(forms.zero(term.shape), "every block is zero")
        if _heights(grid) == _widths(grid) and [list(row) for row in grid] == _identity(_heights(grid)):
            return because(forms.identity(term.shape), "these are the blocks of the identity")
    if term.op == "add":
        return _sum(term)
    if (
        term.args
        and term.args[0].op == "block"
        and term.op in ("transpose", "entry", "row", "column", "part", "trace", "det")
    ):
        return _of_block(setting, term, cells(term.args[0]))
    if any(arg.op == "transpose" and arg.args[0].op == "block" for arg in term.args):
        return None
    return partition(setting, term) or _products(setting, term)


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


def _place(sizes: Sequence[Dim], skipped: Dim, height: Dim) -> int | None:
    for k, size in enumerate(sizes):
        if skipped == ZERO and size == height:
            return k
        skipped = skipped.minus(size)
    return None


def _of_block(setting: Setting, term: Term, grid: Grid) -> Rewrite | None:
    if term.op == "transpose":
        return because(
            _built(_each(lambda cell: setting.flipped(cell), list(zip(*grid, strict=True)))), "transpose the blocks"
        )
    if term.op in ("trace", "det"):
        if _heights(grid) != _widths(grid):
            return None
        diagonal = [row[k] if row[k].is_scalar else getattr(build, term.op)(row[k]) for k, row in enumerate(grid)]
        if term.op == "trace":
            return because(plus(*diagonal), "add up the diagonal")
        if len(grid) == 2 and (forms.is_zero(grid[0][1]) or forms.is_zero(grid[1][0])):
            return because(times(*diagonal), "determinant of a block-triangular matrix")
        return None
    if term.op == "row" and len(grid) == 1:
        return because(_built(_each(lambda c: line("row", c, term.args[1]), grid)), "take the row")
    if term.op == "part":
        k = _place(_heights(grid), term.data, term.shape[0])
        return None if k is None else because(_built([grid[k]]), "read off the block")
    if any(position.op != "num" for position in term.args[1:]):
        return None
    first, last = (Dim(int(position.data) - 1) for position in (term.args[1], term.args[-1]))
    k = None if term.op == "column" else _place(_heights(grid), first, ONE)
    m = 0 if len(term.args) == 2 and term.op == "entry" else _place(_widths(grid), last, ONE)
    if term.op == "column":
        return None if m is None else because(_built([[row[m]] for row in grid]), "read off the column")
    if k is None or (m is None and term.op == "entry"):
        return None
    return because(_built([grid[k]]) if term.op == "row" else grid[k][m or 0], "read off the entry")


@run_rule(2)
def partition(setting: Setting, run: tuple[Term, ...]) -> Rewrite | None:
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
    if turned:
        return because(
            _built([[plus(*map(times, map(forms.transposed, parts), row)) for row in grid]]), "multiply the blocks"
        )
    return because(_built([[plus(*map(times, row, parts))] for row in grid]), "multiply the blocks")


def _quarters(term: Term) -> tuple[Term, ...] | None:
    grid = cells(term.args[0])
    return term.args[0].args if len(grid) == 2 and _heights(grid) == _widths(grid) else None


@rule("inv", cost=3.0)
def inverse(setting: Setting, term: Term) -> Rewrite | None:
    if (quarters := _quarters(term)) is None:
        return None
    a, b, c, d = quarters
    if forms.is_zero(b) and forms.is_zero(c):
        return because(build.block([[build.inv(a), b], [c, build.inv(d)]]), "invert each diagonal block")
    if a.is_scalar and d.is_scalar:
        adjugate = build.block([[d, minus(b)], [minus(c), a]])
        return because(forms.over(adjugate, difference(times(a, d), times(b, c))), "inverse of a two-by-two matrix")
    ai = build.inv(a)
    k = build.inv(difference(d, times(c, ai, b)))
    grid = [[plus(ai, times(ai, b, k, c, ai)), minus(times(ai, b, k))], [minus(times(k, c, ai)), k]]
    return because(build.block(grid), "inverse of a partitioned matrix")


@rule("det")
def determinant(setting: Setting, term: Term) -> Rewrite | None:
    if (quarters := _quarters(term)) is None:
        return None
    a, b, c, d = quarters
    if a.is_scalar and d.is_scalar:
        return because(difference(times(a, d), times(b, c)), "determinant of a two-by-two matrix")
    reduced = build.block([[a, b], [forms.zero(c.shape), difference(d, times(c, build.inv(a), b))]])
    return because(build.det(reduced), "subtract ", times(c, build.inv(a)), " times the first row of blocks")


def update_of(setting: Setting, total: Term) -> tuple[Term, Term, Term] | None:
    """Read a sum as A + UV, where U is thin and A can be inverted."""
    pieces = summands(total)
    for a, update in (pieces, pieces[::-1]) if len(pieces) == 2 and total.shape != SCALAR else ():
        product = split(update)
        if len(product.chain) > 1 and product.chain[0].shape[1] != total.shape[0] and not setting.singular(a):
            return a, times(product.coefficient(), product.chain[0]), times(*product.chain[1:])
    return None


@rule("inv", cost=3.0)
def low_rank_update(setting: Setting, term: Term) -> Rewrite | None:
    if (found := update_of(setting, term.args[0])) is None:
        return None
    a, u, v = found
    ai = a if a.op == "eye" else build.inv(a)
    small = times(v, ai, u)
    if small.is_scalar:
        return because(difference(ai, forms.over(times(ai, u, v, ai), plus(UNITY, small))), "Sherman–Morrison formula")
    return because(
        difference(ai, times(ai, u, build.inv(plus(build.eye(small.shape[0]), small)), v, ai)), "Woodbury identity"
    )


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
