"""Merges a load's rows into a table, in a way that lets any one load be taken back.

A row that several loads hold keeps each one's claim in `footsql_meta.<table>_claims`. The row that users see is those
claims merged: for each column, the highest-ranking claim that has a value. Taking a load back removes its claims and
merges the rest again. A cell that the user has corrected is never written.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from footsql.engine import Engine
from footsql.load.ledger.corrections import Correctable, is_corrected
from footsql.load.scratch import scratch


@dataclass(frozen=True)
class Ledger(Correctable):
    # SQL for how much a claim counts: in general, and for single columns.
    rank: str = "load_id"
    column_ranks: Mapping[str, str] = field(default_factory=dict)
    # Columns that no file claims, with SQL for their first value.
    derived: Mapping[str, str] = field(default_factory=dict)

    @property
    def claims(self) -> str:
        return f"footsql_meta.{self.table}_claims"

    def holdings(self, *names: str) -> str:
        """Return a subquery with a row for each load and each row that it holds."""
        columns = ", ".join([self.id, "load_id", *names])
        return f"""(
            SELECT {columns} FROM {self.claims}
            UNION ALL SELECT {columns} FROM {self.loaded} ANTI JOIN {self.claims} USING ({self.id})
        )"""

    def merge(self, engine: Engine, incoming: str) -> dict[int, tuple[int, int, int]]:
        """Store rows that have an id and a load_id, and return what each load added, changed and left unchanged."""
        names, key = self.claimed(engine), self.id
        columns = ", ".join([key, *names, "load_id"])
        counts = engine.execute(f"""
            SELECT new.load_id, count(*) - count(old.{key}), count(old.{key})
            FROM {incoming} new LEFT JOIN {self.table} old USING ({key}) GROUP BY ALL
        """)
        changed = {}
        if any(known for _, _, known in counts):
            self._claim(engine, incoming, names)
            claims = f"FROM {self.claims} SEMI JOIN {incoming} USING ({key})"
            with scratch(engine, "footsql_merged", self.merged(engine, claims)):
                changed = self._count_changed(engine, incoming, names)
                self._write_merged(engine, names)
            incoming = f"(FROM {incoming} WHERE {key} NOT IN (SELECT {key} FROM {self.claims}))"

        self.insert(engine, self._with_derived(f"(SELECT {columns} FROM {incoming})"))
        self._drop_lone_claims(engine)
        return {load: (added, changed.get(load, 0), known - changed.get(load, 0)) for load, added, known in counts}

    def take_back(self, engine: Engine, load_id: int) -> int:
        """Remove a load. Rows that it alone held stay if the user has edited them, and their number is returned."""
        key = self.id
        self.notice_extra(engine, f"(FROM {self.holdings()} WHERE load_id = {load_id})")
        touched = f"{key} IN (SELECT {key} FROM {self.claims} WHERE load_id = {load_id})"
        others = f"FROM {self.claims} WHERE {touched} AND load_id <> {load_id}"
        with scratch(engine, "footsql_merged", self.merged(engine, others)):
            self._write_merged(engine, self.claimed(engine))
        engine.execute(f"DELETE FROM {self.claims} WHERE load_id = {load_id}")
        self._drop_lone_claims(engine)

        alone = f"SELECT {key} FROM {self.loaded} WHERE load_id = {load_id}"
        engine.execute(f"DELETE FROM {self.table} WHERE {key} IN ({alone} EXCEPT {self.edited(engine)})")
        self.forget_deleted(engine)
        return int(engine.execute(f"UPDATE {self.loaded} SET load_id = NULL WHERE load_id = {load_id}")[0][0])

    def forget_deleted(self, engine: Engine) -> None:
        """A row that the user deleted must not come back with an unload."""
        super().forget_deleted(engine)
        engine.execute(f"DELETE FROM {self.claims} WHERE {self.id} NOT IN (SELECT {self.id} FROM {self.table})")

    def claimed(self, engine: Engine) -> list[str]:
        return [name for name in self.columns(engine) if name not in self.derived]

    def merged(self, engine: Engine, claims: str) -> str:
        names = self.claimed(engine)
        values = [
            f"arg_max({name}, {self.column_ranks.get(name, self.rank)}) AS {name}" for name in names if name != "extra"
        ]
        return f"""
            SELECT * EXCLUDE (extras, are_same),
                   if(are_same, extras[1].extra, list_reduce(
                       list_transform(list_sort(extras), lambda claim: claim.extra), lambda a, b: json_merge_patch(a, b)
                   )) AS extra
            FROM (
                SELECT {self.id}, nullif(max(load_id), 0) AS load_id, {", ".join(values)},
                       list({{'rank': {self.rank}, 'extra': extra}}) FILTER (extra IS NOT NULL) AS extras,
                       min(hash(extra)) = max(hash(extra)) AS are_same
                FROM ({claims}) GROUP BY {self.id}
            )
        """

    def _claim(self, engine: Engine, incoming: str, names: list[str]) -> None:
        """Record both sides' claims on the rows that are already there. A row that the user typed counts as load 0."""
        key = self.id
        self.notice_extra(engine, incoming)
        unclaimed = f"(FROM {self.table} SEMI JOIN {incoming} USING ({key}) ANTI JOIN {self.claims} USING ({key}))"
        as_loaded = ", ".join(f"{'shown' if name == 'extra' else 'loaded'}.{name}" for name in names)
        typed = f"""(
            SELECT {key}, {", ".join(self.columns(engine))}, 0 AS load_id
            FROM {self.table} SEMI JOIN {incoming} USING ({key}) ANTI JOIN {self.loaded} USING ({key})
        )"""
        self.remember(engine, typed)
        engine.execute(f"""
            INSERT INTO {self.claims} BY NAME
            SELECT {key}, {as_loaded}, loaded.load_id FROM {unclaimed} shown JOIN {self.loaded} loaded USING ({key})
            WHERE loaded.load_id IS NOT NULL
            UNION ALL
            SELECT {key}, {", ".join(names)}, load_id FROM {incoming} SEMI JOIN {self.table} USING ({key})
        """)

    def _count_changed(self, engine: Engine, incoming: str, names: list[str]) -> dict[int, int]:
        differs = {name: f"old.{name} IS DISTINCT FROM new.{name}" for name in names}
        differs["extra"] = """CASE WHEN old.extra::VARCHAR = new.extra::VARCHAR THEN false
                              ELSE NOT json_contains(coalesce(old.extra, '{}'), new.extra) END"""
        rows = engine.execute(f"""
            SELECT file.load_id, count(*)
            FROM footsql_merged new JOIN {self.table} old USING ({self.id}) JOIN {incoming} file USING ({self.id})
            LEFT JOIN {self.corrected} USING ({self.id})
            WHERE {" OR ".join(f"({test} AND NOT {is_corrected(name)})" for name, test in differs.items())}
            GROUP BY ALL
        """)
        return dict(rows)

    def _write_merged(self, engine: Engine, names: list[str]) -> None:
        self.update(engine, self._with_derived("footsql_merged"), [*names, *self.derived])
        for table in (self.table, self.loaded):
            engine.execute(f"""
                UPDATE {table} old SET load_id = new.load_id FROM footsql_merged new WHERE old.{self.id} = new.{self.id}
            """)

    def _with_derived(self, rows: str) -> str:
        derived = "".join(f", {value} AS {name}" for name, value in self.derived.items())
        return f"(SELECT *{derived} FROM {rows})"

    def _drop_lone_claims(self, engine: Engine) -> None:
        """A row that one load holds needs no claim, as the loaded table says the same."""
        alone = f"SELECT {self.id} FROM {self.claims} GROUP BY ALL HAVING count(*) = 1"
        engine.execute(f"DELETE FROM {self.claims} WHERE load_id <> 0 AND {self.id} IN ({alone})")
