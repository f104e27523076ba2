"""What each shot knows of the earlier shots in its match. It follows the user's corrections."""

from footsql.engine import Engine
from footsql.load.ledger.tables import SHOTS


def time_shots(engine: Engine) -> None:
    """Bring seconds_since_last_shot up to date."""
    timed = """
        SELECT shot_id, round(second - lag(second) OVER (
            PARTITION BY provider_match_key, match_id, team, period ORDER BY second, rowid
        ), 6) AS seconds_since_last_shot
        FROM shots
        WHERE team IS NOT NULL AND period IS NOT NULL AND second IS NOT NULL AND NOT is_own_goal
    """
    _write(engine, "seconds_since_last_shot", timed)


def score_shots(engine: Engine) -> None:
    """Bring goal_lead up to date. A goal at the very time of a shot, its own above all, does not count."""
    scored = """
        WITH signed AS (
            SELECT *, if(team = min(team) OVER whole, 1, -1) AS side,
                   min(team) OVER whole < max(team) OVER whole AS has_both_teams
            FROM shots WHERE team IS NOT NULL AND minute IS NOT NULL AND NOT is_shootout
            WINDOW whole AS (PARTITION BY provider_match_key, match_id)
        )
        SELECT shot_id, side * coalesce(sum(side * (is_goal::INT - is_own_goal::INT)) OVER (
            PARTITION BY provider_match_key, match_id ORDER BY period, minute, second
            RANGE UNBOUNDED PRECEDING EXCLUDE GROUP
        ), 0) AS goal_lead
        FROM signed WHERE has_both_teams
    """
    _write(engine, "goal_lead", scored)


def _write(engine: Engine, name: str, values: str) -> None:
    """A shot that the query leaves out gets NULL."""
    SHOTS.update(engine, f"(SELECT shot_id, new.{name} FROM shots LEFT JOIN ({values}) new USING (shot_id))", [name])
