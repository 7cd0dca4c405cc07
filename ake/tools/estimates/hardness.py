"""The cost of the primal attack on a static key."""

from bisect import bisect_left
from dataclasses import dataclass
from math import e, log, log2, pi, sqrt

# MATZOV's fit (2022) for the gates of a list-decoding sieve: log2 is slope·dimension + offset.
SIEVE_SLOPE, SIEVE_OFFSET = 0.296135, 20.388


@dataclass(frozen=True)
class Attack:
    """BKZ's block size, and log2 of three measures of its cost."""

    block: int
    core_classical: float
    core_quantum: float
    gates: float


def primal_attack(n: int, q: int, sigma: float) -> Attack:
    """For at most n samples, with a secret and an error that both have width sigma."""

    def smallest_lattice(block: int) -> int:
        """The dimension in which the geometric-series assumption predicts success, or 0."""
        log_delta = log2((pi * block) ** (1 / block) * block / (2 * pi * e)) / (2 * block - 2)
        for d in range(max(n + 2, block), 2 * n + 2):
            log_volume = (d - n - 1) * log2(q) + log2(sigma)
            if (2 * block - d) * log_delta + log_volume / d >= log2(sigma * sqrt(block)):
                return d
        return 0

    block = bisect_left(range(2 * n), True, lo=50, key=lambda b: smallest_lattice(b) != 0)
    free_dimensions = block * log(4 / 3) / log(block / (2 * pi * e))
    sieve = SIEVE_SLOPE * (block - free_dimensions) + SIEVE_OFFSET
    # Progressive sieving and progressive BKZ each add a geometric series.
    progression = -2 * log2(1 - 2**-SIEVE_SLOPE)
    gates = sieve + log2(smallest_lattice(block) - block) + progression
    return Attack(block, 0.292 * block, 0.265 * block, gates)
