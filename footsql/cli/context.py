"""What every command shares: the database, and the way notes and progress reach the user."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from footsql.errors import DatabaseError

if TYPE_CHECKING:
    from footsql.database import Database

_QUIET_SECONDS = 1.0
_PROGRESS_WIDTH = 79


def database_path() -> str:
    root = click.get_current_context().find_root()
    return str(root.params["db"])


@contextmanager
def open_database(path: str | None = None) -> Iterator["Database"]:
    """Open the database, or reach it through its server if one is running."""
    from footsql.cli.cancelling import cancellable
    from footsql.server.owner.connecting import connect

    with connect(path or database_path()) as db, cancellable(db):
        db.engine.on_progress = progress.show
        try:
            yield db
        finally:
            progress.clear()


def open_existing_database() -> AbstractContextManager["Database"]:
    """For a command that has no use for an empty database, so that a mistyped path does not make one."""
    from footsql.database.opening import MEMORY
    from footsql.database.wal import check_log_has_database

    path = database_path()
    file = Path(path).expanduser()
    if path != MEMORY and not os.path.exists(file):  # noqa: PTH110 (Path's method raises for a name that is too long)
        check_log_has_database(file)
        raise DatabaseError(
            f"There is no database at {path}: the file does not exist. Give its path with --db, "
            "or make one with `footsql load`, `footsql fetch` or `footsql demo`."
        )
    return open_database()


def standard_input() -> IO[str]:
    """Return standard input as UTF-8, whatever the locale says."""
    return click.open_file("-", encoding="utf-8-sig")


def say(lines: Iterable[str]) -> None:
    """Write notes to stderr, which keeps stdout for results."""
    progress.clear()
    for line in lines:
        show(line, err=True)


def show(text: str, err: bool = False, **style: Any) -> None:
    """Print text that may hold a user's, such as a cell or a file's name. `style` is as for `click.style`."""
    text = safe(text)
    click.echo(click.style(text, **style) if style else text, err=err)


def safe(text: str) -> str:
    """Spell out whatever would drive a terminal, and keep the lines."""
    from footsql.database.display import printable

    return printable(text, keep="\n")


class _Progress:
    """One line on a terminal that a long job keeps rewriting. Short jobs never show it."""

    def __init__(self) -> None:
        self.since: float | None = None
        self.width = 0

    def show(self, message: str) -> None:
        now = time.monotonic()
        if self.since is None:
            self.since = now
        if now - self.since > _QUIET_SECONDS and sys.stderr.isatty():
            line = safe(message).replace("\n", " ")[:_PROGRESS_WIDTH]
            click.echo(f"\r{line:{self.width}}", err=True, nl=False)
            self.width = len(line)

    def clear(self) -> None:
        if self.width:
            click.echo(f"\r{'':{self.width}}\r", err=True, nl=False)
        self.since = None
        self.width = 0


progress = _Progress()
