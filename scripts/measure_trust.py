#!/usr/bin/env python3
"""Measures the server's start-up time, peak memory and CPU time with many pins. Linux only."""

import argparse
import base64
import os
import re
import ssl
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

KEY_BYTE = 3000  # an offset well inside the certificate's public key
CONNECTIONS = 300


def distinct_certificates(pem: str, count: int) -> Iterator[bytes]:
    """Copies of one certificate, each with other bits of its key cleared, and none in the last.

    Clearing bits only lowers a coefficient, so each stays below q.
    """
    der = ssl.PEM_cert_to_DER_cert(pem)
    window = slice(KEY_BYTE, KEY_BYTE + 32)
    value = int.from_bytes(der[window], "little")
    set_bits = [1 << i for i in range(value.bit_length()) if value >> i & 1]
    for index in reversed(range(count)):
        cleared = sum(bit for i, bit in enumerate(set_bits) if index >> i & 1)
        copy = bytearray(der)
        copy[window] = (value - cleared).to_bytes(32, "little")
        body = base64.encodebytes(copy)
        yield b"-----BEGIN CERTIFICATE-----\n" + body + b"-----END CERTIFICATE-----\n"


def write_pins(folder: Path, pem: str, count: int) -> list[Path]:
    """The same pins as one bundle and as a folder. The last in each is `pem` itself."""
    bundle, pins = folder / "bundle", folder / "folder"
    pins.mkdir()
    with bundle.open("wb") as file:
        for index, certificate in enumerate(distinct_certificates(pem, count)):
            file.write(certificate)
            (pins / f"{index:09}.crt").write_bytes(certificate)
    return [bundle, pins]


def keygen(aketls: Path, prefix: Path) -> list[str]:
    """Makes an identity, and returns the flags that use it."""
    argv = [str(aketls), "keygen", "localhost", f"--out={prefix}"]
    subprocess.run(argv, check=True, stdout=subprocess.DEVNULL)
    return [f"--key={prefix}.key", f"--cert={prefix}.crt"]


def cpu_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def measure(server_argv: list[str], client_argv: list[str]) -> tuple[float, float, float]:
    """Seconds until the server listens, its peak MiB, and its CPU microseconds a connection."""
    start = time.monotonic()
    with subprocess.Popen(server_argv, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        drain = threading.Thread(target=server.stderr.read)
        line = server.stderr.readline()
        seconds = time.monotonic() - start
        drain.start()
        try:
            address = re.search(r"listening on (\S+)", line)
            if address is None:
                sys.exit(f"the server did not start: {line}")
            before = cpu_seconds(server.pid)
            for _ in range(CONNECTIONS):
                subprocess.run(
                    [*client_argv, address[1]], input=b"", capture_output=True, check=True
                )
            spent = cpu_seconds(server.pid) - before
            peak = re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{server.pid}/status").read_text())
        finally:
            server.terminate()
            drain.join()
    return seconds, int(peak[0]) / 1024, 1e6 * spent / CONNECTIONS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).resolve().parents[1] / "build/bin/aketls"
    parser.add_argument("--aketls", type=Path, default=default, help="the program")
    parser.add_argument("counts", type=int, nargs="*", default=[1, 1000, 10000], help="pins")
    options = parser.parse_args()

    print("| Pins | Form | Start-up, s | Peak MiB | CPU µs a connection | Load |")
    print("| ---: | --- | ---: | ---: | ---: | ---: |")
    for count in options.counts:
        with tempfile.TemporaryDirectory() as name:
            folder, aketls = Path(name), options.aketls
            server = [str(aketls), "server", *keygen(aketls, folder / "server")]
            client = [str(aketls), "client", *keygen(aketls, folder / "client")]
            client += [f"--trust={folder}/server.crt", "--name=localhost"]
            for trust in write_pins(folder, (folder / "client.crt").read_text(), count):
                listening = [*server, "--listen=127.0.0.1:0", f"--trust={trust}"]
                seconds, mebibytes, cpu = measure(listening, client)
                figures = f"{seconds:.2f} | {mebibytes:.0f} | {cpu:.0f} | {os.getloadavg()[0]:.1f}"
                print(f"| {count} | {trust.name} | {figures} |")


if __name__ == "__main__":
    main()
