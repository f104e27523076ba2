"""Puts a new reading of a file in the place of its earlier load, which other options or an older footsql made."""

from footsql.engine import Engine
from footsql.errors import counted
from footsql.load import history, upgrading
from footsql.load.ledger import rereading
from footsql.load.ledger.claims import Ledger
from footsql.load.ledger.repeats import Outdated
from footsql.load.queries import count_rows
from footsql.load.reading.result import Reading
from footsql.load.report import Load


class Replacement:
    """`make_room` comes before the new rows are merged, and `report` after."""

    def __init__(self, engine: Engine, ledger: Ledger, earlier: list[Outdated], reading: Reading) -> None:
        self._engine = engine
        self._ledger = ledger
        self._earlier = earlier
        self._reading = reading
        self._before: dict[int, int] = {}
        self._notes: list[str] = []
        self.load_id = earlier[-1].load_id  # it keeps its place, so as not to outrank a corrected copy loaded since
        self._deleted: set[int] = set()  # the new ids of rows that the user has deleted

    def make_room(self, incoming: str) -> str:
        """Carry the user's edits over, take the earlier loads back, and return the rows that are to be merged."""
        engine, ledger = self._engine, self._ledger
        rows = f"(FROM {incoming} WHERE load_id = {self.load_id})"
        for outdated in self._earlier:
            reason = "with other options" if outdated.changed_options else "as an older footsql read it"
            self._notes.append(f"It replaces load {outdated.load_id}, which was the same file {reason}.")
            pairs = rereading.pair_rows(engine, ledger, outdated.load_id, rows)
            self._find_deleted(outdated.load_id, rows, pairs)
            kept = upgrading.search_in_rereading(engine, ledger, outdated, rows, pairs, self._reading)
            if kept:
                self._notes.append(_doubt_note(kept, self.load_id))
            if outdated.was_mislabelled:  # a row that another load holds too does belong where it is
                shared = rereading.held_by_others(engine, ledger, outdated.load_id)
                pairs = {old_id: new_id for old_id, new_id in pairs.items() if old_id not in shared}
            rereading.renumber(engine, ledger, pairs)

        self._before = self._fingerprints(rows)
        for outdated in self._earlier:
            ledger.take_back(engine, outdated.load_id)
            history.forget(engine, outdated.load_id)
        if not self._deleted:
            return incoming
        return f"(FROM {incoming} WHERE NOT list_contains({sorted(self._deleted)}, {ledger.id}))"

    def report(self, incoming: str, load: Load) -> None:
        """Count against the rows as they stood before the earlier load was taken back."""
        after = self._fingerprints(f"(FROM {incoming} WHERE load_id = {self.load_id})")
        size = load.added + load.changed + load.unchanged
        load.added = len(after.keys() - self._before.keys())
        load.changed = sum(after[row_id] != self._before[row_id] for row_id in after.keys() & self._before.keys())
        load.unchanged = size - load.added - load.changed

        load.notes += self._notes
        kept = rereading.left_over(self._engine, self._ledger, self.load_id)
        if kept:
            load.notes.append(f"Kept beside the new rows: {counted(kept, 'row')} that you had edited.")

    def _find_deleted(self, load_id: int, rows: str, pairs: dict[int, int]) -> None:
        """Deleted rows leave no trace, so they are known only if they are all that the new reading adds."""
        ((size,),) = self._engine.execute("SELECT added + changed + unchanged FROM loads WHERE load_id = ?", [load_id])
        deleted = size - count_rows(self._engine, f"{self._ledger.holdings()} WHERE load_id = {load_id}")
        if not deleted:
            return
        new_ids = {row_id for (row_id,) in self._engine.execute(f"SELECT {self._ledger.id} FROM {rows}")}
        unpaired = new_ids - set(pairs.values())
        if pairs and len(unpaired) <= deleted:
            self._deleted |= unpaired
            self._notes.append(f"You have deleted {counted(deleted, 'row')} of it. To undo that, unload it first.")
        else:
            self._notes.append(f"You had deleted {counted(deleted, 'row')} of it, which may have come back.")

    def _fingerprints(self, rows: str) -> dict[int, int]:
        ledger = self._ledger
        columns = ", ".join(ledger.claimed(self._engine))
        query = f"SELECT {ledger.id}, hash({columns}) FROM {ledger.table} SEMI JOIN {rows} USING ({ledger.id})"
        return dict(self._engine.execute(query))


def _doubt_note(kept: int, load_id: int) -> str:
    return (
        f"Kept as your corrections: {counted(kept, 'stored value')} that today's reading does not give. The older "
        f"footsql did not record who wrote what. If you changed none, unload {load_id}, run the DELETE that it "
        "gives, and load the file again."
    )
