"""`footsql models`."""

import click

from footsql.cli.context import open_database, safe, say
from footsql.errors import Error, counted


@click.group(invoke_without_command=True)
@click.pass_context
def models(context: click.Context) -> None:
    """List, show, refresh, prune and drop saved models."""
    if context.invoked_subcommand is None:
        context.invoke(list_models)


@models.command("list")
@click.option("--format", "style", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True)
def list_models(style: str) -> None:
    """List the models, and say which are stale or broken."""
    from footsql.cli.output import print_results

    with open_database() as db:
        print_results(db, "SHOW MODELS", style)


@models.command()
@click.argument("names", nargs=-1, required=True)
def show(names: tuple[str, ...]) -> None:
    """Print what R's summary() does, and the equation. NAME@2 is an earlier version."""
    with open_database() as db:
        summaries = [db.summary(name) for name in names]
        click.echo(safe("\n\n".join(summaries)))


@models.command()
@click.argument("names", nargs=-1, required=True)
def drop(names: tuple[str, ...]) -> None:
    """Drop models, with all their versions."""
    with open_database() as db:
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
    with open_database() as db:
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
    with open_database() as db:
        dropped = db.prune_models(*names, keep=keep)
    say([f"Dropped {counted(len(dropped), 'old version')}."])
