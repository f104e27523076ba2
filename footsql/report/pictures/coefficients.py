"""`coefficients`: each estimate with its interval or, for trees, each term's share of the gain."""

from collections.abc import Sequence
from operator import itemgetter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from footsql.report import words
from footsql.report.pictures import teams
from footsql.report.pictures.canvas import BLUE, GREY, INK, Canvas, as_percent, label, name_rows, series
from footsql.report.rows import Row
from footsql.report.subject import Subject

MOST_TERMS = 24
_SCALES = {"identity": "change in {}", "logit": "change in log-odds", "log": "change in log of mean {}"}


def coefficients(subjects: Sequence[Subject]) -> Canvas:
    """Estimates with their intervals, for one model or several."""
    if len(subjects) == 1:
        [subject] = subjects
        if subject.gain_shares:
            return _gains(subject)
        if teams.is_ratings(subject):
            return teams.ratings(subject, teams.pools(subject))
    return _forest_plot(subjects)


def _forest_plot(subjects: Sequence[Subject]) -> Canvas:
    slopes = [_slopes(subject) for subject in subjects]
    first_rows: dict[str, Row] = {}  # each term's row in the first subject that has it
    for rows in slopes:
        for row in rows:
            first_rows.setdefault(row["term"], row)
    shown = notable(list(first_rows.values()))
    terms = [row["term"] for row in shown]

    canvas = _canvas("Coefficients", terms, row_height=0.2 + 0.1 * len(subjects))
    [panel] = canvas.panels
    panel.axvline(0, color=GREY, linewidth=1)
    handles = []
    middle = (len(subjects) - 1) / 2
    for index, rows in enumerate(slopes):
        shift = (index - middle) * 0.7 / len(subjects)  # the subjects lie side by side about each term's line
        handles += _draw_estimates(panel, rows, terms, index, shift)
    label(panel, _axis_name(subjects))
    titles = [subject.title for subject in subjects]
    if len(subjects) > 1:
        canvas.legend(handles, titles)
    else:
        canvas.name_panels(titles)
        _values_beside(panel, [words.number(row["estimate"]) for row in shown])

    if any(row["conf_low"] is not None for row in first_rows.values()):
        intervals = sorted({f"{subject.interval}s" for subject in subjects})
        canvas.note(f"Lines are {words.listed(intervals)}: one that crosses zero leaves the direction open.")
    canvas.note("Each term is in its own units, so a larger estimate need not matter more.")
    if len(terms) < len(first_rows):
        canvas.note(f"Of {len(first_rows):,} terms, {len(terms)} are shown: of the levels, the highest and the lowest.")
    return canvas


def _draw_estimates(panel: Axes, rows: Sequence[Row], terms: Sequence[str], index: int, shift: float) -> list[Line2D]:
    """Draw those of `terms` that the rows have, as series `index`. Return its handle for the legend."""
    by_term = {row["term"]: row for row in rows}
    places = []
    values = []
    for place, term in enumerate(terms):
        if row := by_term.get(term):
            places.append(place + shift)
            values.append((row["estimate"], row["conf_low"], row["conf_high"]))
    estimates, lows, highs = np.array(values, float).reshape(-1, 3).T
    style = series(index, linestyle="")
    panel.hlines(places, lows, highs, color=style["color"], linewidth=1.6)
    return panel.plot(estimates, places, markersize=5, **style)


def notable(rows: Sequence[Row], most: int = MOST_TERMS) -> list[Row]:
    """All the rows if they are few. Otherwise the plain terms, and the levels with the most extreme estimates."""
    if len(rows) <= most:
        return list(rows)
    plain = [row for row in rows if not _is_level(row)]
    levels = [row for row in rows if _is_level(row) and row["estimate"] is not None]
    levels.sort(key=itemgetter("estimate"), reverse=True)
    kept_for_levels = min(len(levels), most // 2)
    plain = plain[: most - kept_for_levels]
    room = most - len(plain)
    if len(levels) <= room:
        return plain + levels
    highest = levels[: room - room // 2]
    lowest = levels[len(levels) - room // 2 :]
    return plain + highest + lowest


def _is_level(row: Row) -> bool:
    return "[" in row["term"]


def _slopes(subject: Subject) -> list[Row]:
    """The estimates without the intercept or the cut points, unless there is nothing else."""
    rows = subject.estimated
    if not rows:
        if subject.gain_shares:
            raise subject.refusal("has no coefficients to draw beside others")
        raise subject.refusal("has no coefficients")
    if subject.model.can("levels"):
        cut_points = len(subject.model.levels) - 1  # they come last
        return rows[:-cut_points] or rows
    return [row for row in rows if row["term"] != "(Intercept)"] or rows


def _axis_name(subjects: Sequence[Subject]) -> str:
    names = {_scale(subject) for subject in subjects}
    return names.pop() if len(names) == 1 else "Estimate, on each model's own scale"


def _scale(subject: Subject) -> str:
    response = subject.formula.response
    if response is None or subject.link is None:
        return "Estimate"
    scale = _SCALES[subject.link].format(words.name(response.label))
    return f"Estimate ({scale})"


def _canvas(title: str, terms: Sequence[str], row_height: float) -> Canvas:
    height = max(1.9, 0.9 + row_height * len(terms))
    canvas = Canvas(title, size=(5.2, height))
    name_rows(canvas.panels[0], terms)
    return canvas


def _values_beside(panel: Axes, values: Sequence[str]) -> None:
    transform = panel.get_yaxis_transform()  # x as a share of the panel, and y as a row
    for place, value in enumerate(values):
        panel.text(1.02, place, value, transform=transform, va="center", fontsize=9.5, color=INK)


def _gains(subject: Subject) -> Canvas:
    all_shares = subject.gain_shares
    terms = list(all_shares)[:MOST_TERMS]
    shares = [all_shares[term] for term in terms]
    canvas = _canvas("What the trees rely on", terms, row_height=0.3)
    [panel] = canvas.panels
    panel.barh(range(len(shares)), shares, height=0.6, color=BLUE)
    _values_beside(panel, [words.percent(share, 2) for share in shares])
    label(panel, "Share of the gain in fit")
    as_percent(panel.xaxis)
    canvas.name_panels([subject.title])
    canvas.note("Trees have no coefficients. A share says how much a term is used, and not in which direction.")
    if len(shares) < len(all_shares):
        canvas.note(f"These are the largest {len(shares)} of {len(all_shares):,}.")
    return canvas
