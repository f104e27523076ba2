"""A shot file, with its provider known and its columns matched to our fields."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from footsql.errors import LoadError, suggest
from footsql.load.providers import PROVIDERS, Provider
from footsql.load.reading.columns import Objects
from footsql.load.reading.grid import Grid
from footsql.load.reading.numbers import is_whole
from footsql.load.reading.sheet import Sheet, find_header, key
from footsql.load.shots.vocabulary import CODED_FIELDS, CODES, COLUMNS

# Where these are present, our columns say less than the file does, so they also stay in `extra`.
_ALSO_EXTRA = {"outcome", "event", "qualifiers", "play_pattern", "last_action", "team_id", "home_team_id"}


class ShotSheet(Sheet):
    """`sheet[field]` is the column that holds one of the fields in `vocabulary.COLUMNS`."""

    def __init__(self, grid: Grid, provider: Provider | None, renamed: Mapping[str, str]) -> None:
        super().__init__(grid, _header(grid, renamed))
        self.provider = self._recognise(provider)
        self.columns: dict[str, int | None] = {}
        for field in COLUMNS:
            column = self._named(renamed[field]) if field in renamed else self._locate(field)
            self.columns[field] = column
            if column is not None and field not in _ALSO_EXTRA:
                self.used.add(column)
        if not self.has("x", "y") and not self.has("location"):
            raise LoadError("It lacks one of the position's two columns. Give --column x=THEIRS --column y=THEIRS.")

    def __getitem__(self, field: str) -> int | None:
        return self.columns[field]

    def has(self, *fields: str) -> bool:
        return all(self[field] is not None for field in fields)

    def ids(self, field: str) -> Objects:
        """Read ids or names. pandas writes an id as 158133.0, and a spreadsheet as 158,133 or 1.58133E+05."""
        ids: Objects = self.texts(self[field]).to_numpy(zero_copy_only=False)
        numbers = self.peek_numbers(self[field])
        is_exact = is_whole(numbers) & (np.abs(numbers) < 1e15)  # beyond that, a float loses digits
        digits = pa.array(numbers[is_exact].astype(np.int64)).cast(pa.string())
        ids[is_exact] = digits.to_numpy(zero_copy_only=False)
        return ids

    def words(self, field: str) -> Objects:
        """Return a column of labels as keys, with the provider's numbers spelled out."""
        codes = self._codes(field)

        def word(text: str) -> str:
            # WhoScored and StatsBomb nest labels: {'value': 16, 'displayName': 'Goal'}.
            nested = re.search(r"""name['"]: *['"]([^'"]*)""", text, re.IGNORECASE)
            label = nested[1] if nested else re.sub(r"[.,]0+$", "", text)
            return codes.get(key(label), key(label))

        return self.parse(self[field], word)

    def qualifiers(self) -> Objects:
        """Return the set of words in each row's list of tags or qualifiers."""
        codes = self._codes("qualifiers")

        def words(text: str) -> frozenset[str]:
            without_false = re.sub(r"""['"]\w+['"]: *[Ff]alse""", "", text)
            spelled = [key(word) for word in re.findall(r"[A-Za-z_]+", without_false)]
            numbers = re.findall(self.provider.qualifier_code, text)
            coded = [codes[number] for number in numbers if number in codes]
            return frozenset(spelled + coded)

        return self.parse(self["qualifiers"], words)

    def _recognise(self, named: Provider | None) -> Provider:
        candidates = [provider for provider in PROVIDERS.values() if provider.is_proven_by(self.positions)]
        proven = candidates[0] if len(candidates) == 1 else None
        if named and proven and not named.has_pitch_of(proven):
            self.notes.append(f"Its columns look like {proven.name}'s, but {named.name}'s pitch was used, as asked.")
        provider = named or proven
        if provider is None:
            raise LoadError(
                "Its columns do not prove whose data it is, and providers measure the pitch differently. "
                f"Give --provider, one of {', '.join(PROVIDERS)}."
            )
        return provider

    def _named(self, heading: str) -> int:
        """Return the column that --column names."""
        if heading in self.header:
            return self.header.index(heading)
        column = self.find(heading)
        if column is None:
            raise LoadError(f"It has no column '{heading}', which --column names.{suggest(heading, self.header)}")
        return column

    def _locate(self, field: str) -> int | None:
        """Return the first of a field's usual columns that holds anything, or else the first that is there."""
        headings = COLUMNS[field].split()
        headings += [heading for heading in self._own_codes() if CODED_FIELDS.get(heading) == field]
        # R and pandas call an unnamed index X, so a capital and a small x can both be there: the later is meant.
        last_first = list(reversed(range(self.width)))
        candidates = []
        for heading in headings:
            candidates += [column for column in last_first if key(self.header[column]) == key(heading)]
        for column in candidates:
            if self.filled(column).any():
                return column
        return candidates[0] if candidates else None

    def _own_codes(self) -> dict[str, dict[int, str]]:
        return CODES.get(self.provider.name, {})

    def _codes(self, field: str) -> dict[str, str]:
        """Return the word for each number that the provider uses in a field."""
        words: dict[str, str] = {}
        for heading, codes in self._own_codes().items():
            if CODED_FIELDS.get(heading, "qualifiers") == field:
                words |= {str(number): key(word) for number, word in codes.items()}
        return words


def _header(grid: Grid, renamed: Mapping[str, str]) -> int:
    headings = COLUMNS["x"].split() + COLUMNS["location"].split() + list(renamed.values())
    wanted = {key(heading) for heading in headings}

    def is_header(keys: set[str]) -> bool:
        return len(keys) > 2 and not keys.isdisjoint(wanted)

    expected = "the shot's position. Name your columns with --column x=THEIRS --column y=THEIRS."
    return find_header(grid, is_header, expected)
