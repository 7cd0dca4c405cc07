"""The tunnel beside stunnel: new connections, bulk data and idle memory."""

import contextlib
import re
import resource
from collections.abc import Callable, Iterable
from functools import partial

from .. import stats
from ..catalogue import can_switch_off
from ..run import Failure, Row, Run, progress
from ..tunnels import SIDES, Starter, Tunnel, aketls_starter, carry, find_stunnel, stunnel_starter
from ..worker import identities
from .tunnel_delays import KEYS, during_flood, during_reloads

AT_ONCE = 20
IDLE_COUNT = 300  # fewer could fit in the memory that the first handshakes freed
IDLE_AFTER_BYTES = 40_000  # each way, which touches all of every record buffer
NO_STUNNEL = "stunnel is absent; --install-peers gets it"
STUNNEL_SIGNS = {
    "client": ["new session negotiated", "Certificate accepted", "AES.?128.GCM", "X25519"],
    "server": ["new session negotiated", "Certificate accepted"],
}


def check_aketls(tunnel: Tunnel, tls: str) -> None:
    log = tunnel.ends["server"].log()
    if f"resumed=no version=TLSv{tls}" not in log or re.search("resumed=yes|result=failed", log):
        raise Failure("the tunnel resumed a session, failed a connection or ran another version")


def check_stunnel(run: Run, program: str, version: str, cpu: str) -> str:
    """Sees what its settings do, in a copy that logs more. Returns the versions that it names."""
    with contextlib.ExitStack() as cleanup:
        start = stunnel_starter(program, version, "info")
        folder = run.scratch / f"check-{version}-{cpu}"
        tunnel = Tunnel(cleanup, folder, identities(run, "p256"), start, cpu)
        for _ in range(3):
            tunnel.download(1)
        for side, signs in STUNNEL_SIGNS.items():
            for sign in signs:
                if len(re.findall(rf"LOG\d\[\d+\].*{sign}", tunnel.ends[side].log())) < 3:
                    raise Failure(f"stunnel's {side} did not log {sign!r} for each connection")
        found = tunnel.ends["server"].await_log(r"(stunnel \S+)(?s:.*)[Rr]unning +with (\S+ \S+)")
        return f"{found[1]} on {found[2]}"


def idle_bytes(tunnel: Tunnel) -> dict[str, int]:
    """Growth after the first connections, which pay for what is set up once."""
    with contextlib.ExitStack() as held:

        def hold() -> dict[str, int]:
            for near, far in held.enter_context(tunnel.connections(AT_ONCE)):
                carry(near, far, IDLE_AFTER_BYTES)
                carry(far, near, IDLE_AFTER_BYTES)
            return {side: tunnel.ends[side].resident_bytes() for side in SIDES}

        sizes = [hold() for _ in range(1 + IDLE_COUNT // AT_ONCE)]
        return {side: (sizes[-1][side] - sizes[0][side]) // IDLE_COUNT for side in SIDES}


def connect(tunnel: Tunnel, count: int) -> None:
    for done in range(0, count, AT_ONCE):
        with tunnel.connections(min(AT_ONCE, count - done)):
            pass


def cpu_us(tunnel: Tunnel, work: Callable[[Tunnel], None], units: int) -> dict[str, float]:
    before = {side: tunnel.ends[side].cpu_seconds() for side in SIDES}
    work(tunnel)
    return {side: 1e6 * (tunnel.ends[side].cpu_seconds() - before[side]) / units for side in SIDES}


def summary(rounds: list[dict[str, float]]) -> Row:
    means = {side: stats.rounded(sum(one[side] for one in rounds) / len(rounds)) for side in SIDES}
    return means | {"round_totals": [stats.rounded(sum(one.values())) for one in rounds]}


def take_turns(
    tunnels: dict[str, Tunnel], rounds: Iterable[int], work: Callable[[Tunnel], None], units: int
) -> dict[str, Row]:
    """In each round every tunnel does the work once, so that what slows the machine slows all."""
    timings = [{name: cpu_us(tunnels[name], work, units) for name in tunnels} for _ in rounds]
    return {name: summary([one[name] for one in timings]) for name in tunnels}


def measure(run: Run) -> list[Row]:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    stunnel = find_stunnel()
    count, megabytes = run.count or run.pick(100, 20), run.pick(200, 20)

    rows: list[Row] = []
    tunnels: dict[str, Tunnel] = {}
    with contextlib.ExitStack() as cleanup:

        def add(name: str, stack: str, keys: str, start: Starter, cpu: str, **more: str) -> None:
            name += "" if cpu == "tuned" else f"-{cpu}"
            tunnels[name] = Tunnel(cleanup, run.scratch / name, identities(run, keys), start, cpu)
            rows.append({"name": name, "stack": stack, "cpu": cpu, **more})

        for cpu in ("tuned", "no-sha") if can_switch_off("no-sha") else ("tuned",):
            for tls, suffix in ("1.2", ""), ("1.3", "-tlsv1.3"):
                for keys in ("ake2048", "ake2048-hybrid"):
                    start = aketls_starter(tls)
                    add(f"aketls-{keys}{suffix}", "aketls", keys, start, cpu, tls=tls)
            for version in ("TLSv1.3", "TLSv1.2"):
                name = f"stunnel-{version.lower()}-p256"
                if stunnel:
                    library = check_stunnel(run, stunnel, version, cpu)
                    start = stunnel_starter(stunnel, version)
                    add(name, "stunnel", "p256", start, cpu, library=library)
                elif cpu == "tuned":
                    rows.append({"name": name, "stack": "stunnel", "skipped": NO_STUNNEL})

        # First, while the allocators hold no freed memory.
        idle = {name: idle_bytes(tunnels[name]) for name in progress("idle", [*tunnels])}
        # A round of connections is brief and varies by a tenth, so it takes many to settle a ratio.
        rounds = progress("connections", range(run.rounds or run.pick(60, 2)))
        connecting = take_turns(tunnels, rounds, partial(connect, count=count), count)
        rounds = progress("bulk data", range(run.rounds or run.pick(10, 2)))
        download = partial(Tunnel.download, size=megabytes * 1_000_000)
        downloading = take_turns(tunnels, rounds, download, megabytes)

        for row in rows:
            if (name := row["name"]) in tunnels:
                if row["stack"] == "aketls":
                    check_aketls(tunnels[name], row["tls"])
                row["connection_cpu_us"] = connecting[name]
                row["megabyte_cpu_us"] = downloading[name]
                row |= {"idle_bytes": idle[name], "idle_count": IDLE_COUNT}
                row |= {"count": count, "megabytes": megabytes}

    hybrid = next(row for row in rows if row["name"] == f"aketls-{KEYS}")
    for delays in progress("delays", [during_reloads, during_flood]):
        hybrid |= delays(run)
    return rows
