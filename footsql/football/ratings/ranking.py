"""`ratings`."""

import numpy as np

from footsql.engine import Engine
from footsql.football.ratings.saved import saved_ratings
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query


@table_function
def ratings(engine: Engine, model: Model) -> str:
    """Each team's attack and defence, with errors. Higher is better, and 0 is the current teams' average."""
    parts = []
    for key, rated in saved_ratings(model, "ratings").items():
        teams, leagues = rated.teams, [rated.leagues[team.league] for team in rated.teams]
        texts = {
            "group_key": [key] * len(teams),
            "league": [league.name or None for league in leagues],
            "team": [team.name for team in teams],
            "last_played": [team.last_played for team in teams],
        }
        numbers = {
            "pool": np.array([league.pool for league in leagues]),
            "is_current": np.array([team.is_current for team in teams]),
            "matches": np.array([team.matches for team in teams]),
        }
        values = np.column_stack([rated.beta, rated.root])
        attack, defence = values[rated.attack], values[rated.defence]
        for name, part in {"attack": attack, "defence": defence, "strength": attack + defence}.items():
            numbers |= {name: part[:, 0], f"{name}_std_error": np.linalg.norm(part[:, 1:], axis=1)}
        parts.append(rows_query(engine, texts, numbers))
    return f"""
        SELECT {"group_key, " * bool(model.design.spec.groups)} pool, league,
               if(is_current, rank() OVER rivals, NULL) AS rank,
               team, attack, attack_std_error, defence, defence_std_error, strength, strength_std_error,
               matches, last_played::DATE AS last_played
        FROM ({" UNION ALL ".join(parts)}) WHERE team IS NOT NULL
        WINDOW rivals AS (PARTITION BY group_key, pool, is_current ORDER BY strength DESC)
        ORDER BY group_key, pool, rank NULLS LAST, strength DESC"""
