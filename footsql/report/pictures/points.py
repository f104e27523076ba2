"""Draws any number of rows without hiding how many coincide: as dots, as shaded cells, or as the means of bins."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm

from footsql.errors import Error
from footsql.report.pictures.canvas import BLUE, Canvas
from footsql.stats.arrays import Floats, Ints
from footsql.stats.bins import Bins
from footsql.stats.families import is_whole

MOST_DOTS = 5000
SHADES = LinearSegmentedColormap.from_list("rows", ["#dcebf5", "#8fc2e3", "#2f8fc7"])


def scatter(canvas: Canvas, panel: Axes, x: Floats, y: Floats, *, largest: float = 130, cells: int = 70) -> None:
    """`largest` is the area of the biggest dot, and `cells` the number across when rows are too many for dots."""
    require_rows(x)
    if len(x) > MOST_DOTS:
        (x_edges, across), (y_edges, up) = cells_of(x, cells), cells_of(y, cells)
        shape = len(y_edges) - 1, len(x_edges) - 1
        counts = np.bincount(up * shape[1] + across, minlength=shape[0] * shape[1]).reshape(shape)
        shades = np.ma.masked_equal(counts, 0)
        panel.pcolormesh(x_edges, y_edges, shades, cmap=SHADES, norm=LogNorm(1, max(counts.max(), 2)), rasterized=True)
        panel.use_sticky_edges = False
        canvas.note("Rows are binned into cells: the darker, the more rows, on a log scale.")
        return
    places, counts = np.unique(np.column_stack([x, y]), axis=0, return_counts=True)
    sizes = counts * min(largest / 8, largest / counts.max())
    panel.scatter(places[:, 0], places[:, 1], s=np.maximum(sizes, 2), color=BLUE, alpha=0.5, linewidths=0)
    if counts.max() > 1:
        canvas.note("A dot's area shows how many rows coincide.")


def cells_of(values: Floats, most: int) -> tuple[Floats, Ints]:
    """The edges of equal cells, and each value's cell. Whole numbers get whole cells, or the shading would stripe."""
    low, high = values.min(), values.max()
    width = (high - low) / most * (1 + 1e-9) or 1
    if is_whole(values):
        low, width = low - 0.5, np.ceil(width)
    members = ((values - low) / width).astype(np.intp)
    return low + width * np.arange(members.max() + 2), members


def require_rows(values: Floats) -> None:
    if not len(values):
        raise Error("There are no complete rows to draw. Check the source and the filter.")


def bins_of(x: Floats, counts: Floats) -> Bins:
    """As many bins as suit the number of rows, each of which stands for its count."""
    require_rows(x)
    return Bins.of(x, int(np.clip(np.sqrt(counts.sum()) / 3, 3, 20)), counts)


def whiskers(
    panel: Axes, x: Floats, y: Floats, low: Floats, high: Floats, colour: str = BLUE, marker: str = "o"
) -> object:
    """Points with their intervals. Returns the handle for a legend."""
    panel.vlines(x, low, high, color=colour, linewidth=1.1, alpha=0.7)
    return panel.plot(x, y, marker=marker, color=colour, linestyle="", markersize=4.5, zorder=3)[0]
