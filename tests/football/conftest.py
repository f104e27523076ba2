import pytest

import footsql
from footsql.load.sample import load_sample
from footsql.resources import bundled


@pytest.fixture(scope="session")
def _sample_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("football") / "sample.duckdb"
    with footsql.connect(path) as db:
        load_sample(db.engine)
        db.sql("CREATE MODEL r USING team_ratings() AS SELECT * FROM matches")
        db.sql((bundled("data") / "xg.sql").read_text(encoding="utf-8"))
    return path


@pytest.fixture
def sample(_sample_file, tmp_path):
    """The simulated league, with ratings `r` and the standard model `xg`."""
    path = tmp_path / "sample.duckdb"
    path.write_bytes(_sample_file.read_bytes())
    with footsql.connect(path) as db:
        yield db


@pytest.fixture
def two_leagues(sample):
    """A second league, FAR, with the same results under other names."""
    sample.sql("""
        INSERT INTO matches SELECT * REPLACE (
            -match_id AS match_id, 'FAR' AS league, 'Far ' || home_team AS home_team, 'Far ' || away_team AS away_team
        ) FROM matches;
        REFRESH MODEL r""")
    return sample


@pytest.fixture
def load_real(shared, db):
    def load(*folders, years=range(17, 25)):
        db.load_seasons([shared / f"data/seasons/{each}/season-{y}{y + 1}.csv" for each in folders for y in years])
        return db

    return load
