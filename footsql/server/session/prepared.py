"""Prepared statements and portals, and the columns that they will give, found without running them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from footsql.database.expansion import expand, our_calls
from footsql.database.failures import plain_errors
from footsql.engine import Engine
from footsql.models.registry import ModelType
from footsql.server.session.rows import Outcome, Rows
from footsql.server.session.session import Session
from footsql.server.values.types import Column, PgType, columns_of
from footsql.sql.parameters import inline
from footsql.sql.quoting import identifier
from footsql.sql.statements import Statement
from footsql.sql.tokens import Edit, splice


@dataclass
class Prepared:
    statement: Statement | None  # None if it is empty
    types: list[PgType] = field(default_factory=list)
    columns: list[Column] | None = None  # once the client has been told them

    @property
    def samples(self) -> list[Any]:
        """Values that stand in for the parameters before there are any."""
        return [Decimal(0) if kind.name == "numeric" else [] if kind.element else None for kind in self.types]


@dataclass
class Portal:
    prepared: Prepared
    values: list[Any] = field(default_factory=list)
    formats: list[bool] = field(default_factory=list)
    outcome: Outcome | None = None
    is_held: bool = False  # a cursor WITH HOLD outlives its transaction, if that commits
    is_committed: bool = False
    columns: list[Column] | None = None  # if the client was told them before it ran

    @property
    def rows(self) -> Rows | None:
        return self.outcome.rows if self.outcome else None


def without_fits(engine: Engine, text: str) -> str:
    """Put a query with the same columns and parameters in the place of each unsaved fit, which cannot run yet."""
    edits = []
    for call, function in our_calls(engine, text):
        if isinstance(function, ModelType):
            tests = [
                f"EXISTS {a.sql}" if a.sql[0] == "(" else f"{a.sql} IS NULL" for a in call.arguments if "$" in a.sql
            ]
            query = f"SELECT * EXCLUDE (model) FROM main.model_coefficients WHERE {' AND '.join(['false', *tests])}"
            alias = "" if call.has_alias else f" AS {identifier(call.name)}"
            edits.append(Edit(call.start, call.end, f"({query}){alias}"))
    return splice(text, edits)


def result_columns(session: Session, statement: Statement, values: Sequence[Any]) -> list[Column]:
    engine = session.db.engine
    with session.adapted(statement, values) as adapted:
        text, values = adapted.statement.text, adapted.values
        session.transaction.enter(writes=False)
        if session.permissions.classify(text):  # it has RETURNING
            with plain_errors(statement):
                if our_calls(engine, text):
                    text, values = expand(engine, without_fits(engine, inline(text, values))), ()
                session.permissions.vet(text)
                bound = engine.connection._bind(text, with_writes=True, values=list(values) or None)
            return columns_of(bound[0], bound[1], adapted.in_catalogue)
        unfitted = replace(adapted.statement, text=without_fits(engine, text))
        result = session.db.run(unfitted, values or None)  # a query does not run until it is read
        return columns_of(result.columns, result.types, adapted.in_catalogue)
