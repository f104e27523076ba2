"""Decides whether a path is the database or one of the files beside it, which no output may land on.

Paths are compared through `stat` alone, as opening the database file would drop this process's lock on it.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from footsql.engine import Engine
from footsql.errors import Error

# DuckDB's logs and its folder for spilling, then the server's accounts and its address.
_SIDE_FILES = (".wal", ".wal.checkpoint", ".wal.recovery", ".tmp", ".users", ".users-journal", ".server")
_OWN_DATABASE = "SELECT path FROM duckdb_databases() WHERE NOT internal ORDER BY database_oid LIMIT 1"

# A device, an inode and a name. The name is empty where the inode is the file's own rather than its folder's.
_Identity = tuple[int, int, str]


def database_file(engine: Engine) -> str | None:
    """Return the full path of the open database, whatever the working folder is by now. One in memory has none."""
    path: str | None = engine.execute(_OWN_DATABASE)[0][0]
    return path


def check_outputs(database: str | None, outputs: Iterable[str | os.PathLike[str]]) -> None:
    """Refuse if writing or deleting any of these paths would touch the database or a side file."""
    if database is None:
        return
    file = _real(database)
    own_files = _own_files(file)
    for output in outputs:
        if touched := _touched(_real(output), own_files):
            what = "the database itself" if touched == file else "a file that belongs to the database"
            raise Error(f"This would write over {touched}, {what}. Nothing was written: choose another path.")


def _own_files(database: Path) -> dict[_Identity, Path]:
    """Return the database and its side files, under each of their identities."""
    side_files = [Path(f"{database}{suffix}") for suffix in _SIDE_FILES]
    found = {}
    for file in [database, *side_files]:
        for identity in _identities(file) | _identities(_real(file)):
            found[identity] = file
    return found


def _touched(target: Path, own_files: dict[_Identity, Path]) -> Path | None:
    for place in (target, *target.parents):  # a file in the .tmp folder counts, as does a folder named like the log
        for identity in _identities(place):
            if identity in own_files:
                return own_files[identity]
    return None


def _real(path: str | os.PathLike[str]) -> Path:
    # Unlike Path's methods, these raise neither for '~nobody' nor for a loop of links.
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


def _identities(path: Path) -> set[_Identity]:
    """Return what two spellings of a file share: its inode if it exists, and its folder's inode with its name."""
    identities = set()
    with suppress(OSError):
        file = path.stat()
        identities.add((file.st_dev, file.st_ino, ""))
    with suppress(OSError):
        folder = path.parent.stat()
        name = normalize("NFC", path.name).casefold()  # as on macOS and Windows
        identities.add((folder.st_dev, folder.st_ino, name))
    return identities
