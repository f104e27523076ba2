"""`calibration`: the table behind a reliability diagram. In each bin, a calibrated model predicts what is observed."""

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import ModelError
from footsql.models.functions.outcomes import read_outcomes, scorable
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.stats.bins import Bins
from footsql.stats.families import is_whole

MAX_BINS = 1000


@table_function
def calibration(engine: Engine, model: Model, source: Source, *, bins: int = 10) -> str:
    """Equally full bins of the prediction, each with the mean outcome and its interval."""
    if not 1 <= bins <= MAX_BINS:
        raise ModelError(f"bins must be from 1 to {MAX_BINS:,}.", about="bins")
    model.require("residuals", "calibration")
    rows = scorable(engine, model, read_outcomes(engine, model, source))
    predicted = rows.predicted[:, 0]
    binned = Bins.of(predicted, bins, rows.counts)
    observed, conf_low, conf_high = binned.estimate(rows.y, model.confidence)
    filled = len(observed)  # tied predictions share a bin, so there may be fewer than were asked for
    lowest = np.full(filled, np.inf)
    np.minimum.at(lowest, binned.members, predicted)
    counts = binned.counts
    columns = {
        "bin": np.arange(1, filled + 1),
        "bin_low": lowest,
        "bin_high": binned.edges,
        "n": counts.astype(int) if is_whole(counts) else counts,
        "predicted": binned.mean(predicted),
        "observed": observed,
        "conf_low": conf_low,
        "conf_high": conf_high,
    }
    return rows_query(engine, {}, columns)
