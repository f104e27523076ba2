"""The ledger of each table that loads are merged into."""

from footsql.leagues import PINNACLE_STALE_FROM
from footsql.load.ledger.claims import Ledger
from footsql.load.ledger.ids import hashed, without_family

# A result outranks any fixture list, and closing odds outrank earlier ones. Among equals the later load wins.
_MATCH_RANK = "load_id + 1e10 * (home_goals IS NOT NULL)::INT"
_ODDS_RANK = f"""{_MATCH_RANK} + CASE
    WHEN odds_source LIKE 'Pinnacle%' AND match_date >= '{PINNACLE_STALE_FROM}' THEN -1e11
    WHEN odds_source = 'Pinnacle closing' THEN 2e11
    WHEN odds_source LIKE '% closing' THEN 1e11
    ELSE 0
END"""
_ODDS = ("home_odds", "draw_odds", "away_odds", "odds_source")

MATCHES = Ledger("matches", "match_id", rank=_MATCH_RANK, column_ranks=dict.fromkeys(_ODDS, _ODDS_RANK))
PLAYERS = Ledger("player_seasons", "player_season_id", derived={"team": "provider_team", "player_key": "NULL::VARCHAR"})

SHOTS = Ledger(
    "shots",
    "shot_id",
    derived={
        "match_id": "provider_match_key",
        "league": "provider_league",
        "season": "provider_season",
        "match_date": "provider_date",
        "team": "provider_team",
        "opponent": "provider_opponent",
        "seconds_since_last_shot": "NULL::DOUBLE",
        "goal_lead": "NULL::INTEGER",
        "is_preferred": "true",
        "player_key": "NULL::VARCHAR",
    },
)


# SQL for the id that a match gets when it is first loaded. It keeps it if its date moves.
FIRST_MATCH_ID = hashed("concat_ws('|', league, match_date, lower(home_team), lower(away_team))", 52)

# SQL for whether a player's id is that of the row's own names.
_PLAYER = "lower(concat(league, '|', season, '|', provider_team, '|', player, '|', number))"
HAS_OWN_PLAYER_ID = f"list_contains([{hashed(_PLAYER, 53)} FOR number IN [1, 2, 3]], {without_family(PLAYERS.id)})"
