"""Reads a table with a row for each player and season: FBref's, Understat's, Wyscout's or a club's own."""

import html
import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from footsql.errors import counted
from footsql.leagues import CALENDAR_LEAGUES, MAIN_LEAGUES
from footsql.load.players.checks import LONGEST_MATCH, is_mostly_fractions, refuse_matches, refuse_rates, refuse_teams
from footsql.load.players.headings import FIRST_NAMES, NINETIES, SURNAMES, player_sheet
from footsql.load.reading import synonyms
from footsql.load.reading.columns import Objects, among, blank, integers, strings
from footsql.load.reading.escapes import unescaped
from footsql.load.reading.extra import extra
from footsql.load.reading.grid import Grid, NoTable
from footsql.load.reading.labels import Labels
from footsql.load.reading.result import Reading, require_rows
from footsql.load.reading.roles import Roles
from footsql.load.reading.season_names import is_lone_year, read_season, winter_season
from footsql.load.reading.sheet import Sheet, key
from footsql.stats.arrays import Floats

_FBREF_COUNTS = ("Cmp", "Tkl", "Touches", "Fls", "SCA", "GA")
_NOT_PLAYERS = r"(squad|opponent|team)?totals?|\d+players|player"  # totals, and the header again


def read_players(grid: Grid, labels: Labels, named: Mapping[str, str]) -> Reading:
    sheet = player_sheet(grid, named)
    roles = Roles(sheet, synonyms.PLAYERS, _with_initials(sheet, named))
    if all(roles.find(role) is None for role in ("team", "position", "age", "minutes", "goals")):
        raise NoTable("It has no header with players' minutes, ages, positions or teams. Name yours with --column.")
    player = roles.take("player")
    refuse_teams(sheet, player)
    _keep_players(sheet, player)

    leagues, seasons = _leagues_and_seasons(sheet, roles, labels)
    teams = sheet.parse(roles.take("team"), html.unescape)
    players = _full_names(sheet, player)
    names = ["|".join(part or "" for part in parts).lower() for parts in zip(leagues, seasons, teams, players)]
    minutes = _minutes(sheet, roles)
    refuse_matches(sheet, names, minutes)

    position = roles.take("position")
    primary_positions = sheet.parse(position, _primary_position)
    goals = _goals(sheet, roles, primary_positions)
    columns = {
        "league": strings(leagues),
        "season": strings(seasons),
        "provider_team": strings(teams),
        "player": strings(players),
        "position": sheet.texts(position),
        "primary_position": strings(primary_positions),
        "age": pa.array(sheet.parse(roles.take("age"), _age, "not an age"), pa.int32()),
        "minutes": integers(minutes),
        "goals": integers(goals),
        "assists": integers(_totals(sheet, roles, "assists")),
        "identity": pa.array(names),
        "extra": extra(sheet),
    }
    glance = _glance(teams, minutes, goals)
    return Reading(pa.table(columns), sheet.problems, sheet.notes, columns=roles.taken, glance=glance)


def _with_initials(sheet: Sheet, named: Mapping[str, str]) -> Mapping[str, str]:
    """G alone may be games, but beside A it is goals."""
    has_initials = sheet.find("G") is not None and sheet.find("A") is not None
    if has_initials and sheet.find(*synonyms.PLAYERS["goals"].split()) is None:
        return {"goals": "G", "assists": "A", **named}
    return named


def _keep_players(sheet: Sheet, player: int | None) -> None:
    is_total = sheet.parse(player, lambda text: re.fullmatch(_NOT_PLAYERS, key(text)))
    sheet.keep(blank(is_total))
    sheet.set_aside_overlong()
    sheet.set_aside(~sheet.filled(player), "the player is missing")
    sheet.set_aside(sheet.has_one_cell(), "the row holds nothing but a name")
    require_rows(sheet, "players")


def _full_names(sheet: Sheet, player: int | None) -> Objects:
    names = sheet.parse(player, _name)
    if player != sheet.find(*SURNAMES):
        return names
    first_names = sheet.parse(sheet.take(*FIRST_NAMES), _name)
    return np.array([f"{first or ''} {last}".strip() for first, last in zip(first_names, names)], object)


def _leagues_and_seasons(sheet: Sheet, roles: Roles, labels: Labels) -> tuple[Objects, Objects]:
    league = roles.take("league")
    leagues = labels.fill_leagues(sheet, sheet.parse(league, labels.league_code))

    seasons = sheet.parse(roles.take("season"), read_season, "not a season")
    _spell_out_years(sheet, seasons, leagues, league)
    end_year = sheet.find("Season_End_Year")  # worldfootballR's column
    if blank(seasons).all() and end_year is not None:
        sheet.used.add(end_year)
        roles.taken["season"] = sheet.header[end_year]
        end_years = sheet.counts(end_year)
        for row in np.flatnonzero(end_years > 0):
            seasons[row] = _season_ending(int(end_years[row]), leagues[row])
    no_dates = np.full(len(sheet), None)
    seasons = labels.fill_seasons(sheet, seasons, leagues, no_dates)

    options = {"--league": leagues, "--season": seasons}
    needed = [option for option, found in options.items() if blank(found).all()]
    if needed:
        sheet.notes.append(f"Load it again with {' and '.join(needed)} to fill in what the file does not say.")
    return leagues, seasons


def _spell_out_years(sheet: Sheet, seasons: Objects, leagues: Objects, league: int | None) -> None:
    """Where seasons span two years, soccerdata's 2021 is 2020-21, and Understat's is 2021-22."""
    is_soccerdata = ~blank(sheet.parse(league, re.compile(r"[A-Z]{3}-").match))  # as in ENG-Premier League
    is_understat = sheet.find("xGChain") is not None
    for year in filter(is_lone_year, set(seasons)):
        rows = seasons == year
        if is_understat:
            seasons[rows] = winter_season(int(year))
        if year == "2021":
            seasons[rows & is_soccerdata & among(leagues, MAIN_LEAGUES)] = winter_season(2020)


def _season_ending(year: int, league: str | None) -> str:
    if league in CALENDAR_LEAGUES:
        return str(year)
    return winter_season(year - 1)


def _goals(sheet: Sheet, roles: Roles, positions: Objects) -> Floats:
    """In a table of keepers, a column of goals counts those that they let in."""
    column = roles.find("goals")
    if column is None and sheet.find("90s") is not None:  # FBref can show any of its tables per 90 minutes
        refuse_rates(sheet, sheet.find(*_FBREF_COUNTS))
    has_only_keepers = (
        among(positions, {"GK", "Goalkeeper"}).all() or (sheet.peek_numbers(sheet.find("saves")) > 0).all()
    )
    is_too_many = np.nansum(sheet.peek_numbers(column)) > 2 * len(sheet)
    if column is not None and has_only_keepers and is_too_many:
        sheet.notes.append(f"Its players are keepers, so {sheet.header[column]} was not taken for goals scored.")
        return sheet.counts(None)
    return _totals(sheet, roles, "goals")


def _totals(sheet: Sheet, roles: Roles, role: str) -> Floats:
    """FBref has these headings twice: for the total, and then per 90 minutes, which has fractions."""
    first = roles.find(role)
    if first is None:
        return sheet.counts(None)

    def fractions(column: int) -> int:
        return int(np.count_nonzero(sheet.peek_numbers(column) % 1 > 0))

    heading = key(sheet.header[first])
    namesakes = [column for column, name in enumerate(sheet.header) if key(name) == heading]
    total = min(namesakes, key=fractions)
    refuse_rates(sheet, total)
    sheet.used.add(total)
    roles.taken[role] = sheet.header[total]
    return sheet.counts(total)


def _minutes(sheet: Sheet, roles: Roles) -> Floats:
    column = roles.take("minutes")
    if column is None:
        sheet.notes.append("It has no column of minutes.")
    numbers = sheet.peek_numbers(column)
    longest = np.nanmax(numbers, initial=0)
    if longest > LONGEST_MATCH and is_mostly_fractions(sheet, column):  # timed to the second
        return np.round(sheet.numbers(column))
    if longest >= 10 and sheet.find(*NINETIES) is None:  # otherwise the fractions may be thousands
        refuse_rates(sheet, column)
    return _with_zeros_restored(sheet, column)


def _with_zeros_restored(sheet: Sheet, column: int | None) -> Floats:
    """A spreadsheet that takes 1,430 for a decimal saves it as 1,43. The count of 90s shows where it has."""
    thousands = np.round(1000 * sheet.peek_numbers(column))
    nineties = sheet.peek_numbers(sheet.find(*NINETIES))
    has_four_digits = (thousands >= 1000) & (thousands < 10_000)
    is_confirmed = np.abs(thousands - 90 * nineties) <= 5  # 90s are rounded to a tenth, which is nine minutes
    shortened = has_four_digits & is_confirmed

    minutes = sheet.counts(column, skip=shortened)
    restored = int(np.sum(shortened & (minutes != thousands)))
    if restored:
        sheet.notes.append(
            f"In {counted(restored, 'row')} a spreadsheet has cut minutes such as 1,430 to 1,43. "
            "The zeros were put back, as the column 90s confirms."
        )
    return np.where(shortened, thousands, minutes)


def _name(text: str) -> str:
    """Older exports put the player's address on the site after a backslash."""
    name, _, _ = unescaped(text).partition("\\")
    return name.strip()


def _age(text: str) -> int | None:
    """Read 25, or 25-098 with the days since the birthday."""
    found = re.fullmatch(r"(\d\d?)(-\d{1,3}|[.,]\d+)?", text)
    return int(found[1]) if found else None


def _primary_position(position: str) -> str:
    first = re.split(r"[,/; ]", position)[0]
    if re.fullmatch(r"(GK|DF|MF|FW)+", first, re.IGNORECASE):  # older exports write DFMF
        return first[:2].upper()
    return first


def _glance(teams: Objects, minutes: Floats, goals: Floats) -> str:
    players = counted(len(teams), "player")
    squads = len(set(teams) - {None})
    parts = [f"{players} of {counted(squads, 'team')}" if squads else players]
    if not np.isnan(minutes).all():
        parts.append(f"up to {counted(int(np.nanmax(minutes)), 'minute')} each")
    if not np.isnan(goals).all():
        parts.append(f"{counted(int(np.nansum(goals)), 'goal')}, at most {np.nanmax(goals):.0f} each")
    return ", ".join(parts)
