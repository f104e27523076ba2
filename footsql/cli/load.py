"""`footsql load`, `footsql fetch` and `footsql unload`."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

import click

from footsql.cli.context import database_path, open_database, open_existing_database, say
from footsql.cli.refresh import refresh_aloud
from footsql.load.report import FilesRefused, Load, summaries

if TYPE_CHECKING:
    from footsql.database import Database


def _column_names(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    columns = {}
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter("Write it as ours=theirs, such as x=ShotX.")
        ours, theirs = pair.split("=", 1)
        columns[ours.strip()] = theirs.strip()
    return columns


def _columns(purpose: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    explanation = f"{purpose} May be repeated."
    return click.option(
        "--column", "columns", multiple=True, metavar="OURS=THEIRS", callback=_column_names, help=explanation
    )


_files = click.argument("files", metavar="FILE...", nargs=-1, required=True)
_league = click.option("--league", help="The league, such as E0, for files that do not name theirs.")
_season = click.option("--season", help="The season, such as 2021-22, for files that do not show theirs.")
_dry_run = click.option("--dry-run", is_flag=True, help="Say what would be loaded, and write nothing.")
_refresh = click.option("--refresh", is_flag=True, help="Then refresh the stale models and materialized views.")


def _report(action: Callable[["Database"], list[Load]], dry_run: bool, refresh: bool) -> None:
    """Run a load and print each file's outcome, also when some files were refused."""
    if dry_run and refresh:
        raise click.UsageError("A dry run loads nothing, so there is nothing to --refresh. Leave one out.")
    with _for_dry_run() if dry_run else open_database() as db:
        try:
            loads = action(db)
        except FilesRefused as error:
            say(summaries(error.loads))
            if refresh and error.loads:
                with suppress(click.exceptions.Exit):  # the refusal ends the command
                    refresh_aloud(db)
            raise
        say(summaries(loads))
        if refresh:
            refresh_aloud(db)


@contextmanager
def _for_dry_run() -> Iterator["Database"]:
    """Open the database, or a stand-in if opening it would make or upgrade its file."""
    from footsql.database.stand_in import stand_in
    from footsql.server.owner.notice import read_notice

    path = database_path()
    with ExitStack() as stack:
        if read_notice(path) is None:
            path = stack.enter_context(stand_in(path))
        db = stack.enter_context(open_database(path))
        stack.callback(say, ["This was a dry run: nothing was written."])
        yield db


@click.group()
def load() -> None:
    """Load CSV, JSON, Excel, Parquet or zip files.

    A FILE may also be a folder, a pattern, a URL, or - for standard input. book.xlsx#E0 is one sheet.
    """


@load.command()
@_files
@_league
@_season
@_columns("Name a column that the file calls something else, such as home_team=Hosts.")
@_dry_run
@_refresh
def seasons(files: tuple[str, ...], dry_run: bool, refresh: bool, **options: Any) -> None:
    """Load results and fixtures into matches."""
    _report(lambda db: db.load_seasons(*files, dry_run=dry_run, **options), dry_run, refresh)


@load.command()
@_files
@click.option("--provider", help="Whose data it is, such as opta or understat. Needed if the columns do not prove it.")
@click.option("--pitch", metavar="LENGTHxWIDTH", help="The size of the pitch in your own positions, such as 105x68.")
@_league
@_season
@_columns("Name a column that the file calls something else, such as x=ShotX.")
@_dry_run
@_refresh
def shots(files: tuple[str, ...], dry_run: bool, refresh: bool, **options: Any) -> None:
    """Load shot files into shots. Of a table of all events, only the shots are kept."""
    _report(lambda db: db.load_shots(*files, dry_run=dry_run, **options), dry_run, refresh)


@load.command()
@_files
@_league
@_season
@_dry_run
@_refresh
def events(files: tuple[str, ...], dry_run: bool, refresh: bool, **options: Any) -> None:
    """Load StatsBomb's or Wyscout's feeds, or SPADL tables, into events.

    Their shots go into shots, and their results into matches.
    """
    _report(lambda db: db.load_events(*files, dry_run=dry_run, **options), dry_run, refresh)


@load.command()
@_files
@_league
@_season
@_columns("Name a column that the file calls something else, such as player=Name.")
@_dry_run
@_refresh
def players(files: tuple[str, ...], dry_run: bool, refresh: bool, **options: Any) -> None:
    """Load tables of players' seasons into player_seasons."""
    _report(lambda db: db.load_players(*files, dry_run=dry_run, **options), dry_run, refresh)


@load.command()
@click.argument("name")
@_files
@click.option("--key", metavar="A,B", help="Add or update rows by these columns.")
@click.option("--append", is_flag=True, help="Add every row, even one that the table already has.")
@click.option("--replace", is_flag=True, help="Make the table these files alone.")
@_columns("Rename a column, such as minutes=Min.")
@_dry_run
@_refresh
def table(name: str, files: tuple[str, ...], dry_run: bool, refresh: bool, **options: Any) -> None:
    """Load any other file into the table NAME.

    A file that holds all the rows of an earlier one takes its place, and one that shares none is added.
    Any other needs one of --key, --append and --replace.
    """
    _report(lambda db: db.load_table(name, *files, dry_run=dry_run, **options), dry_run, refresh)


@click.command()
@click.argument("league")
@click.argument("names", metavar="SEASON...", nargs=-1)
@click.option("--base-url", help="A mirror to download from instead. The default is $FOOTSQL_FETCH_URL, if set.")
@_dry_run
@_refresh
def fetch(league: str, names: tuple[str, ...], dry_run: bool, refresh: bool, **options: Any) -> None:
    """Download seasons from football-data.co.uk and load them.

    For example: footsql fetch E0 2021-22 2022-23
    """
    _report(lambda db: db.fetch(league, *names, dry_run=dry_run, **options), dry_run, refresh)


@click.command()
@click.argument("load_id", type=int)
def unload(load_id: int) -> None:
    """Take one load back. The table loads lists them."""
    with open_existing_database() as db:
        say([db.unload(load_id)])
