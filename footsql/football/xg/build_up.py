"""What to add to a shot whose build-up is unknown, when the model has seen no such shot."""

import numpy as np

from footsql.football.xg.features import BUILD_UP, NO_BUILD_UP, NOT_PENALTY
from footsql.stats.arrays import Floats
from footsql.stats.blocks import Block
from footsql.stats.families import Binomial
from footsql.stats.solution import Solution

_STEPS = 3  # of Newton's method, from within a few tenths


def stand_in_for_build_up(solution: Solution, terms: list[tuple[str, ...]]) -> float:
    """The log-odds that keep the training shots' total xG when their build-up is hidden."""
    is_hidden = np.array([not BUILD_UP.isdisjoint(features) or NO_BUILD_UP in features for features in terms])
    coefficients = np.where(is_hidden, 0, np.nan_to_num(solution.coefficients))
    added = 0.0

    def sums(block: Block) -> Floats:
        columns = block.stacked_columns()
        has_build_up = columns[terms.index((NOT_PENALTY,))] - columns[terms.index(("is_free_kick",))]
        xg = Binomial().mean(np.einsum("tgr,gt->gr", columns, coefficients[block.groups]) + added)
        shortfall = block.sum(has_build_up * (solution.mean(block) - xg))
        slope = block.sum(has_build_up * xg * (1 - xg))
        return np.array([np.nansum(shortfall), np.nansum(slope)])

    for _ in range(_STEPS):
        shortfall, slope = np.sum([totals for _, totals in solution.data.map(sums)], axis=0)
        added += shortfall / slope if slope else 0
    return added
