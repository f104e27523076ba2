"""Runs the benchmarks and prints their tables: `python -m benchmarks [NAME...]`."""

import compileall
import logging
import sys
import tempfile
from pathlib import Path

import footsql
from benchmarks import event_width, events, fits, jobs, mixed, reports, scale, width
from benchmarks.race import Race

RACES = [fits.large_fits, fits.many_fits, fits.many_levels, jobs.backtest, jobs.season_odds, jobs.cold_command]
RACES += [jobs.loading, fits.scoring, jobs.over_the_wire, mixed.mixed_models, events.event_feeds, events.threat]
BENCHMARKS = {
    each.__name__: each for each in [*RACES, reports.reports, scale.scale, width.width, event_width.event_width]
}


def main(names: list[str]) -> None:
    if unknown := set(names) - BENCHMARKS.keys():
        sys.exit(f"There is no {', '.join(unknown)}. The benchmarks are: {', '.join(BENCHMARKS)}.")
    compileall.compile_dir(Path(footsql.__file__).parent, quiet=1)  # as an install does, and the peers have
    logging.disable(logging.INFO)  # one peer turns it on, which would slow another
    header = "| job | footsql, s | peers, s | fastest peer / footsql |\n| --- | --- | --- | --- |\n"
    for name in names or BENCHMARKS:
        print(end="" if BENCHMARKS[name] in RACES else "\n")
        with tempfile.TemporaryDirectory() as folder:
            for result in BENCHMARKS[name](Path(folder)):
                print(header + result.row() if isinstance(result, Race) else result, flush=True)
                header = ""


if __name__ == "__main__":
    main(sys.argv[1:])
