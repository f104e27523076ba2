"""However a TLS connection ends, the server says close_notify, so that the client knows that nothing was cut off."""

import shutil
import socket
import ssl
import struct
import subprocess

import pytest
from scramp import ScramClient

from footsql.server.access.accounts import Accounts
from tests.server.support import PASSWORD, Served, add_accounts, message, require


def startup(user):
    return message(b"", struct.pack(">i", 3 << 16) + f"user\0{user}\0\0".encode())


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -keyout key.pem -out cert.pem"
    openssl = require(shutil.which("openssl"), "openssl")
    subprocess.run([openssl, *request.split()], cwd=folder, check=True, capture_output=True)
    return "--tls-cert", folder / "cert.pem", "--tls-key", folder / "key.pem", "--login-timeout", 2


@pytest.fixture(scope="module")
def secure(template, tmp_path_factory, options):
    add_accounts(copy := shutil.copy(template, tmp_path_factory.mktemp("secure") / "club.duckdb"))
    with Served(copy, *options) as server:
        yield server


class Strict:
    """A TLS client for which an end without close_notify is an error. libpq forgives it."""

    def __init__(self, server):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        context.options &= ~getattr(ssl, "OP_IGNORE_UNEXPECTED_EOF", 0)
        plain = socket.create_connection(("127.0.0.1", server.port), timeout=20)
        plain.sendall(struct.pack(">ii", 8, 80877103))
        assert plain.recv(1) == b"S"
        self.socket = context.wrap_socket(plain, suppress_ragged_eofs=False)
        self.file = self.socket.makefile("rb")

    def ask(self, data, until):
        self.socket.sendall(data)
        while True:
            kind, size = struct.unpack(">ci", self.file.read(5))
            body = self.file.read(size - 4)
            if kind == until:
                return body

    def log_in(self, user="rita"):
        scram = ScramClient(["SCRAM-SHA-256"], user, PASSWORD)
        self.ask(startup(user), b"R")
        first = scram.get_client_first().encode()
        challenge = self.ask(message(b"p", b"SCRAM-SHA-256\0" + len(first).to_bytes(4) + first), b"R")
        scram.set_server_first(challenge[4:].decode())
        self.ask(message(b"p", scram.get_client_final().encode()), b"Z")
        return self

    def last_words(self):
        with self.socket, self.file:
            return self.file.read()


@pytest.mark.parametrize(
    ("sent", "said"),
    [(message(b"X"), b""), (message(b"?"), b"C08P01"), (b"Q\x7f\0\0\0" + bytes(100), b"C54000")],
    ids=["goodbye", "nonsense", "too long"],
)
def test_after_logging_in(secure, sent, said):
    client = Strict(secure).log_in()
    client.socket.sendall(sent)
    assert said in client.last_words()


@pytest.mark.parametrize(
    ("sent", "said"),
    [
        (startup("rita") + message(b"p", b"SCRAM-SHA-256\0\0\0\0\1x"), b"C28P01"),
        (struct.pack(">iiii", 16, 80877102, 0, 0), b""),
        (b"", b"C57014"),
    ],
    ids=["failed login", "cancel request", "login timeout"],
)
def test_before_logging_in(secure, sent, said):
    client = Strict(secure)
    client.socket.sendall(sent)
    assert said in client.last_words()


def test_the_client_closes_first(secure):
    client = Strict(secure).log_in()
    with client.file, client.socket.unwrap() as plain:  # this waits for the server's close_notify
        assert plain.recv(1) == b""


def test_the_account_is_removed(secure):
    client = Strict(secure).log_in("bob")
    Accounts(str(secure.path)).remove("bob")
    assert b"C28000" in client.last_words()


def test_the_server_stops(path, options):
    with Served(path, *options) as server:
        idle, reading = Strict(server).log_in(), Strict(server).log_in()
        reading.ask(message(b"Q", b"FROM range(1000000000000)\0"), b"D")
        server.process.terminate()
        assert b"C57P01" in reading.last_words()
        assert b"C57P01" in idle.last_words()
        server.process.wait(30)
        server.stop()
