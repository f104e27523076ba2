"""Writes a small database of today's format, from the simulated sample. Run it for each release with a new format.

Beside it go the answers that it gave when it was written, which every later footsql must repeat.
"""

import json
import lzma
import tempfile
from pathlib import Path

import pandas as pd

import footsql
from footsql.database.migrations import migration_files
from footsql.resources import bundled

FILES = {"seasons": "seasons/2023-24.csv", "shots": "shots.csv", "players": "players.csv", "table": "passes.csv"}
SCRIPT = """
    INSERT INTO point_adjustments (league, season, team, points) VALUES ('SIM', '2023-24', 'Dunmarrow', -3);
    CREATE MODEL xg USING logistic('is_goal ~ angle') AS FROM shot_features;
    CREATE OR REPLACE MODEL xg USING logistic('is_goal ~ ns(angle, 2) + is_header') AS FROM shot_features;
    CREATE MODEL goals USING wls('goals_for ~ shots_for', group_by := 'is_home') AS FROM team_matches;
    CREATE MODEL teams USING team_ratings() AS FROM matches;
    CREATE VIEW chances AS FROM predict('xg', shot_features, interval := 'confidence');
"""
QUERIES = [
    "SELECT team, points FROM league_table ORDER BY position, team",
    "SELECT count(*), sum(minutes) FROM player_seasons",
    "SELECT count(*), sum(passes) FROM passes",
    "SELECT kind, added FROM loads ORDER BY load_id",
    "SELECT model, version FROM model_versions ORDER BY ALL",
    "SELECT count(*), round(sum(estimate + std_error), 6) FROM model_coefficients",
    "SELECT count(*), round(sum(predicted), 6), round(sum(predicted_high), 6) FROM chances",
    "SELECT round(sum(predicted_high), 6) FROM predict('xg@1', shot_features, interval := 'confidence')",
    "SELECT round(sum(predicted_high), 6) FROM predict('goals', team_matches, interval := 'prediction')",
    "SELECT round(max(cooks_distance), 6) FROM residuals('xg')",
    "SELECT round(sum(home_win), 6) FROM forecast('teams', matches)",
]

if __name__ == "__main__":
    target = Path(__file__).with_name(str(max(migration_files())))
    with tempfile.TemporaryDirectory() as folder:
        with footsql.connect(path := Path(folder, "club.duckdb")) as db:
            for kind, file in FILES.items():
                # As frames, so that no path of this machine is recorded.
                rows = pd.read_csv(bundled("data") / file, nrows=250)
                getattr(db, f"load_{kind}")(*["passes"] * (kind == "table"), rows)
            db.sql(SCRIPT)
            answers = {query: db.sql(query).fetchall() for query in QUERIES}
        target.with_suffix(".duckdb.xz").write_bytes(lzma.compress(path.read_bytes()))
    target.with_suffix(".json").write_text(json.dumps(answers) + "\n", encoding="utf-8")
