import contextlib
import subprocess

import pytest
from programs import Background, Identity, Server, command, run


def identity_fixture(name):
    @pytest.fixture(scope="session")
    def fixture(tmp_path_factory):
        return Identity.make(name, tmp_path_factory.mktemp("identity") / name)

    return fixture


host = identity_fixture("server.test")
false_host = identity_fixture("server.test")
alice = identity_fixture("alice")
bob = identity_fixture("bob")


@pytest.fixture
def cleanup():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def start_server(cleanup, host, alice):
    """Starts servers, by default as `host` and trusting `alice`. Each must survive the test."""
    servers = []

    def start(*flags, listen="127.0.0.1:0", identity=host, trust=(alice.crt,)):
        servers.append(cleanup.enter_context(Server(listen, *identity.flags(*trust), *flags)))
        return servers[-1]

    yield start
    for server in servers:
        server.process.terminate()
        assert server.wait() == 0


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def client_command(host, alice):
    """By default a client is `alice` and expects `host`."""

    def make(address, *flags, identity=alice, trust=(host.crt,), name="server.test"):
        naming = ["--name", name] if name else []
        return command("client", *identity.flags(*trust), address, *naming, *flags)

    return make


@pytest.fixture
def talk(client_command):
    def send(address, data=b"ping", **options):
        return run(client_command(address, **options), input=data)

    return send


@pytest.fixture
def assert_serves(talk):
    def check(address, **options):
        result = talk(address, b"still there?", **options)
        assert (result.returncode, result.stdout) == (0, b"still there?"), result.stderr

    return check


@pytest.fixture
def open_client(cleanup, client_command):
    """Starts a client, by default on pipes that stay open, and waits for its handshake."""

    def start(address, *flags, stdin=subprocess.PIPE, stdout=subprocess.PIPE):
        argv = client_command(address, *flags)
        client = cleanup.enter_context(Background(argv, stdin=stdin, stdout=stdout, bufsize=0))
        client.expect("handshake ")
        return client

    return start
