"""Refuses a table that names players, but does not hold their totals for a season."""

import numpy as np

from footsql.errors import LoadError
from footsql.load.players.headings import APPEARANCES, NINETIES
from footsql.load.reading.sheet import Sheet
from footsql.stats.arrays import Floats

LONGEST_MATCH = 140  # minutes, with extra time and stoppages
_OF_A_MATCH = ("match_id", "game_id", "fixture_id", "opponent", "opponent_team", "home_team", "match_url")
_MAYBE_OF_A_MATCH = ("date", "match_date", "game", "match", "fixture", "round", "matchweek", "gameweek", "GW", "#")
_ADVICE = "player_seasons holds totals for a season: use `load table` for this file."


def refuse_teams(sheet: Sheet, player: int | None) -> None:
    """A league table has names, positions and goals too."""
    if player == sheet.find("name") and sheet.find("draws", "drawn", "draw") is not None:
        raise LoadError("Its rows seem to be teams: use `load table`. If they are players, rename its column Name.")


def refuse_matches(sheet: Sheet, names: list[str], minutes: Floats) -> None:
    """Refuse rows that are a player's matches or events. `names` has each row's league, season, team and player."""
    column = sheet.find(*_OF_A_MATCH)
    is_one_match_each = 0 < np.nanmax(minutes, initial=0) <= LONGEST_MATCH
    if column is None and is_one_match_each and sheet.find(*APPEARANCES, *NINETIES) is None:
        column = sheet.find(*_MAYBE_OF_A_MATCH)
    if column is not None:
        raise LoadError(f"Its rows are of single matches, as its column {sheet.header[column]} shows. {_ADVICE}")
    if sheet.find("x") is not None and sheet.find("y") is not None:
        raise LoadError("Its rows are events, as its columns x and y show. If they are shots, use `load shots`.")

    repeats = len(names) - len(set(names))
    if repeats > 2 and repeats > len(names) / 4:  # too many to be namesakes
        raise LoadError(
            f"{repeats:,} of its {len(names):,} rows repeat a player, team and season. If a column tells the seasons "
            f"or teams apart, name it with --column. If the rows are matches, {_ADVICE}"
        )


def refuse_rates(sheet: Sheet, column: int | None) -> None:
    """Refuse a column that should hold totals, but holds values per 90 minutes or per match."""
    if column is not None and is_mostly_fractions(sheet, column):
        raise LoadError(
            f"Its column {sheet.header[column]} has fractions, so it is per 90 minutes or per match. Export the "
            "totals, or name their column with --column. To keep the rates, use `load table`."
        )


def is_mostly_fractions(sheet: Sheet, column: int | None) -> bool:
    is_positive = sheet.peek_numbers(column) > 0
    counts = sheet.counts(column, skip=np.True_)
    fractions = np.count_nonzero(is_positive & np.isnan(counts))
    return bool(fractions > np.count_nonzero(is_positive) / 2)
