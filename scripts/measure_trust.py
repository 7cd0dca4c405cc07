#!/usr/bin/env python3
"""Measures the server's start-up time and peak memory with many pinned clients. Linux only."""

import argparse
import base64
import os
import re
import ssl
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

KEY_BYTE = 3000  # an offset well inside the certificate's public key


def distinct_certificates(pem: str, count: int) -> Iterator[bytes]:
    """Copies of one certificate, each with other bits of its key cleared.

    Clearing bits only lowers a coefficient, so each stays below q.
    """
    der = ssl.PEM_cert_to_DER_cert(pem)
    window = slice(KEY_BYTE, KEY_BYTE + 32)
    value = int.from_bytes(der[window], "little")
    set_bits = [1 << i for i in range(value.bit_length()) if value >> i & 1]
    for index in range(count):
        cleared = sum(bit for i, bit in enumerate(set_bits) if index >> i & 1)
        copy = bytearray(der)
        copy[window] = (value - cleared).to_bytes(32, "little")
        body = base64.encodebytes(copy)
        yield b"-----BEGIN CERTIFICATE-----\n" + body + b"-----END CERTIFICATE-----\n"


def write_pins(folder: Path, pem: str, count: int) -> list[Path]:
    """The same pins as one bundle and as a folder."""
    bundle, pins = folder / "bundle", folder / "folder"
    pins.mkdir()
    with bundle.open("wb") as file:
        for index, certificate in enumerate(distinct_certificates(pem, count)):
            file.write(certificate)
            (pins / f"{index}.crt").write_bytes(certificate)
    return [bundle, pins]


def measure(aketls: Path, identity: Path, trust: Path) -> tuple[float, float]:
    """Seconds until the server listens, and its peak resident memory in MiB."""
    own = [f"--key={identity}.key", f"--cert={identity}.crt"]
    argv = [str(aketls), "server", "--listen=127.0.0.1:0", *own, f"--trust={trust}"]
    start = time.monotonic()
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = server.stderr.readline() if server.stderr else ""
            seconds = time.monotonic() - start
            peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{server.pid}/status").read_text())
        finally:
            server.terminate()
    if "listening on" not in line or peak is None:
        sys.exit(f"the server did not start: {line}")
    return seconds, int(peak[1]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).resolve().parents[1] / "build/bin/aketls"
    parser.add_argument("--aketls", type=Path, default=default, help="the program")
    parser.add_argument("counts", type=int, nargs="*", default=[1000, 10000], help="pins to load")
    options = parser.parse_args()

    print("| Pins | Form | Seconds | Peak MiB | Load |\n| ---: | --- | ---: | ---: | ---: |")
    for count in options.counts:
        with tempfile.TemporaryDirectory() as name:
            identity = Path(name) / "identity"
            keygen = [str(options.aketls), "keygen", "localhost", f"--out={identity}"]
            subprocess.run(keygen, check=True, stdout=subprocess.DEVNULL)
            for trust in write_pins(Path(name), identity.with_suffix(".crt").read_text(), count):
                seconds, mebibytes = measure(options.aketls, identity, trust)
                figures = f"{seconds:.2f} | {mebibytes:.0f} | {os.getloadavg()[0]:.1f}"
                print(f"| {count} | {trust.name} | {figures} |")


if __name__ == "__main__":
    main()
