"""Who is in a pool: each team's league, its matches, and whether it is still there."""

import numpy as np

from footsql.football.ratings.matches import Matches
from footsql.football.ratings.state import Team
from footsql.stats.arrays import Bools, Ints

_NEVER = -1


def describe_teams(pool: Matches) -> list[Team]:
    """The pool's teams, and then each league's newcomer."""
    last_listed = _last_match(pool, np.arange(len(pool)))
    last_played = _last_match(pool, np.flatnonzero(pool.played))
    counts = np.bincount(pool.teams[pool.played].ravel(), minlength=len(pool.team_names))
    is_current = _in_latest_season(pool)
    teams = [
        Team(
            name=name,
            league=int(pool.league[listed]),
            is_current=bool(is_current[listed]),
            matches=int(count),
            last_played=None if played == _NEVER else pool.date(played),
        )
        for name, listed, played, count in zip(pool.team_names, last_listed, last_played, counts)
    ]
    for league in range(len(pool.league_names)):
        teams.append(Team(name=None, league=league, is_current=False, matches=0, last_played=None))
    return teams


def _last_match(pool: Matches, among: Ints) -> Ints:
    """Each team's last match among these, or `_NEVER`."""
    last = np.full(len(pool.team_names), _NEVER)
    np.maximum.at(last, pool.teams[among], among[:, None])
    return last


def _in_latest_season(pool: Matches) -> Bools:
    """Which matches are of their league's latest season.

    Until its second round some teams may not have appeared, so the season before counts too.
    """
    is_latest = np.zeros(len(pool), bool)
    for league in range(len(pool.league_names)):
        remaining = np.flatnonzero(pool.league == league)
        while len(remaining):
            seasons = pool.season[remaining]
            in_last_season = seasons == seasons[-1]
            matches = remaining[in_last_season]
            is_latest[matches] = True
            rounds = np.bincount(pool.teams[matches].ravel()).max()
            if rounds >= 2:
                break
            remaining = remaining[~in_last_season]
    return is_latest
