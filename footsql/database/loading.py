"""The loading methods of `Database`. Each takes paths, folders, patterns, URLs and DataFrames, or lists of them.

They return one `Load` a file. If some files are bad, the others are loaded and then a `LoadError` names the bad ones.
Each method imports its code when it is called, as pandas and Arrow would slow the start of every command.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from footsql.database.failures import plain_errors
from footsql.engine import Engine

if TYPE_CHECKING:
    from footsql.load.report import Load


class Loading:
    engine: Engine

    def load_seasons(self, *files: object, league: str | None = None, season: str | None = None) -> list["Load"]:
        """Load football-data.co.uk season files into `matches`."""
        from footsql.load.seasons.kind import load_seasons

        with plain_errors():
            return load_seasons(self.engine, files, league, season)

    def load_shots(
        self,
        *files: object,
        provider: str | None = None,
        league: str | None = None,
        season: str | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> list["Load"]:
        """Load shot files into `shots`. `columns` maps our names to the file's, as in {'x': 'ShotX'}."""
        from footsql.load.shots.kind import load_shots

        with plain_errors():
            return load_shots(self.engine, files, provider, league, season, columns or {})

    def load_players(self, *files: object, league: str | None = None, season: str | None = None) -> list["Load"]:
        """Load FBref player-season exports into `player_seasons`."""
        from footsql.load.players.kind import load_players

        with plain_errors():
            return load_players(self.engine, files, league, season)

    def load_table(
        self,
        name: str,
        *files: object,
        key: str | Sequence[str] | None = None,
        append: bool = False,
        replace: bool = False,
    ) -> list["Load"]:
        """Load any CSV or Parquet files into a table of their own.

        A file that shares only some rows with an earlier one needs `key` (the columns to add or update by), `append`
        or `replace`.
        """
        from footsql.load.tables.kind import load_table

        with plain_errors():
            return load_table(self.engine, name, files, key, append, replace)

    def fetch(self, league: str, *seasons: str, base_url: str | None = None) -> list["Load"]:
        """Download seasons from football-data.co.uk, or from a mirror at `base_url`, and load them."""
        from footsql.load.seasons.kind import fetch

        with plain_errors():
            return fetch(self.engine, league, seasons, base_url)

    def unload(self, load_id: int) -> str:
        """Take one load back, as if it had never been made, and say what it was."""
        from footsql.load.unloading import unload

        with plain_errors():
            return unload(self.engine, load_id)
