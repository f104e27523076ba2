"""`calibration` and `roc`."""

from collections.abc import Sequence

import numpy as np

from footsql.report import words
from footsql.report.pictures.canvas import GREY, Canvas, as_percent, label, panel_for_each, series
from footsql.report.pictures.curves import require_mean
from footsql.report.pictures.points import whiskers
from footsql.report.rows import arrays
from footsql.report.subject import Subject
from footsql.report.trials import binned_sentence
from footsql.stats.arrays import Floats

_ROC_STEPS = 2000


def calibration(subjects: Sequence[Subject]) -> Canvas:
    """What happened against what was predicted, in equally full bins."""
    canvas = panel_for_each("Predicted against observed", subjects)
    for subject, panel in zip(subjects, canvas.panels):
        require_mean(subject)
        columns = ["n", "predicted", "observed", "conf_low", "conf_high"]
        bins = f"calibration({subject.name_sql}, {subject.rows})"
        counts, predicted, observed, low, high = arrays(subject.engine, columns, bins)
        whiskers(panel, predicted, observed, low, high)
        start = predicted[0]
        panel.axline((start, start), slope=1, color=GREY, linewidth=1, linestyle="--")
        if subject.model.link == "logit":
            label(panel, "Predicted chance", "Observed share")
            as_percent(panel.xaxis, panel.yaxis)
        else:
            response = words.name(subject.response.label)
            label(panel, f"Predicted {response}", f"Observed {response}")
        if len(subjects) == 1:
            canvas.note(binned_sentence(subject, counts))
        canvas.note(f"A dot is a bin, with its {subject.interval}.")
    canvas.note("A well-calibrated model follows the dashed line.")
    canvas.note(_which_rows(subjects))
    return canvas


def roc(subjects: Sequence[Subject]) -> Canvas:
    """How well predictions separate the yeses from the noes."""
    canvas = Canvas("ROC curve", size=(5.2, 3.7))
    [panel] = canvas.panels
    panel.plot([0, 1], [0, 1], color=GREY, linewidth=1, linestyle=":")
    lines = []
    names = []
    for index, subject in enumerate(subjects):
        columns = ["false_positive_rate", "true_positive_rate"]
        curve = f"roc({subject.name_sql}, {subject.rows})"
        false_rate, true_rate = arrays(subject.engine, columns, curve)
        auc = np.trapezoid(true_rate, false_rate)
        title = words.shortened(subject.title, 32)
        names.append(f"{title} (AUC {auc:.3f})")
        if len(false_rate) > 20 * _ROC_STEPS:
            false_rate, true_rate = _thinned(false_rate, true_rate)
            canvas.note(f"A curve is drawn through {_ROC_STEPS:,} of its points, and its AUC is from them all.")
        lines += panel.plot(false_rate, true_rate, linewidth=2, **series(index, marker=""))
    label(panel, "False positives, of all noes", "True positives, of all yeses")
    as_percent(panel.xaxis, panel.yaxis)
    canvas.legend(lines, names)
    canvas.note("The higher the curve, the better. Guessing gives the diagonal, and an AUC of 0.5.")
    canvas.note(_which_rows(subjects))
    return canvas


def _thinned(false_rate: Floats, true_rate: Floats) -> tuple[Floats, Floats]:
    """Keep points that are evenly spaced along the curve, on which the rates' sum rises from 0 to 2."""
    places = np.linspace(0, 2, _ROC_STEPS)
    kept = np.searchsorted(false_rate + true_rate, places)
    kept = kept.clip(max=len(false_rate) - 1)
    return false_rate[kept], true_rate[kept]


def _which_rows(subjects: Sequence[Subject]) -> str | None:
    return None if subjects[0].source else "These are training rows, which flatter a model."
