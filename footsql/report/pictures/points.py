"""Draws any number of rows without hiding how many coincide: as dots, as shaded cells, or as the means of bins."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.lines import Line2D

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
        _shade_cells(canvas, panel, x, y, cells)
    else:
        _draw_dots(canvas, panel, x, y, largest)


def _shade_cells(canvas: Canvas, panel: Axes, x: Floats, y: Floats, cells: int) -> None:
    x_edges, x_cells = cells_of(x, cells)
    y_edges, y_cells = cells_of(y, cells)
    across = len(x_edges) - 1
    down = len(y_edges) - 1
    flat_cells = y_cells * across + x_cells
    counts = np.bincount(flat_cells, minlength=down * across).reshape(down, across)
    occupied = np.ma.masked_equal(counts, 0)
    scale = LogNorm(1, max(counts.max(), 2))
    panel.pcolormesh(x_edges, y_edges, occupied, cmap=SHADES, norm=scale, rasterized=True)
    panel.use_sticky_edges = False
    canvas.note("Rows are binned into cells: the darker, the more rows, on a log scale.")


def _draw_dots(canvas: Canvas, panel: Axes, x: Floats, y: Floats, largest: float) -> None:
    places, counts = np.unique(np.column_stack([x, y]), axis=0, return_counts=True)
    area_a_row = largest / max(counts.max(), 8)
    areas = np.maximum(counts * area_a_row, 2)
    dot_x, dot_y = places.T
    panel.scatter(dot_x, dot_y, s=areas, color=BLUE, alpha=0.5, linewidths=0)
    if counts.max() > 1:
        canvas.note("A dot's area shows how many rows coincide.")


def cells_of(values: Floats, most: int) -> tuple[Floats, Ints]:
    """The edges of equal cells, and each value's cell. Whole numbers get whole cells, or the shading would stripe."""
    low = values.min()
    span = values.max() - low
    width = span / most * (1 + 1e-9) or 1  # a little wider, so that the largest value stays in the last cell
    if is_whole(values):
        low -= 0.5
        width = np.ceil(width)
    cells = ((values - low) / width).astype(np.intp)
    edges = low + width * np.arange(cells.max() + 2)
    return edges, cells


def require_rows(values: Floats) -> None:
    if not len(values):
        raise Error("There are no complete rows to draw. Check the source and the filter.")


def bins_of(x: Floats, counts: Floats) -> Bins:
    """As many bins as suit the number of rows, each of which stands for its count."""
    require_rows(x)
    most = np.clip(np.sqrt(counts.sum()) / 3, 3, 20)
    return Bins.of(x, int(most), counts)


def whiskers(
    panel: Axes, x: Floats, y: Floats, low: Floats, high: Floats, colour: str = BLUE, marker: str = "o"
) -> Line2D:
    """Points with their intervals. Returns the handle for a legend."""
    panel.vlines(x, low, high, color=colour, linewidth=1.1, alpha=0.7)
    [dots] = panel.plot(x, y, marker=marker, color=colour, linestyle="", markersize=4.5, zorder=3)
    return dots
