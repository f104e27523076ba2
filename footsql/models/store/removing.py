"""Drops a model, or its old versions, unless something uses them. Each is one transaction."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import duckdb

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.models.store.dependencies import definitions, model_of, models_named, models_used
from footsql.sql.quoting import identifier

_TABLES = ("versions", "coefficients", "diagnostics", "notes")
# A model's members are its macros and its look-up tables.
_MEMBERS = """
    FROM (
        SELECT 'TABLE', schema_name, table_name AS name, database_name FROM duckdb_tables()
        UNION ALL
        SELECT 'MACRO', schema_name, function_name, database_name FROM duckdb_functions() WHERE NOT internal
    )
    WHERE database_name = current_database()
      AND (schema_name = 'model' OR (schema_name = 'model_store' AND contains(name, '@')))
"""


def drop(engine: Engine, name: str) -> None:
    """Drop every version of a model."""

    def is_its_own(member: str) -> bool:
        return model_of(member) == name.lower()

    with engine.transaction():
        users = []
        for definition in definitions(engine):
            if any(is_its_own(member) for member in models_used(definition.sql)):
                users.append(str(definition))
        if users:
            raise ModelError(f"Model '{name}' is used by {', '.join(users)}. Drop or change that first.", about=name)
        _drop_members(engine, is_its_own)
        for table in _TABLES:
            engine.execute(f"DELETE FROM model_store.{table} WHERE model = ?", [name])


def prune(engine: Engine, names: Sequence[str], keep: int) -> list[str]:
    """Drop these models' versions, except the newest `keep` and those in use. Return the dropped, as `name@2`."""
    if keep < 1:
        raise ModelError("Keep at least 1 version, the current one. DROP MODEL removes them all.")
    with engine.transaction():
        unused = _unused_versions(engine, names, keep)
        labels = {label.lower() for label in unused}
        _drop_members(engine, lambda member: _version_of(member) in labels)
        for table in _TABLES:
            engine.execute(f"DELETE FROM model_store.{table} WHERE model || '@' || version IN ?::VARCHAR[]", [unused])
    if not engine.in_transaction():
        with suppress(duckdb.TransactionException):  # while others write, the next checkpoint frees the space instead
            engine.execute("CHECKPOINT")
    return unused


def _unused_versions(engine: Engine, names: Sequence[str], keep: int) -> list[str]:
    versions = engine.execute("""
        SELECT model, model || '@' || version, query, row_number() OVER (PARTITION BY model ORDER BY version DESC)
        FROM model_store.versions ORDER BY fitted_at DESC""")
    used: set[str] = set()
    for definition in definitions(engine):
        used |= models_used(definition.sql)
    unused = []
    for model, label, query, age in versions:  # newest first, as a query can name only an earlier fit
        is_old = model in names and age > keep
        if is_old and label.lower() not in used:
            unused.append(label)
        else:
            used |= models_named(query)
    return unused[::-1]


def _version_of(member: str) -> str:
    """Return `xg@2` for the macro of that name, and for the table `xg@2 lookup 1`."""
    model, at_sign, rest = member.lower().partition("@")
    number = rest.partition(" ")[0]
    return model + at_sign + number


def _drop_members(engine: Engine, is_wanted: Callable[[str], bool]) -> None:
    """Drop macros and look-up tables, chosen by name."""
    for kind, schema, member, _ in engine.execute(_MEMBERS):
        if is_wanted(member):
            engine.execute(f"DROP {kind} {schema}.{identifier(member)}")
