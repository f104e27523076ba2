"""What one client may use."""

from dataclasses import dataclass

IDLE_SECONDS = 24 * 3600
# Prepared statements, portals and savepoints: each kind, on each connection.
OPEN_OBJECTS = 5000


@dataclass(frozen=True)
class Limits:
    """The limits that `footsql serve` has options for."""

    connections: int = 100
    message_megabytes: int = 16
    login_seconds: float = 10
    statement_seconds: float = 300
    memory: str = "4GB"
