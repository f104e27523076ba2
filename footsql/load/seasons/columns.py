"""Finds the columns of a table of matches. A heading makes a column a candidate, and its values must bear that out."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache

import numpy as np

from footsql.load.reading.dates import is_date
from footsql.load.reading.roles import Roles
from footsql.load.reading.season_names import read_season
from footsql.load.reading.sheet import NO_VALUE, Sheet, key, truth
from footsql.load.reading.synonyms import MATCHES
from footsql.load.seasons.notation import SIDES, is_goal_count, is_score_cell, read_pairing

Pair = tuple[int, int]  # the home side's column, and the away side's

_SAMPLE_CELLS = 10


def _is_name(text: str) -> bool:
    """Tell a name from an id, a division's number such as 3N, and a nested record."""
    has_letter = any(map(str.isalpha, text))
    return has_letter and not re.fullmatch(r"\d\w|[\[{].*", text)


# What most of a role's cells look like.
_LOOKS: dict[str, Callable[[str], bool]] = {
    "match_date": is_date,
    "league": _is_name,
    "country": _is_name,
    "season": lambda text: read_season(text) is not None,
    "home_team": _is_name,
    "away_team": _is_name,
    "teams": lambda text: read_pairing(text) is not None,
    "team": _is_name,
    "opponent": _is_name,
    "side": lambda text: key(text) in SIDES,
    "home_goals": is_goal_count,
    "away_goals": is_goal_count,
    "status": _is_name,
    "is_played": lambda text: truth(text) is not None,
    "is_neutral": lambda text: truth(text) is not None,
}


@lru_cache(maxsize=10_000)  # a folder of seasons has the same cells over and over
def _looks_like(role: str, text: str) -> bool:
    return _LOOKS[role](text)


@cache
def _roles_by_heading() -> dict[str, dict[str, int]]:
    """Return the roles that each heading may have, with its rank among each role's headings."""
    roles: dict[str, dict[str, int]] = defaultdict(dict)
    for role, headings in MATCHES.items():
        for rank, heading in enumerate(headings.split()):
            roles[key(heading)].setdefault(role, rank)
    return dict(roles)


def roles_among(keys: set[str], named: Mapping[str, str]) -> set[str]:
    """Return the roles for which a row of headings has a candidate."""
    known = _roles_by_heading()
    roles = {role for heading in keys & known.keys() for role in known[heading]}
    return roles | {role for role, heading in named.items() if key(heading) in keys}


class MatchColumns(Roles):
    def __init__(self, sheet: Sheet, named: Mapping[str, str]) -> None:
        super().__init__(sheet, MATCHES, named)
        self.sheet = sheet
        self._ranked: dict[str, list[tuple[int, int]]] = defaultdict(list)
        known = _roles_by_heading()
        for heading in sheet.positions.keys() & known.keys():
            for role, rank in known[heading].items():
                self._ranked[role].append((rank, sheet.positions[heading]))

    def is_named(self, *roles: str) -> bool:
        return any(role in self._named for role in roles)

    def candidates(self, role: str) -> Iterator[int]:
        """Yield the free columns that have one of the role's headings, the most telling first."""
        for _, column in sorted(self._ranked[role]):
            if column not in self.sheet.used and column not in self._named.values():
                yield column

    def find(self, role: str, besides: int | None = None) -> int | None:
        """Return the first candidate whose values suit the role, or else the first empty one."""
        if role in self._named:
            return self._named[role]
        if role not in self._ranked:
            return None
        empty = None
        for column in self.candidates(role):
            if column == besides:
                continue
            if not np.count_nonzero(self.sheet.cells(column)):
                empty = column if empty is None else empty
            elif self._suits(role, column):
                return column
        return empty

    def find_pair(self, role: str) -> Pair | None:
        """Return both sides' columns. One alone means something else: `HT` without `AT` is the half-time score."""
        home = self.find(f"home_{role}")
        away = self.find(f"away_{role}", besides=home)
        if home is None or away is None:
            return None
        return home, away

    def take_pair(self, role: str, twins: str = "") -> Pair | None:
        """`twins` is a pattern for a heading that stands twice, once beside each team, as FBref's xG does."""
        pair = self.find_pair(role) or self._twins(twins)
        if pair:
            self.assign(f"home_{role}", pair[0])
            self.assign(f"away_{role}", pair[1])
        return pair

    def assign(self, role: str, column: int) -> None:
        self.sheet.used.add(column)
        self.taken[role] = self.sheet.header[column]

    def _twins(self, pattern: str) -> Pair | None:
        if not pattern or not any(heading in self.sheet.positions for heading in pattern.split("|")):
            return None
        # pandas and R number a repeated heading.
        numbered = re.compile(rf"({pattern})\d*")
        twins = [column for column, name in enumerate(self.sheet.header) if numbered.fullmatch(key(name))]
        if len(twins) != 2 or not {"home_team", "away_team"} <= self.taken.keys():
            return None
        home, away = (self.sheet.header.index(self.taken[role]) for role in ("home_team", "away_team"))
        return (twins[0], twins[1]) if home < away else (twins[1], twins[0])

    def _suits(self, role: str, column: int) -> bool:
        if role == "score":  # early in a season most of its cells may be kick-off times
            texts, _ = self.sheet.distinct(column)
            return any(map(is_score_cell, texts))
        if role not in _LOOKS:
            return True
        cells = self.sheet.cells(column)
        filled = cells[cells > 0]
        step = max(1, len(filled) // _SAMPLE_CELLS)
        sample = [text for text in self.sheet.grid.texts(filled[::step]) if text.lower() not in NO_VALUE]
        return 2 * sum(_looks_like(role, text) for text in sample) >= len(sample)
