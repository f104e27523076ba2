"""Picks each match's best odds from the many bookmakers in a season file."""

import numpy as np
import pyarrow as pa

from footsql.load.reading.sheet import Sheet

# Column prefixes, best first. Market maxima are left out: nobody offers all of them at once.
_BOOKMAKERS = {
    "PS": "Pinnacle", "P": "Pinnacle", "Avg": "Average", "BbAv": "Average", "BFE": "Betfair Exchange",
    "B365": "Bet365", "BW": "Bet&Win", "WH": "William Hill", "VC": "VC Bet", "BV": "BetVictor", "IW": "Interwetten",
    "LB": "Ladbrokes", "BF": "Betfair", "BFD": "Betfred", "BMGM": "BetMGM", "CL": "Coral", "1XB": "1XBet",
    "GB": "Gamebookers", "SB": "Sportingbet", "SJ": "Stan James", "BS": "Blue Square", "SO": "Sporting Odds",
    "SY": "Stanleybet",
}  # fmt: skip
_SOURCES = [
    (f"{prefix}{mark}".lower(), f"{name} {time}")
    for mark, time in (("C", "closing"), ("", "opening"))
    for prefix, name in _BOOKMAKERS.items()
]


def best_odds(sheet: Sheet) -> dict[str, pa.Array]:
    """Return the odds columns of `matches`. Every bookmaker's own columns also stay in `extra`."""
    result, source = _best(sheet, ["h", "d", "a"])
    total, _ = _best(sheet, [">25", "<25"])
    names = ["home_odds", "draw_odds", "away_odds", "over_odds", "under_odds"]
    odds = {name: pa.array(values, from_pandas=True) for name, values in zip(names, [*result.T, *total.T])}
    return odds | {"odds_source": pa.array(source, pa.string())}


def _best(sheet: Sheet, outcomes: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Take, for each row, the first source that prices every outcome."""
    best, sources = np.full((len(sheet), len(outcomes)), np.nan), np.full(len(sheet), None, object)
    missing = np.ones(len(sheet), bool)
    for prefix, source in _SOURCES:
        if prefix + outcomes[0] in sheet.positions:
            prices = [sheet.numbers(sheet.positions.get(prefix + outcome)) for outcome in outcomes]
            if missing.any():
                rows = missing & (np.minimum.reduce(prices) > 1)
                best[rows], sources[rows] = np.column_stack(prices)[rows], source
                missing &= ~rows
    return best, sources
