"""keygen and show."""

import datetime
import json
import resource
import stat

import pytest
from programs import Identity, aketls, run


def contents(folder):
    return {path.name: path.is_dir() or path.read_bytes() for path in folder.iterdir()}


def show(*files):
    result = aketls("show", *files, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_writes_a_private_key_and_a_public_certificate(tmp_path):
    result = aketls("keygen", "carol", cwd=tmp_path, umask=0)
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()}
    assert modes == {"carol.key": 0o600, "carol.crt": 0o644}
    assert Identity(None, tmp_path / "carol.crt").digest.hex().encode() in result.stdout


@pytest.mark.parametrize("existing", ["a.key", "a.crt"])
def test_never_overwrites_unasked(tmp_path, existing):
    (tmp_path / existing).write_text("old")
    result = aketls("keygen", "a", cwd=tmp_path)
    assert result.returncode == 1
    assert existing in result.stderr and "--force" in result.stderr
    assert contents(tmp_path) == {existing: b"old"}


def test_force_replaces_both_files(tmp_path):
    identity = Identity.make("a", tmp_path / "a")
    identity.key.chmod(0o644)
    before = contents(tmp_path)
    Identity.make("a", tmp_path / "a", "--force")
    after = contents(tmp_path)
    assert after.keys() == before.keys()
    assert all(after[name] != before[name] for name in after)
    assert stat.S_IMODE(identity.key.stat().st_mode) == 0o600


def test_failed_replacement_restores_the_old_key(tmp_path):
    (tmp_path / "a.key").write_text("old")
    (tmp_path / "a.crt").mkdir()
    assert aketls("keygen", "a", "--force", cwd=tmp_path).returncode == 1
    assert contents(tmp_path) == {"a.key": b"old", "a.crt": True}


def test_failed_write_leaves_nothing(tmp_path, alice):
    limit = alice.crt.stat().st_size - 1000
    result = aketls(
        "keygen",
        "a",
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert result.returncode == 1
    assert "cannot write: File too large" in result.stderr
    assert contents(tmp_path) == {}
    assert aketls("keygen", "a", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("name", "entry"), [("a.test", "DNS:a.test"), ("10.1.2.3", "IP Address:10.1.2.3")]
)
def test_openssl_reads_the_name(tmp_path, name, entry):
    identity = Identity.make(name, tmp_path / "a")
    result = run(["openssl", "x509", "-in", identity.crt, "-noout", "-ext", "subjectAltName"])
    assert entry.encode() in result.stdout


def test_show_describes_keys_and_certificates(tmp_path):
    identity = Identity.make("a.test", tmp_path / "a", "--days", "30")
    key, certificate = show(identity.key, identity.crt)
    common = {
        "algorithm": "AKE15",
        "set": "ake2048",
        "hybrid": False,
        "strength": 144,
        "weakness": None,
    }
    assert key == {"file": str(identity.key), "type": "private key", **common}

    start, end = (
        datetime.datetime.fromisoformat(certificate.pop(field))
        for field in ("not_before", "not_after")
    )
    assert start < datetime.datetime.now(datetime.UTC)
    assert end - start == datetime.timedelta(days=30, hours=1)
    assert certificate == {
        "file": str(identity.crt),
        "type": "certificate",
        **common,
        "names": ["a.test"],
        "subject": "CN=a.test",
        "signed": False,
        "issuer": None,
        "serial": None,
        "ca": False,
        "expired": False,
        "fingerprint": identity.digest.hex(),
    }


def test_show_escapes_a_hostile_name(tmp_path, alice):
    hostile = alice.edited(tmp_path / "hostile.crt", b"alice", b'\x1b[\n"\xff')
    text = aketls("show", hostile.crt).stdout
    assert rb'"\x1b[\x0a\"\xff"' in text and b"\x1b" not in text
    assert show(hostile.crt)[0]["names"] == ['\x1b[\n"\ufffd']


def test_show_prints_nothing_if_a_file_is_bad(tmp_path, alice):
    result = aketls("show", alice.crt, tmp_path / "absent")
    assert (result.returncode, result.stdout) == (1, b"")
    assert "absent: No such file" in result.stderr


def test_openssl_reads_further_names(tmp_path):
    identity = Identity.make("a.test", tmp_path / "a", "--name", "10.1.2.3", "--name", "b.test")
    result = run(["openssl", "x509", "-in", identity.crt, "-noout", "-ext", "subjectAltName"])
    assert b"DNS:a.test, IP Address:10.1.2.3, DNS:b.test" in result.stdout


@pytest.mark.parametrize("flags", [[], ["--hybrid"]])
def test_openssl_reads_the_key_as_asn1(tmp_path, flags):
    result = run(["openssl", "asn1parse", "-in", Identity.make("a", tmp_path / "a", *flags).key])
    assert result.returncode == 0 and b"OCTET STRING" in result.stdout


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(["--name", "b", "--name", "c d"], '"c d"'), (["--hybrid", "--set", "paper-1"], "paper-1")],
)
def test_refuses_a_bad_further_name_or_a_weak_hybrid(tmp_path, flags, cause):
    result = aketls("keygen", "a", *flags, cwd=tmp_path)
    assert result.returncode == 2 and cause in result.stderr
    assert contents(tmp_path) == {}
