"""`boosted`: XGBoost's trees, compiled to the same kind of macro as an equation, to see whether a black box wins."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from footsql.errors import ModelError
from footsql.models.design.sql_arithmetic import total
from footsql.models.fitting.result import Fit
from footsql.models.registry import model_type
from footsql.models.store.equation import INVERSE_LINKS
from footsql.sql.quoting import literal
from footsql.stats.arrays import Floats
from footsql.stats.families import FAMILIES
from footsql.stats.memory import Claim
from footsql.stats.scores import scores
from footsql.stats.stopping import call_stoppably, checkpoint

if TYPE_CHECKING:
    import pandas as pd

MAX_TREES, MAX_DEPTH = 5_000, 8
_LONG_CELLS, _LONG_STEPS = 1e7, 5e8  # from these, binning the rows or predicting them takes over a second
_BYTES_A_NODE = 700  # in XGBoost, in its JSON and in the macro
_OBJECTIVES = {
    "logistic": ("reg:logistic", "logit"),
    "poisson": ("count:poisson", "log"),
    "ols": ("reg:squarederror", "identity"),
}


@model_type(abilities={"sql", "residuals", "mean"})
def boosted(
    x: "pd.DataFrame",
    y: "pd.Series",
    *,
    family: str | None = None,
    trees: int = 400,
    depth: int = 3,
    learning_rate: float = 0.03,
    weights: Any = None,
) -> Fit:
    """Gradient-boosted trees. The family is 'logistic' for a yes-or-no response, and otherwise 'ols'."""
    try:
        import xgboost  # noqa: F401
    except ImportError as error:
        raise ModelError('boosted() needs XGBoost. In the footsql folder, run: pip install ".[boosted]"') from error

    family = family or ("logistic" if y.isin([0, 1]).all() else "ols")
    if family not in _OBJECTIVES:
        raise ModelError(f"family must be one of {', '.join(_OBJECTIVES)}, not '{family}'.")
    if not (0 < trees <= MAX_TREES and 0 < depth <= MAX_DEPTH and 0 < learning_rate <= 1):
        raise ModelError(f"trees may be up to {MAX_TREES:,}, depth {MAX_DEPTH} and learning_rate 1, and all above 0.")
    objective, link = _OBJECTIVES[family]
    mean = np.average(y, weights=weights)
    highest = 1 if link == "logit" else np.inf
    if link != "identity" and not (y.between(0, highest).all() and 0 < mean < highest):
        raise ModelError(f"For family '{family}', '{y.name}' must vary, and lie from 0 to {highest}.")
    features = x.drop(columns="(Intercept)", errors="ignore")
    if features.shape[1] == 0:
        raise ModelError("boosted() needs at least one term.")

    settings = {"objective": objective, "max_depth": depth, "eta": learning_rate, "base_score": mean}
    columns = [x.attrs["sql"][name] for name in features]
    is_long = features.size > _LONG_CELLS or len(y) * trees * depth > _LONG_STEPS
    with Claim(_BYTES_A_NODE * trees * 2 ** (depth + 1), "The trees are large: lower trees or depth"):
        rows = (features.to_numpy(np.float32), y.to_numpy(), weights)
        forest, gains, predicted = call_stoppably(_grow, *rows, settings, trees, is_long=is_long)
        eta = f"({literal(float(FAMILIES[link].eta(mean)))} + {_forest_sql(forest, depth, columns)})"
    shares = {
        f"gain_share[{name}]": gains.get(f"f{i}", 0) / (sum(gains.values()) or 1) for i, name in enumerate(features)
    }
    return Fit(
        dict.fromkeys(features, np.nan),
        scores(y.to_numpy(), predicted, link) | shares,
        link=link,
        sql=f"CASE WHEN NOT isnan({total(columns)}) THEN {INVERSE_LINKS[link].format(eta)} END",
        notes=["Trees have no coefficients, and fit their training rows too well. Judge them by cross_validate()."],
    )


def _grow(
    x: Floats, y: Floats, weights: Floats | None, settings: dict[str, Any], trees: int
) -> tuple[list[dict[str, Any]], dict[str, Any], Floats]:
    """The trees, each column's gain, and the predictions."""
    import xgboost

    rows = xgboost.DMatrix(x, y, weight=weights)
    booster = xgboost.Booster(settings, [rows])
    for number in range(trees):
        checkpoint()
        booster.update(rows, number)
    forest = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    return forest, booster.get_score(importance_type="total_gain"), booster.predict(rows).astype(float)


def _forest_sql(forest: list[dict[str, Any]], depth: int, columns: list[str]) -> str:
    """The sum of the trees. They are rows of data, and one CASE walks them all: a CASE each takes seconds to bind.

    Nodes are numbered from 1, so the children of n are 2n and 2n + 1.
    """
    leaves = 2**depth

    def fields(tree: dict[str, Any], node: int, number: int) -> Iterator[str]:
        checkpoint()
        value = float(np.float32(tree["split_conditions"][node]))
        if number >= leaves:
            yield f"v{number}: {value!r}"
            return
        is_leaf = tree["left_children"][node] < 0  # above the full depth, it is repeated down to there
        yield f"c{number}: {1 if is_leaf else tree['split_indices'][node] + 1}, v{number}: {value!r}"
        for step, side in enumerate(("left_children", "right_children")):
            yield from fields(tree, node if is_leaf else tree[side][node], 2 * number + step)

    def walk(number: int) -> str:
        value = f"\"footsql tree\"['v{number}']"
        if number >= leaves:
            return value
        column = f'"footsql row"["footsql tree"[\'c{number}\']]'
        return f"CASE WHEN {column} < {value} THEN {walk(2 * number)} ELSE {walk(2 * number + 1)} END"

    # XGBoost compares in single precision, which matters for a value that sits on a threshold.
    types = [f"c{number} INTEGER" for number in range(1, leaves)] + [
        f"v{number} FLOAT" for number in range(1, 2 * leaves)
    ]
    trees = ", ".join("{" + ", ".join(fields(tree, 0, 1)) + "}" for tree in forest)
    # The sum is nested so that it is grouped by these columns alone, and not by all of the row's.
    return f"""(
        SELECT (
            SELECT sum(({walk(1)})::DOUBLE)
            FROM (SELECT unnest('[{trees}]'::STRUCT({", ".join(types)})[]) AS "footsql tree")
        ) FROM (SELECT [{", ".join(f"CAST({column} AS FLOAT)" for column in columns)}] AS "footsql row"))"""
