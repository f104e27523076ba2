"""The addresses of football-data.co.uk's files, and whether a download is the file that was asked for."""

import os
from collections.abc import Sequence

from footsql.errors import LoadError, suggest
from footsql.leagues import KNOWN_LEAGUES, MAIN_LEAGUES, OTHER_LEAGUES
from footsql.load.reading.files import File
from footsql.load.reading.result import Reading
from footsql.load.reading.season_names import is_lone_year, season_option, winter_season

_SITE = "https://www.football-data.co.uk"


def downloads(league: str, seasons: Sequence[str], base_url: str | None) -> list[File]:
    site = (base_url or os.environ.get("FOOTSQL_FETCH_URL") or _SITE).rstrip("/")
    if not site.lower().startswith(("http://", "https://")):
        raise LoadError(f"'{site}' is not a web address. It must start with https:// or http://.")
    mirror = "" if site == _SITE else " If it should be there, check --base-url or FOOTSQL_FETCH_URL."
    if league in OTHER_LEAGUES:  # one file holds all their seasons
        return [File(f"{site}/new/{league}.csv", if_missing=f"It has no file of {league}.{mirror}")]
    if league not in MAIN_LEAGUES:
        codes = sorted(KNOWN_LEAGUES)
        raise LoadError(
            f"football-data.co.uk has no league '{league}'.{suggest(league, codes)} It has {', '.join(codes)}."
        )
    if not seasons:
        raise LoadError(f"Name one or more seasons of {league}, such as 2021-22.")
    files = []
    for season in seasons:
        advice = (
            f"It has no file of {league} for {season_option(season)}. "
            f"That season may not have begun, or may be older than its records of this league.{mirror}"
        )
        files.append(File(f"{site}/mmz4281/{_folder(season)}/{league}.csv", if_missing=advice))
    return files


def check_league(reading: Reading, league: str) -> None:
    """Refuse another league's file. A server may answer for a missing file with one whose name is close."""
    found = reading.rows["league"].unique().to_pylist()
    others = sorted(set(found) - {league})
    if others:
        raise LoadError(
            f"It holds matches of {', '.join(others[:5])}, not of {league}. Check the season and the address, "
            "or give the address to `load seasons` to take the file as it is."
        )


def _folder(text: str) -> str:
    """Return the site's name for a season: 2122 for 2021-22."""
    season = season_option(text)
    if is_lone_year(season):
        raise LoadError(f"This league's seasons span two years. Write {winter_season(int(season))}, for one.")
    return season[2:4] + season[5:]
