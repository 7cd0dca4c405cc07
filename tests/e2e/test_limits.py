"""The caps on connections, handshakes and open files."""

import re
import resource
from pathlib import Path

import pytest
from backend import assert_echoes, exchange
from programs import Service, command, connect, has_sanitizer

METRICS = ("--metrics", "127.0.0.1:0")


@pytest.mark.parametrize("cap", ["--max-handshakes", "--max-connections"])
def test_stalled_handshakes_are_evicted_oldest_first(start_server, assert_serves, cleanup, cap):
    server = start_server(cap, "16", "--handshake-timeout", "1000", "--threads", "1", *METRICS)
    assert_serves(server.address)
    server.next_connection()
    before = server.resident_bytes()
    stalled = []
    for _ in range(500):
        stalled.append(cleanup.enter_context(connect(server.address)))
        stalled[-1].sendall(b"\x16\x03\x03\x3f\x00" + bytes(10_000))
    assert_serves(server.address)

    evicted = [server.next_connection() for _ in range(500 - 15)]
    assert {entry["cause"] for entry in evicted} == {"evicted"}
    ports = [int(entry["from"].split(":")[1]) for entry in evicted]
    assert ports == [one.getsockname()[1] for one in stalled[:-15]]
    assert server.next_connection()["result"] == "ok"
    assert server.metrics()["aketls_pending_handshakes"] == 15
    # All 500 may wait at once, in about 2 MiB. With a session each they would take over 16.
    assert has_sanitizer() or server.resident_bytes() - before < 4 << 20


def test_established_connections_are_never_evicted(start_server, start_listening_client):
    server = start_server("--max-connections", "2")
    client = start_listening_client(server.address)
    with connect(client.address) as first, connect(client.address) as second:
        assert_echoes(first)
        assert_echoes(second)
        with pytest.raises(ConnectionResetError):
            exchange(client.address, b"")
        assert server.next_connection()["cause"] == "overloaded"
        assert_echoes(first)
        second.close()
        assert server.next_connection()["result"] == "ok"
        assert exchange(client.address) == b"ping"


def test_client_resets_connections_beyond_its_cap(server, start_listening_client):
    client = start_listening_client(server.address, "--max-connections", "1")
    with connect(client.address) as first:
        assert_echoes(first)
        with pytest.raises(ConnectionResetError), connect(client.address) as second:
            second.recv(1)
        assert client.next_connection()["cause"] == "overloaded"


def test_burst_waits_at_the_client(start_server, start_listening_client, cleanup):
    server = start_server("--max-handshakes", "8", "--threads", "2", "--session-cache", "0")
    client = start_listening_client(server.address, "--max-handshakes", "4")
    for application in [cleanup.enter_context(connect(client.address)) for _ in range(200)]:
        assert_echoes(application)


def test_cap_follows_the_limit_on_open_files(
    start_backend, start_listening_client, cleanup, host, alice
):
    flags = ["--forward", start_backend().address, "--threads", "2", "--max-connections", "1000"]
    argv = command("server", "--listen", "127.0.0.1:0", *host.flags(alice.crt), *flags, *METRICS)
    server = cleanup.enter_context(
        Service(argv, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (30, 100)))
    )
    assert re.search(
        r"open files +100 +100", Path(f"/proc/{server.process.pid}/limits").read_text()
    )
    room = int(re.search(r"leaves room for (\d+) connections, not 1000", "".join(server.seen))[1])
    assert 25 < room < 50

    client = start_listening_client(server.address)
    for _ in range(room):
        assert_echoes(cleanup.enter_context(connect(client.address)))
    with pytest.raises(ConnectionResetError):
        exchange(client.address, b"")
    assert server.next_connection()["cause"] == "overloaded"
    assert "result=ok" in server.reload()
    assert server.metrics()["aketls_max_connections"] == room
