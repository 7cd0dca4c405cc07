"""The frozen files, through the programs and by the real clock."""

import base64
import hashlib
import json
import shutil
from pathlib import Path

import pytest
from programs import Identity, Server, aketls

FOLDERS = sorted(path.parent.name for path in Path(__file__).parent.glob("*/client.key"))
FIRST_DAY, LAST_DAY = "2020-01-01T00:00:00Z", "2119-12-08T01:00:00Z"
ISSUER = "CN=aketls test-only CA"


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    """A copy whose keys are private, which those of a checkout are not."""
    folder = shutil.copytree(Path(__file__).parent, tmp_path_factory.mktemp("frozen") / "compat")
    for key in folder.glob("*/*.key"):
        key.chmod(0o600)
    return folder


def der_of(path):
    content = path.read_bytes()
    return base64.b64decode(content.split(b"-----")[2]) if content[:5] == b"-----" else content


def fingerprint(path):
    return hashlib.sha256(der_of(path)).hexdigest()


def assert_shown(path, **expected):
    """Later versions may show more."""
    result = aketls("show", "--json", path)
    assert result.returncode == 0, result.stderr
    (shown,) = json.loads(result.stdout)
    assert {field: shown[field] for field in expected} == expected
    return shown


def assert_certificate(path, **expected):
    dates = {"not_before": FIRST_DAY, "not_after": LAST_DAY, "expired": False}
    return assert_shown(
        path, type="certificate", fingerprint=fingerprint(path), **dates, **expected
    )


@pytest.mark.parametrize("role", ["server", "client"])
@pytest.mark.parametrize("folder", FOLDERS)
def test_show_reads_each_identity(frozen, folder, role):
    set_name, hybrid, _ = folder.partition("-hybrid")
    kind = {"algorithm": "AKE15", "set": set_name, "hybrid": bool(hybrid)}
    assert_shown(frozen / folder / f"{role}.key", type="private key", **kind)
    assert_certificate(
        frozen / folder / f"{role}.crt", names=[f"{role}.test"], signed=False, **kind
    )


def test_show_reads_the_files_of_the_ca(frozen):
    ca = frozen / "ca"
    assert_certificate(ca / "ca.crt", ca=True, subject=ISSUER)
    issued = {"ca": False, "signed": True, "issuer": ISSUER, "set": "ake2048"}
    assert_certificate(ca / "server.crt", names=["server.test"], **issued)
    revoked = assert_certificate(ca / "revoked-client.crt", names=["client.test"], **issued)
    dates = {"this_update": FIRST_DAY, "next_update": LAST_DAY}
    assert_shown(ca / "ca.crl", type="CRL", issuer=ISSUER, serials=[revoked["serial"]], **dates)


def test_show_reads_the_list(frozen):
    folders = "ake2048", "ake4096", "ake2048-hybrid"
    listed = [fingerprint(frozen / folder / "client.crt") for folder in folders]
    assert_shown(frozen / "clients.list", type="fingerprint list", fingerprints=listed)


def test_the_programs_connect_with_the_ca_the_crl_and_the_list(frozen):
    keys, ca = frozen / "ake2048", frozen / "ca"
    trust = ["--trust", ca / "ca.crt", "--crl", ca / "ca.crl"]
    host = Identity(keys / "server.key", ca / "server.crt")
    with Server("127.0.0.1:0", *host.flags(frozen / "clients.list"), *trust) as server:

        def talk(certificate):
            flags = [*Identity(keys / "client.key", certificate).flags(), *trust]
            return aketls("client", server.address, "--name", "server.test", *flags, input=b"hello")

        assert talk(keys / "client.crt").stdout == b"hello"
        assert server.next_connection()["result"] == "ok"
        assert talk(ca / "revoked-client.crt").returncode == 1
        assert "revoked" in server.next_connection()["error"]


@pytest.mark.parametrize(
    ("name", "version", "later"),
    [
        ("ake2048/server.key", "3006 020101 020101", "3006 020102 020101"),
        ("ake2048/server.crt", "3006 020101 020101", "3006 020102 020101"),
        ("ake2048-hybrid/server.key", "3008 020101 0203008001", "3008 020102 0203008001"),
        ("ake2048/server.key", "020100 301e", "020102 301e"),  # of PKCS#8
        ("ake2048/server.crt", "a003 020102", "a003 020103"),  # of X.509
        ("ca/ca.crl", "81a5 020101", "81a5 020102"),
    ],
)
def test_an_unknown_version_is_refused(frozen, tmp_path, name, version, later):
    der, path = der_of(frozen / name), tmp_path / "later"
    assert der.count(bytes.fromhex(version)) == 1
    path.write_bytes(der.replace(bytes.fromhex(version), bytes.fromhex(later)))
    path.chmod(0o600)
    result = aketls("show", path)
    assert (result.returncode, result.stdout) == (1, b"")
    assert f"{path}: the " in result.stderr and "format version" in result.stderr


@pytest.mark.parametrize("line", [f"sha3-256:{'ab' * 32}", "ab" * 48, "version 2"])
def test_a_list_with_an_unknown_kind_of_line_is_refused(tmp_path, line):
    path = tmp_path / "later.list"
    path.write_text(f"{'cd' * 32}\n{line}\n")
    result = aketls("show", path)
    assert (result.returncode, result.stdout) == (1, b"")
    assert f"{path}, line 2: not a fingerprint" in result.stderr
