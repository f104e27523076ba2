"""`load seasons` and `fetch`."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import pyarrow as pa

from footsql.engine import Engine
from footsql.load.kind import Job, given_options
from footsql.load.ledger.tables import MATCHES, SHOTS
from footsql.load.linking.links import link
from footsql.load.linking.spellings import settle_spellings
from footsql.load.loader import run_load
from footsql.load.merging import MergedKind
from footsql.load.reading import synonyms
from footsql.load.reading.grid import Grid
from footsql.load.reading.labels import labels_of
from footsql.load.reading.result import Reading
from footsql.load.reading.roles import named_roles
from footsql.load.report import Load, Outcome
from footsql.load.seasons.fetching import check_league, downloads
from footsql.load.seasons.ids import match_ids, respell_teams
from footsql.load.seasons.joining import join_teams
from footsql.load.seasons.reader import read_seasons
from footsql.load.seasons.stages import infer_stages, withdraw_stages


def load_seasons(
    engine: Engine, sources: Iterable[object], league: str | None, season: str | None, columns: Mapping[str, str] = {}
) -> list[Load]:
    named = named_roles(columns, synonyms.MATCHES)
    labels = labels_of(engine, league, season)
    options = given_options(league=labels.league, season=labels.season, columns=named)
    job = Job(SeasonKind(), MATCHES.table, options, partial(read_seasons, labels=labels, named=named))
    return run_load(engine, job, sources)


def fetch(engine: Engine, league: str, seasons: Sequence[str], base_url: str | None) -> list[Load]:
    labels = labels_of(engine)
    code = labels.league_code(league)

    def read(grid: Grid) -> Reading:
        reading = read_seasons(grid, labels, named={})
        check_league(reading, code)
        return reading

    job = Job(SeasonKind(), MATCHES.table, options={}, read=read)
    return run_load(engine, job, downloads(code, seasons, base_url))


class SeasonKind(MergedKind):
    name = "seasons"
    ledger = MATCHES
    touches = (MATCHES, SHOTS)

    def prepare(self, engine: Engine, readings: list[Reading], so_far: Outcome) -> list[Reading]:
        return join_teams(engine, readings, so_far)

    def identify(self, engine: Engine, rows: pa.Table) -> pa.Table:
        rows = respell_teams(engine, rows)
        ids = match_ids(engine, engine.register(rows))
        rows = rows.append_column(MATCHES.id, ids)
        withdraw_stages(engine, engine.register(rows.select([MATCHES.id, "load_id"])))
        return rows

    def refresh(self, engine: Engine) -> None:
        settle_spellings(engine)
        infer_stages(engine)
        link(engine)
