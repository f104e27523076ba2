"""`pairs`: every column against every other."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from footsql.engine import Engine, Source
from footsql.errors import Error, counted
from footsql.formula.variables import NUMBERS
from footsql.report import words
from footsql.report.pictures.canvas import BLUE, GREY, INK, Canvas
from footsql.report.pictures.points import cells_of, scatter
from footsql.report.rows import arrays, finite, spelled
from footsql.sql.quoting import identifier
from footsql.stats.arrays import Floats
from footsql.stats.families import is_whole

_USUAL_COLUMNS = 6
MOST_COLUMNS = 10


def pairs(engine: Engine, rows: Source, name: str, *, columns: Sequence[str] | None = None) -> Canvas:
    """Scatters below the diagonal, histograms on it, and correlations above it."""
    chosen, left_out = _choose(engine, rows, columns)
    values, count = arrays(engine, [identifier(column) for column in chosen], rows), len(chosen)
    side = max(1.75, 6.5 / count)
    title = f"{name}: {counted(len(values[0]), 'row')}, column by column"
    canvas = Canvas(title, count**2, size=(side, side * 0.75), across=count, sharex="col")
    for index, panel in enumerate(canvas.panels):
        row, column = divmod(index, count)
        x, y = finite(values[column], values[row])
        panel.grid(False)
        panel.tick_params(labelsize=8.5, labelleft=column == 0 and row > 0)
        if column > row or not len(x):
            _correlation(panel, x, y)
        elif column == row:
            edges, members = cells_of(x, 30)
            panel.stairs(np.bincount(members), edges, fill=True, color=BLUE, alpha=0.7)
            panel.xaxis.set_major_locator(MaxNLocator(3, integer=is_whole(x)))
            panel.spines["left"].set_visible(False)
        else:
            scatter(canvas, panel, x, y, largest=30 * side, cells=40)
            panel.yaxis.set_major_locator(MaxNLocator(3, integer=is_whole(y)))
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


def _choose(engine: Engine, rows: Source, columns: Sequence[str] | None) -> tuple[list[str], int]:
    """The columns to draw, and the number that did not fit."""
    types = engine.column_types(rows)
    numeric = [name for name, kind in types.items() if kind.id in NUMBERS]
    if columns:
        allowed = numeric + [name for name, kind in types.items() if kind.id == "boolean"]
        chosen = usable = [spelled(name, allowed, "the numeric columns") for name in columns]
    else:
        numeric = [name for name in numeric if name.lower() != "id" and not name.lower().endswith("_id")]
        tests = ", ".join([*(f"min({name}) < max({name})" for name in map(identifier, numeric)), "count(*)"])
        *varies, _ = engine.query(f"SELECT {tests} FROM {rows}").fetchall()[0]
        usable = [name for name, does_vary in zip(numeric, varies) if does_vary]
        chosen = usable[:_USUAL_COLUMNS]
    if not 2 <= len(chosen) <= MOST_COLUMNS:
        raise Error(
            f"A pairs picture takes 2 to {MOST_COLUMNS} numeric columns that vary, and has {len(chosen)}. "
            "Check the rows, or choose with --columns."
        )
    return chosen, len(usable) - len(chosen)


def _correlation(panel: Axes, x: Floats, y: Floats) -> None:
    r = float(np.corrcoef(x, y)[0, 1]) if len(x) and np.ptp(x) and np.ptp(y) else None
    text, strength = ("–", 0.0) if r is None else (f"{round(r, 2) + 0.0:.2f}".replace("-", "−"), abs(r))
    colour = INK if strength >= 0.2 else GREY
    panel.text(
        0.5, 0.5, text, transform=panel.transAxes, ha="center", va="center", size=10 + 12 * strength, color=colour
    )
    panel.spines[:].set_visible(False)
    panel.set_yticks([])


def _wrapped(column: str) -> str:
    return textwrap.fill(words.shortened(words.axis(column), 40), 17)
