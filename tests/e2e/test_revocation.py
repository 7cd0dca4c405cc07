"""Revoking by CRL and by deny list."""

import json

import pytest
from authority import Authority, openssl
from programs import FUTURE, PAST, Identity, aketls, write_list
from relay import CERTIFICATE_REVOKED

REVOKED = {"alert": CERTIFICATE_REVOKED, "cause": "revoked"}


@pytest.mark.parametrize(("form", "pinned"), [("PEM", False), ("DER", False), ("PEM", True)])
def test_server_obeys_a_crl(
    start_server, assert_refused, assert_serves, fleet, tmp_path, form, pinned
):
    empty = fleet.ca.revoke(tmp_path / "empty.crl")
    crl = fleet.ca.revoke(tmp_path / "ca.crl", fleet.bob, form=form)
    trust = [fleet.ca.crt, fleet.bob.crt] if pinned else [fleet.ca.crt]
    server = start_server("--crl", empty, "--crl", crl, trust=trust)
    assert_refused(server, by="server", identity=fleet.bob, **REVOKED)
    assert_serves(server.address, identity=fleet.alice)


def test_client_obeys_a_crl(start_server, assert_refused, assert_serves, fleet, tmp_path):
    server, trust = start_server(identity=fleet.host), [fleet.ca.crt]
    crl = fleet.ca.revoke(tmp_path / "ca.crl", fleet.host)
    assert_refused(server, by="client", flags=["--crl", crl], trust=trust, **REVOKED)
    assert_serves(server.address, "--crl", fleet.ca.revoke(crl, fleet.bob), trust=trust)


def test_crl_of_an_intermediate(
    start_server, assert_refused, assert_serves, fleet, alice, bob, tmp_path
):
    branch = Authority.create(tmp_path, "branch", "-CA", fleet.ca.crt, "-CAkey", fleet.ca.key)
    kept, revoked = (branch.certify(one, tmp_path / one.crt.name) for one in (alice, bob))
    crl = branch.revoke(tmp_path / "branch.crl", revoked)
    for one in (kept, revoked):
        one.crt.write_text(one.crt.read_text() + branch.crt.read_text())
    server = start_server("--crl", crl, trust=[fleet.ca.crt])
    assert f'warning: {crl}: the CRL\'s issuer "CN=branch" is no trusted CA' in server.seen[0]
    assert_refused(server, by="server", identity=revoked, **REVOKED)
    assert_serves(server.address, identity=kept)


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        ((PAST, PAST), "expired on 2001-02-03"),
        ((FUTURE, FUTURE), "not valid until 2049-02-03"),
        ((PAST,), "the CRL has no date for its next update"),
    ],
)
def test_crl_out_of_date(refusal, fleet, host, tmp_path, dates, cause):
    crl = fleet.ca.revoke(tmp_path / "ca.crl", fleet.bob, dates=dates)
    assert f"{crl}: {cause}" in refusal(host, "--crl", crl, trust=fleet.ca.crt)


def test_crl_that_cannot_count(refusal, fleet, host, tmp_path):
    namesake = Authority.create(tmp_path, "ca", "-addext", "keyUsage=keyCertSign")
    crl = namesake.revoke(tmp_path / "ca.crl")
    assert f"{crl}: bad signature" in refusal(host, "--crl", crl, trust=fleet.ca.crt)
    assert "does not let it sign CRLs" in refusal(host, "--crl", crl, trust=namesake.crt)
    assert "is no trusted CA" in refusal(host, "--crl", crl)


def test_file_under_the_wrong_flag(refusal, fleet, host, tmp_path):
    crl = fleet.ca.revoke(tmp_path / "ca.crl")
    for flag in ("--trust", "--deny"):
        assert f"{crl}: a CRL has no effect here" in refusal(host, flag, crl)
    assert "a CRL has no effect here" in refusal(Identity(host.key, crl))
    assert "give it with --deny" in refusal(host, "--crl", host.crt)
    assert "holds no CRL" in refusal(host, "--crl", "/dev/null")
    assert "only a private key" in refusal(host, "--deny", host.key)


@pytest.mark.parametrize("trusted_as", ["pin", "fingerprint", "ca"])
def test_server_denies(
    start_server, assert_refused, assert_serves, fleet, false_host, tmp_path, trusted_as
):
    carol = fleet.ca.certify(false_host, tmp_path / "carol.crt")
    trust = {
        "pin": [fleet.alice.crt, fleet.bob.crt, carol.crt],
        "fingerprint": [write_list(tmp_path / "all", fleet.alice, fleet.bob, carol)],
        "ca": [fleet.ca.crt],
    }[trusted_as]
    denied = write_list(tmp_path / "denied", fleet.bob)
    server = start_server("--deny", denied, "--deny", carol.crt, trust=trust)
    for identity in (fleet.bob, carol):
        assert_refused(server, by="server", identity=identity, **REVOKED)
    assert_serves(server.address, identity=fleet.alice)


def test_client_denies_a_pinned_server(server, assert_refused, assert_serves, host, tmp_path):
    denied = write_list(tmp_path / "denied", host)
    assert_refused(server, by="client", flags=["--deny", denied], **REVOKED)
    denied.write_text("# nobody yet\n")
    assert_serves(server.address, "--deny", denied)


def test_show_describes_a_crl(fleet, tmp_path):
    crl = fleet.ca.revoke(tmp_path / "ca.crl", *[fleet.bob] * 7)
    serial = openssl("x509", "-noout", "-serial", "-in", fleet.bob.crt).decode()[7:-1].lower()
    described, certificate = json.loads(aketls("show", "--json", crl, fleet.bob.crt).stdout)
    assert certificate["serial"] == serial
    assert described == {
        "file": str(crl),
        "type": "CRL",
        "issuer": "CN=ca",
        "this_update": "2001-02-03T04:05:06Z",
        "next_update": "2049-02-03T04:05:06Z",
        "expired": False,
        "count": 7,
        "serials": [serial] * 7,
    }
    text = aketls("show", crl).stdout.decode()
    assert text.count(serial) == 5 and "and 2 more" in text
