"""Choose columns by a criterion: among all subsets, or a term at a time.

A chosen model has no standard errors or p-values. It was chosen for fitting these rows, so the usual ones would
be far too small; `split_inference` gives valid ones.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.algorithms.qr import drop_aliased, triangle, triangular_inverse
from numeric.common.arguments import Terms, as_terms
from numeric.common.inputs import EPS, Matrix, Vector, prepare
from numeric.common.progress import status
from numeric.common.tables import Result, Table
from numeric.errors import require, require_choice, require_count
from numeric.linear.inference import ratio
from numeric.linear.least_squares import normal_loglik
from numeric.selection.branch_and_bound import best_of_each_size
from numeric.shrinkage.centring import INTERCEPT, Centred, FitPath, centre
from numeric.shrinkage.spectrum import reduced

CRITERIA = {"aic": "AIC", "bic": "BIC", "adj_r2": "adjusted R²"}
_TIE = 1e-7  # a move must improve the criterion by more than this, as in R
_NO_P_VALUES = "no p-values: those of a model chosen on the same rows are too small (see split_inference)"


class _Models:
    """Fits the intercept and any of the columns, from a triangle that stands for all the rows."""

    def __init__(self, centred: Centred) -> None:
        self.centred, self.n = centred, centred.data.n
        self.joint = np.column_stack(reduced(centred.data))
        self.total = float(triangle(self.joint[:, -1:])[0, 0]) ** 2
        require(self.total > 0, "y does not vary, so there is nothing to explain")

    def _factor(self, columns: Sequence[int]) -> tuple[Any, Matrix]:
        return drop_aliased(triangle(self.joint[:, [*columns, -1]]))

    def measure(self, columns: Sequence[int]) -> tuple[float, int]:
        """Return the SSE and the rank. Exact fits all get the same SSE, so that rounding chooses none of them."""
        kept, R = self._factor(columns)
        return max(float(R[-1, -1]) ** 2, (100 * EPS) ** 2 * self.total), len(kept) + 1

    def coef(self, columns: Sequence[int]) -> Vector:
        """Return the intercept, and a slope for every column of X: 0 if it is left out or aliased."""
        kept, R = self._factor(columns)
        slopes = np.zeros((1, self.joint.shape[1] - 1))
        slopes[0, np.array(columns, dtype=np.intp)[kept]] = triangular_inverse(R[:-1, :-1]) @ R[:-1, -1]
        return self.centred.restore(slopes)[0]

    def criteria(self, rss: Any, rank: Any) -> dict[str, Any]:
        """As those of a fit: σ² counts as a parameter. Theorem: ``maximised_log_likelihood``."""
        deviance = -2 * normal_loglik(rss, self.n)
        return {
            "adj_r2": 1 - ratio(rss * (self.n - 1), self.total * (self.n - rank)),
            "aic": deviance + 2 * (rank + 1),
            "bic": deviance + np.log(self.n) * (rank + 1),
        }

    def loss(self, criterion: str, rss: Any, rank: Any) -> Any:
        """The criterion, turned so that less is better. A model that leaves no degree of freedom is never chosen."""
        value = self.criteria(rss, rank)[criterion] * (-1 if criterion == "adj_r2" else 1)
        return np.where(rank < self.n, value, np.inf)


@dataclass(frozen=True, repr=False)
class Selection(Result):
    """A chosen model, and the steps that led to it."""

    title: str
    terms: tuple[str, ...]
    columns: tuple[int, ...]  # positions in X
    moves: tuple[str, ...]
    steps: Mapping[str, Vector]  # rss, rank and each criterion: at the start, and after each move
    path: FitPath  # of the chosen model alone

    @property
    def names(self) -> tuple[str, ...]:
        return (INTERCEPT, *(self.path.centred.data.names[j] for j in self.columns))

    @property
    def coef(self) -> Vector:
        """In the order of `names`."""
        return self.path.coef[0, [0, *(j + 1 for j in self.columns)]]

    @property
    def aic(self) -> float:
        return float(self.steps["aic"][-1])

    @property
    def bic(self) -> float:
        return float(self.steps["bic"][-1])

    def predict(self, X: ArrayLike) -> Vector:
        """Predict at new rows, which have all the columns of X."""
        return self.path.predict(X)[:, 0]

    def table(self) -> Table:
        chosen = f"chosen: {', '.join(self.terms) or 'the intercept alone'}"
        notes = [chosen, _NO_P_VALUES, *self.path.centred.data.notes()]
        return Table(self.title, ["start", *self.moves] if self.moves else [""], self.steps, notes)


def _selection(
    models: _Models, title: str, terms: Mapping[str, list[int]], moves: list[str], steps: list[tuple[float, int]]
) -> Selection:
    columns = _columns(terms, terms)
    rss, rank = map(np.array, zip(*steps, strict=True))
    path = FitPath(models.centred, models.coef(columns)[None])
    measures = {"rank": rank, "rss": rss, **models.criteria(rss, rank)}
    return Selection(title, tuple(terms), tuple(columns), tuple(moves), measures, path)


def _columns(terms: Mapping[str, list[int]], labels: Iterable[str]) -> list[int]:
    return [j for label in labels for j in terms[label]]


@dataclass(frozen=True, repr=False)
class Subsets(FitPath):
    """An entry for each size from 1. `coef` has 0 for a column that is left out."""

    columns: tuple[tuple[int, ...], ...]  # positions in X
    rss: Vector
    adj_r2: Vector
    aic: Vector
    bic: Vector
    cp: Vector  # Mallows's. Theorem: ``optimism_of_training_error``

    @property
    def subsets(self) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(self.centred.data.names[j] for j in columns) for columns in self.columns)

    def best(self, criterion: str = "bic") -> Selection:
        """Return the best of these models and the intercept alone, by "aic", "bic" or "adj_r2"."""
        require_choice("criterion", criterion, *CRITERIA)
        models = _Models(self.centred)
        rss = np.array([models.total, *self.rss])
        size = int(models.loss(criterion, rss, np.arange(len(rss)) + 1).argmin())
        terms = {self.centred.data.names[j]: [j] for j in ((), *self.columns)[size]}
        return _selection(models, f"Best subset by {CRITERIA[criterion]}", terms, [], [(rss[size], size + 1)])

    def table(self) -> Table:
        measures = {name: getattr(self, name) for name in ("rss", "adj_r2", "cp", "aic", "bic")}
        columns = {**measures, "columns": [", ".join(names) for names in self.subsets]}
        notes = [_NO_P_VALUES, *self.centred.data.notes()]
        return Table("Best subset of each size", range(1, len(self.rss) + 1), columns, notes)


def _start(X: ArrayLike, y: ArrayLike) -> _Models:
    data = prepare(X, y)
    require(len(set(data.names)) == len(data.names), "two columns of X have the same name")
    return _Models(centre(data))


def best_subsets(X: ArrayLike, y: ArrayLike, max_size: int | None = None) -> Subsets:
    """Find the columns of least SSE for each size, exactly. An intercept is added, and is in every model.

    Theorem: ``sse_decreases_with_columns``.

    >>> best_subsets([[1, 0], [2, 1], [3, 0], [4, 1]], [0, 5, 1, 5]).subsets
    (('x1',), ('x0', 'x1'))
    """
    models = _start(X, y)
    full_rss, rank = models.measure(range(len(models.centred.means)))
    require(rank > 1, "no column of X varies")
    if max_size is not None:
        require_count("max_size", max_size)
    subsets = best_of_each_size(models.joint, min(rank - 1, max_size or rank))[1:]
    rss, ranks = map(np.array, zip(*map(models.measure, subsets), strict=True))
    cp = rss / full_rss * (models.n - rank or np.nan) + 2 * ranks - models.n
    coef = np.array([models.coef(columns) for columns in subsets])
    return Subsets(models.centred, coef, tuple(map(tuple, subsets)), rss, cp=cp, **models.criteria(rss, ranks))


def _checked_terms(models: _Models, terms: Terms | None) -> dict[str, list[int]]:
    """Return the positions of each term's columns. By default, each column that varies is a term."""
    data = models.centred.data
    if terms is None:
        return {name: [j] for j, name in enumerate(data.names) if data.X[:, j].any()}
    return as_terms(terms, data)


def _within(small: str, large: str) -> bool:
    """Whether one term is marginal to another, as a and b are to a:b."""
    return set(small.split(":")) < set(large.split(":"))


def _toggled(chosen: list[str], label: str) -> list[str]:
    return [other for other in chosen if other != label] if label in chosen else [*chosen, label]


def _candidates(direction: str, terms: Iterable[str], chosen: list[str]) -> list[str]:
    """Return the terms that may leave or enter. An interaction enters after its parts, and leaves before them."""
    absent = [label for label in terms if label not in chosen]
    if direction == "hierarchical":
        return absent[:1]
    leaving = [label for label in chosen if not any(_within(label, other) for other in chosen if ":" in other)]
    entering = [label for label in absent if ":" not in label or not any(_within(other, label) for other in absent)]
    return {"forward": entering, "backward": leaving, "both": leaving + entering}[direction]


def stepwise(
    X: ArrayLike, y: ArrayLike, direction: str = "forward", criterion: str = "aic", *, terms: Terms | None = None
) -> Selection:
    """Add or drop the term that most improves "aic", "bic" or "adj_r2", until none does. An intercept is added.

    "forward" starts from the intercept, and "backward" and "both" from every term. "hierarchical" adds the terms in
    the order given, as for the powers of x. `terms` maps labels to columns that move together, such as a factor's
    dummies; a term labelled "a:b" is in the model only with "a" and "b". Theorem: ``extra_sum_of_squares``.
    """
    require_choice("direction", direction, "forward", "backward", "both", "hierarchical")
    require_choice("criterion", criterion, *CRITERIA)
    models = _start(X, y)
    scope = _checked_terms(models, terms)
    chosen = list(scope) if direction in ("backward", "both") else []
    moves: list[str] = []
    steps = [models.measure(_columns(scope, chosen))]
    require(steps[0][1] < models.n, "the full model leaves no degree of freedom: select forward instead")
    with status("stepwise selection") as show:
        while labels := _candidates(direction, scope, chosen):
            tried = {label: models.measure(_columns(scope, _toggled(chosen, label))) for label in labels}
            losses = models.loss(criterion, *map(np.array, zip(*tried.values(), strict=True)))
            if idle := [label for label in labels if label in chosen and tried[label][1] == steps[-1][1]]:
                label = idle[-1]  # it is aliased with the others
            elif losses.min() < models.loss(criterion, *steps[-1]) - _TIE:
                label = labels[int((losses <= losses.min() + _TIE / 100).argmax())]
            else:
                break
            moves.append(f"{'-' if label in chosen else '+'} {label}")
            steps.append(tried[label])
            chosen = sorted(_toggled(chosen, label), key=lambda label: label.count(":") * (direction != "hierarchical"))
            show(f"{len(moves):,} moves")
    title = f"{'Stepwise' if direction == 'both' else direction.capitalize()} selection by {CRITERIA[criterion]}"
    return _selection(models, title, {label: scope[label] for label in chosen}, moves, steps)
