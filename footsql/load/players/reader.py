"""FBref's player-season exports."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from footsql.errors import LoadError, counted
from footsql.leagues import CALENDAR_LEAGUES
from footsql.load.reading.columns import Objects, among, blank, integers, strings
from footsql.load.reading.extra import extra
from footsql.load.reading.grid import Grid
from footsql.load.reading.labels import Labels
from footsql.load.reading.result import Reading, require_rows
from footsql.load.reading.season_names import read_season, winter_season
from footsql.load.reading.sheet import Sheet, find_header, key
from footsql.stats.arrays import Floats

_TEAM = ("Squad", "Team", "Club")
_MINUTES = ("Min", "minutes", "Playing Time_Min", "Min_Playing", "Min_Playing.Time", "Mins")
_GOALS = ("Gls", "goals", "Performance_Gls", "Standard_Gls", "Gls_Standard")
_ASSISTS = ("Ast", "assists", "Performance_Ast")
_NOT_PLAYERS = {"squadtotal", "opponenttotal", "total", "player"}  # totals, and the header again
_EXPECTED = "Player, and Min, Age or Pos. Is it an FBref player table?"


def read_players(grid: Grid, labels: Labels) -> Reading:
    sheet = _sheet(grid)
    player = sheet.take("Player")
    _keep_players(sheet, player)

    leagues, seasons = _leagues_and_seasons(sheet, labels)
    teams = sheet.parse(sheet.take(*_TEAM), str)
    names = sheet.parse(player, _name)
    position = sheet.take("Pos", "Position")
    ages = sheet.parse(sheet.take("Age"), _age, "not an age")
    columns = {
        "league": strings(leagues),
        "season": strings(seasons),
        "team": strings(teams),
        "player": strings(names),
        "position": sheet.texts(position),
        "primary_position": strings(sheet.parse(position, _primary_position)),
        "age": pa.array(ages, pa.int32()),
        "minutes": integers(_minutes(sheet)),
        "goals": integers(_totals(sheet, _GOALS)),
        "assists": integers(_totals(sheet, _ASSISTS)),
        "identity": _identities(leagues, seasons, teams, names),
        "extra": extra(sheet),
    }
    return Reading(pa.table(columns), sheet.problems, sheet.notes)


def _sheet(grid: Grid) -> Sheet:
    """Find the headings. pandas spreads them over up to three rows, of which the lowest that has a name counts."""
    first = last = find_header(grid, _is_header, _EXPECTED)
    if not _has_minutes(grid, first):
        if _has_minutes(grid, first + 1):
            last += 1
        if _has_minutes(grid, first - 1):
            first = max(0, first - 2)
    levels = [grid.row(row) for row in range(first, last + 1)]
    names = [_lowest_name(column) for column in zip(*levels)]

    sheet = Sheet(grid, last, names)
    if sheet.find("Age", "Pos", "Squad", *_MINUTES) is None:
        raise LoadError(f"It has no header with {_EXPECTED}")
    if sheet.find(*_MINUTES) is None:
        sheet.notes.append("It has no column Min, so minutes are NULL.")
    return sheet


def _is_header(keys: set[str]) -> bool:
    return "player" in keys and len(keys - {""}) > 1


def _has_minutes(grid: Grid, row: int) -> bool:
    if not 0 <= row < len(grid.codes):
        return False
    headings = {key(name) for name in grid.row(row)}
    return any(key(name) in headings for name in _MINUTES)


def _lowest_name(levels: Sequence[str]) -> str:
    for name in reversed(levels):
        if name and not name.startswith("Unnamed"):
            return name
    return ""


def _keep_players(sheet: Sheet, player: int | None) -> None:
    sheet.keep(~among(sheet.parse(player, key), _NOT_PLAYERS))
    sheet.set_aside_overlong()
    sheet.set_aside(~sheet.filled(player), "the player is missing")
    sheet.set_aside(sheet.has_one_cell(), "the row holds nothing but a name")
    require_rows(sheet, "players")


def _leagues_and_seasons(sheet: Sheet, labels: Labels) -> tuple[Objects, Objects]:
    leagues = sheet.parse(sheet.take("Comp", "League", "Competition"), labels.league_code)
    leagues = labels.fill_leagues(sheet, leagues)

    seasons = sheet.parse(sheet.take("Season"), read_season, "not a season")
    if blank(seasons).all():
        end_years = sheet.counts(sheet.take("Season_End_Year"))  # worldfootballR's column
        for row in np.flatnonzero(end_years > 0):
            seasons[row] = _season_ending(int(end_years[row]), leagues[row])
    no_dates = np.full(len(sheet), None)
    seasons = labels.fill_seasons(sheet, seasons, leagues, no_dates)

    options = {"--league": leagues, "--season": seasons}
    needed = [option for option, found in options.items() if blank(found).all()]
    if needed:
        sheet.notes.append(f"Load it again with {' and '.join(needed)} to fill in what the file does not say.")
    return leagues, seasons


def _season_ending(year: int, league: str | None) -> str:
    if league in CALENDAR_LEAGUES:
        return str(year)
    return winter_season(year - 1)


def _totals(sheet: Sheet, names: tuple[str, ...]) -> Floats:
    """FBref has these headings twice: for the total, and then per 90 minutes, which has fractions."""
    first = sheet.find(*names)
    if first is None:
        return sheet.counts(None)

    def fractions(column: int) -> int:
        return int(np.count_nonzero(sheet.peek_numbers(column) % 1 > 0))

    heading = key(sheet.header[first])
    namesakes = [column for column, name in enumerate(sheet.header) if key(name) == heading]
    total = min(namesakes, key=fractions)
    sheet.used.add(total)
    return sheet.counts(total)


def _minutes(sheet: Sheet) -> Floats:
    """A spreadsheet that takes 1,430 for a decimal saves it as 1,43. The count of 90s shows where it has."""
    column = sheet.take(*_MINUTES)
    thousands = np.round(1000 * sheet.peek_numbers(column))
    nineties = sheet.peek_numbers(sheet.find("90s", "Playing Time_90s"))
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
    name, _, _ = text.partition("\\")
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


def _identities(leagues: Objects, seasons: Objects, teams: Objects, players: Objects) -> pa.StringArray:
    """Name each row. A squad can have two players of one name, who are told apart by their order."""
    seen: Counter[str] = Counter()
    identities = []
    for parts in zip(leagues, seasons, teams, players):
        name = "|".join(part or "" for part in parts).lower()
        seen[name] += 1
        identities.append(f"{name}|{seen[name]}")
    return pa.array(identities)
