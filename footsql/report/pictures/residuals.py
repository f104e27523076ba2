"""`residuals` and `qq`."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from footsql.report import words
from footsql.report.pictures.canvas import BLUE, GREY, ORANGE, Canvas, as_percent, label
from footsql.report.pictures.points import bins_of, scatter, whiskers
from footsql.report.rows import arrays, finite
from footsql.report.subject import Subject
from footsql.report.trials import trials_of
from footsql.stats.arrays import Floats
from footsql.stats.bins import is_yes_or_no, one_by_one

_MOST_QUANTILES = 2000


def residuals(subjects: Sequence[Subject]) -> Canvas:
    """Residuals against fitted values, where a bend or a funnel shows what the model misses."""
    found = list(_read(subjects, "fitted", by_trial=True))
    canvas = _canvas("Residuals by fitted value", subjects, [kind for *_, kind in found])
    for subject, panel, (fitted, errors, counts, kind) in zip(subjects, canvas.panels, found):
        bins = bins_of(fitted, counts)
        centres = bins.mean(fitted)
        panel.axhline(0, color=GREY, linewidth=1)
        if kind == "chance":  # one by one they would only draw two curves, of the yeses and of the noes
            whiskers(panel, centres, *bins.estimate(errors, subject.model.confidence))
            label(panel, "Fitted chance", "Observed less fitted")
            as_percent(panel.xaxis, panel.yaxis)
            canvas.note(f"For a yes-or-no response each dot is the mean of a bin, with its {subject.interval}.")
            continue
        scatter(canvas, panel, fitted, errors)
        if subject.model.link == "identity" and subject.predicts_mean:
            mean, deviation = bins.mean(errors), bins.deviation(errors)
            panel.plot(centres, mean, color=ORANGE, linewidth=2)
            panel.plot(
                centres, np.column_stack([mean - deviation, mean + deviation]), "--", color=ORANGE, linewidth=1.2
            )
            canvas.note("Lines are the mean in bins, and one standard deviation either side: all should be level.")
        label(panel, f"Fitted {words.name(subject.response.label)}", kind)
    return canvas


def qq(subjects: Sequence[Subject]) -> Canvas:
    """Residuals against the normal distribution's quantiles."""
    found = list(_read(subjects, "normal_quantile"))
    canvas = _canvas("Residuals against a normal distribution", subjects, [kind for *_, kind in found])
    for subject, panel, (expected, errors, _, kind) in zip(subjects, canvas.panels, found):
        if kind == "chance":
            raise subject.refusal("has a yes-or-no response, whose residuals are never normal. Plot its calibration")
        expected, errors = np.sort(expected), np.sort(errors)
        quartiles = np.quantile([expected, errors], [0.25, 0.75], axis=1)
        if len(errors) > _MOST_QUANTILES:  # spaced evenly along the axis, which keeps every point of the tails
            kept = np.unique(np.searchsorted(expected, np.linspace(expected[0], expected[-1], _MOST_QUANTILES)))
            canvas.note(f"Of {len(errors):,} residuals, {len(kept):,} are drawn, with both extremes.")
            expected, errors = expected[kept], errors[kept]
        panel.scatter(expected, errors, s=14, color=BLUE, alpha=0.55, linewidths=0)
        if len(errors) > 1:
            panel.axline(*map(tuple, quartiles), color=ORANGE, linewidth=1.5)
        label(panel, "Normal quantile", kind)
    canvas.note("Normal residuals would follow the line, which passes through the quartiles.")
    return canvas


def _canvas(title: str, subjects: Sequence[Subject], kinds: list[str]) -> Canvas:
    canvas = Canvas(title, len(subjects), sharey=set(kinds) == {"Standardised residual"})
    canvas.name_panels([each.title for each in subjects])
    return canvas


def _read(
    subjects: Sequence[Subject], against: str, by_trial: bool = False
) -> Iterator[tuple[Floats, Floats, Floats, str]]:
    """For each subject: that column of `residuals()`, its type's best residuals, their counts and their kind."""
    for _, members in groupby(subjects, lambda each: id(each.model)):  # a model's groups share one pass
        groups = list(members)
        first = groups[0]
        place = " ".join(f"WHEN {each.in_group} THEN {index}" for index, each in enumerate(groups))
        trials = trials_of(first) if by_trial else None
        values = [f"CASE {place} END", against, "residual", "std_residual", first.response.value()]
        values.append(trials.value() if trials else "1")
        columns = arrays(first.engine, values, f"residuals({first.name_sql})")
        for index, subject in enumerate(groups):
            x, raw, standardised, y, counts = (column[columns[0] == index] for column in columns[1:])
            if trials:
                fitted = y - raw
                origins, y, counts = one_by_one(y, counts)
                x, raw = x[origins], y - fitted[origins]
            if subject.model.link == "logit" and is_yes_or_no(y):
                kind, errors = "chance", raw
            elif np.isfinite(standardised).any():
                kind, errors = "Standardised residual", standardised
            else:
                kind, errors = f"Residual, in {words.name(subject.response.label)}", raw
            x, errors, counts = finite(x, errors, counts)
            if not len(x):
                raise subject.refusal("has no residuals to draw, as it fits its rows exactly")
            yield x, errors, counts, kind
