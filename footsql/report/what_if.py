"""Asks a model what it would predict if some of its rows were changed, and all else stayed as it was."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from footsql.engine import Source
from footsql.models.design.model_frame import read_frame
from footsql.models.fitting.training import prepare_training
from footsql.models.functions.scales import scale_of
from footsql.report.rows import arrays, finite, lower_case_types
from footsql.report.subject import PREDICTED, Subject
from footsql.sql.quoting import identifier, literal
from footsql.stats.arrays import Floats
from footsql.stats.influence import average_prediction

Changes = Mapping[str, str]  # SQL for each column's new value


class Comparison(NamedTuple):
    """Two mean predictions. Each list is an estimate and then the ends of its interval, if those are known."""

    first: float
    second: float
    difference: list[float]
    ratio: list[float]  # empty unless both means are positive


class _Mean(NamedTuple):
    value: float
    gradient: Floats | None = None  # how it changes with each coefficient


def compare(subject: Subject, first: Changes, second: Changes, where: str = "true") -> Comparison | None:
    """Predict the training rows that meet a condition with each set of changes. None if either gives no number."""
    one, other = _means(subject, [_changed(subject, changes, where) for changes in (first, second)])
    if not math.isfinite(one.value - other.value):
        return None
    has_gradients = one.gradient is not None and other.gradient is not None
    gradients = np.array([one.gradient, other.gradient]) if has_gradients else None
    difference = _with_interval(subject, one.value - other.value, [1, -1], gradients)
    ratio = []
    if min(one.value, other.value) > 0:
        logs = _with_interval(subject, math.log(one.value / other.value), [1 / one.value, -1 / other.value], gradients)
        with np.errstate(over="ignore"):
            ratio = np.exp(logs).tolist()
    return Comparison(one.value, other.value, difference, ratio)


def typed_as(column: str, value: str | float | None) -> str:
    """SQL for a value in the type of a column."""
    return f"cast_to_type({literal(value)}, {identifier(column)})"


def predict_rows(subject: Subject, rows: Sequence[Mapping[str, str | None]]) -> list[float]:
    """The prediction for each made-up row, whose values are text. It is NaN where the model has none."""
    types = lower_case_types(subject.engine, subject.rows)
    selects = []
    for place, row in enumerate(rows):
        values = []
        for column, text in row.items():
            values.append(f"CAST({literal(text)} AS {types[column.lower()]}) AS {identifier(column)}")
        selects.append(f'SELECT {place} AS "footsql place", {", ".join(values)}')
    scored = subject.predictions(f"({' UNION ALL BY NAME '.join(selects)})", random=False)
    [predictions] = arrays(subject.engine, [_prediction(subject)], f'{scored} ORDER BY "footsql place"')
    return [float(prediction) for prediction in predictions]


def quantiles(subject: Subject, column: str, shares: Sequence[float], where: str = "true") -> list[float]:
    """Values that the column really has. A row counts as often as its weight. There are none if all are missing."""
    columns = arrays(subject.engine, [identifier(column), _weight(subject)], f"{subject.rows} WHERE {where}")
    values, weights = finite(*columns)
    if not len(values):
        return []
    return [float(value) for value in np.quantile(values, shares, weights=weights, method="inverted_cdf")]


def _changed(subject: Subject, changes: Changes, where: str) -> Source:
    replacements = [f"{sql} AS {identifier(column)}" for column, sql in changes.items()]
    columns = f"* REPLACE ({', '.join(replacements)})" if replacements else "*"
    return Source(f"SELECT {columns} FROM (FROM {subject.rows} WHERE {where})")


def _weight(subject: Subject) -> str:
    weights = subject.model.design.spec.weights
    return weights.value() if weights else "1"


def _prediction(subject: Subject) -> str:
    """Of ordered outcomes, the chance of the highest."""
    if subject.model.can("levels"):
        return f"{PREDICTED}[{literal(subject.model.levels[-1])}]"
    return PREDICTED


def _means(subject: Subject, alternatives: Sequence[Source]) -> list[_Mean]:
    """They are predicted together, as a long equation takes longer to bind than to work out."""
    numbered = [f'SELECT *, {number} AS "footsql side" FROM {rows}' for number, rows in enumerate(alternatives)]
    scored = subject.predictions(Source(" UNION ALL ".join(numbered)), random=False)
    sides, predictions, weights = arrays(
        subject.engine, ['"footsql side"', _prediction(subject), _weight(subject)], scored
    )
    means = []
    for number, rows in enumerate(alternatives):
        is_own = sides == number
        means.append(_mean(subject, rows, predictions[is_own], weights[is_own]))
    return means


def _mean(subject: Subject, rows: Source, predictions: Floats, weights: Floats) -> _Mean:
    """It is NaN if any row has no prediction, as where a change gives a pair of levels that was never seen."""
    if not len(predictions) or not np.isfinite(predictions).all():
        return _Mean(math.nan)
    gradient = _gradient(subject, rows) if subject.model.can("equation") else None
    return _Mean(float(np.average(predictions, weights=weights)), gradient)


def _gradient(subject: Subject, rows: Source) -> Floats | None:
    model = subject.model
    frame = read_frame(subject.engine, rows, replace(model.design.spec, ranged=[], row_hash="0::UBIGINT"))
    coefficients = np.nan_to_num(list(model.fits[subject.key].coefficients.values()))  # an aliased term adds nothing
    for batch in prepare_training(subject.engine, frame, model.design).batches():
        groups = list(batch.groups)
        if subject.group in groups:
            averages = average_prediction(batch.data, scale_of(model).family, np.tile(coefficients, (len(groups), 1)))
            gradient: Floats = averages[groups.index(subject.group)][1:]
            return gradient
    return None


def _with_interval(subject: Subject, estimate: float, slopes: list[float], gradients: Floats | None) -> list[float]:
    """The delta method, for an estimate that has these slopes in the two means."""
    if gradients is None:
        return [estimate]
    fit = subject.model.fits[subject.key]
    if fit.covariance_root is None:
        return [estimate]
    std_error = np.linalg.norm(np.array(slopes) @ gradients @ fit.covariance_root)
    margin = float(std_error * stdtrit(fit.df, (1 + subject.model.confidence) / 2))
    return [estimate, estimate - margin, estimate + margin] if math.isfinite(margin) else [estimate]
