"""Brings a database up to this version's format, by the numbered SQL files in `migrations/`."""

from pathlib import Path

from footsql.database.upgrade_steps import (
    describe_features,
    fill_player_keys,
    fill_stages,
    keeping_users_views,
    make_room,
)
from footsql.engine import Engine
from footsql.errors import DatabaseError
from footsql.resources import bundled

_PLAYER_KEYS = 7  # the format that added them
_INFERRED_STAGES = 11
_NEW_FEATURES = {  # the columns that each format added to shot_features
    _PLAYER_KEYS: {"player_key": "Identifies the shooter, in every source."},
    10: {
        "last_action": "What led to the shot, such as pass, cross, through_ball or corner. NULL if unknown.",
        "seconds_since_last_action": "Seconds since that action. Only events tell it.",
        "ground_gained": "Metres nearer to the goal than where that action began. Only events tell it.",
        "attack_speed": "Metres a second towards the goal, over the last 10 seconds. Only events tell it.",
    },
}

_LEDGER = """
    CREATE SCHEMA IF NOT EXISTS footsql_meta;
    CREATE TABLE IF NOT EXISTS footsql_meta.migrations (
        version INTEGER NOT NULL, name VARCHAR NOT NULL, applied_at TIMESTAMP NOT NULL
    );
"""


def migration_files() -> dict[int, Path]:
    """Return each migration by its number, in order."""
    files = {}
    for file in sorted(bundled("migrations").glob("*.sql")):
        number, _, _ = file.name.partition("_")
        files[int(number)] = file
    return files


def format_version(engine: Engine, path: str) -> int:
    """Return the number of the last migration applied: 0 for an empty file."""
    tables = engine.execute("SELECT schema_name, table_name FROM duckdb_tables() WHERE NOT temporary")
    if ("footsql_meta", "migrations") in tables:
        newest = engine.execute("SELECT max(version) FROM footsql_meta.migrations")[0][0]
        return int(newest or 0)
    if tables or engine.execute("SELECT 1 FROM duckdb_views() WHERE NOT internal AND NOT temporary"):
        raise DatabaseError(
            f"{path} is a DuckDB file, but not a footsql database. It was left as it is: give --db a new path, "
            "and ATTACH this file there to use its tables."
        )
    return 0


def migrate(engine: Engine, path: str, read_only: bool) -> list[str]:
    """Apply each pending migration in a transaction of its own, and return their names."""
    files = migration_files()
    version = format_version(engine, path)
    newest = max(files)
    if version > newest:
        raise DatabaseError(
            f"{path} was written by a newer footsql (format {version}; this one reads up to {newest}). "
            "It was left as it is: upgrade footsql to open it."
        )
    pending = {number: file for number, file in files.items() if number > version}
    if pending and read_only:
        raise DatabaseError(f"{path} has an older format. Run `footsql migrate` on it first.")
    for number, file in pending.items():
        with engine.transaction():
            migration = file.read_text(encoding="utf-8")
            if version == 0:  # a new file has nothing of the user's
                engine.execute(_LEDGER + migration)
            else:
                make_room(engine, migration)
                with keeping_users_views(engine, migration):
                    engine.execute(migration)
            engine.execute("INSERT INTO footsql_meta.migrations VALUES (?, ?, now())", [number, file.stem])
            if number in _NEW_FEATURES:
                describe_features(engine, _NEW_FEATURES[number])
            if number == newest and 0 < version < _PLAYER_KEYS:  # last, as linking needs today's tables
                fill_player_keys(engine)
            if number == newest and 0 < version < _INFERRED_STAGES:
                fill_stages(engine)
    return [file.stem for file in pending.values()]
