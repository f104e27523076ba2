"""FBref's player-season exports."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from footsql.errors import LoadError, counted
from footsql.leagues import CALENDAR_LEAGUES
from footsql.load.reading.extra import extra
from footsql.load.reading.grid import Grid
from footsql.load.reading.labels import Labels, read_season, winter_season
from footsql.load.reading.result import Reading, require_rows
from footsql.load.reading.sheet import Sheet, blank, find_header, integers, key

_TEAM = ("Squad", "Team", "Club")
_MINUTES = ("Min", "minutes", "Playing Time_Min", "Min_Playing", "Min_Playing.Time", "Mins")
_COUNTS = {
    "goals": ("Gls", "goals", "Performance_Gls", "Standard_Gls", "Gls_Standard"),
    "assists": ("Ast", "assists", "Performance_Ast"),
}
_TOTALS = {"squadtotal", "opponenttotal", "total"}


def read_players(grid: Grid, labels: Labels) -> Reading:
    sheet = _sheet(grid)
    player = sheet.take("Player")
    sheet.keep(~sheet.parse(player, lambda name: key(name) in _TOTALS | {"player"}).astype(bool))
    sheet.set_aside_overlong()
    sheet.set_aside(~sheet.filled(player), "the player is missing")
    sheet.set_aside(np.count_nonzero(sheet.codes, axis=1) == 1, "the row holds nothing but a name")
    require_rows(sheet, "players")

    league = sheet.take("Comp", "League", "Competition")
    leagues = labels.fill_leagues(sheet, sheet.parse(league, labels.league_code))
    seasons = sheet.parse(sheet.take("Season"), read_season, "not a season")
    if blank(seasons).all():  # worldfootballR's column
        ends = sheet.counts(sheet.take("Season_End_Year"))
        seasons[ends > 0] = [
            str(int(end)) if league in CALENDAR_LEAGUES else winter_season(int(end) - 1)
            for end, league in zip(ends[ends > 0], leagues[ends > 0])
        ]
    seasons = labels.fill_seasons(sheet, seasons, leagues, np.full(len(sheet), None))
    if unnamed := [f"--{what}" for what, found in (("league", leagues), ("season", seasons)) if blank(found).all()]:
        sheet.notes.append(f"Load it again with {' and '.join(unnamed)} to fill in what the file does not say.")

    position = sheet.take("Pos", "Position")
    texts = {
        "league": leagues,
        "season": seasons,
        "team": sheet.parse(sheet.take(*_TEAM), str),
        "player": sheet.parse(player, lambda name: name.split("\\")[0].strip()),
        "position": sheet.parse(position, str),
        "primary_position": sheet.parse(position, _primary),
    }
    table = pa.table(
        {name: pa.array(values, pa.string()) for name, values in texts.items()}
        | {"age": pa.array(sheet.parse(sheet.take("Age"), _age, "not an age"), pa.int32())}
        | {"minutes": integers(_minutes(sheet))}
        | {name: integers(sheet.counts(_total(sheet, names))) for name, names in _COUNTS.items()}
        | {"identity": _identities(texts), "extra": extra(sheet)}
    )
    return Reading(table, sheet.problems, sheet.notes)


def _sheet(grid: Grid) -> Sheet:
    """Find the headings. pandas spreads them over up to three rows, of which the lowest that has a name counts."""
    expected = "Player, and Min, Age or Pos. Is it an FBref player table?"
    first = last = find_header(grid, lambda keys: "player" in keys and len(keys - {""}) > 1, expected)

    def has(row: int, names: Iterable[str]) -> bool:
        return 0 <= row < len(grid.codes) and not set(map(key, grid.row(row))).isdisjoint(map(key, names))

    if not has(first, _MINUTES):
        last += has(first + 1, _MINUTES)
        first = max(0, first - 2) if has(first - 1, _MINUTES) else first
    levels = zip(*map(grid.row, range(last, first - 1, -1)))
    sheet = Sheet(grid, last, [next((n for n in names if n and not n.startswith("Unnamed")), "") for names in levels])
    if sheet.find("Age", "Pos", "Squad", *_MINUTES) is None:
        raise LoadError(f"It has no header with {expected}")
    if sheet.find(*_MINUTES) is None:
        sheet.notes.append("It has no column Min, so minutes are NULL.")
    return sheet


def _total(sheet: Sheet, names: tuple[str, ...]) -> int | None:
    """FBref has these headings twice: for the total, and then per 90 minutes, which has fractions."""
    first = sheet.find(*names)
    if first is None:
        return None
    namesakes = [column for column, name in enumerate(sheet.header) if key(name) == key(sheet.header[first])]
    total = min(namesakes, key=lambda column: np.count_nonzero(sheet.as_numbers.values[sheet.cells(column)] % 1 > 0))
    sheet.used.add(total)
    return total


def _minutes(sheet: Sheet) -> np.ndarray:
    """A spreadsheet that takes 1,430 for a decimal saves it as 1,43. The count of 90s shows where it has."""
    column = sheet.take(*_MINUTES)
    thousands = np.round(1000 * sheet.as_numbers.values[sheet.cells(column)])
    nineties = sheet.as_numbers.values[sheet.cells(sheet.find("90s", "Playing Time_90s"))]
    shortened = (thousands >= 1000) & (thousands < 10_000) & (np.abs(thousands - 90 * nineties) <= 5)
    minutes = sheet.counts(column, skip=shortened)
    if restored := int(np.sum(shortened & (minutes != thousands))):
        sheet.notes.append(
            f"In {counted(restored, 'row')} a spreadsheet has cut minutes such as 1,430 to 1,43. "
            "The zeros were put back, as the column 90s confirms."
        )
    return np.where(shortened, thousands, minutes)


def _age(text: str) -> int | None:
    """Read 25, or 25-098 with the days since the birthday."""
    found = re.fullmatch(r"(\d\d?)(-\d{1,3}|[.,]\d+)?", text)
    return int(found[1]) if found else None


def _primary(position: str) -> str:
    first = re.split(r"[,/; ]", position)[0]
    return first[:2].upper() if re.fullmatch(r"(GK|DF|MF|FW)+", first, re.IGNORECASE) else first  # older: DFMF


def _identities(texts: dict[str, np.ndarray]) -> pa.StringArray:
    """Name each row. A squad can have two players of one name, who are told apart by their order."""
    seen: Counter[str] = Counter()
    identities = []
    for parts in zip(*(texts[name] for name in ("league", "season", "team", "player"))):
        name = "|".join(part or "" for part in parts).lower()
        seen[name] += 1
        identities.append(f"{name}|{seen[name]}")
    return pa.array(identities)
