"""The modulus of a ring and its root of unity."""

SMALL_PRIMES = [p for p in range(2, 200) if all(p % d for d in range(2, p))]


def is_prime(m: int) -> bool:
    """The strong-pseudoprime test: a proof below 2^81, and overwhelming evidence above."""
    if any(m % p == 0 for p in SMALL_PRIMES):
        return m in SMALL_PRIMES
    twos = ((m - 1) & (1 - m)).bit_length() - 1
    powers = (pow(base, (m - 1) >> twos, m) for base in SMALL_PRIMES)
    return all(x == 1 or any(pow(x, 1 << i, m) == m - 1 for i in range(twos)) for x in powers)


def largest_modulus(n: int, bits: int) -> int:
    """The largest prime below 2^bits that is 1 mod 2n."""
    return next(filter(is_prime, range((1 << bits) - 2 * n + 1, 1, -2 * n)))


def smallest_root(n: int, q: int) -> int:
    """The smallest primitive 2n-th root of unity mod q."""
    non_square = next(g for g in range(2, q) if pow(g, (q - 1) // 2, q) == q - 1)
    root = pow(non_square, (q - 1) // (2 * n), q)
    return min(pow(root, i, q) for i in range(1, 2 * n, 2))
