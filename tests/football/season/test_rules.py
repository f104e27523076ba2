"""`simulate_season` follows `league_rules`."""

import numpy as np
import pytest

import footsql
from tests.leagues import drawn, insert, round_robin, scottish_season

TIE_BREAKS = [
    *("goal_difference", "goals_for", "goal_average", "wins", "away_goals", "away_wins", "points_before_split"),
    *("head_to_head_points", "head_to_head_goal_difference", "head_to_head_goals_for", "head_to_head_away_goals"),
]
FIT = "CREATE OR REPLACE MODEL r USING team_ratings() AS FROM matches"


def simulate(db, options=""):
    return db.sql(f"FROM simulate_season('r', simulations := 400 {options})").df().set_index("team")


def random_season(db, rng, season):
    """A short season of few goals, so that many teams are level, under a rule drawn at random."""
    teams = list("ABCDEF")
    splits = rng.random() < 0.4
    games = [game for game in round_robin(teams) if splits or rng.random() < 0.95]
    if splits:
        rng.shuffle(teams)
        games += round_robin(teams[:3]) + round_robin(teams[3:], meetings=1)
    insert(db, "X", season, [(home, away, *rng.poisson(0.5, 2).tolist()) for home, away, _, _ in games])
    db.sql(
        """INSERT INTO league_rules (
            league, first_season, last_season, format, win_points, ranked_by, tie_breaks,
            meetings, top_group, split_meetings
        ) VALUES ('X', $1, $1, $2, $3, $4, $5, 2, 3, [2, 1])""",
        [
            season,
            "split" if splits else "round_robin",
            int(rng.integers(1, 4)),
            str(rng.choice(["points", "points_per_match"])),
            rng.permutation(TIE_BREAKS).tolist(),
        ],
    )
    db.sql("INSERT INTO point_adjustments VALUES ('X', ?, 'A', -1, NULL)", [season])
    db.sql("INSERT INTO position_adjustments VALUES ('X', ?, 'B', 3, NULL)", [season])


def test_sql_and_numpy_rank_alike(db):
    rng = np.random.default_rng(0)
    seasons = [str(year) for year in range(1990, 2020)]
    for season in seasons:
        random_season(db, rng, season)
    db.sql(FIT)
    table = db.sql("FROM league_table").df()
    assert table.duplicated(["season", "points"]).sum() > 30
    for season, published in table.groupby("season"):
        simulated = simulate(db, f", season := '{season}', fixtures := (FROM matches LIMIT 0)")
        for row in published.itertuples():
            # The view parts by name the teams that draw lots here.
            assert simulated.positions[row.team][row.position - 1] > 0.2, season
            assert simulated.points[row.team] == row.points


def test_places_follow_an_edit(sample):
    unknown = sample.sql("SELECT DISTINCT promoted, play_off, relegated FROM simulate_season('r')")
    assert unknown.fetchall() == [(None, None, None)]
    assert "league_rules has no places for SIM 2024-25" in unknown.notes[-1]

    sample.sql("""
        INSERT INTO league_rules (league, win_points, promoted, play_off, relegated)
        VALUES ('SIM', 2, [1], [2, 3, -4], [-3, -2, -1])""")
    odds = simulate(sample)
    assert odds.promoted.tolist() == odds.title.tolist()
    assert odds.relegated.tolist() == pytest.approx(odds.bottom_three.tolist())
    assert odds.play_off.tolist() == pytest.approx([chances[[1, 2, -4]].sum() for chances in odds.positions])
    assert odds.points.to_dict() == dict(sample.sql("SELECT team, points FROM league_table WHERE season = '2024-25'"))


def test_norways_play_off_is_not_played(shared, db):
    db.load_seasons(shared / "data/seasons/norway/all-seasons.csv")
    db.sql(f"{FIT} WHERE match_date < '2024-08-01'")
    odds = db.sql("FROM simulate_season('r', 'NOR', '2024', as_of := DATE '2024-08-01')").df().set_index("team")
    assert len(odds) == 16
    assert odds.bottom_three["Haugesund"] == pytest.approx(0.38, abs=0.05)
    assert (odds.play_off + odds.relegated).tolist() == pytest.approx(odds.bottom_three.tolist())


def test_a_known_deduction_counts_and_is_noted(load_real):
    db = load_real("premier-league", years=[23])
    db.sql(FIT)
    result = db.sql("SELECT points, expected_position, relegated FROM simulate_season('r') WHERE team = 'Everton'")
    assert result.fetchall() == [(40, 15, 0)]
    assert any("Everton -8" in note for note in result.notes)


@pytest.mark.parametrize("played", [100, 198, 205, 228])
def test_every_scottish_team_ends_on_38_matches(db, played):
    """A win is worth a draw here, and the ratings expect hardly a goal, so that points count the matches."""
    insert(db, "SC0", "2021-22", drawn(scottish_season()[:played]))
    db.sql("""
        UPDATE league_rules SET win_points = 1;
        INSERT INTO point_adjustments SELECT 'SC0', '2021-22', unnest(['A', 'B', 'C', 'D', 'E', 'F']), 10, NULL;
        CREATE MODEL r USING team_ratings() AS
        SELECT * REPLACE ((day(match_date) = 1)::INT AS home_goals, (day(match_date) = 2)::INT AS away_goals)
        FROM matches""")
    odds = simulate(db)
    assert odds.points_high.sort_index().tolist() == [48] * 6 + [38] * 6
    assert odds[["play_off", "relegated"]].sum().tolist() == pytest.approx([1, 1])


def test_the_split_holds_in_every_run(db):
    """G are a point behind F at the split, and have the easier matches left."""
    insert(db, "SC0", "2021-22", scottish_season()[:198])
    db.sql("INSERT INTO point_adjustments VALUES ('SC0', '2021-22', 'G', 8, NULL)")
    db.sql(FIT)
    odds = simulate(db)
    assert odds.expected_points["G"] > odds.expected_points["F"]
    assert odds.positions["F"][:6].sum() == odds.positions["G"][6:].sum() == pytest.approx(1)


def test_the_real_groups_are_not_used_before_the_split(db):
    games = [(home, away, 1, 1) for home, away, _, _ in scottish_season()]
    insert(db, "SC0", "2021-22", games)
    db.sql(FIT)
    odds = simulate(db, ", as_of := DATE '2021-08-01'")
    assert all(0.3 < chances[:6].sum() < 0.7 for chances in odds.positions)


def test_four_meetings_are_inferred(db):
    insert(db, "SC1", "2021-22", round_robin("ABCD", meetings=3))
    db.sql(FIT)
    assert "Inferred 6 remaining fixtures" in db.sql("FROM simulate_season('r', simulations := 1)").notes[1]


@pytest.mark.parametrize(("league", "message"), [("Valley Cup", "no table to simulate"), ("USA", "cannot be inferred")])
def test_other_formats_are_refused(db, league, message):
    insert(db, league, "2021", round_robin("ABCD"))
    db.sql(FIT)
    with pytest.raises(footsql.Error, match=message):
        simulate(db)
