"""A shot file, with its provider known and its columns matched to our fields."""

import re
from collections.abc import Mapping

import numpy as np

from footsql.errors import LoadError, suggest
from footsql.load.reading.grid import Grid
from footsql.load.reading.sheet import Sheet, find_header, key
from footsql.load.shots.providers import PROVIDERS, Provider
from footsql.load.shots.vocabulary import CODED_FIELDS, CODES, COLUMNS

# Where these are present, our columns say less than the file does, so they also stay in `extra`.
_ALSO_EXTRA = {"outcome", "event", "qualifiers", "play_pattern", "last_action", "team_id", "home_team_id"}


class ShotSheet(Sheet):
    def __init__(self, grid: Grid, provider: Provider | None, renamed: Mapping[str, str]) -> None:
        places = {key(name) for name in [*COLUMNS["x"].split(), *COLUMNS["location"].split(), *renamed.values()]}
        expected = "the shot's position. Name your columns with --column x=THEIRS --column y=THEIRS."
        super().__init__(grid, find_header(grid, lambda keys: len(keys) > 2 and bool(keys & places), expected))
        self.provider = self._recognise(provider)
        self.columns = {field: self._locate(field, renamed.get(field)) for field in COLUMNS}
        if None in (self.columns["x"], self.columns["y"]) and self.columns["location"] is None:
            raise LoadError("It lacks one of the position's two columns. Give --column x=THEIRS --column y=THEIRS.")
        self.used = {
            column for field, column in self.columns.items() if column is not None and field not in _ALSO_EXTRA
        }

    def __getitem__(self, field: str) -> int | None:
        return self.columns[field]

    def _recognise(self, named: Provider | None) -> Provider:
        proven = [
            provider
            for provider in PROVIDERS.values()
            if any(all(key(name) in self.positions for name in proof.split()) for proof in provider.proofs)
        ]
        if named and len(proven) == 1 and (proven[0].along, proven[0].across) != (named.along, named.across):
            self.notes.append(f"Its columns look like {proven[0].name}'s, but {named.name}'s pitch was used, as asked.")
        if named or len(proven) == 1:
            return named or proven[0]
        raise LoadError(
            "Its columns do not prove whose data it is, and providers measure the pitch differently. "
            f"Give --provider, one of {', '.join(PROVIDERS)}."
        )

    def _locate(self, field: str, theirs: str | None) -> int | None:
        if theirs is not None:
            column = self.header.index(theirs) if theirs in self.header else self.find(theirs)
            if column is None:
                raise LoadError(f"It has no column '{theirs}', which --column names.{suggest(theirs, self.header)}")
            return column
        coded = [name for whose, name in CODES if whose == self.provider.name and CODED_FIELDS.get(name) == field]
        # R and pandas call an unnamed index X, so a capital and a small x can both be there: the later is meant.
        candidates = [
            column
            for name in [*COLUMNS[field].split(), *coded]
            for column in reversed(range(self.width))
            if key(self.header[column]) == key(name)
        ]
        return next(
            (column for column in candidates if self.filled(column).any()), candidates[0] if candidates else None
        )

    def words(self, field: str) -> np.ndarray:
        """Return a column of labels as keys, with the provider's numbers spelled out."""
        codes = self._codes(field)

        def word(text: str) -> str:
            # WhoScored and StatsBomb nest labels: {'value': 16, 'displayName': 'Goal'}.
            nested = re.search(r"""name['"]: *['"]([^'"]*)""", text, re.IGNORECASE)
            label = key(nested[1] if nested else re.sub(r"[.,]0+$", "", text))
            return codes.get(label, label)

        return self.parse(self[field], word)

    def qualifiers(self) -> np.ndarray:
        """Return the set of words in each row's list of tags or qualifiers."""
        codes = self._codes("qualifiers")

        def words(text: str) -> frozenset[str]:
            found = re.findall(r"[A-Za-z_]+", re.sub(r"""['"]\w+['"]: *[Ff]alse""", "", text))
            if self.provider.name == "opta":  # its lists also hold values, which are no codes
                numbers = re.findall(r"""(?i)qualifier_?id['"]: *['"]?(\d+)""", text)
            else:
                numbers = re.findall(r"\d+", text)
            return frozenset([*map(key, found), *(codes[number] for number in numbers if number in codes)])

        return self.parse(self["qualifiers"], words)

    def _codes(self, field: str) -> dict[str, str]:
        return {
            str(number): key(word)
            for (whose, heading), codes in CODES.items()
            if whose == self.provider.name and CODED_FIELDS.get(heading, "qualifiers") == field
            for number, word in codes.items()
        }
