import pytest
from programs import aketls

# None of these files exists: usage is checked first.
FILES = ["--key", "k", "--cert", "c", "--trust", "t"]
SERVER = ["server", "--listen", "127.0.0.1:0", *FILES]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "subcommand"),
        (["fly"], "fly"),
        (["keygen"], "NAME"),
        (["keygen", "a", "--days", "0"], "--days"),
        (["keygen", "a", "--days", "1x"], "--days"),
        (["keygen", "a", "--set", "ake1"], "choose from ake2048"),
        (["keygen", "../a"], "neither a DNS name"),
        (["keygen", ""], "neither a DNS name"),
        (["show"], "FILE"),
        (["server", *FILES], "--listen"),
        (SERVER[:-2], "--trust"),
        ([*SERVER, "--handshake-timeout", "0"], "--handshake-timeout"),
        ([*SERVER, "--idle-timeout", "nan"], "--idle-timeout"),
        ([*SERVER, "--forward", ""], "--forward: the value is empty"),
        ([*SERVER, "--allow", "{}"], "--allow: {} is not a value"),
        ([*SERVER, "--key", "k2"], "one --cert for each --key"),
        (["client", "localhost:1", *FILES, *FILES], "only one --key"),
        (["client", "localhost", *FILES], "port is missing"),
        (["client", "localhost:65536", *FILES], "0 to 65535"),
        (["client", "::1:0", *FILES], "brackets"),
        (["client", ":0", *FILES], "host is missing"),
        (["client", "unix:" + "x" * 200, *FILES], "the path must have"),
        (["client", "unix:s", *FILES], "--name"),
    ],
)
def test_wrong_usage_exits_2(tmp_path, args, message):
    result = aketls(*args, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, b"")
    assert message in result.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("args", "text"),
    [(["--help"], b"keygen"), (["server", "--help"], b"--allow"), (["--version"], b"aketls ")],
)
def test_help_goes_to_stdout(args, text):
    result = aketls(*args)
    assert (result.returncode, result.stderr) == (0, "")
    assert text in result.stdout
