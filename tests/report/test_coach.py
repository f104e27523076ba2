"""The reports on a match, a team, a player and a league, read as a browser would."""

import re
import shutil
from html.parser import HTMLParser

import pytest

import footsql
from footsql.report.coach.kinds import TOPIC_KINDS

HOSTILE = "<script>alert('$\\x$')</script>"


class Report(HTMLParser):
    def __init__(self, db, folder, *models, **topic):
        super().__init__()
        self.tags, self.rows, self.pictures, self._parts = set(), [], [], []
        self.html = footsql.write_report(db, folder / "report.html", models, **topic).read_text("utf-8")
        self.feed(self.html.partition("</head>")[2])
        self.text = " ".join(" ".join(self._parts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            self.pictures.append(dict(attributes)["alt"])
        if tag == "tr":
            self.rows.append([])

    def handle_data(self, data):
        self._parts.append(data)
        if self.rows and data.strip():
            self.rows[-1].append(data.strip())

    def row(self, name):
        return next(row for row in self.rows if name in row)


@pytest.fixture
def league(demo, tmp_path):
    with footsql.connect(shutil.copy(demo / "footsql-demo.duckdb", tmp_path)) as db:
        yield db


def one(db, query):
    return db.sql(query).fetchall()[0]


def played(db):
    """A match with events, and its top shooter."""
    return one(
        db,
        """SELECT home_team || ' v ' || away_team, match_date, match_id, home_team, player, player_key
           FROM matches JOIN player_matches USING (match_id, match_date) WHERE team = home_team
           ORDER BY shots DESC, match_id, player LIMIT 1""",
    )


def test_the_demo_writes_all_four(demo):
    for name in ("match", "team", "player", "league"):
        page = (demo / f"footsql-demo-{name}.html").read_text("utf-8")
        assert page.count("<img") >= 2 and "Simulated data" in page and "Left out" not in page


def test_a_match_has_the_numbers_of_expected_points(league, tmp_path):
    name, day, match_id, home, *_ = played(league)
    report = Report(league, tmp_path, match=name.upper(), date=day)
    sides = league.sql(f"FROM expected_points('xg', shot_features) WHERE match_id = {match_id}").df()
    ours, theirs = sides.sort_values("team", key=lambda team: team != home).itertuples()
    assert f"{ours.xg:.2f} xG {theirs.xg:.2f}" in report.text
    assert f"{ours.win:.0%} {home} win {ours.draw:.0%} Draw" in report.text
    assert report.pictures == ["The xG race", "Every shot", "Who passed to whom", "Who passed to whom"]
    assert "xG is from the saved model xg." in report.text


def test_a_fixture_has_the_forecast(league, tmp_path):
    league.sql("CREATE MODEL r USING team_ratings() AS FROM matches")
    fixture = "SELECT 'Dunmarrow' AS home_team, 'Aldermoor' AS away_team"
    (win,) = one(league, f"SELECT home_win FROM forecast('r', ({fixture}))")
    when = "'SIM' AS league, '2024-25' AS season, max(match_date) + 7 AS match_date"
    league.sql(f"INSERT INTO matches BY NAME {fixture}, {when} FROM matches")
    report = Report(league, tmp_path, match="Dunmarrow vs. Aldermoor")
    assert f"{win:.0%} Dunmarrow win" in report.text and "saved model r" in report.text
    rows = Report(league, tmp_path, team="Aldermoor").rows
    assert [row for row in rows if "Dunmarrow (away)" in row][-1][4] == f"{win:.0%}"


def test_a_league_has_its_table_and_odds(league, tmp_path):
    league.sql("CREATE MODEL r USING team_ratings() AS FROM matches")
    report = Report(league, tmp_path, league="sim")
    team, points, expected = one(league, "SELECT team, points, expected_points FROM expected_table('SIM', '2024-25')")
    assert report.row(team)[-3:-1] == [str(points), f"{expected:.1f}"]
    team, title = one(league, "SELECT team, title FROM simulate_season('r') ORDER BY title DESC")
    assert f"{title:.0%}" in [row for row in report.rows if team in row][-1]


def test_a_finished_seasons_odds_know_only_its_first_half(league, tmp_path):
    before = Report(league, tmp_path, league="SIM", season="2022-23")
    league.sql("UPDATE matches SET home_goals = 9, home_odds = 1.1 WHERE match_date > '2023-03-01'")
    after = Report(league, tmp_path, league="SIM", season="2022/2023")
    assert "how it looked halfway" in before.text
    assert before.rows[:13] != after.rows[:13] and before.rows[14:25] == after.rows[14:25]


def test_a_teams_findings_are_those_that_stand_out(league, tmp_path):
    league.sql("UPDATE matches SET home_corners = 30 WHERE away_team = 'Dunmarrow'")
    report = Report(league, tmp_path, team="dunmarrow", season="2023-24")
    (corners,) = one(
        league, "SELECT avg(corners_against) FROM team_matches WHERE team = 'Dunmarrow' AND season = '2023-24'"
    )
    assert f"They give away more corners than any other team. {corners:.1f} corners a match" in report.text
    assert 1 <= report.html.count('class="finding"') <= 5


def test_a_player_has_his_finishing_and_rates(league, tmp_path):
    *_, key = played(league)
    report = Report(league, tmp_path, player=key)
    totals = "SELECT count(*), sum(is_goal::INT), sum(model.xg(s)) FROM shot_features s"
    shots, goals, xg = one(league, f"{totals} WHERE player_key = '{key}' AND NOT is_penalty")
    (minutes,) = one(league, f"SELECT minutes FROM player_seasons WHERE player_key = '{key}' AND season = '2023-24'")
    assert f"{goals} scored, penalties aside {xg:.1f} xG {shots} shots" in report.text
    assert report.row("Non-penalty xG")[1] == f"{90 * xg / minutes:.2f}"
    assert len(report.pictures) == 5


def test_hostile_names_stay_text(league, tmp_path):
    name, day, _, home, _, key = played(league)
    for table in ("shots", "player_seasons", "events", "footsql_meta.feed_players"):
        league.sql(f"UPDATE {table} SET player = ? WHERE player_key = ?", [f"P {HOSTILE}", key])
    columns = {"matches": "home_team away_team", "shots": "team opponent", "footsql_meta.feed_sides": "team opponent"}
    for table, names in (columns | {"events": "team"}).items():
        for column in names.split():
            league.sql(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", [HOSTILE, home])
    topics = [{"match": name.replace(home, HOSTILE), "date": day}, {"team": HOSTILE, "season": "2023-24"}]
    for topic in [*topics, {"player": key}, {"league": "SIM"}]:
        report = Report(league, tmp_path, **topic)
        assert HOSTILE in report.text and "script" not in report.tags and "Left out" not in report.text


@pytest.mark.parametrize("read_only", [False, True])
def test_the_standard_models_are_not_saved(league, tmp_path, read_only):
    league.sql("DROP MODEL xg; DROP MODEL xg_angle")
    state = "SELECT (SELECT count(*) FROM model_versions), count(*) FROM duckdb_functions() WHERE NOT internal"
    before = one(league, state)
    league.close()
    with footsql.connect(league.path, read_only=read_only) as db:
        text = Report(db, tmp_path, team="Dunmarrow", season="2023-24").text
        assert one(db, state) == before
    assert text.count("not saved") == 3 and "unsaved_" not in text


def test_old_ratings_are_passed_over(league, tmp_path):
    league.sql("CREATE MODEL r USING team_ratings() AS FROM matches WHERE season = '2022-23'")
    assert "The saved model, r, ends on 2023" in Report(league, tmp_path, league="SIM").text
    assert "from the saved model r" in Report(league, tmp_path, "r", league="SIM").text


def test_results_alone_say_what_to_load(league, tmp_path):
    report = Report(league, tmp_path, team="Dunmarrow", season="2022-23")
    assert report.pictures == ["Goals for and against", "Rating, week by week"]
    assert len(re.findall(r"Load the shots \(footsql load shots\) to see", report.text)) == 1


@pytest.mark.parametrize(
    ("topic", "message"),
    [
        ({"team": "Dunmarow"}, "Did you mean .?Dunmarrow"),
        ({"team": "Town"}, "could be: .* Town; .* Town"),
        ({"team": "Dunmarrow", "season": "2001-02"}, "no matches of Dunmarrow in 2001-02"),
        ({"match": "Dunmarrow"}, "home side first"),
        ({"match": "Dunmarrow v Aldermoor", "date": "2023-07-04"}, "They met on"),
        ({"match": "Dunmarrow v Aldermoor", "date": "4/7/23"}, "not a date"),
        ({"team": "Dunmarrow", "date": "2023-07-04"}, "give --season"),
        ({"league": "E0"}, "no matches in E0"),
        ({"club": "Dunmarrow"}, "no option 'club'"),
    ],
)
def test_a_topic_that_is_not_clear_is_refused(league, tmp_path, topic, message):
    league.sql("UPDATE matches SET home_team = 'New Town' WHERE match_id = (SELECT min(match_id) FROM matches)")
    with pytest.raises(footsql.Error, match=message):
        Report(league, tmp_path, **topic)
    assert not (tmp_path / "report.html").exists()


def test_every_picture_is_a_plot_of_each_of_its_topics(league):
    name, day, _, home, _, key = played(league)
    topics = {"match": {"match": name, "date": day}, "team": {"team": home}, "player": {"player": key}, "league": {}}
    for kind, (_, takes) in TOPIC_KINDS.items():
        for topic in takes:
            figure = footsql.plot(league, kind, league="SIM", season="2023-24", **topics[topic])
            assert "Simulated data" in [text.get_text() for text in figure.texts]
    with pytest.raises(footsql.Error, match="needs --match, not --team"):
        footsql.plot(league, "race", team=home)


def test_the_race_ends_at_each_sides_xg(league):
    name, day, match_id, *_ = played(league)
    [panel] = footsql.plot(league, "race", match=name, date=day).axes
    totals = f"""SELECT sum(model.xg(s)) FROM shot_features s WHERE match_id = {match_id}
                 GROUP BY is_home ORDER BY NOT is_home"""
    steps = [line for line in panel.lines if line.get_drawstyle() == "steps-post"]
    assert [(pytest.approx(line.get_ydata()[-1]),) for line in steps] == league.sql(totals).fetchall()


def test_real_names_and_a_real_season(shared, db, tmp_path):
    db.load_seasons(shared / "data/seasons/premier-league/season-1718.csv")
    db.load_events(shared / "data/events/wyscout/events_England.json.gz")
    assert "They play more passes than any other team." in Report(db, tmp_path, team="manchester city").text
    assert "He has finished better than luck explains." in Report(db, tmp_path, player="salah").text
    assert "M. Özil" in Report(db, tmp_path, player="Mesut Ozil").text
    assert "Bellerín 90+2′" in Report(db, tmp_path, match="Arsenal v Chelsea").text
    with pytest.raises(footsql.Error, match=r"Bernardo Silva.*David Silva"):
        Report(db, tmp_path, player="Silva")


def test_shots_alone_give_reports_and_a_selection_gives_no_score(league, tmp_path):
    name, day, _, home, _, key = played(league)
    with_results = Report(league, tmp_path, match=name, date=day).text
    league.sql("DELETE FROM matches")
    score = re.search(r"\d – \d [\d.]+ xG [\d.]+", with_results)[0]
    assert score in Report(league, tmp_path, match=name, date=day).text
    assert "measures were compared" in Report(league, tmp_path, team=home).text

    league.sql("DELETE FROM shots WHERE player_key <> ?", [key])
    with pytest.raises(footsql.Error, match="Only some shots"):
        Report(league, tmp_path, match=name, date=day)
    assert "Load other players' shots" in Report(league, tmp_path, player=key).text


def test_a_study_of_some_shots_is_not_taken_for_the_xg_model(league, tmp_path):
    league.sql("""DROP MODEL xg; DROP MODEL xg_angle;
                  CREATE MODEL heads USING logistic('is_goal ~ distance') AS FROM shot_features WHERE is_header;
                  CREATE MODEL kind USING logistic('is_header ~ distance') AS FROM shot_features""")
    assert "heads, does not suit these shots" in Report(league, tmp_path, league="SIM", season="2023-24").text
    with pytest.raises(footsql.Error, match="not a model of xG"):
        Report(league, tmp_path, "kind", league="SIM")


def test_a_goalkeeper_is_not_asked_for_what_is_loaded(league, tmp_path):
    (key,) = one(league, "SELECT min(player_key) FROM player_matches WHERE position = 'GK'")
    report = Report(league, tmp_path, player=key)
    assert "Load " not in report.text and report.row("Passes") and "Non-penalty" not in report.text


def test_certain_is_kept_for_what_the_points_prove(db, shared, tmp_path):
    db.load_seasons([shared / "data/seasons/serie-a/season-2526.csv"])

    def odds(*teams):
        rows = Report(db, tmp_path, league="I1").rows
        return [next(row for row in rows if row[0] == team)[4:] for team in teams]

    # With three matches left, Inter lead by 12 points, and the last two are 12 and 14 from safety.
    inter, verona, pisa, cremonese = odds("Inter", "Verona", "Pisa", "Cremonese")
    assert inter[:2] == ["certain", "certain"] and verona[0] == pisa[0] == "certain" != cremonese[0]
    # A lead of 9 can still be caught.
    db.sql("INSERT INTO point_adjustments VALUES ('I1', '2025-26', 'Inter', -3, NULL)")
    assert odds("Inter")[0][:2] == [">99%", "certain"]


def test_the_best_defence_ranks_first(db, shared, tmp_path):
    db.load_seasons([shared / "data/seasons/premier-league/season-2122.csv"])
    # Both conceded 26, the fewest. City scored 99 and Liverpool 94, and Norwich scored fewest and conceded most.
    for team, attack, defence in [("Man City", 1, "1st"), ("Liverpool", 2, "1st"), ("Norwich", 20, "20th")]:
        report = Report(db, tmp_path, team=team)
        assert report.row("Goals scored")[3].startswith(str(attack))
        assert report.row("Goals conceded")[3] == f"{defence} of 20"
        assert "Rank (1st is best)" in report.text
