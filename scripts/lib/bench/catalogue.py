"""Every handshake that is measured."""

from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from .run import BIN, PEERS

OWN_SETS = ["ake2048", "ake4096"]
PAPER_SETS = [f"paper-{number}" for number in range(1, 7)]

# The rows that reports single out. Ratios are to the first.
REFERENCE = "ake2048-pinned"
HYBRID = "ake2048-hybrid-pinned"
PLAIN_TLS13 = "ake2048-tls13-pinned"
HYBRID_TLS13 = "ake2048-hybrid-tls13-pinned"
RUSTLS = "rustls-x25519mlkem768-mldsa44-pinned"
CONDA_OPENSSL = "conda-openssl-x25519mlkem768-mldsa44-pinned"
OPENSSL = "openssl-x25519-p256-pinned"
RUSTLS_CLASSICAL = "rustls-x25519-p256-pinned"

# What takes a feature of the CPU from aketls, and from OpenSSL and AWS-LC where that is compared.
CPU_SETTINGS = {
    "tuned": {},
    "portable": {"AKETLS_CPU": "portable"},
    "no-sha": {"AKETLS_CPU": "no-sha", "OPENSSL_ia32cap": ":~0x20000000"},
    "no-avx512": {"AKETLS_CPU": "no-avx512", "OPENSSL_ia32cap": ":~0xc0230000"},
}
# The settings under which the main rows run again: the kernel's flag for the feature, and its name.
TWINS = {"no-sha": ("sha_ni", "SHA extensions"), "no-avx512": ("avx512vl", "AVX-512")}


def can_switch_off(cpu: str) -> bool:
    return TWINS[cpu][0] in Path("/proc/cpuinfo").read_text().split()


def twin(name: str, cpu: str) -> str:
    """The name of a pinned row under one of TWINS."""
    return f"{name.removesuffix('-pinned')}-{cpu}-pinned"


@dataclass(frozen=True)
class Stack:
    worker: Path
    installed: Path | None = None  # a file that shows that an optional peer is there

    @property
    def is_absent(self) -> bool:
        return self.installed is not None and not self.installed.exists()


CONDA_OPENSSL_TOOL = PEERS / "openssl/bin/openssl"
STACKS = {
    "aketls": Stack(BIN / "mbedtls-worker"),
    "mbedtls": Stack(BIN / "mbedtls-worker"),
    "openssl": Stack(BIN / "openssl-worker"),
    "conda-openssl": Stack(BIN / "peer-openssl-worker", CONDA_OPENSSL_TOOL),
    "rustls": Stack(BIN / "rustls-worker", PEERS / "rustls/release/librustls_pair.a"),
}


@dataclass(frozen=True)
class Handshake:
    stack: str
    stem: str  # of the name
    title: str
    keys: str  # a kind that certs/make-bench.sh knows
    suite: str
    group: str
    auth: str = "pinned"
    cpu: str = "tuned"

    @property
    def name(self) -> str:
        return f"{self.stem}-{self.auth}"

    @property
    def is_absent(self) -> bool:
        needs_conda_for_keys = self.keys == "mldsa44" and STACKS["conda-openssl"].is_absent
        return STACKS[self.stack].is_absent or needs_conda_for_keys

    def with_auth(self, *forms: str) -> list["Handshake"]:
        return [replace(self, auth=form) for form in forms]

    def variant(self, stem: str, title: str) -> "Handshake":
        return replace(self, stem=f"{self.stem}-{stem}", title=f"{self.title}{title}")

    def matches(self, pattern: str) -> bool:
        return fnmatchcase(self.name, f"*{pattern}*")


def ake15(name: str) -> list[Handshake]:
    plain = Handshake("aketls", name, name, name, "AKE15", "")
    rows = plain.with_auth("pinned", "certificates-sent", "ca", "resumed")
    if name in OWN_SETS:
        hybrid = replace(plain.variant("hybrid", " + X25519"), keys=f"{name}-hybrid")
        rows += [hybrid, replace(plain.variant("portable", ", portable code"), cpu="portable")]
        if name == "ake2048":
            rows += plain.with_auth("ca-first")
            rows += [
                replace(row.variant("tls13", ", TLS 1.3"), suite="AKE15-TLS1.3")
                for row in (plain, hybrid)
            ]
    return rows


def mbedtls() -> list[Handshake]:
    dhe, ecdhe = (f"TLS-{kind}-RSA-WITH-AES-256-GCM-SHA384" for kind in ("DHE", "ECDHE"))
    ecdsa, rlwe_rsa, rlwe_ecdsa = (
        f"TLS-{kind}-WITH-AES-128-GCM-SHA256" for kind in ("ECDHE-ECDSA", "RLWE-RSA", "RLWE-ECDSA")
    )
    table = [
        ("dhe1024", "0x009F: DHE-1024 + RSA-2048", "rsa2048", dhe, "modp1024"),
        ("dhe2048", "0x009F: DHE-2048 + RSA-2048", "rsa2048", dhe, "modp2048"),
        ("p521", "0xC030: P-521 + RSA-2048", "rsa2048", ecdhe, "secp521r1"),
        ("p256", "0xC030: P-256 + RSA-2048", "rsa2048", ecdhe, "secp256r1"),
        ("p256", "ECDHE-ECDSA: P-256", "p256", ecdsa, "secp256r1"),
        ("bcns15", "BCNS15 + RSA-3072", "rsa3072", rlwe_rsa, ""),
        ("bcns15", "BCNS15 + ECDSA P-256", "p256", rlwe_ecdsa, "secp256r1"),
    ]
    return [
        Handshake("mbedtls", f"mbedtls-{exchange}-{keys}", title, keys, suite, group, auth)
        for exchange, title, keys, suite, group in table
        for auth in ("server-only", "pinned")
    ]


def other_stacks() -> list[Handshake]:
    tls13 = "TLS_AES_128_GCM_SHA256"
    dhe, ecdhe = "DHE-RSA-AES256-GCM-SHA384", "ECDHE-RSA-AES256-GCM-SHA384"
    quantum_safe = (
        "x25519mlkem768",
        "X25519MLKEM768 + ML-DSA-44",
        "mldsa44",
        tls13,
        "X25519MLKEM768",
    )
    classical = ("x25519", "X25519 + P-256", "p256", tls13, "X25519")
    ecdhe_rsa = ("p256", "TLS 1.2, P-256 + RSA-2048", "rsa2048", ecdhe, "P-256")
    dhe_rsa = ("dhe2048", "TLS 1.2, DHE-2048 + RSA-2048", "rsa2048", dhe, "modp2048")
    table = [
        ("rustls", quantum_safe, "ca"),
        ("rustls", classical, "ca"),
        ("conda-openssl", quantum_safe, "ca"),
        ("conda-openssl", dhe_rsa, "server-only"),
        ("openssl", classical, "server-only"),
        ("openssl", ecdhe_rsa, "server-only"),
        ("openssl", dhe_rsa, "server-only"),
    ]
    return [
        Handshake(stack, f"{stack}-{exchange}-{keys}", title, keys, suite, group, auth)
        for stack, (exchange, title, keys, suite, group), second_form in table
        for auth in ("pinned", second_form)
    ]


def select(suites: list[str], sets: list[str]) -> list[Handshake]:
    """The reference, and the rows that fit both lists. An empty list rules nothing out."""

    def is_wanted(row: Handshake) -> bool:
        in_sets = not sets or row.stack != "aketls" or row.keys.removesuffix("-hybrid") in sets
        return in_sets and (not suites or any(map(row.matches, suites)))

    rows = [row for name in OWN_SETS + PAPER_SETS for row in ake15(name)]
    rows += mbedtls() + other_stacks()
    rows += [
        replace(row.variant(cpu, f", without {feature}"), cpu=cpu)
        for cpu, (_, feature) in TWINS.items()
        for row in rows
        if row.name in (REFERENCE, HYBRID, PLAIN_TLS13, HYBRID_TLS13, RUSTLS, RUSTLS_CLASSICAL)
    ]
    return [row for row in rows if row.name == REFERENCE or is_wanted(row)]
