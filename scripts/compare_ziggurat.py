#!/usr/bin/env python3
"""Times the exact ziggurat beside the paper's rounded one and NumPy's standard_normal."""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

SIGMAS = [f"1e{power}" for power in range(2, 18)]
METHODS = ["ziggurat", "ziggurat-rounded"]
GENERATORS = [np.random.PCG64, np.random.SFC64]
BLOCK_SIZE = 4096  # as in aketls-lab: the output stays in the first-level cache
BLOCKS = 100


def time_methods(lab: Path, sigma: str) -> list[float]:
    """Nanoseconds a sample for each of METHODS, with the system-keyed cipher included."""
    flags = [f"--method={method}" for method in METHODS]
    argv = [str(lab), "sampler-speed", *flags, f"--sigma={sigma}", "--rounds=1", "--json"]
    rows = json.loads(subprocess.check_output(argv))["samplers"]
    for row in rows:
        if "skipped" in row:
            sys.exit(row["skipped"])
    return [row["ns_per_sample"]["system"]["median"] for row in rows]


def time_numpy(bits: np.random.BitGenerator) -> float:
    """Nanoseconds a sample. NumPy is spared allocating, scaling by sigma and rounding."""
    fill = np.random.Generator(bits).standard_normal
    block = np.empty(BLOCK_SIZE)
    for _ in range(BLOCKS):  # aketls-lab warms up too
        fill(out=block)
    start = time.thread_time_ns()
    for _ in range(BLOCKS):
        fill(out=block)
    return (time.thread_time_ns() - start) / (BLOCKS * BLOCK_SIZE)


def measure(lab: Path, rounds: int) -> dict[str, list[float]]:
    """Each sigma's medians. All take turns, so that a change in load meets all of them."""
    timings: dict[str, list[list[float]]] = {sigma: [] for sigma in SIGMAS}
    for _ in range(rounds):
        for sigma, rows in timings.items():
            rows.append(time_methods(lab, sigma) + [time_numpy(bits()) for bits in GENERATORS])
    return {
        sigma: [statistics.median(column) for column in zip(*rows, strict=True)]
        for sigma, rows in timings.items()
    }


def print_row(label: str, cells: list[str]) -> None:
    print(f"{label:<6}" + "".join(f"{cell:>10}" for cell in cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    built_lab = Path(__file__).resolve().parents[1] / "build/bin/aketls-lab"
    parser.add_argument("--lab", type=Path, default=built_lab, help="the aketls-lab program")
    parser.add_argument("--rounds", type=int, default=15, help="default: %(default)s")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    try:
        medians = measure(options.lab, options.rounds)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{parser.prog}: {error}")

    rivals = ["rounded", *(bits.__name__ for bits in GENERATORS)]
    print(f"Thread CPU time, median of {options.rounds} rounds; NumPy {np.__version__}")
    print(f"{'nanoseconds a sample':>46}{'over the ziggurat':>30}")
    print_row("sigma", ["ziggurat", *rivals, *rivals])
    ratios = {sigma: [ns / row[0] for ns in row[1:]] for sigma, row in medians.items()}
    for sigma, row in medians.items():
        print_row(sigma, [f"{value:.2f}" for value in row + ratios[sigma]])
    least = [f"{min(column):.2f}" for column in zip(*ratios.values(), strict=True)]
    print_row("least", [""] * (1 + len(rivals)) + least)


if __name__ == "__main__":
    main()
