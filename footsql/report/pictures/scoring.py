"""`calibration` and `roc`."""

from collections.abc import Sequence

import numpy as np

from footsql.report import words
from footsql.report.pictures.canvas import GREY, Canvas, as_percent, label, series
from footsql.report.pictures.curves import require_mean
from footsql.report.pictures.points import whiskers
from footsql.report.rows import arrays
from footsql.report.subject import Subject
from footsql.report.trials import count_words

_ROC_STEPS = 2000


def calibration(subjects: Sequence[Subject]) -> Canvas:
    """What happened against what was predicted, in equally full bins."""
    canvas = Canvas("Predicted against observed", len(subjects))
    canvas.name_panels([each.title for each in subjects])
    for subject, panel in zip(subjects, canvas.panels):
        require_mean(subject)
        values = ["n", "predicted", "observed", "conf_low", "conf_high"]
        n, x, y, low, high = arrays(subject.engine, values, f"calibration({subject.name_sql}, {subject.rows})")
        whiskers(panel, x, y, low, high)
        panel.axline((x[0], x[0]), slope=1, color=GREY, linewidth=1, linestyle="--")
        if subject.model.link == "logit":
            label(panel, "Predicted chance", "Observed share")
            as_percent(panel.xaxis, panel.yaxis)
        else:
            response = words.name(subject.response.label)
            label(panel, f"Predicted {response}", f"Observed {response}")
        rows = f"The {count_words(subject, n)} are binned. " * (len(subjects) == 1)
        canvas.note(f"{rows}A dot is a bin, with its {subject.interval}.")
    canvas.note("A well-calibrated model follows the dashed line.")
    canvas.note(_which_rows(subjects))
    return canvas


def roc(subjects: Sequence[Subject]) -> Canvas:
    """How well predictions separate the yeses from the noes."""
    canvas = Canvas("ROC curve", size=(5.2, 3.7))
    panel, lines, names = canvas.panels[0], [], []
    panel.plot([0, 1], [0, 1], color=GREY, linewidth=1, linestyle=":")
    for index, subject in enumerate(subjects):
        rates = ["false_positive_rate", "true_positive_rate"]
        false, true = arrays(subject.engine, rates, f"roc({subject.name_sql}, {subject.rows})")
        names.append(f"{words.shortened(subject.title, 32)} (AUC {np.trapezoid(true, false):.3f})")
        if len(false) > 20 * _ROC_STEPS:
            kept = np.searchsorted(false + true, np.linspace(0, 2, _ROC_STEPS)).clip(max=len(false) - 1)
            false, true = false[kept], true[kept]
            canvas.note(f"A curve is drawn through {_ROC_STEPS:,} of its points, and its AUC is from them all.")
        lines += panel.plot(false, true, linewidth=2, **series(index, marker=""))
    label(panel, "False positives, of all noes", "True positives, of all yeses")
    as_percent(panel.xaxis, panel.yaxis)
    canvas.legend(lines, names)
    canvas.note("The higher the curve, the better. Guessing gives the diagonal, and an AUC of 0.5.")
    canvas.note(_which_rows(subjects))
    return canvas


def _which_rows(subjects: Sequence[Subject]) -> str | None:
    return None if subjects[0].source else "These are training rows, which flatter a model."
