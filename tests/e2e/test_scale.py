"""Memory under many connections. AKETLS_FULL=1 runs the full numbers."""

import resource
from concurrent.futures import ThreadPoolExecutor

import pytest
from backend import assert_echoes, exchange
from programs import FULL, connect, has_sanitizer

KIB = 1024
NO_RESUMPTION = ("--session-cache", "0")


@pytest.fixture(autouse=True)
def many_descriptors():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (limits[1], limits[1]))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def resident(services):
    if has_sanitizer():
        pytest.skip("a sanitizer distorts memory use")
    return [service.resident_bytes() for service in services]


@pytest.mark.parametrize(
    ("trust", "resumption", "is_capped", "least", "most"),
    [
        pytest.param("pinned", (), False, 2, 32, id="resumed"),
        pytest.param("pinned", NO_RESUMPTION, False, 2, 12, id="pinned"),
        pytest.param("ca", NO_RESUMPTION, False, 2, 32, id="ca"),
        # Each keeps its record buffers, and the measurement must see them.
        pytest.param("ca", NO_RESUMPTION, True, 32, 64, id="capped"),
    ],
)
def test_idle_connections_are_small(
    start_server, start_listening_client, cleanup, fleet, trust, resumption, is_capped, least, most
):
    """The echo server needs one descriptor for each, and two clients share them, so that 10,000
    fit within a limit of 20,000 open files."""
    count = 10_000 if FULL and trust == "pinned" else 200
    as_host, as_alice = {}, {}
    if trust == "ca":
        as_host = {"identity": fleet.host, "trust": [fleet.ca.crt]}
        as_alice = {"identity": fleet.alice, "trust": [fleet.ca.crt]}
    flags = ("--threads", "1", *resumption)
    server = start_server(*flags, "--metrics", "127.0.0.1:0", **as_host)
    clients = [start_listening_client(server.address, *flags, **as_alice) for _ in range(2)]
    for service in [server, *clients] if is_capped else []:
        resource.prlimit(service.process.pid, resource.RLIMIT_DATA, (1 << 40, 1 << 40))
    # Long enough to touch all of every buffer.
    message = bytes(40_000)
    for client in clients:
        exchange(client.address, message * 10)
    before = resident([server, *clients])

    held = []
    for number in range(count):
        held.append(cleanup.enter_context(connect(clients[number % 2].address)))
        assert_echoes(held[-1], message)
    assert server.metrics()["aketls_open_connections"] == count
    grown = [now - then for now, then in zip(resident([server, *clients]), before, strict=True)]
    each = {"server": grown[0] // count, "client": sum(grown[1:]) // count}
    print(f"bytes for each of {count} idle connections: {each}")
    assert all(least * KIB < size <= most * KIB for size in each.values())
    for application in held:
        assert_echoes(application)


@pytest.mark.parametrize("lifetime", ["300", "0"], ids=["resumed", "full"])
def test_memory_is_flat(start_backend, start_server, start_listening_client, tmp_path, lifetime):
    """The server's cache overflows when the client does not resume. Unix sockets on the plain sides
    spare the machine's ports."""
    count = 100_000 if FULL else 1000
    backend = start_backend(at=f"unix:{tmp_path}/b")
    server = start_server("--forward", backend.address, "--threads", "2", "--session-cache", "50")
    client = start_listening_client(
        server.address,
        "--threads",
        "2",
        "--session-lifetime",
        lifetime,
        listen=f"unix:{tmp_path}/c",
    )

    def run(connections):
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(exchange, [client.address] * connections)) == {b"ping"}
        for service in (server, client):
            assert {service.next_connection()["result"] for _ in range(connections)} == {"ok"}
        return resident([server, client])

    warm = run(count // 4)
    grown = [now - then for now, then in zip(run(count), warm, strict=True)]
    print(f"growth in bytes over {count} connections: {grown}")
    assert max(grown) < 512 * KIB
