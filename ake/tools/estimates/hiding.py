"""How well a handshake hides the static key."""

from bisect import bisect_left
from functools import cache
from math import erfc, exp, log, log1p, pi, sqrt

from .search import minimum
from .sets import ALPHA, AcceptSet, FloodingSet

TARGET_LOG2_DISTANCE = -64
STEPS_PER_DOUBLING = 256  # log2 M is a whole number of these


def flooding_ratio(s: FloodingSet) -> float:
    """Beta over the width of the s·c that it must hide."""
    return s.beta / (ALPHA * s.gamma * sqrt(s.n))


def ln_normal_tail(x: float) -> float:
    if x < 30:
        return log(erfc(x / sqrt(2)) / 2)
    return -x * x / 2 - log(x * sqrt(2 * pi)) + log1p(-1 / x**2 + 3 / x**4)


def ln_distance_at(shift: float, ln_m: float) -> float:
    """ln of the sum over z of max(0, D(z) - M·D(z - v)), for |v| = shift·beta."""
    edge = ln_m / shift - shift / 2
    wanted, covered = ln_normal_tail(edge), ln_m + ln_normal_tail(edge + shift)
    return wanted + log1p(-exp(covered - wanted))


def log2_distance(s: AcceptSet, log2_m: float) -> float:
    """Bounds the distance, averaged over c, for every key that passes the key check.

    With y = |(s·c, e·c)|² and any u > 0, E distance(y) <= max(distance(y)·e^(-uy)) · E e^(uy)."""
    mean_y = s.n * ALPHA**2 * s.b1
    # As a quadratic form in c, y has n/2 double eigenvalues, of mean at most B1 and variance at
    # most B2. The worst case puts all that variance into one of them.
    outlier = sqrt(s.n * s.b2 / 2)

    def ln_bound(u: float) -> float:
        a = 2 * u * ALPHA**2
        w = a / (1 - a * s.b1) * outlier
        ln_mgf = -s.n / 2 * log1p(-a * s.b1) - log1p(-w) - w

        def depth(y: float) -> float:
            return u * y - ln_distance_at(sqrt(y) / s.beta, log2_m * log(2))

        return ln_mgf - minimum(depth, mean_y / 4, mean_y * 40, 50)

    u_limit = 1 / (2 * ALPHA**2 * (s.b1 + outlier))
    return minimum(ln_bound, u_limit / 100, u_limit, 30) / log(2)


@cache
def log2_tries(s: AcceptSet) -> float:
    """log2 of the smallest M that meets the target."""

    def suffices(steps: int) -> bool:
        return log2_distance(s, steps / STEPS_PER_DOUBLING) <= TARGET_LOG2_DISTANCE

    return bisect_left(range(4096), True, lo=1, key=suffices) / STEPS_PER_DOUBLING
