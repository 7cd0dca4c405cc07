"""The shape of the lab's results. Timings are never judged here."""

import re

import pytest
from programs import SUITE, SUITE_256, lab, lab_json

FORMS = ("pinned", "certificates-sent")
OPENSSL = "openssl-x25519-p256-pinned"
ROWS = [*(f"{name}-{form}" for name in ("ake2048", "ake4096") for form in FORMS), OPENSSL]


@pytest.fixture(scope="module")
def report():
    return lab_json("handshake", "--count", "30")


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
        ratio = us["total"]["mean"] / rows[0]["cpu_us"]["total"]["mean"]
        assert row["ratio_to_ake2048"] == pytest.approx(ratio)


def test_sizes(report):
    pinned, sent, high_pinned, high_sent, openssl = report["handshakes"]
    assert (pinned["suite"], pinned["flights"], sent["flights"]) == (SUITE, 4, 4)
    assert 2 * 12_800 < pinned["bytes"]["total"] <= 27_000
    assert 4 * 12_800 < sent["bytes"]["total"] <= 54_000
    assert high_pinned["suite"] == high_sent["suite"] == SUITE_256
    assert 2 * 28_672 < high_pinned["bytes"]["total"] < 4 * 28_672 < high_sent["bytes"]["total"]
    assert openssl["flights"] == 3


def test_named_sets_run_once_each_beside_both_baselines():
    flags = ["--set", "paper-4", "--set", "paper-1", "--set", "paper-4"]
    rows = lab_json("handshake", "--count", "1", *flags)["handshakes"]
    named = [f"{name}-{form}" for name in ("paper-1", "paper-4") for form in FORMS]
    assert [row["name"] for row in rows] == ["ake2048-pinned", *named, OPENSSL]


def test_hybrid_and_many_pins_add_a_row_each():
    flags = ["--set", "ake2048", "--hybrid", "--pins", "300"]
    one, many, _, hybrid, _ = lab_json("handshake", "--count", "1", *flags)["handshakes"]
    assert (many["name"], many["bytes"]) == ("ake2048-pinned-of-300", one["bytes"])
    assert hybrid["name"] == "ake2048-hybrid-pinned" and "X25519" in hybrid["suite"]
    assert hybrid["bytes"]["total"] == one["bytes"]["total"] + 2 * 32


def test_table_has_every_row():
    table = lab("handshake", "--count", "1").stdout.decode()
    assert all(name in table for name in ROWS)


@pytest.mark.parametrize("flags", [("--count", "0"), ("--set", "ake1")])
def test_wrong_usage_of_handshake(flags):
    result = lab("handshake", *flags)
    assert result.returncode == 2 and flags[1] in result.stderr


def test_sampler_speed_times_or_skips_every_pair():
    methods = ["--method", "ziggurat", "--method", "cdt"]
    arguments = ["sampler-speed", *methods, "--sigma", "3.2", "--sigma", "1e12", "--rounds", "3"]
    report = lab_json(*arguments)
    assert report["rounds"] == 3 and "cpu" in report["machine"]
    *timed, skipped = report["samplers"]
    pairs = [(row["method"], row["sigma"]) for row in timed]
    assert pairs == [("ziggurat", "3.2"), ("cdt", "3.2"), ("ziggurat", "1e12")]
    for row in timed:
        assert row["setup_us"] >= 0 and row["table_bytes"] > 0
        assert row["ns_per_sample"].keys() == {"system", "seeded"}
        assert all(
            0 < ns["min"] <= ns["median"] <= ns["max"] for ns in row["ns_per_sample"].values()
        )
    assert skipped.keys() == {"method", "sigma", "skipped"}
    assert re.search(r"cdt +skipped: .*ziggurat would work", lab(*arguments).stdout.decode())


@pytest.mark.parametrize(
    "flags", [("--method", "nonesuch"), ("--sigma", "3,397"), ("--rectangles", "4x")]
)
def test_sampler_speed_does_not_skip_a_mistake(flags):
    result = lab("sampler-speed", *flags)
    assert result.returncode == 2 and flags[1] in result.stderr


def test_sampler_options_reach_only_their_methods():
    methods = ["--method=discrete-ziggurat", "--method=rejection", "--sigma=32", "--rounds=1"]
    options = ["--rectangles=4", "--rectangles=1024", "--weight-table"]
    few, many, weighted = lab_json("sampler-speed", *methods, *options)["samplers"]
    default, plain = lab_json("sampler-speed", *methods)["samplers"]
    assert (few["rectangles"], many["rectangles"]) == (4, 1024) and "rectangles" not in weighted
    assert few["table_bytes"] < default["table_bytes"] < many["table_bytes"]
    assert plain["table_bytes"] < weighted["table_bytes"]
