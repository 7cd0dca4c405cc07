#!/usr/bin/env bash
# Builds what it needs and runs the tests.
#
# usage: scripts/test.sh quick        the short unit tests, and the programs' basic ones
#        scripts/test.sh              the unit tests, the programs, the manual and the installation
#        scripts/test.sh ci           other builds: sanitizers, constant time, ports, hardware, web
#        scripts/test.sh full         both of these at full size, and the long checks
#        scripts/test.sh CHECK ...    one script of scripts/checks/, such as: port cortex-m4

# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/lib/common.sh"

prepare() {
    scripts/build.sh all tests
    need_packages file git groff-base iproute2 openssl strace systemd
    need_python_tools
}

# Many of these tests wait, so more run at once than there are cores.
run_pytest() {
    pytest --quiet --numprocesses $((jobs + 2)) --dist loadfile "$@"
}

quick() {
    prepare
    step "Unit tests"
    run_ctest build --label-exclude 'slow|full'
    step "Programs"
    run_pytest tests/compat tests/e2e/test_{echo,hybrid,keygen,refusals,usage}.py
}

# The arguments are for CTest.
plain() {
    prepare
    step "Unit tests"
    run_ctest build "$@"
    step "Programs, manual and installation"
    # These build in build/, or watch a process's memory and delays, so they run alone.
    local alone=(tests/e2e/test_{bench,soak}.py)
    run_pytest tests "${alone[@]/#/--ignore=}"
    pytest --quiet "${alone[@]}"
}

ci() {
    scripts/checks/secrets.sh
    scripts/checks/sanitizers.sh
    scripts/checks/port.sh i386
    scripts/checks/rtl.sh
    scripts/checks/web.sh
}

full() {
    export AKETLS_FULL=1
    plain
    ci
    scripts/checks/threads.sh
    scripts/checks/fuzz.sh
    scripts/checks/constant-time.sh
    grep -qsw avx512ifma /proc/cpuinfo || scripts/checks/avx512.sh
    scripts/checks/port.sh old-x86-64 armhf aarch64 minimal-server cortex-m4
    scripts/checks/upstream-suite.sh
    scripts/checks/upstream-interop.sh
    scripts/checks/drop-in.sh
}

case $#:${1-} in
0:) plain --label-exclude full ;;
1:quick | 1:ci | 1:full) "$1" ;;
*)
    [[ -x scripts/checks/$1.sh ]] || die "cannot run '$*'; --help lists the choices"
    exec "scripts/checks/$1.sh" "${@:2}"
    ;;
esac
