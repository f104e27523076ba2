"""`coefficients`: each estimate with its interval or, for trees, each term's share of the gain."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from footsql.report import words
from footsql.report.pictures import teams
from footsql.report.pictures.canvas import BLUE, GREY, INK, Canvas, as_percent, label, name_rows, series
from footsql.report.subject import Subject

MOST_TERMS = 24
_SCALES = {"identity": "change in {}", "logit": "change in log-odds", "log": "change in log of mean {}"}


def coefficients(subjects: Sequence[Subject]) -> Canvas:
    """Estimates with their intervals, for one model or several."""
    if len(subjects) == 1 and gain_shares(subjects[0]):
        return _gains(subjects[0])
    if len(subjects) == 1 and teams.is_ratings(subjects[0]):
        return teams.ratings(subjects[0], teams.pools(subjects[0]))
    estimates = [{row["term"]: row for row in _slopes(subject)} for subject in subjects]
    everything = {term: row for each in reversed(estimates) for term, row in each.items()}
    ordered = [everything[term] for term in dict.fromkeys(term for each in estimates for term in each)]
    terms = [row["term"] for row in notable(ordered)]
    canvas = _canvas("Coefficients", terms, 0.2 + 0.1 * len(subjects))
    panel, handles = canvas.panels[0], []
    panel.axvline(0, color=GREY, linewidth=1)
    for index, found in enumerate(estimates):
        shift = (index - (len(subjects) - 1) / 2) * 0.7 / len(subjects)
        places = [place + shift for place, term in enumerate(terms) if term in found]
        rows = [
            [found[term][part] for part in ("estimate", "conf_low", "conf_high")] for term in terms if term in found
        ]
        estimate, low, high = np.array(rows, float).reshape(-1, 3).T
        style = series(index, linestyle="")
        panel.hlines(places, low, high, color=style["color"], linewidth=1.6)
        handles += panel.plot(estimate, places, markersize=5, **style)
    scales = {_scale(subject) for subject in subjects}
    label(panel, scales.pop() if len(scales) == 1 else "Estimate, on each model's own scale")
    if len(subjects) > 1:
        canvas.legend(handles, [each.title for each in subjects])
    else:
        canvas.name_panels([subjects[0].title])
        _values_beside(panel, [words.number(everything[term]["estimate"]) for term in terms])
    if any(row["conf_low"] is not None for row in ordered):
        intervals = words.listed(sorted({f"{each.interval}s" for each in subjects}))
        canvas.note(f"Lines are {intervals}: one that crosses zero leaves the direction open.")
    canvas.note("Each term is in its own units, so a larger estimate need not matter more.")
    if len(terms) < len(ordered):
        canvas.note(f"Of {len(ordered):,} terms, {len(terms)} are shown: of the levels, the highest and the lowest.")
    return canvas


def notable(rows: Sequence[dict[str, Any]], most: int = MOST_TERMS) -> list[dict[str, Any]]:
    """All the rows if they are few. Otherwise the plain terms, and the levels with the most extreme estimates."""
    if len(rows) <= most:
        return list(rows)
    levels = [row for row in rows if "[" in row["term"] and row["estimate"] is not None]
    levels.sort(key=lambda row: -row["estimate"])
    plain = [row for row in rows if "[" not in row["term"]][: most - min(len(levels), most // 2)]
    room = most - len(plain)
    return plain + (levels if len(levels) <= room else levels[: room - room // 2] + levels[len(levels) - room // 2 :])


def gain_shares(subject: Subject) -> dict[str, float]:
    """What each term adds to a model of trees, the largest first."""
    prefix = "gain_share["
    shares = {name[len(prefix) : -1]: value for name, value in subject.metrics.items() if name.startswith(prefix)}
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


def _slopes(subject: Subject) -> list[dict[str, Any]]:
    rows = [row for row in subject.coefficients if row["estimate"] is not None]
    if not rows:
        raise subject.refusal(
            "has no coefficients to draw beside others" if gain_shares(subject) else "has no coefficients"
        )
    if subject.levels:  # the last are the cut points
        return rows[: 1 - len(subject.levels)] or rows
    return [row for row in rows if row["term"] != "(Intercept)"] or rows


def _scale(subject: Subject) -> str:
    response, link = subject.model.design.spec.formula.response, "logit" if subject.levels else subject.model.link
    return f"Estimate ({_SCALES[link].format(words.name(response.label))})" if response and link else "Estimate"


def _canvas(title: str, terms: Sequence[str], row_height: float) -> Canvas:
    canvas = Canvas(title, size=(5.2, max(1.9, 0.9 + row_height * len(terms))))
    name_rows(canvas.panels[0], terms)
    return canvas


def _values_beside(panel: Axes, values: Sequence[str]) -> None:
    for place, value in enumerate(values):
        panel.text(1.02, place, value, transform=panel.get_yaxis_transform(), va="center", fontsize=9.5, color=INK)


def _gains(subject: Subject) -> Canvas:
    everything = gain_shares(subject)
    shares = dict(list(everything.items())[:MOST_TERMS])
    canvas = _canvas("What the trees rely on", list(shares), 0.3)
    panel = canvas.panels[0]
    panel.barh(range(len(shares)), list(shares.values()), height=0.6, color=BLUE)
    _values_beside(panel, [words.percent(share, 2) for share in shares.values()])
    label(panel, "Share of the gain in fit")
    as_percent(panel.xaxis)
    canvas.name_panels([subject.title])
    canvas.note("Trees have no coefficients. A share says how much a term is used, and not in which direction.")
    if len(shares) < len(everything):
        canvas.note(f"These are the largest {len(shares)} of {len(everything):,}.")
    return canvas
