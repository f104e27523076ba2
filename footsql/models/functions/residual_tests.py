"""`residual_tests`: normality and autocorrelation of each group's Pearson residuals e, of which there are n.

- Shapiro-Wilk is R's `shapiro.test`.
- Jarque-Bera is n (skewness^2 + excess kurtosis^2 / 4) / 6, against chi-squared on 2 degrees of freedom.
- Durbin-Watson is sum(diff(e)^2) / sum(e^2), which is near 2 without autocorrelation. It has no p-value here.
- Ljung-Box is n (n + 2) sum(r_k^2 / (n - k)) over the autocorrelations r_1 to r_lags, as in R's `Box.test`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import ModelError
from footsql.formula.variables import Binder
from footsql.models.design.spec import row_hash
from footsql.models.functions.row_measures import measure_rows
from footsql.models.functions.scales import scale_of
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.stats.arrays import Floats, Ints
from footsql.stats.normality import SHAPIRO_ROWS, shapiro_wilk
from footsql.stats.stopping import checkpoint


class _Test(NamedTuple):
    name: str
    statistic: float
    p_value: float


@table_function
def residual_tests(engine: Engine, model: Model, *, order_by: str | None = None, lags: int = 1) -> str:
    """Tests of normality, and of autocorrelation along `order_by` or else the order of the model's query."""
    if lags < 1:
        raise ModelError("lags must be 1 or more.", about="lags")
    measures = measure_rows(engine, model, "residual_tests")
    if order_by is None:
        engine.note(
            "Autocorrelation is along the order of the model's query. Choose one with order_by := 'match_date'."
        )
        order: Ints = np.arange(len(measures.group))
    else:
        order = _sorted_rows(engine, measures.source, order_by)

    keys, tests = [], []
    for rows in measures.by_group(measures.pearson, order):
        checkpoint()
        group = measures.group[rows[0]]
        key = model.design.keys[group]
        values = measures.pearson[rows]
        is_perfect_fit = model.metrics[key].get("sigma") == 0  # its residuals are only rounding
        if len(values) <= lags + 1 or is_perfect_fit or not values.std() > 0:
            continue
        for test in _tests(model, values, lags):
            keys.append(key)
            tests.append(test)
    texts = {"group_key": keys, "test": [test.name for test in tests]}
    numbers = {
        "statistic": [test.statistic for test in tests],
        "p_value": [test.p_value for test in tests],
    }
    return rows_query(engine, texts, numbers)


def _sorted_rows(engine: Engine, source: Source, order_by: str) -> Ints:
    """Return the rows' positions in order. Ties are settled by the rows' values, never by their position."""
    binder = Binder(engine, source)
    sort_key = binder.variable(order_by, "factor").sql
    tie_break = row_hash(binder, list(binder.types))
    numbered = f'SELECT *, row_number() OVER () - 1 AS "footsql row" FROM {source}'
    query = f'SELECT "footsql row" FROM ({numbered}) ORDER BY {sort_key}, {tie_break}'
    return np.asarray(engine.query(query).fetchnumpy()["footsql row"])


def _tests(model: Model, values: Floats, lags: int) -> Iterator[_Test]:
    from scipy.special import chdtrc

    count = len(values)
    centred = values - values.mean()
    if not scale_of(model).is_discrete:  # of counts and chances, normal residuals are not expected
        if count in SHAPIRO_ROWS:
            yield _Test("shapiro_wilk", *shapiro_wilk(values))
        standard = centred / centred.std()
        skewness, excess_kurtosis = np.mean(standard**3), np.mean(standard**4) - 3
        jarque_bera = count * (skewness**2 + excess_kurtosis**2 / 4) / 6
        yield _Test("jarque_bera", jarque_bera, chdtrc(2, jarque_bera))
    yield _Test("durbin_watson", np.sum(np.diff(values) ** 2) / np.sum(values**2), np.nan)
    ljung_box = 0.0
    for lag in range(1, lags + 1):
        checkpoint()
        autocorrelation = (centred[lag:] @ centred[:-lag]) / (centred @ centred)
        ljung_box += count * (count + 2) * autocorrelation**2 / (count - lag)
    yield _Test("ljung_box", ljung_box, chdtrc(lags, ljung_box))
