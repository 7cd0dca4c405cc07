"""A process that holds one handshake's configuration and measures it on request."""

import contextlib
import json
import os
import subprocess
from pathlib import Path
from typing import Any, Self

from .catalogue import CONDA_OPENSSL_TOOL, CPU_SETTINGS, STACKS, TWINS, Handshake, can_switch_off
from .run import BIN, ROOT, Failure, Row, Run, call


def identities(run: Run, kind: str) -> Path:
    """A folder of keys and certificates, which is made on first use."""
    folder = run.scratch / "identities" / kind
    if not folder.exists():
        openssl = str(CONDA_OPENSSL_TOOL) if kind == "mldsa44" else "openssl"
        script = ROOT / "certs/make-bench.sh"
        call(script, folder.parent, kind, OPENSSL=openssl, AKETLS_BIN_DIR=str(BIN))
    return folder


class Worker:
    def __init__(self, run: Run, handshake: Handshake, metered: bool = False) -> None:
        self.handshake = handshake
        variables = os.environ | CPU_SETTINGS[handshake.cpu]
        if metered:
            # Relative, because LD_PRELOAD cannot hold a path with a space.
            variables["LD_PRELOAD"] = "./memory-meter.so"
        folder = str(identities(run, handshake.keys))
        arguments = [folder, handshake.auth, handshake.suite, handshake.group]
        self._process = subprocess.Popen(
            [str(STACKS[handshake.stack].worker), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=BIN,
            env=variables,
        )

    def send(self, command: str) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):  # `receive` reports it
            os.write(self._process.stdin.fileno(), f"{command}\n".encode())

    def receive(self) -> Any:
        assert self._process.stdout
        if line := self._process.stdout.readline():
            return json.loads(line)
        raise Failure(f"the worker for {self.handshake.name} failed")

    def ask(self, command: str) -> Any:
        self.send(command)
        return self.receive()

    def start_visits(self, server: "Worker", count: int) -> None:
        """Connects `count` times, after once more as a warm-up."""
        port = server.ask(f"serve {count + 1}")
        self.send(f"connect {port} {count + 1}")

    def finish_visits(self) -> tuple[list[float], list[float]]:
        """Microseconds until each connection was open, and until its first byte."""
        connect_us, first_byte_us = self.receive()
        return connect_us[1:], first_byte_us[1:]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()


def identify(run: Run, handshake: Handshake) -> Row:
    """The fields that name a row, and `skipped` if it cannot run here."""
    row = {field: getattr(handshake, field) for field in ("name", "stack", "title", "auth")}
    if handshake.is_absent:
        return row | {"skipped": "not installed; use --install-peers"}
    if handshake.cpu in TWINS and not can_switch_off(handshake.cpu):
        return row | {"skipped": f"this CPU has no x86 {TWINS[handshake.cpu][1]} to switch off"}
    with Worker(run, handshake) as worker:
        reply = worker.ask("time 0")
    return row | reply if "skipped" in reply else row
