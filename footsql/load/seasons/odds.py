"""Picks each match's best odds from the many bookmakers in a season file."""

import re

import numpy as np
import pyarrow as pa

from footsql.leagues import PINNACLE_STALE_FROM
from footsql.load.reading.columns import Objects, floats, strings
from footsql.load.reading.sheet import Sheet, key
from footsql.stats.arrays import Bools, Floats

# Column prefixes, best first. Market maxima are left out: nobody offers all of them at once.
_BOOKMAKERS = {
    "PS": "Pinnacle", "P": "Pinnacle", "Avg": "Average", "BbAv": "Average", "BFE": "Betfair Exchange",
    "B365": "Bet365", "BW": "Bet&Win", "WH": "William Hill", "VC": "VC Bet", "BV": "BetVictor", "IW": "Interwetten",
    "LB": "Ladbrokes", "BF": "Betfair", "BFD": "Betfred", "BMGM": "BetMGM", "CL": "Coral", "1XB": "1XBet",
    "GB": "Gamebookers", "SB": "Sportingbet", "SJ": "Stan James", "BS": "Blue Square", "SO": "Sporting Odds",
    "SY": "Stanleybet",
}  # fmt: skip
# Any bookmaker's closing odds, marked with a C, come before all those collected a day or more before the match.
_CLOSING = {key(prefix + "C"): f"{name} closing" for prefix, name in _BOOKMAKERS.items()}
_PRE_CLOSING = {key(prefix): f"{name} pre-closing" for prefix, name in _BOOKMAKERS.items()}
_SOURCES = [*_CLOSING.items(), *_PRE_CLOSING.items()]


def best_odds(sheet: Sheet, dates: Objects) -> dict[str, pa.Array]:
    """Return the odds columns of `matches`. Every bookmaker's own columns also stay in `extra`."""
    is_recent = dates >= np.array(PINNACLE_STALE_FROM)
    (home, draw, away), sources = _best(sheet, ["h", "d", "a"], is_recent)
    (over, under), _ = _best(sheet, [">25", "<25"], is_recent)
    return {
        "home_odds": floats(home),
        "draw_odds": floats(draw),
        "away_odds": floats(away),
        "over_odds": floats(over),
        "under_odds": floats(under),
        "odds_source": strings(sources),
    }


def is_price(heading: str) -> bool:
    """Whether a heading is that of a bookmaker's odds."""
    prefix = re.sub(r"([hda]|[<>]25)$", "", key(heading))
    return prefix in _CLOSING or prefix in _PRE_CLOSING


def _best(sheet: Sheet, outcomes: list[str], is_recent: Bools) -> tuple[Floats, Objects]:
    """Return the odds, as (outcomes, rows), of each row's first source that prices every outcome, and its name."""
    best = np.full((len(outcomes), len(sheet)), np.nan)
    sources = np.full(len(sheet), None, object)
    missing = np.ones(len(sheet), bool)
    offers = []
    last_resorts = []
    for prefix, source in _SOURCES:
        if prefix + outcomes[0] not in sheet.positions:
            continue
        columns = [sheet.positions.get(prefix + outcome) for outcome in outcomes]
        prices = [sheet.numbers(column) for column in columns]  # read even if not needed, to report bad cells
        if source.startswith("Pinnacle"):
            offers.append((source, prices, ~is_recent))
            last_resorts.append((source, prices, is_recent))
        else:
            offers.append((source, prices, np.ones(len(sheet), bool)))

    for source, prices, applies in offers + last_resorts:
        if not missing.any():
            break
        odds = np.array(prices)
        rows = missing & applies & (odds > 1).all(axis=0)
        best[:, rows] = odds[:, rows]
        sources[rows] = source
        missing &= ~rows
    return best, sources
