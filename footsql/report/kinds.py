"""The kinds of picture that `plot` and the report can draw.

A picture of models is a function in `pictures/` with a line in `MODEL_KINDS`. It takes a list of `Subject`, its
keyword parameters are its options, and it returns a `Canvas`.
"""

import inspect
from collections.abc import Callable, Sequence
from typing import NamedTuple

from footsql.report.pictures import coefficients, curves, pitch, residuals, scoring
from footsql.report.pictures.canvas import Canvas
from footsql.report.subject import Subject

OTHER_ROWS = ("source", "where")


class ModelKind(NamedTuple):
    function: Callable[..., Canvas]
    row_options: tuple[str, ...] = ()  # the options that choose rows other than the training rows

    @property
    def own_options(self) -> list[str]:
        _subjects, *keywords = inspect.signature(self.function).parameters
        return keywords


MODEL_KINDS = {
    "fit": ModelKind(curves.fit, OTHER_ROWS),
    "residuals": ModelKind(residuals.residuals),
    "qq": ModelKind(residuals.qq),
    "coefficients": ModelKind(coefficients.coefficients),
    "binned": ModelKind(curves.binned, OTHER_ROWS),
    "calibration": ModelKind(scoring.calibration, OTHER_ROWS),
    "roc": ModelKind(scoring.roc, OTHER_ROWS),
    "pitch": ModelKind(pitch.pitch, ("source",)),
}
# `pairs` and `shots` draw rows, and need no model.
KINDS = ("pairs", *MODEL_KINDS, "shots")


def draw(kind: str, subjects: Sequence[Subject], **options: object) -> Canvas:
    """Draw a picture of models, which is marked if any of them rests on simulated data."""
    canvas = MODEL_KINDS[kind].function(subjects, **options)
    labels = (subject.simulated for subject in subjects)
    canvas.simulated = next(filter(None, labels), None)
    return canvas
