"""What the plots share: their look, and a scatter that stays small however many rows there are."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from numeric.common.inputs import Indices, Vector
from numeric.errors import optional

if TYPE_CHECKING:
    import matplotlib.axes
    import matplotlib.figure

Axes: TypeAlias = "matplotlib.axes.Axes"
Figure: TypeAlias = "matplotlib.figure.Figure"

INK, ACCENT, GUIDE = "#0072b2", "#d55e00", "#6b6b6b"
MOST_POINTS = 2_000
_GRID = (110, 70)  # cells across and up, for more points than that
_NAMED = 3
_LONGEST_LABEL = 24
_LETTER = (0.014, 0.045)  # about how wide and high one is, as shares of the axes
_PLACES = np.array([(side, up) for up in (0, -0.06, 0.06, -0.12, 0.12, -0.18, 0.18) for side in (0.025, -0.025)])


def axes(ax: "Axes | None", title: str, xlabel: str, ylabel: str) -> tuple[Figure, Axes]:
    """Label the axes that were given, or new ones, and return them with their figure."""
    if ax is None:
        optional("matplotlib")
        from numeric.plots.figure import Plot

        ax = Plot(figsize=(6, 4), layout="constrained").add_subplot()
    ax.set_title(title, loc="left", fontsize=11)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.spines[["top", "right"]].set_visible(False)
    return ax.figure.figure, ax


def guide(**style: Any) -> dict[str, Any]:
    """The style of a line of reference."""
    return {"color": GUIDE, "linewidth": 0.8, "linestyle": "--", **style}


def whole_ticks(ax: Axes) -> None:
    ax.locator_params(axis="x", integer=True, nbins=7)
    ax.xaxis.set_major_formatter("{x:,.0f}")


def _cells(values: Vector, count: int) -> Indices:
    return ((values - values.min()) / (np.ptp(values) or 1) * (count - 1)).astype(np.intp)


def scatter(ax: Axes, x: Vector, y: Vector) -> None:
    """Draw the finite points. Of very many, draw one for each cell of a grid, darker where it stands for more.

    Unlike a sample, that loses no outlier.
    """
    finite = np.isfinite(x) & np.isfinite(y)
    x, y = x[finite], y[finite]
    if len(x) <= MOST_POINTS:
        ax.scatter(x, y, s=18 if len(x) < 300 else 8, color=INK, alpha=0.7, linewidths=0)
        return
    cell = _cells(x, _GRID[0]) * _GRID[1] + _cells(y, _GRID[1])
    counts = np.bincount(cell)
    member = np.zeros(len(counts), dtype=np.intp)
    member[cell] = np.arange(len(x))
    shown = member[np.argsort(counts)[np.count_nonzero(counts == 0) :]]
    depth = np.log(counts[cell[shown]])
    top = max(depth.max(), 1)
    ax.scatter(x[shown], y[shown], c=depth, cmap="Blues", vmin=-top, vmax=top, s=14, linewidths=0, rasterized=True)


def trend(ax: Axes, x: Vector, y: Vector) -> None:
    """Draw a running line: at each of some quantiles of x, the least-squares line of the nearest points."""
    if len(x) < 10 or not np.ptp(x):
        return
    order = np.argsort(x)[:: max(1, len(x) // 20_000)]
    x, y = x[order], y[order]
    grid = np.unique(np.quantile(x, np.linspace(0, 1, 41), method="nearest"))
    heights = []
    for at in grid:
        distance = np.abs(x - at)
        reach = np.quantile(distance, 2 / 3 if len(x) < 300 else 1 / 3) * 1.001 or np.diff(grid).min(initial=1)
        root = np.maximum(1 - (distance / reach) ** 3, 0) ** 1.5  # of the tricube weight
        heights.append(np.linalg.lstsq(np.column_stack([root, root * (x - at) / reach]), root * y, rcond=1e-9)[0][0])
    ax.plot(grid, heights, color=ACCENT, linewidth=1.4)


def plain(label: Any) -> str:
    """Return a user's label as short text, in which Matplotlib finds no mathematics."""
    text = " ".join(str(label).split())
    return (text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…").replace("$", r"\$")


def name_extremes(ax: Axes, x: Vector, y: Vector, size: Vector, labels: Any) -> None:
    """Write the labels of the few points of the greatest size, each in the nearest place that covers the least."""
    size = np.where(np.isfinite(x) & np.isfinite(y), np.nan_to_num(size), 0)
    largest = np.argpartition(-size, min(_NAMED, len(size)) - 1)[:_NAMED]
    corner = np.array([ax.get_xlim()[0], ax.get_ylim()[0]])
    span = np.array([np.ptp(ax.get_xlim()), np.ptp(ax.get_ylim())])
    points = (np.concatenate([dots.get_offsets() for dots in ax.collections]) - corner) / span  # shares of the axes
    for i in largest[size[largest] > 0]:
        text, at = plain(labels[i]), (np.array([x[i], y[i]]) - corner) / span
        half = np.array([len(text) * _LETTER[0], _LETTER[1]]) / 2
        starts = at + _PLACES
        centres = starts + np.sign(_PLACES) * [half[0], 0]
        covered = [(np.abs(points - centre) < half + 0.012).all(axis=1).sum() for centre in centres]
        outside = (np.abs(centres - 0.5) + half > 0.52).any(axis=1)
        best = np.argmin(np.where(outside, np.inf, covered))
        points = np.vstack([points, np.linspace(centres[best] - half, centres[best] + half, 9)])
        left = bool(_PLACES[best, 0] < 0)
        ax.annotate(
            text,
            (x[i], y[i]),
            xytext=tuple(corner + span * starts[best]),
            arrowprops={"arrowstyle": "-", "color": GUIDE, "linewidth": 0.5, "shrinkA": 0, "relpos": (int(left), 0.5)},
            ha="right" if left else "left",
            va="center",
            fontsize=8,
        )


def legend_below(ax: Axes) -> None:
    """Put the legend, if anything has a label, where it covers no data."""
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=4.5, ncols=3, frameon=False, fontsize=8)
