"""The places that the points leave open hold every place that a team can reach."""

import numpy as np
import pytest

from footsql.football.season.certainty import possible_places
from footsql.football.season.schedule import find_season
from tests.football.season.test_rules import FIT, random_season, simulate


@pytest.mark.parametrize("seed", range(3))
def test_no_run_ends_outside_the_possible_places(db, seed):
    rng = np.random.default_rng(seed)
    names = [str(year) for year in range(2000, 2004)]
    for name in names:
        random_season(db, rng, name)
    db.sql(f"DELETE FROM position_adjustments; {FIT}")
    narrowed = 0
    for name in names[:-1]:
        season = find_season(db.engine, "X", name)
        for match in season.matches[-13::4]:
            odds = simulate(db, f", season := '{name}', as_of := DATE '{match.date}'")
            for team, places in possible_places(season, match.date, odds.points.to_dict()).items():
                assert set(np.flatnonzero(odds.positions[team]) + 1) <= set(places)
                narrowed += len(places) < len(odds)
    assert narrowed > 5
