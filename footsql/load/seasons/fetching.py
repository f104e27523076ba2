"""The addresses of football-data.co.uk's files, and whether a download is the file that was asked for."""

import os
from collections.abc import Sequence

from footsql.errors import LoadError, suggest
from footsql.leagues import KNOWN_LEAGUES, MAIN_LEAGUES, OTHER_LEAGUES
from footsql.load.reading.labels import season_option
from footsql.load.reading.result import Reading

_SITE = "https://www.football-data.co.uk"


def addresses(league: str, seasons: Sequence[str], base_url: str | None) -> list[str]:
    site = (base_url or os.environ.get("FOOTSQL_FETCH_URL") or _SITE).rstrip("/")
    if not site.lower().startswith(("http://", "https://")):
        raise LoadError(f"'{site}' is not a web address. It must start with https:// or http://.")
    if league in OTHER_LEAGUES:  # one file holds all their seasons
        return [f"{site}/new/{league}.csv"]
    if league not in MAIN_LEAGUES:
        codes = sorted(KNOWN_LEAGUES)
        raise LoadError(
            f"football-data.co.uk has no league '{league}'.{suggest(league, codes)} It has {', '.join(codes)}."
        )
    if not seasons:
        raise LoadError(f"Name one or more seasons of {league}, such as 2021-22.")
    return [f"{site}/mmz4281/{_folder(season)}/{league}.csv" for season in seasons]


def check_league(reading: Reading, league: str) -> None:
    """Refuse another league's file. A server may answer for a missing file with one whose name is close."""
    if others := sorted(set(reading.rows["league"].unique().to_pylist()) - {league}):
        raise LoadError(
            f"It holds matches of {', '.join(others[:5])}, not of {league}. Check the season and the address, "
            "or give the address to `load seasons` to take the file as it is."
        )


def _folder(text: str) -> str:
    season = season_option(text)
    if len(season) == 4:
        raise LoadError(f"This league's seasons span two years. Write {season}-{(int(season) + 1) % 100:02}, for one.")
    return season[2:4] + season[5:]
