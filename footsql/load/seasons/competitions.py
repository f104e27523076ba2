"""Gives each match its league, from the competition's name, its country, its tier and who plays in it."""

import re
from datetime import date

import numpy as np

from footsql.leagues import MAIN_LEAGUES, OTHER_LEAGUES, division
from footsql.load.reading.columns import Objects, blank
from footsql.load.reading.labels import Labels
from footsql.load.reading.season_names import is_lone_year, read_season
from footsql.load.reading.sheet import Sheet, key
from footsql.load.seasons.columns import MatchColumns
from footsql.load.seasons.teams import Teams
from footsql.stats.arrays import Bools

_WOMEN = {"f", "w", "female", "women", "womens"}
_SAYS_WOMEN = re.compile(r"wom[ae]n|frauen|f[eé]m[ei]n|femmin|vrouwen|\b(?:n?wsl|f|w)\b|^dam", re.IGNORECASE)
_MIDSUMMER_SHARE = 0.03  # of a league's matches, above which it is not one that rests in summer


def read_leagues(columns: MatchColumns, labels: Labels, teams: Teams, dates: Objects) -> Objects:
    sheet = columns.sheet
    names = _names(columns)
    countries = _countries(columns, teams)
    # In football-data's files with a country, which have HG for the home goals, the league is the top one.
    is_top_league = sheet.find("HG") is not None and sheet.find("Res") is not None
    pairs = list(zip(countries, names))
    codes = {pair: _league_code(labels, *pair, is_top_league) for pair in set(pairs)}
    leagues = np.array([codes[pair] for pair in pairs], object)

    is_translated = any(code != name for (_, name), code in codes.items())
    if is_translated and not labels.league:
        _doubt_namesakes(sheet, leagues, np.where(blank(countries), names, leagues), dates)
    is_women = _is_women(columns)
    for row in np.flatnonzero(is_women & ~blank(leagues)):
        leagues[row] = labels.league_code(_for_women(" ".join(filter(None, pairs[row]))))
    leagues = labels.fill_leagues(sheet, leagues)

    if blank(names).all() and not blank(leagues).any():
        leagues = _split_tiers(columns, leagues)
        if not is_women.all():
            leagues[is_women] = [_for_women(league) for league in leagues[is_women]]
    return leagues


def _names(columns: MatchColumns) -> Objects:
    """Without names, ids keep several competitions apart. They are a source's own, so never taken for codes."""
    sheet = columns.sheet
    if columns.find("league") is None:
        ids, _ = sheet.distinct(columns.find("league_id"))
        if len(ids) > 1:
            return sheet.parse(columns.take("league_id"), lambda text: f"Competition {text}")
    return sheet.parse(columns.take("league"), _without_season)


def _without_season(name: str) -> str:
    """Some feeds write Bundesliga 2022/2023, which is the same league as the next year's."""
    *words, last = name.split()
    season = read_season(last)
    return " ".join(words) if words and season and not is_lone_year(season) else name


def _countries(columns: MatchColumns, teams: Teams) -> Objects:
    """Return each league's country. In a file of internationals, that column says where the match was played."""
    sheet = columns.sheet
    column = columns.find("country")
    countries = sheet.parse(column, str)
    if column is None:
        return countries
    hosts_play = bool(set(countries) & {*teams.home, *teams.away} - {None})
    is_about_the_ground = columns.find("is_neutral") is not None and sheet.find("city") is not None
    if (hosts_play or is_about_the_ground) and not columns.is_named("country"):
        return np.full(len(sheet), None, object)
    columns.assign("country", column)
    return countries


def _league_code(labels: Labels, country: str | None, name: str | None, is_top_league: bool) -> str | None:
    if not country or not name:
        either = country or name
        return labels.league_code(either) if either else None
    top_league = labels.league_code(country)
    named = labels.league_code(name)
    if top_league in OTHER_LEAGUES and (is_top_league or named == top_league):  # a sponsor may rename it
        return top_league
    is_same_country = top_league[:-1] == named[:-1]  # as with E0 and E1
    if is_same_country and {top_league, named} <= MAIN_LEAGUES:
        return named
    return labels.league_code(f"{country} {name}")  # Brazil's Serie A is not Italy's


def _doubt_namesakes(sheet: Sheet, leagues: Objects, names: Objects, dates: Objects) -> None:
    """Keep a name such as Serie A as it is, if the league plays while its European namesake rests."""
    for code, name in set(zip(leagues, names)):
        if code not in MAIN_LEAGUES or name.upper() == code:
            continue
        rows = (names == name) & ~blank(dates)
        if sum(map(_is_midsummer, dates[rows])) > _MIDSUMMER_SHARE * rows.sum():
            leagues[names == name] = name
            sheet.notes.append(f"{name} plays in midsummer, so it was not taken for {code}. --league gives it a code.")


def _is_midsummer(day: date) -> bool:
    is_usual_year = day.year >= 1960 and day.year != 2020
    return is_usual_year and (6, 25) <= (day.month, day.day) <= (7, 20)


def _is_women(columns: MatchColumns) -> Bools:
    return columns.sheet.parse(columns.find("gender"), lambda text: key(text) in _WOMEN).astype(bool)


def _for_women(name: str) -> str:
    return name if _SAYS_WOMEN.search(name) else f"{name} Women"


def _split_tiers(columns: MatchColumns, leagues: Objects) -> Objects:
    """Where a file numbers several divisions, its league is the first of them."""
    column = columns.find("tier")
    tiers = columns.sheet.parse(column, lambda text: text.removesuffix(".0"))
    if column is None or len(set(tiers) - {None}) < 2:
        return leagues
    columns.assign("tier", column)
    return np.array([division(league, tier) if tier else None for league, tier in zip(leagues, tiers)], object)
