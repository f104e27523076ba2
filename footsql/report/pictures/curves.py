"""`fit` and `binned`: the response against one column, with what the model makes of it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from footsql.models.design.levels import label_sql
from footsql.report import words
from footsql.report.pictures.canvas import GREY, INK, ORANGE, Canvas, as_percent, label, series
from footsql.report.pictures.points import bins_of, require_rows, scatter, whiskers
from footsql.report.rows import arrays, finite, spelled
from footsql.report.subject import Subject, held_at
from footsql.report.trials import count_words, observations
from footsql.sql.quoting import identifier, literal
from footsql.stats.arrays import Floats
from footsql.stats.bins import Bins, is_yes_or_no

_STEPS = 200
_PREDICTED = '"footsql p"'  # a name that the rows will not have already


def fit(subjects: Sequence[Subject], *, x: str | None = None, at: Mapping[str, Any] | None = None) -> Canvas:
    """The rows, the fitted curve and its band, with the other columns held still."""
    if subjects[0].levels:
        return binned(subjects, x=x)
    x = x or main_column(subjects[0])
    canvas = _canvas(subjects, x)
    for subject, panel in zip(subjects, canvas.panels):
        column = spelled(x, _numeric_columns(subject), f"the numeric columns of '{subject.model.label}'")
        observed, counts, across = observations(subject, [identifier(column)], subject.rows)
        require_rows(across)
        if is_yes_or_no(observed):
            _draw_bins(canvas, panel, subject, across, observed, counts)
        else:
            scatter(canvas, panel, across, observed)
        given = subject.given(at)
        held = subject.typical([each for each in subject.columns if each != column and each not in given]) | given
        held.pop(column, None)
        _draw_curve(canvas, panel, subject, column, (across.min(), across.max()), held)
        _mark_turns(canvas, panel, subject, column, held)
        _label(panel, subject, column, is_yes_or_no(observed))
        grouping = {name for each in subject.model.design.spec.groups for name in each.columns}
        if others := {name: value for name, value in held.items() if name not in grouping}:
            canvas.note(f"Held still for {subject.title}: {held_at(others)}.")
    return canvas


def binned(subjects: Sequence[Subject], *, x: str | None = None) -> Canvas:
    """The observed mean in bins of one column, beside the model's prediction for the same rows."""
    x = x or main_column(subjects[0])
    canvas = _canvas(subjects, x)
    for subject, panel in zip(subjects, canvas.panels):
        require_mean(subject)
        column = spelled(x, list(subject.engine.column_types(subject.rows)), "the columns of the rows")
        if subject.levels:
            _draw_levels(canvas, panel, subject, column)
            continue
        values = [identifier(column), _PREDICTED]
        observed, counts, across, predicted = observations(subject, values, _predictions(subject, subject.rows))
        bins = _draw_bins(canvas, panel, subject, across, observed, counts)
        centres = bins.mean(across)
        if subject.columns == [column]:
            reach = (centres[-1] - centres[0]) / 10
            ends = max(across.min(), centres[0] - reach), min(across.max(), centres[-1] + reach)
            _draw_curve(canvas, panel, subject, column, ends, {})
        else:  # columns move together, as angle does with distance, so a curve that held the others would miss the dots
            panel.plot(centres, bins.mean(predicted), color=ORANGE, linewidth=2)
            canvas.note("The line is the model's mean prediction for the same rows.")
        _label(panel, subject, column, is_yes_or_no(observed))
    return canvas


def require_mean(subject: Subject) -> None:
    if not subject.predicts_mean:
        raise subject.refusal("predicts a quantile, which observed means cannot check. Plot its fit instead")


def main_column(subject: Subject) -> str:
    """The numeric column with most to show: one with a curve of its own, and then the clearest effect."""
    variables = subject.model.design.spec.formula.variables
    strength = {row["term"]: abs(row["statistic"] or 0) for row in subject.coefficients}

    def interest(column: str) -> tuple[int, float]:
        users = [each for each in variables if column in each.columns]
        gain = subject.metrics.get(f"gain_share[{column}]", 0)
        return sum(each.options.get("size", 1) for each in users), strength.get(column, 0) + gain

    return max(_numeric_columns(subject), key=interest)


def _numeric_columns(subject: Subject) -> list[str]:
    if columns := list(subject.model.record.ranges):
        return columns
    raise subject.refusal("has no numeric column to draw a curve along. Plot its coefficients instead")


def _canvas(subjects: Sequence[Subject], x: str) -> Canvas:
    response = subjects[0].response.label
    is_one_scale = all(each.response.label == response for each in subjects)
    what = "Scoring rate" if response == "is_goal" else words.heading(response)
    canvas = Canvas(f"{what if is_one_scale else 'Fits'} by {words.name(x)}", len(subjects), sharey=is_one_scale)
    canvas.name_panels([each.title for each in subjects])
    return canvas


def _label(panel: Axes, subject: Subject, column: str, is_chance: bool) -> None:
    response = subject.response.label
    chance = "Shots scored" if response == "is_goal" else f"Chance of {words.name(response)}"
    label(panel, words.axis(column), chance if is_chance else words.axis(response))
    if is_chance:
        as_percent(panel.yaxis)


def _predictions(subject: Subject, rows: object, options: str = "") -> str:
    return f"predict({subject.name_sql}, {rows}, name := 'footsql p'{options})"


def _draw_bins(canvas: Canvas, panel: Axes, subject: Subject, x: Floats, y: Floats, counts: Floats) -> Bins:
    bins = bins_of(x, counts)
    whiskers(panel, bins.mean(x), *bins.estimate(y, subject.model.confidence))
    rows = f"The {count_words(subject, counts)} are binned. " * (len(canvas.panels) == 1)
    canvas.note(f"{rows}A dot is a bin's observed mean, with its {subject.interval}.")
    return bins


def _draw_curve(
    canvas: Canvas, panel: Axes, subject: Subject, column: str, ends: tuple[float, float], held: Mapping[str, str]
) -> None:
    has_band = subject.model.can("intervals")
    places = literal(np.linspace(*ends, _STEPS).tolist())
    columns = {column: f"unnest({places})"} | subject.constants(held)
    grid = ", ".join(f"{sql} AS {identifier(name)}" for name, sql in columns.items())
    rows = _predictions(subject, f"(SELECT {grid})", ", interval := 'confidence'" * has_band)
    values = [identifier(column), _PREDICTED, *['"footsql p_low"', '"footsql p_high"'] * has_band]
    x, y, *band = arrays(subject.engine, values, f"{rows} ORDER BY 1")
    if np.isnan(y).all():
        raise subject.refusal(f"predicts nothing at {held_at(held)}. Give values that it has seen, with --at")
    panel.plot(x, y, color=ORANGE, linewidth=2)
    if has_band:
        panel.fill_between(x, band[0], band[1], color=ORANGE, alpha=0.2, linewidth=0)
    quantile = words.percent(subject.model.options.get("quantile", 0.5))
    line = "the fit" if subject.predicts_mean else f"the fitted {quantile} quantile"
    canvas.note(f"The line is {line}{f', and the band its {subject.interval}' * has_band}.")


def _mark_turns(canvas: Canvas, panel: Axes, subject: Subject, column: str, held: Mapping[str, str]) -> None:
    found = subject.turns(column, held)
    limits = panel.get_xlim()
    for turn in found:
        panel.axvline(turn["estimate"], color=INK, linewidth=1, linestyle="--")
        if turn["conf_low"] is not None:
            panel.axvspan(turn["conf_low"], turn["conf_high"], color=INK, alpha=0.07, linewidth=0)
            canvas.note(f"A dashed line is a turning point, and the grey strip its {subject.interval}.")
    panel.set_xlim(limits)
    if len(found) == 1:
        place = f"{found[0]['kind'].title()} at {words.amount(found[0]['estimate'], column)}"
        panel.set_title(place, loc="right", fontsize=10.5, color=INK)
        panel.set_title(words.shortened(panel.get_title("left"), 24), loc="left", fontsize=10.5, color=GREY)


def _draw_levels(canvas: Canvas, panel: Axes, subject: Subject, column: str) -> None:
    """For ordered outcomes: a line and its dots for each."""
    levels, response = subject.levels, subject.response
    values = [identifier(column), f"list_position({literal(levels)}, {label_sql(response)})"]
    values += [f"{_PREDICTED}[{literal(level)}]" for level in levels]
    x, outcome, *chances = finite(*arrays(subject.engine, values, _predictions(subject, subject.rows)))
    bins, handles = bins_of(x, np.ones(len(x))), []
    for index, chance in enumerate(chances):
        style = series(index)
        observed = bins.estimate((outcome == index + 1) * 1.0, subject.model.confidence)
        dots = whiskers(panel, bins.mean(x), *observed, style["color"], style["marker"])
        handles.append((dots, *panel.plot(bins.mean(x), bins.mean(chance), **series(index, marker=""))))
    if not canvas.figure.legends:
        canvas.legend(handles, [f"{response.label} = {level}" for level in levels])
    label(panel, words.axis(column), "Chance of each outcome")
    as_percent(panel.yaxis)
    canvas.note(f"Dots are the observed shares in bins, with {subject.interval}s.")
    canvas.note("Lines are the model's mean predictions for the same rows.")
