"""`load players`."""

from collections.abc import Iterable, Mapping
from functools import partial

import pyarrow as pa

from footsql.engine import Engine
from footsql.load.kind import Job, given_options
from footsql.load.ledger.tables import MATCHES, PLAYERS, SHOTS
from footsql.load.linking.links import link
from footsql.load.loader import run_load
from footsql.load.merging import MergedKind
from footsql.load.players.ids import player_ids
from footsql.load.players.ledger import SnapshotLedger
from footsql.load.players.reader import read_players
from footsql.load.reading import synonyms
from footsql.load.reading.labels import labels_of
from footsql.load.reading.roles import named_roles
from footsql.load.report import Load


def load_players(
    engine: Engine, sources: Iterable[object], league: str | None, season: str | None, columns: Mapping[str, str] = {}
) -> list[Load]:
    labels = labels_of(engine, league, season)
    named = named_roles(columns, synonyms.PLAYERS)
    options = given_options(league=labels.league, season=labels.season, columns=named)
    job = Job(PlayerKind(), PLAYERS.table, options, partial(read_players, labels=labels, named=named))
    return run_load(engine, job, sources)


class PlayerKind(MergedKind):
    name = "players"
    ledger = SnapshotLedger(**vars(PLAYERS))
    touches = (MATCHES, SHOTS, PLAYERS)

    def identify(self, engine: Engine, rows: pa.Table) -> pa.Table:
        return rows.append_column(PLAYERS.id, player_ids(engine, rows))

    def refresh(self, engine: Engine) -> None:
        link(engine)
