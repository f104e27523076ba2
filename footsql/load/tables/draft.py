"""Works out the rows of a table that `load table` makes, by applying its loads in order."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from footsql.engine import Engine
from footsql.errors import LoadError, counted, suggest
from footsql.load.queries import column_types, count_rows
from footsql.load.tables.rows import Rows, described, equal_in, fold, shared_rows
from footsql.sql.quoting import identifier

_OWNER = "footsql_load"  # a column for the load that last wrote a row
_CHOICES = (
    "Give --key a,b to add or update rows by those columns, --append to add them all, "
    "or --replace to make the table this file alone."
)


class Mismatch(LoadError):
    """A file does not fit the table. Nothing of it has been written."""


@dataclass
class Step:
    """One load, and how it meets those before it."""

    load_id: int
    method: str  # compare, key, append, replace, or inherited from format 3
    key: list[str]
    rows: Rows  # its kinds leave out the columns that were filled with the table's defaults
    replaces: list[int] = field(default_factory=list)


class Draft:
    """The table after some loads. It is only a query until a load by key has to be worked out."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.steps: dict[int, Step] = {}  # those that have not been replaced
        self._updated: set[int] = set()  # those whose rows are in the temporary table

    def query(self) -> str:
        return f"SELECT * EXCLUDE ({_OWNER}) FROM ({self._with_owners(self.steps)})"

    def close(self) -> None:
        self.engine.execute("DROP TABLE IF EXISTS temp.footsql_draft")

    def judge(self, step: Step) -> tuple[int, int, int]:
        """Settle which loads a step replaces, and return how many rows it adds, changes and leaves unchanged."""
        size = step.rows.size(self.engine)
        changed = unchanged = 0
        if step.method == "key":
            changed, unchanged = self._judge_key(step)
        elif step.method == "compare":
            changed, unchanged = self._judge_overlap(step)
        elif step.method == "replace":
            unchanged = self._judge_replacement(step)
        added = size - changed - unchanged
        return added, changed, unchanged

    def apply(self, step: Step) -> None:
        for load_id in step.replaces:
            self.steps.pop(load_id, None)
        if step.method == "key" and self.steps:
            self._update(step)
        self.steps[step.load_id] = step

    def _with_owners(self, loads: Collection[int]) -> str:
        """Return a query for the rows that these loads were the last to write, each with its load."""
        parts = []
        updated = sorted(self._updated.intersection(loads))
        if updated:
            parts.append(f"FROM temp.footsql_draft WHERE {_OWNER} IN {updated}")
        for load_id in loads:
            if load_id not in self._updated:
                parts.append(f"SELECT *, {load_id} AS {_OWNER} FROM {self.steps[load_id].rows}")
        return " UNION ALL BY NAME ".join(parts)

    def _whole(self) -> Rows:
        return described(self.engine, self._with_owners(self.steps))

    def _rows(self, loads: list[int]) -> Rows:
        """Return what these loads have in the table, with the columns that came from files."""
        rows = described(self.engine, self._with_owners(loads))
        # A row that was updated by key may hold columns of any load.
        sources = self.steps if self._updated.intersection(loads) else loads
        from_files: set[str] = set()
        for load_id in sources:
            from_files.update(self.steps[load_id].rows.kinds)
        kinds = {name: kind for name, kind in rows.kinds.items() if name in from_files}
        return Rows(rows.query, kinds)

    def _judge_replacement(self, step: Step) -> int:
        """The file takes the place of all earlier ones. Return how many of its rows the table already has."""
        if not self.steps:
            return 0
        step.replaces = list(self.steps)
        table = self._rows(step.replaces)
        if step.rows.kinds.keys() != table.kinds.keys():
            return 0
        return shared_rows(self.engine, table, step.rows, table.kinds)

    def _judge_overlap(self, step: Step) -> tuple[int, int]:
        """A file takes the place of each earlier one whose rows it all holds. Any other overlap is refused."""
        new = step.rows
        changed = unchanged = 0
        common_columns = set(new.kinds)
        for load_id in self._may_overlap(step):
            old = self._rows([load_id])
            old_columns = old.filled(self.engine)
            size = self._rows_superseded(load_id, old, old_columns, new)
            if not size:
                continue
            step.replaces.append(load_id)
            common_columns &= old_columns
            adds_columns = new.filled(self.engine) - old_columns
            if adds_columns:
                changed += size
            else:
                unchanged += size

        if len(step.replaces) > 1 and common_columns:
            together = self._rows(step.replaces)
            if shared_rows(self.engine, together, new, common_columns) < changed + unchanged:
                loads = ", ".join(map(str, step.replaces))
                raise Mismatch(f"It holds some rows fewer times than loads {loads} do together. {_CHOICES}")
        return changed, unchanged

    def _rows_superseded(self, load_id: int, old: Rows, old_columns: set[str], new: Rows) -> int:
        """Return how many of a load's rows the new file holds, which must be all of them or none."""
        shared = shared_rows(self.engine, old, new, old_columns.intersection(new.kinds))
        if load_id in self._updated:
            file = self.steps[load_id].rows
            file_columns = file.filled(self.engine).intersection(new.kinds)
            if shared_rows(self.engine, file, new, file_columns) > shared:
                raise Mismatch(f"It holds rows of load {load_id} that have since been updated. {_CHOICES}")
        if not shared:
            return 0
        size = old.size(self.engine)
        if shared < size:
            raise Mismatch(f"It holds {shared:,} of the {counted(size, 'row')} of load {load_id}. {_CHOICES}")
        lacking = old_columns.difference(new.kinds)
        if lacking:
            raise Mismatch(f"It holds the rows of load {load_id}, but not their column '{min(lacking)}'. {_CHOICES}")
        return size

    def _may_overlap(self, step: Step) -> Iterator[int]:
        """Rule out, by their rows' hashes, the files with the same columns. A folder may have hundreds."""
        sharing = self.engine.execute(f"""
            SELECT DISTINCT load_id FROM footsql_meta.table_rows
            WHERE row_hash IN (SELECT row_hash FROM footsql_meta.table_rows WHERE load_id = {step.load_id})
        """)
        suspects = self._updated.union(load_id for (load_id,) in sharing)
        for load_id, earlier in self.steps.items():
            if load_id in suspects or earlier.rows.kinds != step.rows.kinds:
                yield load_id

    def _judge_key(self, step: Step) -> tuple[int, int]:
        """Return how many rows the file changes and leaves unchanged, once its key is known to tell rows apart."""
        new = step.rows
        self._check_key(step.key, new)
        if not self.steps:
            return 0, 0

        old = self._whole()
        for name in step.key:
            if name not in old.kinds:
                raise Mismatch(f"The table has no column '{name}' for --key. Give another, or --replace.")
        on_key = equal_in(old, new, step.key)
        self._refuse_repeats(step.key, f"{old} old SEMI JOIN {new} new ON {on_key}", "The table")

        shared_columns = [name for name in new.kinds if name in old.kinds]
        is_same = equal_in(old, new, shared_columns)
        for name in new.kinds:
            if name not in old.kinds:
                is_same += f" AND new.{identifier(name)} IS NULL"
        ((matched, unchanged),) = self.engine.execute(
            f"SELECT count(*), count(*) FILTER ({is_same}) FROM {old} old JOIN {new} new ON {on_key}"
        )
        return matched - unchanged, unchanged

    def _check_key(self, key: list[str], file: Rows) -> None:
        for name in key:
            if name not in file.kinds:
                raise Mismatch(f"It has no column '{name}' for --key.{suggest(name, file.kinds)}")
            blanks = count_rows(self.engine, f"{file} WHERE {identifier(name)} IS NULL")
            if blanks:
                raise Mismatch(
                    f"Its key column '{name}' is blank in {counted(blanks, 'row')}. Fill it in, or give another --key."
                )
        self._refuse_repeats(key, str(file), "It")

    def _refuse_repeats(self, key: list[str], rows: str, whose: str) -> None:
        columns = ", ".join(map(identifier, key))
        repeated = self.engine.execute(
            f"SELECT count(*), {columns} FROM {rows} GROUP BY ALL HAVING count(*) > 1 LIMIT 1"
        )
        if not repeated:
            return
        count, *values = repeated[0]
        example = ", ".join(f"{name} = {value}" for name, value in zip(key, values))
        raise Mismatch(f"{whose} has {count:,} rows with the key {example}. Give --key columns that tell them apart.")

    def _update(self, step: Step) -> None:
        """Add or update by key. An updated row keeps its values in the columns that the file does not have."""
        old = self._whole()
        new = step.rows
        values = []
        for name in old.kinds:
            if name not in new.kinds and name != _OWNER:
                values.append(f"old.{identifier(name)}")
        for name in column_types(self.engine, new.query):
            if fold(name) in new.kinds:  # rather than filled with a default
                values.append(f"new.{identifier(name)}")

        on_key = equal_in(old, new, step.key)
        self.engine.execute(f"""
            CREATE OR REPLACE TEMP TABLE footsql_draft AS
            FROM {old} old ANTI JOIN {new} new ON {on_key}
            UNION ALL BY NAME
            SELECT {", ".join(values)}, {step.load_id} AS {_OWNER} FROM {old} old JOIN {new} new ON {on_key}
            UNION ALL BY NAME
            SELECT *, {step.load_id} AS {_OWNER} FROM {new} new ANTI JOIN {old} old ON {on_key}
        """)
        self._updated = {*self.steps, step.load_id}
