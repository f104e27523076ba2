"""Opens the records that pandas saves whole in a CSV cell, so that such a file reads as its JSON does."""

import ast
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from footsql.load.reading.grid import Grid
from footsql.load.reading.records import Record, cell_text, flatten, headings_of
from footsql.load.reading.sheet import key
from footsql.load.shots.sheet import header_row
from footsql.load.shots.vocabulary import RECORDS

_RECORD_KEYS = {key(heading) for heading in RECORDS.split()}


def open_records(grid: Grid, named: Mapping[str, str]) -> Grid:
    """Replace a column of cells like {'name': 'Ada', 'id': 7} by `player.name` and `player.id`."""
    header = header_row(grid, named)
    is_named = {key(heading) for heading in named.values()}
    # From the right, so that the columns still to be opened keep their places.
    for column, heading in reversed(list(enumerate(grid.row(header)))):
        if key(heading) in _RECORD_KEYS - is_named:
            grid = _open_column(grid, header, column)
    return grid


def _open_column(grid: Grid, header: int, column: int) -> Grid:
    heading = grid.row(header)[column]
    codes, rows = np.unique(grid.codes[:, column], return_inverse=True)
    records = [flatten(_record(text), f"{heading}.") for text in grid.texts(codes)]
    fields = headings_of(records)
    plain_cells = np.count_nonzero(codes) - sum(map(bool, records)) - 1  # less the heading
    if not fields or plain_cells > len(codes) / 2:
        return grid

    # The grid holds each text once, so the new ones go after its own, and the cells become their places.
    texts = [cell_text(record.get(field)) for record in records for field in fields]
    new_texts = list(dict.fromkeys(fields + texts))
    values = pa.concat_arrays([grid.values, pa.array(new_texts, grid.values.type)])
    places = {text: place for place, text in enumerate(new_texts, len(grid.values))}
    places[""] = 0

    distinct = np.array([places[text] for text in texts], np.int32)
    opened = distinct.reshape(len(records), len(fields))[rows]
    is_header = rows == rows[header]  # joined files repeat it
    opened[is_header] = [places[field] for field in fields]
    before, _, after = np.hsplit(grid.codes, [column, column + 1])
    return replace(grid, values=values, codes=np.hstack([before, opened, after]))


def _record(text: str) -> Record:
    """Read a dict as JSON or Python writes it. Any other text holds no fields."""
    if not text.startswith("{"):
        return {}
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            record = parse(text)
            return record if isinstance(record, dict) else {}
    return {}
