"""`pitch` and `shots`: pictures on the attacking end of a pitch."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from footsql.engine import Engine, Source
from footsql.errors import Error, counted
from footsql.report import words
from footsql.report.pictures.canvas import BLUE, GREY, INK, ORANGE, Canvas
from footsql.report.pictures.points import SHADES, require_rows
from footsql.report.rows import arrays, open_source
from footsql.report.subject import Subject, held_at
from footsql.sql.quoting import identifier
from footsql.stats.arrays import Floats

LENGTH, WIDTH = 105, 68
POSITIONS = {"x", "y", "goal_line_distance", "centre_distance", "distance", "angle", "angle_degrees"}
_CONTOURS = (0.07, 0.15, 0.3)
_MOST_SHOTS = 1000
_DEPTH = 40  # metres from the goal line that a shot map shows
_AREA = 200  # of the dot of a certain goal, in square points


def is_about_shots(subject: Subject) -> bool:
    """Whether the model is one of xG, unlike one of passes that also has a distance."""
    response = subject.model.design.spec.formula.response
    return _reads_a_place(subject) and bool(response and re.search("goal|score", response.label, re.IGNORECASE))


def _reads_a_place(subject: Subject) -> bool:
    """Whether the model gives a chance from a place on the pitch. A bare x or y could be anything."""
    columns = {column.lower() for column in subject.columns}
    return subject.model.link == "logit" and bool(columns & POSITIONS - {"x", "y"} or columns >= {"x", "y"})


def pitch(
    subjects: Sequence[Subject], *, at: Mapping[str, Any] | None = None, levels: Sequence[float] = _CONTOURS
) -> Canvas:
    """Contours of the chance of a goal."""
    levels = sorted(set(levels))
    if not levels or not 0 < levels[0] <= levels[-1] < 1:
        raise Error("The levels are chances between 0 and 1, such as 0.07,0.15,0.3.")
    canvas = Canvas("Chance of scoring (xG)", len(subjects), size=(5.2, 3.0 if len(subjects) == 1 else 2.5))
    shades = [to_hex(SHADES(share)) for share in np.linspace(0.05, 1, len(levels))]
    for subject, panel in zip(subjects, canvas.panels):
        x, y, chance, held = _surface(subject, at)
        _draw_pitch(panel, LENGTH - x.min())
        panel.tricontourf(y, x, chance, [*levels, np.inf], colors=shades, zorder=0.5)
        panel.tricontour(y, x, chance, levels, colors=BLUE, linewidths=0.9)
        if held:
            canvas.note(f"For {subject.title}, every shot has {held_at(held)}.")
        if chance.max() < levels[0]:
            canvas.note(f"{subject.title} never reaches {words.percent(levels[0])}.")
    canvas.name_panels([each.title for each in subjects])
    ends = [f"{words.percent(low)} to {words.percent(high)}" for low, high in pairwise(levels)]
    keys = [Patch(facecolor=shade, edgecolor=BLUE, linewidth=0.9) for shade in shades]
    canvas.legend(keys, [*ends, f"over {words.percent(levels[-1])}"])
    return canvas


def _surface(subject: Subject, at: Mapping[str, Any] | None) -> tuple[Floats, Floats, Floats, dict[str, str]]:
    """The places of the grid, the chance at each, and the values of the columns that are the same everywhere."""
    engine, given = subject.engine, subject.given(at)
    if subject.source is None and not _reads_a_place(subject):
        raise subject.refusal("gives no chance from a place on the pitch. Fit a logistic model on angle or distance")
    grid = open_source(engine, subject.source or "main.pitch_grid")
    types = {name.lower(): kind for name, kind in engine.column_types(grid).items()}
    # A column of the user's own may depend on the place, so a typical value would draw a false map.
    for column in (each for each in subject.columns if each.lower() not in types and each not in given):
        raise subject.refusal(
            f"reads '{column}', which the grid lacks. Fix it with --at {column}=VALUE, or compute it with "
            f'--source "SELECT *, ... AS {column} FROM pitch_grid"'
        )
    free = [column for column in subject.columns if column not in given]
    spans = [f"[min({name}), max({name})]::VARCHAR[]" for name in map(identifier, free)]
    *ranges, _ = engine.query(f"SELECT {', '.join([*spans, 'count(*)'])} FROM {grid}").fetchall()[0]
    constant = {column: low for column, (low, high) in zip(free, ranges) if low == high}
    unknown = [column for column, value in constant.items() if value is None]
    for filled in ([], unknown):  # a formula may give NULL a meaning, as in "no earlier shot"
        values = Subject(subject.model, subject.group, subject.staleness).typical(filled) | given
        added = "".join(f", {sql} AS {identifier(name)}" for name, sql in subject.constants(values, types).items())
        kept = [name for name in types if name not in {column.lower() for column in values}]
        rows = f"(SELECT {', '.join(map(identifier, kept))}{added} FROM {grid})"
        scored = f"predict({subject.name_sql}, {rows}, name := 'footsql p') WHERE isfinite(\"footsql p\")"
        x, y, chance = arrays(engine, ["x", "y", '"footsql p"'], scored)
        if len(np.unique(x)) > 1 and len(np.unique(y)) > 1:
            return x, y, chance, constant | values
    raise subject.refusal(f"predicts nothing at {held_at(constant | values)}. Give values that it has seen, with --at")


def shots(engine: Engine, rows: Source, subject: Subject | None) -> Canvas:
    """A dot for each shot, sized by the model's xG or, with no model, by the provider's."""
    columns = {name.lower() for name in engine.column_types(rows)}
    for needed in (name for name in ("x", "y", "is_goal") if name not in columns):
        raise Error(f"A shot map needs rows like those of shot_features, and these lack '{needed}'.")
    # Penalties share one spot, and most models never saw one.
    no_penalties = " AND is_penalty IS NOT TRUE" * ("is_penalty" in columns)
    open_play = f"(FROM {rows} WHERE x IS NOT NULL AND y IS NOT NULL{no_penalties})"
    scored, xg_sql = open_play, "provider_xg" if "provider_xg" in columns else "NULL"
    if subject:
        if subject.model.link != "logit":
            raise subject.refusal("gives no chance of a goal. Name a logistic model of is_goal")
        scored, xg_sql = f"predict({subject.name_sql}, {open_play}, name := 'footsql p')", '"footsql p"'
    x, y, is_goal, xg = arrays(engine, ["x", "y", "is_goal", xg_sql], scored)
    require_rows(x)
    known, is_goal = np.isfinite(xg), is_goal == 1
    total = f" from {words.number(xg.sum())} xG" * bool(known.all())
    canvas = Canvas(f"{counted(len(x), 'shot')}, {counted(is_goal.sum(), 'goal')}{total}", size=(5.2, 3.2))
    panel = canvas.panels[0]
    _draw_pitch(panel, _DEPTH)

    near = np.flatnonzero(x >= LENGTH - _DEPTH)
    drawn = np.random.default_rng(0).choice(near, min(len(near), _MOST_SHOTS), replace=False)
    sizes = np.where(known, _AREA * xg, 14)
    missed, goals = drawn[~is_goal[drawn]], drawn[is_goal[drawn]]
    alpha = 0.55 if len(drawn) > _MOST_SHOTS / 3 else 0.9
    panel.scatter(y[missed], x[missed], sizes[missed], facecolors="none", edgecolors=BLUE, linewidths=0.7, alpha=alpha)
    panel.scatter(y[goals], x[goals], sizes[goals], color=ORANGE, edgecolors="w", linewidths=0.4, alpha=0.85, zorder=3)
    keys = {"Goal": _key(40, ORANGE, ORANGE), "No goal": _key(40, "none", BLUE)}
    if known.any():
        keys |= {f"{size} xG": _key(_AREA * size, "none", INK) for size in (0.1, 0.5)}
        canvas.note(
            f"A dot's area is its xG, from {f'the model {subject.model.label}' if subject else 'the provider'}."
        )
    canvas.legend(list(keys.values()), list(keys), handlelength=1)
    if not known.all():
        fix = "" if subject else " Name a model to size them."
        canvas.note(f"There is no xG for {counted((~known).sum(), 'shot')}, drawn at one size.{fix}")
    if len(drawn) < len(near):
        canvas.note(f"A random sample of {len(drawn):,} is drawn.")
    if len(near) < len(x):
        canvas.note(f"Not drawn: {counted(len(x) - len(near), 'shot')} from beyond {_DEPTH} m.")
    canvas.note("Penalties are left out." if "is_penalty" in columns else None)
    return canvas


def _key(area: float, face: str, edge: str) -> Line2D:
    return Line2D([], [], linestyle="", marker="o", markersize=area**0.5, markerfacecolor=face, markeredgecolor=edge)


def _draw_pitch(panel: Axes, depth: float) -> None:
    """The goal is at the top, so the attacker's right, where y is 0, is on the reader's right."""
    from mplsoccer import VerticalPitch  # it takes over a second to import

    size = {"pitch_type": "custom", "pitch_length": LENGTH, "pitch_width": WIDTH, "half": True}
    margins = {"pad_bottom": depth - LENGTH / 2, "pad_top": 3, "pad_left": 1, "pad_right": 1}
    VerticalPitch(**size, **margins, goal_type="box", line_color=GREY, linewidth=0.9, line_zorder=1).draw(ax=panel)
    panel.set_autoscale_on(False)
