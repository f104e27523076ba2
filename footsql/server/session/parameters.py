"""Settles the types of a statement's parameters as PostgreSQL does, without running it."""

import re
from contextlib import suppress
from dataclasses import replace

import duckdb

from footsql.database.expansion import expand, our_calls
from footsql.database.failures import plain_errors
from footsql.errors import Error
from footsql.models.registry import TableFunction
from footsql.server.catalogue.casts import casts
from footsql.server.catalogue.dialect import rewrite
from footsql.server.failures import ServerError, unsupported
from footsql.server.session.prepared import Prepared, without_fits
from footsql.server.session.session import Session
from footsql.server.values.types import BY_NAME, BY_OID, TEXT, PgType, pg_type
from footsql.sql.statements import Statement
from footsql.sql.tokens import Edit, Token, splice, tokenize

_UNKNOWN = (0, 705)
_MAX_PARAMETERS = 65_535
_OPERATORS = ("+", "-", "*", "/", "//", "%", "&", "|", "<<", ">>")
# DuckDB infers nothing across an operator. But no operator takes this type, and the refusal names the other operand's.
_PROBE = "STRUCT(probe INTEGER)"
_REFUSAL = re.compile(rf"argument types '(\W+)\((?:(.+), )?{re.escape(_PROBE)}(?:, (.+))?\)'")
_UNTYPED = ('"NULL"', "UNKNOWN", "STRING_LITERAL")
# A parameter takes the type of the other operand, but for these.
_PARTNERS = {
    ("+", "time"): "interval",
    ("+", "timestamp"): "interval",
    ("+", "timestamptz"): "interval",
    ("*", "interval"): "float8",
    ("/", "interval"): "float8",
    # PostgreSQL keeps these whole, but DuckDB's division is of fractions, and `goals / 2.5` makes sense here.
    **{("/", integer): "float8" for integer in ("int2", "int4", "int8")},
}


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
        known = _Inference(session, statement.text, tokens, markers, known).types()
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


class _Inference:
    """Asks DuckDB's binder what parameters are compared with, stored in or computed with."""

    def __init__(
        self, session: Session, text: str, tokens: list[Token], markers: dict[int, int], known: dict[int, PgType]
    ) -> None:
        self._session = session
        self._text = text
        self._tokens = tokens
        self._markers = markers  # the index of each `$` among the tokens, and the parameter's number
        self._known = dict(known)

    def types(self) -> dict[int, PgType]:
        self._session.transaction.check()
        self._session.free_connection()
        found = self._from_context()
        operands = [at for at in self._markers if self._is_beside_an_operator(at)]
        for at in operands:
            self._session.clock.check()
            number = self._markers[at]
            if number not in self._known and (kind := found.get(number) or self._from_operator(at)):
                self._known[number] = kind
        if operands:  # in `goals + $1 > $2`, the second follows from the first
            found |= self._from_context()
        return found | self._known

    def _from_context(self) -> dict[int, PgType]:
        edits, lists = [], set()
        for at, number in self._markers.items():
            if number in self._known:
                edits.append(self._stand_in(at))
            elif at >= 2 and self._tokens[at - 1].text == "(" and self._tokens[at - 2].word in ("ANY", "ALL", "SOME"):
                keyword = self._tokens[at - 2]
                edits.append(Edit(keyword.start, keyword.end, ""))  # it can infer an element, not a list
                lists.add(number)
        found = {}
        with suppress(Error):  # running the statement will report what is wrong with it
            bound = self._bind(edits)
            found = {int(name): pg_type(kind) for name, kind in bound.items() if name.isdecimal() and kind != "UNKNOWN"}
        return found | {number: found.get(number, TEXT).array for number in lists}

    def _is_beside_an_operator(self, at: int) -> bool:
        before, after = at - 1, at + 2
        while self._text_at(before) == "(" and self._text_at(after) == ")":
            before, after = before - 1, after + 1
        return self._text_at(before) in _OPERATORS or self._text_at(after) in _OPERATORS

    def _from_operator(self, at: int) -> PgType | None:
        edits = [self._stand_in(other) for other in self._markers if other != at]
        try:
            self._bind([*edits, self._replace(at, f"CAST(NULL AS {_PROBE})")])
        except Error as error:
            if refusal := _REFUSAL.search(error.message):
                return self._partner(at, refusal[1], refusal[2] or refusal[3])
        return None

    def _partner(self, at: int, operator: str, other: str | None) -> PgType:
        """Return the type that PostgreSQL gives a parameter whose other operand has this type of DuckDB's."""
        if other is None or other in _UNTYPED or (operator, other) == ("+", "DATE"):  # days, or an interval?
            marker = f"${self._markers[at]}"
            message = f"operator is not unique: {marker} could have several types beside {operator}"
            raise ServerError("42725", f"{message}. Cast it, as in {marker}::integer or {marker}::interval.")
        if other == "INTEGER_LITERAL":
            nearby = [self._text_at(index) for index in range(at - 3, at + 5)]
            is_wide = any(text.isdecimal() and float(text) >= 2**31 for text in nearby)
            other = "BIGINT" if is_wide else "INTEGER"
        kind = pg_type(other)
        return BY_NAME[_PARTNERS.get((operator, kind.name), kind.name)]

    def _text_at(self, at: int) -> str:
        return self._tokens[at].text if 0 <= at < len(self._tokens) else ""

    def _stand_in(self, at: int) -> Edit:
        """Put a NULL in a parameter's place, of its type if that is known."""
        kind = self._known.get(self._markers[at], TEXT)
        name = "DECIMAL" if kind.name == "numeric" else kind.duckdb
        return self._replace(at, f"CAST(NULL AS {name})" if name else "NULL")

    def _replace(self, at: int, sql: str) -> Edit:
        return Edit(self._tokens[at].start, self._tokens[at + 1].end, sql)

    def _bind(self, edits: list[Edit]) -> dict[str, str]:
        """Return DuckDB's types for the parameters that these edits leave."""
        engine = self._session.db.engine
        with plain_errors():
            text = without_fits(engine, rewrite(splice(self._text, edits)).text)
            if all(isinstance(call, TableFunction) and call.in_views for _, call in our_calls(engine, text)):
                text = expand(engine, text)
            self._session.permissions.vet(text)
            return {name: str(kind) for name, kind in engine.connection._bind(text)[2]}
