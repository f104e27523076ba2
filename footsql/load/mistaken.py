"""Names the right command for a file that was given to the wrong one."""

from footsql.load.providers import PROVIDERS
from footsql.load.reading import synonyms
from footsql.load.reading.grid import Grid
from footsql.load.reading.sheet import TITLE_ROWS, key

_HOLDS = {"seasons": "results", "shots": "shots", "events": "an event feed", "players": "players' totals"}


def other_command(grid: Grid, kind: str) -> str | None:
    """Return advice if the headings are plainly those of another kind of load."""
    if kind not in _HOLDS:
        return None
    rows = ({key(name) for name in grid.row(index)} for index in range(len(grid.codes[:TITLE_ROWS])))
    found = next(filter(None, map(_kinds_of, rows)), [])
    if not found or kind in found:
        return None
    return f"It seems to hold {_HOLDS[found[0]]}, not {_HOLDS[kind]}: use `load {found[0]}`."


def _kinds_of(keys: set[str]) -> list[str]:
    """Return the kinds of load that take a file with these headings, the likeliest first."""

    def has(headings: dict[str, str], *roles: str) -> bool:
        return all(not keys.isdisjoint(map(key, headings[role].split())) for role in roles)

    if keys >= {"matchperiod", "eventsec"}:  # Wyscout's own
        return ["events", "shots"]
    if keys >= {"gameid", "timeseconds", "startx"}:  # SPADL
        return ["shots", "events"]
    if has(synonyms.SHOTS, "x", "y") or any(provider.is_proven_by(keys) for provider in PROVIDERS.values()):
        return ["shots"]
    if has(synonyms.MATCHES, "match_date", "home_team", "away_team"):
        return [] if "player" in keys else ["seasons"]
    if has(synonyms.PLAYERS, "player", "minutes", "age") and not has(synonyms.MATCHES, "match_date"):
        return ["players"]
    return []
