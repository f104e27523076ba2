"""Gives each error the SQLSTATE by which PostgreSQL's clients tell errors apart."""

import re

from footsql.database.failures import WRITE_CONFLICT
from footsql.errors import DatabaseError, Error, Forbidden, ModelError
from footsql.server import sqlstates

# By message, as an error in the middle of a result comes through Arrow and loses its class. The first match wins.
_STATES = {
    r"Parser Error|Syntax Error": sqlstates.SYNTAX_ERROR,
    r"Catalog Error: .*already exists": sqlstates.DUPLICATE_TABLE,
    r"Catalog Error: \w+ (Function|Macro)": sqlstates.UNDEFINED_FUNCTION,
    r"Binder Error: (No function matches|Could not choose a best|Macro)": sqlstates.UNDEFINED_FUNCTION,
    r"(Catalog|Binder) Error: (Table|View) with name|Binder Error: Referenced table": sqlstates.UNDEFINED_TABLE,
    r"Catalog Error: Schema": sqlstates.INVALID_SCHEMA_NAME,
    r"Catalog Error": sqlstates.UNDEFINED_OBJECT,
    r"Binder Error: (Referenced column|.*does not have a column)": sqlstates.UNDEFINED_COLUMN,
    r"Binder Error: Ambiguous": sqlstates.AMBIGUOUS_COLUMN,
    r"Binder Error: .*(GROUP BY clause|aggregate)": sqlstates.GROUPING_ERROR,
    r"Binder Error: Cannot (compare|mix)|Mismatch Type Error": sqlstates.DATATYPE_MISMATCH,
    r"Binder Error": sqlstates.SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION,
    r"[\w ]+ Error: .*[Dd]ivision by zero": sqlstates.DIVISION_BY_ZERO,
    r"Conversion Error: .*(date|time|timestamp) field": sqlstates.INVALID_DATETIME_FORMAT,
    r"Conversion Error: .*out of range|Out of Range Error": sqlstates.NUMERIC_VALUE_OUT_OF_RANGE,
    r"Conversion Error": sqlstates.INVALID_TEXT_REPRESENTATION,
    r"Constraint Error: NOT NULL": sqlstates.NOT_NULL_VIOLATION,
    r"Constraint Error: CHECK": sqlstates.CHECK_VIOLATION,
    r"[\w ]+ Error: .*([Dd]uplicate key|UNIQUE constraint)": sqlstates.UNIQUE_VIOLATION,
    r"Constraint Error": sqlstates.INTEGRITY_CONSTRAINT_VIOLATION,
    r"TransactionContext Error: .*read-only": sqlstates.READ_ONLY_SQL_TRANSACTION,
    re.escape(WRITE_CONFLICT): sqlstates.SERIALIZATION_FAILURE,
    r"TransactionContext Error": sqlstates.INVALID_TRANSACTION_STATE,
    r"Dependency Error": sqlstates.DEPENDENT_OBJECTS_STILL_EXIST,
    r"Permission Error": sqlstates.INSUFFICIENT_PRIVILEGE,
    r"Out of [Mm]emory": sqlstates.OUT_OF_MEMORY,
    r"INTERRUPT Error": sqlstates.QUERY_CANCELED,
    r"Not implemented Error": sqlstates.FEATURE_NOT_SUPPORTED,
    r"Invalid Input Error": sqlstates.INVALID_PARAMETER_VALUE,
    r"The disk is full": sqlstates.DISK_FULL,
    r"IO Error": sqlstates.IO_ERROR,
    r"(INTERNAL|FATAL) Error": sqlstates.INTERNAL_ERROR,
}


class ServerError(Error):
    """An error that knows its SQLSTATE."""

    def __init__(self, state: str, message: str) -> None:
        super().__init__(message)
        self.state = state


class Fatal(ServerError):
    """An error that ends the connection."""


def unsupported(message: str) -> ServerError:
    return ServerError(sqlstates.FEATURE_NOT_SUPPORTED, message)


def sqlstate(error: Error) -> str:
    if isinstance(error, ServerError):
        return error.state
    if isinstance(error, Forbidden):
        return sqlstates.INSUFFICIENT_PRIVILEGE
    for pattern, state in _STATES.items():
        if re.match(pattern, error.message):
            return state
    if isinstance(error.__cause__, Error):
        return sqlstate(error.__cause__)
    if isinstance(error, ModelError):
        return sqlstates.DATA_EXCEPTION
    if isinstance(error, DatabaseError):
        return sqlstates.SYSTEM_ERROR
    return sqlstates.SYNTAX_ERROR
