"""Keeps every load's rows of players as claims, and shows in `player_seasons` those that still count."""

import json
from collections import defaultdict
from dataclasses import dataclass

import pyarrow as pa

from footsql.engine import Engine
from footsql.errors import counted
from footsql.load.ledger.claims import Ledger, Merged
from footsql.load.players.joining import Joined, join
from footsql.load.players.snapshots import Snapshot
from footsql.load.queries import count_rows, scratch

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@dataclass(frozen=True)
class SnapshotLedger(Ledger):
    """A replaced snapshot's claims stay, even for rows that are no longer shown, so that `unload` brings it back."""

    def merge(self, engine: Engine, incoming: str) -> dict[int, Merged]:
        """Store the rows of one load."""
        key = self.id
        names = self.claimed(engine)
        ((load_id, size),) = engine.execute(f"SELECT load_id, count(*) FROM {incoming} GROUP BY ALL")
        self._claim_lone_rows(engine)
        engine.execute(f"INSERT INTO {self.claims} BY NAME SELECT {key}, {', '.join(names)}, load_id FROM {incoming}")

        with scratch(engine, "footsql_affected", self._seasons_of(load_id)):
            rows, replaced = self._join_affected(engine)
            with scratch(engine, "footsql_merged", rows):
                new_rows = f"footsql_merged SEMI JOIN {incoming} USING ({key}) ANTI JOIN {self.table} USING ({key})"
                added = count_rows(engine, new_rows)
                changed = self._count_changed(engine, incoming, names).get(load_id, 0)
                kept = self._show_merged(engine, names)

        notes = _snapshot_notes(load_id, replaced)
        if kept:
            notes.append(f"Kept from the earlier snapshot: {counted(kept, 'row')} that you had edited.")
        return {load_id: Merged(added, changed, size - added - changed, notes)}

    def take_back(self, engine: Engine, load_id: int) -> int:
        self._claim_lone_rows(engine)
        with scratch(engine, "footsql_affected", self._seasons_of(load_id)):
            engine.execute(f"DELETE FROM {self.claims} WHERE load_id = {load_id}")
            rows, _ = self._join_affected(engine)
            with scratch(engine, "footsql_merged", rows):
                return self._show_merged(engine, self.claimed(engine))

    def _claim_lone_rows(self, engine: Engine) -> None:
        """Format 3 kept claims only for the rows that several loads hold."""
        self._claim_as_loaded(engine, f"(FROM {self.table} ANTI JOIN {self.claims} USING ({self.id}))")

    def _seasons_of(self, load_id: int) -> str:
        """Return a query for the id, league and season of every row in the seasons that a load has rows of."""
        return f"""
            SELECT * FROM (
                SELECT {self.id}, arg_max(league, load_id) AS its_league, arg_max(season, load_id) AS its_season,
                       bool_or(load_id = {load_id}) AS is_held
                FROM {self.claims} GROUP BY {self.id}
            )
            QUALIFY bool_or(is_held) OVER (PARTITION BY its_league, its_season)
        """

    def _join_affected(self, engine: Engine) -> tuple[str, list[tuple[int, int]]]:
        """Return a query for the rows that the claims give, and which loads replace which."""
        self.notice_extra(engine, "footsql_affected")
        columns = ", ".join(name for name in self.claimed(engine) if name != "extra")
        claims = engine.connection.sql(f"""
            SELECT {self.id}, load_id, {columns}, extra::VARCHAR AS extra, its_league, its_season
            FROM {self.claims} claims JOIN footsql_affected USING ({self.id}) ORDER BY load_id, claims.rowid
        """).to_arrow_table()

        joined = Joined()
        for snapshots in self._snapshots_by_season(claims):
            season = join(snapshots)
            joined.rows |= season.rows
            joined.replaced += season.replaced
        rows = [row | {"extra": _to_json(row["extra"])} for row in joined.rows.values()]
        table = engine.register(pa.Table.from_pylist(rows, claims.schema))
        query = f"SELECT {self.id}, nullif(load_id, 0) AS load_id, {columns}, extra::JSON AS extra FROM {table}"
        return query, joined.replaced

    def _snapshots_by_season(self, claims: pa.Table) -> list[list[Snapshot]]:
        seasons: dict[tuple[str, str], dict[int, Snapshot]] = defaultdict(dict)
        for row in claims.to_pylist():
            snapshots = seasons[row.pop("its_league"), row.pop("its_season")]
            extra = json.loads(row["extra"] or "{}")
            row["extra"] = extra if isinstance(extra, dict) else {}  # a user may have set it to anything
            snapshot = snapshots.setdefault(row["load_id"], Snapshot(row["load_id"]))
            snapshot.rows[row[self.id]] = row
        return [list(snapshots.values()) for snapshots in seasons.values()]

    def _show_merged(self, engine: Engine, names: list[str]) -> int:
        """Make the affected rows those of `footsql_merged`. Others stay only if edited, and are counted."""
        key = self.id
        self._write_merged(engine, names)
        with scratch(engine, "footsql_new", f"FROM footsql_merged ANTI JOIN {self.table} USING ({key})"):
            self.insert(engine, self._with_derived("footsql_new"))

        gone = f"SELECT {key} FROM footsql_affected EXCEPT SELECT {key} FROM footsql_merged"
        removed = f"{key} IN ({gone} EXCEPT {self.edited(engine)})"
        engine.execute(f"DELETE FROM {self.loaded} WHERE {removed}")
        engine.execute(f"DELETE FROM {self.table} WHERE {removed}")
        ((kept,),) = engine.execute(
            f"UPDATE {self.loaded} SET load_id = NULL WHERE load_id IS NOT NULL AND {key} IN ({gone})"
        )
        return int(kept)


def _snapshot_notes(load_id: int, replaced: list[tuple[int, int]]) -> list[str]:
    earlier_loads = sorted({earlier for earlier, later in replaced if later == load_id})
    later_loads = sorted({later for earlier, later in replaced if earlier == load_id})
    notes = []
    if earlier_loads:
        notes.append(
            f"It replaces load {earlier_loads[-1]}, an earlier snapshot of this table. To undo that, unload it."
        )
    if later_loads:
        notes.append(
            f"Load {later_loads[-1]} is a later snapshot of this table, as its players have played more, so it stays. "
            "To use this one, unload that."
        )
    return notes
