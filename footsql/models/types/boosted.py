"""`boosted`: XGBoost's trees, compiled to the same kind of macro as an equation, to see whether a black box wins."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np

from footsql.errors import ModelError
from footsql.models.equation import INVERSE_LINKS
from footsql.models.fit import Fit
from footsql.models.lookups import total
from footsql.models.registry import model_type
from footsql.sql.quoting import literal
from footsql.stats.families import FAMILIES
from footsql.stats.scores import scores

if TYPE_CHECKING:
    import pandas as pd

MAX_LEAVES = 50_000  # the macro is bound anew for each query
_OBJECTIVES = {
    "logistic": ("reg:logistic", "logit"),
    "poisson": ("count:poisson", "log"),
    "ols": ("reg:squarederror", "identity"),
}


@model_type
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
        import xgboost
    except ImportError as error:
        raise ModelError('boosted() needs XGBoost. In the footsql folder, run: pip install ".[boosted]"') from error

    family = family or ("logistic" if y.isin([0, 1]).all() else "ols")
    if family not in _OBJECTIVES:
        raise ModelError(f"family must be one of {', '.join(_OBJECTIVES)}, not '{family}'.")
    if not (trees > 0 and 0 < depth < 16 and trees * 2**depth <= MAX_LEAVES and 0 < learning_rate <= 1):
        raise ModelError(f"trees x 2^depth must be from 2 to {MAX_LEAVES:,}, and learning_rate above 0 and at most 1.")
    objective, link = _OBJECTIVES[family]
    mean = np.average(y, weights=weights)
    highest = 1 if link == "logit" else np.inf
    if link != "identity" and not (y.between(0, highest).all() and 0 < mean < highest):
        raise ModelError(f"For family '{family}', '{y.name}' must vary, and lie from 0 to {highest}.")
    features = x.drop(columns="(Intercept)", errors="ignore")
    if features.shape[1] == 0:
        raise ModelError("boosted() needs at least one term.")

    rows = xgboost.DMatrix(features.to_numpy(np.float32), y.to_numpy(), weight=weights)
    settings = {"objective": objective, "max_depth": depth, "eta": learning_rate, "base_score": mean}
    booster = xgboost.train(settings, rows, trees)
    columns = [x.attrs["sql"][name] for name in features]
    forest = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    eta = total([literal(float(FAMILIES[link].eta(mean))), *(_tree_sql(tree, 0, columns) for tree in forest)])
    gains: dict[str, Any] = booster.get_score(importance_type="total_gain")
    shares = {
        f"gain_share[{name}]": gains.get(f"f{i}", 0) / (sum(gains.values()) or 1) for i, name in enumerate(features)
    }
    return Fit(
        dict.fromkeys(features, np.nan),
        scores(y.to_numpy(), booster.predict(rows).astype(float), link) | shares,
        link=link,
        sql=f"CASE WHEN NOT isnan({total(columns)}) THEN {INVERSE_LINKS[link].format(eta)} END",
        notes=["Trees have no coefficients, and fit their training rows too well. Judge them by cross_validate()."],
    )


def _tree_sql(tree: dict[str, Any], node: int, columns: list[str]) -> str:
    value = literal(float(np.float32(tree["split_conditions"][node])))
    if tree["left_children"][node] < 0:
        return value
    left, right = (_tree_sql(tree, tree[side][node], columns) for side in ("left_children", "right_children"))
    # XGBoost compares in single precision, which matters for a value that sits on a threshold.
    return f"CASE WHEN CAST({columns[tree['split_indices'][node]]} AS FLOAT) < {value} THEN {left} ELSE {right} END"
