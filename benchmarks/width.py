"""Every other function and command, through each door, on one season and on 150,000 matches with 446,000 shots."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

import footsql
from benchmarks.doors import Times, command, table, through_each_door
from benchmarks.jobs import FORMULA, seasons_folder
from benchmarks.race import timed

XG = "'is_goal ~ angle * distance + is_header + is_counter'"
SHOTS = "(FROM shot_features WHERE NOT is_penalty)"
SPLINES = "'is_goal ~ ns(angle, 4) + ns(distance, 4)'"
SHRUNK = "ridge := 20, ridge_terms := 'player'"
BY_SEASON = f"'{FORMULA}', group_by := ['league', 'season']"
STATEMENTS = {
    "a plain query": "SELECT count(*) FROM matches",
    "`league_table`": "FROM league_table",
    "`team_matches`": "SELECT max(COLUMNS(*)) FROM team_matches",
    "`shot_features`": "SELECT player, count(*), avg(distance) FROM shot_features GROUP BY player",
    "`logistic`": f"CREATE OR REPLACE MODEL xg USING logistic({XG}) AS {SHOTS}",
    "`logistic`, splines, clustered": f"FROM logistic({SPLINES}, {SHOTS}, cluster := 'match_id')",
    "`logistic`, shrunk players": f"FROM logistic('is_goal ~ angle + player', {SHOTS}, {SHRUNK})",
    "`wls` by season": f"CREATE OR REPLACE MODEL goals USING wls({BY_SEASON}) AS FROM match_totals",
    "`negative_binomial`": "FROM negative_binomial('shots ~ corners + fouls', match_totals)",
    "`quantile_regression`": "FROM quantile_regression('shots ~ corners + fouls', match_totals)",
    "`robust_regression`": "FROM robust_regression('shots ~ corners + fouls', match_totals)",
    "`ordered_logistic`": "FROM ordered_logistic('points ~ is_home + shots_for', team_matches)",
    "`boosted`": f"CREATE OR REPLACE MODEL trees USING boosted('is_goal ~ angle + distance + is_header') AS {SHOTS}",
    "`predict`, trees": f"SELECT sum(predicted) FROM predict('trees', {SHOTS})",
    "`predict`, interval": f"SELECT sum(predicted_high) FROM predict('xg', {SHOTS}, interval := 'confidence')",
    "`predict`, groups": "SELECT max(COLUMNS(*)) FROM predict('goals', match_totals, interval := 'prediction')",
    "`contributions`": f"SELECT term, avg(contribution) FROM contributions('xg', {SHOTS}) GROUP BY term",
    "`residuals`": "SELECT max(cooks_distance) FROM residuals('xg')",
    "`residual_tests`": "FROM residual_tests('goals', order_by := 'match_date')",
    "`evaluate`": f"FROM evaluate('xg', {SHOTS})",
    "`cross_validate`": "FROM cross_validate('xg')",
    "`calibration`, `roc`": f"FROM calibration('xg', {SHOTS}), (SELECT count(*) FROM roc('xg', {SHOTS}))",
    "`compare_models`": "FROM compare_models('xg@1', 'xg')",
    "`effects`": "FROM effects('xg')",
    "`turning_point`": "FROM turning_point('xg', 'distance', at := {'angle': 0.4})",
    "`team_ratings`": "CREATE OR REPLACE MODEL teams USING team_ratings() AS FROM matches",
    "`ratings`": "FROM ratings('teams')",
    "`forecast`": "FROM forecast('teams', (FROM matches WHERE league = 'E0' AND season = '2017-18'))",
    "`backtest`": "SELECT avg(rps) FROM backtest('teams', since := (SELECT max(match_date) - 200 FROM matches))",
    "`simulate_season`": "FROM simulate_season('teams', 'E0', '2017-18', as_of := DATE '2018-01-01')",
    "`expected_points`": "SELECT count(*) FROM expected_points('xg', shot_features)",
    "`expected_goals`": "CREATE OR REPLACE MODEL standard USING expected_goals() AS FROM shot_features",
    "random players": f"FROM logistic('is_goal ~ angle + distance + (1 | player)', {SHOTS})",
    "a smooth": f"FROM logistic('is_goal ~ angle + s(distance)', {SHOTS})",
    "`rating_history`": "SELECT count(*) FROM rating_history('england')",
    "`team_profile`": "FROM team_profile('E0', '2017-18', xg := 'standard')",
    "`expected_table`": "FROM expected_table('E0', '2017-18', xg := 'standard')",
    "`finishing`": "FROM finishing('standard', shot_features)",
    "a materialized view": "CREATE OR REPLACE MATERIALIZED VIEW strongest AS FROM ratings('teams')",
    "`model_status`": "FROM model_status",
    "`REFRESH ALL`, with nothing stale": "REFRESH ALL",
    "`SHOW MODELS`": "SHOW MODELS",
}
COMMANDS = ["models show xg", "plot pitch xg -o a.png", "plot residuals xg -o b.png", "plot shots -o c.png"]
COMMANDS += ["report xg teams -o d.html", "report --team Arsenal --season 2017-18", "report --league E0"]
COMMANDS += ["models export standard --dialect postgres", "backup copy.duckdb", "unload 1"]


def width(folder: Path) -> Iterator[str]:
    yield from table(_times(folder / "small", copies=0), _times(folder / "large", copies=10))


def _times(folder: Path, copies: int) -> Times:
    folder.mkdir()
    path, seasons = folder / "footsql.duckdb", seasons_folder()
    shots = [seasons.parent / "shots/wyscout-england.csv"]
    leagues = [seasons / "premier-league/season-1718.csv"]
    if copies:
        leagues = [each for each in seasons.iterdir() if each.name not in ("odd", "not-csv")]
        rows = pd.concat(pd.read_csv(file) for file in sorted(seasons.parent.glob("shots/wyscout-*.csv")))
        shots = [folder / f"shots-{copy}.csv" for copy in range(copies)]
        for copy, file in enumerate(shots):  # earlier seasons, by moving the dates and the ids
            dates = pd.to_datetime(rows["date"]) - pd.DateOffset(years=copy)
            moved = {"event_id": rows["event_id"] + copy * 10**9, "match_id": rows["match_id"] + copy * 10**7}
            rows.assign(date=dates, **moved).drop(columns="season").to_csv(file, index=False)
    times = {
        "`load seasons`": [command(path, "load", "seasons", *leagues)],
        "`load shots`": [command(path, "load", "shots", *shots)],
    }
    with footsql.connect(path) as db:
        db.sql("CREATE MODEL england USING team_ratings() AS FROM matches WHERE league = 'E0'")
    times |= through_each_door(path, STATEMENTS, COMMANDS)
    with footsql.connect(path) as db:
        db.sql("CREATE TABLE few AS SELECT range AS x, sin(range) AS y FROM range(380)")
        refit = partial(db.sql, "CREATE OR REPLACE MODEL often USING ols('y ~ x') AS FROM few")
        for _ in range(1000 if copies else 1):
            refit()
        score = "SELECT sum(predicted) FROM predict('often', few)"
        times["a refit; large: after 1,000 versions"] = [timed(refit)[0]]
        times["`predict`; large: after 1,000 versions"] = [timed(partial(db.sql, score))[0]]
    times["a plain query; large: after 1,000 versions"] = [command(path, "sql", "SELECT 1")]
    return times
