"""`compare_models`: information criteria and tests, for models of the same rows.

With k parameters, n rows and a log-likelihood L: AIC = 2 k - 2 L and BIC = k log(n) - 2 L, as in R. The Bayes factor
against the first model is Schwarz's approximation, exp((first BIC - BIC) / 2).
See Kass and Raftery (1995), Bayes factors.
"""

from itertools import pairwise

import numpy as np

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.models.design.model_frame import read_frame
from footsql.models.design.spec import row_hash
from footsql.models.functions.candidates import Candidate
from footsql.models.functions.nested_models import NO_TEST, nested_test
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import Columns, rows_query
from footsql.stats.arrays import Floats


@table_function
def compare_models(engine: Engine, *models: Model) -> str:
    """One row a model, on a common scale. Each is tested against the one before it, if one is nested in the other."""
    if len(models) < 2:
        raise ModelError("compare_models() needs two or more models, as in compare_models('a', 'b').")
    candidates = [Candidate(engine, model) for model in models]
    _check_same_rows(engine, candidates)
    criteria = _criteria(engine, candidates)
    tests = [NO_TEST]  # no model comes before the first
    for previous, candidate in pairwise(candidates):
        tests.append(nested_test(engine, previous, candidate))
    texts = {
        "model": [model.label for model in models],
        "model_type": [model.model_type for model in models],
        "test": [test.name for test in tests],
    }
    numbers = {
        **criteria,
        "statistic": [test.statistic for test in tests],
        "df": [test.df for test in tests],
        "p_value": [test.p_value for test in tests],
    }
    rows = rows_query(engine, texts, numbers)
    return f"SELECT model, model_type, {', '.join(criteria)}, test, statistic, df, p_value FROM ({rows})"


def _criteria(engine: Engine, candidates: list[Candidate]) -> Columns:
    """Return the measures of fit, each (models,)."""
    n = candidates[0].model.n
    log_likelihood = _comparable_likelihoods(engine, candidates)
    parameters = np.array([each.parameters for each in candidates])
    squared_error = np.array([each.squared_error for each in candidates])
    bic = np.log(n) * parameters - 2 * log_likelihood
    with np.errstate(over="ignore"):
        bayes_factor = np.exp((bic[0] - bic) / 2)
    return {
        "n": [n] * len(candidates),
        "parameters": parameters,
        "log_likelihood": log_likelihood,
        "aic": 2 * parameters - 2 * log_likelihood,
        "bic": bic,
        "bayes_factor": np.minimum(bayes_factor, np.finfo(float).max),  # infinity would become NULL
        "rmse": np.sqrt(squared_error / n),
    }


def _comparable_likelihoods(engine: Engine, candidates: list[Candidate]) -> Floats:
    scales = {each.likelihood_scale for each in candidates if np.isfinite(each.log_likelihood)}
    if len(scales) > 1:
        engine.note(
            "These likelihoods are not on one scale, so they are left out. Compare rmse, or use cross_validate()."
        )
        return np.full(len(candidates), np.nan)
    return np.array([each.log_likelihood for each in candidates])


def _check_same_rows(engine: Engine, candidates: list[Candidate]) -> None:
    """The rows used must agree in the response, and in every column that the queries share."""
    first, *others = candidates
    shared = list(first.binder.columns)
    for other in others:
        shared = [name for name in shared if name in other.binder.columns]
    expected = _signature(engine, first, shared)
    for other in others:
        if _signature(engine, other, shared) != expected:
            raise _different_rows(first.model, other.model)


def _signature(engine: Engine, candidate: Candidate, shared: list[str]) -> tuple[int, int]:
    """Return the number of rows that were fitted and the sum of their hashes, which their order does not change."""
    model, binder = candidate.model, candidate.binder
    response = candidate.spec.formula.response
    if response is None:
        raise ModelError(f"The type {model.model_type} has no response to compare on. Use backtest().")
    response_sql = response.value()
    if not response.is_factor:
        response_sql += "::FLOAT"  # its last digits may differ from run to run
    used = read_frame(engine, candidate.rows, candidate.spec, numbered=True).positions()
    columns_sql = row_hash(binder, [binder.columns[name] for name in shared])
    query = f"SELECT hash(hash({columns_sql}, {response_sql})) AS h FROM {candidate.rows}"
    hashes = np.asarray(engine.query(query).fetchnumpy()["h"])
    return model.n, int(hashes[used].sum())


def _different_rows(first: Model, other: Model) -> ModelError:
    return ModelError(
        f"'{first.label}' ({first.n:,} rows) and '{other.label}' ({other.n:,}) were fitted on different rows or "
        "responses, so no test is valid. Fit both on one query that leaves out the rows which either lacks, or score "
        "both with evaluate().",
        about=other.name,
    )
