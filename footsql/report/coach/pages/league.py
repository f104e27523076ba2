"""The report on a league's season."""

from footsql.errors import counted
from footsql.football.season.certainty import possible_places
from footsql.football.season.rules import from_the_top
from footsql.football.season.schedule import Season, find_season
from footsql.report.coach import figures, missing, phrases
from footsql.report.coach.desk import Desk
from footsql.report.coach.missing import Missing
from footsql.report.coach.page import Block, Findings, Page, Table, Text
from footsql.report.coach.phrases import chance, decimals
from footsql.report.coach.pictures.league import positions, strengths
from footsql.report.coach.topics import League
from footsql.report.rows import Row

_FEW_MATCHES = 10
_NEAREST = 3
_NEARLY_SURE = 0.999  # what happened in every run need not be certain
_BASES = {
    "shots": ("their chances", "Expected points are what each match's shots bring on average."),
    "provider_xg": (
        "their chances",
        "Expected points are what each match's xG, as the file gives it, brings on average.",
    ),
    "odds": ("the odds", "Expected points are what the bookmakers' odds foresaw for each match."),
}
_ODDS = {
    "title": ">First",
    "top_four": ">Top four",
    "promoted": ">Promoted",
    "play_off": "?Play-off",
    "relegated": ">Relegated",
}


def league_page(desk: Desk, league: League) -> Page:
    page = Page(desk, league.season_name, ["League report"])
    table: list[Row] = []
    with page.section("The table") as blocks:
        if not desk.has("matches", f"{league.in_season} AND home_goals IS NOT NULL"):
            raise Missing(missing.RESULTS, "the table")
        table = desk.rows(f"FROM expected_table({league.arguments}{desk.xg_option})")
        blocks += _table(table)
    with page.section("Season odds") as blocks:
        odds = figures.season_odds(desk, league)
        blocks += _odds(odds, find_season(desk.engine, str(league.league), league.season))
    page.pictures("Places and strengths", positions, strengths)
    with page.section("Over- and under-performing") as blocks:
        blocks += _performance(table)
    return page


def _table(table: list[Row]) -> list[Block]:
    basis = table[0]["basis"]
    headings = [">", "<Team", ">P", "?W", "?D", "?L", ">GD", ">Pts"] + ([">Expected", ">Gap"] if basis else [])
    rows = []
    for row in table:
        record = [row[name] for name in ("position", "team", "played", "won", "drawn", "lost")]
        points = f"{row['points']}*" if row["adjustment"] else row["points"]
        expected = [decimals(row["expected_points"], 1), decimals(row["surplus"], 1, "+")] if basis else []
        rows.append(
            [*record, decimals(row["goal_difference"], 0, "+" if row["goal_difference"] else ""), points, *expected]
        )
    blocks: list[Block] = [Table(headings, rows)]
    if basis:
        blocks.append(Text(_BASES[basis][1], "note"))
    if adjusted := [f"{row['team']} {decimals(row['adjustment'], 0, '+')}" for row in table if row["adjustment"]]:
        blocks.append(Text(f"* After adjustments, which the gap leaves out: {', '.join(adjusted)}.", "note"))
    return blocks


def _odds(odds: figures.SeasonOdds, season: Season) -> list[Block]:
    blocks: list[Block] = []
    if odds.as_of:
        blocks.append(Text(f"The season is over. This is how it looked halfway, on {phrases.day(odds.as_of)}."))
    shown = {name: heading for name, heading in _ODDS.items() if any(team[name] for team in odds.teams)}
    if "promoted" in shown:
        shown.pop("top_four", None)
    if odds.teams[0]["relegated"] is None:
        shown["bottom_three"] = ">Last three"
    certain = _certainties(odds, season)
    rows = []
    for team in odds.teams:
        likely = f"{team['points_low']:.0f}–{team['points_high']:.0f}"
        chances = ["certain" if name in certain[team["team"]] else _open_chance(team[name]) for name in shown]
        rows.append([team["team"], f"{team['points']:.0f}", f"{team['expected_points']:.0f}", likely, *chances])
    blocks.append(
        Table(["<Team", "?Had" if odds.as_of else "?Now", ">Points forecast", "?Likely range", *shown.values()], rows)
    )
    notes = ["A blank never happened in 10,000 plays of the season."]
    if any("certain" in row for row in rows):
        notes.append("Certain means that no results can change it.")
    blocks.append(Text(" ".join([*notes, *odds.notes]), "note"))
    return blocks


def _open_chance(share: float | None) -> str:
    return chance(min(share, _NEARLY_SURE)) if share else ""


def _certainties(odds: figures.SeasonOdds, season: Season) -> dict[str, set[str]]:
    """For each team, the columns of its odds that the points have already settled in full."""
    outcomes = {"title": [1], "top_four": [1, 2, 3, 4], "bottom_three": [-1, -2, -3], **season.rule.named_places}
    places = {name: set(from_the_top(each or [], len(odds.teams))) for name, each in outcomes.items()}
    possible = possible_places(season, odds.as_of, {team["team"]: team["points"] for team in odds.teams})
    return {team: {name for name in places if places[name].issuperset(own)} for team, own in possible.items()}


def _performance(table: list[Row]) -> list[Block]:
    if not table:
        return []
    if not table[0]["basis"]:
        raise Missing(missing.ODDS_OR_SHOTS, "expected points")
    against = _BASES[table[0]["basis"]][0]
    by_gap = sorted((row for row in table if row["surplus"] is not None), key=lambda row: -row["surplus"])
    findings = []
    for row in by_gap:
        if row["stands_out"]:
            gap = f"{abs(row['surplus']):.0f} {'more' if row['surplus'] > 0 else 'fewer'} points"
            evidence = (
                f"They took {row['points'] - row['adjustment']} points, against {row['expected_points']:.1f} expected."
            )
            findings.append((f"{row['team']} have {gap} than {against} suggest.", evidence))
    blocks: list[Block] = [Findings(findings)] if findings else []
    others = [row for row in by_gap if not row["stands_out"]]
    widest = sorted(others, key=lambda row: -abs(row["surplus"]))[:_NEAREST]
    gaps = ", ".join(f"{row['team']} {decimals(row['surplus'], 1, '+')}" for row in widest)
    if widest:
        which = "The other gaps are" if findings else "Every gap is"
        blocks.append(Text(f"{which} within what luck gives among {len(table)} teams. The widest: {gaps}."))
    if (played := max(row["played"] for row in table)) < _FEW_MATCHES:
        blocks.append(Text(f"Small sample: no team has played more than {counted(played, 'match')}.", "banner"))
    return blocks
