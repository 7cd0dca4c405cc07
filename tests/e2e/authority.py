"""A throwaway ECDSA CA. OpenSSL cannot certify a key that it cannot parse, so it only signs."""

import ssl

from programs import FUTURE, PAST, Identity, run

SEQUENCE, INTEGER, BIT_STRING, UTC_TIME = 0x30, 0x02, 0x03, 0x17
SERIAL, ALGORITHM, ISSUER, SUBJECT = 1, 2, 3, 5  # positions in a TBSCertificate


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
    def create(cls, folder, name="ca", *flags):
        ca = cls(folder / f"{name}.key", folder / f"{name}.crt")
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -sha256 -subj"
        openssl(*request.split(), f"/CN={name}", "-keyout", ca.key, "-out", ca.crt, *flags)
        return ca

    def sign(self, fields):
        body = encode(SEQUENCE, b"".join(fields))
        signature = openssl("dgst", "-sha256", "-sign", self.key, input=body)
        algorithm = signed_fields(self)[ALGORITHM]
        return encode(SEQUENCE, body + algorithm + encode(BIT_STRING, b"\0" + signature))

    def certify(self, identity, path=None):
        """The same key, with a certificate that this CA has signed."""
        own, fields = signed_fields(self), signed_fields(identity)
        fields[ALGORITHM], fields[ISSUER] = own[ALGORITHM], own[SUBJECT]
        fields[SERIAL] = encode(INTEGER, b"\1" + identity.digest[:8])
        path = path or identity.crt.with_suffix(".signed.crt")
        path.write_text(ssl.DER_cert_to_PEM_cert(self.sign(fields)))
        return Identity(identity.key, path)

    def revoke(self, path, *identities, dates=(PAST, FUTURE), form="PEM"):
        """Writes a CRL, which passes through OpenSSL's parser."""
        own = signed_fields(self)
        times = [encode(UTC_TIME, date) for date in dates]
        entries = [encode(SEQUENCE, signed_fields(one)[SERIAL] + times[0]) for one in identities]
        revoked = [encode(SEQUENCE, b"".join(entries))] if entries else []
        der = self.sign([encode(INTEGER, b"\1"), own[ALGORITHM], own[SUBJECT], *times, *revoked])
        openssl("crl", "-inform", "DER", "-outform", form, "-out", path, input=der)
        return path
