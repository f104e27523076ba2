"""Works out the rows of a table that `load table` makes, by applying its loads in order."""

from dataclasses import dataclass, field

from footsql.engine import Engine
from footsql.errors import LoadError, counted, suggest
from footsql.load.tables.rows import Rows, described, fold, shared_rows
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
        return f"SELECT * EXCLUDE ({_OWNER}) FROM ({self._owned(list(self.steps))})"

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
        elif step.method == "replace" and self.steps:
            step.replaces = list(self.steps)
            table = self._rows(step.replaces)
            if step.rows.kinds.keys() == table.kinds.keys():
                unchanged = shared_rows(self.engine, table, step.rows, table.kinds)
        return size - changed - unchanged, changed, unchanged

    def apply(self, step: Step) -> None:
        for load_id in step.replaces:
            self.steps.pop(load_id, None)
        if step.method == "key" and self.steps:
            self._update(step)
        self.steps[step.load_id] = step

    def _owned(self, loads: list[int]) -> str:
        parts = [
            f"SELECT *, {load_id} AS {_OWNER} FROM {self.steps[load_id].rows}"
            for load_id in loads
            if load_id not in self._updated
        ]
        if updated := sorted(self._updated.intersection(loads)):
            parts.insert(0, f"FROM temp.footsql_draft WHERE {_OWNER} IN {updated}")
        return " UNION ALL BY NAME ".join(parts)

    def _rows(self, loads: list[int]) -> Rows:
        """Return what these loads have in the table, with the columns that came from files."""
        rows = described(self.engine, self._owned(loads))
        sources = self.steps if self._updated.intersection(loads) else loads
        from_files = {name for load_id in sources for name in self.steps[load_id].rows.kinds}
        return Rows(rows.query, {name: kind for name, kind in rows.kinds.items() if name in from_files})

    def _judge_overlap(self, step: Step) -> tuple[int, int]:
        """A file takes the place of each earlier one whose rows it all holds. Any other overlap is refused."""
        new, changed, unchanged = step.rows, 0, 0
        in_all = set(new.kinds)
        for load_id in self._may_overlap(step):
            old, file = self._rows([load_id]), self.steps[load_id].rows
            filled = old.filled(self.engine)
            size, shared = old.size(self.engine), shared_rows(self.engine, old, new, filled & new.kinds.keys())
            if load_id in self._updated:
                in_file = shared_rows(self.engine, file, new, file.filled(self.engine) & new.kinds.keys())
                if in_file > shared:
                    raise Mismatch(f"It holds rows of load {load_id} that have since been updated. {_CHOICES}")
            if not shared:
                continue
            if shared < size:
                raise Mismatch(f"It holds {shared:,} of the {counted(size, 'row')} of load {load_id}. {_CHOICES}")
            if lacking := sorted(filled - new.kinds.keys()):
                raise Mismatch(f"It holds the rows of load {load_id}, but not their column '{lacking[0]}'. {_CHOICES}")
            step.replaces.append(load_id)
            in_all &= filled
            if new.filled(self.engine) - filled:
                changed += size
            else:
                unchanged += size
        are_several = len(step.replaces) > 1 and in_all
        if are_several and shared_rows(self.engine, self._rows(step.replaces), new, in_all) < changed + unchanged:
            loads = ", ".join(map(str, step.replaces))
            raise Mismatch(f"It holds some rows fewer times than loads {loads} do together. {_CHOICES}")
        return changed, unchanged

    def _may_overlap(self, step: Step) -> list[int]:
        """Rule out, by their rows' hashes, the files with the same columns. A folder may have hundreds."""
        sharing = self.engine.execute(f"""
            SELECT DISTINCT load_id FROM footsql_meta.table_rows
            WHERE row_hash IN (SELECT row_hash FROM footsql_meta.table_rows WHERE load_id = {step.load_id})
        """)
        suspects = self._updated.union(load_id for (load_id,) in sharing)
        return [n for n, earlier in self.steps.items() if n in suspects or earlier.rows.kinds != step.rows.kinds]

    def _judge_key(self, step: Step) -> tuple[int, int]:
        new = step.rows
        for name in step.key:
            if name not in new.kinds:
                raise Mismatch(f"It has no column '{name}' for --key.{suggest(name, new.kinds)}")
            if blanks := self.engine.execute(f"SELECT count(*) - count({identifier(name)}) FROM {new}")[0][0]:
                raise Mismatch(
                    f"Its key column '{name}' is blank in {counted(blanks, 'row')}. Fill it in, or give another --key."
                )
        self._refuse_repeats(step.key, str(new), "It")
        if not self.steps:
            return 0, 0
        old = described(self.engine, self._owned(list(self.steps)))
        if lacking := [name for name in step.key if name not in old.kinds]:
            raise Mismatch(f"The table has no column '{lacking[0]}' for --key. Give another, or --replace.")
        on_key = _equal(old, new, step.key)
        self._refuse_repeats(step.key, f"{old} old SEMI JOIN {new} new ON {on_key}", "The table")
        same = [
            _equal(old, new, [name]) if name in old.kinds else f"new.{identifier(name)} IS NULL" for name in new.kinds
        ]
        ((matched, unchanged),) = self.engine.execute(
            f"SELECT count(*), count(*) FILTER ({' AND '.join(same)}) FROM {old} old JOIN {new} new ON {on_key}"
        )
        return matched - unchanged, unchanged

    def _refuse_repeats(self, key: list[str], rows: str, whose: str) -> None:
        columns = ", ".join(map(identifier, key))
        repeated = self.engine.execute(
            f"SELECT count(*), {columns} FROM {rows} GROUP BY ALL HAVING count(*) > 1 LIMIT 1"
        )
        for count, *values in repeated:
            example = ", ".join(f"{name} = {value}" for name, value in zip(key, values))
            raise Mismatch(
                f"{whose} has {count:,} rows with the key {example}. Give --key columns that tell them apart."
            )

    def _update(self, step: Step) -> None:
        """Add or update by key. An updated row keeps its values in the columns that the file does not have."""
        owned = self._owned(list(self.steps))
        old, new = described(self.engine, owned), step.rows
        on_key = _equal(old, new, step.key)
        kept = "".join(f"old.{identifier(name)}, " for name in old.kinds if name not in (*new.kinds, _OWNER))
        stored = self.engine.execute(f"DESCRIBE {new.query}")
        given = ", ".join(f"new.{identifier(name)}" for name, *_ in stored if fold(name) in new.kinds)
        self.engine.execute(f"""
            CREATE OR REPLACE TEMP TABLE footsql_draft AS
            FROM {old} old ANTI JOIN {new} new ON {on_key}
            UNION ALL BY NAME
            SELECT {kept} {given}, {step.load_id} AS {_OWNER} FROM {old} old JOIN {new} new ON {on_key}
            UNION ALL BY NAME
            SELECT *, {step.load_id} AS {_OWNER} FROM {new} new ANTI JOIN {old} old ON {on_key}
        """)
        self._updated = {*self.steps, step.load_id}


def _equal(old: Rows, new: Rows, names: list[str]) -> str:
    return " AND ".join(f"{old.cell(n, new, 'old')} IS NOT DISTINCT FROM {new.cell(n, old, 'new')}" for n in names)
