#!/usr/bin/env bash
# Builds everything and runs the tests: unit tests on both back ends, the programs and the
# installation, the constant-time check, and the unit tests again under sanitizers.
#
# usage: scripts/test.sh [full]        `full` adds the long checks

# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

case ${1-} in
"") skip=(--label-exclude full) ;;
full)
    skip=()
    export AKETLS_FULL=1
    ;;
*) die "usage: scripts/test.sh [full]" ;;
esac

run_ctest() {
    local folder=$1
    shift
    ctest --test-dir "$folder" --parallel "$jobs" --output-on-failure --no-tests=error "$@"
}

scripts/build.sh all tests
need_packages file git groff-base iproute2 openssl strace systemd valgrind
need_python_tools

step "Unit tests"
run_ctest build "${skip[@]}"

step "Programs and installation"
pytest --quiet tests

scripts/build.sh --preset ct ct_programs
step "Constant time"
run_ctest build-ct --label-regex ct

scripts/build.sh --preset sanitize tests aketls
step "Unit tests under sanitizers"
run_ctest build-sanitize --label-exclude 'slow|full'

step "Every set between the programs, under sanitizers"
AKETLS_BIN_DIR=$PWD/build-sanitize/bin AKETLS_BUILD_DIR=$PWD/build-sanitize \
    pytest --quiet tests/e2e/test_sets.py

if [[ -n ${AKETLS_FULL-} ]]; then
    step "The slow failure sweeps under sanitizers"
    build-sanitize/tests/tls_sweep_test --gtest_brief=1 --gtest_filter='FailureSweepSlow.*'

    scripts/build.sh --preset tsan tls_library_test
    step "Threads under ThreadSanitizer"
    run_ctest build-tsan --tests-regex '^tls_library_test'

    scripts/fuzz.sh

    scripts/test-constant-time.sh
    scripts/test-ports.sh

    step "Mbed TLS's own tests"
    scripts/upstream-suite.sh
    scripts/upstream-interop.sh

    step "curl and lighttpd, rebuilt"
    scripts/drop-in.sh
fi
