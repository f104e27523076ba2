"""`residuals`: what R's `plot(model)` draws, as rows."""

import numpy as np

from footsql.engine import Engine
from footsql.models.functions.row_measures import RowMeasures, measure_rows
from footsql.models.functions.sources import ALIAS, check_columns, response_of
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.stats.arrays import Floats
from footsql.stats.stopping import checkpoint

_ADDED = ("fitted", "residual", "std_residual", "leverage", "cooks_distance", "normal_quantile")


@table_function
def residuals(engine: Engine, model: Model) -> str:
    """The training rows, with each one's fitted value, residual and influence."""
    measures = measure_rows(engine, model, "residuals")
    source = measures.source
    check_columns(engine, model, source, [], _ADDED)
    columns = {
        "group": measures.group,
        "std_residual": measures.std_residual,
        "leverage": measures.leverage,
        "cooks_distance": measures.cooks_distance,
        "normal_quantile": _normal_quantiles(measures),
    }
    response = response_of(model).value()
    fitted = f"{model.macro()}({ALIAS})"
    return f"""
        SELECT data.*, measures.* EXCLUDE ("group")
        FROM (SELECT *, {fitted} AS fitted, {response} - {fitted} AS residual FROM {source} AS {ALIAS}) AS data
        POSITIONAL JOIN ({rows_query(engine, {}, columns)}) AS measures
        WHERE measures."group" >= 0"""


def _normal_quantiles(measures: RowMeasures) -> Floats:
    """Return (rows,): where each residual would lie if its group's were standard normal, as in R's `qqnorm`."""
    from scipy.special import ndtri

    is_standardised = np.isfinite(measures.std_residual).any()
    values = measures.std_residual if is_standardised else measures.pearson
    ascending = np.argsort(values, kind="stable")
    quantiles = np.full(len(values), np.nan)
    for rows in measures.by_group(values, ascending):
        checkpoint()
        quantiles[rows] = ndtri(_plotting_positions(len(rows)))
    return quantiles


def _plotting_positions(count: int) -> Floats:
    """R's `ppoints`: (i - a) / (count + 1 - 2 a) for i from 1 to count."""
    inset = 3 / 8 if count <= 10 else 1 / 2
    ranks = np.arange(1, count + 1, dtype=float)
    return (ranks - inset) / (count + 1 - 2 * inset)
