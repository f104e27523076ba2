"""Opens the database for serving, accepts clients, watches over them, and shuts down."""

import ipaddress
import selectors
import socket
import ssl
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import Any, Self

from footsql.database import connect
from footsql.database.failures import plain_errors
from footsql.errors import Error
from footsql.rights.vetting import Vetting
from footsql.server import sqlstates
from footsql.server.access.accounts import Accounts
from footsql.server.catalogue.schema import install
from footsql.server.failures import Fatal
from footsql.server.limits import Limits
from footsql.server.memory import SharedMemory
from footsql.server.owner.host import Host
from footsql.server.protocol.client import Client
from footsql.server.protocol.messages import Wire
from footsql.server.service import Service
from footsql.stats.memory import BUDGET

_TICK_SECONDS = 0.1
_SHUTDOWN_SECONDS = 10
# Clients that have yet to log in have places of their own, so that they cannot take those of real users.
_LOGINS_AT_ONCE = 200


def tls_context(certificate: str, key: str | None) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key)
    except OSError as error:
        raise Error(f"The TLS certificate and key must be a matching pair of PEM files. ({error})") from error
    return context


def _listen(host: str, port: int, has_tls: bool) -> tuple[socket.socket, bool]:
    """Return a listening socket, and whether it needs TLS because other machines can reach it."""
    try:
        candidates = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        ipv4 = [candidate for candidate in candidates if candidate[0] == socket.AF_INET]
        family, *_, address = (ipv4 or candidates)[0]
        needs_tls = not ipaddress.ip_address(address[0]).is_loopback
        if needs_tls and not has_tls:
            raise Error(f"Serving on {host}, beyond this machine, needs TLS. Give --tls-cert and --tls-key.")
        return socket.create_server(address, family=family, backlog=_LOGINS_AT_ONCE), needs_tls
    except (OSError, UnicodeError) as error:
        raise Error(f"Cannot listen on {host}, port {port}. Give another --host or --port. ({error})") from error


class Server:
    """Use it as a context manager, and call `run`. `stop` may be called from a signal handler."""

    def __init__(self, path: str, host: str, port: int, tls: ssl.SSLContext | None, limits: Limits) -> None:
        self.limits = limits
        self._clients: dict[int, Client] = {}  # by process id
        self._pids = count(1)
        self._stopping = False
        with ExitStack() as stack, plain_errors():
            listening, needs_tls = _listen(host, port, has_tls=tls is not None)
            self._socket = stack.enter_context(listening)
            self.port: int = self._socket.getsockname()[1]
            self.db = stack.enter_context(connect(path))
            self.accounts = Accounts(path)
            private = stack.enter_context(tempfile.TemporaryDirectory(prefix="footsql-", ignore_cleanup_errors=True))
            install(self.db.engine)
            self._lock_down(private)
            self.vetting = Vetting(self._fetch)
            spare = stack.enter_context(self.db.session())
            stack.enter_context(SharedMemory(spare.engine, limits.memory))
            stack.callback(Host(self.db, private, self.vetting.forget).close)
            self._service = Service(self.db, self.accounts, self.vetting, limits, tls, needs_tls)
            self._stack = stack.pop_all()

    def _fetch(self, sql: str) -> list[tuple[Any, ...]]:
        with self.db.engine.connection.cursor() as cursor:  # any session's thread may ask
            return cursor.execute(sql).fetchall()

    def _lock_down(self, private: str) -> None:
        """Take files and extensions away from DuckDB, for good. Backups pass through the one folder left."""
        staging = Path(private, "staging")
        staging.mkdir()
        settings = {
            "memory_limit": self.limits.memory,
            "show_behavior": "table",
            "autoload_known_extensions": False,
            "allowed_directories": [str(staging)],
            "enable_external_access": False,
        }
        for name, value in settings.items():
            self.db.engine.execute(f"SET GLOBAL {name} = ?", [value])

    def run(self) -> None:
        self._socket.setblocking(False)
        last_watched = 0.0
        with selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_READ)
            while not self._stopping:
                if selector.select(_TICK_SECONDS):
                    self._accept()
                if time.monotonic() - last_watched >= _TICK_SECONDS:
                    last_watched = time.monotonic()
                    self._watch()

    def stop(self) -> None:
        self._stopping = True

    def _accept(self) -> None:
        try:
            connection, _ = self._socket.accept()
            if len(self._clients) >= self.limits.connections + _LOGINS_AT_ONCE:
                Wire(connection).close(
                    Fatal(sqlstates.TOO_MANY_CONNECTIONS, "Too many clients are logging in. Try again shortly.")
                )
                return
            client = Client(self._service, connection, next(self._pids))
        except OSError:  # the client has already gone, or the process is out of file handles
            time.sleep(0.01)
            return
        self._clients[client.pid] = client
        threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client: Client) -> None:
        try:
            client.run()
        finally:
            del self._clients[client.pid]  # only now, as a server that is shutting down exits once all have left
            client.close()

    def _watch(self) -> None:
        BUDGET.give_back()
        clients = list(self._clients.values())
        for client in clients:
            client.watch()
        with suppress(Error):
            if self.accounts.have_changed():
                self._dismiss_removed(clients)

    def _dismiss_removed(self, clients: list[Client]) -> None:
        for client in clients:
            if client.session is None:
                continue
            account = client.session.account
            if self.accounts.find(account.name) != account:
                client.dismiss(sqlstates.INVALID_AUTHORIZATION_SPECIFICATION, "This account has been removed.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()
        deadline = time.monotonic() + _SHUTDOWN_SECONDS
        while self._clients and time.monotonic() < deadline:
            for client in list(self._clients.values()):
                client.dismiss(sqlstates.ADMIN_SHUTDOWN, "The server is shutting down.")
            time.sleep(0.02)
        self._stack.close()
