"""How well predictions match outcomes, whatever made them."""

import numpy as np

from footsql.stats import ranks
from footsql.stats.arrays import Floats, Ints
from footsql.stats.families import Binomial, Poisson, is_whole

_TINY = 1e-300


def scores(y: Floats, predicted: Floats, link: str | None, counts: Floats | None = None) -> dict[str, float]:
    """`counts` says how many rows each stands for, if not one."""

    def mean(values: Floats) -> float:
        return float(np.average(values, weights=counts))

    errors = y - predicted
    squared_error = mean(np.square(errors))
    found = {"rmse": np.sqrt(squared_error), "mae": mean(np.abs(errors)), "bias": -mean(errors)}
    with np.errstate(all="ignore"):
        if link == "logit":
            logs = np.log(np.maximum([predicted, 1 - predicted], _TINY))
            found |= {"log_loss": -mean(y * logs[0] + (1 - y) * logs[1]), "brier": squared_error}
            if is_whole(y):
                keys = ranks.rank_keys(Binomial().eta(predicted), y)
                found["auc"] = ranks.auc(keys[None], None if counts is None else counts[None])[0]
        elif link == "log":
            family = Poisson()
            loss = family.loss(y, np.log(np.maximum(predicted, _TINY)), predicted)
            found["deviance"] = 2 * np.sum((loss - family.least_loss(y)) * (1 if counts is None else counts))
        else:
            found["r_squared"] = 1 - np.divide(squared_error, mean(np.square(y - mean(y))))
    return {name: float(value) for name, value in found.items()}


def ordered_scores(outcomes: Ints, chances: Floats) -> dict[str, float]:
    """For ordered outcomes, numbered from 0, and a column of chances for each."""
    happened = np.eye(chances.shape[1])[outcomes]
    return {
        "log_loss": float(-np.mean(np.log(np.maximum(np.vecdot(chances, happened), _TINY)))),
        "rps": float(np.mean(np.square(np.cumsum(chances - happened, axis=1)[:, :-1]))),
        "accuracy": float(np.mean(chances.argmax(axis=1) == outcomes)),
    }


def wilson_interval(share: Floats, n: Floats, confidence: float) -> tuple[Floats, Floats]:
    """An interval for a share that stays inside 0 to 1, even for a bin with no events."""
    from scipy.special import ndtri

    pull = ndtri((1 + confidence) / 2) ** 2 / n
    centre, margin = share + pull / 2, np.sqrt(pull * (share * (1 - share) + pull / 4))
    return np.maximum((centre - margin) / (1 + pull), 0), np.minimum((centre + margin) / (1 + pull), 1)
