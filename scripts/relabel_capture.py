#!/usr/bin/env python3
"""Copies a capture of AKE15 connections, relabelled so that Wireshark can decrypt it."""

import argparse
import re
import sys
from pathlib import Path

# Wireshark takes the cipher and the PRF from the suite's code, and does not know ours. These have
# the same ones. It shows nonsense for the key exchange, but unlike with RSA or DH it carries on.
ECDHE_AES_128_GCM_SHA256, ECDHE_AES_256_GCM_SHA384 = b"\xc0\x2f", b"\xc0\x30"
STAND_INS = {
    b"\x15": ECDHE_AES_128_GCM_SHA256,
    b"\x16": ECDHE_AES_256_GCM_SHA384,
    b"\x19": ECDHE_AES_128_GCM_SHA256,
    b"\x1a": ECDHE_AES_256_GCM_SHA384,
}
# A fingerprint in a Certificate message is not DER, and the error makes Wireshark lose its place in
# the stream. It does not look into this type of message.
SUPPLEMENTAL_DATA = b"\x17"

# Each message has a record of its own, and both start early in a flight's first packet. They can
# thus be found without parsing the capture, whatever its format and link type.
RECORD = rb"\x16\x03\x03.."
SERVER_HELLO = re.compile(
    rb"(%b\x02\0..\x03\x03.{32}(?:\0|\x20.{32}))\xff([\x15\x16\x19\x1a])(?=\0)" % RECORD, re.DOTALL
)
FINGERPRINT = re.compile(rb"(%b)\x0b(?=\0..\0..\0\0[\x20\x30])" % RECORD, re.DOTALL)


def relabel(capture: bytes) -> tuple[bytes, int]:
    """Returns a capture of the same length, and the number of handshakes in it."""
    capture = FINGERPRINT.sub(lambda found: found[1] + SUPPLEMENTAL_DATA, capture)
    return SERVER_HELLO.subn(lambda found: found[1] + STAND_INS[found[2]], capture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture", type=Path, help="an uncompressed pcap or pcapng file")
    parser.add_argument("out", type=Path, help="the copy, which must not exist yet")
    options = parser.parse_args()
    try:
        relabelled, count = relabel(options.capture.read_bytes())
        if count == 0:
            sys.exit(f"{options.capture}: no AKE15 handshake; capture from a connection's start")
        with options.out.open("xb") as out:
            out.write(relabelled)
    except OSError as error:
        sys.exit(f"{error.filename or options.out}: {error.strerror}")
    print(f"{options.out}: handshakes relabelled: {count}", file=sys.stderr)


if __name__ == "__main__":
    main()
