"""Recognises corrections that were made in format 3, which kept no record of them.

Each step puts what the files must have said into the loaded table. Whatever then differs from it is a correction.
"""

from collections.abc import Iterable, Mapping

from footsql.engine import Engine
from footsql.load.ledger import Ledger
from footsql.load.linking import LINKED, find_links
from footsql.load.match_ids import MATCHES, OWN_ID
from footsql.load.row_ids import PLAYERS, SHOTS

# The columns that a row's id is a hash of, and the rows of a file that have such an id.
_HASHED = {
    MATCHES.table: (["league", "match_date", "home_team", "away_team"], f"match_id = {OWN_ID}"),
    PLAYERS.table: (["league", "season", "team", "player"], "true"),
}


def search_once(engine: Engine, ledgers: Iterable[Ledger]) -> None:
    """Use what the database itself knows: the claims of rows that several loads hold, and what linking gives."""
    if not engine.execute("DELETE FROM footsql_meta.search_pending RETURNING is_pending"):
        return
    for ledger in ledgers:
        ledger.notice(engine)
        ledger.update_loaded(engine, f"({ledger.merged(engine, f'FROM {ledger.claims}')})", ledger.claimed(engine))
    # A shot that stands as its file has it may be waiting for an alias, so that is no correction.
    values = ", ".join(
        f"if(old.{name} IS NOT DISTINCT FROM {SHOTS.derived[name]}, old.{name}, new.{name}) AS {name}"
        for name in LINKED
        if name != "is_preferred"
    )
    links, _ = find_links(engine)
    rows = f"(SELECT shot_id, {values} FROM {SHOTS.loaded} old JOIN {links} new USING (shot_id))"
    SHOTS.update_loaded(engine, rows, [name for name in LINKED if name != "is_preferred"])
    for ledger in ledgers:
        ledger.notice(engine)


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
