"""Tables of aliases, which hold both the user's rows and those that linking has learned."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

from footsql.engine import Engine
from footsql.load.reading.sheet import key


@dataclass(frozen=True)
class AliasTable:
    table: str
    learned: str  # has a copy of each learned row, so one that the user changes becomes the user's
    columns: tuple[str, ...]

    def users_rows(self, engine: Engine) -> list[tuple[Any, ...]]:
        return engine.execute(f"SELECT {self._listed} FROM {self.table} EXCEPT FROM {self.learned} ORDER BY ALL")

    def forget_learned(self, engine: Engine) -> None:
        is_same = " AND ".join(f"a.{name} IS NOT DISTINCT FROM b.{name}" for name in self.columns)
        engine.execute(f"DELETE FROM {self.table} a USING {self.learned} b WHERE {is_same}; DELETE FROM {self.learned}")

    def save_learned(self, engine: Engine, rows: Iterable[tuple[Any, ...]]) -> None:
        records = [dict(zip(self.columns, row)) for row in sorted(rows, key=str)]
        if not records:
            return
        learned = engine.register(pa.Table.from_pylist(records))
        for table in (self.table, self.learned):
            engine.execute(f"INSERT INTO {table} ({self._listed}) FROM {learned}")

    @property
    def _listed(self) -> str:
        return ", ".join(self.columns)


class Alias(NamedTuple):
    """A row of `team_aliases`."""

    alias: str
    team: str
    league: str | None


TEAM_ALIASES = AliasTable("main.team_aliases", "footsql_meta.learned_aliases", Alias._fields)
PLAYER_ALIASES = AliasTable(
    "main.player_aliases",
    "footsql_meta.learned_player_aliases",
    ("alias", "player", "team", "season", "provider", "is_same"),
)


def users_team_aliases(engine: Engine) -> list[Alias]:
    return [Alias(*row) for row in TEAM_ALIASES.users_rows(engine)]


def aliases_in(aliases: Iterable[Alias], league: str | None) -> dict[str, str]:
    """Return the team for each alias's `key`. An alias for the league overrules one for all."""
    general_first = sorted(aliases, key=lambda row: (row.league or "", row.alias, row.team))
    return {key(row.alias): row.team for row in general_first if may_be_in(row.league, league)}


def may_be_in(league: str | None, wanted: str | None) -> bool:
    """None, on either side, stands for any league."""
    return league is None or wanted is None or league == wanted
