"""Gives each row of players the id that its player has in every table of that team and season."""

from collections import Counter

import pyarrow as pa

from footsql.engine import Engine
from footsql.load.ledger.ids import family_member, find_family
from footsql.load.ledger.tables import PLAYERS

_MOST_NAMESAKES = 4  # in one squad
_BORN = "coalesce({0}.extra->>'Born', {0}.extra->>'born')"


def player_ids(engine: Engine, rows: pa.Table) -> pa.ChunkedArray:
    """An id stands for a row's `identity` and a number, which tells a squad's players of one name apart."""
    incoming = engine.register(rows)
    # Without a season, only the players' ages tell one year's file from the next.
    undated = f"SELECT identity || '|1' AS identity, age FROM {incoming} WHERE season IS NULL"
    family = find_family(engine, PLAYERS, undated, is_same="old.age IS NOT DISTINCT FROM new.age")
    row_id = f"if(season IS NULL, {family_member(family)}, {family_member(0)})"

    names = rows["identity"].to_pylist()
    numbers = _number_namesakes(names, _likely_numbers(engine, incoming, row_id))
    identities = pa.array([f"{name}|{number}" for name, number in zip(names, numbers)])
    numbered = engine.register(rows.select(["row_index", "season"]).append_column("identity", identities))
    return engine.connection.sql(f"SELECT {row_id} FROM {numbered} ORDER BY row_index").to_arrow_table().column(0)


def _likely_numbers(engine: Engine, incoming: str, row_id: str) -> list[tuple[int, int]]:
    """Pair rows with the numbers of the stored players of their name, the most alike first.

    Tables are sorted in many ways, and that of keepers has only one of two namesakes, so the order alone will not do.
    """
    return engine.execute(f"""
        WITH new AS (
            SELECT *, {row_id} AS {PLAYERS.id} FROM (
                SELECT * REPLACE (identity || '|' || number AS identity)
                FROM {incoming}, range(1, {_MOST_NAMESAKES} + 1) numbers (number)
            )
        ), pairs AS (
            SELECT row_index, number,
                   {_BORN.format("old")} = {_BORN.format("new")} AS same_birth,
                   old.primary_position = new.primary_position AS same_position,
                   abs(old.age - new.age) AS years_apart,
                   abs(old.minutes - new.minutes) AS minutes_apart
            FROM new JOIN {PLAYERS.table} old USING ({PLAYERS.id})
        )
        SELECT row_index, number FROM pairs
        ORDER BY same_birth DESC, years_apart > 1, same_position DESC, years_apart, minutes_apart, row_index, number
    """)


def _number_namesakes(names: list[str], likely: list[tuple[int, int]]) -> list[int]:
    """Give each row its likeliest number that is free, or else the lowest."""
    numbers = [0] * len(names)
    taken = set()
    for row, number in likely:
        if not numbers[row] and (names[row], number) not in taken:
            numbers[row] = number
            taken.add((names[row], number))

    last: Counter[str] = Counter()
    for row, name in enumerate(names):
        while not numbers[row]:
            last[name] += 1
            if (name, last[name]) not in taken:
                numbers[row] = last[name]
    return numbers
