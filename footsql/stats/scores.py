"""How well predictions match outcomes, whatever made them. Arrays are (rows,) unless said otherwise."""

import numpy as np

from footsql.stats import ranks
from footsql.stats.arrays import Floats, Ints
from footsql.stats.families import Binomial, Poisson, is_whole

_TINY = 1e-300


def scores(y: Floats, predicted: Floats, link: str | None, counts: Floats | None = None) -> dict[str, float]:
    """The errors, and the scores that suit the link. `counts` says how many rows each stands for, if not one."""

    def mean(values: Floats) -> float:
        return float(np.average(values, weights=counts))

    errors = y - predicted
    squared_error = mean(np.square(errors))
    found = {
        "rmse": float(np.sqrt(squared_error)),
        "mae": mean(np.abs(errors)),
        "bias": -mean(errors),  # positive where the predictions are too high
    }
    with np.errstate(all="ignore"):
        if link == "logit":
            log_likelihoods = y * _log(predicted) + (1 - y) * _log(1 - predicted)
            found["log_loss"] = -mean(log_likelihoods)
            found["brier"] = squared_error
            if is_whole(y):
                found["auc"] = _auc(y, predicted, counts)
        elif link == "log":
            found["deviance"] = _poisson_deviance(y, predicted, counts)
        else:
            variance = mean(np.square(y - mean(y)))
            found["r_squared"] = float(1 - np.divide(squared_error, variance))
    return found


def ordered_scores(outcomes: Ints, chances: Floats) -> dict[str, float]:
    """For ordered outcomes, numbered from 0, and their chances, (rows, outcomes).

    The ranked probability score (Epstein, 1969) is the mean squared error of the cumulative chances.
    """
    happened = np.eye(chances.shape[1])[outcomes]
    chance_of_outcome = np.vecdot(chances, happened)
    cumulative_errors = np.cumsum(chances - happened, axis=1)[:, :-1]  # the last is always zero
    is_right = chances.argmax(axis=1) == outcomes
    return {
        "log_loss": float(-np.mean(_log(chance_of_outcome))),
        "rps": float(np.mean(np.square(cumulative_errors))),
        "accuracy": float(np.mean(is_right)),
    }


def wilson_interval(share: Floats, n: Floats, confidence: float) -> tuple[Floats, Floats]:
    """Wilson's (1927) interval for a share, which stays inside 0 to 1 even for a bin with no events.

    With k = z^2 / n, its ends are (share + k / 2 +- sqrt(k (share (1 - share) + k / 4))) / (1 + k).
    """
    from scipy.special import ndtri

    z = ndtri((1 + confidence) / 2)
    k = z**2 / n
    centre = share + k / 2
    margin = np.sqrt(k * (share * (1 - share) + k / 4))
    low = (centre - margin) / (1 + k)
    high = (centre + margin) / (1 + k)
    return np.maximum(low, 0), np.minimum(high, 1)


def _auc(y: Floats, predicted: Floats, counts: Floats | None) -> float:
    keys = ranks.rank_keys(Binomial().eta(predicted), y)
    weights = None if counts is None else counts[None]
    return float(ranks.auc(keys[None], weights)[0])


def _poisson_deviance(y: Floats, predicted: Floats, counts: Floats | None) -> float:
    family = Poisson()
    excess = family.loss(y, _log(predicted), predicted) - family.least_loss(y)
    if counts is not None:
        excess = excess * counts
    return float(2 * np.sum(excess))


def _log(values: Floats) -> Floats:
    """A logarithm that stays finite at zero, so that one impossible outcome does not make a score infinite."""
    return np.log(np.maximum(values, _TINY))
