"""Everything that a command may ask the server to do. Each call has a method of its name in `remote.py`."""

from collections.abc import Callable

import duckdb

from footsql.errors import DatabaseError
from footsql.sql.parameters import Parameters

_Connection = duckdb.DuckDBPyConnection
_Relation = duckdb.DuckDBPyRelation


def _sql(connection: _Connection, query: str, params: Parameters) -> _Relation:
    return connection.sql(query, params=params)


def _type_names(relation: _Relation) -> list[str]:
    return [str(kind) for kind in relation.types]  # a DuckDB type cannot be pickled


# By the kind of object, then by name. A function is given the object, and then the command's arguments.
CALLS: dict[str, dict[str, Callable[..., object]]] = {
    "connection": {
        "sql": _sql,
        "execute": _Connection.execute,
        "fetchall": _Connection.fetchall,
        "fetchmany": _Connection.fetchmany,
        "abort": _Connection.abort,
        "register": _Connection.register,
        "unregister": _Connection.unregister,
    },
    "relation": {
        "columns": lambda relation: relation.columns,
        "types": _type_names,
        "sql_query": _Relation.sql_query,
        "select": _Relation.select,
        "limit": _Relation.limit,
        "materialize": _Relation.materialize,
        "fetchall": _Relation.fetchall,
        "fetchnumpy": _Relation.fetchnumpy,
        "df": _Relation.df,
        "to_arrow_table": _Relation.to_arrow_table,
        "to_arrow_reader": _Relation.to_arrow_reader,
        "__str__": str,
    },
    "reader": {
        "__next__": next,
        "close": lambda reader: reader.close(),
    },
}


def find_call(kind: str, name: str) -> Callable[..., object]:
    try:
        return CALLS[kind][name]
    except KeyError:
        raise DatabaseError(f"The server has no call '{name}' on a {kind}. Stop the server to run this.") from None
