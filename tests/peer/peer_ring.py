"""The sets, the ring and the encodings of docs/exchange.md. A polynomial is a list of integers."""

import itertools
import operator
from dataclasses import dataclass
from functools import cached_property


class Refused(Exception):
    """The other side sent something that the documents forbid."""


def require(condition, fault):
    if not condition:
        raise Refused(fault)


@dataclass(frozen=True)
class Accept:
    mu: int
    h: int
    L: int
    B1: int
    B2: int


@dataclass(frozen=True)
class Set:
    name: str
    id: int
    n: int
    q: int
    psi: int
    hash: str = "sha256"
    challenge_k: int = 4
    ephemeral_k: int | None = None  # only in the paper's sets
    accept: Accept | None = None  # only in the others

    @property
    def b(self):
        return self.q.bit_length()

    @property
    def packed_bytes(self):
        return self.n * self.b // 8

    @property
    def _counts(self):
        return [2**step for step in range(self.n.bit_length() - 1)]

    @cached_property
    def _roots(self):
        """ψ^rev(i), for each i."""
        width = self.n.bit_length() - 1
        return [pow(self.psi, int(f"{i:0{width}b}"[::-1], 2), self.q) for i in range(self.n)]

    @cached_property
    def _inverse_roots(self):
        return [pow(root, -1, self.q) for root in self._roots]

    def ntt(self, v):
        """Each pass splits `count` interleaved remainders, modulo X^2m − root², into twice as many
        modulo X^m ∓ root."""
        half, q = self.n // 2, self.q
        for count in self._counts:
            low, roots = v[:half], itertools.cycle(self._roots[count : 2 * count])
            high = [y * root % q for y, root in zip(v[half:], roots, strict=False)]
            v = [0] * self.n
            v[0::2], v[1::2] = map(operator.add, low, high), map(operator.sub, low, high)
        return [x % q for x in v]

    def coefficients(self, v):
        """The centred coefficients of the polynomial that has these NTT values."""
        q, scale = self.q, pow(self.n, -1, self.q)
        for count in reversed(self._counts):
            roots = itertools.cycle(self._inverse_roots[count : 2 * count])
            high = [(x - y) * root % q for x, y, root in zip(v[0::2], v[1::2], roots, strict=False)]
            v = [*map(operator.add, v[0::2], v[1::2]), *high]
        return [self.cen(x * scale) for x in v]

    def cen(self, v):
        return (v + self.q // 2) % self.q - self.q // 2

    def add(self, u, v):
        return [(x + y) % self.q for x, y in zip(u, v, strict=True)]

    def multiply(self, u, v):
        return [x * y % self.q for x, y in zip(u, v, strict=True)]

    def pack(self, values):
        return pack_bits(values, self.b)

    def unpack(self, data):
        require(len(data) == self.packed_bytes, "a polynomial has the wrong length")
        values = unpack_bits(data, self.b)
        require(0 < max(values) < self.q, "a polynomial is zero or not reduced")
        return values


def pack_bits(values, width):
    digits = "".join(f"{value:0{width}b}" for value in reversed(values))
    return int(digits, 2).to_bytes(len(digits) // 8, "little")


def unpack_bits(data, width):
    digits = f"{int.from_bytes(data, 'little'):0{8 * len(data)}b}"
    return [int(digits[end - width : end], 2) for end in range(len(digits), 0, -width)]


def paper(number, n, q, psi, challenge_k, ephemeral_k):
    return Set(f"paper-{number}", 100 + number, n, q, psi, "sha256", challenge_k, ephemeral_k)


ACCEPT_2048 = Accept(37, 43, 262 * 2**35, 47274, 1230000000)
ACCEPT_4096 = Accept(7, 46, 78 * 2**38, 94548, 4920000000)
SETS = {
    one.name: one
    for one in (
        Set("ake2048", 1, 2048, 2**50 - 16383, 1080667890455, "sha256", accept=ACCEPT_2048),
        Set("ake4096", 2, 4096, 2**56 - 286719, 2516238336004, "sha384", accept=ACCEPT_4096),
        paper(1, 1024, 2**40 - 34815, 1045498494, 120, 2**10),
        paper(2, 2048, 2**78 - 24575, 76025956390390312037, 190, 2**29),
        paper(3, 2048, 2**63 - 278527, 2360391925558033, 190, 2**21),
        paper(4, 4096, 2**125 - 262143, 14266652044493754951745807913589215, 302, 2**52),
        paper(5, 4096, 2**97 - 90111, 16150721490320186161287061, 302, 2**38),
        paper(6, 4096, 2**81 - 204799, 94068153356383839495, 302, 2**30),
    )
}
