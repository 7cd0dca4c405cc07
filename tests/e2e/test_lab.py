"""The shape of the lab's results. Timings are never judged here."""

import json

import pytest
from programs import BIN, SUITE, run

ROWS = ["ake2048-pinned", "ake2048-certificates-sent", "openssl-x25519-p256-pinned"]


def lab(*args):
    return run([BIN / "aketls-lab", *args])


@pytest.fixture(scope="module")
def report():
    result = lab("handshake", "--count", "30", "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_json_is_complete_and_consistent(report):
    assert report["count"] == 30
    assert report["machine"].keys() == {"cpu", "cpu_features", "compiler", "build_type"}
    rows = report["handshakes"]
    assert [row["name"] for row in rows] == ROWS
    assert rows[-1]["library"].startswith("OpenSSL 3")
    for row in rows:
        us, sizes = row["cpu_us"], row["bytes"]
        assert all(0 < us[side]["median"] <= us[side]["p99"] for side in sizes)
        assert us["total"]["mean"] == pytest.approx(us["client"]["mean"] + us["server"]["mean"])
        assert sizes["total"] == sizes["client"] + sizes["server"] == sum(row["flight_bytes"])
        assert row["flights"] == len(row["flight_bytes"])
        ratio = us["total"]["mean"] / rows[-1]["cpu_us"]["total"]["mean"]
        assert row["ratio_to_openssl"] == pytest.approx(ratio)


def test_sizes(report):
    pinned, sent, openssl = report["handshakes"]
    assert (pinned["suite"], pinned["flights"], sent["flights"]) == (SUITE, 4, 4)
    assert 2 * 12_800 < pinned["bytes"]["total"] <= 27_000
    assert 4 * 12_800 < sent["bytes"]["total"] <= 54_000
    assert openssl["flights"] == 3


def test_table_has_every_row():
    table = lab("handshake", "--count", "1").stdout.decode()
    assert all(name in table for name in ROWS)


def test_zero_count_is_wrong_usage():
    assert lab("handshake", "--count", "0").returncode == 2
