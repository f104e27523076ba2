"""The start of a connection: TLS, the start-up message and SCRAM-SHA-256."""

import re
import ssl
from typing import NamedTuple

from scramp import ScramException, ScramMechanism

from footsql.server import sqlstates
from footsql.server.access.accounts import Account, Accounts
from footsql.server.failures import Fatal
from footsql.server.protocol.kinds import Backend, Frontend
from footsql.server.protocol.messages import LOGIN_MESSAGE_BYTES, Fields, Wire, malformed, text

# A first message starts with one of these codes, or else with the protocol's major and minor version, in 16 bits each.
_CANCEL_REQUEST = 80877102
_SSL_REQUEST = 80877103
_GSSENC_REQUEST = 80877104
_MAJOR_VERSION = 3
# The steps that an Authentication message can stand for.
_OK = 0
_SASL = 10
_SASL_CONTINUE = 11
_SASL_FINAL = 12
_MECHANISM = "SCRAM-SHA-256"


class CancelRequest(NamedTuple):
    pid: int
    secret: bytes


def read_startup(wire: Wire, tls: ssl.SSLContext | None, needs_tls: bool) -> dict[str, str] | CancelRequest:
    """Agree on encryption, and return the client's parameters."""
    code, fields, is_encrypted = _negotiate_encryption(wire, tls)
    if code == _CANCEL_REQUEST:
        return CancelRequest(fields.int32(), fields.rest())
    major, minor = divmod(code, 1 << 16)
    if major != _MAJOR_VERSION:
        raise Fatal(sqlstates.FEATURE_NOT_SUPPORTED, "This server speaks version 3 of the PostgreSQL protocol.")
    if needs_tls and not is_encrypted:
        raise Fatal(
            sqlstates.INVALID_AUTHORIZATION_SPECIFICATION,
            "This server requires TLS. Connect with sslmode=require or verify-full.",
        )
    parameters = {}
    while name := fields.text():
        # No encoding has been agreed yet, and a program's name in its own one is no reason to turn it away.
        parameters[name.lower()] = fields.terminated().decode(errors="replace")
    extensions = [name for name in parameters if name.startswith("_pq_.")]
    if minor or extensions:
        _decline(wire, extensions)
    for name in extensions:
        del parameters[name]
    return parameters


def _negotiate_encryption(wire: Wire, tls: ssl.SSLContext | None) -> tuple[int, Fields, bool]:
    """Answer each request for encryption once. Return the next message's code and fields, and whether TLS is on."""
    unanswered = {_SSL_REQUEST, _GSSENC_REQUEST}
    is_encrypted = False
    while True:
        fields = wire.read_body(LOGIN_MESSAGE_BYTES)
        code = fields.int32()
        if code not in unanswered:
            return code, fields, is_encrypted
        unanswered.remove(code)
        context = tls if code == _SSL_REQUEST else None
        wire.write(b"S" if context else b"N")
        wire.flush()
        if context:
            wire.start_tls(context)
            is_encrypted = True


def _decline(wire: Wire, extensions: list[str]) -> None:
    """Tell the client that this is version 3.0, with none of the extensions that it asked for."""
    version = (_MAJOR_VERSION << 16).to_bytes(4)
    count = len(extensions).to_bytes(4)
    names = b"".join(map(text, extensions))
    wire.send(Backend.NEGOTIATE_PROTOCOL_VERSION, version + count + names)


def authenticate(wire: Wire, accounts: Accounts, user: str) -> Account:
    """Return the account once the client has proved its password. An unknown name fails like a wrong password."""
    account = accounts.find(user)
    verifier = account.verifier if account else accounts.decoy(user)
    scram = ScramMechanism(_MECHANISM).make_server(lambda _: verifier)
    fields = _ask(wire, _SASL, text(_MECHANISM) + b"\0")
    if fields.text() != _MECHANISM:
        raise malformed(f"the only way to log in is {_MECHANISM}")
    try:
        first = (fields.value() or b"").decode()
        # PostgreSQL's clients leave SCRAM's own user name empty. scramp refuses that, but the proof covers it.
        scram.set_client_first(re.sub(r",n=[^,]*", ",n=user", first, count=1))
        scram.client_first_bare = first.split(",", 2)[2]
        challenge = scram.get_server_first().encode()
        proof = _ask(wire, _SASL_CONTINUE, challenge).rest()
        scram.set_client_final(proof.decode())
    except (ScramException, ValueError, LookupError):
        account = None
    if account is None:
        raise Fatal(sqlstates.INVALID_PASSWORD, f'password authentication failed for user "{user}"')
    wire.send(Backend.AUTHENTICATION, _SASL_FINAL.to_bytes(4) + scram.get_server_final().encode())
    wire.send(Backend.AUTHENTICATION, _OK.to_bytes(4))
    return account


def _ask(wire: Wire, step: int, data: bytes) -> Fields:
    wire.send(Backend.AUTHENTICATION, step.to_bytes(4) + data)
    wire.flush()
    kind, fields = wire.read(LOGIN_MESSAGE_BYTES)
    if kind != Frontend.SASL_RESPONSE:
        raise malformed("a password exchange should come first")
    return fields
