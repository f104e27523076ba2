"""Whole jobs on real season files, and the server."""

import datetime
import os
import shutil
import subprocess
import sys
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd

import footsql
from benchmarks import wire
from benchmarks.race import Race, race

FORMULA = "goals ~ fouls + shots + corners + shots_ot + cards"
_STATSMODELS = f"""
import sys, pandas, statsmodels.formula.api as smf
from statsmodels.stats.diagnostic import het_breuschpagan
d = pandas.read_csv(sys.argv[1], usecols=range(24)).eval('''goals = FTHG + FTAG
fouls = HF + AF
shots = HS + AS
corners = HC + AC
shots_ot = HST + AST
cards = HY + AY + HR + AR''')
fit = smf.ols({FORMULA!r}, d).fit()
het_breuschpagan(fit.resid, fit.model.exog)
print("estimate", *fit.params)"""
_R = f"""
d <- with(read.csv(commandArgs(TRUE)), data.frame(goals = FTHG + FTAG, fouls = HF + AF, shots = HS + AS,
          corners = HC + AC, shots_ot = HST + AST, cards = HY + AY + HR + AR))
cat("estimate", coef(summary(lm({FORMULA}, d)))[, 1])"""


def seasons_folder() -> Path:
    if "FOOTSQL_SHARED" not in os.environ:
        sys.exit("This job needs real season files. Set FOOTSQL_SHARED to the folder that holds data/seasons.")
    return Path(os.environ["FOOTSQL_SHARED"], "data", "seasons")


def cold_command(folder: Path) -> Iterator[Race]:
    file, path = seasons_folder() / "premier-league/season-2122.csv", folder / "season.duckdb"
    with footsql.connect(path) as db:
        db.load_seasons(file)

    def printed(*command: Any) -> Any:
        return list(map(float, subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).split()[1:]))

    sql = f"CREATE OR REPLACE MODEL m USING ols('{FORMULA}') AS FROM match_totals"
    sql += "; SELECT estimate FROM model_coefficients"
    ours = {"footsql": partial(printed, sys.executable, "-m", "footsql", "--db", path, "sql", sql)}
    peers = {"statsmodels": partial(printed, sys.executable, "-c", _STATSMODELS, file)}
    yield race("one season's OLS from a cold command line", ours | peers, 7)
    if shutil.which("Rscript"):
        (folder / "ols.R").write_text(_R)
        yield race("the same, against R", ours | {"R": partial(printed, "Rscript", folder / "ols.R", file)}, 7)

    def status(statement: str) -> int:
        command = [sys.executable, "-m", "footsql", "--db", str(path), "sql", statement]
        return subprocess.run(command, capture_output=True, check=True).returncode

    # The answers differ, so these only compare the times.
    create = "CREATE OR REPLACE MODEL m USING {}('" + FORMULA + "') AS FROM match_totals"
    ols = {"footsql's `ols`": partial(status, create.format("ols"))}
    others = {kind: create.format(kind) for kind in ("quantile_regression", "robust_regression", "ordered_logistic")}
    others["residual_tests"] = "FROM residual_tests('m')"
    for name, statement in others.items():
        yield race(f"a cold `{name}`", {"footsql": partial(status, statement), **ols}, 7)


def loading(folder: Path) -> Iterator[Race]:
    files = [file for file in sorted(seasons_folder().glob("*/*.csv")) if file.parent.name not in ("odd", "not-csv")]
    paths = (folder / f"load-{number}.duckdb" for number in count())
    distinct = "SELECT DISTINCT match_date, home_team, home_goals + away_goals AS goals FROM matches"  # files overlap
    totals = f"SELECT count(*), sum(goals) FROM ({distinct})"

    def ours() -> Any:
        with footsql.connect(next(paths)) as db:
            db.load_seasons(files)
            return db.sql(totals).fetchone()

    def with_pandas() -> Any:
        """Keeps the same columns, the unmapped ones as JSON, but checks nothing and cannot reload or unload."""
        names = {"Home": "HomeTeam", "Away": "AwayTeam", "HG": "FTHG", "AG": "FTAG"}
        columns = "match_date DATE, home_team TEXT, away_team TEXT, home_goals INT, away_goals INT, extra JSON"
        main = ["Date", "HomeTeam", "AwayTeam", "FTHG", "FTAG"]
        with duckdb.connect(next(paths)) as connection, warnings.catch_warnings(action="ignore"):
            connection.execute(f"CREATE TABLE matches ({columns})")
            for file in files:
                rows = pd.read_csv(file, encoding="latin1", usecols=lambda _: True, index_col=False)
                rows = rows.rename(columns=names).dropna(subset="HomeTeam")
                dates = pd.to_datetime(
                    rows["Date"], format="%d/%m/%y" if len(rows["Date"].iloc[0]) == 8 else "%d/%m/%Y"
                )
                extra = rows.drop(columns=main).to_json(orient="records", lines=True).splitlines()
                connection.append("matches", rows[main].assign(Date=dates, extra=extra))
            return connection.execute(totals).fetchone()

    yield race(f"loading {len(files)} season files", {"footsql": ours, "pandas loop": with_pandas}, tolerance=0)


def backtest(folder: Path) -> Iterator[Race]:
    """The two forecast by different methods, so the check is only that their mean scores are near each other."""
    from penaltyblog.models import DixonColesGoalModel, dixon_coles_weights

    since = datetime.date(2021, 7, 1)
    with footsql.connect(folder / "backtest.duckdb") as db:
        db.load_seasons([seasons_folder() / f"premier-league/season-{year}{year + 1}.csv" for year in range(17, 25)])

        def ours() -> Any:
            db.sql("CREATE OR REPLACE MODEL r USING team_ratings() AS FROM matches")
            return db.sql("SELECT avg(rps) FROM backtest('r', since := ?)", [since]).fetchone()

        def with_penaltyblog() -> Any:
            rows = db.sql("SELECT match_date, home_goals, away_goals, home_team, away_team FROM matches").df()
            mondays = rows["match_date"] - pd.to_timedelta(rows["match_date"].dt.weekday, "D")
            scores = []
            for monday, week in rows[rows["match_date"] >= str(since)].groupby(mondays):
                past = rows[rows["match_date"] < monday]
                columns = [past[name].to_numpy(copy=True) for name in rows.columns[1:]]
                model = DixonColesGoalModel(*columns, weights=dixon_coles_weights(past["match_date"], 0.0018))
                model.fit()
                for _, home_goals, away_goals, *teams in week.itertuples(index=False):
                    if set(teams) <= set(model.teams):
                        chances = np.cumsum(model.predict(*teams).home_draw_away)[:2]
                        scores.append(np.mean((chances - [home_goals > away_goals, home_goals >= away_goals]) ** 2))
            return np.mean(scores)

        yield race(
            "weekly backtest, four seasons of a league", {"footsql": ours, "penaltyblog": with_penaltyblog}, 3, 0.015
        )


def season_odds(folder: Path) -> Iterator[Race]:
    with footsql.connect(folder / "odds.duckdb") as db:
        db.load_seasons([seasons_folder() / f"la-liga/season-{year}{year + 1}.csv" for year in range(20, 23)])
        db.sql("CREATE MODEL r USING team_ratings() AS FROM matches WHERE match_date < '2023-01-01'")
        query = "SELECT count(*) FROM simulate_season('r', 'SP1', '2022-23', as_of := DATE '2023-01-01')"
        yield race("`simulate_season`, La Liga from New Year", {"footsql": lambda: db.sql(query).fetchone()}, 7)


def over_the_wire(folder: Path) -> Iterator[Race]:
    with wire.servers() as connections:
        for form, binary in (("text", False), ("binary", True)):
            if not wire.agree(connections, binary):
                sys.exit("The two servers gave different rows.")

            def fetch(connection: Any, binary: bool = binary) -> int:
                return wire.fetch(connection, binary=binary).rowcount

            runners = {name: partial(fetch, connection) for name, connection in connections.items()}
            yield race(f"1M rows x 8 columns over the wire, as {form}", runners, 7, 0)

        def one_row(connection: Any) -> int:
            return sum(wire.fetch(connection, wire.SMALL_QUERY).rowcount for _ in range(1000))

        yield race("1,000 one-row queries", {name: partial(one_row, each) for name, each in connections.items()}, 5, 0)
