"""`pairs`: every column against every other."""

import textwrap
from collections.abc import Sequence
from itertools import compress

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from footsql.engine import Engine, Source
from footsql.errors import Error, counted
from footsql.formula.variables import NUMBERS
from footsql.report import words
from footsql.report.pictures.canvas import BLUE, GREY, INK, Canvas
from footsql.report.pictures.points import cells_of, scatter
from footsql.report.rows import aggregates, arrays, finite, spelled
from footsql.sql.quoting import identifier
from footsql.stats.arrays import Floats
from footsql.stats.families import is_whole

_USUAL_COLUMNS = 6
MOST_COLUMNS = 10


def pairs(engine: Engine, rows: Source, name: str, *, columns: Sequence[str] | None = None) -> Canvas:
    """Scatters below the diagonal, histograms on it, and correlations above it."""
    if columns:
        chosen = _named_columns(engine, rows, columns)
        left_out = 0
    else:
        varying = _varying_columns(engine, rows)
        chosen = varying[:_USUAL_COLUMNS]
        left_out = len(varying) - len(chosen)
    count = len(chosen)
    if not 2 <= count <= MOST_COLUMNS:
        raise Error(
            f"A pairs picture takes 2 to {MOST_COLUMNS} numeric columns that vary, and has {count}. "
            "Check the rows, or choose with --columns."
        )
    values = arrays(engine, [identifier(column) for column in chosen], rows)
    row_count = counted(len(values[0]), "row")
    side = max(1.75, 6.5 / count)
    title = f"{name}: {row_count}, column by column"
    canvas = Canvas(title, count**2, size=(side, side * 0.75), across=count, sharex="col")
    for index, panel in enumerate(canvas.panels):
        row, column = divmod(index, count)
        x, y = finite(values[column], values[row])
        panel.grid(False)
        panel.tick_params(labelsize=8.5, labelleft=column == 0 and row > 0)
        if column > row or not len(x):
            _write_correlation(panel, x, y)
        elif column == row:
            _draw_histogram(panel, x)
        else:
            scatter(canvas, panel, x, y, largest=30 * side, cells=40)
            panel.yaxis.set_major_locator(_few_ticks(y))
        if row == count - 1:
            panel.set_xlabel(_wrapped(chosen[column]), fontsize=9.5, color=INK)
        if column == 0:
            panel.set_ylabel(_wrapped(chosen[row]), fontsize=9.5, color=INK)
    canvas.figure.align_labels()
    canvas.note("Histograms are on the diagonal, and Pearson's correlations above it.")
    if not all(np.isfinite(each).all() for each in values):
        canvas.note("Each panel has the rows in which both of its columns are known.")
    if left_out:
        canvas.note(f"This leaves out {counted(left_out, 'numeric column')}: choose with --columns.")
    return canvas


def _named_columns(engine: Engine, rows: Source, columns: Sequence[str]) -> list[str]:
    types = engine.column_types(rows)
    numeric = [name for name, kind in types.items() if kind.id in NUMBERS]
    boolean = [name for name, kind in types.items() if kind.id == "boolean"]
    return [spelled(name, numeric + boolean, "the numeric columns") for name in columns]


def _varying_columns(engine: Engine, rows: Source) -> list[str]:
    """The numeric columns that are neither ids nor constant."""
    types = engine.column_types(rows)
    numeric = [name for name, kind in types.items() if kind.id in NUMBERS and not _is_id(name)]
    tests = [f"min({name}) < max({name})" for name in map(identifier, numeric)]
    varies = aggregates(engine, tests, rows)
    return list(compress(numeric, varies))


def _is_id(column: str) -> bool:
    name = column.lower()
    return name == "id" or name.endswith("_id")


def _draw_histogram(panel: Axes, values: Floats) -> None:
    edges, cells = cells_of(values, 30)
    panel.stairs(np.bincount(cells), edges, fill=True, color=BLUE, alpha=0.7)
    panel.xaxis.set_major_locator(_few_ticks(values))
    panel.spines["left"].set_visible(False)


def _few_ticks(values: Floats) -> MaxNLocator:
    return MaxNLocator(3, integer=is_whole(values))


def _write_correlation(panel: Axes, x: Floats, y: Floats) -> None:
    """The stronger the correlation, the larger and darker its number."""
    text = "–"
    strength = 0.0
    if len(x) and np.ptp(x) and np.ptp(y):
        correlation = float(np.corrcoef(x, y)[0, 1])
        text = f"{correlation:z.2f}".replace("-", "−")
        strength = abs(correlation)
    colour = INK if strength >= 0.2 else GREY
    size = 10 + 12 * strength
    panel.text(0.5, 0.5, text, transform=panel.transAxes, ha="center", va="center", size=size, color=colour)
    panel.spines[:].set_visible(False)
    panel.set_yticks([])


def _wrapped(column: str) -> str:
    name = words.shortened(words.axis(column), 40)
    return textwrap.fill(name, 17)
