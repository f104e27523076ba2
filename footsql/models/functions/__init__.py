"""The built-in table functions, one to a file. Importing this registers them."""

from footsql.models.functions import (
    calibration,
    compare_models,
    contributions,
    cross_validate,
    effects,
    evaluate,
    predict,
    residual_tests,
    residuals,
    roc,
    turning_point,
)

__all__ = [
    "calibration",
    "compare_models",
    "contributions",
    "cross_validate",
    "effects",
    "evaluate",
    "predict",
    "residual_tests",
    "residuals",
    "roc",
    "turning_point",
]
