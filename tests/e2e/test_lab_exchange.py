"""The shape of `aketls-lab exchange`'s results. Timings are never judged here."""

import pytest
from programs import lab, lab_json

PAPER_SETS = [f"paper-{number}" for number in range(1, 7)]
VERSIONS = ["original", "optimized", "aketls"]


def test_every_set_has_its_rows_and_ratios():
    report = lab_json("exchange", "--count", "2")
    assert report["count"] == 2 and "cpu" in report["machine"]
    rows = {(row["set"], row["implementation"]): row for row in report["exchanges"]}
    assert list(rows) == [("ake2048", "aketls"), ("ake4096", "aketls")] + [
        (name, version) for name in PAPER_SETS for version in VERSIONS
    ]
    for (name, version), row in rows.items():
        assert ("beta_us" in row) == (version != "aketls")
        for field in row.keys() & {"cpu_us", "beta_us"}:
            assert 0 < row[field]["median"] <= row[field]["p99"]
        ratio = row["cpu_us"]["mean"] / rows[name, "aketls"]["cpu_us"]["mean"]
        assert row["ratio_to_aketls"] == pytest.approx(ratio)


def test_table_has_the_chosen_sets_in_order():
    result = lab("exchange", "--set", "paper-1", "--set", "ake2048", "--count", "11")
    assert result.returncode == 0, result.stderr
    tables = result.stdout.decode().split("\n\n")[1:]
    names = [[line.split()[0] for line in table.splitlines()] for table in tables]
    assert names == [["paper-1", *VERSIONS], ["ake2048", "aketls"]]


def test_unknown_set_is_refused_before_any_timing():
    result = lab("exchange", "--set", "paper-4", "--set", "paper-7", "--count", "1000000")
    assert (result.returncode, result.stdout) == (2, b"")
    assert "paper-7" in result.stderr and "ake2048" in result.stderr


def test_zero_count_is_wrong_usage():
    assert lab("exchange", "--count", "0").returncode == 2
