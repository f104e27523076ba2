import numpy as np
import pytest

import footsql

NOW = "simulate_season('r', league := 'SIM', season := '2024-25'{})"


def simulate(db, more=""):
    return db.sql(f"FROM {NOW.format(more)}").df().set_index("team")


def test_every_place_is_taken_once(sample):
    result = sample.sql(f"FROM {NOW.format('')}")
    assert "Inferred 48 remaining fixtures" in result.notes[0]
    odds = result.df().set_index("team")
    chances = np.vstack(odds.positions)
    np.testing.assert_allclose([chances.sum(axis=0), chances.sum(axis=1)], 1)
    assert odds[["title", "top_four", "bottom_three"]].sum().tolist() == pytest.approx([1, 4, 3])
    assert odds.points.to_dict() == dict(sample.sql("SELECT team, points FROM league_table WHERE season = '2024-25'"))


def test_the_seed_decides(sample):
    first, again, other = (simulate(sample, f", simulations := 200, seed := {seed}").title for seed in (1, 1, 2))
    assert first.to_dict() == again.to_dict() != other.to_dict()


@pytest.mark.parametrize("rho", [-0.3, 0.2])
def test_one_fixture_is_played_at_its_forecast(sample, rho):
    sample.sql(f"CREATE OR REPLACE MODEL r USING team_ratings(rho := {rho}) AS FROM matches")
    fixture = "(SELECT 'Dunmarrow' AS home_team, 'Fernhollow' AS away_team)"
    odds = simulate(sample, f", fixtures := {fixture}, simulations := 30000")
    win, draw, loss = sample.sql(f"SELECT home_win, draw, away_win FROM forecast('r', {fixture})").fetchall()[0]
    gained = odds.expected_points - odds.points
    assert gained["Dunmarrow"] == pytest.approx(3 * win + draw, abs=0.03)
    assert 3 - gained.sum() == pytest.approx(draw, abs=0.012)
    assert gained["Fernhollow"] == pytest.approx(3 * loss + draw, abs=0.03)


def test_unsure_ratings_widen_the_odds(sample):
    widths = []
    for ridge in (1, 1000):
        rows = "FROM matches WHERE match_date < '2022-08-20'"
        sample.sql(f"CREATE OR REPLACE MODEL r USING team_ratings(evidence := 'goals', ridge := {ridge}) AS {rows}")
        call = "simulate_season('r', season := '2022-23', as_of := '2022-08-20', simulations := 1000)"
        widths += sample.sql(f"SELECT avg(points_high - points_low) FROM {call}").fetchall()[0]
    assert widths[0] > 1.4 * widths[1]


def test_point_adjustments_count(sample):
    sample.sql("INSERT INTO point_adjustments VALUES ('SIM', '2024-25', 'Aldermoor', -60, 'accounts')")
    assert simulate(sample, ", simulations := 100").positions["Aldermoor"][-1] == 1


def test_finished_seasons_end_as_the_league_table_does(load_real):
    db = load_real("la-liga", "serie-a", "eredivisie", "la-liga-2", years=range(18, 22))
    db.sql("CREATE MODEL r USING team_ratings() AS FROM matches")
    for league, season in db.sql("SELECT DISTINCT league, season FROM matches").fetchall():
        odds = f"SELECT team, expected_position FROM simulate_season('r', '{league}', '{season}', simulations := 3)"
        table = f"SELECT team, position FROM league_table WHERE league = '{league}' AND season = '{season}'"
        assert dict(db.sql(odds)) == dict(db.sql(table)), (league, season)


def test_a_finished_season_is_replayed_from_where_the_model_stops(sample):
    sample.sql("CREATE MODEL p USING team_ratings() AS FROM matches WHERE match_date < '2024-01-01'")
    rest = "(FROM matches WHERE season = '2023-24' AND match_date >= '2024-01-01')"
    found = [
        sample.sql(f"SELECT team, played, points FROM simulate_season('p', 'SIM', '2023-24', {option}) ORDER BY team")
        for option in ("simulations := 1", "as_of := DATE '2024-01-01'", f"fixtures := {rest}")
    ]
    assert "played anew" in found[0].notes[0]
    truth = """SELECT team, count(*), sum(points) FROM team_matches
               WHERE season = '2023-24' AND match_date < '2024-01-01' GROUP BY team ORDER BY team"""
    assert [each.fetchall() for each in found] == [sample.sql(truth).fetchall()] * 3


@pytest.mark.parametrize("season", ["2024-25", "2022-23', '2023-24"])
def test_other_formats_are_not_inferred(sample, season):
    sample.sql(f"""
        INSERT INTO matches SELECT * REPLACE (-match_id AS match_id, match_date + 2 AS match_date)
        FROM matches WHERE season IN ('{season}')""")
    with pytest.raises(footsql.Error, match=r"cannot be inferred.*round-robin"):
        simulate(sample)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("league := 'SIN'", "Did you mean 'SIM'"),
        ("season := '2024'", "no season '2024'"),
        ("simulations := 0", "simulations must be"),
        ("fixtures := (SELECT 'Aldermor' AS home_team, 'Dunmarrow' AS away_team)", "Did you mean 'Aldermoor'"),
        ("fixtures := (SELECT 'Aldermoor' AS home)", "needs the column 'home_team'"),
    ],
)
def test_bad_input_is_named(sample, arguments, message):
    with pytest.raises(footsql.Error, match=message):
        sample.sql(f"FROM simulate_season('r', {arguments})")
