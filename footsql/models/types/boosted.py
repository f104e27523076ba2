"""`boosted`: XGBoost's trees, compiled to the same kind of macro as an equation, to see whether a black box wins.

    link(prediction) = link(the response's mean) + the sum of the leaves that the row reaches, one in each tree

See Chen and Guestrin (2016), "XGBoost: a scalable tree boosting system".
"""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import NDArray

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

MAX_TREES = 5_000
MAX_DEPTH = 8
_LONG_CELLS = 1e7  # rows times columns, from which binning the rows takes over a second
_LONG_STEPS = 5e8  # rows times trees times depth, from which predicting them does
_BYTES_A_NODE = 700  # in XGBoost, in its JSON and in the macro
_OBJECTIVES = {  # each family's objective in XGBoost, and its link
    "logistic": ("reg:logistic", "logit"),
    "poisson": ("count:poisson", "log"),
    "ols": ("reg:squarederror", "identity"),
}
_ROOT = 1  # in the macro, nodes are numbered so that the children of n are 2n and 2n + 1


class _Tree(TypedDict):
    """A tree in XGBoost's JSON. Each list has an entry for each node, and the root is the first."""

    left_children: list[int]  # -1 at a leaf
    right_children: list[int]
    split_indices: list[int]  # the column that is tested
    split_conditions: list[float]  # the threshold or, at a leaf, the value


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
    _require_xgboost()
    if not family:
        family = "logistic" if y.isin([0, 1]).all() else "ols"
    _check_options(family, trees, depth, learning_rate)
    objective, link = _OBJECTIVES[family]
    mean = np.average(y, weights=weights)
    _check_response(y, mean, family)
    features = x.drop(columns="(Intercept)", errors="ignore")
    if features.columns.empty:
        raise ModelError("boosted() needs at least one term.")

    settings = {"objective": objective, "max_depth": depth, "eta": learning_rate, "base_score": mean}
    columns = [x.attrs["sql"][name] for name in features]
    is_long = features.size > _LONG_CELLS or len(y) * trees * depth > _LONG_STEPS
    nodes = trees * 2 ** (depth + 1)
    with Claim(_BYTES_A_NODE * nodes, "The trees are large: lower trees or depth"):
        rows = (features.to_numpy(np.float32), y.to_numpy(), weights)
        forest, gains, predicted = call_stoppably(_grow, *rows, settings, trees, is_long=is_long)
        baseline = float(FAMILIES[link].eta(mean))
        eta = f"({literal(baseline)} + {_forest_sql(forest, depth, columns)})"
    prediction = INVERSE_LINKS[link].format(eta)
    return Fit(
        dict.fromkeys(features, np.nan),
        scores(y.to_numpy(), predicted, link) | _gain_shares(list(features), gains),
        link=link,
        sql=f"CASE WHEN NOT isnan({total(columns)}) THEN {prediction} END",
        notes=["Trees have no coefficients, and fit their training rows too well. Judge them by cross_validate()."],
    )


def _require_xgboost() -> None:
    try:
        import xgboost  # noqa: F401
    except ImportError as error:
        raise ModelError('boosted() needs XGBoost. In the footsql folder, run: pip install ".[boosted]"') from error


def _check_options(family: str, trees: int, depth: int, learning_rate: float) -> None:
    if family not in _OBJECTIVES:
        raise ModelError(f"family must be one of {', '.join(_OBJECTIVES)}, not '{family}'.")
    if not (0 < trees <= MAX_TREES and 0 < depth <= MAX_DEPTH and 0 < learning_rate <= 1):
        raise ModelError(f"trees may be up to {MAX_TREES:,}, depth {MAX_DEPTH} and learning_rate 1, and all above 0.")


def _check_response(y: "pd.Series", mean: float, family: str) -> None:
    """The trees start from the link of the mean, which must be finite."""
    if family == "ols":
        return
    highest = 1 if family == "logistic" else np.inf
    if not (y.between(0, highest).all() and 0 < mean < highest):
        raise ModelError(f"For family '{family}', '{y.name}' must vary, and lie from 0 to {highest}.")


def _grow(
    x: NDArray[np.float32], y: Floats, weights: Floats | None, settings: dict[str, Any], trees: int
) -> tuple[list[_Tree], dict[str, Any], Floats]:
    """The trees, each column's gain, and the predictions. `x` is (rows, columns)."""
    import xgboost

    rows = xgboost.DMatrix(x, y, weight=weights)
    booster = xgboost.Booster(settings, [rows])
    for number in range(trees):
        checkpoint()
        booster.update(rows, number)
    saved = json.loads(booster.save_raw("json"))
    forest = saved["learner"]["gradient_booster"]["model"]["trees"]
    gains = booster.get_score(importance_type="total_gain")
    return forest, gains, booster.predict(rows).astype(float)


def _gain_shares(names: list[str], gains: dict[str, float]) -> dict[str, float]:
    """Each column's share of the fall in loss. XGBoost calls them f0, f1..., and leaves out any that it never split."""
    total_gain = sum(gains.values()) or 1
    shares = {}
    for index, name in enumerate(names):
        gain = gains.get(f"f{index}", 0)
        shares[f"gain_share[{name}]"] = gain / total_gain
    return shares


def _forest_sql(forest: list[_Tree], depth: int, columns: list[str]) -> str:
    """The sum of the trees. They are rows of data, and one CASE walks them all: a CASE each takes seconds to bind.

    A tree is a struct. For node n, `cn` is the column that it tests, and `vn` its threshold or, at a leaf, its value.
    """
    first_leaf = 2**depth
    structs = [", ".join(_node_fields(tree, 0, _ROOT, first_leaf)) for tree in forest]
    trees = ", ".join(f"{{{fields}}}" for fields in structs)
    # XGBoost compares in single precision, which matters for a value that sits on a threshold.
    types = [f"c{number} INTEGER" for number in range(_ROOT, first_leaf)]
    types += [f"v{number} FLOAT" for number in range(_ROOT, 2 * first_leaf)]
    row = ", ".join(f"CAST({column} AS FLOAT)" for column in columns)
    # The sum is nested so that it is grouped by these columns alone, and not by all of the row's.
    return f"""(
        SELECT (
            SELECT sum(({_walk_sql(_ROOT, first_leaf)})::DOUBLE)
            FROM (SELECT unnest('[{trees}]'::STRUCT({", ".join(types)})[]) AS "footsql tree")
        ) FROM (SELECT [{row}] AS "footsql row"))"""


def _node_fields(tree: _Tree, node: int, number: int, first_leaf: int) -> Iterator[str]:
    """The struct's fields for a node and all below it. `node` is its index in XGBoost, and `number` in the macro."""
    checkpoint()
    value = float(np.float32(tree["split_conditions"][node]))
    if number >= first_leaf:
        yield f"v{number}: {value!r}"
        return
    left = tree["left_children"][node]
    right = tree["right_children"][node]
    column = tree["split_indices"][node] + 1  # SQL's lists count from 1
    if left < 0:  # a leaf above the full depth is repeated down to there, so any column will do
        left = right = node
        column = 1
    yield f"c{number}: {column}, v{number}: {value!r}"
    yield from _node_fields(tree, left, 2 * number, first_leaf)
    yield from _node_fields(tree, right, 2 * number + 1, first_leaf)


def _walk_sql(number: int, first_leaf: int) -> str:
    """SQL for the value of the leaf that a row reaches from this node."""
    value = f"\"footsql tree\"['v{number}']"
    if number >= first_leaf:
        return value
    column = f'"footsql row"["footsql tree"[\'c{number}\']]'
    left = _walk_sql(2 * number, first_leaf)
    right = _walk_sql(2 * number + 1, first_leaf)
    return f"CASE WHEN {column} < {value} THEN {left} ELSE {right} END"
