import datetime
import itertools

import numpy as np
import pandas as pd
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


def test_ratings_drift_over_the_season_by_the_documented_amount(sample):
    """With ratings that are certain, and so many fixtures that luck evens out, the drift is what spreads the points."""
    repeated = "SELECT m.* FROM matches m, range(200)"
    sample.sql(f"CREATE OR REPLACE MODEL r USING team_ratings(evidence := 'goals', rho := 0) AS {repeated}")
    fixtures = "(SELECT 'Dunmarrow' AS home_team, 'Fernhollow' AS away_team FROM range(2000))"
    odds = simulate(sample, f", fixtures := {fixtures}, simulations := 1500").loc["Dunmarrow"]

    rates = sample.sql(f"SELECT home_xg, away_xg FROM forecast('r', {fixtures})").fetchone()
    rng = np.random.default_rng(0)
    drift = rng.normal(0, 0.09 * np.sqrt(2), (2, 1500, 1))  # one side's attack and the other's defence
    home, away = rng.poisson(np.reshape(rates, (2, 1, 1)) * np.exp(drift), (2, 1500, 2000))
    low, high = np.quantile(3 * (home > away).sum(axis=1) + (home == away).sum(axis=1), [0.025, 0.975])
    assert odds.points_high - odds.points_low == pytest.approx(high - low, rel=0.1)


def ranking_keys(results, head_to_head):
    """Each team's place in the order of the documented tie-breaks, worked out one match at a time."""

    def totals(team, opponents):
        scores = [(a, b) for home, away, a, b in results if home == team and away in opponents]
        scores += [(b, a) for home, away, a, b in results if away == team and home in opponents]
        points = sum(3 if a > b else int(a == b) for a, b in scores)
        return points, sum(a - b for a, b in scores), sum(a for a, _ in scores), len(scores)

    teams = {team for result in results for team in result[:2]}
    keys = {}
    for team in teams:
        points, difference, goals, _ = totals(team, teams)
        level = {other for other in teams if totals(other, teams)[0] == points}
        have_met_twice = all(totals(each, level)[3] == 2 * (len(level) - 1) for each in level)
        among_level = totals(team, level)[:2] if head_to_head and have_met_twice else (0, 0)
        keys[team] = (points, *among_level, difference, goals)
    return keys


@pytest.mark.parametrize("league", ["E0", "SP1", "SP2", "I1", "I2", "P1", "T1", "G1"])
def test_level_teams_are_parted_by_the_leagues_rule(db, league):
    rng = np.random.default_rng(len(league) + ord(league[0]))
    seasons = {}
    while len(seasons) < 6:  # seasons, whole or not, that the two rules order differently
        pairs = [pair for pair in itertools.permutations("ABCD", 2) if rng.random() < 0.9]
        results = [(*pair, *rng.poisson(1.2, 2).tolist()) for pair in pairs]
        orders = [sorted("ABCD", key=ranking_keys(results, rule).get) for rule in (False, True)]
        is_level = len({key[0] for key in ranking_keys(results, False).values()}) < 4
        if orders[0] != orders[1] or (is_level and len(pairs) < 12 and len(seasons) % 2):
            seasons[f"{2000 + len(seasons)}-0{len(seasons) + 1}"] = results
    rows = [
        (league, season, datetime.date(int(season[:4]), 9, day), *result)
        for season, results in seasons.items()
        for day, result in enumerate(results, 1)
    ]
    columns = ["league", "season", "match_date", "home_team", "away_team", "home_goals", "away_goals"]
    db.load_seasons(pd.DataFrame(rows, columns=["Div", "Season", "Date", "HomeTeam", "AwayTeam", "FTHG", "FTAG"]))
    db.sql(f"CREATE MODEL r USING team_ratings() AS SELECT {', '.join(columns)} FROM matches")
    for season, results in seasons.items():
        keys = ranking_keys(results, head_to_head=league != "E0")
        no_more = "fixtures := (FROM matches LIMIT 0), simulations := 1"
        as_it_stands = f"simulate_season('r', '{league}', '{season}', {no_more})"
        for query in (
            f"SELECT team FROM league_table WHERE season = '{season}' ORDER BY position",
            f"SELECT team FROM {as_it_stands} ORDER BY expected_position",
        ):
            assert [keys[team] for (team,) in db.sql(query)] == sorted(keys.values(), reverse=True), query


@pytest.mark.parametrize(
    ("day", "season", "leaders_points"),
    [
        ("2024-01-01", "2023-24", 42),
        ("2023-07-01", "2023-24", 0),
        ("2022-01-01", "2022-23", 0),
        ("2030-01-01", "2024-25", 82),
    ],
)
def test_a_day_picks_its_own_season(load_real, day, season, leaders_points):
    db = load_real("bundesliga", years=range(22, 25))
    db.sql("CREATE MODEL d USING team_ratings() AS FROM matches WHERE match_date < '2024-01-01'")
    result = db.sql(f"SELECT max(points) FROM simulate_season('d', as_of := DATE '{day}', simulations := 10)")
    assert result.fetchall() == [(leaders_points,)]
    assert f"This is D1 {season}." in result.notes[0]


@pytest.mark.parametrize("given", ["", ", league := 'SIM'", ", season := '2024-25'"])
def test_a_league_or_season_that_was_not_given_is_named(sample, given):
    assert "This is SIM 2024-25." in sample.sql(f"FROM simulate_season('r', simulations := 10{given})").notes[0]
