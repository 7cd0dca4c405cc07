"""Numerical search."""

from collections.abc import Callable


def minimum(f: Callable[[float], float], low: float, high: float, steps: int) -> float:
    """The least value of a function that has one valley in (low, high)."""
    for _ in range(steps):
        left, right = low + 0.382 * (high - low), low + 0.618 * (high - low)
        low, high = (low, right) if f(left) < f(right) else (left, high)
    return f((low + high) / 2)
