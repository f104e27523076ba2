"""The parts of an upgrade that SQL cannot say, as they depend on what the user has made."""

import re

from footsql.engine import Engine
from footsql.sql.quoting import identifier, literal

_NEW_COLUMN = re.compile(r"^ALTER TABLE (\w+) ADD COLUMN (IF NOT EXISTS )?(\w+) (\w+)", re.MULTILINE)
_NEW_RELATION = re.compile(r"^CREATE (?:TABLE|VIEW) (\w+) ", re.MULTILINE)
_COLUMNS = """
    SELECT lower(column_name), data_type FROM duckdb_columns()
    WHERE database_name = current_database() AND schema_name = 'main' AND lower(table_name) = ?
"""
_VIEWS = """
    SELECT lower(view_name), sql FROM duckdb_views()
    WHERE database_name = current_database() AND schema_name = 'main' AND NOT internal
"""
_KEY_COMMENTS = {
    "shot_features": "Identifies the shooter, in every source.",
    "goal_line_misses": "NULL.",
    "pitch_grid": "NULL.",
}


def make_room(engine: Engine, migration: str) -> None:
    """Add `_own` to the name of a user's table, view or column that a migration needs.

    A column that is added IF NOT EXISTS takes over the user's, with its values, if that has the same type.
    """
    for table, may_exist, column, sql_type in _NEW_COLUMN.findall(migration):
        users_type = _columns(engine, table).get(column)
        if users_type and not (may_exist and users_type == sql_type):
            engine.execute(f"ALTER TABLE {table} RENAME COLUMN {column} TO {column}_own")

    for name in _NEW_RELATION.findall(migration):
        if _columns(engine, name):
            kind = "VIEW" if name in dict(engine.execute(_VIEWS)) else "TABLE"
            engine.execute(f"ALTER {kind} {name} RENAME TO {name}_own")


def describe_player_keys(engine: Engine) -> None:
    """Comment on the new column of each view of shots that the user has not dropped or replaced."""
    views: dict[str, str] = dict(engine.execute(_VIEWS))
    for view, comment in _KEY_COMMENTS.items():
        if "features_of(" not in views.get(view, ""):
            continue
        # A view learns of a new column when it is next read. Creating it anew would lose its other comments.
        if "player_key" in engine.connection.sql(f"FROM {identifier(view)}").columns:
            engine.execute(f"COMMENT ON COLUMN {identifier(view)}.player_key IS {literal(comment)}")


def fill_player_keys(engine: Engine) -> None:
    from footsql.load.linking.players.linker import fill_keys  # late, as most commands load nothing

    fill_keys(engine)


def _columns(engine: Engine, table: str) -> dict[str, str]:
    return dict(engine.execute(_COLUMNS, [table]))
