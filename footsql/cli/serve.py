"""`footsql serve`."""

import signal
import sys
import threading
from typing import TYPE_CHECKING, Any

import click

from footsql.cli.context import database_path, say
from footsql.server.limits import Limits

if TYPE_CHECKING:
    from footsql.server.listener import Server

_FIRST_ACCOUNT = "analyst"
_COUNT = click.IntRange(min=1)
_SECONDS = click.FloatRange(min=0, min_open=True)
_PEM = click.Path(exists=True, dir_okay=False)


@click.command(context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="The address to listen on. Beyond loopback it needs TLS.")
@click.option("--port", type=click.IntRange(0, 65535), default=5432, help="The port. 0 takes any free one.")
@click.option("--tls-cert", type=_PEM, help="A PEM file with the server's certificate chain.")
@click.option("--tls-key", type=_PEM, help="A PEM file with its private key, if that is separate.")
@click.option("--max-connections", "connections", type=_COUNT, default=Limits.connections, help="Clients at once.")
@click.option(
    "--max-message", "message_megabytes", type=click.IntRange(1, 1024), default=Limits.message_megabytes,
    help="The largest statement or set of parameters, in MiB.",
)  # fmt: skip
@click.option("--login-timeout", "login_seconds", type=_SECONDS, default=Limits.login_seconds, help="In seconds.")
@click.option(
    "--statement-timeout", "statement_seconds", type=_SECONDS, default=Limits.statement_seconds, help="In seconds."
)
@click.option("--memory", default=Limits.memory, help="Memory for all queries and fits together, such as 2GB or 50%.")
def serve(host: str, port: int, tls_cert: str | None, tls_key: str | None, **limits: Any) -> None:
    """Serve the database to PostgreSQL clients. The other commands keep working meanwhile."""
    from footsql.server.listener import Server, tls_context

    if tls_key and not tls_cert:
        raise click.UsageError("--tls-key needs --tls-cert.")
    if database_path() == ":memory:":
        raise click.UsageError("The server needs a database file. Give one with --db.")
    tls = tls_context(tls_cert, tls_key) if tls_cert else None
    _allow_deep_recursion()
    with Server(database_path(), host, port, tls, Limits(**limits)) as server:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: server.stop())
        address = f"[{host}]:{server.port}" if ":" in host else f"{host}:{server.port}"
        if not server.accounts.all():
            _make_first_account(server, address, uses_tls=tls is not None)
        say([f"Serving {database_path()} on {address} as the database footsql. Ctrl-C stops it."])
        server.run()
    say(["Stopped."])


def _allow_deep_recursion() -> None:
    """Vetting reads parse trees as deep as DuckDB allows, which is deeper than Python does."""
    sys.setrecursionlimit(10_000)
    threading.stack_size(16 * 2**20)


def _make_first_account(server: "Server", address: str, uses_tls: bool) -> None:
    from footsql.server.access.accounts import new_password

    password = new_password()
    server.accounts.add(_FIRST_ACCOUNT, "analyst", password)
    options = "?sslmode=require" if uses_tls else ""
    say(["Made the first account. Keep its connection string, as the password is shown only now:"])
    click.echo(f"postgresql://{_FIRST_ACCOUNT}:{password}@{address}/footsql{options}")
