"""What it means when a file with the same content has been loaded before."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from footsql.engine import Engine
from footsql.load.reading import Job

_LABELS = ("league", "season")


@dataclass
class Earlier:
    """The earlier loads of one file."""

    repeated: int | None = None  # the latest that stands beside this load
    fuller: int | None = None  # one that had options which this load lacks, and so already says all of it
    outdated: list[int] = field(default_factory=list)  # those that this load's options correct


def earlier_loads(engine: Engine, job: Job, digests: list[str]) -> dict[str, Earlier]:
    found = {digest: Earlier() for digest in digests}
    loads = engine.execute(
        "SELECT load_id, digest, options FROM loads WHERE kind = ? AND lower(target) = lower(?) ORDER BY load_id",
        [job.kind, job.table],
    )
    for load_id, digest, options in loads:
        if digest not in found:
            continue
        before = json.loads(options)
        # Shots and players can lack a league and a season, and would be added again once they have them.
        may_double = job.kind in ("shots", "players") and not any(_differ(before, job.options, n) for n in _LABELS)
        is_read_anew = _differ(before, job.options, "provider") or before.get("columns") != job.options.get("columns")
        if may_double and (is_read_anew or _has_more(job.options, before)):
            found[digest].outdated.append(load_id)
        elif may_double and _has_more(before, job.options):
            found[digest].fuller = load_id
        else:
            found[digest].repeated = load_id
    return found


def _differ(a: Mapping[str, Any], b: Mapping[str, Any], name: str) -> bool:
    return name in a and name in b and a[name] != b[name]


def _has_more(a: Mapping[str, Any], b: Mapping[str, Any]) -> bool:
    return any(name in a and name not in b for name in _LABELS)
