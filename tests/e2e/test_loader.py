"""Key and certificate files, as people leave them."""

import base64
import re

import pytest
from programs import Identity, aketls, run


def der_of(pem):
    return base64.b64decode(re.sub(rb"-----.*-----", b"", pem))


def private_file(path, content):
    path.write_bytes(content)
    path.chmod(0o600)
    return path


@pytest.fixture
def refusal(alice):
    """The message of a server that refuses to start."""

    def start(identity, trust=alice.crt):
        result = aketls("server", "--listen", "127.0.0.1:0", *identity.flags(trust))
        assert result.returncode == 1
        assert "listening" not in result.stderr
        return result.stderr

    return start


VARIANTS = {
    "windows": lambda pem: b"\xef\xbb\xbf" + pem.replace(b"\n", b"\r\n"),
    "mailed": lambda pem: b"Hello,\n\n  " + pem.replace(b"\n", b" \n  ") + b"Regards",
    "one-line": lambda pem: pem.replace(b"\n", b""),
    "der": der_of,
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variant_is_the_same_identity(server, assert_serves, alice, tmp_path, variant):
    key, crt = (
        private_file(tmp_path / file.name, VARIANTS[variant](file.read_bytes()))
        for file in (alice.key, alice.crt)
    )
    assert_serves(server.address, identity=Identity(key, crt))


def test_key_and_certificate_in_one_file(server, assert_serves, alice, tmp_path):
    both = private_file(tmp_path / "both.pem", alice.crt.read_bytes() + alice.key.read_bytes())
    assert_serves(server.address, identity=Identity(both, both))


def test_mismatched_pair(refusal, host, bob):
    assert f"{bob.key} does not match {host.crt}" in refusal(Identity(bob.key, host.crt))


def test_swapped_files(refusal, host):
    assert f"{host.crt}: holds no private key" in refusal(Identity(host.crt, host.key))
    assert f"{host.key}: holds no certificate" in refusal(Identity(host.key, host.key))


@pytest.mark.parametrize("mode", [0o644, 0o602])
def test_key_open_to_others(refusal, host, tmp_path, mode):
    key = private_file(tmp_path / "open.key", host.key.read_bytes())
    key.chmod(mode)
    assert f"other users; run chmod 600 {key}" in refusal(Identity(key, host.crt))


@pytest.mark.parametrize(
    ("date", "message"),
    [
        (b"010203040506Z", "expired on 2001-02-03T04:05:06Z"),
        (b"490203040506Z", "not valid until 2049-02-03T04:05:06Z"),
    ],
)
def test_own_certificate_out_of_date(refusal, host, tmp_path, date, message):
    validity = re.search(rb"(\x17\x0d\d{12}Z){2}", host.der)[0]
    dated = host.edited(tmp_path / "dated.crt", validity, (b"\x17\x0d" + date) * 2)
    assert f"{dated.crt}: {message}" in refusal(dated)


def test_warns_of_expiry(start_server, tmp_path):
    server = start_server(identity=Identity.make("a", tmp_path / "a", "--days", "2"))
    assert "a.crt: expires on" in server.seen[0]


@pytest.mark.parametrize(
    ("algorithm", "message"),
    [
        (["ec", "-pkeyopt", "ec_paramgen_curve:P-256"], "algorithm is EC, not AKE15"),
        (["ed25519"], "unsupported algorithm"),
    ],
)
def test_other_algorithm(refusal, host, tmp_path, algorithm, message):
    key, crt = tmp_path / "other.key", tmp_path / "other.crt"
    request = ["openssl", "req", "-x509", "-noenc", "-subj", "/CN=a", "-newkey", *algorithm]
    leaf = ["-addext", "basicConstraints=critical,CA:FALSE", "-keyout", key, "-out", crt]
    assert run([*request, *leaf]).returncode == 0
    assert re.search(f"{key}: .*{message}", refusal(Identity(key, host.crt)))
    assert re.search(f"{crt}: .*{message}", refusal(Identity(host.key, crt)))
    assert re.search(f"{crt}: .*{message}", refusal(host, trust=crt))


DAMAGE = {
    "damaged base64": lambda pem: pem[:100] + b"!" + pem[101:],
    "certificate is damaged": lambda pem: pem[:28] + pem[28 + 65 :],
    "cut short": lambda pem: pem[:1000],
    "BEGIN line is missing": lambda pem: pem[1:],
    "neither a private key nor": lambda pem: pem.replace(b"CERTIFICATE", b"PUBLIC KEY"),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_broken_entry_in_a_bundle(refusal, host, alice, tmp_path, cause):
    good = alice.crt.read_bytes()
    bundle = private_file(tmp_path / "bundle", good + DAMAGE[cause](good) + good)
    assert re.search(f"{bundle}, entry 2: .*{cause}", refusal(host, trust=bundle))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"hello", "no key or certificate"),
        ("-----BEGIN".encode("utf-16"), "UTF-16"),
        (
            b"-----BEGIN ENCRYPTED PRIVATE KEY-----AAAA-----END ENCRYPTED PRIVATE KEY-----",
            "encrypted",
        ),
    ],
)
def test_unusable_key_file(refusal, host, tmp_path, content, cause):
    key = private_file(tmp_path / "k", content)
    assert re.search(f"{key}: .*{cause}", refusal(Identity(key, host.crt)))


def test_endless_file(refusal, host):
    assert "/dev/zero: larger than the limit" in refusal(Identity("/dev/zero", host.crt))


def test_empty_trust_folder(refusal, host, tmp_path):
    assert f"{tmp_path}: holds no certificate" in refusal(host, trust=tmp_path)


def test_a_file_in_a_trust_folder_cannot_hide_a_second_certificate(refusal, host, tmp_path):
    folder = tmp_path / "peers"
    folder.mkdir()
    (folder / "peer.crt").write_text(2 * host.crt.read_text())
    assert "may hold only one certificate" in refusal(host, trust=folder)
