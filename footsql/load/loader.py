"""Runs a load: reads files on threads, stores them in order, and goes on past a bad one."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, count
from typing import Any

import pandas as pd
import pyarrow as pa

from footsql.engine import Engine
from footsql.errors import LoadError, counted
from footsql.load.fetching import addresses, check_league
from footsql.load.files import File, find_files
from footsql.load.grid import Grid, read_grid
from footsql.load.labels import Labels, season_option
from footsql.load.players import read_players
from footsql.load.providers import named_provider
from footsql.load.reading import Job, Reading
from footsql.load.report import FilesRefused, Load
from footsql.load.seasons import read_seasons
from footsql.load.sheet import key
from footsql.load.shot_words import field_named
from footsql.load.shots import read_shots
from footsql.load.storing import store
from footsql.load.tables import read_table, typed_rows

_BATCH_BYTES = 64_000_000  # files are held in memory, and committed, about this many bytes at a time


def load_seasons(engine: Engine, sources: Iterable[Any], league: str | None, season: str | None) -> list[Load]:
    labels = labels_of(engine, league, season)
    return _run(engine, _job("seasons", "matches", labels), sources, partial(read_seasons, labels=labels))


def fetch(engine: Engine, league: str, seasons: Sequence[str], base_url: str | None) -> list[Load]:
    labels = labels_of(engine)
    code = labels.league_code(league)

    def read(grid: Grid) -> Reading:
        reading = read_seasons(grid, labels)
        check_league(reading, code)
        return reading

    return _run(engine, _job("seasons", "matches", labels), addresses(code, seasons, base_url), read)


def load_players(engine: Engine, sources: Iterable[Any], league: str | None, season: str | None) -> list[Load]:
    labels = labels_of(engine, league, season)
    return _run(engine, _job("players", "player_seasons", labels), sources, partial(read_players, labels=labels))


def load_shots(
    engine: Engine,
    sources: Iterable[Any],
    provider: str | None,
    league: str | None,
    season: str | None,
    columns: Mapping[str, str],
) -> list[Load]:
    labels = labels_of(engine, league, season)
    named = named_provider(provider) if provider else None
    renamed = {field_named(ours): theirs for ours, theirs in columns.items()}
    job = _job("shots", "shots", labels, provider=named and named.name, columns=renamed)
    return _run(engine, job, sources, partial(read_shots, labels=labels, provider=named, renamed=renamed))


def load_table(
    engine: Engine,
    name: str,
    sources: Iterable[Any],
    key: str | Sequence[str] | None = None,
    append: bool = False,
    replace: bool = False,
) -> list[Load]:
    columns = [column.strip() for column in (key.split(",") if isinstance(key, str) else key or [])]
    if key is not None and not (columns and all(columns)):
        raise LoadError("Name the columns of the key, such as --key match_id,team.")
    chosen = {"key": columns, "append": append, "replace": replace}
    options = {option: value for option, value in chosen.items() if value}
    if len(options) > 1:
        raise LoadError("Give only one of --key, --append and --replace.")
    return _run(engine, Job("table", name, options), sources, read_table)


def labels_of(engine: Engine, league: str | None = None, season: str | None = None) -> Labels:
    aliases = engine.execute("SELECT alias, league FROM league_aliases")
    leagues = engine.execute("SELECT DISTINCT league FROM matches WHERE league IS NOT NULL")
    return Labels(
        league.strip() if league else None,
        season_option(str(season)) if season else None,
        {key(code): code for (code,) in leagues} | {key(alias): code for alias, code in aliases},
    )


def _job(kind: str, table: str, labels: Labels, **more: Any) -> Job:
    options = {"league": labels.league, "season": labels.season, **more}
    return Job(kind, table, {name: value for name, value in options.items() if value})


def _run(engine: Engine, job: Job, sources: Iterable[Any], read: Callable[[Grid], Reading]) -> list[Load]:
    engine.reset()
    files = list(find_files(sources))
    if not files:
        raise LoadError("There is nothing to load. Give a path, a folder, a pattern, a URL or a DataFrame.")
    loads: list[Load] = []
    refusals: list[str] = []
    done = count(1)

    def readings(batch: list[File]) -> Iterator[Reading]:
        for file, future in [(file, pool.submit(_read, file, job, read)) for file in batch]:
            engine.progress(f"Reading {next(done):,} of {counted(len(files), 'file')}: {file.name}")
            try:
                yield future.result()
            except LoadError as error:
                refusals.append(f"{file.name}: {error.message}")

    pool = ThreadPoolExecutor(max(1, min(4, (os.cpu_count() or 1) - 1)))  # one core stores what the others have read
    try:
        for batch in map(readings, _batches(files)):
            if first := next(batch, None):
                loads += store(engine, job, chain([first], batch), refusals, loads)
                engine.reset()  # lets go of the rows
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if refusals:
        raise FilesRefused(refusals, loads)
    return loads


def _batches(files: list[File]) -> Iterator[list[File]]:
    batch: list[File] = []
    size = 0
    for file in files:
        if batch and size + file.size() > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(file)
        size += file.size()
    yield batch


def _read(file: File, job: Job, read: Callable[[Grid], Reading]) -> Reading:
    content = file.content()
    if job.kind == "table" and not isinstance(content, bytes):
        reading = typed_rows(content)
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, reading.rows.schema) as writer:
            writer.write(reading.rows)
        data = sink.getvalue()
    else:
        data = content if isinstance(content, bytes) else _as_csv(content)
        reading = read(read_grid(data))
    reading.file, reading.origin, reading.digest = file.name, file.origin, hashlib.sha256(data).hexdigest()
    return reading


def _as_csv(rows: pd.DataFrame | pa.Table) -> bytes:
    """Send a frame down the same road as a file, so that both give the same result."""
    frame = rows.to_pandas() if isinstance(rows, pa.Table) else rows
    # Of a two-level header, as FBref has, the lower level holds the names.
    names = [next(filter(None, name[::-1]), "") if isinstance(name, tuple) else name for name in frame.columns]
    return str(frame.set_axis(names, axis=1).to_csv(index=False)).encode(errors="replace")
