"""The PostgreSQL type in which each DuckDB type travels."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from footsql.server import sqlstates
from footsql.server.failures import ServerError


class PgType(NamedTuple):
    name: str
    oid: int
    array_oid: int
    size: int  # in bytes, or -1 if it varies
    category: str  # pg_type's typcategory, such as N for numbers and S for strings
    title: str  # as SQL spells it
    duckdb: str | None  # what a parameter is cast to; None where the value is better left to speak for itself
    element: "PgType | None" = None

    @property
    def array(self) -> "PgType":
        return PgType(
            name=f"_{self.name}",
            oid=self.array_oid,
            array_oid=0,
            size=-1,
            category="A",
            title=f"{self.title}[]",
            duckdb=_list_of(self),
            element=self,
        )


def _list_of(element: PgType) -> str | None:
    if element.duckdb:
        return f"{element.duckdb}[]"
    return "VARCHAR[]" if element.category == "S" else None


_SCALARS = [
    PgType("bool", 16, 1000, 1, "B", "boolean", "BOOLEAN"),
    PgType("bytea", 17, 1001, -1, "U", "bytea", "BLOB"),
    PgType("char", 18, 1002, 1, "S", '"char"', None),
    PgType("name", 19, 1003, 64, "S", "name", None),
    PgType("int8", 20, 1016, 8, "N", "bigint", "BIGINT"),
    PgType("int2", 21, 1005, 2, "N", "smallint", "SMALLINT"),
    PgType("int4", 23, 1007, 4, "N", "integer", "INTEGER"),
    PgType("text", 25, 1009, -1, "S", "text", None),
    PgType("oid", 26, 1028, 4, "N", "oid", "UINTEGER"),
    PgType("json", 114, 199, -1, "U", "json", "JSON"),
    PgType("float4", 700, 1021, 4, "N", "real", "FLOAT"),
    PgType("float8", 701, 1022, 8, "N", "double precision", "DOUBLE"),
    PgType("bpchar", 1042, 1014, -1, "S", "character", None),
    PgType("varchar", 1043, 1015, -1, "S", "character varying", None),
    PgType("date", 1082, 1182, 4, "D", "date", "DATE"),
    PgType("time", 1083, 1183, 8, "D", "time without time zone", "TIME"),
    PgType("timestamp", 1114, 1115, 8, "D", "timestamp without time zone", "TIMESTAMP"),
    PgType("timestamptz", 1184, 1185, 8, "D", "timestamp with time zone", "TIMESTAMPTZ"),
    PgType("interval", 1186, 1187, 16, "T", "interval", "INTERVAL"),
    PgType("numeric", 1700, 1231, -1, "N", "numeric", None),
    PgType("uuid", 2950, 2951, 16, "U", "uuid", "UUID"),
    PgType("jsonb", 3802, 3807, -1, "U", "jsonb", "JSON"),
]
BY_NAME = {kind.name: kind for scalar in _SCALARS for kind in (scalar, scalar.array)}
BY_OID = {kind.oid: kind for kind in BY_NAME.values()}
TEXT = BY_NAME["text"]

# Any other type travels as text. A list of lists, or of one of the nested types, travels as JSON.
NESTED = ("STRUCT", "TUPLE", "MAP", "UNION", "VARIANT")
_DUCKDB_TYPES = {
    "bool": ["BOOLEAN"],
    "bytea": ["BLOB"],
    "int2": ["TINYINT", "UTINYINT", "SMALLINT"],
    "int4": ["USMALLINT", "INTEGER"],
    "int8": ["UINTEGER", "BIGINT"],
    "numeric": ["UBIGINT", "HUGEINT", "UHUGEINT", "BIGNUM", "DECIMAL"],
    "float4": ["FLOAT"],
    "float8": ["DOUBLE"],
    "json": ["JSON", *NESTED],
    "date": ["DATE"],
    "time": ["TIME", "TIME_NS"],
    "timestamp": ["TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"],
    "timestamptz": ["TIMESTAMP WITH TIME ZONE"],
    "interval": ["INTERVAL"],
    "uuid": ["UUID"],
}
FROM_DUCKDB = {duckdb: BY_NAME[name] for name, group in _DUCKDB_TYPES.items() for duckdb in group}
# pg_index writes these lists as `1 2`, and drivers read them so.
VECTOR = BY_NAME["_int2"]._replace(name="int2vector", oid=22)
_VECTOR_COLUMNS = ("indkey", "indoption")
# The types that DuckDB cannot tell from others, each with those that it may be held as.
_LABELLED = {
    **dict.fromkeys(["varchar", "name", "char", "bpchar"], ("text",)),
    **dict.fromkeys(["_varchar", "_name"], ("_text",)),
    "numeric": ("text", "int2", "int4", "int8", "float8"),
    "jsonb": ("json",),
}
_LABEL = "\x1f"
_LETTER_COLUMNS = {
    *("relkind", "relpersistence", "relreplident", "typtype", "typcategory", "typdelim", "typstorage", "typalign"),
    *("contype", "confupdtype", "confdeltype", "confmatchtype", "attidentity", "attgenerated", "attstorage", "prokind"),
}
_MAX_COLUMNS = 32_767
_DECIMAL = re.compile(r"DECIMAL\((\d+),(\d+)\)")
_LIST = re.compile(r"\[\d*\]$")


class Column(NamedTuple):
    name: str
    type: PgType
    source: str  # DuckDB's type

    @property
    def modifier(self) -> int:
        """A decimal's precision and scale, packed as PostgreSQL does."""
        digits = _DECIMAL.fullmatch(self.source)
        if not digits:
            return -1
        precision, scale = map(int, digits.groups())
        return (precision << 16 | scale) + 4


def columns_of(names: Sequence[str], types: Sequence[object], in_catalogue: bool) -> list[Column]:
    if len(names) > _MAX_COLUMNS:
        raise ServerError(sqlstates.TOO_MANY_COLUMNS, f"A result has at most {_MAX_COLUMNS:,} columns. Select fewer.")
    columns = []
    for name, source in zip(names, map(str, types)):
        is_vector = in_catalogue and name in _VECTOR_COLUMNS and source == "SMALLINT[]"
        kind = VECTOR if is_vector else pg_type(source, in_catalogue)
        title, _, label = name.rpartition(_LABEL)
        if title and label in _LABELLED:
            name = title
            kind = BY_NAME[label] if kind.name in _LABELLED[label] else kind
        columns.append(Column(name, kind, source))
    return columns


def labelled(name: str, kind: str) -> str:
    """Return a name for a result's column that has `columns_of` send it as this type."""
    return f"{name}{_LABEL}{kind}" if kind in _LABELLED else name


def catalogue_type(column: str, is_standard: bool) -> str:
    """Return PostgreSQL's type for a column of text in pg_catalog, or in the standard's information_schema."""
    if is_standard:
        return "name" if column.endswith(("_name", "_schema", "_catalog", "_owner")) else "varchar"
    if column in _LETTER_COLUMNS:
        return "char"
    return "name" if column.endswith(("name", "owner", "tablespace", "label")) and column != "name" else "text"


def element_of(source: str) -> str:
    return _LIST.sub("", source)


@lru_cache(maxsize=1024)
def pg_type(source: str, in_catalogue: bool = False) -> PgType:
    """Return the type for one of DuckDB's. The catalogue keeps object ids as UINTEGER."""
    element = element_of(source)
    base = element.split("(")[0]
    if _LIST.search(element) or base in NESTED:
        return BY_NAME["json"]
    is_oid = in_catalogue and base == "UINTEGER"
    scalar = BY_NAME["oid"] if is_oid else FROM_DUCKDB.get(base, TEXT)
    return scalar if element == source else scalar.array
