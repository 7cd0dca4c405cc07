"""Hybrid identities, from keygen to the log."""

import json

import pytest
from authority import openssl, signed_fields
from programs import Identity, aketls
from relay import BAD_RECORD_MAC, presenting

X25519_BYTES = 32
PUBLIC_KEY = 6  # position in a TBSCertificate
HALVES = {"ake15": slice(None, -X25519_BYTES), "x25519": slice(-X25519_BYTES, None)}


@pytest.fixture(scope="module")
def hybrids(tmp_path_factory):
    """A server, a client, and a stranger."""
    folder = tmp_path_factory.mktemp("hybrid")
    return [Identity.make(name, folder / name, "--hybrid") for name in ("server.test", "a", "b")]


def with_half(own, other, half):
    """Both end in their X25519 part."""
    mixed = bytearray(own)
    mixed[HALVES[half]] = other[HALVES[half]]
    return bytes(mixed)


@pytest.mark.parametrize(
    ("name", "cipher"), [("ake2048", "128-GCM-SHA256"), ("ake4096", "256-GCM-SHA384")]
)
def test_both_sides_report_hybrid(start_server, talk, tmp_path, name, cipher):
    a, b = (Identity.make(one, tmp_path / one, "--hybrid", "--set", name) for one in "ab")
    shown = json.loads(aketls("show", "--json", a.key, a.crt).stdout)
    assert [(entry["set"], entry["hybrid"]) for entry in shown] == [(name, True)] * 2

    server = start_server(identity=a, trust=[b.crt])
    result = talk(server.address, identity=b, trust=[a.crt], name="a")
    assert (result.returncode, result.stdout) == (0, b"ping"), result.stderr
    assert f"TLS-AKE15-X25519-WITH-AES-{cipher}" in result.stderr
    assert "hybrid       yes" in result.stderr
    assert server.next_connection()["hybrid"] == "yes"


def test_hybrid_never_runs_unmixed(start_server, talk, hybrids, host, alice):
    hybrid_host, hybrid_client, _ = hybrids
    clients, hosts = [alice.crt, hybrid_client.crt], [host.crt, hybrid_host.crt]
    for own, client in [(hybrid_host, alice), (host, hybrid_client)]:
        result = talk(
            start_server(identity=own, trust=clients).address, identity=client, trust=hosts
        )
        assert (result.returncode, result.stdout) == (1, b"")

    server = start_server(*hybrid_host.flags(), trust=clients)
    for client, answer in [(alice, "no"), (hybrid_client, "yes")]:
        assert f"hybrid       {answer}" in talk(server.address, identity=client, trust=hosts).stderr
        assert server.next_connection()["hybrid"] == answer


@pytest.mark.parametrize("half", HALVES)
def test_key_file_with_a_wrong_half(refusal, hybrids, tmp_path, half):
    own, _, stranger = hybrids
    halves = (openssl("base64", "-d", "-in", one.key) for one in (own, stranger))
    key = tmp_path / "mixed.key"
    key.touch(0o600)
    key.write_bytes(with_half(*halves, half))
    assert f"{key} does not match {own.crt}" in refusal(Identity(key, own.crt))


@pytest.mark.parametrize("half", HALVES)
@pytest.mark.parametrize("side", ["client", "server"])
def test_handshake_needs_both_halves(start_server, assert_refused, hybrids, tmp_path, side, half):
    host, client, stranger = hybrids
    holder = client if side == "client" else host
    own, other = (signed_fields(one)[PUBLIC_KEY] for one in (holder, stranger))
    claimed = holder.edited(tmp_path / "claimed.crt", own, with_half(own, other, half))
    server = start_server(identity=host, trust=[(claimed if side == "client" else client).crt])
    assert_refused(
        server,
        by="server",
        alert=BAD_RECORD_MAC,
        cause="prove",
        edit=presenting(claimed, instead_of=holder),
        identity=client,
        trust=[(host if side == "client" else claimed).crt],
    )
