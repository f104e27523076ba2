"""The built-in table functions. Importing this registers them."""

from footsql.models.functions import comparing, effects, evaluating, predicting, residuals, turning_points

__all__ = ["comparing", "effects", "evaluating", "predicting", "residuals", "turning_points"]
