"""The covariance of the estimates, as a root L with L L' the covariance, by the rules of R's `sandwich`."""

from typing import Any

import numpy as np

from footsql.stats.arrays import Floats, Ints
from footsql.stats.blocks import Block, Summary
from footsql.stats.matrix import Matrix, assemble, multiply
from footsql.stats.memory import Claim
from footsql.stats.solver import Solution
from footsql.stats.stopping import call_stoppably, checkpoint

ROBUST_KINDS = ("HC0", "HC1", "HC2", "HC3")
LONG_DECOMPOSITION = 1200  # columns, from which one of LAPACK's may take over half a second
_SPARSE_AT_ONCE = 5e7  # multiplications
_BYTES_A_SUM = 56  # a value and its index, in each of the copies that are made on the way


def leverage(solution: Solution, block: Block, matrix: Matrix, mean: Floats) -> Floats:
    return matrix.quadratic(solution.root[block.groups]) * solution.information(block, mean)


def robust_root(solution: Solution, kind: str, df: Floats) -> Floats:
    """Heteroskedasticity-consistent. NaN for HC2 and HC3 where a row has a leverage of one."""

    def summarise(block: Block) -> Summary:
        matrix, mean, score = _scores(solution, block)
        squares = np.square(score)
        if kind in ("HC2", "HC3"):
            rest = 1 - leverage(solution, block, matrix, mean)
            squares /= np.where(rest > 1e-9, rest, np.nan) ** (1 if kind == "HC2" else 2)
        return matrix.gram(squares)

    with np.errstate(all="ignore"):
        scale = solution.data.counts / df if kind == "HC1" else np.ones_like(df)
    return _sandwich(solution, assemble(solution.data.total(summarise)), scale)


def clustered_root(solution: Solution, kind: str, df: Floats) -> tuple[Floats, Ints]:
    """Clustered, with the number of clusters in each group. NaN where there is only one."""
    from scipy.sparse import csr_array, hstack, vstack

    def summarise(block: Block) -> tuple[Ints, csr_array]:
        assert block.clusters is not None
        matrix, _, score = _scores(solution, block)
        keys, where = np.unique((block.groups[:, None] << 32 | block.clusters).ravel(), return_inverse=True)
        adder = csr_array((score.ravel(), (where, np.arange(score.size))))
        sums = csr_array(adder @ matrix.dense.mT.reshape(score.size, -1))
        if block.sparse is not None:
            sums = hstack([adder @ block.sparse, sums], format="csr")
        claim.add(_BYTES_A_SUM * (sums.nnz + len(keys)), "Each cluster has a sum for each term: use fewer of either")
        return keys, sums

    claim = Claim()
    block_keys, block_sums = zip(*(result for _, result in solution.data.map(summarise)))
    keys, where = np.unique(np.concatenate(block_keys), return_inverse=True)
    sums = csr_array((np.ones(len(where)), (where, np.arange(len(where))))) @ vstack(block_sums, format="csr")
    clusters = np.bincount(keys >> 32, minlength=len(df))
    if solution.data.is_sparse.any():
        meat = _sparse_gram(sums)[None]
    else:
        parts = np.split(sums.toarray()[None], np.cumsum(clusters)[:-1], axis=1)
        meat = np.concatenate([multiply(part.mT, part) for part in parts])
    with np.errstate(all="ignore"):
        scale = clusters / (clusters - 1) * ((solution.data.counts - 1) / df if kind == "HC1" else 1)
    return _sandwich(solution, meat, scale), clusters


def _sparse_gram(rows: Any) -> Floats:
    """X'X as a dense matrix, a few of its rows at a time, so that it can be cancelled."""
    width, columns = rows.shape[1], rows.T.tocsr()
    multiplications = np.square(np.diff(rows.indptr), dtype=float).sum()
    step = int(np.clip(width * _SPARSE_AT_ONCE / (multiplications + 1), 1, 512))
    gram = np.empty((width, width))
    for start in range(0, width, step):
        checkpoint()
        gram[start : start + step] = (columns[start : start + step] @ rows).toarray()
    return gram


def _scores(solution: Solution, block: Block) -> tuple[Matrix, Floats, Floats]:
    matrix, _, mean = solution.predict(block)
    return matrix, mean, block.weigh(solution.family.of(block.groups).derivatives(block.y, mean)[0])


def _sandwich(solution: Solution, meat: Floats, scale: Floats) -> Floats:
    with np.errstate(all="ignore"):
        middle = multiply(multiply(solution.root.mT, meat), solution.root) * scale[:, None, None]
    defined = np.isfinite(middle).all(axis=(1, 2))[:, None, None]
    return np.where(defined, multiply(solution.root, square_root(np.where(defined, middle, 0))), np.nan)


def square_root(covariance: Floats) -> Floats:
    """A root of covariance matrices that may be singular. Scaling first keeps the small variances' digits."""
    scale = np.sqrt(np.abs(np.diagonal(covariance, axis1=-2, axis2=-1)))[..., None]
    scale = np.where(scale > 0, scale, 1)
    is_long = covariance.shape[-1] > LONG_DECOMPOSITION
    values, vectors = call_stoppably(np.linalg.eigh, covariance / scale / scale.mT, is_long=is_long)
    return scale * vectors * np.sqrt(np.maximum(values, 0))[..., None, :]
