"""A shot file, with its provider known and its columns matched to our fields."""

import html
import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from footsql.errors import LoadError
from footsql.load.providers import CLUB, PROVIDERS, Provider
from footsql.load.reading import synonyms
from footsql.load.reading.columns import Objects, translated
from footsql.load.reading.grid import Grid
from footsql.load.reading.numbers import is_whole
from footsql.load.reading.roles import Roles
from footsql.load.reading.sheet import Sheet, find_header, key
from footsql.load.shots.pitch import Pitch
from footsql.load.shots.vocabulary import CODED_FIELDS, CODES

# Where these are present, our columns say less than the file does, so they also stay in `extra`.
_ALSO_EXTRA = {"outcome", "event", "qualifiers", "play_pattern", "last_action", "team_id", "home_team_id"}
_ALSO_EXTRA |= {"attack_types", "goal_type"}


class ShotSheet(Sheet):
    """`sheet[field]` is the column that holds one of the fields in `synonyms.SHOTS`."""

    def __init__(self, grid: Grid, provider: Provider | None, pitch: Pitch | None, named: Mapping[str, str]) -> None:
        super().__init__(grid, header_row(grid, named))
        self.pitch = pitch
        self.provider = self._recognise(provider)
        roles = Roles(self, {field: self._headings(field) for field in synonyms.SHOTS}, named)
        self.columns = {field: roles.take(field) for field in synonyms.SHOTS}
        self.taken = roles.taken
        self.used = {
            column for field, column in self.columns.items() if column is not None and field not in _ALSO_EXTRA
        }
        if self["shot_type"] == self["outcome"]:  # as in Sofascore's files
            self.columns["shot_type"] = None
            self.taken.pop("shot_type", None)
        self._take_second_id()
        if not self.has("x", "y") and not self.has("location"):
            raise LoadError("It lacks one of the position's two columns. Give --column x=THEIRS --column y=THEIRS.")

    def __getitem__(self, field: str) -> int | None:
        return self.columns[field]

    def has(self, *fields: str) -> bool:
        return all(self[field] is not None for field in fields)

    def find(self, *names: str) -> int | None:
        """R and pandas call an unnamed index X, so two columns can pass for x: the later is meant."""
        column = super().find(*names)
        if column is None or key(self.header[column]) not in ("x", "y"):
            return column
        alike = [other for other, name in enumerate(self.header) if key(name) == key(self.header[column])]
        exact = [other for other in alike if self.header[other] in names and other > 0]
        return (exact or alike)[-1]

    def names(self, field: str) -> Objects:
        """Read the names of players or teams. Scraped ones keep the web page's escapes, as in N&#039;Golo."""
        names = self.ids(field)
        plain = {name: html.unescape(name) for name in set(names) if name}
        return translated(names, plain)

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
        codes = self.codes_of(field)

        def word(text: str) -> str:
            # WhoScored and StatsBomb nest labels: {'value': 16, 'displayName': 'Goal'}.
            nested = re.search(r"""name['"]: *['"]([^'"]*)""", text, re.IGNORECASE)
            label = nested[1] if nested else re.sub(r"[.,]0+$", "", text)
            return codes.get(key(label), key(label))

        return self.parse(self[field], word)

    def _recognise(self, named: Provider | None) -> Provider:
        candidates = [provider for provider in PROVIDERS.values() if provider.is_proven_by(self.positions)]
        proven = candidates[0] if len(candidates) == 1 else None
        if self.pitch:
            return named or proven or CLUB
        if named and proven and not named.has_pitch_of(proven):
            self.notes.append(f"Its columns look like {proven.name}'s, but {named.name}'s pitch was used, as asked.")
        provider = named or proven
        if provider is None:
            raise LoadError(
                "Its columns do not prove whose data it is, and providers measure the pitch differently. "
                f"Give --provider, one of {', '.join(PROVIDERS)}, or for your own coordinates --pitch 105x68."
            )
        return provider

    def _headings(self, field: str) -> str:
        """Return a field's usual headings in this provider's files. A column that holds something comes first."""
        own = synonyms.SHOTS_BY_PROVIDER.get(self.provider.name, {}).get(field, "")
        coded = [heading for heading in self._own_codes() if CODED_FIELDS.get(heading) == field]
        headings = synonyms.SHOTS[field].split() + own.split() + coded
        headings.sort(key=lambda heading: not self.filled(self.find(heading)).any())
        return " ".join(headings)

    def _take_second_id(self) -> None:
        """LanusStats lays each player's record beside the shot's, so a second `id` is the player's."""
        ids = [column for column, name in enumerate(self.header) if re.fullmatch(r"id(\.1)?", name)]
        if len(ids) == 2 and self.taken.get("player") == "name" and not self.has("player_id"):
            self.columns["player_id"] = ids[1]
            self.taken["player_id"] = self.header[ids[1]]
            self.used.add(ids[1])

    def _own_codes(self) -> dict[str, dict[int, str]]:
        return CODES.get(self.provider.name, {})

    def codes_of(self, field: str) -> dict[str, str]:
        """Return the word for each number that the provider uses in a field."""
        words: dict[str, str] = {}
        for heading, codes in self._own_codes().items():
            if CODED_FIELDS.get(heading, "qualifiers") == field:
                words |= {str(number): key(word) for number, word in codes.items()}
        return words


def header_row(grid: Grid, named: Mapping[str, str]) -> int:
    headings = [*synonyms.SHOTS["x"].split(), *synonyms.SHOTS["location"].split(), *named.values()]
    wanted = {key(heading) for heading in headings}

    def is_header(keys: set[str]) -> bool:
        return len(keys) > 2 and not keys.isdisjoint(wanted)

    expected = "the shot's position. Name your columns with --column x=THEIRS --column y=THEIRS."
    return find_header(grid, is_header, expected)
