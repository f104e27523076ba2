"""`residuals` and `qq`."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from footsql.report import words
from footsql.report.pictures.canvas import BLUE, GREY, ORANGE, Canvas, as_percent, label, panel_for_each
from footsql.report.pictures.points import bins_of, scatter, whiskers
from footsql.report.rows import arrays, finite
from footsql.report.subject import Subject
from footsql.report.trials import trials_of
from footsql.stats.arrays import Floats
from footsql.stats.bins import is_yes_or_no, one_by_one

_MOST_QUANTILES = 2000
_OF_CHANCES = "Observed less fitted"
_STANDARDISED = "Standardised residual"


class _Residuals(NamedTuple):
    """One subject's residuals. The arrays have an entry for each row."""

    x: Floats  # what they are drawn against
    values: Floats
    counts: Floats  # the trials that each stands for
    name: str  # their kind, as the axis names it


def residuals(subjects: Sequence[Subject]) -> Canvas:
    """Residuals against fitted values, where a bend or a funnel shows what the model misses."""
    all_residuals = _read(subjects, "fitted", by_trial=True)
    canvas = _canvas("Residuals by fitted value", subjects, all_residuals)
    for subject, panel, found in zip(subjects, canvas.panels, all_residuals):
        panel.axhline(0, color=GREY, linewidth=1)
        if found.name == _OF_CHANCES:
            _draw_binned(canvas, panel, subject, found)
            continue
        scatter(canvas, panel, found.x, found.values)
        if subject.model.link == "identity" and not subject.predicts_quantile:
            _draw_mean_and_spread(canvas, panel, found)
        label(panel, f"Fitted {words.name(subject.response.label)}", found.name)
    return canvas


def _draw_binned(canvas: Canvas, panel: Axes, subject: Subject, found: _Residuals) -> None:
    """One by one, the residuals of chances would only draw two curves: of the yeses and of the noes."""
    bins = bins_of(found.x, found.counts)
    mean, low, high = bins.estimate(found.values, subject.model.confidence)
    whiskers(panel, bins.mean(found.x), mean, low, high)
    label(panel, "Fitted chance", found.name)
    as_percent(panel.xaxis, panel.yaxis)
    canvas.note(f"For a yes-or-no response each dot is the mean of a bin, with its {subject.interval}.")


def _draw_mean_and_spread(canvas: Canvas, panel: Axes, found: _Residuals) -> None:
    bins = bins_of(found.x, found.counts)
    centres = bins.mean(found.x)
    mean = bins.mean(found.values)
    deviation = bins.deviation(found.values)
    panel.plot(centres, mean, color=ORANGE, linewidth=2)
    for edge in (mean - deviation, mean + deviation):
        panel.plot(centres, edge, "--", color=ORANGE, linewidth=1.2)
    canvas.note("Lines are the mean in bins, and one standard deviation either side: all should be level.")


def qq(subjects: Sequence[Subject]) -> Canvas:
    """Residuals against the normal distribution's quantiles, as R's `qqnorm` and `qqline` draw them."""
    all_residuals = _read(subjects, "normal_quantile")
    canvas = _canvas("Residuals against a normal distribution", subjects, all_residuals)
    for subject, panel, found in zip(subjects, canvas.panels, all_residuals):
        if found.name == _OF_CHANCES:
            raise subject.refusal("has a yes-or-no response, whose residuals are never normal. Plot its calibration")
        _draw_quantiles(canvas, panel, np.sort(found.x), np.sort(found.values))
        label(panel, "Normal quantile", found.name)
    canvas.note("Normal residuals would follow the line, which passes through the quartiles.")
    return canvas


def _draw_quantiles(canvas: Canvas, panel: Axes, expected: Floats, observed: Floats) -> None:
    lower_quartiles, upper_quartiles = np.quantile([expected, observed], [0.25, 0.75], axis=1)
    if len(observed) > _MOST_QUANTILES:
        # Spacing the points evenly along the axis keeps every one in the tails.
        places = np.linspace(expected[0], expected[-1], _MOST_QUANTILES)
        kept = np.unique(np.searchsorted(expected, places))
        canvas.note(f"Of {len(observed):,} residuals, {len(kept):,} are drawn, with both extremes.")
        expected = expected[kept]
        observed = observed[kept]
    panel.scatter(expected, observed, s=14, color=BLUE, alpha=0.55, linewidths=0)
    if len(observed) > 1:
        panel.axline(tuple(lower_quartiles), tuple(upper_quartiles), color=ORANGE, linewidth=1.5)


def _canvas(title: str, subjects: Sequence[Subject], all_residuals: Sequence[_Residuals]) -> Canvas:
    is_one_scale = all(found.name == _STANDARDISED for found in all_residuals)
    return panel_for_each(title, subjects, sharey=is_one_scale)


def _read(subjects: Sequence[Subject], against: str, by_trial: bool = False) -> list[_Residuals]:
    """Each subject's residuals, with the column `against` of `residuals()`. A model's groups share one pass."""
    found: list[_Residuals] = []
    for _, groups in groupby(subjects, lambda subject: id(subject.model)):
        found += _read_model(list(groups), against, by_trial)
    return found


def _read_model(groups: Sequence[Subject], against: str, by_trial: bool) -> Iterator[_Residuals]:
    first = groups[0]
    trials = trials_of(first) if by_trial else None
    trials_sql = trials.value() if trials else "1"
    values = [_group_index(groups), against, "residual", "std_residual", first.response.value(), trials_sql]
    rows = f"residuals({first.name_sql})"
    group_of_row, *columns = arrays(first.engine, values, rows)
    for index, subject in enumerate(groups):
        is_member = group_of_row == index
        x, raw, standardised, observed, counts = (column[is_member] for column in columns)
        if trials:
            fitted = observed - raw
            origins, observed, counts = one_by_one(observed, counts)
            x = x[origins]
            raw = observed - fitted[origins]
        name, chosen = _most_telling(subject, observed, raw, standardised)
        x, chosen, counts = finite(x, chosen, counts)
        if not len(x):
            raise subject.refusal("has no residuals to draw, as it fits its rows exactly")
        yield _Residuals(x, chosen, counts, name)


def _group_index(groups: Sequence[Subject]) -> str:
    """SQL for the place of a row's group among these."""
    cases = [f"WHEN {subject.in_group} THEN {index}" for index, subject in enumerate(groups)]
    return f"CASE {' '.join(cases)} END"


def _most_telling(subject: Subject, observed: Floats, raw: Floats, standardised: Floats) -> tuple[str, Floats]:
    """The kind of residual to draw, and its values."""
    if subject.model.link == "logit" and is_yes_or_no(observed):
        return _OF_CHANCES, raw
    if np.isfinite(standardised).any():
        return _STANDARDISED, standardised
    return f"Residual, in {words.name(subject.response.label)}", raw
