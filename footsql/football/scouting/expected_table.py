"""`expected_table`: the league table beside the points that each team's matches were worth."""

from typing import TYPE_CHECKING

import numpy as np

from footsql.engine import Engine, Source
from footsql.football.ratings.odds import fair_chances
from footsql.football.scorelines import result_chances
from footsql.football.scouting.discoveries import stand_out
from footsql.football.scouting.seasons import in_season, nothing_loaded, season_chances
from footsql.football.xg.expected_points import expected_points
from footsql.models.fitting.holding import held
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.sql.quoting import literal
from footsql.stats.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd

_ENOUGH = 0.9  # of the matches, for a basis to be used


@table_function(reads=["league_table", "shot_features"])
def expected_table(engine: Engine, league: str, season: str, *, xg: Model | None = None) -> str:
    """`league_table` with expected points: from the shots, else from the matches' own xG, else from the odds."""
    from scipy.special import ndtr  # slow to import

    query = f"FROM main.league_table WHERE {in_season(league, season)} ORDER BY position, points DESC, team"
    table = held(engine, Source(query))
    standings = engine.query(f"FROM {table}").df()
    matches = _league_matches(engine, league, season)
    if matches.empty or standings.empty:
        raise nothing_loaded("expected_table", "results", league, season)
    basis, results = _result_chances(engine, matches, xg, league, season)

    surplus, variance = np.zeros((2, len(standings)))
    for side, other, side_results in (("home", "away", results), ("away", "home", results[:, ::-1])):
        win, draw, _ = side_results.T
        lead = matches[f"{side}_goals"] - matches[f"{other}_goals"]
        won = np.select([lead > 0, lead == 0], [matches.win_points, 1])
        expected = matches.win_points * win + draw
        teams = matches[side]
        # A match with no chances is worth what it brought.
        surplus += (won - expected).groupby(teams).sum().reindex(standings.team, fill_value=0).to_numpy()
        spread = matches.win_points**2 * win + draw - expected**2
        variance += spread.groupby(teams).sum().reindex(standings.team, fill_value=0).to_numpy()

    variance[variance == 0] = np.nan
    # Points are whole, so half of one is taken off the gap.
    p_values = 2 * ndtr(-np.maximum(np.abs(surplus) - 0.5, 0) / np.sqrt(variance))
    surplus[np.isnan(variance)] = np.nan
    earned = (standings.points - standings.adjustment).to_numpy(float)
    numbers = {
        "expected_points": earned - surplus,
        "surplus": surplus,
        "p_value": p_values,
        "stands_out": stand_out(p_values),
    }
    added = rows_query(engine, {"basis": [basis] * len(standings)}, numbers)
    return f"FROM {table} POSITIONAL JOIN ({added})"


def _league_matches(engine: Engine, league: str, season: str) -> "pd.DataFrame":
    """Those that the table counts. `home` and `away` are the teams as the table spells them."""
    return engine.query(f"""
        WITH league_matches AS (FROM main.matches WHERE league = {literal(league)}),
        staged AS (FROM footsql_meta.staged_matches(league_matches)),
        unranked AS (FROM footsql_meta.unranked_seasons(staged))
        SELECT m.*, staged.home_team AS home, staged.away_team AS away, win_points
        FROM staged
        JOIN (SELECT season_id, win_points FROM footsql_meta.season_rules()) USING (season_id)
        LEFT JOIN unranked USING (season_id)
        JOIN league_matches AS m USING (match_id)
        WHERE m.season = {literal(season)} AND is_played AND (phase <> 'play_off' OR unranked.reason IS NOT NULL)
    """).df()


def _result_chances(
    engine: Engine, matches: "pd.DataFrame", xg: Model | None, league: str, season: str
) -> tuple[str | None, Floats]:
    """The first basis that covers the season, and each match's chances of a home win, a draw and an away win."""
    bases = {}
    if xg:
        shots = Source(f"FROM {season_chances(engine, xg, league, season)} WHERE xg IS NOT NULL")
        sides = engine.query(f"SELECT *, team AS home_team FROM ({expected_points(engine, xg, shots)})").df()
        bases["shots"] = matches.merge(sides, "left", ["match_id", "home_team"])[["win", "draw", "loss"]].to_numpy()
    rates = _floats(matches, "home_provider_xg", "away_provider_xg")
    rates[rates.sum(axis=1) == 0] = np.nan  # some files write 0 for none
    bases["provider_xg"] = result_chances(rates, 0)
    bases["odds"] = fair_chances(_floats(matches, "home_odds", "draw_odds", "away_odds"))
    for basis, results in bases.items():
        if np.isfinite(results).all(axis=1).mean() >= _ENOUGH:
            return basis, results
    return None, np.full((len(matches), 3), np.nan)


def _floats(matches: "pd.DataFrame", *columns: str) -> Floats:
    return np.array(matches[list(columns)].to_numpy(float, na_value=np.nan))
