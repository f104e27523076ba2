"""`footsql report`."""

import click

from footsql.cli.context import open_database, say


@click.command()
@click.argument("models", nargs=-1, metavar="[MODEL]...")
@click.option("-o", "--output", default="report.html", show_default=True, metavar="FILE", help="The file to write.")
@click.option("--title", default="Model report", show_default=True)
def report(models: tuple[str, ...], output: str, title: str) -> None:
    """Write one self-contained HTML page on these models, or on them all."""
    from footsql.report import write_report

    with open_database() as db:
        path = write_report(db, output, models, title)
        say([f"Wrote {path}."])
