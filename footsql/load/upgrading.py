"""Recognises corrections that were made in format 3, which kept no record of them.

Each step puts what the files must have said into the loaded table. Whatever then differs from it is a correction.
"""

from collections.abc import Mapping

from footsql.engine import Engine
from footsql.load.ledger.claims import Ledger
from footsql.load.ledger.tables import FIRST_MATCH_ID, MATCHES, PLAYERS, SHOTS
from footsql.load.linking.links import find_links
from footsql.load.linking.sides import LINKED

# The columns that a row's id is a hash of, and the rows of a file that have such an id.
_LEDGERS = (MATCHES, SHOTS, PLAYERS)  # format 3 had no others

# The columns that a row's id is a hash of, and the rows of a file that have such an id.
_HASHED = {
    MATCHES.table: (["league", "match_date", "home_team", "away_team"], f"match_id = {FIRST_MATCH_ID}"),
    PLAYERS.table: (["league", "season", "provider_team", "player"], "true"),
}


def search_once(engine: Engine) -> None:
    """Use what the database itself knows: the claims of rows that several loads hold, and what linking gives."""
    if not engine.execute("DELETE FROM footsql_meta.search_pending RETURNING is_pending"):
        return
    for ledger in _LEDGERS:
        ledger.notice(engine)
        merged = ledger.merged(engine, f"FROM {ledger.claims}")
        ledger.update_loaded(engine, f"({merged})", ledger.claimed(engine))
    _restore_links(engine)
    for ledger in _LEDGERS:
        ledger.notice(engine)


def _restore_links(engine: Engine) -> None:
    names = [name for name in LINKED if name != "is_preferred"]
    values = []
    for name in names:
        # A shot that stands as its file has it may be waiting for an alias, so that is no correction.
        is_as_in_file = f"old.{name} IS NOT DISTINCT FROM {SHOTS.derived[name]}"
        values.append(f"if({is_as_in_file}, old.{name}, new.{name}) AS {name}")
    links, _ = find_links(engine)
    rows = f"(SELECT shot_id, {', '.join(values)} FROM {SHOTS.loaded} old JOIN {links} new USING (shot_id))"
    SHOTS.update_loaded(engine, rows, names)


def search_with_files(engine: Engine, ledger: Ledger, incoming: str, repeats: Mapping[int, int]) -> None:
    """Use the files being loaded. `repeats` gives the earlier load of each that was read just so before."""
    inherited = f"""(
        SELECT {ledger.id}, load_id AS first_load FROM {ledger.loaded} ANTI JOIN {ledger.claims} USING ({ledger.id})
        WHERE is_inherited
    )"""
    if not engine.execute(f"FROM {inherited} LIMIT 1"):
        return
    rows = f"FROM {incoming} JOIN {inherited} USING ({ledger.id})"
    if ledger.table in _HASHED:
        names, is_hashed = _HASHED[ledger.table]
        ledger.update_loaded(engine, f"({rows} WHERE {is_hashed})", names)
    if repeats:
        is_own_file = " OR ".join(f"(load_id = {new} AND first_load = {old})" for new, old in repeats.items())
        own_rows = f"(SELECT *, false AS is_inherited {rows} WHERE {is_own_file})"
        ledger.update_loaded(engine, own_rows, [*ledger.claimed(engine), "is_inherited"])
    ledger.notice(engine)
