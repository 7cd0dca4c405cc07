"""Reads a packaged systemd unit, and runs its commands as systemd would."""

import os
import re
import shlex

from outside import must
from programs import Background


def unit_file(root, role):
    return root / f"usr/lib/systemd/system/aketls-{role}@.service"


def expand_system_calls(name):
    if not name.startswith("@"):
        return {name}
    listing = must("systemd-analyze", "syscall-filter", name).stdout
    return set().union(*map(expand_system_calls, re.findall(r"^ +([@\w-]+)$", listing, re.M)))


class Service:
    """The instance `name` of a unit in the unpacked package `root`, with `etc` for /etc/aketls."""

    def __init__(self, root, role, name, etc):
        text = unit_file(root, role).read_text()
        self.text = text.replace("/etc/aketls", str(etc)).replace("%i", name)
        self.trace = etc / f"{name}.trace"
        self.options = {
            "cwd": self.values("WorkingDirectory")[0],
            "env": {"PATH": f"{root}/usr/bin:{os.defpath}"},
        }

    def values(self, setting):
        return re.findall(rf"^{setting}=(.*)", self.text, re.MULTILINE)

    def start(self):
        (line,) = self.values("ExecStart")
        # With -D, the process that we hold is the program and not strace.
        argv = ["strace", "-D", "-f", "-o", self.trace, *shlex.split(line)]
        self.main = Background(argv, **self.options)
        return self.main

    def reload(self):
        for line in self.values("ExecReload"):
            line = line.replace("${MAINPID}", str(self.main.process.pid))
            must(*shlex.split(line), **self.options)

    def system_calls_made(self):
        return set(re.findall(r"^\d+ +(\w+)\(", self.trace.read_text(), re.MULTILINE))

    def system_calls_allowed(self):
        allowed, *denied = self.values("SystemCallFilter")
        # systemd lets every service have @default.
        return expand_system_calls("@default") | expand_system_calls(allowed).difference(
            *(expand_system_calls(name.removeprefix("~")) for name in denied)
        )
