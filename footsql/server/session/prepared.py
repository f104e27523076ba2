"""Prepared statements, and portals: a portal is a prepared statement with its parameters' values."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import TypeVar

from footsql.server import sqlstates
from footsql.server.failures import ServerError
from footsql.server.limits import OPEN_OBJECTS
from footsql.server.session.rows import Outcome, Rows
from footsql.server.values.types import Column, PgType
from footsql.sql.statements import Statement

T = TypeVar("T")


@dataclass
class Prepared:
    statement: Statement | None  # None if it is empty
    types: list[PgType] = field(default_factory=list)
    columns: list[Column] | None = None  # once the client has been told them

    @property
    def samples(self) -> list[object]:
        """Values that stand in for the parameters before there are any."""
        return [_sample(kind) for kind in self.types]


def _sample(kind: PgType) -> object:
    if kind.name == "numeric":
        return Decimal(0)
    return [] if kind.element else None


@dataclass
class Portal:
    prepared: Prepared
    values: list[object] = field(default_factory=list)
    formats: list[bool] = field(default_factory=list)  # of the result's columns, as `formats_for` takes them
    outcome: Outcome | None = None  # once it has run
    is_held: bool = False  # a cursor WITH HOLD outlives its transaction, if that commits
    is_committed: bool = False
    columns: list[Column] | None = None  # if the client was told them before it ran

    @property
    def rows(self) -> Rows | None:
        return self.outcome.rows if self.outcome else None


class Named(dict[str, T]):
    """A session's prepared statements or portals. Only the unnamed one may be overwritten."""

    def __init__(self, noun: str, missing_state: str, taken_state: str) -> None:
        self._noun = noun
        self._missing_state = missing_state
        self._taken_state = taken_state

    def add(self, name: str, item: T) -> None:
        if name and name in self:
            raise ServerError(self._taken_state, f'{self._noun} "{name}" already exists')
        if name and len(self) >= OPEN_OBJECTS:
            raise ServerError(
                sqlstates.PROGRAM_LIMIT_EXCEEDED,
                f"A connection holds at most {OPEN_OBJECTS:,} {self._noun}s. Close some.",
            )
        self[name] = item

    def find(self, name: str) -> T:
        if name not in self:
            raise ServerError(self._missing_state, f'{self._noun} "{name}" does not exist')
        return self[name]

    def remove(self, name: str) -> None:
        self.find(name)  # it raises if there is none
        del self[name]
