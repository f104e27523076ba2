"""Calls the model types that take one group at a time."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from footsql.engine import Source
from footsql.errors import Cancelled, ModelError, OutOfMemory, counted
from footsql.models.fitting import footprint
from footsql.models.fitting.group import Group
from footsql.models.fitting.result import Fit
from footsql.models.fitting.training import Training
from footsql.models.registry import ModelType
from footsql.stats.memory import Claim

MAX_VALUES = 500_000_000  # in a group's matrix: 4 GB


def fit_each_group(
    kind: ModelType, training: Training, source: Source, options: Mapping[str, Any], claim: Claim
) -> Iterator[tuple[int, Fit | str]]:
    """Yield each group with its Fit, or with the reason why it has none.

    `claim` grows by what the type gives back, which only it can foresee.
    """
    spec = training.frame.spec
    if spec.formula.offsets:
        raise ModelError(f"{kind.name}() takes no offset(). Take it out of the formula.", about="offset")
    arguments_for = _arguments(kind, training, source)

    for batch in training.batches(dense=True):
        number = int(batch.groups[0])
        _check_size(kind, int(training.counts[number]) * batch.layout.width)
        group = Group(training, number, [block for _, block in batch.data.map(lambda block: block)])
        arguments = arguments_for(group)
        keywords = dict(options)
        if spec.weights:
            keywords["weights"] = group.joined("weights")

        try:
            returned = kind.function(*arguments, **keywords)
        except (Cancelled, OutOfMemory, MemoryError):
            raise
        except ModelError as error:
            yield number, error.message
        except Exception as error:  # a user's function may fail in any way, and the other groups go on
            reason = f"{type(error).__name__}: {error}"
            if not spec.groups:
                raise ModelError(f"{kind.name}() failed: {reason}") from error
            yield number, reason
        else:
            fit = _finished(kind, returned, group)
            claim.add(*footprint.of_result(fit))
            yield number, fit


def _check_size(kind: ModelType, values: int) -> None:
    if values > MAX_VALUES:
        size = counted(values, "cell")
        raise ModelError(f"{kind.name}() would need a matrix of {size}. Use fewer rows or levels.")


def _arguments(kind: ModelType, training: Training, source: Source) -> Callable[[Group], tuple[object, ...]]:
    """How to give the type a group."""
    if kind.takes == "arrays":
        return lambda group: (group,)
    from footsql.models.fitting import dataframes  # pandas is slow to import

    if kind.takes == "matrix":
        return dataframes.matrix_and_response
    return partial(dataframes.own_rows, training.engine.query(f"FROM {source}").df())


def _finished(kind: ModelType, returned: Fit, group: Group) -> Fit:
    if kind.takes == "arrays":  # its Fit is in the store's form already
        return replace(returned, metrics={"n": group.rows, **returned.metrics})
    from footsql.models.fitting.checking import checked_fit

    return checked_fit(kind.name, returned, group.names, group.rows)
