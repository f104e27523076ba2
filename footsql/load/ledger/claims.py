"""Merges a load's rows into a table, in a way that lets any one load be taken back.

A row that several loads hold keeps each one's claim in `footsql_meta.<table>_claims`. The row that users see is those
claims merged: for each column, the highest-ranking claim that has a value. Taking a load back removes its claims and
merges the rest again. A cell that the user has corrected is never written.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from footsql.engine import Engine
from footsql.load.ledger.corrections import Correctable, is_corrected
from footsql.load.queries import scratch


@dataclass(frozen=True)
class Merged:
    """What became of one load's rows."""

    added: int
    changed: int
    unchanged: int
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Ledger(Correctable):
    """A table that several loads can hold the same row of."""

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

    def merge(self, engine: Engine, incoming: str) -> dict[int, Merged]:
        """Store rows that have an id and a load_id, and return what each load added, changed and left unchanged."""
        key = self.id
        names = self.claimed(engine)
        counts = engine.execute(f"""
            SELECT new.load_id, count(*) - count(old.{key}), count(old.{key})
            FROM {incoming} new LEFT JOIN {self.table} old USING ({key}) GROUP BY ALL
        """)
        changed: Counter[int] = Counter()
        new_rows = incoming
        has_known_rows = any(known for _, _, known in counts)
        if has_known_rows:
            changed.update(self._merge_known(engine, incoming, names))
            new_rows = f"(FROM {incoming} WHERE {key} NOT IN (SELECT {key} FROM {self.claims}))"

        columns = ", ".join([key, *names, "load_id"])
        self.insert(engine, self._with_derived(f"(SELECT {columns} FROM {new_rows})"))
        if has_known_rows:
            self._drop_lone_claims(engine)

        outcomes = {}
        for load_id, added, known in counts:
            outcomes[load_id] = Merged(added, changed[load_id], known - changed[load_id])
        return outcomes

    def take_back(self, engine: Engine, load_id: int) -> int:
        """Remove a load. Rows that it alone held stay if the user has edited them, and their number is returned."""
        key = self.id
        self.notice_extra(engine, f"(FROM {self.holdings()} WHERE load_id = {load_id})")

        # The rows that it shares become what the other loads say.
        is_shared = f"{key} IN (SELECT {key} FROM {self.claims} WHERE load_id = {load_id})"
        others = f"FROM {self.claims} WHERE {is_shared} AND load_id <> {load_id}"
        with scratch(engine, "footsql_merged", self.merged(engine, others)):
            self._write_merged(engine, self.claimed(engine))
        engine.execute(f"DELETE FROM {self.claims} WHERE load_id = {load_id}")
        self._drop_lone_claims(engine)

        alone = f"SELECT {key} FROM {self.loaded} WHERE load_id = {load_id}"
        engine.execute(f"DELETE FROM {self.table} WHERE {key} IN ({alone} EXCEPT {self.edited(engine)})")
        self.forget_deleted(engine)
        ((kept,),) = engine.execute(f"UPDATE {self.loaded} SET load_id = NULL WHERE load_id = {load_id}")
        return int(kept)

    def forget_deleted(self, engine: Engine) -> None:
        """A row that the user deleted must not come back with an unload."""
        deleted = f"SELECT {self.id} FROM {self.loaded} ANTI JOIN {self.table} USING ({self.id})"
        if engine.execute(f"{deleted} LIMIT 1"):
            engine.execute(f"DELETE FROM {self.claims} WHERE {self.id} IN ({deleted})")
            super().forget_deleted(engine)

    def claimed(self, engine: Engine) -> list[str]:
        """Return the columns that files give values for."""
        return [name for name in self.columns(engine) if name not in self.derived]

    def merged(self, engine: Engine, claims: str) -> str:
        """Return a query that makes one row of each row's claims. `extra` is merged key by key."""
        values = []
        for name in self.claimed(engine):
            if name != "extra":
                rank = self.column_ranks.get(name, self.rank)
                values.append(f"arg_max({name}, {rank}) AS {name}")  # arg_max passes over NULL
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

    def _merge_known(self, engine: Engine, incoming: str, names: list[str]) -> dict[int, int]:
        """Merge the rows that the table already has, and return how many of them each load changed."""
        self._claim(engine, incoming, names)
        claims = f"FROM {self.claims} SEMI JOIN {incoming} USING ({self.id})"
        with scratch(engine, "footsql_merged", self.merged(engine, claims)):
            changed = self._count_changed(engine, incoming, names)
            self._write_merged(engine, names)
        return changed

    def _claim(self, engine: Engine, incoming: str, names: list[str]) -> None:
        """Record both sides' claims on the rows that are already there. A row that the user typed counts as load 0."""
        key = self.id
        self.notice_extra(engine, incoming)
        known = f"FROM {self.table} SEMI JOIN {incoming} USING ({key})"
        columns = ", ".join(self.columns(engine))
        typed = f"(SELECT {key}, {columns}, 0 AS load_id {known} ANTI JOIN {self.loaded} USING ({key}))"
        self.remember(engine, typed)

        self._claim_as_loaded(engine, f"({known} ANTI JOIN {self.claims} USING ({key}))")
        engine.execute(f"""
            INSERT INTO {self.claims} BY NAME
            SELECT {key}, {", ".join(names)}, load_id FROM {incoming} SEMI JOIN {self.table} USING ({key})
        """)

    def _claim_as_loaded(self, engine: Engine, rows: str) -> None:
        """Write out the claims on rows of the table that one load holds."""
        # The loaded table keeps only a hash of `extra`.
        values = ["shown.extra" if name == "extra" else f"loaded.{name}" for name in self.claimed(engine)]
        engine.execute(f"""
            INSERT INTO {self.claims} BY NAME
            SELECT {self.id}, {", ".join(values)}, loaded.load_id
            FROM {rows} shown JOIN {self.loaded} loaded USING ({self.id})
            WHERE loaded.load_id IS NOT NULL
        """)

    def _count_changed(self, engine: Engine, incoming: str, names: list[str]) -> dict[int, int]:
        differs = {name: f"old.{name} IS DISTINCT FROM new.{name}" for name in names}
        differs["extra"] = """CASE WHEN old.extra::VARCHAR = new.extra::VARCHAR THEN false
                              ELSE NOT json_contains(coalesce(old.extra, '{}'), new.extra) END"""
        changes = [f"({test} AND NOT {is_corrected(name)})" for name, test in differs.items()]
        rows = engine.execute(f"""
            SELECT file.load_id, count(*)
            FROM footsql_merged new JOIN {self.table} old USING ({self.id}) JOIN {incoming} file USING ({self.id})
            LEFT JOIN {self.corrected} USING ({self.id})
            WHERE {" OR ".join(changes)}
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
