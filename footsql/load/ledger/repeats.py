"""What it means when a file with the same content has been loaded before."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from footsql.engine import Engine
from footsql.load.kind import Job
from footsql.load.ledger.claims import Ledger

_LABELS = ("league", "season")


@dataclass
class Earlier:
    """The earlier loads of one file."""

    repeated: int | None = None  # one that already says all that this load would
    identical: int | None = None  # one that also had the same options
    relabelled: list[int] = field(default_factory=list)  # those with another league or season, which may not matter
    outdated: list[int] = field(default_factory=list)  # those that this load's options correct


def earlier_loads(
    engine: Engine, job: Job, ledger: Ledger, digests: list[str], ids_depend_on_options: bool
) -> dict[str, Earlier]:
    """Return the earlier loads of each file. One whose rows have all been deleted does not count."""
    loads = engine.execute(
        f"""
        SELECT load_id, digest, options FROM loads SEMI JOIN {ledger.holdings()} USING (load_id)
        WHERE kind = ? AND list_contains(?, digest) ORDER BY load_id
        """,
        [job.kind.name, digests],
    )
    found = {digest: Earlier() for digest in digests}
    now = job.options
    for load_id, digest, options in loads:
        earlier = found[digest]
        before = json.loads(options)
        if before == now:
            earlier.identical = load_id

        has_other_labels = any(_contradict(before, now, name) for name in _LABELS)
        adds_labels = any(name in now and name not in before for name in _LABELS)
        has_other_columns = before.get("columns") != now.get("columns")
        is_read_anew = has_other_columns or _contradict(before, now, "provider")
        # The same rows would come in again under new ids, such as when they gain a league or a season.
        may_double = ids_depend_on_options and not has_other_labels

        if may_double and (is_read_anew or adds_labels):
            earlier.outdated.append(load_id)
        elif may_double or before == now:
            earlier.repeated = load_id
        elif not is_read_anew:
            earlier.relabelled.append(load_id)
    return found


def repeated_load(engine: Engine, ledger: Ledger, earlier: Earlier, rows: str) -> int | None:
    """Return the load that these rows repeat. Other options make no new load if they label the rows as before."""
    if earlier.repeated:
        return earlier.repeated
    labels = [ledger.derived.get(name, name) for name in _LABELS]
    columns = ", ".join([ledger.id, *labels])
    for load_id in earlier.relabelled:
        held = f"SELECT {columns} FROM {ledger.holdings(*labels)} WHERE load_id = {load_id}"
        if not engine.execute(f"{held} EXCEPT SELECT {columns} FROM {rows} LIMIT 1"):
            return load_id
    return None


def _contradict(before: Mapping[str, object], now: Mapping[str, object], option: str) -> bool:
    if option not in before or option not in now:
        return False
    return before[option] != now[option]
