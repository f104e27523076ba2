"""The start of a connection: TLS, the start-up message and SCRAM-SHA-256."""

import re
import ssl
from typing import NamedTuple

from scramp import ScramException, ScramMechanism

from footsql.server.access.accounts import Account, Accounts
from footsql.server.failures import Fatal
from footsql.server.protocol.messages import LOGIN_MESSAGE_BYTES, Fields, Wire, malformed, text

_CANCEL, _TLS, _GSS = 80877102, 80877103, 80877104
_MECHANISM = "SCRAM-SHA-256"


class CancelRequest(NamedTuple):
    pid: int
    secret: bytes


def read_startup(wire: Wire, tls: ssl.SSLContext | None, needs_tls: bool) -> dict[str, str] | CancelRequest:
    """Agree on encryption, and return the client's parameters."""
    offers, encrypted = {_TLS, _GSS}, False
    while (code := (fields := wire.read_body(LOGIN_MESSAGE_BYTES)).int32()) in offers:
        offers.remove(code)
        wire.write(b"S" if code == _TLS and tls else b"N")
        wire.flush()
        if code == _TLS and tls:
            wire.start_tls(tls)
            encrypted = True
    if code == _CANCEL:
        return CancelRequest(fields.int32(), fields.rest())
    if code >> 16 != 3:
        raise Fatal("0A000", "This server speaks version 3 of the PostgreSQL protocol.")
    if needs_tls and not encrypted:
        raise Fatal("28000", "This server requires TLS. Connect with sslmode=require or verify-full.")
    # No encoding has been agreed yet, and a program's name in its own one is no reason to turn it away.
    parameters = {name.lower(): fields.terminated().decode(errors="replace") for name in iter(fields.text, "")}
    extensions = [name for name in parameters if name.startswith("_pq_.")]
    if code & 0xFFFF or extensions:
        wire.send(b"v", (3 << 16).to_bytes(4) + len(extensions).to_bytes(4) + b"".join(map(text, extensions)))
    return {name: value for name, value in parameters.items() if name not in extensions}


def authenticate(wire: Wire, accounts: Accounts, user: str) -> Account:
    """Return the account once the client has proved its password. An unknown name fails like a wrong password."""
    account = accounts.find(user)
    verifier = account.verifier if account else accounts.decoy(user)
    scram = ScramMechanism(_MECHANISM).make_server(lambda _: verifier)
    fields = _ask(wire, 10, text(_MECHANISM) + b"\0")
    if fields.text() != _MECHANISM:
        raise malformed(f"the only way to log in is {_MECHANISM}")
    try:
        first = (fields.value() or b"").decode()
        # PostgreSQL's clients leave SCRAM's own user name empty. scramp refuses that, but the proof covers it.
        scram.set_client_first(re.sub(r",n=[^,]*", ",n=user", first, count=1))
        scram.client_first_bare = first.split(",", 2)[2]
        scram.set_client_final(_ask(wire, 11, scram.get_server_first().encode()).rest().decode())
    except (ScramException, ValueError, LookupError):
        account = None
    if account is None:
        raise Fatal("28P01", f'password authentication failed for user "{user}"')
    wire.send(b"R", (12).to_bytes(4) + scram.get_server_final().encode())
    wire.send(b"R", (0).to_bytes(4))
    return account


def _ask(wire: Wire, step: int, data: bytes) -> Fields:
    wire.send(b"R", step.to_bytes(4) + data)
    wire.flush()
    kind, fields = wire.read(LOGIN_MESSAGE_BYTES)
    if kind != b"p":
        raise malformed("a password exchange should come first")
    return fields
