"""Renames a table's columns as --column asks, and says what they hold."""

from collections import Counter
from collections.abc import Mapping

import pyarrow as pa

from footsql.errors import LoadError, counted, suggest
from footsql.load.reading.result import Reading, digest_with
from footsql.load.reading.sheet import key
from footsql.load.tables.rows import fold


def rename(reading: Reading, columns: Mapping[str, str]) -> None:
    """`columns` maps each new name to the file's heading."""
    headings = reading.rows.column_names
    reading.columns = {name: _find(heading, headings) for name, heading in columns.items()}
    new_names = {heading: name for name, heading in reading.columns.items()}
    if len(new_names) < len(columns):
        raise LoadError("--column gives one column two names. Keep one of them.")

    names = [new_names.get(heading, heading) for heading in headings]
    for name, count in Counter(map(fold, names)).items():
        if count > 1:
            raise LoadError(f"--column would leave two columns called '{name}'. Rename the other one too.")
    reading.rows = reading.rows.rename_columns(names)
    reading.digest = digest_with(reading.digest, sorted(new_names.items()))


def _find(wanted: str, headings: list[str]) -> str:
    if wanted in headings:
        return wanted
    for heading in headings:
        if key(heading) == key(wanted):
            return heading
    raise LoadError(f"It has no column '{wanted}', which --column names.{suggest(wanted, headings)}")


def glance(rows: pa.Table) -> str:
    """Return a line such as '264 rows, 5 columns: 3 of numbers, 2 of text'."""
    contents = Counter(map(_content, rows.schema.types))
    shares = ", ".join(f"{count:,} {content}" for content, count in contents.most_common())
    return f"{counted(len(rows), 'row')}, {counted(rows.num_columns, 'column')}: {shares}"


def _content(kind: pa.DataType) -> str:
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return "of numbers"
    if pa.types.is_temporal(kind):
        return "of dates or times"
    if pa.types.is_boolean(kind):
        return "of true or false"
    if pa.types.is_nested(kind):
        return "nested"
    return "empty" if pa.types.is_null(kind) else "of text"
