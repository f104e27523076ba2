"""The report on an opponent."""

from contextlib import suppress

from footsql.errors import ModelError, counted
from footsql.football.scouting.player_profile import threat_by_player
from footsql.report.coach import figures, missing, phrases
from footsql.report.coach.desk import Desk
from footsql.report.coach.missing import Missing
from footsql.report.coach.page import Block, Findings, Page, Table, Text, Tiles
from footsql.report.coach.pages.match import recent_form
from footsql.report.coach.phrases import chance, decimals
from footsql.report.coach.pictures.places import heatmap, origins
from footsql.report.coach.pictures.trend import ratings, trend
from footsql.report.coach.topics import Team
from footsql.report.rows import Row
from footsql.sql.quoting import literal

_MOST_FINDINGS = 5
_FEW_MATCHES = 10
_KEY_PLAYERS = 6
_NEXT = 5
_HEADLINES = {
    "goals_for": "Goals scored", "goals_against": "Goals conceded", "xg_for": "xG for", "xg_against": "xG against",
    "shots_for": "Shots", "shots_against": "Shots faced", "shots_ot_for": "On target",
    "shots_ot_against": "On target faced", "corners_for": "Corners", "corners_against": "Corners faced",
    "passes_for": "Passes (1st is most)", "fouls_for": "Fouls", "yellows_for": "Yellow cards",
}  # fmt: skip
_FEWER_IS_BETTER = {
    "goals_against", "xg_against", "shots_against", "shots_ot_against", "corners_against", "fouls_for", "yellows_for",
}  # fmt: skip


def team_page(desk: Desk, team: Team) -> Page:
    page = Page(desk, team.team, ["Team report", team.season_name])
    league_profile: list[Row] = []
    with page.section("What stands out") as blocks:
        league_profile = figures.team_profile(desk, team, "the findings")
        blocks += _findings([row for row in league_profile if row["team"] == team.team])
    with page.section("The season") as blocks:
        blocks += _standing(desk, team)
        blocks += recent_form(desk, team.team, team.in_season)
    page.pictures("Form", trend, ratings)
    page.pictures("Chances", origins, heatmap)
    with page.section("Key players") as blocks:
        blocks += _key_players(desk, team)
    with page.section("Next fixtures") as blocks:
        blocks += _fixtures(desk, team)
    with page.section("Per match") as blocks:
        blocks += _per_match(league_profile, team.team)
    return page


def _findings(profile: list[Row]) -> list[Block]:
    """The clearest on each topic, as a team that scores more also shoots more."""
    by_topic: dict[str, Row] = {}
    for row in sorted(profile, key=lambda row: -abs(row["z"] or 0)):
        # In a league that is split between strong and weak, most teams differ from its mean.
        if row["stands_out"] and 3 * min(row["rank"] - 1, row["teams"] - row["rank"]) < row["teams"] - 2:
            by_topic.setdefault(phrases.TEAM_MEASURES[row["measure"]].topic, row)
    chosen = list(by_topic.values())[:_MOST_FINDINGS]
    tested = [row for row in profile if row["p_value"] is not None]
    matches = max((row["matches"] for row in profile), default=0)

    blocks: list[Block] = [Findings(list(map(phrases.team_finding, chosen)))] if chosen else []
    if not tested:
        blocks.append(Text("Too few of the league's matches are loaded to compare this team with the others."))
    elif not chosen:
        blocks.append(Text("Nothing stands out from chance: on each measure, this could be an average team."))
    if matches < _FEW_MATCHES:
        blocks.append(Text(f"Small sample: only {counted(matches, 'match')}.", "banner"))
    elif few := [row["matches"] for row in chosen if row["matches"] < _FEW_MATCHES]:
        blocks.append(Text(f"Small sample: some of this rests on only {counted(min(few), 'match')}.", "banner"))
    if tested:
        method = f"{counted(len(tested), 'measure')} were compared over up to {counted(matches, 'match')}."
        blocks.append(
            Text(f"{method} A difference is stated only if it is beyond chance, allowing for so many.", "note")
        )
    return blocks


def _standing(desk: Desk, team: Team) -> list[Block]:
    table = desk.rows(f"FROM main.league_table WHERE {team.in_season}")
    own = next((row for row in table if row["team"] == team.team), None)
    if own is None:
        raise Missing(missing.RESULTS, "the table")
    tiles = [(phrases.ordinal(own["position"]), f"of {len(table)}")] if own["position"] else []
    tiles += [
        (str(own["points"]), f"points from {counted(own['played'], 'match')}"),
        (f"{own['won']}–{own['drawn']}–{own['lost']}", "won, drawn, lost"),
        (f"{own['goals_for']}–{own['goals_against']}", "goals"),
    ]
    return [Tiles(tiles)]


def _key_players(desk: Desk, team: Team) -> list[Block]:
    own = f"{team.in_season} AND team = {literal(team.team)}"
    if not desk.has("shot_features", f"{own} AND player IS NOT NULL"):
        return _scorers(desk, own)
    shooters = desk.rows(f"""
        SELECT mode(player) AS player, count(*) AS shots, count(*) FILTER (is_goal) AS goals, sum(xg) AS xg
        FROM {desk.chances(own, "the key players")} WHERE player IS NOT NULL
        GROUP BY player_key ORDER BY xg DESC, player LIMIT {_KEY_PLAYERS}""")
    rows = [(each["player"], each["shots"], each["goals"], decimals(each["xg"], 1)) for each in shooters]
    blocks: list[Block] = [Table(["<Who gets the chances", ">Shots", ">Goals", ">xG"], rows)]
    if desk.has("player_matches", own):
        threat = threat_by_player(desk.threat, f"team = {literal(team.team)}")
        creators = desk.rows(f"""
            SELECT min(played.player) AS player, sum(minutes) AS minutes, sum(passes_into_box) AS into_box,
                   sum(threat) AS threat
            FROM (FROM main.player_matches WHERE {own}) AS played
            LEFT JOIN ({threat}) USING (match_id, provider, player_key)
            GROUP BY player_key ORDER BY threat DESC NULLS LAST LIMIT {_KEY_PLAYERS}""")
        rows = [(each["player"], each["minutes"], each["into_box"], decimals(each["threat"], 1)) for each in creators]
        blocks.append(Table(["<Who builds them", ">Minutes", ">Passes into the box", ">Threat"], rows))
        blocks.append(Text("Threat is how much his passes and runs raised the chance of a goal, in goals.", "note"))
    return blocks


def _scorers(desk: Desk, own: str) -> list[Block]:
    players = desk.rows(f"""
        SELECT player, minutes, goals, assists FROM main.player_seasons WHERE {own}
        ORDER BY coalesce(goals, 0) + coalesce(assists, 0) DESC, minutes DESC LIMIT {_KEY_PLAYERS}""")
    if not players:
        raise Missing(missing.SHOTS, "the key players")
    return [Table(["<Player", ">Minutes", ">Goals", ">Assists"], [list(each.values()) for each in players])]


def _fixtures(desk: Desk, team: Team) -> list[Block]:
    fixtures = figures.next_fixtures(desk, team, _NEXT)
    if not fixtures:
        with suppress(ModelError):  # it has no schedule
            if not figures.is_over(desk, team):
                raise Missing(missing.FIXTURES, "the next fixtures")
        return []
    rows = []
    for each in desk.rows(figures.forecast(desk, fixtures)):
        results = [each["home_win"], each["draw"], each["away_win"]]
        opponent = f"{each['away_team']} (home)"
        if each["home_team"] != team.team:
            opponent, results = f"{each['home_team']} (away)", results[::-1]
        rows.append((phrases.day(each["match_date"]), opponent, *map(chance, results)))
    return [Table(["<Date", "<Opponent", ">Win", ">Draw", ">Lose"], rows)]


def _per_match(league_profile: list[Row], team: str) -> list[Block]:
    by_measure = {row["measure"]: row for row in league_profile if row["team"] == team}
    rows = []
    for measure, name in _HEADLINES.items():
        if row := by_measure.get(measure):
            places = phrases.places_for(row["league_mean"])
            rank = f"{phrases.ordinal(_rank_from_best(row, league_profile))} of {row['teams']}" if row["rank"] else None
            rows.append((name, decimals(row["per_match"], places), decimals(row["league_mean"], places), rank))
    return [Table(["<", ">This team", ">League", ">Rank (1st is best)"], rows)] if rows else []


def _rank_from_best(own: Row, league_profile: list[Row]) -> int:
    """`team_profile` ranks from the most. Teams that are level share the better rank."""
    rank: int = own["rank"]
    if own["measure"] not in _FEWER_IS_BETTER:
        return rank
    ranks = [row["rank"] for row in league_profile if row["measure"] == own["measure"] and row["rank"]]
    return 1 + sum(other > rank for other in ranks)
