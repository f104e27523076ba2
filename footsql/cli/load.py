"""`footsql load`, `footsql fetch` and `footsql unload`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from footsql.cli.context import open_database, say
from footsql.load.report import FilesRefused, Load

if TYPE_CHECKING:
    from footsql.database import Database

_files = click.argument("files", metavar="FILE...", nargs=-1, required=True)
_league = click.option("--league", help="The league, such as E0, for files that do not name theirs.")
_season = click.option("--season", help="The season, such as 2021-22, for files that do not show theirs.")


def _report(action: Callable[["Database"], list[Load]]) -> None:
    """Run a load and print each file's outcome, also when some files were refused."""
    with open_database() as db:
        try:
            say(map(str, action(db)))
        except FilesRefused as error:
            say(map(str, error.loads))
            raise


def _column_names(pairs: tuple[str, ...]) -> dict[str, str]:
    columns = {}
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter("Write it as ours=theirs, such as x=ShotX.", param_hint="--column")
        ours, theirs = pair.split("=", 1)
        columns[ours.strip()] = theirs.strip()
    return columns


@click.group()
def load() -> None:
    """Load files. A FILE may also be a folder, a pattern, a URL, or - for standard input."""


@load.command()
@_files
@_league
@_season
def seasons(files: tuple[str, ...], league: str | None, season: str | None) -> None:
    """Load football-data.co.uk season files into matches."""
    _report(lambda db: db.load_seasons(*files, league=league, season=season))


@load.command()
@_files
@click.option(
    "--provider",
    help="wyscout, statsbomb, understat, opta, fotmob, kloppy or spadl. Needed if the columns do not prove it.",
)
@_league
@_season
@click.option(
    "--column", "pairs", multiple=True, metavar="OURS=THEIRS",
    help="Name a column that the file calls something else, such as x=ShotX. May be repeated.",
)  # fmt: skip
def shots(
    files: tuple[str, ...], provider: str | None, league: str | None, season: str | None, pairs: tuple[str, ...]
) -> None:
    """Load shot or event files into shots."""
    columns = _column_names(pairs)
    _report(lambda db: db.load_shots(*files, provider=provider, league=league, season=season, columns=columns))


@load.command()
@_files
@_league
@_season
def players(files: tuple[str, ...], league: str | None, season: str | None) -> None:
    """Load FBref player exports into player_seasons."""
    _report(lambda db: db.load_players(*files, league=league, season=season))


@load.command()
@click.argument("name")
@_files
@click.option("--key", metavar="A,B", help="Add or update rows by these columns.")
@click.option("--append", is_flag=True, help="Add every row, even one that the table already has.")
@click.option("--replace", is_flag=True, help="Make the table these files alone.")
def table(name: str, files: tuple[str, ...], key: str | None, append: bool, replace: bool) -> None:
    """Load any other CSV or Parquet file into the table NAME.

    A file that holds all the rows of an earlier one takes its place, and one that shares none is added.
    Any other needs one of the options.
    """
    _report(lambda db: db.load_table(name, *files, key=key, append=append, replace=replace))


@click.command()
@click.argument("league")
@click.argument("names", metavar="SEASON...", nargs=-1)
@click.option("--base-url", help="A mirror to download from instead. The default is $FOOTSQL_FETCH_URL, if set.")
def fetch(league: str, names: tuple[str, ...], base_url: str | None) -> None:
    """Download seasons from football-data.co.uk and load them.

    For example: footsql fetch E0 2021-22 2022-23
    """
    _report(lambda db: db.fetch(league, *names, base_url=base_url))


@click.command()
@click.argument("load_id", type=int)
def unload(load_id: int) -> None:
    """Take one load back. The table loads lists them."""
    with open_database() as db:
        say([db.unload(load_id)])
