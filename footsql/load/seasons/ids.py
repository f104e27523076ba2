"""Says which stored match each row of a season file is, also when its date has moved."""

import pyarrow as pa

from footsql.engine import Engine
from footsql.load.ledger.tables import FIRST_MATCH_ID, MATCHES
from footsql.load.queries import register_pairs, scratch

# The seasons in which a team hosts each opponent once.
_DOUBLE_ROUND_ROBINS = "SELECT season_id FROM footsql_meta.season_rules() WHERE format = 'round_robin' AND meetings = 2"
_WEEK = 7  # the furthest that a match is taken to have moved, outside its season
_SAME_TEAMS = "old.league = new.league AND " + " AND ".join(
    f"lower(old.{team}) = lower(new.{team})" for team in ("home_team", "away_team")
)
# A corrected match is known both as its files have it and as the user does, since a later file may follow either.
_KNOWN_BY = "match_id, league, season, match_date, home_team, away_team, home_goals, away_goals"
KNOWN = f"""(
    SELECT {_KNOWN_BY}, false AS is_users FROM {MATCHES.loaded}
    UNION ALL
    SELECT {_KNOWN_BY}, true FROM matches
    WHERE match_id IN (SELECT match_id FROM {MATCHES.corrected})
       OR match_id NOT IN (SELECT match_id FROM {MATCHES.loaded})
)"""


def respell_teams(engine: Engine, rows: pa.Table) -> pa.Table:
    """Give a team the capitals that it had first: football-data has both M'Gladbach and M'gladbach."""
    stored = engine.execute("SELECT DISTINCT unnest([home_team, away_team]) FROM matches ORDER BY ALL")
    spellings = {team.lower(): team for (team,) in stored if team}
    for column in ("home_team", "away_team"):
        teams = rows[column].combine_chunks().dictionary_encode()
        names = [spellings.setdefault(team.lower(), team) for team in teams.dictionary.to_pylist()]
        respelled = pa.array(names).take(teams.indices)
        rows = rows.set_column(rows.column_names.index(column), column, respelled)
    return rows


def match_ids(engine: Engine, rows: str) -> pa.ChunkedArray:
    """Return each row's id: that of the same match on its date, or of one that has moved, or else a new one."""
    own_ids = engine.connection.sql(f"SELECT {FIRST_MATCH_ID} AS match_id FROM {rows} ORDER BY row_index")
    new_ids = own_ids.to_arrow_table()
    if _may_be_known(engine, rows, engine.register(new_ids)):
        return _look_up(engine, rows)
    return new_ids.column(0)


def _may_be_known(engine: Engine, rows: str, own_ids: str) -> bool:
    """Most files are of a new season, which is far quicker to see than to look up each of their matches."""
    nearby = engine.execute(f"""
        SELECT 1 FROM {KNOWN} old
        JOIN (
            SELECT league, season, min(match_date) AS first_day, max(match_date) AS last_day FROM {rows} GROUP BY ALL
        ) new USING (league)
        WHERE old.season = new.season OR old.match_date BETWEEN first_day - {_WEEK} AND last_day + {_WEEK}
        UNION ALL SELECT 1 FROM matches SEMI JOIN {own_ids} USING (match_id)
        LIMIT 1
    """)
    return bool(nearby)


def _look_up(engine: Engine, rows: str) -> pa.ChunkedArray:
    looked_up = f"""
        SELECT new.* EXCLUDE (load_id), first_day, last_day,
               row_number() OVER (PARTITION BY old.match_id ORDER BY is_users, row_index) = 1 AS is_first_to_ask,
               if(is_first_to_ask, old.match_id, NULL) AS match_id, is_users
        FROM (
            SELECT row_index, load_id, league, season, match_date, home_team, away_team, home_goals, away_goals,
                   {FIRST_MATCH_ID} AS own_id
            FROM {rows}
        ) new
        JOIN (SELECT load_id, min(match_date) AS first_day, max(match_date) AS last_day FROM {rows} GROUP BY ALL)
        USING (load_id)
        LEFT JOIN {KNOWN} old ON {_SAME_TEAMS} AND old.match_date = new.match_date
    """
    with scratch(engine, "footsql_found", looked_up):
        moved = register_pairs(engine, _moved(engine), "row_index", "match_id")
        # A new match's own id is taken only where another fixture has moved away from its date.
        ids = engine.connection.sql(f"""
            SELECT coalesce(
                found.match_id, moved.match_id, if(taken.match_id IS NULL, own_id, nextval('footsql_meta.typed_ids'))
            )
            FROM footsql_found found
            LEFT JOIN {moved} moved USING (row_index)
            LEFT JOIN matches taken ON taken.match_id = own_id
            QUALIFY row_number() OVER (
                PARTITION BY row_index
                ORDER BY found.match_id IS NULL, is_users, found.match_id
            ) = 1
            ORDER BY row_index
        """)
        return ids.to_arrow_table().column(0)


def _moved(engine: Engine) -> dict[int, int]:
    """Pair rows that are on no stored date with stored matches that the file no longer lists, nearest dates first."""
    candidates = engine.execute(f"""
        SELECT row_index, match_id
        FROM (
            SELECT new.row_index, old.match_id, own_id, old.match_date - new.match_date AS days_later,
                   hash(old.league, old.season) IN ({_DOUBLE_ROUND_ROBINS}) AS hosts_once,
                   old.season = new.season AS same_season,
                   old.match_date BETWEEN first_day AND last_day AS would_be_listed,
                   old.home_goals IS NOT NULL AS was_played,
                   new.home_goals IS NOT NULL AS is_played,
                   old.home_goals = new.home_goals AND old.away_goals = new.away_goals AS same_score
            FROM footsql_found new JOIN {KNOWN} old ON {_SAME_TEAMS}
            WHERE new.match_id IS NULL
              AND old.match_id NOT IN (SELECT match_id FROM footsql_found WHERE match_id IS NOT NULL)
        )
        WHERE match_id = own_id OR abs(days_later) <= 1 OR CASE
            -- Two results are one match only if they have the same score.
            WHEN was_played AND is_played THEN same_score AND same_season AND (abs(days_later) <= 3 OR would_be_listed)
            -- A fixture well after a result is the teams' next meeting.
            WHEN was_played AND days_later < 0 THEN days_later >= -{_WEEK}
            ELSE same_season AND (hosts_once OR abs(days_later) <= 60 OR would_be_listed)
        END
        ORDER BY abs(days_later), row_index, match_id
    """)
    # A match that was renamed before corrections were recorded still has the id that its file's names give.
    candidates += engine.execute(f"""
        SELECT row_index, own_id FROM footsql_found new JOIN {MATCHES.loaded} old ON old.match_id = own_id
        WHERE new.match_id IS NULL AND is_inherited AND ({_SAME_TEAMS}) IS NOT TRUE
          AND own_id NOT IN (SELECT match_id FROM footsql_found WHERE match_id IS NOT NULL)
    """)
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    for row_index, match_id in candidates:
        if row_index not in pairs and match_id not in taken:
            pairs[row_index] = match_id
            taken.add(match_id)
    return pairs
