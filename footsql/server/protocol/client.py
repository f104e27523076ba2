"""One client's connection, from login to goodbye, on a thread of its own."""

import hmac
import logging
import secrets
import socket
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from footsql.errors import Error
from footsql.server.catalogue.schema import DATABASE_NAME
from footsql.server.failures import Fatal, sqlstate
from footsql.server.limits import IDLE_SECONDS
from footsql.server.protocol.conversation import Conversation
from footsql.server.protocol.login import CancelRequest, authenticate, read_startup
from footsql.server.protocol.messages import Gone, Wire
from footsql.server.session.session import Session

if TYPE_CHECKING:
    from footsql.server.listener import Server

_log = logging.getLogger("footsql.server")
# How long a client that is over its time may take to read the error.
_GRACE_SECONDS = 2
# How long a dismissed client may take to read what is being sent, and so get a proper goodbye.
_PARTING_SECONDS = 1


class Client:
    def __init__(self, server: "Server", connection: socket.socket, pid: int) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        # Other threads watch and close the connection through this copy, which stays clear of TLS.
        self._handle = connection.dup()
        self._handle.setblocking(False)
        connection.settimeout(IDLE_SECONDS)
        self._wire = Wire(connection)
        self._server = server
        self._pid = pid
        self._secret = secrets.token_bytes(4)
        self._login_deadline = time.monotonic() + server.limits.login_seconds
        self._farewell: Fatal | None = None
        self._dismissed_at: float | None = None
        self.session: Session | None = None

    def run(self) -> None:
        try:
            self._converse()
        except Error as error:
            self._farewell = Fatal(sqlstate(error), error.message)
        except (Gone, OSError):
            pass
        except Exception:
            _log.exception("A connection failed unexpectedly.")
        finally:
            if self.session:
                self.session.close()
            self._wire.close(self._farewell)
            self._server.leave(self._pid)  # only now, as a server that is shutting down exits once all have left
            self._handle.close()

    def _converse(self) -> None:
        server = self._server
        parameters = read_startup(self._wire, server.tls, server.needs_tls)
        if isinstance(parameters, CancelRequest):
            if target := server.clients.get(parameters.pid):
                target.cancel(parameters.secret)
            return
        account = authenticate(self._wire, server.accounts, parameters.pop("user", ""))
        if (name := parameters.pop("database", "")) not in ("", DATABASE_NAME):
            raise Fatal("3D000", f'database "{name}" does not exist. Connect to "{DATABASE_NAME}".')
        with server.admission():
            self.session = Session(server.db, account, server.vetting, server.limits, self._pid)
        self.session.settings.start(parameters)
        self._wire.send(b"K", self._pid.to_bytes(4) + self._secret)
        Conversation(self._wire, self.session).run()

    def cancel(self, secret: bytes) -> None:
        if self.session and hmac.compare_digest(secret, self._secret):
            self.session.clock.stop("canceling statement due to user request")

    def dismiss(self, state: str, message: str) -> None:
        """End the connection from another thread, telling the client why."""
        self._farewell = Fatal(state, message)
        if self.session:
            self.session.clock.stop(message)
        self._dismissed_at = self._dismissed_at or time.monotonic()
        is_stuck = self._wire.is_sending and time.monotonic() - self._dismissed_at > _PARTING_SECONDS
        with suppress(OSError):
            self._handle.shutdown(socket.SHUT_RDWR if is_stuck else socket.SHUT_RD)

    def watch(self) -> None:
        """Enforce the time limits, and stop work that nobody waits for. The server calls this often."""
        if self._farewell:
            self.dismiss(self._farewell.state, self._farewell.message)
        elif self.session is None:
            if time.monotonic() > self._login_deadline:
                self.dismiss("57014", f"Logging in took over {self._server.limits.login_seconds:g} s.")
        elif (late := self.session.clock.watch()) is not None:
            is_stuck = late > _GRACE_SECONDS and self._wire.is_sending
            if is_stuck or self._has_vanished():
                self.dismiss("08006", "The client stopped reading.")

    def _has_vanished(self) -> bool:
        try:
            return self._handle.recv(1, socket.MSG_PEEK) == b""
        except BlockingIOError:
            return False
        except OSError:
            return True
