"""`load players`."""

from collections.abc import Iterable, Mapping
from functools import partial

import pyarrow as pa

from footsql.engine import Engine
from footsql.load.kind import Job, given_options
from footsql.load.ledger.ids import family_member, find_family
from footsql.load.ledger.tables import PLAYERS
from footsql.load.loader import run_load
from footsql.load.merging import MergedKind
from footsql.load.players.reader import read_players
from footsql.load.reading.labels import labels_of
from footsql.load.report import Load


def load_players(
    engine: Engine, sources: Iterable[object], league: str | None, season: str | None, columns: Mapping[str, str] = {}
) -> list[Load]:
    labels = labels_of(engine, league, season)
    options = given_options(league=labels.league, season=labels.season, columns=dict(columns))
    job = Job(PlayerKind(), PLAYERS.table, options, partial(read_players, labels=labels))
    return run_load(engine, job, sources)


class PlayerKind(MergedKind):
    name = "players"
    ledger = PLAYERS
    touches = (PLAYERS,)
    ids_depend_on_options = True

    def identify(self, engine: Engine, rows: pa.Table) -> pa.Table:
        incoming = engine.register(rows)
        # Without a season, only the players' ages tell one year's file from the next.
        undated = f"SELECT identity, age FROM {incoming} WHERE season IS NULL"
        family = find_family(engine, PLAYERS, undated, is_same="old.age IS NOT DISTINCT FROM new.age")
        ids = engine.connection.sql(f"""
            SELECT if(season IS NULL, {family_member(family)}, {family_member(0)}) FROM {incoming} ORDER BY row_index
        """)
        return rows.append_column(PLAYERS.id, ids.to_arrow_table().column(0))
