#!/usr/bin/env bash
# Runs a command whose servers must stay private. It gets a network namespace with only `lo`, and a
# process namespace, which ends whatever it leaves running.
#
# usage: on-loopback.sh BIND_LOOPBACK_LIBRARY COMMAND...
set -euo pipefail

if (($$ != 1)); then
    exec unshare --map-root-user --net --pid --mount-proc --kill-child "$0" "$@"
fi
ip link set lo up
export LD_PRELOAD=$1
shift

python3 - <<'END'
import socket, sys

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    sys.exit("the namespace has an interface other than lo")
with socket.socket() as probe:
    probe.bind(("", 0))
    if probe.getsockname()[0] != "127.0.0.1":
        sys.exit("a bind to every interface was not redirected")
END
# Staying process 1 lets this shell reap orphans.
"$@" || exit
