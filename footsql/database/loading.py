"""The loading methods of `Database`."""

from footsql.engine import Engine


class Loading:
    engine: Engine
