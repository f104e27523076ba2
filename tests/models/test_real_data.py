"""The standard analyses on real files, against R's values."""

import csv
import math

import pytest

from tests.support import new_database

GOALS = "'goals ~ fouls + shots + corners + shots_ot + cards'"
SEASON = "FROM match_totals WHERE league = 'E0' AND season = '2021-22'"
SHOTS = "FROM shot_features WHERE NOT is_penalty AND NOT is_free_kick"
MODELS = {
    "goals_ols": f"ols({GOALS}) AS {SEASON}",
    "goals_wls": f"wls({GOALS}) AS {SEASON}",
    "goals_wls_2022_23": f"wls({GOALS}) AS FROM match_totals WHERE season = '2022-23'",
    "xg_angle": f"logistic('is_goal ~ angle') AS {SHOTS}",
    "xg_book": f"logistic('is_goal ~ angle * distance + distance^2') AS {SHOTS}",
    "age_linear": "ols('minutes ~ age') AS FROM player_seasons",
    "age_quadratic": "ols('minutes ~ age + age^2') AS FROM player_seasons",
    "goals_passes": "poisson('goals ~ passes') AS FROM passes",
    "shots_passes_nb": "negative_binomial('shots ~ passes') AS FROM passes",
}
OTHER_QUANTITIES = {
    "std_error_hc3": f"SELECT term, std_error FROM ols({GOALS}, ({SEASON}), se := 'HC3')",
    "std_error_cluster_referee": f"SELECT term, std_error FROM ols({GOALS}, ({SEASON}), cluster := 'referee')",
    "max_leverage": "SELECT '', max(leverage) FROM residuals('goals_ols')",
    "max_cooks_distance": "SELECT '', max(cooks_distance) FROM residuals('goals_ols')",
}


@pytest.fixture(scope="module")
def real(shared):
    data = shared / "data"
    with new_database() as db:
        db.load_seasons([data / f"seasons/premier-league/season-{years}.csv" for years in ("2122", "2223")])
        db.load_shots(data / "shots/wyscout-england.csv", provider="wyscout")
        db.load_players(data / "players/la-liga-2021-22.csv", league="SP1", season="2021-22")
        db.load_table("passes", data / "other/team-passes-england.csv")
        for name, definition in MODELS.items():
            db.sql(f"CREATE MODEL {name} USING {definition}")
        yield db


def test_every_reference_value(real, shared):
    rows = real.sql("""
        SELECT model, term, quantity, value
        FROM (UNPIVOT model_coefficients ON estimate, std_error, statistic, p_value INTO NAME quantity VALUE value)
        UNION ALL SELECT model, '', metric, value FROM model_diagnostics""")
    found = {tuple(key): value for *key, value in rows}
    for quantity, query in OTHER_QUANTITIES.items():
        found |= {("goals_ols", term, quantity): value for term, value in real.sql(query)}
    reference = list(csv.DictReader((shared / "reference/r-values.csv").read_text().splitlines()))
    assert len(reference) > 200
    for row in reference:
        term = row["term"][2:-1] if row["term"].startswith("I(") else row["term"]
        actual, expected = found[row["model"], term, row["quantity"]], float(row["value"])
        if row["quantity"] == "p_value" and 0 < expected < 1e-10:
            actual, expected = math.log(actual), math.log(expected)
        assert actual == pytest.approx(expected, rel=1e-6, abs=1e-300), row


def test_notes_say_what_happened(real):
    notes = dict(real.sql("SELECT model, note FROM model_notes").fetchall())
    assert notes["age_quadratic"] == "Dropped 1 row of 617: age is missing in 1."
    assert "log-link" in notes["goals_wls_2022_23"]
    assert "goals_wls" not in notes


def test_goal_line_misses_lower_xg_beside_the_posts(real):
    real.sql(f"""CREATE MODEL xg_line USING logistic('is_goal ~ angle * distance + distance^2') AS
                 {SHOTS} UNION ALL BY NAME FROM goal_line_misses""")
    lowered = real.sql("""SELECT count(*), count_if(model.xg_line(g) < model.xg_book(g)) FROM pitch_grid g
                          WHERE goal_line_distance < 2 AND centre_distance BETWEEN 5 AND 15""").fetchone()
    assert lowered[0] == lowered[1] > 0


def test_peak_age(real):
    kind, peak, low, high = real.sql(
        "SELECT kind, estimate, conf_low, conf_high FROM turning_point('age_quadratic', 'age')"
    ).fetchone()
    assert (kind, peak) == ("peak", pytest.approx(439.430056224 / (2 * 7.08886939184), rel=1e-7))
    assert 29 < low < peak < high < 35


def test_wls_for_every_season(db, shared):
    folders = [folder for folder in (shared / "data/seasons").iterdir() if folder.name not in ("odd", "not-csv")]
    db.load_seasons(folders)
    db.sql(f"CREATE MODEL m USING wls({GOALS}, group_by := ['league', 'season']) AS FROM match_totals")
    seasons = dict(
        db.sql("""SELECT json_object('league', league, 'season', season)::VARCHAR,
                         count(fouls + shots + corners + shots_ot + cards)
                  FROM match_totals GROUP BY league, season""").fetchall()
    )
    fitted = dict(db.sql("SELECT group_key, value FROM model_diagnostics WHERE metric = 'n'").fetchall())
    noted = {key for (key,) in db.sql("SELECT group_key FROM model_notes WHERE note LIKE 'Not fitted%'")}
    assert fitted == {key: rows for key, rows in seasons.items() if rows > 0}
    assert noted == seasons.keys() - fitted.keys()
    assert len(fitted) > 100 and len(noted) > 100
    intercept = """SELECT estimate FROM model_coefficients
                   WHERE group_key = '{"league":"E0","season":"2021-22"}' AND term = '(Intercept)'"""
    assert db.sql(intercept).fetchone()[0] == pytest.approx(1.96728649009, rel=1e-9)
