"""Gives each error the SQLSTATE by which PostgreSQL's clients tell errors apart."""

import re

from footsql.database.failures import WRITE_CONFLICT
from footsql.errors import DatabaseError, Error, Forbidden, ModelError

CANCELLED = "57014"
OUT_OF_MEMORY = "53200"

# By message, as an error in the middle of a result comes through Arrow and loses its class. The first match wins.
_STATES = {
    r"Parser Error|Syntax Error": "42601",
    r"Catalog Error: .*already exists": "42P07",
    r"Catalog Error: \w+ (Function|Macro)|Binder Error: (No function matches|Could not choose a best|Macro)": "42883",
    r"(Catalog|Binder) Error: (Table|View) with name|Binder Error: Referenced table": "42P01",
    r"Catalog Error: Schema": "3F000",
    r"Catalog Error": "42704",
    r"Binder Error: (Referenced column|.*does not have a column)": "42703",
    r"Binder Error: Ambiguous": "42702",
    r"Binder Error: .*(GROUP BY clause|aggregate)": "42803",
    r"Binder Error: Cannot (compare|mix)|Mismatch Type Error": "42804",
    r"Binder Error": "42000",
    r"[\w ]+ Error: .*[Dd]ivision by zero": "22012",
    r"Conversion Error: .*(date|time|timestamp) field": "22007",
    r"Conversion Error: .*out of range|Out of Range Error": "22003",
    r"Conversion Error": "22P02",
    r"Constraint Error: NOT NULL": "23502",
    r"Constraint Error: CHECK": "23514",
    r"[\w ]+ Error: .*([Dd]uplicate key|UNIQUE constraint)": "23505",
    r"Constraint Error": "23000",
    r"TransactionContext Error: .*read-only": "25006",
    re.escape(WRITE_CONFLICT): "40001",
    r"TransactionContext Error": "25000",
    r"Dependency Error": "2BP01",
    r"Permission Error": "42501",
    r"Out of [Mm]emory": OUT_OF_MEMORY,
    r"INTERRUPT Error": CANCELLED,
    r"Not implemented Error": "0A000",
    r"Invalid Input Error": "22023",
    r"The disk is full": "53100",
    r"IO Error": "58030",
    r"(INTERNAL|FATAL) Error": "XX000",
}


class ServerError(Error):
    """An error that knows its SQLSTATE."""

    def __init__(self, state: str, message: str) -> None:
        super().__init__(message)
        self.state = state


class Fatal(ServerError):
    """An error that ends the connection."""


def unsupported(message: str) -> ServerError:
    return ServerError("0A000", message)


def sqlstate(error: Error) -> str:
    if isinstance(error, ServerError):
        return error.state
    if isinstance(error, Forbidden):
        return "42501"
    for pattern, state in _STATES.items():
        if re.match(pattern, error.message):
            return state
    if isinstance(error.__cause__, Error):
        return sqlstate(error.__cause__)
    return "22000" if isinstance(error, ModelError) else "58000" if isinstance(error, DatabaseError) else "42601"
