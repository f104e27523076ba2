"""`footsql refresh`."""

from typing import TYPE_CHECKING

import click

from footsql.cli.context import open_existing_database, say

if TYPE_CHECKING:
    from footsql.database import Database


@click.command()
def refresh() -> None:
    """Refit the stale models and rebuild the stale materialized views.

    One that fails keeps its old rows, and the rest go on.
    """
    with open_existing_database() as db:
        refresh_aloud(db)


def refresh_aloud(db: "Database") -> None:
    tried = db.refresh()
    if not tried:
        say(["Nothing is stale."])
    for each in tried:
        if each.error:
            say([f"The {each.kind} {each.name} was not refreshed: {each.error.message}"])
        else:
            say([f"Refreshed the {each.kind} {each.name}.", *each.notes])
    if any(each.error for each in tried):
        raise click.exceptions.Exit(1)
