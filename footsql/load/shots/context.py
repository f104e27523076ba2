"""Groups a file's shots by match, team and period, however little it says of them."""

import numpy as np
import pandas as pd

from footsql.load.reading.columns import Objects, blank
from footsql.load.shots.clock import Clock
from footsql.load.shots.teams import Teams


def context_of(match_ids: Objects, dates: Objects, teams: Teams, players: Objects, clock: Clock) -> pd.DataFrame:
    """Return a row for each shot. `match` and `team` only tell groups apart, and `period` is 0 if unknown."""
    team = np.where(blank(teams.team), teams.is_home, teams.team)
    pairs = [frozenset(pair) if pair[1] else None for pair in zip(teams.team, teams.opponent)]
    matches = [match_id or (day, pair) for match_id, day, pair in zip(match_ids, dates, pairs)]
    return pd.DataFrame(
        {
            "match": pd.factorize(pd.Series(matches, dtype=object))[0],
            "names_match": ~blank(match_ids) | ~blank(dates),
            "team": pd.factorize(team)[0],
            "player": players,
            "period": np.nan_to_num(clock.period),
            "minute": clock.minute,
            "second": clock.second,
        }
    )
