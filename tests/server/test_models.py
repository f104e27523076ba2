"""footsql's own SQL over the wire."""

import asyncio

import asyncpg
import pytest

from tests.server.support import Served, one, state

LINE = {"(Intercept)": pytest.approx(1), "x": pytest.approx(2)}  # the errors in `line` cancel exactly


def test_a_saved_model_serves_everyone(ann, rita):
    assert (
        ann.execute("CREATE MODEL slope USING ols('y ~ x') AS FROM line WHERE x < %s", [20]).statusmessage
        == "CREATE MODEL"
    )
    assert dict(rita.execute("SELECT term, estimate FROM model_coefficients WHERE model = 'slope'")) == LINE
    assert one(rita, "SELECT model.slope(r) FROM (SELECT 10.0 AS x) r") == pytest.approx(21)
    assert one(rita, "SELECT count(*) FROM residuals('slope')") == 20
    assert dict(rita.execute("FROM cross_validate('slope')"))["rmse"] < 1
    assert len(rita.execute("DESCRIBE MODEL slope").fetchall()) == 2
    ann.execute("CREATE VIEW sloped AS FROM predict('slope', line, interval := 'prediction')")
    assert one(rita, "SELECT predicted FROM sloped WHERE x = 30") == pytest.approx(61)
    ann.execute("BEGIN; REFRESH MODEL slope; ROLLBACK")
    assert one(rita, "SELECT version FROM models WHERE model = 'slope'") == 1


def test_show_models_survives_broken_models(ann, rita):
    ann.execute("""
        CREATE TABLE brief AS FROM line; CREATE MODEL orphan USING ols('y ~ x') AS FROM brief; DROP TABLE brief;
        CREATE TABLE typed AS SELECT x::VARCHAR AS x, y FROM line;
        CREATE MODEL casts USING ols('y ~ x') AS SELECT x::DOUBLE AS x, y FROM typed;
        INSERT INTO typed VALUES ('n/a', 1)""")
    with rita.transaction():
        shown = {row[0]: row[-2:] for row in rita.execute("SHOW MODELS")}
        assert one(rita, "SELECT count(*) FROM line") == 40
    assert shown["orphan"][0] == shown["casts"][0] == "broken" and "n/a" in shown["casts"][1]


def test_a_reader_fits_without_saving_and_hears_the_notes(rita):
    notes = []
    rita.add_notice_handler(lambda notice: notes.append(notice.message_primary))
    fit = "SELECT term, estimate FROM ols('y ~ x', (FROM line UNION ALL SELECT 1, NULL))"
    assert dict(rita.execute(fit)) == LINE
    assert len(notes) == 1 and "1 row" in notes[0]
    assert state(rita, "FROM ols('y ~ nothing', line)") == "22000"


def test_fits_can_be_prepared_before_their_parameters_are_known(served):
    async def check():
        connection = await asyncpg.connect(**served.arguments(), database="footsql")
        rows = await connection.fetch("SELECT term, estimate FROM ols($1, (FROM line WHERE x < $2::int))", "y ~ x", 20)
        assert dict(rows) == LINE
        assert len(await connection.fetch("FROM ols('y ~ x', (FROM line WHERE x < $1))", 20)) == 2
        await connection.fetch("CREATE MODEL prepared USING ols('y ~ x') AS FROM line")
        assert await connection.fetchval(
            "SELECT predicted FROM predict('prepared', line) WHERE x = $1", 3
        ) == pytest.approx(7)
        assert "prepared" in [row["model"] for row in await connection.fetch("SHOW MODELS")]
        await connection.close()

    asyncio.run(check())


def test_plugins_are_served(path, tmp_path):
    (plugin := tmp_path / "plugin.py").write_text(
        "import footsql, pyarrow\n"
        "@footsql.table_function\n"
        "def doubled(n: int):\n"
        "    return pyarrow.table({'twice': [2 * n]})\n"
    )
    with Served(path, before=["--plugin", plugin]) as server, server.connect("rita") as connection:
        assert one(connection, "FROM doubled(21)") == 42
