"""Times footsql and its peers on one job, in turns, and checks that they agree."""

import gc
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

Runner = Callable[[], Any]


@dataclass(frozen=True)
class Race:
    job: str
    seconds: dict[str, float]  # medians, footsql's first

    def row(self) -> str:
        (_, ours), *peers = self.seconds.items()
        if not peers:
            return f"| {self.job} | {ours:.3g} | | |"
        peers.sort(key=lambda peer: peer[1])
        others = ", ".join(f"{name} {seconds:.3g}" for name, seconds in peers)
        _, fastest_peer = peers[0]
        return f"| {self.job} | {ours:.3g} | {others} | {fastest_peer / ours:.2f}x |"


def timed(run: Runner) -> tuple[float, Any]:
    gc.collect()
    start = time.perf_counter()
    answer = run()
    return time.perf_counter() - start, answer


def race(job: str, runners: Mapping[str, Runner], repeats: int = 5, tolerance: float = 1e-4) -> Race:
    """Each runner returns numbers, which must match footsql's. An untimed first run does imports and compiling."""
    ours, *answers = (np.ravel(run()) for run in runners.values())
    for name, answer in zip(list(runners)[1:], answers):
        np.testing.assert_allclose(answer, ours, rtol=tolerance, atol=tolerance, err_msg=f"{name} disagrees on {job}")
    seconds: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(repeats):
        for name, run in runners.items():
            elapsed, _ = timed(run)
            seconds[name].append(elapsed)
    return Race(job, {name: statistics.median(times) for name, times in seconds.items()})
