"""Handshakes that must fail: with an alert, a named cause, no data, and a server that goes on."""

import socket
import ssl

import pytest
from programs import connect
from relay import (
    ACCESS_DENIED,
    BAD_CERTIFICATE,
    BAD_RECORD_MAC,
    CERTIFICATE,
    CERTIFICATE_REQUIRED,
    CLIENT_KEY_EXCHANGE,
    DECODE_ERROR,
    ILLEGAL_PARAMETER,
    SERVER_KEY_EXCHANGE,
    UNKNOWN_CA,
    presenting,
)

KEY_EXCHANGE_TO = {"client": SERVER_KEY_EXCHANGE, "server": CLIENT_KEY_EXCHANGE}


def editing(sender, message_type, change):
    return lambda *message: (
        change(message[2]) if message[:2] == (sender, message_type) else message[2]
    )


def test_unknown_client(server, assert_refused, assert_serves, bob):
    _, entry = assert_refused(
        server, by="server", alert=UNKNOWN_CA, cause="unknown peer", identity=bob
    )
    assert (entry["claimed_name"], entry["claimed_sha256"]) == ("bob", bob.digest.hex())
    assert_serves(server.address)


def test_unknown_server(server, assert_refused, assert_serves, host, false_host):
    message, _ = assert_refused(
        server, by="client", alert=UNKNOWN_CA, cause="unknown peer", trust=[false_host.crt]
    )
    assert host.digest.hex() in message
    assert_serves(server.address)


def test_wrong_server_name(server, assert_refused, assert_serves):
    message, _ = assert_refused(
        server, by="client", alert=BAD_CERTIFICATE, cause="wrong name", name="other.test"
    )
    assert '"other.test"' in message and '"server.test"' in message
    assert_serves(server.address)


def test_client_name_not_allowed(start_server, assert_refused, assert_serves, alice, bob):
    server = start_server("--allow", "bo", "--allow", "ALICE", trust=[alice.crt, bob.crt])
    assert_refused(server, by="server", alert=ACCESS_DENIED, cause="--allow", identity=bob)
    assert_serves(server.address)


def test_allowed_name_still_needs_trust(start_server, assert_refused, bob):
    server = start_server("--allow", "bob")
    assert_refused(server, by="server", alert=UNKNOWN_CA, cause="unknown peer", identity=bob)


def test_client_without_the_private_key(server, assert_refused, assert_serves, alice, bob):
    edit = presenting(alice, instead_of=bob)
    assert_refused(
        server, by="server", alert=BAD_RECORD_MAC, cause="prove", edit=edit, identity=bob
    )
    assert_serves(server.address)


def test_server_without_the_private_key(
    start_server, assert_refused, assert_serves, host, false_host
):
    # The client's Finished comes first, so it is the false server that notices.
    server = start_server(identity=false_host)
    edit = presenting(host, instead_of=false_host)
    message, _ = assert_refused(server, by="server", alert=BAD_RECORD_MAC, cause="prove", edit=edit)
    assert "key" in message
    assert_serves(server.address, trust=[false_host.crt])


def test_missing_client_certificate(server, assert_refused, assert_serves):
    edit = editing("client", CERTIFICATE, lambda _: bytes(3))
    assert_refused(
        server, by="server", alert=CERTIFICATE_REQUIRED, cause="no certificate", edit=edit
    )
    assert_serves(server.address)


def with_all_ones_coefficient(body):
    return body[:1000] + b"\xff" * 13 + body[1013:]  # any 13 bytes hold 50 aligned bits


@pytest.mark.parametrize(("sender", "receiver"), [("client", "server"), ("server", "client")])
@pytest.mark.parametrize(
    ("change", "alert", "cause"),
    [
        pytest.param(with_all_ones_coefficient, ILLEGAL_PARAMETER, "coefficient", id="coefficient"),
        pytest.param(lambda body: body[:-1], DECODE_ERROR, "length", id="short"),
        pytest.param(lambda body: body + b"\0", DECODE_ERROR, "length", id="long"),
    ],
)
def test_malformed_key_exchange(
    server, assert_refused, assert_serves, sender, receiver, change, alert, cause
):
    edit = editing(sender, KEY_EXCHANGE_TO[receiver], change)
    assert_refused(server, by=receiver, alert=alert, cause=cause, edit=edit)
    assert_serves(server.address)


def test_classical_client(server, assert_serves):
    with connect(server.address) as plain, pytest.raises(ssl.SSLError, match="HANDSHAKE_FAILURE"):
        ssl.create_default_context().wrap_socket(plain, server_hostname="server.test")
    assert "suite" in server.next_connection()["error"]
    assert_serves(server.address)


def test_client_that_is_not_tls(server, assert_serves):
    with connect(server.address) as plain:
        plain.sendall(b"GET / HTTP/1.1\r\n\r\n")
        plain.shutdown(socket.SHUT_WR)
        assert server.next_connection()["result"] == "failed"
    assert_serves(server.address)
