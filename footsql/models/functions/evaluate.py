"""`evaluate`: a model's scores on any rows. Their formulas are in `stats.scores`."""

import numpy as np

from footsql.engine import Engine, Source
from footsql.models.functions.outcomes import Outcomes, read_outcomes, scorable
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.stats.scores import ordered_scores, scores


@table_function
def evaluate(engine: Engine, model: Model, source: Source) -> str:
    """How well the model predicts these rows."""
    return score_rows(engine, model, read_outcomes(engine, model, source))


def score_rows(engine: Engine, model: Model, outcomes: Outcomes) -> str:
    """Return a query with a `metric` and its `value` in each row."""
    rows = scorable(engine, model, outcomes)
    if model.can("levels"):
        found = ordered_scores(rows.y.astype(int), rows.predicted)
    else:
        found = scores(rows.y, rows.predicted[:, 0], model.link, rows.counts)
    n = len(rows.y) if rows.counts is None else rows.counts.sum()
    metrics = {"n": n, "n_dropped": rows.dropped, **found}
    values = np.array(list(metrics.values()), float)
    return rows_query(engine, {"metric": list(metrics)}, {"value": values})
