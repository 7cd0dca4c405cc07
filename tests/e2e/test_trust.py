"""Who is accepted: pins, CAs and fingerprints, their names and their dates, and rotation."""

import shutil

import pytest
from programs import FUTURE, PAST, Identity, aketls, write_list
from relay import (
    ACCESS_DENIED,
    BAD_CERTIFICATE,
    CERTIFICATE_EXPIRED,
    CERTIFICATE_UNKNOWN,
    UNKNOWN_CA,
    presenting,
)

OUT_OF_DATE = [
    (PAST, {"alert": CERTIFICATE_EXPIRED, "cause": "expired"}),
    (FUTURE, {"alert": CERTIFICATE_UNKNOWN, "cause": "not yet valid"}),
]


@pytest.mark.parametrize("form", ["repeated", "file", "folder"])
def test_pins_cas_and_fingerprints_mix(
    start_server, assert_serves, assert_refused, fleet, alice, bob, false_host, tmp_path, form
):
    folder = tmp_path / "trusted"
    folder.mkdir()
    shutil.copy(alice.crt, folder)
    shutil.copy(fleet.ca.crt, folder)
    write_list(folder / "staff.txt", fleet.host, bob)
    files = sorted(folder.iterdir())
    (tmp_path / "all").write_text("".join(file.read_text() for file in files))

    trust = {"repeated": files, "file": [tmp_path / "all"], "folder": [folder]}[form]
    server = start_server(trust=trust)
    assert_refused(server, by="server", alert=UNKNOWN_CA, cause="unknown", identity=false_host)
    for identity in (alice, fleet.bob, bob):
        assert_serves(server.address, identity=identity)


def test_client_trusts_a_fingerprint(server, assert_serves, assert_refused, host, bob, tmp_path):
    trust = [write_list(tmp_path / "list", bob)]
    assert_refused(server, by="client", alert=UNKNOWN_CA, cause="unknown peer", trust=trust)
    trust = [write_list(tmp_path / "list", bob, host)]
    assert_refused(
        server, by="client", alert=BAD_CERTIFICATE, cause="wrong name", trust=trust, name="a"
    )
    assert_serves(server.address, trust=trust)


def test_a_peers_file_in_a_folder_cannot_hide_a_fingerprint(refusal, host, alice, bob, tmp_path):
    (tmp_path / "alice.crt").write_text(alice.crt.read_text() + bob.digest.hex())
    assert "may hold only one certificate" in refusal(host, trust=tmp_path)


def test_allow_covers_every_kind_of_trust(
    start_server, assert_serves, assert_refused, fleet, alice, bob, tmp_path
):
    trust = [fleet.ca.crt, write_list(tmp_path / "list", alice, bob)]
    server = start_server("--allow", "alice", trust=trust)
    for identity in (bob, fleet.bob):
        assert_refused(server, by="server", alert=ACCESS_DENIED, cause="--allow", identity=identity)
    for identity in (alice, fleet.alice):
        assert_serves(server.address, identity=identity)


def test_allow_takes_no_wildcard(host, alice):
    result = aketls("server", "--listen", "127.0.0.1:0", *host.flags(alice.crt), "--allow", "*.a")
    assert result.returncode == 2 and "without wildcards" in result.stderr


def test_address_only_in_the_common_name(start_server, assert_serves, assert_refused, tmp_path):
    named = Identity.make("192.0.2.1", tmp_path / "named")
    subject_alt_name, issuer_alt_name = b"\6\3\x55\x1d\x11", b"\6\3\x55\x1d\x12"
    bare = named.edited(tmp_path / "bare.crt", subject_alt_name, issuer_alt_name)

    server = start_server("--allow", "192.0.2.1", trust=[named.crt, bare.crt])
    assert_refused(server, by="server", alert=ACCESS_DENIED, cause="--allow", identity=bare)
    assert_serves(server.address, identity=named)

    expecting = {"trust": [named.crt, bare.crt], "name": "192.0.2.1"}
    server = start_server(identity=bare)
    assert_refused(server, by="client", alert=BAD_CERTIFICATE, cause="wrong name", **expecting)
    assert_serves(start_server(identity=named).address, **expecting)


@pytest.mark.parametrize(("date", "refused"), OUT_OF_DATE)
def test_leaf_out_of_date(start_server, assert_refused, host, alice, tmp_path, date, refused):
    dated = alice.dated(tmp_path / "alice.crt", date)
    server = start_server(trust=[dated.crt])
    assert_refused(server, by="server", edit=presenting(dated, instead_of=alice), **refused)

    dated = host.dated(tmp_path / "host.crt", date)
    edit = presenting(dated, instead_of=host)
    assert_refused(start_server(), by="client", edit=edit, trust=[dated.crt], **refused)


@pytest.mark.parametrize(("date", "refused"), OUT_OF_DATE)
def test_ca_out_of_date(start_server, assert_refused, fleet, tmp_path, date, refused):
    trust = [fleet.ca.dated(tmp_path / "ca.crt", date).crt]
    assert_refused(start_server(trust=trust), by="server", identity=fleet.alice, **refused)
    assert_refused(start_server(identity=fleet.host), by="client", trust=trust, **refused)


def test_rejected_client_with_nothing_to_send_fails(server, talk, bob):
    result = talk(server.address, b"", identity=bob)
    assert result.returncode == 1 and "connected" not in result.stderr


def test_rotation_serves_every_client(start_server, talk, host, false_host, tmp_path):
    old, new = host, false_host
    server = start_server(*new.flags(), identity=old)
    for trust, served_by in [
        ([old.crt], old),
        ([new.crt], new),
        ([new.crt, old.crt], old),
        ([write_list(tmp_path / "both", new, old)], old),
    ]:
        result = talk(server.address, trust=trust)
        assert (result.returncode, result.stdout) == (0, b"ping"), result.stderr
        assert served_by.digest.hex() in result.stderr
