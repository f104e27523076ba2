"""One DuckDB connection, as loaders, models and plug-ins see it."""

from footsql.engine.engine import Engine
from footsql.engine.user_sql import Source

__all__ = ["Engine", "Source"]
