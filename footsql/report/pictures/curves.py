"""`fit` and `binned`: the response against one column, with what the model makes of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from footsql.models.design.levels import label_sql
from footsql.report import words
from footsql.report.pictures.canvas import GREY, INK, ORANGE, Canvas, Handle, as_percent, label, panel_for_each, series
from footsql.report.pictures.points import bins_of, require_rows, scatter, whiskers
from footsql.report.rows import aggregates, arrays, finite, lower_case_types, spelled
from footsql.report.subject import PREDICTED, Subject
from footsql.report.trials import binned_sentence, observations
from footsql.sql.quoting import identifier, literal
from footsql.stats.arrays import Floats
from footsql.stats.bins import Bins, is_yes_or_no

_STEPS = 200


def fit(subjects: Sequence[Subject], *, x: str | None = None, at: Mapping[str, object] | None = None) -> Canvas:
    """The rows, the fitted curve and its band, with the other columns held still."""
    if subjects[0].model.can("levels"):
        return binned(subjects, x=x)
    x = x or _main_column(subjects[0])
    canvas = _canvas(subjects, x)
    for subject, panel in zip(subjects, canvas.panels):
        column = spelled(x, _numeric_columns(subject), f"the numeric columns of '{subject.model.label}'")
        is_about_penalties = "is_penalty" in (name.lower() for name in [column, *(at or {})])
        shown = subject if is_about_penalties else _without_penalties(canvas, subject)
        _draw_fit(canvas, panel, shown, column, at)
    return canvas


def binned(subjects: Sequence[Subject], *, x: str | None = None) -> Canvas:
    """The observed mean in bins of one column, beside the model's prediction for the same rows."""
    x = x or _main_column(subjects[0])
    canvas = _canvas(subjects, x)
    for subject, panel in zip(subjects, canvas.panels):
        require_mean(subject)
        columns = list(subject.engine.column_types(subject.rows))
        column = spelled(x, columns, "the columns of the rows")
        shown = subject if column.lower() == "is_penalty" else _without_penalties(canvas, subject)
        if subject.model.can("levels"):
            _draw_binned_levels(canvas, panel, shown, column)
        else:
            _draw_binned_means(canvas, panel, shown, column)
    return canvas


def _without_penalties(canvas: Canvas, subject: Subject) -> Subject:
    """Penalties share one spot, and would make a spike in its bin. They stay if there is nothing else."""
    if "is_penalty" not in lower_case_types(subject.engine, subject.rows):
        return subject
    is_other_shot = "TRY_CAST(is_penalty AS BOOLEAN) IS NOT TRUE"
    [kinds] = aggregates(subject.engine, [f"count(DISTINCT {is_other_shot})"], subject.rows)
    if kinds < 2:
        return subject
    canvas.note("Penalties are left out.")
    where = f"({subject.where}\n) AND {is_other_shot}" if subject.where else is_other_shot
    return replace(subject, where=where)


def require_mean(subject: Subject) -> None:
    if subject.predicts_quantile:
        raise subject.refusal("predicts a quantile, which observed means cannot check. Plot its fit instead")


def _main_column(subject: Subject) -> str:
    """The numeric column with most to show: one with a curve of its own, and then the clearest effect."""
    statistics = {row["term"]: abs(row["statistic"] or 0) for row in subject.coefficients}
    gain_shares = subject.gain_shares

    def interest(column: str) -> tuple[int, float]:
        readers = [variable for variable in subject.formula.variables if column in variable.columns]
        flexibility = sum(variable.options.get("size", 1) for variable in readers)
        strength = statistics.get(column, 0) + gain_shares.get(column, 0)
        return flexibility, strength

    return max(_numeric_columns(subject), key=interest)


def _numeric_columns(subject: Subject) -> list[str]:
    columns = list(subject.model.record.ranges)
    if not columns:
        raise subject.refusal("has no numeric column to draw a curve along. Plot its coefficients instead")
    return columns


def _canvas(subjects: Sequence[Subject], x: str) -> Canvas:
    response = subjects[0].response.label
    is_one_scale = all(subject.response.label == response for subject in subjects)
    if not is_one_scale:
        heading = "Fits"
    elif response == "is_goal":
        heading = "Scoring rate"
    else:
        heading = words.heading(response)
    return panel_for_each(f"{heading} by {words.name(x)}", subjects, sharey=is_one_scale)


def _label_axes(panel: Axes, subject: Subject, column: str, is_chance: bool) -> None:
    response = subject.response.label
    if is_chance:
        chance = "Shots scored" if response == "is_goal" else f"Chance of {words.name(response)}"
        label(panel, words.axis(column), chance)
        as_percent(panel.yaxis)
    else:
        label(panel, words.axis(column), words.axis(response))


def _draw_fit(canvas: Canvas, panel: Axes, subject: Subject, column: str, at: Mapping[str, object] | None) -> None:
    observed, counts, x = observations(subject, [identifier(column)], subject.rows)
    require_rows(x)
    is_chance = is_yes_or_no(observed)
    if is_chance:
        _draw_bins(canvas, panel, subject, x, observed, counts)
    else:
        scatter(canvas, panel, x, observed)
    held = _held_values(subject, column, at)
    _draw_curve(canvas, panel, subject, column, (x.min(), x.max()), held)
    _mark_turning_points(canvas, panel, subject, column, held)
    _label_axes(panel, subject, column, is_chance)

    worth_noting = dict(held)
    for variable in subject.model.design.spec.groups:  # the panel's title already gives these
        for name in variable.columns:
            worth_noting.pop(name, None)
    if worth_noting:
        canvas.note(f"Held still for {subject.title}: {words.held_at(worth_noting)}.")


def _held_values(subject: Subject, column: str, at: Mapping[str, object] | None) -> dict[str, str]:
    """A value for each column but this one: the user's, or else a typical one."""
    given = subject.given(at)
    given.pop(column, None)
    others = [other for other in subject.columns if other != column and other not in given]
    if not subject.names_a_level(given):
        others = [other for other in others if other not in subject.random_columns]
    return subject.typical(others) | given


def _draw_binned_means(canvas: Canvas, panel: Axes, subject: Subject, column: str) -> None:
    rows = subject.predictions(subject.rows)
    observed, counts, x, predicted = observations(subject, [identifier(column), PREDICTED], rows)
    bins = _draw_bins(canvas, panel, subject, x, observed, counts)
    centres = bins.mean(x)
    if subject.columns == [column]:
        overhang = (centres[-1] - centres[0]) / 10
        start = max(x.min(), centres[0] - overhang)
        end = min(x.max(), centres[-1] + overhang)
        _draw_curve(canvas, panel, subject, column, (start, end), held={})
    else:  # columns move together, as angle does with distance, so a curve that held the others would miss the dots
        panel.plot(centres, bins.mean(predicted), color=ORANGE, linewidth=2)
        canvas.note("The line is the model's mean prediction for the same rows.")
    _label_axes(panel, subject, column, is_yes_or_no(observed))


def _draw_bins(canvas: Canvas, panel: Axes, subject: Subject, x: Floats, y: Floats, counts: Floats) -> Bins:
    bins = bins_of(x, counts)
    mean, low, high = bins.estimate(y, subject.model.confidence)
    whiskers(panel, bins.mean(x), mean, low, high)
    if len(canvas.panels) == 1:
        canvas.note(binned_sentence(subject, counts))
    canvas.note(f"A dot is a bin's observed mean, with its {subject.interval}.")
    return bins


def _draw_curve(
    canvas: Canvas, panel: Axes, subject: Subject, column: str, ends: tuple[float, float], held: Mapping[str, str]
) -> None:
    is_of_a_level = subject.names_a_level(held)
    has_band = subject.model.can("intervals") and not is_of_a_level
    rows = subject.predictions(_grid(subject, column, ends, held), with_interval=has_band, random=is_of_a_level)
    values = [identifier(column), PREDICTED]
    if has_band:
        values += ['"footsql p_low"', '"footsql p_high"']
    x, predicted, *band = arrays(subject.engine, values, f"{rows} ORDER BY 1")
    if np.isnan(predicted).all():
        raise subject.refusal(f"predicts nothing at {words.held_at(held)}. Give values that it has seen, with --at")
    panel.plot(x, predicted, color=ORANGE, linewidth=2)
    line = f"the fitted {subject.quantile}" if subject.predicts_quantile else "the fit"
    if subject.formula.random and not is_of_a_level:
        line += f" for an average {words.listed([words.name(term.label) for term in subject.formula.random])}"
    if has_band:
        low, high = band
        panel.fill_between(x, low, high, color=ORANGE, alpha=0.2, linewidth=0)
        canvas.note(f"The line is {line}, and the band its {subject.interval}.")
    else:
        canvas.note(f"The line is {line}.")


def _grid(subject: Subject, column: str, ends: tuple[float, float], held: Mapping[str, str]) -> str:
    """SQL for rows in which `column` runs evenly between its `ends`, and the others are held."""
    places = np.linspace(*ends, _STEPS).tolist()
    values = {column: f"unnest({literal(places)})"} | subject.constants(held)
    columns = [f"{sql} AS {identifier(name)}" for name, sql in values.items()]
    return f"(SELECT {', '.join(columns)})"


def _mark_turning_points(canvas: Canvas, panel: Axes, subject: Subject, column: str, held: Mapping[str, str]) -> None:
    turns = subject.turning_points(column, held)
    limits = panel.get_xlim()
    for turn in turns:
        panel.axvline(turn["estimate"], color=INK, linewidth=1, linestyle="--")
        if turn["conf_low"] is not None:
            panel.axvspan(turn["conf_low"], turn["conf_high"], color=INK, alpha=0.07, linewidth=0)
            canvas.note(f"A dashed line is a turning point, and the grey strip its {subject.interval}.")
    panel.set_xlim(limits)  # a wide interval must not stretch the axis
    if len(turns) == 1:
        [turn] = turns
        place = words.amount(turn["estimate"], column)
        panel.set_title(f"{turn['kind'].title()} at {place}", loc="right", fontsize=10.5, color=INK)
        shorter_name = words.shortened(panel.get_title("left"), 24)
        panel.set_title(shorter_name, loc="left", fontsize=10.5, color=GREY)


def _draw_binned_levels(canvas: Canvas, panel: Axes, subject: Subject, column: str) -> None:
    """For ordered outcomes: a line and its dots for each."""
    levels = subject.model.levels
    response = subject.response
    position_sql = f"list_position({literal(levels)}, {label_sql(response)})"  # it counts from 1
    chances_sql = [f"{PREDICTED}[{literal(level)}]" for level in levels]
    rows = subject.predictions(subject.rows)
    columns = arrays(subject.engine, [identifier(column), position_sql, *chances_sql], rows)
    x, position, *chances = finite(*columns)
    bins = bins_of(x, np.ones(len(x)))
    centres = bins.mean(x)
    handles: list[Handle] = []
    for index, chance in enumerate(chances):
        style = series(index)
        happened = (position == index + 1).astype(float)
        share, low, high = bins.estimate(happened, subject.model.confidence)
        dots = whiskers(panel, centres, share, low, high, style["color"], style["marker"])
        [line] = panel.plot(centres, bins.mean(chance), **series(index, marker=""))
        handles.append((dots, line))
    if not canvas.figure.legends:
        canvas.legend(handles, [f"{response.label} = {level}" for level in levels])
    label(panel, words.axis(column), "Chance of each outcome")
    as_percent(panel.yaxis)
    canvas.note(f"Dots are the observed shares in bins, with {subject.interval}s.")
    canvas.note("Lines are the model's mean predictions for the same rows.")
