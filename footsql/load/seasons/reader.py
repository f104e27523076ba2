"""Season files in football-data.co.uk's two layouts."""

import numpy as np
import pyarrow as pa

from footsql.errors import LoadError
from footsql.leagues import MAIN_LEAGUES, OTHER_LEAGUES
from footsql.load.reading.extra import extra
from footsql.load.reading.grid import Grid
from footsql.load.reading.labels import Labels, read_season
from footsql.load.reading.result import Reading, require_rows
from footsql.load.reading.sheet import Sheet, blank, find_header, integers, key
from footsql.load.seasons.odds import best_odds

_DATE = ("Date", "match_date")
_TEAMS = {"home_team": ("HomeTeam", "Home", "HT"), "away_team": ("AwayTeam", "Away", "AT")}
_GOALS = {"home_goals": ("FTHG", "HG"), "away_goals": ("FTAG", "AG")}
_STATISTICS = {
    "home_shots": "HS", "away_shots": "AS", "home_shots_ot": "HST", "away_shots_ot": "AST",
    "home_fouls": "HF", "away_fouls": "AF", "home_corners": "HC", "away_corners": "AC",
    "home_yellows": "HY", "away_yellows": "AY", "home_reds": "HR", "away_reds": "AR",
}  # fmt: skip


def read_seasons(grid: Grid, labels: Labels) -> Reading:
    sheet = Sheet(grid, find_header(grid, _is_header, "Date, HomeTeam and AwayTeam. Is it a season file?"))
    goal_columns = [sheet.take(*names, ours) for ours, names in _GOALS.items()]
    if None in goal_columns and (any(goal_columns) or sheet.find("FTR", "Res", "Score", "Result", "FT") is not None):
        raise LoadError("It has results, but not the goals of each side. Name those columns FTHG and FTAG.")
    _set_aside_shifted(sheet)
    rows = _identify(sheet, labels)

    goals = np.array([sheet.counts(column) for column in goal_columns])
    for column, own, other in zip(goal_columns, goals, goals[::-1]):
        sheet.complain(column, np.isnan(other) & ~np.isnan(own), "the other side's goals are missing")
    goals[:, np.isnan(goals).any(axis=0)] = np.nan
    table = pa.table(
        {name: pa.array(values, pa.date32() if name == "match_date" else pa.string()) for name, values in rows.items()}
        | {name: integers(values) for name, values in zip(_GOALS, goals)}
        | {name: integers(sheet.counts(sheet.take(theirs, name))) for name, theirs in _STATISTICS.items()}
        | best_odds(sheet)
        | {"referee": sheet.texts(sheet.take("Referee"))}
        | {"extra": extra(sheet)}
    )
    scope = {*zip(rows["league"], rows["season"]), *zip(rows["league"], rows["match_date"])}
    return Reading(table, sheet.problems, sheet.notes, set(scope))


def _is_header(keys: set[str]) -> bool:
    return all(keys.intersection(map(key, names)) for names in (_DATE, *_TEAMS.values()))


def _set_aside_shifted(sheet: Sheet) -> None:
    """Real files have rows that run past the header. But a stray separator also pushes text into a count."""
    overlong = sheet.overlong()
    if overlong.any():
        columns = [sheet.find(*names) for names in (*_GOALS.values(), ["HTHG"], ["HS"], ["Attendance"])]
        has_text = [np.isnan(sheet.as_numbers.values[sheet.cells(c)]) & sheet.filled(c) for c in columns]
        sheet.set_aside(overlong & np.any(has_text, axis=0), "the row has more cells than the header")


def _identify(sheet: Sheet, labels: Labels) -> dict[str, np.ndarray]:
    """Return each row's league, season, date and teams, setting aside rows that lack one or repeat a match."""
    require_rows(sheet, "matches")
    spellings: dict[str, str] = {}

    def spell(team: str) -> str:
        name = " ".join(team.split())
        return spellings.setdefault(name.lower(), name)

    rows = {ours: sheet.parse(sheet.take(*names), spell) for ours, names in _TEAMS.items()}
    rows["match_date"] = sheet.dates(sheet.take(*_DATE), usually_day_first=not _looks_american(sheet))
    rows["league"] = labels.fill_leagues(sheet, _leagues(sheet, labels))

    def set_aside(bad: np.ndarray, reason: str) -> None:
        if bad.any():
            sheet.set_aside(bad, reason)
            rows.update({name: values[~bad] for name, values in rows.items()})

    set_aside(blank(rows["home_team"]) | blank(rows["away_team"]), "a team is missing")
    set_aside(blank(rows["match_date"]), "the date is missing or cannot be read")
    require_rows(sheet, "matches")
    if blank(rows["league"]).all():
        raise LoadError("It does not say which league it holds. Give --league, such as --league E0.")
    set_aside(blank(rows["league"]), "the league is missing")

    matches = list(zip(*rows.values()))
    if len(set(matches)) < len(matches):
        played = sheet.filled(sheet.find(*_GOALS["home_goals"], "home_goals"))
        last = {matches[row]: row for row in np.argsort(played, kind="stable")}
        set_aside(~np.isin(np.arange(len(matches)), list(last.values())), "another row holds the same match")

    named = sheet.parse(sheet.take("Season"), read_season, "not a season")
    rows["season"] = labels.fill_seasons(sheet, named, rows["league"], rows["match_date"])
    return rows


def _looks_american(sheet: Sheet) -> bool:
    """Many matches, all on the 8th of different months, are more likely one week of August."""
    texts, _ = sheet.distinct(sheet.find(*_DATE))
    return len(sheet) >= 6 and len(texts) > 1 and all(text[:2] == texts[0][:2] for text in texts)


def _leagues(sheet: Sheet, labels: Labels) -> np.ndarray:
    names = sheet.parse(sheet.take("Div", "Division", "League", "Competition"), str)
    countries = sheet.parse(sheet.take("Country"), str)

    def code(country: str | None, name: str | None) -> str | None:
        if not country or not name:
            return (country or name) and labels.league_code(country or name or "")
        top, own = labels.league_code(country), labels.league_code(name)
        if top in OTHER_LEAGUES:  # Brazil's Serie A is not Italy's, and a sponsor may rename it
            return top
        same_country = top in MAIN_LEAGUES and own in MAIN_LEAGUES and top[:-1] == own[:-1]
        return own if same_country else labels.league_code(f"{country} {name}")

    codes = {pair: code(*pair) for pair in set(zip(countries, names))}
    return np.array([codes[pair] for pair in zip(countries, names)], object)
