"""Prepared statements: the types of their parameters and of their columns, found without running them."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

import duckdb

from footsql.database.expansion import expand, our_calls
from footsql.database.failures import plain_errors
from footsql.engine import Engine
from footsql.errors import Error
from footsql.models.registry import ModelType, TableFunction
from footsql.server.catalogue.casts import casts
from footsql.server.catalogue.dialect import rewrite
from footsql.server.failures import ServerError, unsupported
from footsql.server.session.rows import Outcome, Rows
from footsql.server.session.session import Session
from footsql.server.values.types import BY_NAME, BY_OID, TEXT, Column, PgType, columns_of, pg_type
from footsql.sql.quoting import identifier
from footsql.sql.statements import Statement
from footsql.sql.tokens import Edit, Token, splice, tokenize

_UNKNOWN = (0, 705)
_MAX_PARAMETERS = 65_535


@dataclass
class Prepared:
    statement: Statement | None  # None if it is empty
    types: list[PgType] = field(default_factory=list)
    columns: list[Column] | None = None  # once the client has been told them


@dataclass
class Portal:
    prepared: Prepared
    values: list[Any] = field(default_factory=list)
    formats: list[bool] = field(default_factory=list)
    outcome: Outcome | None = None
    is_held: bool = False  # a cursor WITH HOLD outlives its transaction, if that commits
    is_committed: bool = False

    @property
    def rows(self) -> Rows | None:
        return self.outcome.rows if self.outcome else None


def prepare(session: Session, statement: Statement, oids: list[int]) -> Prepared:
    """Settle each parameter's type, and cast it to that type, so that the columns' types never depend on a value."""
    tokens = tokenize(statement.text)
    markers = {
        at: int(tokens[at + 1].text[:9])
        for at, token in enumerate(tokens[:-1])
        if token.text == "$" and tokens[at + 1].text.isdecimal()
    }
    count = max([len(oids), *markers.values()])
    if count > _MAX_PARAMETERS or 0 in markers.values():
        raise ServerError("42P02", f"Parameters are numbered from $1 to ${_MAX_PARAMETERS}.")
    if foreign := [oid for oid in oids if oid not in BY_OID and oid not in _UNKNOWN]:
        raise unsupported(f"A parameter has type {foreign[0]}, which footsql does not have. Send it as text.")
    known = {number: BY_OID[oid] for number, oid in enumerate(oids, 1) if oid in BY_OID}
    if set(markers.values()) - set(known):
        known = _cast_types(tokens, markers) | known
    if set(markers.values()) - set(known):
        known = _inferred_types(session, statement, tokens, markers, known) | known
    types = [known.get(number, TEXT) for number in range(1, count + 1)]
    edits = [
        Edit(tokens[at].start, tokens[at + 1].end, f"CAST(${number} AS {types[number - 1].duckdb})")
        for at, number in markers.items()
        if types[number - 1].duckdb
    ]
    return Prepared(replace(statement, text=splice(statement.text, edits)), types)


def _cast_types(tokens: list[Token], markers: dict[int, int]) -> dict[int, PgType]:
    """Return the types of the parameters that are cast, as in `$1::date`."""
    found = {}
    for cast in casts(tokens):
        if cast.operand.start in markers and len(cast.operand) == 2:
            kind = BY_NAME.get(cast.name) or _named_type(cast.name)
            found[markers[cast.operand.start]] = kind.array if cast.is_array and not kind.element else kind
    return found


def _named_type(name: str) -> PgType:
    try:
        return pg_type(str(duckdb.sqltype({"float": "double"}.get(name, name))))
    except duckdb.Error:
        return TEXT


def _inferred_types(
    session: Session, statement: Statement, tokens: list[Token], markers: dict[int, int], known: dict[int, PgType]
) -> dict[int, PgType]:
    """Ask DuckDB's binder what the other parameters are compared with or stored in."""
    edits, lists = [], set()
    for at, number in markers.items():
        if number in known:
            null = f"CAST(NULL AS {known[number].duckdb})" if known[number].duckdb else "NULL"
            edits.append(Edit(tokens[at].start, tokens[at + 1].end, null))
        elif at >= 2 and tokens[at - 1].text == "(" and tokens[at - 2].word in ("ANY", "ALL", "SOME"):
            edits.append(Edit(tokens[at - 2].start, tokens[at - 2].end, ""))  # it can infer an element, not a list
            lists.add(number)
    found = {}
    session.transaction.check()
    session.free_connection()
    # Running the statement will report what is wrong with it.
    with suppress(Error), plain_errors():
        engine = session.db.engine
        text = _without_fits(engine, rewrite(splice(statement.text, edits)).text)
        if all(isinstance(function, TableFunction) and function.in_views for _, function in our_calls(engine, text)):
            text = expand(engine, text)
        session.permissions.vet(text)
        for name, kind in engine.connection._bind(text)[2]:
            found[int(name) if name.isdecimal() else 0] = pg_type(str(kind))
    return found | {number: found.get(number, TEXT).array for number in lists}


def _without_fits(engine: Engine, text: str) -> str:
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


def result_columns(session: Session, statement: Statement, types: list[PgType]) -> list[Column]:
    samples: list[Any] = [Decimal(0) if kind.name == "numeric" else [] if kind.element else None for kind in types]
    with session.adapted(statement, samples) as adapted:
        text = adapted.statement.text
        session.transaction.enter(writes=False)
        if session.permissions.classify(text):  # it has RETURNING
            with plain_errors(statement):
                session.permissions.vet(text)
                bound = session.db.engine.connection._bind(text, with_writes=True, values=list(adapted.values) or None)
            return columns_of(bound[0], bound[1], adapted.in_catalogue)
        unfitted = replace(adapted.statement, text=_without_fits(session.db.engine, text))
        result = session.db.run(unfitted, adapted.values or None)  # a query does not run until it is read
        return columns_of(result.columns, result.types, adapted.in_catalogue)
