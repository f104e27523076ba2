"""What each shot knows of the earlier shots in its match."""

from footsql.engine import Engine


def time_shots(engine: Engine) -> None:
    """Bring seconds_since_last_shot up to date."""
    engine.execute("""
        UPDATE shots SET seconds_since_last_shot = timed.seconds
        FROM (
            SELECT shot_id, seconds_since_last_shot AS stored, round(second - lag(second) OVER (
                PARTITION BY provider_match_key, provider_team, period ORDER BY second, rowid
            ), 6) AS seconds
            FROM shots
            WHERE provider_team IS NOT NULL AND period IS NOT NULL AND second IS NOT NULL AND NOT is_own_goal
        ) timed
        WHERE shots.shot_id = timed.shot_id AND timed.stored IS DISTINCT FROM timed.seconds
    """)


def score_shots(engine: Engine) -> None:
    """Bring goal_lead up to date. A goal at the very time of a shot, its own above all, does not count."""
    engine.execute("""
        WITH signed AS (
            SELECT *, if(provider_team = min(provider_team) OVER whole, 1, -1) AS side,
                   min(provider_team) OVER whole < max(provider_team) OVER whole AS has_both_teams
            FROM shots WHERE provider_team IS NOT NULL AND minute IS NOT NULL AND NOT is_shootout
            WINDOW whole AS (PARTITION BY provider_match_key)
        ), scored AS (
            SELECT shot_id, goal_lead AS stored, side * coalesce(sum(side * (is_goal::INT - is_own_goal::INT)) OVER (
                PARTITION BY provider_match_key ORDER BY period, minute, second RANGE UNBOUNDED PRECEDING EXCLUDE GROUP
            ), 0) AS goals
            FROM signed WHERE has_both_teams
        )
        UPDATE shots SET goal_lead = scored.goals FROM scored
        WHERE shots.shot_id = scored.shot_id AND scored.stored IS DISTINCT FROM scored.goals
    """)
