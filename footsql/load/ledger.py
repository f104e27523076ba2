"""Merges a load's rows into a table, in a way that lets any one load be taken back.

A row that several loads hold keeps each one's claim in `footsql_meta.<table>_claims`. The row that users see is those
claims merged: for each column, the highest-ranking claim that has a value. Taking a load back removes its claims and
merges the rest again.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from footsql.engine import Engine


@contextmanager
def scratch(engine: Engine, name: str, query: str) -> Iterator[None]:
    """Hold a temporary table for a block. On a failure, the transaction's rollback drops it."""
    engine.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS {query}")
    yield
    engine.execute(f"DROP TABLE temp.{name}")


def hashed(text: str, bits: int) -> str:
    """Return SQL for an id that is the same in every database and every version of DuckDB."""
    return f"(md5_number_lower({text}) >> {64 - bits})::BIGINT"


@dataclass(frozen=True)
class Ledger:
    table: str
    id: str
    # SQL for how much a claim counts: in general, and for single columns.
    rank: str = "load_id"
    column_ranks: Mapping[str, str] = field(default_factory=dict)
    # Columns that no file claims, with SQL for their first value.
    derived: Mapping[str, str] = field(default_factory=dict)

    @property
    def claims(self) -> str:
        return f"footsql_meta.{self.table}_claims"

    def merge(self, engine: Engine, incoming: str, repeats: Collection[int]) -> dict[int, tuple[int, int, int]]:
        """Store rows that have an id and a load_id, and return what each load added, changed and left unchanged.

        A load among `repeats` is neither stored nor returned if it would change nothing.
        """
        self._forget_deleted(engine)
        names, key = self._claimed(engine), self.id
        columns = ", ".join([key, *names])

        def new_claims(rows: str) -> str:
            return f"""
                SELECT {columns}, coalesce(load_id, 0) AS load_id
                FROM {self.table} SEMI JOIN {rows} USING ({key}) ANTI JOIN {self.claims} USING ({key})
                UNION ALL
                SELECT {columns}, load_id FROM {rows} SEMI JOIN {self.table} USING ({key})
            """

        old_claims = f"SELECT {columns}, load_id FROM {self.claims} SEMI JOIN {incoming} USING ({key})"
        with scratch(engine, "footsql_merged", self._merged(names, f"{new_claims(incoming)} UNION ALL {old_claims}")):
            counts = self._count(engine, incoming, names)
            if idle := [load for load in repeats if counts[load][:2] == (0, 0)]:
                incoming = f"(FROM {incoming} WHERE load_id NOT IN {idle})"
            if any(changed or unchanged for _, changed, unchanged in counts.values()):
                engine.execute(f"INSERT INTO {self.claims} BY NAME {new_claims(incoming)}")
                self._replace(engine, f"FROM footsql_merged SEMI JOIN {incoming} USING ({key})")
                incoming = f"(FROM {incoming} WHERE {key} NOT IN (SELECT {key} FROM footsql_merged))"
            self._insert(engine, f"SELECT {columns}, load_id FROM {incoming}")
        return {load: counts[load] for load in counts if load not in idle}

    def take_back(self, engine: Engine, load_id: int) -> None:
        self._forget_deleted(engine)
        touched = f"{self.id} IN (SELECT {self.id} FROM {self.claims} WHERE load_id = {load_id})"
        others = f"FROM {self.claims} WHERE {touched} AND load_id <> {load_id}"
        with scratch(engine, "footsql_merged", self._merged(self._claimed(engine), others)):
            engine.execute(f"DELETE FROM {self.table} WHERE load_id = {load_id}")
            self._replace(engine, "FROM footsql_merged")
        engine.execute(f"DELETE FROM {self.claims} WHERE load_id = {load_id}")
        alone = f"SELECT {self.id} FROM {self.claims} GROUP BY ALL HAVING count(*) = 1"
        engine.execute(f"DELETE FROM {self.claims} WHERE {self.id} IN ({alone})")

    def _claimed(self, engine: Engine) -> list[str]:
        names = [row[0] for row in engine.execute(f"DESCRIBE {self.claims}")]
        return [name for name in names if name not in (self.id, "load_id", *self.derived)]

    def _merged(self, names: list[str], claims: str) -> str:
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

    def _count(self, engine: Engine, incoming: str, names: list[str]) -> dict[int, tuple[int, int, int]]:
        differs = " OR ".join(f"old.{name} IS DISTINCT FROM new.{name}" for name in names if name != "extra")
        rows = engine.execute(f"""
            WITH compared AS (
                SELECT {self.id}, {differs} OR CASE WHEN old.extra::VARCHAR = new.extra::VARCHAR THEN false
                                  ELSE NOT json_contains(coalesce(old.extra, '{{}}'), new.extra) END AS differs
                FROM footsql_merged new JOIN {self.table} old USING ({self.id})
            )
            SELECT load_id, count(*) - count(differs), count(*) FILTER (differs), count(*) FILTER (NOT differs)
            FROM {incoming} LEFT JOIN compared USING ({self.id}) GROUP BY load_id
        """)
        return {load_id: (added, changed, unchanged) for load_id, added, changed, unchanged in rows}

    def _replace(self, engine: Engine, rows: str) -> None:
        engine.execute(f"DELETE FROM {self.table} WHERE {self.id} IN (SELECT {self.id} FROM ({rows}))")
        self._insert(engine, rows)

    def _insert(self, engine: Engine, rows: str) -> None:
        derived = "".join(f", {value} AS {name}" for name, value in self.derived.items())
        engine.execute(f"INSERT INTO {self.table} BY NAME SELECT *{derived} FROM ({rows})")

    def _forget_deleted(self, engine: Engine) -> None:
        """A row that the user deleted must not come back with an unload."""
        engine.execute(f"DELETE FROM {self.claims} WHERE {self.id} NOT IN (SELECT {self.id} FROM {self.table})")
