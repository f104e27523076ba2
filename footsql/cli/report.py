"""`footsql report`."""

import click

from footsql.cli.context import open_existing_database, say
from footsql.cli.topics import topic_options


@click.command()
@click.argument("models", nargs=-1, metavar="[MODEL]...")
@click.option("-o", "--output", default="report.html", show_default=True, metavar="FILE", help="The file to write.")
@topic_options
@click.option("--title", help="Replaces the report's own title.")
def report(models: tuple[str, ...], output: str, title: str | None, **topic: str | None) -> None:
    """Write one self-contained HTML page on a match, a team, a player or a league, or else on models.

    \b
    footsql report --match "Arsenal v Chelsea" -o match.html
    footsql report --team Arsenal --season 2017-18
    footsql report xg
    """
    from footsql.report import write_report

    with open_existing_database() as db:
        path = write_report(db, output, models, title, **topic)
        say([f"Wrote {path}."])
