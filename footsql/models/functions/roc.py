"""`roc`: the receiver operating characteristic.

At a threshold t, the true positive rate is the share of events with a prediction of t or more, and the false positive
rate is that share of the other rows. See Fawcett (2006), An introduction to ROC analysis.
"""

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import ModelError
from footsql.models.functions.outcomes import read_outcomes, scorable
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.stats.arrays import Floats, Ints


@table_function
def roc(engine: Engine, model: Model, source: Source) -> str:
    """The true and false positive rates when each prediction is the threshold. The first row, (0, 0), has none."""
    rows = scorable(engine, model, read_outcomes(engine, model, source))
    if not model.can("residuals") or set(np.unique(rows.y)) != {0, 1}:
        raise ModelError("roc() needs a yes-or-no response, with both outcomes among these rows.", about=model.name)
    # Negated, the thresholds sort from the highest down.
    negated, threshold_of_row = np.unique(-rows.predicted[:, 0], return_inverse=True)
    counts = np.ones(len(rows.y)) if rows.counts is None else rows.counts
    events = counts * rows.y
    columns = {
        "threshold": np.append(np.nan, -negated),
        "false_positive_rate": _cumulative_share(threshold_of_row, counts - events),
        "true_positive_rate": _cumulative_share(threshold_of_row, events),
    }
    return rows_query(engine, {}, columns)


def _cumulative_share(threshold_of_row: Ints, counts: Floats) -> Floats:
    """From two arrays (rows,), return (1 + thresholds,): zero, and then the share counted by each threshold."""
    at_threshold = np.bincount(threshold_of_row, counts)
    running = np.cumsum(np.append(0, at_threshold))
    shares: Floats = running / running[-1]
    return shares
