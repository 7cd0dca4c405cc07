"""Data and failures on their way through `client --listen` and `server --forward`."""

import contextlib
import fcntl
import random
import select
import socket
import struct
import termios
import threading
import time
import types
from concurrent.futures import ThreadPoolExecutor

import pytest
from backend import assert_echoes, assert_reset, exchange, fill, read_exactly, read_to_end, reset
from marks import needs_ipv6
from programs import (
    PATIENCE,
    Background,
    Server,
    Service,
    connect,
    eventually,
    has_sanitizer,
    port_of,
)
from relay import ALERT, APPLICATION_DATA, Relay


def random_bytes(size):
    return random.Random(size).randbytes(size)


@pytest.fixture
def pair(start_backend, start_server, start_listening_client, cleanup):
    """An application's socket and the backend's, joined by a tunnel."""
    backend = start_backend(None)
    server = start_server("--forward", backend.address)
    client = start_listening_client(server.address)
    near = cleanup.enter_context(connect(client.address))
    far = cleanup.enter_context(backend.accept())
    near.sendall(b"x")
    assert far.recv(1) == b"x"
    return types.SimpleNamespace(near=near, far=far, server=server, client=client)


def ends(pair, first):
    return (pair.near, pair.far) if first == "application" else (pair.far, pair.near)


@pytest.mark.parametrize("at", ["127.0.0.1", pytest.param("[::1]", marks=needs_ipv6), "unix"])
def test_relays_every_byte(start_backend, start_server, start_listening_client, tmp_path, at):
    def place(name, port=":0"):
        return f"unix:{tmp_path}/{name}" if at == "unix" else at + port

    server = start_server("--forward", start_backend(at=place("b", "")).address, listen=place("s"))
    client = start_listening_client(server.address, listen=place("c"))
    for size in (0, 1, 16383, 16384, 16385, 40_000, 131_072, 131_073, 20_000_000):
        data = random_bytes(size)
        assert exchange(client.address, data) == data
        for entry in (server.next_connection(), client.next_connection()):
            assert (entry["result"], entry["received"], entry["sent"]) == ("ok", *[str(size)] * 2)


def test_threads_keep_connections_apart(start_backend, start_server, start_listening_client):
    server = start_server("--forward", start_backend().address, "--threads", "3")
    client = start_listening_client(server.address, "--threads", "3")
    messages = [random_bytes(300_000 + number) for number in range(100)]
    with ThreadPoolExecutor(25) as pool:
        assert list(pool.map(lambda data: exchange(client.address, data), messages)) == messages


@pytest.mark.parametrize("seed", range(3))
def test_records_in_short_pieces(start_backend, start_server, start_listening_client, seed):
    server = start_server("--forward", start_backend().address)
    data = random_bytes(70_000)
    with Relay(server.address, cut_seed=seed) as relay:
        assert exchange(start_listening_client(relay.address).address, data) == data
    assert max(len(record.payload) for record in relay.records) <= 16384 + 24


@pytest.mark.parametrize("first", ["application", "backend"])
def test_reply_follows_a_half_close(pair, first):
    asker, answerer = ends(pair, first)
    asker.sendall(b"question")
    asker.shutdown(socket.SHUT_WR)
    assert read_to_end(answerer) == b"question"
    answer = random_bytes(3_000_000)
    threading.Thread(target=lambda: (answerer.sendall(answer), answerer.close())).start()
    assert read_to_end(asker) == answer
    assert pair.server.next_connection()["result"] == "ok"
    assert pair.client.next_connection()["result"] == "ok"


@pytest.mark.parametrize("first", ["application", "backend"])
def test_writer_closes_long_before_the_reader_reads(pair, first):
    writer, reader = ends(pair, first)
    reader.shutdown(socket.SHUT_WR)
    assert writer.recv(1) == b""
    before = [end.resident_bytes() for end in (pair.server, pair.client)]
    total = fill(writer)
    writer.close()
    assert total < 100 << 20, "nothing pushed back"
    for end, resident in zip((pair.server, pair.client), before, strict=True):
        assert has_sanitizer() or end.resident_bytes() - resident < 2 << 20
    assert read_to_end(reader) == bytes(total)


def test_slow_reader_gets_every_byte_in_order(pair):
    data = random_bytes(30_000_000)
    threading.Thread(target=lambda: (pair.far.sendall(data), pair.far.close())).start()
    pieces = iter(lambda: pair.near.recv(random.randrange(1, 3000)), b"")
    assert b"".join(pieces) == data


def test_a_blocked_direction_leaves_the_other_free(pair):
    fill(pair.far)
    pair.near.sendall(b"stop")
    assert read_exactly(pair.far, 4) == b"stop"


@pytest.mark.parametrize("first", ["application", "backend"])
def test_reset_crosses_as_a_reset(pair, first):
    rude, other = ends(pair, first)
    reset(rude)
    with pytest.raises(ConnectionResetError):
        other.recv(1)
    assert pair.server.next_connection()["cause"] == "relay_failed"


@pytest.mark.parametrize("victim", ["server", "client"])
def test_death_of_a_tunnel_end_resets_both_applications(
    start_backend, cleanup, client_command, host, alice, victim
):
    backend = start_backend(None)
    flags = [*host.flags(alice.crt), "--forward", backend.address]
    server = cleanup.enter_context(Server("127.0.0.1:0", *flags))
    client = cleanup.enter_context(
        Service(client_command(server.address, "--listen", "127.0.0.1:0"))
    )
    with connect(client.address) as near, backend.accept() as far:
        near.sendall(b"x")
        assert far.recv(1) == b"x"
        dead = server if victim == "server" else client
        dead.process.kill()
        dead.wait()
        for application in (near, far):
            with pytest.raises(ConnectionResetError):
                application.recv(1)

    cleanup.enter_context(Service([arg.replace("127.0.0.1:0", dead.address) for arg in dead.argv]))
    with connect(client.address) as near, backend.accept() as far:
        near.sendall(b"y")
        assert far.recv(1) == b"y"


def test_writer_that_never_reads_learns_of_the_failure(pair):
    fill(pair.far)
    fill(pair.near)
    reset(pair.far)
    pair.near.settimeout(PATIENCE)
    with pytest.raises(ConnectionError):
        for _ in range(100_000):
            pair.near.sendall(bytes(1 << 20))


def unsent(sender):
    return struct.unpack("i", fcntl.ioctl(sender, termios.TIOCOUTQ, bytes(4)))[0]


@pytest.mark.parametrize("first", ["application", "backend"])
@pytest.mark.parametrize("ending", ["whole", "cut"])
def test_data_outlives_the_failure_of_the_other_direction(pair, first, ending):
    """The writer is gone once the tunnel has acknowledged its data, but the reader still talks."""
    writer, reader = ends(pair, first)
    data = random_bytes(1_000_000)
    writer.sendall(data)
    if ending == "whole":
        writer.shutdown(socket.SHUT_WR)
    eventually(lambda: unsent(writer) == 0)
    reset(writer)
    reader.sendall(b"ack")
    if ending == "whole":
        time.sleep(2.5)  # longer than cut data is waited for
    assert read_exactly(reader, len(data)) == data
    if ending == "whole":
        assert reader.recv(1) == b""
    else:
        with pytest.raises(ConnectionResetError):
            reader.recv(1)
    assert pair.server.next_connection()["cause"] == "relay_failed"
    assert pair.client.next_connection()["cause"] == "relay_failed"


def await_reset(peer):
    """Reads nothing, and so relieves no back-pressure."""
    watcher = select.poll()
    watcher.register(peer, select.POLLERR)
    assert watcher.poll(1000 * PATIENCE)


@pytest.mark.parametrize("first", ["application", "backend"])
@pytest.mark.parametrize("state", ["back-pressure", "half-closed"])
def test_reset_reaches_a_side_that_is_not_reading(pair, first, state):
    rude, other = ends(pair, first)
    if state == "back-pressure":
        fill(rude)
    else:
        rude.shutdown(socket.SHUT_WR)
        assert other.recv(1) == b""
    reset(rude)
    await_reset(other)


def test_backend_that_speaks_and_resets_at_once(start_backend, start_server, talk):
    backend = start_backend(lambda peer: (peer.sendall(b"go away"), reset(peer)))
    server = start_server("--forward", backend.address)
    for _ in range(10):
        result = talk(server.address, b"")
        assert (result.returncode, result.stdout) == (1, b"go away")


def test_first_connection_gets_a_reset(start_backend, cleanup, client_command):
    """It is in the backlog before the client has finished starting."""
    port = port_of(start_backend(listening=False).address)
    argv = client_command(f"127.0.0.1:{port}", "--listen", address := f"127.0.0.2:{port}")
    cleanup.enter_context(Background(argv))
    deadline = time.monotonic() + PATIENCE
    with pytest.raises(ConnectionResetError):
        while time.monotonic() < deadline:
            with contextlib.suppress(ConnectionRefusedError), connect(address) as first:
                assert first.recv(1) != b""


def test_backend_down_and_back(start_backend, start_server, start_listening_client):
    backend = start_backend(listening=False)
    server = start_server("--forward", backend.address)
    client = start_listening_client(server.address)
    assert_reset(client.address)
    entry = server.next_connection()
    assert entry["cause"] == "connect_failed"
    assert entry["error"] == f"cannot connect to {backend.address}: Connection refused"
    backend.listen()
    assert exchange(client.address) == b"ping"


def test_server_down(start_backend, start_listening_client):
    client = start_listening_client(start_backend(listening=False).address)
    assert_reset(client.address)
    assert client.next_connection()["cause"] == "connect_failed"


@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
def test_backend_that_does_not_answer(start_server, start_listening_client, tmp_path, family):
    with socket.socket(family) as busy:
        busy.bind(("127.0.0.1", 0) if family == socket.AF_INET else f"{tmp_path}/b")
        busy.listen(0)
        name = busy.getsockname()
        address = f"127.0.0.1:{name[1]}" if family == socket.AF_INET else f"unix:{name}"
        server = start_server("--forward", address, "--connect-timeout", "0.2")
        with connect(address):  # fills the backlog
            assert_reset(start_listening_client(server.address).address)
    assert "timed out" in server.next_connection()["error"]


def test_refused_client_never_reaches_the_backend(
    start_backend, start_server, start_listening_client, bob
):
    backend = start_backend(None)
    server = start_server("--forward", backend.address)
    assert_reset(start_listening_client(server.address, identity=bob).address)
    assert server.next_connection()["cause"] == "unknown_peer"
    with connect(start_listening_client(server.address).address) as good:
        good.sendall(b"good")
        with backend.accept() as first:
            assert read_exactly(first, 4) == b"good"


@pytest.mark.parametrize("kind", [ALERT, APPLICATION_DATA])
def test_withheld_record_is_a_reset(server, start_listening_client, kind):
    with Relay(server.address, drop=lambda r: (r.sender, r.kind) == ("server", kind)) as relay:
        client = start_listening_client(relay.address)
        with connect(client.address) as application:
            application.sendall(b"ping")
            application.shutdown(socket.SHUT_WR)
            with pytest.raises(ConnectionResetError):
                read_to_end(application)


def test_last_alert_survives_unread_input(start_backend, start_server, start_listening_client):
    """The alert waits to share a packet with TCP's end, and unread input makes a close a reset."""
    backend = start_backend(None)
    server = start_server("--forward", backend.address)
    with Relay(server.address) as relay:
        client = start_listening_client(relay.address)
        with connect(client.address) as near:
            near.shutdown(socket.SHUT_WR)
            with backend.accept() as far:
                assert read_to_end(far) == b""
                relay.send_to_server(b"stray")
            assert read_to_end(near) == b""
    assert client.next_connection()["result"] == "ok"


def test_idle_connection_is_reset(start_server, start_listening_client):
    server = start_server("--idle-timeout", "0.2")
    assert_reset(start_listening_client(server.address).address)
    assert server.next_connection()["cause"] == "idle_timeout"


def test_listening_client_drains(server, start_listening_client):
    client = start_listening_client(server.address, "--drain-timeout", "2")
    with connect(client.address) as finishing, connect(client.address) as lingering:
        assert_echoes(finishing)
        assert_echoes(lingering)
        client.process.terminate()
        client.expect("stopping connections=2")
        with pytest.raises(ConnectionRefusedError):
            connect(client.address)
        finishing.sendall(b"last words")
        finishing.shutdown(socket.SHUT_WR)
        assert read_to_end(finishing) == b"last words"
        with pytest.raises(ConnectionResetError):
            lingering.recv(1)
    assert client.wait() == 0
    assert [client.next_connection().get("cause") for _ in range(2)] == [None, "stopping"]


def test_drain_ends_with_the_last_connection(start_server, open_client):
    server = start_server("--drain-timeout", "1000")
    client = open_client(server.address)
    server.process.terminate()
    server.expect("stopping connections=1")
    client.process.stdin.close()
    assert (client.wait(), server.wait()) == (0, 0)
