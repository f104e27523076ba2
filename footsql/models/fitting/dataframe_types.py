"""Calls the model types that take DataFrames, one group at a time, and checks what they give back."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from footsql.engine import Source
from footsql.errors import Cancelled, ModelError, OutOfMemory, counted
from footsql.models.design.building import factor_levels
from footsql.models.design.column_sql import column_sql
from footsql.models.fitting import footprint
from footsql.models.fitting.result import Fit
from footsql.models.fitting.training import Batch, Training
from footsql.models.registry import ModelType
from footsql.stats.blocks import Block
from footsql.stats.covariance import square_root
from footsql.stats.families import FAMILIES
from footsql.stats.memory import Claim

MAX_CELLS = 500_000_000  # of the DataFrame: 4 GB


def fit_each_group(
    kind: ModelType, training: Training, source: Source, options: Mapping[str, Any], claim: Claim
) -> Iterator[tuple[int, Fit | str]]:
    """`claim` grows by what the type gives back, which only it can foresee."""
    if training.frame.spec.formula.offsets:
        raise ModelError(f"{kind.name}() takes no offset(). Take it out of the formula.", about="offset")
    rows = training.engine.query(f"FROM {source}").df() if kind.takes == "rows" else None
    for batch in training.batches(dense=True):
        group = int(batch.groups[0])
        if (cells := len(batch.layout.is_sparse) * int(batch.data.counts[0])) > MAX_CELLS:
            raise ModelError(
                f"{kind.name}() would need a DataFrame of {counted(cells, 'cell')}. Use fewer rows or levels."
            )
        blocks = [block for _, block in batch.data.map(lambda block: block)]
        given = dict(options)
        if training.frame.spec.weights:
            given["weights"] = _stacked(blocks, "weights")
        if rows is None:
            arguments = _matrix(training, batch, blocks)
        else:
            arguments = [rows.iloc[_stacked(blocks, "rows")].reset_index(drop=True)]
        try:
            fit = kind.function(*arguments, **given)
        except (Cancelled, OutOfMemory, MemoryError):
            raise
        except ModelError as error:
            yield group, error.message
        except Exception as error:  # a user's function may fail in any way, and the other groups go on
            if not training.frame.spec.groups:
                raise ModelError(f"{kind.name}() failed: {type(error).__name__}: {error}") from error
            yield group, f"{type(error).__name__}: {error}"
        else:
            fit = _checked(kind, fit, training.design.names(group), int(batch.data.counts[0]))
            claim.add(*footprint.of_result(fit))
            yield group, fit


def _stacked(blocks: list[Block], name: str) -> Any:
    return np.concatenate([getattr(block, name)[0] for block in blocks])


def _matrix(training: Training, batch: Batch, blocks: list[Block]) -> list[Any]:
    group, response = int(batch.groups[0]), training.frame.spec.formula.response
    assert response is not None
    names = training.design.names(group)
    x = pd.DataFrame(np.hstack([np.array(block.columns, float)[:, 0] for block in blocks]).T, columns=names)
    x.attrs["sql"] = dict(zip(names, column_sql(training.design, group, batch.layout.terms)))
    y = _stacked(blocks, "y")
    if response.is_factor:
        labels, places = factor_levels(training.engine, training.frame, response)
        y = pd.Categorical.from_codes(places[y], labels, ordered=response.type_id == "enum")
    return [x, pd.Series(y, name=response.label)]


def _checked(kind: ModelType, fit: Any, columns: list[str], rows: int) -> Fit:
    """Give a user's result plain types and, if it is the formula's equation, the formula's order of terms."""
    if not isinstance(fit, Fit):
        raise ModelError(f"{kind.name}() must return a footsql.Fit, not a {type(fit).__name__}.")
    if fit.link is not None and fit.link not in FAMILIES:
        raise ModelError(f"{kind.name}() gave the link '{fit.link}'. Use one of {', '.join(FAMILIES)}, or give `sql`.")
    try:
        given = pd.Series(fit.coefficients, dtype=float) if hasattr(fit.coefficients, "keys") else None
        given = pd.Series(fit.coefficients, index=columns, dtype=float) if given is None else given
        terms = given.index
        if fit.link and not fit.sql:
            if strangers := [str(term) for term in terms if term not in columns]:
                raise ValueError(f"'{strangers[0]}' is not a column of x, so the macro cannot use it")
            terms = pd.Index(columns)
        root = fit.covariance_root
        if fit.covariance is not None:
            labelled = pd.DataFrame(fit.covariance, index=given.index, columns=given.index).to_numpy(float)
            root = square_root(np.nan_to_num(labelled))
        if root is not None:
            root = pd.DataFrame(np.asarray(root, float), index=given.index).reindex(terms, fill_value=0.0).to_numpy()
        errors = None if fit.std_errors is None else pd.Series(fit.std_errors, index=given.index, dtype=float)
        metrics = {"n": rows} | {str(name): float(value) for name, value in dict(fit.metrics).items()}
        return replace(
            fit,
            coefficients=dict(zip(map(str, terms), given.reindex(terms), strict=True)),
            metrics=metrics,
            std_errors=None if errors is None else errors.reindex(terms).to_numpy(),
            covariance=None,
            covariance_root=root,
            df=float(fit.df),
        )
    except (TypeError, ValueError, np.linalg.LinAlgError) as error:
        raise ModelError(f"{kind.name}() returned a Fit that cannot be saved: {error}.") from error
