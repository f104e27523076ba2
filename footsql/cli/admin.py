"""`footsql migrate` and `footsql backup`."""

import click

from footsql.cli.context import open_database, open_existing_database, say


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
    with open_existing_database() as db:
        db.backup(file)
    say([f"Saved a copy as {file}."])
