"""What the migration that gave `matches` its stage does to the rows already there."""

import duckdb

import footsql
from footsql.database import migrations


def test_stored_odds_are_relabelled_and_a_users_stage_is_kept(tmp_path, monkeypatch, write):
    path = tmp_path / "old.duckdb"
    format_3 = {number: file for number, file in migrations.migration_files().items() if number <= 3}
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "migration_files", lambda: format_3)
        footsql.connect(path).close()
    with duckdb.connect(path) as old:
        old.execute("""
            ALTER TABLE matches ADD COLUMN stage VARCHAR;
            INSERT INTO matches (league, season, match_date, home_team, away_team, odds_source, stage, load_id)
            VALUES ('Swiss Super League', '2021-22', '2021-08-13', 'A', 'B', 'Bet365 opening', 'mine', 99);
        """)

    with footsql.connect(path) as db:
        db.load_seasons(write("league,date,home,away,score,round\nSwiss Super League,2021-08-13,A,B,2-1,1"))
        found = db.sql("SELECT league, home_goals, odds_source, stage FROM matches").fetchall()
    assert found == [("Swiss Super League", 2, "Bet365 pre-closing", "mine")]
