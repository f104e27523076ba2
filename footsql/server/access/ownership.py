"""Records which account made each table, view and model. What has no record is the database owner's.

A table's or view's record is a mark at the start of its comment. So it follows the table through renames and
backups, and is gone when the database's owner replaces the table with another of the same name.
"""

import re
from typing import NamedTuple

from footsql.engine import Engine
from footsql.server.access.accounts import NAME
from footsql.sql.quoting import identifier, literal

MARK = rf"^\[owner: ({NAME})\] ?"

_RELATIONS = """
    FROM (
        SELECT 'TABLE', database_name, table_name AS name, comment, schema_name FROM duckdb_tables()
        UNION ALL
        SELECT 'VIEW', database_name, view_name, comment, schema_name FROM duckdb_views()
    )
    WHERE schema_name = 'main' AND lower(name) = lower(coalesce($1, name))
"""
_FIRST_FIT = """
    SELECT model, min(fitted_at) AS first_fitted_at FROM model_store.versions
    WHERE lower(model) = lower($1) GROUP BY model
"""


class Relation(NamedTuple):
    kind: str
    database: str
    name: str
    comment: str | None
    schema: str

    @property
    def owner(self) -> str | None:
        mark = re.match(MARK, self.comment or "")
        return mark[1] if mark else None


def relations(engine: Engine, name: str | None) -> list[Relation]:
    """Return everything that an unqualified name could mean, temporary or not. None returns them all."""
    return [Relation(*row) for row in engine.execute(_RELATIONS, [name])]


def claim_relation(engine: Engine, name: str, account: str) -> None:
    for relation in relations(engine, name):
        if relation.owner != account:
            comment = f"[owner: {account}] {relation.comment or ''}".rstrip()
            path = f"{identifier(relation.database)}.main.{identifier(relation.name)}"
            engine.execute(f"COMMENT ON {relation.kind} {path} IS {literal(comment)}")


def model_owners(engine: Engine, name: str) -> list[str | None]:
    """Return the model's owner, or no one if there is no such model."""
    query = f"SELECT account FROM ({_FIRST_FIT}) LEFT JOIN footsql_meta.model_owners USING (model, first_fitted_at)"
    return [account for (account,) in engine.execute(query, [name])]


def claim_model(engine: Engine, name: str, account: str) -> None:
    if model_owners(engine, name) == [None]:
        engine.execute(f"INSERT INTO footsql_meta.model_owners SELECT *, $2 FROM ({_FIRST_FIT})", [name, account])
