"""Connections that succeed."""

import os
import pty
import random
import re
import socket
import subprocess

import pytest
from marks import needs_ipv6
from programs import SUITE, Identity, run
from relay import HANDSHAKE, Relay


@pytest.mark.parametrize("size", [0, 1, 16383, 16384, 16385, 24_000_000])
def test_echoes_every_byte(server, talk, size):
    data = random.Random(size).randbytes(size)
    result = talk(server.address, data)
    assert result.returncode == 0, result.stderr
    assert result.stdout == data
    entry = server.next_connection()
    assert (entry["result"], entry["received"], entry["sent"]) == ("ok", str(size), str(size))


def test_each_side_reports_its_peer(server, talk, host, alice):
    report = talk(server.address).stderr
    for fact in (SUITE, "ake2048", '"server.test"', host.digest.hex(), " ms"):
        assert fact in report
    entry = server.next_connection()
    assert (entry["peer"], entry["fingerprint"]) == ("alice", alice.digest.hex())


def test_pinned_handshake_is_two_small_round_trips(server, talk):
    with Relay(server.address) as relay:
        result = talk(relay.address)
    assert result.stdout == b"ping"
    assert [flight[0].sender for flight in relay.flights()] == ["client", "server"] * 2
    sizes = relay.flight_bytes()
    assert sum(sizes) <= 27_000
    assert max(sizes) <= 14_400
    assert re.search(r"(\d+) bytes", result.stderr)[1] == str(sum(sizes))
    for flight in relay.flights():
        assert len({record.read_number for record in flight}) == 1, "a flight came in pieces"


def test_client_offers_only_ake15(server, talk):
    with Relay(server.address) as relay:
        talk(relay.address)
    hello = relay.records[0].payload[4 + 2 + 32 :]
    hello = hello[1 + hello[0] :]
    suites = hello[2 : 2 + int.from_bytes(hello[:2])]
    no_renegotiation_signal = b"\x00\xff"
    assert suites.removesuffix(no_renegotiation_signal) == b"\xff\x15"


def test_server_does_not_list_its_clients(server, talk):
    with Relay(server.address) as relay:
        assert talk(relay.address).returncode == 0
    assert not any(b"alice" in r.payload for r in relay.records if r.kind == HANDSHAKE)


def test_serves_many_clients_at_once(server, open_client):
    clients = [open_client(server.address) for _ in range(40)]
    for number, client in reversed(list(enumerate(clients))):
        client.process.stdin.write(b"client %d" % number)
        client.process.stdin.close()
    for number, client in enumerate(clients):
        assert client.process.stdout.read() == b"client %d" % number
        assert client.wait() == 0


def test_reply_arrives_before_the_input_ends(server, open_client):
    client = open_client(server.address).process
    for line in (b"one\n", b"two\n"):
        client.stdin.write(line)
        assert client.stdout.readline() == line


def test_files_as_input_and_output(server, client_command, tmp_path):
    data = random.Random(1).randbytes(300_000)
    (tmp_path / "in").write_bytes(data)
    with open(tmp_path / "in") as source, open(tmp_path / "out", "w") as sink:
        assert run(client_command(server.address), stdin=source, stdout=sink).returncode == 0
    assert (tmp_path / "out").read_bytes() == data


def test_null_device_as_input_and_output(server, client_command):
    assert run(client_command(server.address), stdout=subprocess.DEVNULL).returncode == 0
    assert server.next_connection()["result"] == "ok"


def test_terminal_as_input(server, open_client, cleanup):
    keyboard, terminal = pty.openpty()
    for descriptor in (keyboard, terminal):
        cleanup.callback(os.close, descriptor)
    client = open_client(server.address, stdin=terminal)
    os.write(keyboard, b"typed\n")
    assert client.process.stdout.readline() == b"typed\n"
    assert os.get_blocking(terminal)
    os.write(keyboard, b"\x04")
    assert client.wait() == 0


@pytest.mark.parametrize(
    ("name", "listen"),
    [
        ("127.0.0.1", "127.0.0.1:0"),
        pytest.param("::1", "[::1]:0", marks=needs_ipv6),
        ("localhost", "localhost:0"),
    ],
)
def test_name_defaults_to_the_host(start_server, assert_serves, tmp_path, name, listen):
    identity = Identity.make(name, tmp_path / "host")
    port = start_server(listen=listen, identity=identity).address.rsplit(":", 1)[1]
    assert_serves(listen.removesuffix("0") + port, trust=[identity.crt], name=None)


def test_unix_socket_replaces_a_stale_one_and_is_removed(start_server, assert_serves, tmp_path):
    path = tmp_path / "s"
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(path))
    server = start_server(listen=f"unix:{path}")
    assert server.address == f"unix:{path}"
    assert_serves(server.address)
    server.process.terminate()
    assert server.wait() == 0
    assert not path.exists()


@pytest.mark.parametrize("form", ["repeated", "bundle", "folder"])
def test_trusts_several_clients(start_server, assert_serves, alice, bob, tmp_path, form):
    for identity in (alice, bob):
        for file in (identity.crt, identity.key):
            (tmp_path / file.name).write_bytes(file.read_bytes())
    (tmp_path / "bundle").write_text(f"# Alice\n{alice.crt.read_text()}\n{bob.crt.read_text()}")
    trust = {
        "repeated": [alice.crt, bob.crt],
        "bundle": [tmp_path / "bundle"],
        "folder": [tmp_path],
    }
    server = start_server(trust=trust[form])
    for identity in (alice, bob):
        assert_serves(server.address, identity=identity)


def test_hostile_name_stays_one_field(start_server, assert_serves, tmp_path):
    plain = Identity.make("0123456789abcd", tmp_path / "plain")
    hostile = plain.edited(tmp_path / "hostile.crt", b"0123456789abcd", b'x" sent=9\n\x1b[2\\')
    server = start_server(trust=[hostile.crt])
    assert_serves(server.address, identity=hostile)
    assert server.next_connection()["peer"] == r"x\" sent=9\x0a\x1b[2\\"
