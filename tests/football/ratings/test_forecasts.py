import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.stats import poisson

import footsql

RESULTS = ["home_win", "draw", "away_win"]


def fixture(home, away):
    return f"(SELECT '{home}' AS home_team, '{away}' AS away_team)"


def assert_probabilities(rows):
    chances = rows[RESULTS].to_numpy(float)
    assert len(chances) and np.isfinite(chances).all() and (chances >= 0).all()
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-12)


@pytest.mark.parametrize("rho", [0, -0.13, 0.1])
def test_scores_follow_dixon_and_coles(sample, rho):
    sample.sql(f"CREATE MODEL p USING team_ratings(rho := {rho}) AS FROM matches")
    match = fixture("Dunmarrow", "Aldermoor")
    *results, home, away = sample.sql(
        f"SELECT {', '.join(RESULTS)}, home_xg, away_xg FROM forecast('p', {match})"
    ).fetchall()[0]
    truth = np.outer(poisson.pmf(range(40), home), poisson.pmf(range(40), away))
    truth[:2, :2] *= [[1 - home * away * rho, 1 + home * rho], [1 + away * rho, 1 - rho]]
    assert results == pytest.approx([np.tril(truth, -1).sum(), truth.trace(), np.triu(truth, 1).sum()])
    scores = sample.sql(f"FROM forecast('p', {match}, scorelines := true)").df()
    np.testing.assert_allclose(scores.probability, truth[scores.home_score, scores.away_score])
    assert scores.probability.sum() == pytest.approx(1, abs=1e-10)


def test_the_macro_equals_forecast(two_leagues):
    two_leagues.sql("CREATE VIEW v AS SELECT match_id, unnest(predicted) FROM predict('r', matches)")
    macro = two_leagues.sql("FROM v ORDER BY match_id").df()
    ours = two_leagues.sql("FROM forecast('r', (FROM matches ORDER BY match_id))").df()
    pd.testing.assert_frame_equal(macro, ours[macro.columns], rtol=1e-10)


def test_probabilities_after_every_round_of_a_first_season(sample):
    season = "FROM matches WHERE season = '2022-23'"
    for (day,) in sample.sql(f"SELECT DISTINCT date_trunc('week', match_date)::DATE + 7 {season}").fetchall():
        sample.sql(f"CREATE OR REPLACE MODEL p USING team_ratings() AS {season} AND match_date < '{day}'")
        assert_probabilities(sample.sql(f"FROM forecast('p', ({season}))").df())
        odds = sample.sql(f"FROM simulate_season('p', 'SIM', '2022-23', as_of := '{day}', simulations := 50)").df()
        assert odds.title.sum() == pytest.approx(1)


teams, goals = st.permutations("ABCDE"), st.integers(0, 12)
prices = st.none() | st.floats(1.001, 1000)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(teams, st.integers(0, 4000), goals, goals, goals, prices, prices), min_size=1, max_size=12))
def test_any_results_and_odds_give_probabilities(db, played):
    rows = pd.DataFrame(played, columns=["teams", "day", "home_goals", "away_goals", "shots", "odds", "draw_odds"])
    db.register("played", rows.astype({"odds": float, "draw_odds": float}))
    db.sql("""
        CREATE OR REPLACE MODEL p USING team_ratings() AS
        SELECT *, teams[1] AS home_team, teams[2] AS away_team, DATE '2010-01-01' + day::INT AS match_date,
               shots AS home_shots, 1 AS away_shots, odds AS home_odds, 3 AS away_odds
        FROM played""")
    assert_probabilities(db.sql("FROM backtest('p')").df())
    assert_probabilities(db.sql("FROM forecast('p', (SELECT teams[1] home_team, teams[2] away_team FROM played))").df())


def test_a_mistyped_team_suggests_the_name(sample):
    with pytest.raises(footsql.Error, match="Did you mean 'Dunmarrow'"):
        sample.sql(f"FROM forecast('r', {fixture('Aldermoor', 'Dunmarow')})")


def test_a_promoted_side_starts_below_average(sample):
    sample.sql("CREATE MODEL p USING team_ratings() AS FROM matches WHERE season < '2024-25'")
    known = sample.sql(f"FROM forecast('p', {fixture('Dunmarrow', 'Marlpit Albion')})")
    named = sample.sql(f"FROM forecast('p', {fixture('Dunmarrow', 'New Town')}, newcomers := ['New Town'])")
    assert "typical newcomer" in known.notes[0]
    assert known.df().home_win[0] == named.df().home_win[0]
    others = "(FROM matches WHERE season = '2023-24' AND home_team = 'Dunmarrow')"
    assert known.df().home_win[0] > sample.sql(f"FROM forecast('p', {others})").df().home_win.mean() + 0.05


def test_a_foreign_team_is_not_taken_for_promoted(two_leagues):
    two_leagues.sql("CREATE MODEL p USING team_ratings() AS FROM matches WHERE league = 'SIM'")
    with pytest.raises(footsql.Error, match="has no team 'Far Aldermoor'"):
        two_leagues.sql(f"FROM forecast('p', {fixture('Dunmarrow', 'Far Aldermoor')})")


def test_rows_keep_their_order_and_one_with_no_team_has_no_forecast(sample):
    rows = "(VALUES (3, 'Dunmarrow', 'Aldermoor'), (1, NULL, 'Aldermoor'), (2, 'Dunmarrow', 'Aldermoor'))"
    found = sample.sql(f"SELECT id, draw FROM forecast('r', (FROM {rows} t (id, home_team, away_team)))").fetchall()
    assert found == [(3, found[0][1]), (1, None), (2, found[0][1])]
    assert 0.1 < found[0][1] < 0.4


@pytest.mark.parametrize("options", ["", "evidence := 'goals'", "evidence := ['goals', 'shots']"])
def test_a_backtest_knows_nothing_from_its_week_on(sample, options):
    def forecasts():
        sample.sql(f"CREATE OR REPLACE MODEL p USING team_ratings({options}) AS FROM matches")
        rows = sample.sql("FROM backtest('p', since := DATE '2023-07-01')").df()
        return rows[rows.match_date < "2023-11-20"][RESULTS], rows[rows.match_date >= "2023-11-20"][RESULTS]

    until, later = forecasts()
    changed = sample.sql("""
        UPDATE matches SET home_goals = away_goals + 3, away_goals = 0, home_shots = 40, away_shots_ot = 0,
                           home_odds = 1.1, draw_odds = 9, away_odds = 30, over_odds = 1.2, under_odds = 5
        WHERE match_date >= '2023-11-13' RETURNING match_date < '2023-11-20'""").fetchall()
    assert (True,) in changed
    new_until, new_later = forecasts()
    pd.testing.assert_frame_equal(until, new_until, check_exact=True)
    assert (later.home_win != new_later.home_win).all()


@pytest.mark.parametrize("monday", ["2023-11-13", "2024-08-05", "2024-10-07"])
def test_a_backtest_equals_a_fit_on_that_monday(sample, monday):
    sample.sql(f"CREATE MODEL p USING team_ratings() AS FROM matches WHERE match_date < '{monday}'")
    week = f"WHERE match_date BETWEEN '{monday}' AND DATE '{monday}' + 6 ORDER BY match_id"
    tested, fitted = (sample.sql(f"FROM {call} {week}").df() for call in ("backtest('r')", "forecast('p', matches)"))
    assert len(tested) == 6
    pd.testing.assert_frame_equal(tested[RESULTS], fitted[RESULTS], atol=1e-8)


def test_the_scores_of_a_backtest(sample):
    rows = sample.sql("FROM backtest('r') JOIN matches USING (match_id)").df()
    outcome = np.eye(3)[1 - np.sign(rows.home_goals - rows.away_goals)]
    market = 1 / rows[["home_odds", "draw_odds", "away_odds"]].to_numpy()
    assert len(rows) == 348
    for chances, score in ((rows[RESULTS].to_numpy(), rows.rps), (market / market.sum(1)[:, None], rows.market_rps)):
        np.testing.assert_allclose(score, np.square((chances - outcome).cumsum(axis=1)).sum(axis=1) / 2)


def test_a_backtest_with_nothing_to_score_says_so(sample):
    with pytest.raises(footsql.Error, match="last match was on 2025-01-19"):
        sample.sql("FROM backtest('r', since := DATE '2030-01-01')")


def test_accuracy_on_six_real_leagues(load_real):
    db = load_real("premier-league", "la-liga", "bundesliga", "serie-a", "ligue-1", "eredivisie")
    for options, most in (("", 0.1945), ("evidence := ['goals', 'shots']", 0.1972)):
        db.sql(f"CREATE OR REPLACE MODEL r USING team_ratings({options}) AS FROM matches")
        rows = db.sql("FROM backtest('r', since := DATE '2021-07-01')").df()
        assert_probabilities(rows)
        assert len(rows) == 8380
        assert rows.market_rps.mean() < rows.rps.mean() < most


def test_a_long_gone_team_is_forecast_as_a_newcomer_with_a_note(load_real):
    db = load_real("serie-a", years=range(17, 26))
    db.sql("CREATE MODEL d USING team_ratings() AS FROM matches")
    gone, new, current = (
        db.sql(f"SELECT away_win FROM forecast('d', {fixture('Inter', team)}, newcomers := ['Bari'])")
        for team in ("Chievo", "Bari", "Lecce")
    )
    assert gone.fetchall()[0] == pytest.approx(new.fetchall()[0], abs=0.003)
    assert "no recent match in the fit: Chievo (2019-05-25)." in " ".join(gone.notes)
    assert "no recent match" not in " ".join(new.notes + current.notes)
