"""What the handshakes show: aketls beside its rivals, and beside the baselines in Mbed TLS."""

from matplotlib.figure import Figure

from .. import catalogue
from ..catalogue import twin
from ..run import Row
from . import plots
from .page import Cell, Page, number, with_margin
from .rows import by_name, colour, cpu_ratio, mean_us, peak_bytes

CLASSICAL = catalogue.RUSTLS_CLASSICAL
HEADLINE = {
    catalogue.HYBRID_TLS13: "aketls hybrid, TLS 1.3",
    catalogue.HYBRID: "aketls hybrid, TLS 1.2",
    catalogue.PLAIN_TLS13: "aketls plain, TLS 1.3",
    catalogue.REFERENCE: "aketls plain, TLS 1.2",
    catalogue.RUSTLS: "rustls, post-quantum",
    catalogue.CONDA_OPENSSL: "OpenSSL, post-quantum",
    CLASSICAL: "rustls, classical",
}


def round_trips(row: Row) -> int:
    """Before the client can send."""
    return int(row["flights"]) // 2


def ratio_cell(found: dict[str, Row], above: str, below: str) -> Cell:
    if above not in found or below not in found:
        return "–"
    return with_margin(*cpu_ratio(found[above], found[below]))


def plot_cost(rows: list[Row], labels: list[str], colours: list[str]) -> Figure:
    columns = {
        "CPU of both ends, µs": [mean_us(row) for row in rows],
        "Kilobytes sent": [row["bytes"]["total"] / 1e3 for row in rows],
        "Round trips": [round_trips(row) for row in rows],
    }
    figure, panels = plots.panels(list(columns), 0.9 + 0.34 * len(rows), 3, share_y=True)
    for axes, values in zip(panels, columns.values(), strict=True):
        plots.bars(axes, labels, values, colours)
        axes.set_xticks([])
        axes.spines["bottom"].set_visible(False)
    return figure


def plot_headline(page: Page, chosen: dict[str, Row]) -> None:
    colours = [plots.GREY if name == CLASSICAL else colour(row) for name, row in chosen.items()]
    figure = plot_cost(list(chosen.values()), [HEADLINE[name] for name in chosen], colours)
    kinds = {
        plots.OURS: "ake2048 (Kyber512's class)",
        plots.RIVAL: "X25519 + ML-KEM-768, ML-DSA-44",
        plots.GREY: "X25519, P-256",
    }
    plots.key_below(figure, {shade: kind for shade, kind in kinds.items() if shade in colours})
    page.plot("handshakes", "CPU time, bytes and round trips of mutual handshakes", figure)


def write_headline(page: Page, found: dict[str, Row]) -> None:
    chosen = {name: found[name] for name in HEADLINE if name in found}
    rivals = [row["library"] for row in chosen.values() if row["stack"] != "aketls"]
    page.text(f"""
        Both sides authenticate, and pin each other's certificate. aketls uses `ake2048`, which is
        of Kyber512's class, and the hybrid adds X25519. The post-quantum rivals use the stronger
        ML-KEM-768 with X25519, and ML-DSA-44. The classical one uses X25519 and P-256.
        {f"They are {' and '.join(dict.fromkeys(rivals))}." if rivals else ""}
    """)
    plot_headline(page, chosen)
    twins = [f"Without {feature}" for _, feature in catalogue.TWINS.values()]
    page.table(
        ["Handshake", "CPU, µs", "Over rustls", *twins, "Bytes", "Round trips"],
        [
            [
                HEADLINE[name],
                mean_us(row),
                ratio_cell(found, name, catalogue.RUSTLS),
                *(
                    ratio_cell(found, twin(name, cpu), twin(catalogue.RUSTLS, cpu))
                    for cpu in catalogue.TWINS
                ),
                row["bytes"]["total"],
                round_trips(row),
            ]
            for name, row in chosen.items()
        ],
    )
    counts = [row["count"] for row in chosen.values()]
    page.text(f"""
        CPU is the mean for both ends together, of at least {min(counts):,} handshakes. Each
        "Without" column gives the same ratio with that feature switched off in both stacks.
    """)


def write_costs(page: Page, found: dict[str, Row]) -> None:
    """What the headline's means do not show."""
    if catalogue.HYBRID_TLS13 in found and catalogue.RUSTLS in found:
        pair = [found[catalogue.HYBRID_TLS13], found[catalogue.RUSTLS]]
        tails = [number(row["cpu_us"]["total"]["p99"]) for row in pair]
        memory = [number(peak_bytes(row, "server") / 1e3) for row in pair]
        page.text(f"""
            AKE15 retries until a sample is accepted, twice on average and sometimes many times. The
            hybrid's 99th percentile in TLS 1.3 is {tails[0]} µs, and rustls's {tails[1]} µs. A
            server's handshake peaks at {memory[0]} kB of heap and stack, and rustls's at
            {memory[1]} kB.
        """)
    others = {
        "ake2048-certificates-sent": "Certificates sent",
        "ake2048-ca-first": "P-256 CA, first contact",
        "ake2048-ca": "P-256 CA, later contacts",
        "ake2048-resumed": "Resumed",
        "ake2048-portable-pinned": "Portable code",
        "ake4096-pinned": "`ake4096`",
        "ake4096-hybrid-pinned": "`ake4096` hybrid",
    }
    page.table(
        ["Other TLS 1.2 handshakes", "Over plain, pinned", "Bytes"],
        [
            [title, ratio_cell(found, name, catalogue.REFERENCE), found[name]["bytes"]["total"]]
            for name, title in others.items()
            if name in found
        ],
    )


def write_baselines(page: Page, found: dict[str, Row]) -> None:
    baselines = [
        row for row in found.values() if (row["stack"], row["auth"]) == ("mbedtls", "server-only")
    ]
    if not baselines:
        return
    page.heading(2, "Beside DHE-RSA, ECDHE-RSA and BCNS15")
    page.text("""
        These run in the same patched Mbed TLS, with our hashing, GCM and compiler flags, and BCNS15
        has the kernels of `ake2048`. RSA, DH and the NIST curves are upstream's code, which is
        slower than OpenSSL's. Each is in its cheapest form, with a pinned server and an anonymous
        client, whereas AKE15 authenticates both. All use TLS 1.2.
    """)
    ours = [name for name in (catalogue.HYBRID, catalogue.REFERENCE) if name in found]
    drawn = [*(found[name] for name in ours), *baselines]
    figure = plot_cost(drawn, [row["title"] for row in drawn], list(map(colour, drawn)))
    page.plot("baselines", "AKE15 and the baselines in Mbed TLS", figure)
    page.table(
        ["Baseline", "Over our hybrid", "Over plain", "Bytes"],
        [
            [
                row["title"],
                ratio_cell(found, row["name"], catalogue.HYBRID),
                ratio_cell(found, row["name"], catalogue.REFERENCE),
                row["bytes"]["total"],
            ]
            for row in baselines
        ],
    )


def write(page: Page, rows: list[Row]) -> None:
    found = by_name(rows)
    write_headline(page, found)
    write_costs(page, found)
    write_baselines(page, found)
