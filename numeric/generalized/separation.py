"""Whether a likelihood has no maximum, decided by linear programming."""

from dataclasses import replace

import numpy as np

from numeric.algorithms.qr import Factorisation, factorise, lengths
from numeric.common.inputs import Matrix, Vector
from numeric.errors import SeparationError

_TIE = 1e-11  # a row this near to the boundary, against the farthest row, lies on it


def _direction(Z: Matrix, escape: Vector) -> Vector | None:
    """Find d ≠ 0 that moves η = Zd only the way each row gains by, and not at all where it gains by neither.

    The programme starts without constraints, and takes in the rows that its answer offends most.
    """
    from scipy.optimize import linprog

    used = np.zeros(len(Z), dtype=bool)
    magnify = 1e3 / np.abs(Z).max()  # so that the solver's tolerance is far below _TIE
    while True:
        either = Z[used & (escape == 0)]
        bounds = -magnify * np.vstack([Z[used] * escape[used, None], either, -either])
        options = {"primal_feasibility_tolerance": 1e-10}
        d = linprog(-(escape @ Z), bounds, np.zeros(len(bounds)), bounds=(-1, 1), options=options).x
        if d is None or np.abs(d).max() < 0.5:  # a direction, if there is one, is stretched to the edge of the box
            return None
        move = Z @ d
        offence = np.where(escape == 0, np.abs(move), -escape * move) / np.abs(move).max()
        if offence.max() <= _TIE:
            return d
        fresh = np.flatnonzero((offence > _TIE) & ~used)
        if not fresh.size:
            return None
        used[fresh[np.argsort(-offence[fresh])[: 50 + 5 * Z.shape[1]]]] = True


def _separated(factor: Factorisation, escape: Vector) -> tuple[int, Vector]:
    """Return how many outcomes the columns can predict perfectly, and how large a part each column has in that.

    One direction leaves some rows on its boundary, so those are searched again.
    """
    perfect, part = 0, np.zeros(len(factor.data.names))
    while len(factor.kept):
        Z = factor.coordinates(factor.data.X)
        if (d := _direction(Z, escape)) is None:
            break
        move, share = np.abs(Z @ d), np.abs(factor.root @ d) * lengths(factor.R)
        part[factor.kept] += share / share.max()
        left = move <= 1e3 * _TIE * move.max()
        perfect += int((~left).sum())
        if not escape[left].any():
            break
        factor, escape = factorise(factor.data.with_rows(left)), escape[left]
    return perfect, part


def refuse_separation(factor: Factorisation, escape: Vector) -> None:
    """Raise if some combination of the columns predicts some outcomes perfectly, and none wrongly."""
    data, escape = factor.data.with_rows(factor.data.counted), escape[factor.data.counted]
    perfect, part = _separated(replace(factor, data=data), escape)
    if not perfect:
        return
    constant = [j for j in [data.constant_column()] if j is not None]
    involved = [int(j) for j in np.argsort(-part) if part[j] > 1e-7 and j not in constant]
    for few in (involved[: 2**k] for k in range(len(involved)) if 2**k < len(involved)):  # fewer may do as well
        if _separated(factorise(data.with_columns(constant + few)), escape)[0] == perfect:
            involved = few
            break
    names = tuple(data.names[j] for j in sorted(involved))
    if (escape == escape[0]).all():
        cause, names = f"every y is {data.y[0]:g}", ()
    else:
        who = f"a combination of {', '.join(names)}" if len(names) > 1 else "".join(names) or "the intercept"
        cause = f"{who} predicts {perfect:,} of the {data.n:,} outcomes perfectly"
    raise SeparationError(
        f"separation: {cause}, so the likelihood has no maximum and a coefficient would be infinite", names
    )
