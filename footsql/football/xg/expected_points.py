"""`expected_points`."""

from contextlib import suppress

import duckdb
import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import Error, ModelError, counted
from footsql.football.scorelines import results_of
from footsql.football.sources import column_names, require_columns
from footsql.models.fitting.holding import held
from footsql.models.functions.sources import ALIAS, check_columns, predictors
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.sql.quoting import literal
from footsql.stats.arrays import Floats, Ints

MAX_SHOTS = 200  # of one team in one match
USUAL_PENALTY = 0.76
_FEW_PENALTIES = 10


@table_function
def expected_points(engine: Engine, model: Model, shots: Source) -> str:
    """For each match and team, the exact chances of a win, a draw and a loss if each shot scores with its xG."""
    if model.link != "logit":
        raise ModelError(f"expected_points() needs an xG model, such as a logistic one, which '{model.label}' is not.")
    require_columns(engine, shots, "expected_points", "match_id", "team")
    check_columns(engine, model, shots, predictors(model))
    columns = column_names(engine, shots)
    about = [name for name in ("league", "season", "match_date") if name in columns]
    opponent = "opponent" if "opponent" in columns else "NULL"
    # A side that took no shot is known only as the other's opponent.
    query = f"""
        WITH sides AS (
            SELECT match_id, team::VARCHAR AS team, max({opponent}::VARCHAR) AS opponent,
                   list_sort(list(coalesce({_xg(engine, model, shots)}, 'NaN'))) AS xgs
                   {"".join(f", max({name}) AS {name}" for name in about)}
            FROM {shots} AS {ALIAS} GROUP BY match_id, team
        )
        SELECT match_id, {"".join(f"max({name}) AS {name}, " for name in about)}
               [min(team), if(count(*) = 1, max(opponent), max(team))] AS teams,
               [arg_min(xgs, team), if(count(*) = 1, [], arg_max(xgs, team))] AS xgs,
               count(*) > 2 OR count(team) < count(*) OR match_id IS NULL OR max(len(xgs)) > {MAX_SHOTS} AS is_odd
        FROM sides GROUP BY match_id"""
    matches = held(engine, Source(query))
    for (match_id,) in engine.query(f"SELECT match_id FROM {matches} WHERE is_odd LIMIT 1").fetchall():
        raise ModelError(
            f"The shots with match_id {literal(match_id)} are not one match's. Each needs a match_id and one of two "
            f"teams, with at most {MAX_SHOTS} shots a side. Correct them, or leave them out with WHERE."
        )
    counts, xg = (
        engine.query(f"SELECT unnest({values}) AS value FROM {matches}").fetchnumpy()["value"]
        for values in ("[len(xgs[1]), len(xgs[2])]", "flatten(xgs)")
    )
    goals = _goal_chances(counts, xg)
    win, draw, loss = results_of(goals, goals[:, np.arange(len(counts)) ^ 1]).T
    total = np.bincount(np.repeat(np.arange(len(counts)), counts), xg, len(counts))
    if unknown := np.count_nonzero(np.isnan(win)) // 2:
        engine.note(f"No answer for {counted(unknown, 'match')} in which the model cannot score a shot.")
    if silent := np.count_nonzero(counts == 0):
        engine.note(f"In {counted(silent, 'match')} only one side has shots. Check that the query keeps both teams'.")
    added = {"shots": counts, "xg": total, "win": win, "draw": draw, "loss": loss, "expected_points": 3 * win + draw}
    sides = f"match_id, {''.join(f'{name}, ' for name in about)} unnest(teams) AS team, unnest(teams[::-1]) AS opponent"
    return f"""
        FROM (SELECT {sides} FROM {matches}) POSITIONAL JOIN ({rows_query(engine, {}, added)})
        ORDER BY {"match_date, " * ("match_date" in about)} match_id, team"""


def _goal_chances(counts: Ints, xg: Floats) -> Floats:
    """The chance of 0, 1, 2... goals, as (goals, sides). `xg` holds one side's shots after another's."""
    chances = np.zeros((counts.max(initial=0) + 1, len(counts)))
    chances[0] = 1
    starts = counts.cumsum() - counts
    for shot in range(len(chances) - 1):
        sides = np.flatnonzero(counts > shot)
        scores = chances[: shot + 1, sides] * xg[starts[sides] + shot]
        chances[: shot + 1, sides] -= scores
        chances[1 : shot + 2, sides] += scores
    return chances


def _xg(engine: Engine, model: Model, shots: Source) -> str:
    """SQL for a shot's chance."""
    predicted, is_penalty = f"{model.macro()}({ALIAS})", _is_penalty(engine, shots)
    if not _has_penalties(engine, shots):
        return predicted
    with suppress(duckdb.BinderException, duckdb.CatalogException, duckdb.IOException, Error):  # its rows may be gone
        if _has_penalties(engine, model.source()):
            return predicted
    for source in (Source("FROM main.shot_features"), shots):
        if "is_goal" in column_names(engine, source):
            query = f"SELECT count(is_goal), avg(is_goal::INT) FROM {source} WHERE {_is_penalty(engine, source)}"
            count, rate = engine.query(query).fetchall()[0]
            if count >= _FEW_PENALTIES:
                engine.note(
                    f"The model saw no penalty, so each counts as {rate:.3f}, the rate of the {count:,} observed."
                )
                return f"if({is_penalty}, {literal(rate)}, {predicted})"
    engine.note(f"The model saw no penalty and too few were observed, so each counts as the usual {USUAL_PENALTY}.")
    return f"if({is_penalty}, {literal(USUAL_PENALTY)}, {predicted})"


def _is_penalty(engine: Engine, source: Source) -> str:
    columns = column_names(engine, source)
    return "is_penalty" if "is_penalty" in columns else "situation = 'penalty'" if "situation" in columns else "false"


def _has_penalties(engine: Engine, source: Source) -> bool:
    return bool(engine.query(f"SELECT 1 FROM {source} WHERE {_is_penalty(engine, source)} LIMIT 1").fetchall())
