import pytest

from footsql.load.sample import load_sample
from tests.support import new_database

MODELS = """
CREATE MODEL goals_ols USING ols('goals ~ shots + shots_ot + cards') AS FROM match_totals;
CREATE MODEL goals_wls USING wls('goals ~ shots + shots_ot + cards') AS FROM match_totals;
CREATE MODEL age_curve USING ols('minutes ~ age + age^2') AS FROM player_seasons;
CREATE MODEL xg USING logistic('is_goal ~ angle + distance + is_header') AS FROM shot_features WHERE NOT is_penalty;
CREATE MODEL goals_passes USING poisson('goals ~ passes') AS FROM passes;
CREATE MODEL by_season USING poisson('goals ~ shots_ot', group_by := ['season']) AS FROM match_totals;
"""


@pytest.fixture(scope="session")
def sample():
    """The simulated league with a few models. A test may add to it, under names of its own."""
    with new_database() as db:
        load_sample(db.engine)
        db.sql(MODELS)
        yield db


@pytest.fixture
def awkward(db):
    """Names that HTML or matplotlib would take for their own markup."""
    db.sql(r"""
        CREATE TABLE odd AS
        SELECT i::DOUBLE AS "$x", (i * 7) % 13 + i / 10 AS "<b>", ['$\frac$', '<script>x</script>'][i % 2 + 1] AS kind
        FROM range(60) t(i);
        CREATE MODEL "<i>$\m$" USING ols('"<b>" ~ "$x" + kind') AS FROM odd""")
    return db
