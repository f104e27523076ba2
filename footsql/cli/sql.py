"""`footsql sql`."""

import sys
from typing import IO

import click

from footsql.cli.context import open_database, standard_input
from footsql.errors import Error


@click.command(context_settings={"ignore_unknown_options": True})  # a query may start with a -- comment
@click.argument("query", required=False)
@click.option("-f", "--file", type=click.File(encoding="utf-8-sig"), help="Read the statements from a file.")
@click.option(
    "--format", "style", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True,
    help="A table is rounded on a terminal; everything else has full precision.",
)  # fmt: skip
def sql(query: str | None, file: IO[str] | None, style: str) -> None:
    """Run statements and print their results. With no SQL, open a shell."""
    from footsql.cli.output import print_results

    if query is not None and file is not None:
        raise click.UsageError("Give a query or --file, not both.")
    if query is None and file is None and sys.stdin.isatty():
        from footsql.cli.shell import run_shell

        with open_database() as db:
            run_shell(db, style)
        return
    script = _read(file or standard_input()) if query is None else query
    with open_database() as db:
        print_results(db, script, style)


def _read(file: IO[str]) -> str:
    try:
        return file.read()
    except UnicodeDecodeError as error:
        raise Error("The SQL is not UTF-8 text. Save it as UTF-8.") from error
