"""Ids that a later download of the same data gets again.

An id is a hash of what identifies the row. Rows that name no match or season could be alike by chance in two files, so
their ids also hold the number of a family: the downloads of one file.
"""

from itertools import count

from footsql.engine import Engine
from footsql.load.ledger.claims import Ledger
from footsql.load.queries import count_rows

_FAMILIES = 1024


def hashed(text: str, bits: int) -> str:
    """Return SQL for an id that is the same in every database and every version of DuckDB."""
    return f"(md5_number_lower({text}) >> {64 - bits})::BIGINT"


def family_member(family: int) -> str:
    """Return SQL for the id of a row that has a column `identity`."""
    return f"{hashed('identity', 53)} * {_FAMILIES} + {family}"


def without_family(row_id: str) -> str:
    """Return SQL for the hash of the identity in an id."""
    return f"{row_id} // {_FAMILIES}"


def find_family(engine: Engine, ledger: Ledger, rows: str, is_same: str) -> int:
    """Tell a new download of an earlier file from another file that happens to share some rows.

    Rows that name no match or season can only be judged together: they are the earlier file's if most of them are.
    `is_same` is SQL for whether rows `old` and `new` of one identity agree. The answer is the rows' family.
    """
    size = count_rows(engine, f"({rows})")
    if not size:
        return 0
    overlaps = engine.execute(f"""
        SELECT old.{ledger.id} % {_FAMILIES}, count(*) FILTER ({is_same}), max(added + changed + unchanged)
        FROM ({rows}) new
        JOIN {ledger.loaded} old ON {without_family(f"old.{ledger.id}")} = {hashed("identity", 53)}
        JOIN loads USING (load_id)
        GROUP BY ALL ORDER BY 2 DESC
    """)
    taken = set()
    for family, shared, earlier_size in overlaps:
        if shared > min(size, earlier_size) / 2:
            return int(family)
        taken.add(family)
    return next(family for family in count() if family not in taken)
