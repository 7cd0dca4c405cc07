"""Every parameter set, between aketls client and aketls server."""

import functools
import json

import pytest
from authority import Authority
from programs import SUITE, SUITE_256, Identity, aketls, run
from relay import Relay

WEAK = "--allow-weak-sets"
POLYNOMIAL_BYTES = {
    "ake2048": 12_800,
    "ake4096": 28_672,
    "paper-1": 5_120,
    "paper-2": 19_968,
    "paper-3": 16_128,
    "paper-4": 64_000,
    "paper-5": 49_664,
    "paper-6": 41_472,
}
SETS = list(POLYNOMIAL_BYTES)
PAPER_SETS = [name for name in SETS if name.startswith("paper")]
# Of the whole handshake with certificates sent, as Gao and others report it.
PUBLISHED_BYTES = {"paper-1": 33_125, "paper-3": 102_250, "paper-5": 312_250, "paper-6": 264_500}
MAX_RECORD_BYTES = 16_384


def consent(*sets):
    return [WEAK] if set(sets) & set(PAPER_SETS) else []


@pytest.fixture(scope="module")
def peers(tmp_path_factory):
    """The server's and the client's identity in a set."""
    folder = tmp_path_factory.mktemp("sets")

    @functools.cache
    def make(name):
        return [
            Identity.make(subject, folder / f"{name}-{subject}", "--set", name)
            for subject in ("server.test", "alice")
        ]

    return make


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority.create(tmp_path_factory.mktemp("authority"))


@pytest.fixture
def start_with_sets(start_server, peers):
    """Starts a server that holds a key of each of `sets`, and pins the client of every set."""

    def start(*sets):
        first, *others = (peers(name)[0] for name in sets)
        more = [flag for identity in others for flag in identity.flags()]
        pins = [peers(name)[1].crt for name in SETS]
        return start_server(*more, *consent(*sets), identity=first, trust=pins)

    return start


@pytest.fixture
def ping(client_command, peers):
    def send(address, name):
        host, alice = peers(name)
        argv = client_command(address, *consent(name), identity=alice, trust=[host.crt])
        return run(argv, input=b"ping")

    return send


@pytest.mark.parametrize("cut_seed", [None, 1], ids=["whole", "cut"])
@pytest.mark.parametrize("form", ["pinned", "sent"])
@pytest.mark.parametrize("name", SETS)
def test_set_completes(start_server, client_command, peers, authority, name, form, cut_seed):
    host, alice = peers(name)
    client_trusts, server_trusts = host, alice
    if form == "sent":
        host, alice = authority.certify(host), authority.certify(alice)
        client_trusts = server_trusts = authority

    server = start_server(*consent(name), identity=host, trust=[server_trusts.crt])
    with Relay(server.address, cut_seed=cut_seed) as relay:
        flags = consent(name)
        argv = client_command(relay.address, *flags, identity=alice, trust=[client_trusts.crt])
        result = run(argv, input=b"ping")
    assert (result.returncode, result.stdout) == (0, b"ping"), result.stderr
    assert (SUITE_256 if name == "ake4096" else SUITE) in result.stderr
    assert ("is weak" in result.stderr) == (name in PAPER_SETS)
    logged = server.next_connection()
    assert (logged["result"], logged["set"]) == ("ok", name)
    assert logged["fingerprint"] == alice.digest.hex()

    total = sum(relay.flight_bytes())
    assert len(relay.flights()) == 4
    assert total // POLYNOMIAL_BYTES[name] == (4 if form == "sent" else 2)
    assert name not in PUBLISHED_BYTES or total < PUBLISHED_BYTES[name]
    assert max(len(record.payload) for record in relay.records) <= MAX_RECORD_BYTES


def test_server_with_every_set_serves_each(start_with_sets, ping):
    server = start_with_sets(*SETS)
    for name in reversed(SETS):
        result = ping(server.address, name)
        assert (result.returncode, result.stdout) == (0, b"ping"), result.stderr
        assert server.next_connection()["set"] == name


@pytest.mark.parametrize(
    ("server_sets", "client_set"),
    [
        (["ake2048"], "ake4096"),
        (["ake4096"], "ake2048"),
        (["ake2048"], "paper-1"),
        (["paper-3"], "ake2048"),
        (["paper-5"], "paper-6"),
        (["ake2048", "ake4096"], "paper-2"),
    ],
)
def test_different_sets_fail_and_are_named(start_with_sets, ping, server_sets, client_set):
    server = start_with_sets(*server_sets)
    result = ping(server.address, client_set)
    assert (result.returncode, result.stdout) == (1, b"")
    for message in (result.stderr.splitlines()[-1], server.next_connection()["error"]):
        assert client_set in message and server_sets[0] in message
    assert ping(server.address, server_sets[0]).stdout == b"ping"


@pytest.mark.parametrize("name", PAPER_SETS)
def test_weak_key_needs_the_flag(peers, tmp_path, name):
    host, alice = peers(name)
    address = f"unix:{tmp_path}/s"
    for result in (
        aketls("client", address, "--name", "server.test", *alice.flags(host.crt)),
        aketls("server", "--listen", address, *host.flags(alice.crt)),
        aketls("server", "--listen", address, *peers("ake2048")[0].flags(), *host.flags(alice.crt)),
    ):
        assert result.returncode == 1
        assert f"{name} is weak" in result.stderr and WEAK in result.stderr


def test_server_refuses_keys_that_it_could_not_use(peers, tmp_path):
    (low, alice), (high, _) = peers("ake2048"), peers("ake4096")
    server = ["server", "--listen", f"unix:{tmp_path}/s", "--trust", alice.crt]
    result = aketls(*server, *low.flags(), *low.flags())
    assert result.returncode == 1 and f"{low.crt}: would never be used" in result.stderr

    crossed = [*Identity(low.key, high.crt).flags(), *Identity(high.key, low.crt).flags()]
    result = aketls(*server, *crossed)
    assert result.returncode == 1 and f"{low.key} does not match {high.crt}" in result.stderr


@pytest.mark.parametrize(
    ("name", "strength", "weakness", "flags"),
    [
        ("ake4096", 274, None, []),
        ("paper-1", 90, "does not hide the private key", []),
        ("paper-4", 110, "misses its claimed 128 bits", [WEAK]),
    ],
)
def test_keygen_and_show_give_strength_and_weakness(tmp_path, name, strength, weakness, flags):
    made = aketls("keygen", "a", "--set", name, *flags, cwd=tmp_path)
    assert made.returncode == 0 and ("warning" in made.stderr) == bool(weakness)
    for result in (made, *(aketls("show", tmp_path / file) for file in ("a.key", "a.crt"))):
        text = result.stdout.decode()
        assert f"{strength} bits, estimated" in text
        assert weakness in text if weakness else "\nweakness" not in text

    key, certificate = json.loads(aketls("show", "a.key", "a.crt", "--json", cwd=tmp_path).stdout)
    for entry in (key, certificate):
        assert (entry["set"], entry["strength"]) == (name, strength)
        assert weakness in entry["weakness"] if weakness else entry["weakness"] is None
