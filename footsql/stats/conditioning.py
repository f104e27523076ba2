"""Chooses well-conditioned coordinates for the solver, and finds the columns that are collinear.

Dense columns are centred. Where they are still nearly dependent, a first, rough Cholesky factor makes them orthogonal:
the shifted CholeskyQR method (Fukaya and others, 2020). Collinear columns are those that R's `lm` would drop.
"""

from dataclasses import replace

import numpy as np

from footsql.stats.arrays import Bools, Floats
from footsql.stats.blocks import Block, Data, Summary
from footsql.stats.coordinates import Coordinates
from footsql.stats.matrix import GramParts, assemble, diagonal, inverse_root
from footsql.stats.penalty import Penalty

_COLLINEAR = 1e-7  # R's tolerance: what is left of a column's length after the earlier columns
_ROUNDING = 1e-13  # the same against its length before centring, where only rounding is left
_WELL_CONDITIONED = 1e4  # the largest variance inflation that needs no more than centring
_GRAM_NOISE = 1e-10  # of a sum of squares: a Gram matrix cannot tell a smaller pivot from zero
_SHIFT = 1e-12  # of the diagonal, so that a collinear column keeps a positive pivot


class _Survey(GramParts):
    max_reach: Floats  # (groups, columns)


def find_coordinates(data: Data, penalty: Penalty | None = None) -> Coordinates:
    """The penalty has a say because it determines columns that would be collinear without it."""
    penalty = penalty or Penalty.none(data.width)
    centre, total_weight = _centre(data)
    centred, gram = _survey(data, penalty, _unmeasured(data, centre))
    centred = replace(centred, extent=data.in_user_order(centred.reach))
    dense = slice(centred.split, None)

    # A column is collinear if the earlier columns leave no more of its sum of squares than this.
    floor = _COLLINEAR**2 * diagonal(gram)
    rounding = (_ROUNDING * centre) ** 2 * total_weight
    floor[:, dense] = np.maximum(floor[:, dense], rounding)
    if _is_well_conditioned(gram, floor, dense):
        return centred

    shifted = gram[:, dense, dense].copy()
    diagonal(shifted)[:] *= 1 + _SHIFT
    whitening = inverse_root(shifted, floor[:, dense])
    whitened, gram = _survey(data, penalty, replace(centred, whitening=whitening))
    floor[:, dense] *= diagonal(whitening) ** 2  # whitening rescales each pivot, and so its floor
    floor = np.maximum(floor, _GRAM_NOISE * diagonal(gram))
    if _independent(gram, floor).all():
        return whitened

    # Whiten again without the collinear columns, so that no kept column is mixed with one.
    kept = _independent_as_written(data, gram, floor)
    whitening = inverse_root(shifted, np.where(kept[:, dense], 0, np.inf))
    reduced, _ = _survey(data, penalty, replace(whitened, whitening=whitening, kept=kept))
    return reduced


def _centre(data: Data) -> tuple[Floats, Floats]:
    """The weighted means to subtract, (groups, dense columns), and the total weight, (groups, 1)."""

    def summarise(block: Block) -> Summary:
        sums = np.array([block.sum(column) for column in block.columns], float)
        by_column = sums.reshape(-1, len(block.groups))
        return {"x": by_column.T, "weight": block.total_weight()}

    totals = data.total(summarise)
    weight = totals["weight"][:, None]
    if not data.intercept:  # nothing could take up the shift
        return np.zeros_like(totals["x"]), weight
    centre = totals["x"] / weight
    centre[:, :1] = 0  # the intercept stays a column of ones
    return centre, weight


def _unmeasured(data: Data, centre: Floats) -> Coordinates:
    """Centred coordinates that keep every column, and whose reach is yet to be surveyed."""
    shape = (len(centre), data.width)
    unknown = np.full(shape, np.nan)
    kept = np.ones(shape, bool)
    return Coordinates(data.order, data.intercept, centre, whitening=None, kept=kept, reach=unknown, extent=unknown)


def _survey(data: Data, penalty: Penalty, coordinates: Coordinates) -> tuple[Coordinates, Floats]:
    """Measure each column's reach, and the penalised Gram matrix, (groups, columns, columns)."""

    def summarise(block: Block) -> _Survey:
        matrix = coordinates.matrix(block)
        return {"max_reach": matrix.reach(), **matrix.gram(block.weights)}

    totals = data.total(summarise)
    gram = assemble(totals)
    penalty.add_matrix(gram, coordinates)
    return replace(coordinates, reach=totals["max_reach"]), gram


def _is_well_conditioned(gram: Floats, floor: Floats, dense: slice) -> bool:
    """Whether no column is collinear, and no dense one has a large variance inflation, G[j, j] inverse(G)[j, j]."""
    squares = diagonal(gram)
    root = inverse_root(gram, np.maximum(floor, _GRAM_NOISE * squares))
    if not diagonal(root).all():
        return False
    inflation = np.vecdot(root, root) * squares
    return bool((inflation[:, dense] < _WELL_CONDITIONED).all())


def _independent(gram: Floats, floor: Floats) -> Bools:
    """Which columns add something to the earlier ones."""
    return diagonal(inverse_root(gram, floor)) > 0


def _independent_as_written(data: Data, gram: Floats, floor: Floats) -> Bools:
    """The same in the formula's order, so that the later term is the one to go, as in R."""
    as_written = np.argsort(data.order)
    reordered = gram[:, as_written][:, :, as_written]
    kept = _independent(reordered, floor[:, as_written])
    return kept[:, data.order]
