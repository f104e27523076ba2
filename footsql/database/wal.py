"""Notices a database that has been parted from its write-ahead log, or put beside another's.

DuckDB refuses a log of another file or of a later checkpoint. For the cases that it cannot see, the file carries a
mark, as the comment on the table of migrations.
"""

import os
from pathlib import Path

import duckdb

from footsql.database.migrations import migration_files
from footsql.errors import DatabaseError
from footsql.sql.quoting import literal

SERVED = "A server has this file open."
BACKUP = "A backup that has not been opened for writing."
_WHAT_IT_IS = "A .wal file is the write-ahead log: a database's latest changes, not yet in its main file."
_MARK = """
    SELECT comment FROM duckdb_tables()
    WHERE database_name = current_database() AND schema_name = 'footsql_meta' AND table_name = 'migrations'"""


def log_of(file: Path) -> Path:
    return Path(f"{os.path.realpath(file)}.wal")


def mark_sql(mark: str | None, catalogue: str | None = None) -> str:
    table = f"{catalogue}.footsql_meta.migrations" if catalogue else "footsql_meta.migrations"
    return f"COMMENT ON TABLE {table} IS {literal(mark)}"


def check_log_has_database(file: Path) -> None:
    """DuckDB would delete the log, and start an empty database."""
    log = log_of(file)
    if not os.path.isfile(log):  # noqa: PTH113 (never raises)
        return
    if not file.exists() or file.stat().st_size == 0:
        raise DatabaseError(
            f"{file} is missing or empty, but {log.name} is there. {_WHAT_IT_IS} "
            "If the database was moved, move the log with it. To start a new database here, delete the log."
        )


def may_lack_log(file: Path) -> bool:
    """Ask before opening. A server that is killed just after a checkpoint leaves no log, but does leave its address."""
    log = log_of(file)
    notice = log.with_suffix(".server")
    return not os.path.exists(log) and not os.path.exists(notice)  # noqa: PTH110 (never raises)


def settle_mark(connection: duckdb.DuckDBPyConnection, file: Path, lacks_log: bool, read_only: bool) -> None:
    """Refuse a served file that came without its log. Otherwise clear any mark."""
    rows = connection.execute(_MARK).fetchall()
    mark = rows[0][0] if rows else None
    if mark == SERVED and lacks_log:
        log = log_of(file)
        raise DatabaseError(
            f"{file} was copied while it was being served, and came without {log.name}. {_WHAT_IT_IS} "
            "Copy both files, or better, use `footsql backup`. "
            f"To open it without those changes, make an empty file named {log.name} beside it."
        )
    if read_only or mark not in (SERVED, BACKUP):
        return
    version = connection.execute("SELECT max(version) FROM footsql_meta.migrations").fetchall()[0][0]
    if version <= max(migration_files()):  # a newer footsql's file is left as it is
        # After a checkpoint, this file's log no longer fits the backup, should that be restored a second time.
        connection.execute(f"{mark_sql(None)}; CHECKPOINT").fetchall()


def explain_foreign_log(file: Path) -> str:
    log = log_of(file)
    return (
        f"{log} was not written for this copy of {file.name}, so neither was changed. {_WHAT_IT_IS} "
        "If you have restored a backup, the log is the old database's: move it away, and try again."
    )
