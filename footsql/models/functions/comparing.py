"""`compare_models`."""

import itertools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import ModelError
from footsql.formula.terms import Formula
from footsql.formula.variables import Binder
from footsql.models.design.model_frame import read_frame
from footsql.models.design.spec import Spec, row_hash
from footsql.models.fitting import footprint
from footsql.models.fitting.training import prepare_training
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.stats.conditioning import find_coordinates

_NO_TEST = (None, np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class _Candidate:
    model: Model
    rows: Source
    binder: Binder

    def total(self, metric: str, default: float = np.nan) -> float:
        """A metric added up over the groups."""
        return sum(metrics.get(metric, default) for metrics in self.model.metrics.values())

    @property
    def log_likelihood(self) -> float:
        return self.total("log_likelihood") if self.model.can("likelihood") else np.nan

    @property
    def parameters(self) -> float:
        """Every number that was estimated. A variance model's count stands in for the one sigma."""
        extra = self.total("variance_parameters", 1) - len(self.model.metrics)
        return round(self.total("aic") / 2 + self.total("log_likelihood") + extra, 6)

    @property
    def likelihood_kind(self) -> tuple[Any, ...]:
        """Densities cannot be compared with probabilities, nor likelihoods that count rows differently."""
        weights = self.model.design.spec.weights
        return ("density",) if self.model.link == "identity" else ("probability", weights and weights.sql)


@table_function
def compare_models(engine: Engine, *models: Model) -> str:
    """One row a model, on a common scale. Each is tested against the one before it, if one is nested in the other."""
    if len(models) < 2:
        raise ModelError("compare_models() needs two or more models, as in compare_models('a', 'b').")
    candidates = [_Candidate(model, rows := model.training_rows(), Binder(engine, rows)) for model in models]
    _check_same_rows(engine, candidates)
    n = models[0].n
    likelihood = np.array([each.log_likelihood for each in candidates])
    if len({each.likelihood_kind for each, value in zip(candidates, likelihood) if np.isfinite(value)}) > 1:
        engine.note(
            "These likelihoods are not on one scale, so they are left out. Compare rmse, or use cross_validate()."
        )
        likelihood[:] = np.nan
    parameters = np.array([each.parameters for each in candidates])
    bic = np.log(n) * parameters - 2 * likelihood
    squares = [sum(each.get("rmse", np.nan) ** 2 * each["n"] for each in model.metrics.values()) for model in models]
    tests, statistics, df, p_values = zip(_NO_TEST, *(_test(engine, *pair) for pair in itertools.pairwise(candidates)))
    with np.errstate(over="ignore"):
        numbers = {
            "n": [n] * len(models),
            "parameters": parameters,
            "log_likelihood": likelihood,
            "aic": 2 * parameters - 2 * likelihood,
            "bic": bic,
            "bayes_factor": np.minimum(np.exp((bic[0] - bic) / 2), np.finfo(float).max),
            "rmse": np.sqrt(np.array(squares) / n),
        }
    texts = {
        "model": [each.label for each in models],
        "model_type": [each.model_type for each in models],
        "test": tests,
    }
    query = rows_query(engine, texts, numbers | {"statistic": statistics, "df": df, "p_value": p_values})
    return f"SELECT model, model_type, {', '.join(numbers)}, test, statistic, df, p_value FROM ({query})"


def _check_same_rows(engine: Engine, candidates: list[_Candidate]) -> None:
    """The rows used must agree in the response, and in every column that the queries share."""
    first = candidates[0]
    shared = [name for name in first.binder.columns if all(name in each.binder.columns for each in candidates)]
    signatures = []
    for each in candidates:
        spec = each.model.design.spec
        if spec.formula.response is None:
            raise ModelError(f"The type {each.model.model_type} has no response to compare on. Use backtest().")
        used = read_frame(engine, each.rows, spec, numbered=True).positions()
        columns = row_hash(each.binder, [each.binder.columns[name] for name in shared])
        response = (
            spec.formula.response.value()
            if spec.formula.response.is_factor
            else f"{spec.formula.response.value()}::FLOAT"
        )
        hashes = engine.query(f"SELECT hash(hash({columns}, {response})) AS h FROM {each.rows}").fetchnumpy()["h"]
        signatures.append((each.model.n, int(hashes[used].sum())))
        if signatures[-1] != signatures[0]:
            raise ModelError(
                f"'{first.model.label}' ({first.model.n:,} rows) and '{each.model.label}' ({each.model.n:,}) were "
                "fitted on different rows or responses, so no test is valid. Fit both on one query that leaves out "
                "the rows which either lacks, or score both with evaluate().",
                about=each.model.name,
            )


def _test(engine: Engine, *pair: _Candidate) -> tuple[str | None, float, float, float]:
    from scipy.special import chdtrc, fdtrc

    small, large = sorted(pair, key=lambda each: -each.total("df_residual"))
    df, df_left = small.total("df_residual") - large.total("df_residual"), large.total("df_residual")
    if not (df > 0 and _is_nested(engine, small, large)):
        engine.note(
            f"'{pair[0].model.label}' and '{pair[1].model.label}' are not nested plain fits, so there is no test."
        )
        return _NO_TEST
    if large.model.link == "identity":
        gain = small.total("sigma") ** 2 * (df_left + df) - large.total("sigma") ** 2 * df_left
        dispersion = large.total("sigma") ** 2
    elif not large.model.can("likelihood"):  # a quasi-likelihood fit
        gain, dispersion = small.total("deviance") - large.total("deviance"), large.total("dispersion")
    else:
        statistic = max(2 * (large.total("log_likelihood") - small.total("log_likelihood")), 0)
        return "likelihood ratio", statistic, df, chdtrc(df, statistic)
    statistic = max(gain, 0) / df / dispersion if dispersion > 0 else np.nan
    return "F", statistic, df, fdtrc(df, df_left, statistic)


def _is_nested(engine: Engine, small: _Candidate, large: _Candidate) -> bool:
    """Whether the small model's columns add nothing to the large one's, however they are spelt."""

    def setting(each: _Candidate) -> tuple[Any, ...]:
        spec, metrics = each.model.design.spec, each.model.metrics[None]
        offsets = sorted(offset.sql for offset in spec.formula.offsets)
        return each.model.link, each.model.model_type == "negative_binomial", spec.weights, offsets, "aic" in metrics

    for each in (small, large):
        is_special = any(each.model.options.get(name) for name in ("ridge", "se", "cluster", "group_by"))
        if is_special or not each.model.can("influence") or "variance_parameters" in each.model.metrics[None]:
            return False
    inner, outer = small.model.design.spec.formula, large.model.design.spec.formula
    needed = {name.lower() for variable in inner.variables for name in variable.columns}
    if setting(small) != setting(large) or not needed <= large.binder.columns.keys():
        return False

    def shifted(indexes: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(index + len(outer.variables) for index in indexes)

    terms = [
        replace(term, variables=shifted(term.variables), all_levels=shifted(term.all_levels)) for term in inner.terms
    ]
    both = Formula(outer.response, [*outer.variables, *inner.variables], [*outer.terms, *terms], outer.offsets)
    training = prepare_training(engine, read_frame(engine, large.rows, Spec(both, large.model.design.spec.weights)))
    with footprint.of_fit(training, "blocks"):
        data = next(training.batches()).data
        rank = find_coordinates(data).kept.sum()
    return bool(rank == large.model.n - large.total("df_residual"))
