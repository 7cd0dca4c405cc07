"""OpenSSL against the patched library, in the shape of the two example programs."""

import subprocess

import pytest
from authority import openssl
from programs import BIN, Background, Identity, run

HANDSHAKE_FAILURE = 40

KEYS = {"ECDSA": ("ec", "-pkeyopt", "ec_paramgen_curve:P-256"), "RSA": ("rsa:2048",)}
CLASSICAL = [
    ("ECDSA", "P-256", "ECDHE-ECDSA-AES128-GCM-SHA256", "TLS-ECDHE-ECDSA-WITH-AES-128-GCM-SHA256"),
    ("RSA", "P-256", "ECDHE-RSA-AES256-GCM-SHA384", "TLS-ECDHE-RSA-WITH-AES-256-GCM-SHA384"),
    ("RSA", "X25519", "ECDHE-RSA-AES128-SHA256", "TLS-ECDHE-RSA-WITH-AES-128-CBC-SHA256"),
    ("RSA", "X25519", "ECDHE-RSA-CHACHA20-POLY1305", "TLS-ECDHE-RSA-WITH-CHACHA20-POLY1305-SHA256"),
    ("ECDSA", "X25519", "TLS_AES_128_GCM_SHA256", "TLS1-3-AES-128-GCM-SHA256"),
    ("RSA", "P-256", "TLS_AES_256_GCM_SHA384", "TLS1-3-AES-256-GCM-SHA384"),
]
each_classical_suite = pytest.mark.parametrize(("key", "group", "theirs", "ours"), CLASSICAL)
# Long enough for the wide kernels of GCM, and not a whole number of blocks.
MESSAGE = " ".join(map(str, range(200)))


@pytest.fixture(scope="module")
def classical(tmp_path_factory):
    """A self-signed identity for each kind of key. Both ends use it."""
    folder = tmp_path_factory.mktemp("classical")
    identities = {kind: Identity(folder / f"{kind}.key", folder / f"{kind}.crt") for kind in KEYS}
    for kind, one in identities.items():
        subject = ["-subj", "/CN=peer.test", "-keyout", one.key, "-out", one.crt]
        openssl("req", "-x509", "-noenc", "-newkey", *KEYS[kind], *subject)
    return identities


def openssl_flags(identity, group, suite):
    choice = ["-tls1_3", "-ciphersuites"] if suite.startswith("TLS_") else ["-tls1_2", "-cipher"]
    files = ["-key", identity.key, "-cert", identity.crt, "-CAfile", identity.crt]
    return [*choice, suite, "-groups", group, *files]


def example_server(identity, trusted):
    return Background([BIN / "example-server", "0", identity.key, identity.crt, trusted.crt])


def address_of(server):
    return server.expect("listening on ").split()[-1]


@pytest.fixture
def start_s_server(cleanup):
    """Starts a server that reverses each line of one connection. Gives its port."""

    def start(*flags):
        argv = ["openssl", "s_server", "-accept", "127.0.0.1:0", "-naccept", "1", "-rev", *flags]
        server = cleanup.enter_context(Background(["sh", "-c", 'exec "$@" >&2', "sh", *argv]))
        return server, server.expect("ACCEPT 127.0.0.1:").strip().rpartition(":")[2]

    return start


@each_classical_suite
def test_s_client_talks_to_our_server(cleanup, classical, key, group, theirs, ours):
    identity = classical[key]
    server = cleanup.enter_context(example_server(identity, identity))
    argv = ["openssl", "s_client", "-brief", "-verify_return_error", "-connect", address_of(server)]
    argv += openssl_flags(identity, group, theirs)
    client = cleanup.enter_context(
        Background(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    )
    client.expect("Verification: OK")
    server.expect(f"authenticated CN=peer.test with {ours}")
    client.process.stdin.write(f"{MESSAGE}\n".encode())
    assert client.process.stdout.readline().decode() == f"{MESSAGE}\n"
    client.process.stdin.close()
    assert (client.wait(), server.wait()) == (0, 0)


@each_classical_suite
def test_our_client_talks_to_s_server(start_s_server, classical, key, group, theirs, ours):
    one = classical[key]
    server, port = start_s_server("-Verify", "1", *openssl_flags(one, group, theirs))
    argv = [BIN / "example-client", port, one.key, one.crt, one.crt, "peer.test", MESSAGE + "\n"]
    client = run(argv)
    assert (client.returncode, client.stdout.decode().strip()) == (0, MESSAGE[::-1]), client.stderr
    assert f"authenticated CN=peer.test with {ours}" in client.stderr
    server.expect("Verification: OK")


def alert_for_s_client(address, version):
    client = run(["openssl", "s_client", "-brief", "-connect", address, *version])
    assert client.returncode == 1
    assert "SSL alert number " in client.stderr
    return int(client.stderr.partition("SSL alert number ")[2].split()[0])


@pytest.mark.parametrize("version", [(), ("-tls1_2",), ("-tls1_3",)], ids=str)
def test_a_library_server_with_only_ake15_refuses_s_client(host, alice, version):
    with example_server(host, alice) as server:
        assert alert_for_s_client(address_of(server), version) == HANDSHAKE_FAILURE
        server.expect("handshake: ")
        assert server.wait() == 1


@pytest.mark.parametrize("version", [(), ("-tls1_2",), ("-tls1_3",)], ids=str)
def test_the_program_refuses_s_client_and_goes_on(server, assert_serves, version):
    assert alert_for_s_client(server.address, version) == HANDSHAKE_FAILURE
    assert server.next_connection()["result"] == "failed"
    assert_serves(server.address)


def test_s_server_refuses_a_client_with_only_ake15(start_s_server, classical, talk):
    server, port = start_s_server("-key", classical["RSA"].key, "-cert", classical["RSA"].crt)
    client = talk(f"127.0.0.1:{port}")
    assert (client.returncode, client.stdout) == (1, b"")
    assert "handshake_failure" in client.stderr
    server.expect("no shared cipher")
