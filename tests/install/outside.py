"""Builds and runs things outside the checkout, as a user of aketls would."""

import contextlib
import os
import re
import shlex
import subprocess

from programs import SUITE, Background

HIDE_MPFR = ("-DAKETLS_MPFR_LIBRARY=OFF", "-DAKETLS_GMP_LIBRARY=OFF")


def must(*argv, timeout=120, **options):
    result = subprocess.run(argv, capture_output=True, text=True, timeout=timeout, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def compiler_flags(prefix, package="aketls"):
    environment = {**os.environ, "PKG_CONFIG_PATH": str(next(prefix.rglob("aketls.pc")).parent)}
    return shlex.split(must("pkg-config", "--cflags", "--libs", package, env=environment).stdout)


def shared_libraries(program):
    return set(re.findall(r"NEEDED.*\[(lib.*)\]", must("readelf", "--dynamic", program).stdout))


@contextlib.contextmanager
def example_server(folder):
    """Gives the port of the example server in `folder`, which must end in success."""
    argv = [folder / "example-server", "0", "server.key", "server.crt", "client.crt"]
    with Background(argv, cwd=folder) as server:
        yield server.expect("listening on 127.0.0.1:").strip().rpartition(":")[2]
        server.expect(f"CN=client with {SUITE}")
        assert server.wait() == 0
