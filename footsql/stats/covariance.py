"""The covariance of the estimates, by the rules of R's `sandwich` (Zeileis, 2006).

The covariance is bread meat bread, where the bread inverts the information and the meat adds up the outer products of
the scores. It is given as a root L, (groups, columns, columns) in the solver's coordinates, with L L' the covariance.
"""

import numpy as np

from footsql.stats.arrays import Floats, Ints, Sparse
from footsql.stats.blocks import Block
from footsql.stats.matrix import GramParts, Matrix, assemble, multiply
from footsql.stats.memory import Claim
from footsql.stats.solution import Solution
from footsql.stats.stopping import call_stoppably, checkpoint

ROBUST_KINDS = ("HC0", "HC1", "HC2", "HC3")
LONG_DECOMPOSITION = 1200  # columns, from which one of LAPACK's may take over half a second
_LEVERAGE_POWERS = {"HC2": 1, "HC3": 2}
_SPARSE_AT_ONCE = 5e7  # multiplications
_BYTES_A_SUM = 56  # a value and its index, in each of the copies that are made on the way
_CLUSTER_BITS = 32  # of a key, whose higher bits hold the group


def leverage(solution: Solution, block: Block, matrix: Matrix, mean: Floats) -> Floats:
    """The hat matrix's diagonal, w x' inverse(information) x, as (groups, rows)."""
    return matrix.quadratic(solution.root[block.groups]) * solution.information(block, mean)


def robust_root(solution: Solution, kind: str, df: Floats) -> Floats:
    """Heteroskedasticity-consistent, as `vcovHC`: the meat is X' diag(score^2) X.

    HC1 multiplies it by n / df. HC2 divides each row's part by 1 - leverage, and HC3 by the square of that, so both
    are NaN where a row has a leverage of one.
    """

    def summarise(block: Block) -> GramParts:
        matrix, _, mean = solution.predict(block)
        squares = np.square(solution.score(block, mean))
        if kind in _LEVERAGE_POWERS:
            rest = 1 - leverage(solution, block, matrix, mean)
            squares /= np.where(rest > 1e-9, rest, np.nan) ** _LEVERAGE_POWERS[kind]
        return matrix.gram(squares)

    meat = assemble(solution.data.total(summarise))
    with np.errstate(all="ignore"):
        scale = solution.data.counts / df if kind == "HC1" else np.ones_like(df)
    return _sandwich(solution, meat, scale)


def clustered_root(solution: Solution, kind: str, df: Floats) -> tuple[Floats, Ints]:
    """Clustered, as `vcovCL`, with the number of clusters G in each group. NaN where there is only one.

    The meat is U' U G / (G - 1), where U has each cluster's sum of scores. HC1 multiplies it by (n - 1) / df.
    """
    claim = Claim()  # lasts as long as the sums
    groups, sums = _cluster_scores(solution, claim)
    clusters = np.bincount(groups, minlength=len(df))
    if solution.data.is_sparse.any():
        meat = _sparse_gram(sums)[None]
    else:
        ends = np.cumsum(clusters)[:-1]
        by_group = np.split(sums.toarray()[None], ends, axis=1)
        meat = np.concatenate([multiply(part.mT, part) for part in by_group])
    with np.errstate(all="ignore"):
        scale = clusters / (clusters - 1)
        if kind == "HC1":
            scale *= (solution.data.counts - 1) / df
    return _sandwich(solution, meat, scale), clusters


def _cluster_scores(solution: Solution, claim: Claim) -> tuple[Ints, Sparse]:
    """Each cluster's group, in order, and its sum of scores, (clusters, columns)."""
    from scipy.sparse import csr_array, hstack, vstack

    def summarise(block: Block) -> tuple[Ints, Sparse]:
        assert block.clusters is not None
        matrix, _, mean = solution.predict(block)
        score = solution.score(block, mean).ravel()
        row_keys = block.groups[:, None] << _CLUSTER_BITS | block.clusters
        keys, adder = _adder(row_keys.ravel(), score)
        dense_rows = matrix.dense.mT.reshape(len(score), -1)
        sums = csr_array(adder @ dense_rows)
        if block.sparse is not None:
            sums = hstack([adder @ block.sparse, sums], format="csr")
        claim.add(_BYTES_A_SUM * (sums.nnz + len(keys)), "Each cluster has a sum for each term: use fewer of either")
        return keys, sums

    # A cluster may span blocks, so their sums are added up in turn.
    results = [result for _, result in solution.data.map(summarise)]
    block_keys = np.concatenate([keys for keys, _ in results])
    block_sums = vstack([sums for _, sums in results], format="csr")
    keys, adder = _adder(block_keys, np.ones(len(block_keys)))
    return keys >> _CLUSTER_BITS, adder @ block_sums


def _adder(keys: Ints, weights: Floats) -> tuple[Ints, Sparse]:
    """The distinct keys, and the (distinct keys, rows) matrix that takes the weighted sum of each one's rows."""
    from scipy.sparse import csr_array

    distinct, where = np.unique(keys, return_inverse=True)
    return distinct, csr_array((weights, (where, np.arange(len(keys)))))


def _sparse_gram(matrix: Sparse) -> Floats:
    """X' X as a dense matrix, a few of its rows at a time, so that it can be cancelled."""
    width = matrix.shape[1]
    transposed = matrix.T.tocsr()
    entries_by_row = np.diff(matrix.indptr)
    multiplications = np.square(entries_by_row, dtype=float).sum()
    affordable = width * _SPARSE_AT_ONCE / (multiplications + 1)
    step = int(np.clip(affordable, 1, 512))
    gram = np.empty((width, width))
    for start in range(0, width, step):
        checkpoint()
        rows = slice(start, start + step)
        gram[rows] = (transposed[rows] @ matrix).toarray()
    return gram


def _sandwich(solution: Solution, meat: Floats, scale: Floats) -> Floats:
    """The bread is R R', so the covariance is R (R' meat R) R', and only the middle needs a new root."""
    root = solution.root
    with np.errstate(all="ignore"):
        middle = multiply(multiply(root.mT, meat), root)
        middle *= scale[:, None, None]
    is_defined = np.all(np.isfinite(middle), axis=(1, 2), keepdims=True)
    middle_root = square_root(np.where(is_defined, middle, 0))  # one group's NaN would stop LAPACK for all
    return np.where(is_defined, multiply(root, middle_root), np.nan)


def square_root(covariance: Floats) -> Floats:
    """A root of covariance matrices, (..., k, k), that may be singular: eigenvectors times sqrt(eigenvalues).

    Scaling to correlations first keeps the small variances' digits.
    """
    variances = np.diagonal(covariance, axis1=-2, axis2=-1)
    deviations = np.sqrt(np.abs(variances))[..., None]
    scale = np.where(deviations > 0, deviations, 1)
    correlation = covariance / scale / scale.mT
    is_long = covariance.shape[-1] > LONG_DECOMPOSITION
    values, vectors = call_stoppably(np.linalg.eigh, correlation, is_long=is_long)
    lengths = np.sqrt(np.maximum(values, 0))  # rounding may leave a zero eigenvalue negative
    root: Floats = scale * vectors * lengths[..., None, :]
    return root
