"""What it means when a file with the same content has been loaded before."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from footsql.engine import Engine
from footsql.load.ledger import Ledger
from footsql.load.reading import Job

_LABELS = ("league", "season")


@dataclass
class Earlier:
    """The earlier loads of one file."""

    repeated: int | None = None  # one that already says all that this load would
    identical: int | None = None  # one that also had the same options
    relabelled: list[int] = field(default_factory=list)  # those with another league or season, which may not matter
    outdated: list[int] = field(default_factory=list)  # those that this load's options correct


def earlier_loads(engine: Engine, job: Job, ledger: Ledger, digests: list[str]) -> dict[str, Earlier]:
    """A load whose rows have all been deleted does not count, so its file can be loaded afresh."""
    found = {digest: Earlier() for digest in digests}
    loads = engine.execute(
        f"""
        SELECT load_id, digest, options FROM loads SEMI JOIN {ledger.holdings()} USING (load_id)
        WHERE kind = ? AND list_contains(?, digest) ORDER BY load_id
        """,
        [job.kind, digests],
    )
    for load_id, digest, options in loads:
        before = json.loads(options)
        if before == job.options:
            found[digest].identical = load_id
        # Shots and players can lack a league and a season, and would be added again once they have them.
        may_double = job.kind in ("shots", "players") and not any(_differ(before, job.options, n) for n in _LABELS)
        is_read_anew = _differ(before, job.options, "provider") or before.get("columns") != job.options.get("columns")
        if may_double and (is_read_anew or _has_more(job.options, before)):
            found[digest].outdated.append(load_id)
        elif may_double or before == job.options:
            found[digest].repeated = load_id
        elif not is_read_anew:
            found[digest].relabelled.append(load_id)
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


def _differ(a: Mapping[str, Any], b: Mapping[str, Any], name: str) -> bool:
    return name in a and name in b and a[name] != b[name]


def _has_more(a: Mapping[str, Any], b: Mapping[str, Any]) -> bool:
    return any(name in a and name not in b for name in _LABELS)
