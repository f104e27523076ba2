"""Tells whether a model's query still gives the rows that were fitted."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import duckdb

from footsql.engine import Source
from footsql.errors import Error, ModelError
from footsql.models.design.model_frame import fingerprint

if TYPE_CHECKING:
    from footsql.models.store.model import Model

# Arrow reports a query that fails midway as an OSError.
QUERY_FAULTS = (duckdb.Error, OSError, Error)
_being_read: ContextVar[tuple[str, ...]] = ContextVar("models whose queries are running", default=())


@dataclass(frozen=True)
class Staleness:
    status: Literal["stale", "broken"]
    reason: str

    def __str__(self) -> str:
        return f"{self.status}: {self.reason}"

    def fix(self, model: str) -> str:
        return f"Run REFRESH MODEL {model}" if self.status == "stale" else "Mend its rows, or replace the model"


def compare(model: "Model", rows: Source) -> Staleness | None:
    (now,) = model.engine.query(f"SELECT count(*), coalesce(sum({model.row_hash}), 0) FROM {rows}").fetchall()
    if fingerprint(*now) == model.fingerprint:
        return None
    return Staleness("stale", "its training rows have changed since the fit")


def broken(model: "Model", error: Exception) -> Staleness:
    if isinstance(error, duckdb.InterruptException):
        raise error
    model.engine.progress(f"Checked {model.label}")  # stops here if the fault was a cancel
    return Staleness("broken", f"its query no longer runs ({str(error).splitlines()[0]})")


def staleness(model: "Model") -> Staleness | None:
    """Never raises for a fault of the query, and leaves an open transaction usable."""
    try:
        if model.engine.in_transaction():
            _rehearse(model)
        return compare(model, model.source())
    except QUERY_FAULTS as error:
        return broken(model, error)


def _rehearse(model: "Model") -> None:
    """Meet a failing row on another connection, as here it would abort the transaction. There is no SAVEPOINT."""
    with model.engine.outside_transaction():
        try:
            compare(model, model.source())
        except QUERY_FAULTS as error:
            if _aborts(error):  # else it may only lack a temporary or uncommitted table, which is safe to try here
                raise


def _aborts(error: BaseException | None) -> bool:
    """Whether a fault came while rows were being read. One that is found while binding leaves a transaction usable."""
    if isinstance(error, Error):
        return _aborts(error.__cause__)
    return error is not None and not isinstance(error, duckdb.BinderException | duckdb.CatalogException)


@contextmanager
def reading(model: "Model") -> Iterator[None]:
    """Stop a query that needs its own rows, as a model replaced by one on its own residuals does."""
    label = f"{model.name}@{model.version}"
    if label in _being_read.get():
        raise ModelError(f"The query of '{model.name}' reads the model itself. Name an earlier version, as name@1.")
    token = _being_read.set((*_being_read.get(), label))
    try:
        yield
    finally:
        _being_read.reset(token)
