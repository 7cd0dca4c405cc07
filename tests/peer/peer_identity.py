"""The keys and certificates of docs/protocol.md."""

import base64
import hashlib
import os
from dataclasses import dataclass

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from peer_exchange import Noise, PrivateKey
from peer_ring import SETS, require

INTEGER, BIT_STRING, OCTET_STRING, UTF8_STRING, SEQUENCE, SET = 2, 3, 4, 12, 0x30, 0x31
ID_AKE15 = bytes.fromhex("06 14 69819888889684df9a94ab8f969bc3c8e7eee26e")
UNSIGNED = bytes.fromhex("30 0a 0608 2b06010505070624")
HYBRID = 0x8000


def der(tag, *parts):
    body = b"".join(parts)
    if len(body) < 0x80:
        return bytes([tag, len(body)]) + body
    length = len(body).to_bytes((len(body).bit_length() + 7) // 8)
    return bytes([tag, 0x80 + len(length)]) + length + body


def integer(value):
    return der(INTEGER, value.to_bytes(value.bit_length() // 8 + 1))


def contents(data):
    """The contents of each DER element in `data`."""
    found = []
    while data:
        start = 2 + max(0, data[1] - 0x80)
        end = start + (int.from_bytes(data[2:start]) if start > 2 else data[1])
        found.append(data[start:end])
        data = data[end:]
    return found


def read_pem(path):
    """The first entry."""
    return base64.b64decode(path.read_text().split("-----")[2])


def write_pem(path, label, data):
    path.write_text(
        f"-----BEGIN {label}-----\n{base64.encodebytes(data).decode()}-----END {label}-----\n"
    )
    path.chmod(0o600)


def algorithm(set_id):
    return der(SEQUENCE, ID_AKE15, der(SEQUENCE, integer(1), integer(set_id)))


def read_algorithm(body):
    """Returns the set's id, with any hybrid bit, and the set."""
    require(body.startswith(ID_AKE15), "not an AKE15 key")
    version, set_id = (int.from_bytes(number) for number in contents(contents(body)[1]))
    require(version == 1, "unknown version")
    return set_id, {one.id: one for one in SETS.values()}[set_id & ~HYBRID]


class Certificate:
    def __init__(self, encoded):
        fields = contents(contents(contents(encoded)[0])[0])
        key_algorithm, key = contents(fields[6])
        self.der = encoded
        self.set_id, self.ring = read_algorithm(key_algorithm)
        self.public, self.point = (
            key[1:][: self.ring.packed_bytes],
            key[1:][self.ring.packed_bytes :],
        )
        self.fingerprint = hashlib.new(self.ring.hash, encoded).digest()

    @classmethod
    def load(cls, path):
        return cls(read_pem(path))

    @classmethod
    def unsigned(cls, name, set_id, public):
        """The document's example, with another name and no end to its validity."""
        common_name = der(SEQUENCE, bytes.fromhex("0603550403"), der(UTF8_STRING, name.encode()))
        subject = der(SEQUENCE, der(SET, common_name))
        names = der(OCTET_STRING, der(SEQUENCE, der(0x82, name.encode())))
        extensions = (
            bytes.fromhex("300c 0603551d13 0101ff 0402 3000"),
            bytes.fromhex("300e 0603551d0f 0101ff 0404 03020308"),
            der(SEQUENCE, bytes.fromhex("0603551d11"), names),
        )
        fields = (
            der(0xA0, integer(2)),
            integer(1),
            UNSIGNED,
            subject,
            der(SEQUENCE, der(0x17, b"000101000000Z"), der(0x18, b"99991231235959Z")),
            subject,
            der(SEQUENCE, algorithm(set_id), der(BIT_STRING, b"\0", public)),
            der(0xA3, der(SEQUENCE, *extensions)),
        )
        return cls(der(SEQUENCE, der(SEQUENCE, *fields), UNSIGNED, der(BIT_STRING, b"\0")))


@dataclass
class Credentials:
    leaf: Certificate
    key: PrivateKey
    x25519: X25519PrivateKey | None

    @classmethod
    def generate(cls, name, ring, hybrid):
        key = PrivateKey.generate(Noise(ring, os.urandom(32)))
        x25519 = X25519PrivateKey.generate() if hybrid else None
        point = x25519.public_key().public_bytes_raw() if hybrid else b""
        set_id = ring.id + (HYBRID if hybrid else 0)
        return cls(Certificate.unsigned(name, set_id, key.public + point), key, x25519)

    @classmethod
    def load(cls, key_path, certificate_path):
        """Does not compare the two, so that a test can pair them wrongly."""
        version, key_algorithm, secret = contents(contents(read_pem(key_path))[0])
        require(version == b"\0", "unknown version")
        set_id, ring = read_algorithm(key_algorithm)
        lattice, scalar = secret[: 2 * ring.n], secret[2 * ring.n :]
        x25519 = X25519PrivateKey.from_private_bytes(scalar) if set_id & HYBRID else None
        return cls(Certificate.load(certificate_path), PrivateKey(ring, lattice), x25519)

    def save(self, key_path, certificate_path):
        scalar = self.x25519.private_bytes_raw() if self.x25519 else b""
        secret = der(OCTET_STRING, self.key.encoded, scalar)
        key_info = der(SEQUENCE, integer(0), algorithm(self.leaf.set_id), secret)
        write_pem(key_path, "PRIVATE KEY", key_info)
        write_pem(certificate_path, "CERTIFICATE", self.leaf.der)
