"""A throwaway ECDSA CA. OpenSSL cannot certify a key that it cannot parse, so it only signs."""

import ssl

from programs import Identity, run

SEQUENCE, BIT_STRING = 0x30, 0x03
ALGORITHM, ISSUER, SUBJECT = 2, 3, 5  # positions in a TBSCertificate


def encode(tag, body):
    if len(body) < 0x80:
        return bytes([tag, len(body)]) + body
    length = len(body).to_bytes((len(body).bit_length() + 7) // 8)
    return bytes([tag, 0x80 | len(length)]) + length + body


def extent(der):
    """Where the body of the first DER element starts and ends."""
    if der[1] < 0x80:
        return 2, 2 + der[1]
    start = 2 + (der[1] & 0x7F)
    return start, start + int.from_bytes(der[2:start])


def children(der):
    body, found = der[slice(*extent(der))], []
    while body:
        _, end = extent(body)
        found.append(body[:end])
        body = body[end:]
    return found


def signed_fields(identity):
    return children(children(identity.der)[0])


def openssl(*args, **options):
    result = run(["openssl", *args], **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


class Authority(Identity):
    @classmethod
    def create(cls, folder):
        ca = cls(folder / "ca.key", folder / "ca.crt")
        request = (
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -sha256 -subj /CN=ca"
        )
        openssl(*request.split(), "-keyout", ca.key, "-out", ca.crt)
        return ca

    def certify(self, identity):
        """The same key, with a certificate that this CA has signed."""
        own, fields = signed_fields(self), signed_fields(identity)
        fields[ALGORITHM], fields[ISSUER] = own[ALGORITHM], own[SUBJECT]
        body = encode(SEQUENCE, b"".join(fields))
        signature = openssl("dgst", "-sha256", "-sign", self.key, input=body)
        der = encode(SEQUENCE, body + own[ALGORITHM] + encode(BIT_STRING, b"\0" + signature))
        path = identity.crt.with_suffix(".signed.crt")
        path.write_text(ssl.DER_cert_to_PEM_cert(der))
        return Identity(identity.key, path)
