"""The shape of what scripts/bench.sh writes. No test wants anything to be fast."""

import copy
import csv
import json
import os
import re
import shutil
import subprocess

import pytest
from bench.catalogue import can_switch_off
from programs import FULL, SOURCE, SUITE, run

SECTIONS = ["handshakes", "network", "exchange", "ziggurat", "methods", "tradeoff"]
SECTIONS += ["tunnel", "trust", "chains"]
SETS = ["ake2048", "ake4096", *(f"paper-{number}" for number in range(1, 7))]
RUSTLS = "rustls-x25519mlkem768-mldsa44-pinned"
PATIENCE = 1800  # it may have to build


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    """Runs the script without the optional peers, whether or not they are installed."""
    nowhere = tmp_path_factory.mktemp("peers")

    def call(*arguments, status=0, peers=nowhere):
        result = subprocess.run(
            [SOURCE / "scripts/bench.sh", *map(str, arguments)],
            env=os.environ | {"AKETLS_PEERS_DIR": str(peers)},
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert result.returncode == status, result.stderr
        return result

    return call


@pytest.fixture(scope="module")
def folder(bench, tmp_path_factory):
    out = tmp_path_factory.mktemp("quick")
    assert "rounds in memory: 3/3" in bench("--quick", "--out", out).stderr
    return out


def results_in(folder):
    return json.loads((folder / "results.json").read_text())


def handshakes_in(folder):
    return {row["name"]: row for row in results_in(folder)["sections"]["handshakes"]}


def table_row(folder, start):
    lines = (folder / "report.md").read_text().splitlines()
    return next(line for line in lines if line.startswith(f"| {start}")).strip("| ").split(" | ")


def check_handshake(row):
    us, sizes = row["cpu_us"], row["bytes"]
    assert all(0 < one["median"] <= one["p99"] for one in [*us.values(), row["tcp_first_byte_us"]])
    assert us["total"]["mean"] == pytest.approx(us["client"]["mean"] + us["server"]["mean"], 1e-3)
    assert sizes["total"] == sizes["client"] + sizes["server"] == sum(row["flight_bytes"])
    for side in "client", "server":
        assert sum(row["message_bytes"][side].values()) == sizes[side]
        assert all(1000 < size < 2_000_000 for size in row["memory_bytes"][side].values())


def test_every_section_has_json_and_csv(folder):
    results = results_in(folder)
    assert list(results["sections"]) == SECTIONS
    assert results["run"]["quick"] and {"cpu", "compiler", "system"} < results["machine"].keys()
    for name, rows in results["sections"].items():
        with (folder / f"{name}.csv").open() as file:
            assert len(list(csv.DictReader(file))) == len(rows) > 0
    with (folder / "handshakes.csv").open() as file:
        mean = float(next(csv.DictReader(file))["cpu_us.total.mean"])
    assert mean == results["sections"]["handshakes"][0]["cpu_us"]["total"]["mean"]


def test_every_handshake_is_measured_or_skipped(bench, folder):
    rows = handshakes_in(folder)
    assert list(rows) == bench("--list").stdout.split()
    forms = ("pinned", "certificates-sent", "ca", "resumed")
    assert {f"{name}-{form}" for name in SETS for form in forms} < rows.keys()
    for name, row in rows.items():
        if row["stack"] in ("rustls", "conda-openssl"):
            assert "--install-peers" in row["skipped"]
        elif "no-sha" in name and not can_switch_off("no-sha"):
            assert "no x86 SHA" in row["skipped"]
        elif "no-avx512" in name and not can_switch_off("no-avx512"):
            assert "no x86 AVX-512" in row["skipped"]
        elif not (name.startswith("openssl-dhe") and "does not offer" in row.get("skipped", "")):
            check_handshake(row)


def test_the_wire_shows_what_each_row_claims(folder):
    rows = handshakes_in(folder)

    def size(name, side, message):
        return rows[name]["message_bytes"][side].get(message, 0)

    assert rows["ake2048-pinned"]["suite"] == SUITE
    assert size("ake2048-pinned", "server", "server_key_exchange") == 4 + 2048 * 50 // 8
    assert size("ake2048-pinned", "client", "certificate") < 100
    assert size("ake2048-certificates-sent", "client", "certificate") > 12_800
    assert size("ake2048-resumed", "server", "server_key_exchange") == 0
    assert "X25519" in rows["ake2048-hybrid-pinned"]["suite"]
    # The header and a length, and then the client's share.
    shares = {"dhe1024": 2 + 128, "dhe2048": 2 + 256, "p521": 1 + 133, "p256": 1 + 65}
    for group, share in shares.items():
        stem = f"mbedtls-{group}-rsa2048"
        assert size(f"{stem}-pinned", "client", "client_key_exchange") == 4 + share
        assert size(f"{stem}-pinned", "client", "certificate_verify") == 8 + 256
        assert size(f"{stem}-server-only", "client", "certificate") == 0
    assert size("mbedtls-bcns15-rsa3072-pinned", "client", "client_key_exchange") == 4 + 4228
    for name in "openssl-x25519-p256", "ake2048-tls13", "ake2048-hybrid-tls13":
        assert rows[f"{name}-pinned"]["flights"] == 3


def test_memory_meter_sees_the_record_buffers(folder):
    for side in handshakes_in(folder)["mbedtls-p256-p256-pinned"]["memory_bytes"].values():
        assert 2 * 16384 < side["heap"] < 4 * 16384


def test_no_connection_beats_its_round_trips(folder):
    rows = [row for row in results_in(folder)["sections"]["network"] if row["stack"] == "aketls"]
    assert {(row["round_trip_ms"], row["loss"]) for row in rows} == {
        (ms, loss) for ms in (30, 150) for loss in (0, 0.01)
    }
    if "skipped" in rows[0]:
        assert rows[0]["skipped"] in " ".join((folder / "report.md").read_text().split())
        pytest.skip(rows[0]["skipped"])
    for row in rows:
        # TCP, the handshake, and the request. Flights beyond the first window take one more each.
        trips = {"resumed": 3, "pinned": 4, "certificates-sent": 6}[row["auth"]]
        trips -= "tls13" in row["name"]
        assert row["connect_ms"]["median"] >= row["round_trip_ms"]
        assert row["first_byte_ms"]["median"] >= trips * row["round_trip_ms"]


def check_tunnel(row):
    for job in ("connection_cpu_us", "megabyte_cpu_us"):
        both = row[job]["client"] + row[job]["server"]
        assert min(row[job]["client"], row[job]["server"]) > 0
        assert both == pytest.approx(sum(row[job]["round_totals"]) / 2, rel=1e-3)
    # Our ends keep at least a context and two keys' tables, and stunnel's a record buffer too.
    least = {"aketls": 1024, "stunnel": 16384}[row["stack"]]
    assert all(size > least for size in row["idle_bytes"].values())


def test_tunnel_is_measured_without_stunnel(folder):
    rows = results_in(folder)["sections"]["tunnel"]
    for row in rows[:4]:
        check_tunnel(row)
    for delay in ("reload_echo_ms", "flood_handshake_ms"):
        assert 0 < rows[1][delay]["median"] <= rows[1][delay]["p99"] <= rows[1][delay]["max"]
    if not (shutil.which("stunnel4") or shutil.which("stunnel")):
        assert all(("skipped" in row) == (row["stack"] == "stunnel") for row in rows)


@pytest.mark.skipif(not FULL, reason="downloads stunnel; set AKETLS_FULL=1")
def test_tunnel_is_compared_with_the_better_stunnel(bench, tmp_path):
    unpack = [SOURCE / "scripts/lib/unpack-package.sh", tmp_path / "debian", "stunnel4"]
    subprocess.run(unpack, check=True)
    bench("--quick", "--only=tunnel", "--out", tmp_path, peers=tmp_path)
    rows = results_in(tmp_path)["sections"]["tunnel"]
    for row in rows:
        check_tunnel(row)
    ours, _, _, _, *theirs = (sum(row["connection_cpu_us"]["round_totals"]) for row in rows[:6])
    ratio = float(table_row(tmp_path, "`aketls-ake2048`")[2].split("±")[0])
    assert ratio == pytest.approx(min(theirs) / ours, rel=0.01)


def test_chains_show_a_crl_and_strangers(folder):
    rows = results_in(folder)["sections"]["chains"]
    assert [(row["peer"], row["crl_entries"]) for row in rows] == [
        ("returning", 0),
        ("returning", 1000),
        ("stranger", 0),
        ("stranger", 0),
    ]
    assert all(0 < row["mean_cpu_us"] <= row["most_cpu_us"] for row in rows)


def test_report_has_its_sections_and_plots(folder):
    report = (folder / "report.md").read_text()
    for heading in "Handshakes", "Every handshake", "Samplers", "Method":
        assert f"\n## {heading}\n" in report
    for target in re.findall(r"\]\((.*?)\)", report):
        assert (folder / target).exists()
    plots = re.findall(r"!\[.*?\]\((.*?)\)", report)
    assert len(plots) >= 5 and all((folder / plot).read_bytes()[1:4] == b"PNG" for plot in plots)
    assert table_row(folder, "aketls hybrid, TLS 1.3")[2] == "–"  # rustls is absent


@pytest.mark.parametrize("ours", [70, 200])
def test_ratios_come_from_the_json(bench, folder, tmp_path, ours):
    reference = handshakes_in(folder)["ake2048-pinned"]
    rows = [copy.deepcopy(reference), copy.deepcopy(reference) | {"name": RUSTLS}]
    for row, mean in zip(rows, (ours, 100), strict=True):
        row["cpu_us"]["total"]["mean"], row["round_means_us"] = mean, [mean, mean]
    source = tmp_path / "edited.json"
    source.write_text(json.dumps(results_in(folder) | {"sections": {"handshakes": rows}}))

    bench("--from", source, "--out", tmp_path)
    assert float(table_row(tmp_path, "aketls plain, TLS 1.2")[2].split("±")[0]) == ours / 100


def test_chosen_rows_and_a_running_server(bench, server, host, alice, tmp_path):
    choice = ["--only=handshakes", "--suite=*-resumed", "--set=paper-1", "--count=7", "--rounds=3"]
    client = [server.address, *alice.flags(host.crt), "--name=server.test"]
    bench(*choice, "--out", tmp_path, "--server", *client)
    rows = handshakes_in(tmp_path)
    assert list(rows) == ["ake2048-pinned", "paper-1-resumed"]
    for row in rows.values():
        assert (row["count"], row["tcp_count"], len(row["round_means_us"])) == (7, 7, 3)
    (timed,) = results_in(tmp_path)["sections"]["server"]
    assert (timed["count"], timed["suite"]) == (7, SUITE) and timed["handshake_ms"]["median"] > 0
    assert all(server.next_connection()["peer"] == "alice" for _ in range(7))


def test_a_refused_client_is_not_timed(bench, server, host, bob, tmp_path):
    client = [server.address, *bob.flags(host.crt), "--name=server.test"]
    result = bench("--out", tmp_path, "--server", *client, status=1)
    assert "does not trust" in result.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["--suite", "nonesuch"], 2, "nonesuch"),
        (["--count", "0"], 2, "positive"),
        (["--quick", "--docs"], 2, "complete run"),
        (["--from", SOURCE / "CMakePresets.json"], 1, "not the results.json"),
    ],
)
def test_bad_input_is_named(bench, arguments, status, cause):
    assert cause in bench(*arguments, status=status).stderr


def test_a_quick_or_damaged_run_is_not_published(bench, folder, tmp_path):
    assert "complete run" in bench("--from", folder / "results.json", "--docs", status=1).stderr
    damaged = tmp_path / "damaged.json"
    damaged.write_text((folder / "results.json").read_text().replace('"cpu_us"', '"cpu"'))
    assert "cpu_us" in bench("--from", damaged, "--out", tmp_path, status=1).stderr


@pytest.mark.skipif(
    not (FULL and shutil.which("cargo") and shutil.which("micromamba")),
    reason="needs the full run, cargo and micromamba",
)
def test_optional_peers_install_and_run(bench, tmp_path):
    peers = os.environ.get("AKETLS_PEERS_DIR", SOURCE / "build/peers")
    bench("--install-peers", "--quick", "--suite=mlkem", "--out", tmp_path, peers=peers)
    _, *rows = handshakes_in(tmp_path).values()
    assert {row["stack"] for row in rows} == {"rustls", "conda-openssl"}
    for row in rows:
        check_handshake(row)
        # An ML-KEM-768 key, and then an ML-DSA-44 key with two signatures.
        assert row["message_bytes"]["client"]["client_hello"] > 1184
        assert row["message_bytes"]["client"]["encrypted"] > 1312 + 2 * 2420


def test_identities_of_an_unknown_kind_are_refused_with_the_cause(tmp_path):
    result = run([SOURCE / "certs/make-bench.sh", tmp_path, "nonesuch"])
    assert result.returncode == 2 and "nonesuch" in result.stderr
