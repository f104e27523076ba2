"""Decides whether a path is the database or one of the files beside it, which no output may land on.

Paths are compared through `stat` alone, as opening the database file would drop this process's lock on it.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from unicodedata import normalize

from footsql.engine import Engine
from footsql.errors import Error

# DuckDB's logs and its folder for spilling, then the server's accounts and its address.
_SIDE_FILES = (".wal", ".wal.checkpoint", ".wal.recovery", ".tmp", ".users", ".users-journal", ".server")
_OWN_DATABASE = "SELECT path FROM duckdb_databases() WHERE NOT internal ORDER BY database_oid LIMIT 1"


def database_file(engine: Engine) -> str | None:
    """The full path of the open database, whatever the working folder is by now. One in memory has none."""
    return engine.execute(_OWN_DATABASE)[0][0]


def check_outputs(database: str | None, outputs: Iterable[str | os.PathLike[str]]) -> None:
    """Refuse if writing or deleting any of these paths would touch the database or a side file."""
    if database is None:
        return
    file = _real(database)
    own_files = [file, *(Path(f"{file}{suffix}") for suffix in _SIDE_FILES)]
    owners = {mark: own for own in own_files for mark in _marks(own) | _marks(_real(own))}
    for output in outputs:
        target = _real(output)
        for place in (target, *target.parents):  # a file in the .tmp folder counts, as does a folder named like the log
            for mark in _marks(place) & owners.keys():
                what = "the database itself" if owners[mark] == file else "a file that belongs to the database"
                raise Error(f"This would write over {owners[mark]}, {what}. Nothing was written: choose another path.")


def _real(path: str | os.PathLike[str]) -> Path:
    # Unlike Path's methods, these raise neither for '~nobody' nor for a loop of links.
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


def _marks(path: Path) -> set[tuple[int, int, str]]:
    """What two spellings of a file share: its inode if it exists, and its folder's inode with its name."""
    name = normalize("NFC", path.name).casefold()  # as on macOS and Windows
    marks = set()
    for existing, rest in ((path, ""), (path.parent, name)):
        try:
            status = existing.stat()
        except OSError:
            continue
        marks.add((status.st_dev, status.st_ino, rest))
    return marks
