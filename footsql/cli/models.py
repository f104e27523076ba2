"""`footsql models`."""

import sys

import click

from footsql.cli.context import open_database, open_existing_database, safe, say
from footsql.errors import Error, counted


@click.group(invoke_without_command=True)
@click.pass_context
def models(context: click.Context) -> None:
    """List, show, refresh, prune, drop, export and import saved models."""
    if context.invoked_subcommand is None:
        context.invoke(list_models)


@models.command("list")
@click.option("--format", "style", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True)
def list_models(style: str) -> None:
    """List the models, and say which are stale or broken."""
    from footsql.cli.output import models_query, print_results

    with open_existing_database() as db:
        print_results(db, models_query(style), style)


@models.command()
@click.argument("names", nargs=-1, required=True)
def show(names: tuple[str, ...]) -> None:
    """Print what R's summary() does, and the equation. NAME@2 is an earlier version."""
    with open_existing_database() as db:
        summaries = [db.summary(name) for name in names]
        click.echo(safe("\n\n".join(summaries)))


@models.command()
@click.argument("names", nargs=-1, required=True)
def drop(names: tuple[str, ...]) -> None:
    """Drop models, with all their versions."""
    with open_existing_database() as db:
        for name in names:
            db.drop_model(name)
            say([f"Dropped {name}."])


@models.command()
@click.argument("names", nargs=-1)
@click.option("--stale", is_flag=True, help="Refit every model whose training rows have changed.")
def refresh(names: tuple[str, ...], stale: bool) -> None:
    """Refit models on their stored queries. One that fails keeps its last version."""
    if bool(names) == stale:
        raise click.UsageError("Name the models, or give --stale.")
    with open_existing_database() as db:
        outcomes = db.refresh_models(*names)
    if not outcomes:
        say(["No model is stale."])
    for name, outcome in outcomes.items():
        if isinstance(outcome, Error):
            say([f"{name} was not refreshed: {outcome.message}"])
        else:
            say([f"Refreshed {name}.", *outcome])
    if any(isinstance(outcome, Error) for outcome in outcomes.values()):
        raise click.exceptions.Exit(1)


@models.command()
@click.argument("names", nargs=-1)
@click.option("--keep", type=click.IntRange(min=1), required=True, help="How many of the newest versions to keep.")
def prune(names: tuple[str, ...], keep: int) -> None:
    """Drop old versions of these models, or of all. One that a view, a macro or another model uses is spared."""
    with open_existing_database() as db:
        dropped = db.prune_models(*names, keep=keep)
    say([f"Dropped {counted(len(dropped), 'old version')}."])


@models.command()
@click.argument("name")
@click.option("--dialect", help="Write a query for this database: postgres, sqlite, bigquery, snowflake and others.")
@click.option("--table", help="The table there that the query scores.  [default: new_rows]")
@click.option("-o", "--output", type=click.Path(dir_okay=False), help="The file to write.")
def export(name: str, dialect: str | None, table: str | None, output: str | None) -> None:
    """Write a model as a query for another database or, with no --dialect, as a file for `models import`."""
    from footsql.database.whole_files import write_whole

    if table and not dialect:
        raise click.UsageError("--table is for a query, so it needs --dialect.")
    with open_existing_database() as db:
        if dialect:
            query = db.model_sql(name, dialect, table=table or "new_rows") + "\n"
            if not output:
                is_terminal = sys.stdout.isatty()  # elsewhere a level's text must stay exactly as it is
                click.echo(safe(query) if is_terminal else query.encode(), nl=False)
                return
            write_whole(db.engine, output, query.encode())
        elif output:
            db.export_model(name, output)
        else:
            raise click.UsageError("Give --dialect for a query, or -o FILE for a file that `models import` reads.")
    say([f"Wrote {output}."])


@models.command("import")
@click.argument("file", type=click.Path(dir_okay=False))
@click.option("--name", help="Save it under this name, and not its own.")
@click.option("--replace", is_flag=True, help="If the name is taken, make this the model's next version.")
def import_model(file: str, name: str | None, replace: bool) -> None:
    """Save the model in a file that `models export -o` wrote. It predicts, but cannot be refitted."""
    with open_database() as db:
        saved = db.import_model(file, name=name, replace=replace)
    say([f"Imported {saved}."])
