"""Opens and migrates a database, and runs statements. Every door goes through here."""

from footsql.database.database import Database, connect
from footsql.database.result import Result

__all__ = ["Database", "Result", "connect"]
