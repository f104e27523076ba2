"""Matches a file's columns to their roles, such as `home_goals`: by `--column`, or else by the usual headings."""

from collections.abc import Mapping

from footsql.errors import LoadError, suggest
from footsql.load.reading.sheet import Sheet, key

Synonyms = Mapping[str, str]  # each role's usual headings, parted by spaces, the most telling first
_SHORT_NAMES = {
    "date": "match_date",
    "goal": "is_goal",
    "id": "shot_id",
    "is_home": "side",
    "match_id": "provider_match_id",
    "result": "outcome",
    "xg": "provider_xg",
}


def named_roles(columns: Mapping[str, str], synonyms: Synonyms) -> dict[str, str]:
    """Check the left sides of `--column`, and return each role with the heading that the user gave it."""
    named = {}
    for name, heading in columns.items():
        role = name.lower() if name.lower() in synonyms else _SHORT_NAMES.get(name.lower())
        if role is None or role not in synonyms:
            raise LoadError(
                f"--column takes ours=theirs, and '{name}' is not one of ours.{suggest(name, synonyms)} "
                f"They are {', '.join(synonyms)}."
            )
        named[role] = heading
    return named


def header_has(keys: set[str], role: str, synonyms: Synonyms, named: Mapping[str, str]) -> bool:
    """Whether a row of headings, given as their keys, has a column for the role."""
    headings = [named[role]] if role in named else synonyms[role].split()
    return not keys.isdisjoint(map(key, headings))


class Roles:
    """The roles of one sheet's columns. `taken` is what the load's summary shows: each role with its heading."""

    def __init__(self, sheet: Sheet, synonyms: Synonyms, named: Mapping[str, str]) -> None:
        self._sheet = sheet
        self._synonyms = synonyms
        self._named = {role: self._column_headed(heading) for role, heading in named.items()}
        self.taken: dict[str, str] = {}

    def find(self, role: str) -> int | None:
        """Return the role's column. One that the user has named for another role is not free for this one."""
        if role in self._named:
            return self._named[role]
        for heading in self._synonyms[role].split():
            column = self._sheet.find(heading)
            if column is not None and column not in self._named.values():
                return column
        return None

    def take(self, role: str) -> int | None:
        """Find a column that has a place of its own, and so stays out of `extra`."""
        column = self.find(role)
        if column is not None:
            self._sheet.used.add(column)
            self.taken[role] = self._sheet.header[column]
        return column

    def _column_headed(self, heading: str) -> int:
        column = self._sheet.find(heading)
        if column is None:
            raise LoadError(
                f"It has no column '{heading}', which --column names.{suggest(heading, self._sheet.header)}"
            )
        return column
