"""What the server's clients share: the database, the accounts, and a limited number of sessions."""

import hmac
import ssl
import threading
from dataclasses import dataclass, field

from footsql.database import Database
from footsql.rights.vetting import Vetting
from footsql.server import sqlstates
from footsql.server.access.accounts import Account, Accounts
from footsql.server.failures import Fatal
from footsql.server.limits import Limits
from footsql.server.session.session import Session


@dataclass
class Service:
    db: Database
    accounts: Accounts
    vetting: Vetting
    limits: Limits
    tls: ssl.SSLContext | None
    needs_tls: bool
    _sessions: dict[int, Session] = field(default_factory=dict, init=False)  # by process id
    _admitting: threading.Lock = field(default_factory=threading.Lock, init=False)

    def admit(self, account: Account, pid: int) -> Session:
        """Open a session, if there is a place for one."""
        with self._admitting:
            most = self.limits.connections
            if len(self._sessions) >= most:
                message = f"The server has its limit of {most} connections. Close one, or raise --max-connections."
                raise Fatal(sqlstates.TOO_MANY_CONNECTIONS, message)
            session = Session(self.db, account, self.vetting, self.limits, pid)
            self._sessions[pid] = session
        return session

    def release(self, pid: int) -> None:
        """Free a client's place, if it had one."""
        self._sessions.pop(pid, None)

    def cancel(self, pid: int, secret: bytes) -> None:
        """Stop a session's statement, for whoever knows the secret that its client was given."""
        session = self._sessions.get(pid)
        if session and hmac.compare_digest(secret, session.cancel_secret):
            session.clock.stop("canceling statement due to user request")
