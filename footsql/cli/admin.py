"""`footsql migrate` and `footsql backup`."""

from pathlib import Path

import click

from footsql.cli.context import database_path, open_database, say
from footsql.errors import Error


@click.command()
def migrate() -> None:
    """Upgrade the database to this version's format. Opening it does so too."""
    with open_database() as db:
        if db.migrated:
            say(f"Applied {name}." for name in db.migrated)
        else:
            say([f"{db.path} is up to date."])


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
def backup(file: str) -> None:
    """Write a consistent copy of the database to a new FILE."""
    if not Path(database_path()).expanduser().exists():
        raise Error(f"There is no database at {database_path()} to back up. Give its path with --db.")
    with open_database() as db:
        db.backup(file)
    say([f"Saved a copy as {file}."])
