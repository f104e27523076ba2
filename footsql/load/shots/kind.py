"""`load shots`."""

from collections.abc import Iterable, Mapping
from functools import partial

import pyarrow as pa

from footsql.engine import Engine
from footsql.errors import counted
from footsql.load.kind import Job, given_options
from footsql.load.ledger.tables import MATCHES, SHOTS
from footsql.load.linking.links import link
from footsql.load.loader import run_load
from footsql.load.merging import MergedKind
from footsql.load.providers import named_provider
from footsql.load.reading import synonyms
from footsql.load.reading.labels import labels_of
from footsql.load.reading.roles import named_roles
from footsql.load.report import Load
from footsql.load.shots.game_state import score_shots, time_shots
from footsql.load.shots.ids import shot_ids
from footsql.load.shots.pitch import read_pitch
from footsql.load.shots.reader import read_shots

_TEAMS_NAMED = 5  # in the note on shots that found no match


def load_shots(
    engine: Engine,
    sources: Iterable[object],
    provider: str | None,
    league: str | None,
    season: str | None,
    columns: Mapping[str, str],
    pitch: str | None = None,
) -> list[Load]:
    labels = labels_of(engine, league, season)
    named = named_provider(provider) if provider else None
    renamed = named_roles(columns, synonyms.SHOTS)
    own_pitch = read_pitch(pitch) if pitch is not None else None
    options = given_options(
        league=labels.league,
        season=labels.season,
        provider=named.name if named else None,
        columns=renamed,
        pitch=str(own_pitch) if own_pitch else None,
    )
    read = partial(read_shots, labels=labels, provider=named, pitch=own_pitch, named=renamed)
    return run_load(engine, Job(ShotKind(), SHOTS.table, options, read), sources)


class ShotKind(MergedKind):
    name = "shots"
    ledger = SHOTS
    touches = (MATCHES, SHOTS)

    def identify(self, engine: Engine, rows: pa.Table) -> pa.Table:
        ids = shot_ids(engine, engine.register(rows))
        for name in ids.column_names:
            rows = rows.append_column(name, ids[name])
        return rows

    def refresh(self, engine: Engine) -> None:
        link(engine)
        time_shots(engine)
        score_shots(engine)

    def add_notes(self, engine: Engine, loads: list[Load]) -> None:
        unlinked = engine.execute("""
            SELECT load_id, count(*), list_sort(list(DISTINCT team) FILTER (
                       team IS NOT NULL AND team NOT IN (SELECT unnest([home_team, away_team]) FROM matches)
                   ))
            FROM shots ANTI JOIN matches USING (match_id) GROUP BY load_id
        """)
        by_id = {load.load_id: load for load in loads}
        for load_id, shots, unknown_teams in unlinked:
            if load_id in by_id:
                by_id[load_id].notes.append(_unlinked_note(shots, unknown_teams))


def _unlinked_note(shots: int, unknown_teams: list[str] | None) -> str:
    note = f"Not linked to a match: {counted(shots, 'shot')}, listed in unlinked_matches."
    if not unknown_teams:
        return note
    names = ", ".join(unknown_teams[:_TEAMS_NAMED])
    ending = ", ..." if len(unknown_teams) > _TEAMS_NAMED else "."
    return f"{note} Teams not in matches: {names}{ending}"
