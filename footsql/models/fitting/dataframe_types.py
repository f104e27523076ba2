"""Calls the model types that take DataFrames, one group at a time."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from footsql.engine import Source
from footsql.errors import Cancelled, ModelError, OutOfMemory, counted
from footsql.models.design.coding import factor_levels
from footsql.models.design.column_sql import column_sql
from footsql.models.fitting import footprint
from footsql.models.fitting.checking import checked_fit
from footsql.models.fitting.result import Fit
from footsql.models.fitting.training import Training
from footsql.models.registry import ModelType
from footsql.stats.blocks import Block
from footsql.stats.memory import Claim

MAX_VALUES = 500_000_000  # in the DataFrame: 4 GB


def fit_each_group(
    kind: ModelType, training: Training, source: Source, options: Mapping[str, Any], claim: Claim
) -> Iterator[tuple[int, Fit | str]]:
    """Yield each group with its Fit, or with the reason why it has none.

    `claim` grows by what the type gives back, which only it can foresee.
    """
    spec = training.frame.spec
    if spec.formula.offsets:
        raise ModelError(f"{kind.name}() takes no offset(). Take it out of the formula.", about="offset")
    all_rows = None
    if kind.takes == "rows":
        all_rows = training.engine.query(f"FROM {source}").df()

    for batch in training.batches(dense=True):
        group = int(batch.groups[0])
        row_count = int(training.counts[group])
        _check_size(kind, row_count * batch.layout.width)
        blocks = [block for _, block in batch.data.map(lambda block: block)]

        keywords = dict(options)
        if spec.weights:
            keywords["weights"] = _joined(blocks, "weights")
        if all_rows is None:
            arguments = [_model_matrix(training, group, blocks), _response(training, blocks)]
        else:
            group_rows = all_rows.iloc[_joined(blocks, "rows")]
            arguments = [group_rows.reset_index(drop=True)]

        try:
            returned = kind.function(*arguments, **keywords)
        except (Cancelled, OutOfMemory, MemoryError):
            raise
        except ModelError as error:
            yield group, error.message
        except Exception as error:  # a user's function may fail in any way, and the other groups go on
            reason = f"{type(error).__name__}: {error}"
            if not spec.groups:
                raise ModelError(f"{kind.name}() failed: {reason}") from error
            yield group, reason
        else:
            fit = checked_fit(kind.name, returned, training.design.names(group), row_count)
            claim.add(*footprint.of_result(fit))
            yield group, fit


def _check_size(kind: ModelType, values: int) -> None:
    if values > MAX_VALUES:
        size = counted(values, "cell")
        raise ModelError(f"{kind.name}() would need a DataFrame of {size}. Use fewer rows or levels.")


def _joined(blocks: Sequence[Block], field: str) -> NDArray[Any]:
    """One field of a single group's blocks, as one array of rows."""
    parts = [getattr(block, field)[0] for block in blocks]
    return np.concatenate(parts)


def _model_matrix(training: Training, group: int, blocks: Sequence[Block]) -> pd.DataFrame:
    """The `x` of a type that takes a matrix, with each column's SQL in `attrs['sql']`."""
    design = training.design
    names = design.names(group)
    # Each part is (columns, rows).
    matrix = np.hstack([np.array(block.columns, float)[:, 0] for block in blocks])
    x = pd.DataFrame(matrix.T, columns=names)
    sql = column_sql(design, group, design.spec.formula.terms)
    x.attrs["sql"] = dict(zip(names, sql))
    return x


def _response(training: Training, blocks: Sequence[Block]) -> pd.Series:
    """The `y` of a type that takes a matrix."""
    response = training.frame.spec.formula.response
    assert response is not None
    y = _joined(blocks, "y")
    if not response.is_factor:
        return pd.Series(y, name=response.label)
    labels, recoding = factor_levels(training.engine, training.frame, response)
    levels = pd.Categorical.from_codes(recoding[y], labels, ordered=response.type_id == "enum")
    return pd.Series(levels, name=response.label)
