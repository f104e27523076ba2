"""What it means when a file with the same content has been loaded before."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from footsql.engine import Engine
from footsql.load.kind import Job
from footsql.load.ledger.claims import Ledger
from footsql.sql.quoting import literal

_LABELS = ("league", "season")


class Outdated(NamedTuple):
    """A load that a new reading of its file replaces: for its options, or else because an older footsql made it."""

    load_id: int
    changed_options: set[str]
    was_mislabelled: bool = False  # it was given another league or season, rather than none


@dataclass
class Earlier:
    """The earlier loads of one file."""

    repeated: int | None = None  # one that already says all that this load would
    outdated: list[Outdated] = field(default_factory=list)
    needed_options: list[str] = field(default_factory=list)  # those that an old load had, and this one lacks


def earlier_loads(engine: Engine, job: Job, ledger: Ledger, digests: list[str]) -> dict[str, Earlier]:
    """Return the earlier loads of each file. One whose rows have all been deleted does not count."""
    found = {digest: Earlier() for digest in digests}
    same_files = f"(FROM loads WHERE kind = {literal(job.kind.name)} AND list_contains({literal(digests)}, digest))"
    if not engine.execute(f"FROM {same_files} LIMIT 1"):  # the usual case, and far quicker to find
        return found
    loads = engine.execute(f"""
        SELECT load_id, digest, options, load_id IN (FROM footsql_meta.outdated_loads)
        FROM {same_files} SEMI JOIN {ledger.holdings()} USING (load_id) ORDER BY load_id
    """)
    now = job.options
    for load_id, digest, options, is_old in loads:
        earlier = found[digest]
        before = json.loads(options)
        new_labels = changed_labels(before, now)
        drops_labels = any(name in before and name not in now for name in _LABELS)
        changed = {name for name in ("columns", "pitch") if before.get(name) != now.get(name)}
        if _contradict(before, now, "provider"):
            changed.add("provider")

        if changed or new_labels:
            was_mislabelled = any(name in before for name in new_labels)
            earlier.outdated.append(Outdated(load_id, changed | new_labels, was_mislabelled))
        elif is_old and not drops_labels:
            earlier.outdated.append(Outdated(load_id, set()))
        else:
            earlier.repeated = load_id
            if is_old:
                earlier.needed_options = [f"--{name} {before[name]}" for name in _LABELS if name in before]

    # An older footsql kept a file under two labels. One reading takes the place of both.
    for earlier in found.values():
        if earlier.outdated and earlier.repeated:
            earlier.outdated.append(Outdated(earlier.repeated, set()))
            earlier.repeated = None
    return found


def changed_labels(before: Mapping[str, object], now: Mapping[str, object]) -> set[str]:
    """Return which of --league and --season a load gives, that an earlier one lacked or gave otherwise."""
    return {name for name in _LABELS if name in now and now[name] != before.get(name)}


def _contradict(before: Mapping[str, object], now: Mapping[str, object], option: str) -> bool:
    if option not in before or option not in now:
        return False
    return before[option] != now[option]
