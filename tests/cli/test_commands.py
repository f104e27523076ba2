"""The demo, `footsql models`, and what a cold command imports."""

import json
import shutil
import subprocess
import sys

import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import footsql


@pytest.fixture
def club(demo, tmp_path):
    """The demo's database, as the default database of `run`."""
    return shutil.copy(demo / "footsql-demo.duckdb", tmp_path / "footsql.duckdb")


@pytest.mark.parametrize(
    ("model", "formula", "family"),
    [
        ("goals_ols", "goals ~ fouls + shots + corners + shots_ot + cards", sm.families.Gaussian),
        ("xg_angle", "I(1 * is_goal) ~ angle", sm.families.Binomial),
        ("age_curve", "minutes ~ age + I(age**2)", sm.families.Gaussian),
        ("goals_passes", "goals ~ passes", sm.families.Poisson),
    ],
)
def test_the_demos_models_match_statsmodels(club, model, formula, family):
    with footsql.connect(club) as db:
        rows = db.sql(db.model(model).query).df()
        found = db.sql("FROM model_coefficients WHERE model = ?", [model]).df()
    numbers = rows.select_dtypes(["number", "bool"]).astype(float)
    expected = smf.glm(formula, numbers, family=family()).fit(tol=1e-13)
    assert found.estimate.tolist() == pytest.approx(list(expected.params), rel=1e-8)
    assert found.std_error.tolist() == pytest.approx(list(expected.bse), rel=1e-5)


def test_the_demo_runs_again_and_keeps_out_of_the_users_data(demo, run, tmp_path):
    shutil.copy(demo / "footsql-demo.duckdb", tmp_path)
    run("sql", "CREATE TABLE mine AS SELECT 1 AS a")
    done = run("--db", "footsql.duckdb", "demo")
    assert "SIMULATED" in done.stdout and "What to try next" in done.stderr and "stays out" in done.stderr
    assert "simulated" in (tmp_path / "footsql-demo.html").read_text(encoding="utf-8")
    state = "SELECT (SELECT count(*) FROM matches), (SELECT max(version) FROM models)"
    with (
        footsql.connect(tmp_path / "footsql.duckdb") as mine,
        footsql.connect(tmp_path / "footsql-demo.duckdb") as again,
    ):
        assert mine.sql(state).fetchone() == (0, None)
        assert again.sql(state).fetchone() == (132 + 132 + 84, 2)


def test_models_show_reads_like_r(club, run):
    shown = run("models", "show", "age_curve").stdout
    with footsql.connect(club) as db:
        rows = db.sql("SELECT minutes, age::DOUBLE AS age FROM player_seasons WHERE season = '2023-24'").df()
        fit = smf.ols("minutes ~ age + I(age**2)", rows).fit()
    for expected in (
        f"{fit.resid.median():.4g}",
        f"Residual standard error: {fit.scale**0.5:.4g} on {fit.df_resid:.0f} degrees of freedom",
        f"F-statistic: {fit.fvalue:.4g} on 2 and",
        f"+ {fit.params['age']:.4g} * age",
        "Dropped 1 row",
        "simulated",
    ):
        assert expected in shown


def test_models_list_refresh_and_drop(club, run):
    def states():
        return {
            row["model"]: (row["version"], row["status"])
            for row in json.loads(run("models", "list", "--format", "json").stdout)
        }

    run("sql", "UPDATE player_seasons SET minutes = minutes + 1; DROP TABLE passes")
    assert states()["age_curve"] == (1, "stale")
    done = run("models", "refresh", "--stale", check=False)
    assert done.returncode == 1 and "goals_passes was not refreshed" in done.stderr
    run("models", "drop", "goals_passes")
    after = states()
    assert (after["age_curve"], after["xg"], "goals_passes" in after) == ((2, "current"), (1, "current"), False)
    assert "Did you mean 'age_curve'" in run("models", "show", "age_curv", check=False).stderr


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"pandas", "scipy", "statsmodels", "duckdb"}),
        (["sql", "SELECT count(*) FROM matches, range(2)"], {"pandas", "scipy", "statsmodels", "matplotlib"}),
        (
            ["sql", "CREATE MODEL m USING ols('goals ~ shots + referee') AS FROM match_totals"],
            {"pandas", "statsmodels"},
        ),
    ],
)
def test_cold_commands_import_little(club, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "footsql", "--db", club, *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "click" in imported
    assert not imported & unwanted


def test_models_prune_leaves_the_models_that_are_not_named(club, run):
    run("sql", "REFRESH MODEL age_curve; REFRESH MODEL goals_ols")
    run("models", "prune", "age_curve", "--keep", 1)
    with footsql.connect(club) as db:
        kept = db.sql("SELECT model, list(version ORDER BY version) FROM model_versions GROUP BY model")
        versions = dict(kept)
    assert (versions["age_curve"], versions["goals_ols"]) == ([2], [1, 2])


@pytest.mark.parametrize(
    "command",
    ["models", "models list", "models show xg", "models drop xg", "models refresh --stale", "models prune --keep 1",
     "models export xg -o xg.json", "report", "plot shots", "backup copy.duckdb", "unload 1", "refresh"],
)  # fmt: skip
def test_a_mistyped_path_makes_no_database(run, tmp_path, command):
    done = run("--db", "typo.duckdb", *command.split(), check=False)
    assert done.returncode == 1 and "no database at typo.duckdb" in done.stderr and "footsql load" in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_pipe_gets_whole_formulas(run, club):
    with footsql.connect(club) as db:
        formula = max((each for (each,) in db.sql("SELECT formula FROM (SHOW MODELS)") if each), key=len)
    assert len(formula) > 100 and formula in run("models", "list").stdout
