#!/usr/bin/env bash
# Repeats the constant-time check with other compilers and optimisation levels.
#
# usage: scripts/test.sh constant-time [COMPILER:LEVEL...]        for example: clang-22:-Os

# shellcheck source=scripts/lib/common.sh
source "$(dirname "$(realpath "$0")")/../lib/common.sh"

(($#)) || set -- {gcc,clang-22}:{-O2,-O3,-Os}

# The files of Mbed TLS that compute on keys, on the secrets of a handshake or on record keys. The
# others, which at most pass pointers to them, come from the release build.
upstream='(aes|aesni|base64|constant_time|md|pem|sha256|sha512|ssl_tls)[.]c'

# A handshake runs all of the exchange, so ct_exchange adds only the back end without AES.
tests='^ct_(divisions|sampler|steps.*(primitives|curve|ring)|tls.*(no-leak|master|pem)|bcns15.portable.no|exchange.no-aes.*2048)'

need_packages libzydis-dev valgrind "${@%:*}"
scripts/build.sh aketls_tls_test_support

failed=()
for variant in "$@"; do
    step "Constant time with $variant"
    folder=build-ct/${variant/:/}
    cmake --preset ct -B "$folder" --log-level=NOTICE -DCMAKE_C_COMPILER="${variant%:*}" \
        -DCMAKE_C_FLAGS_RELEASE="${variant#*:} -DNDEBUG" -DAKETLS_CT_UPSTREAM="$upstream" >/dev/null
    cmake --build "$folder" --parallel "$jobs" --target ct_programs
    run_ctest "$folder" --tests-regex "$tests" || failed+=("$variant")
done
((!${#failed[@]})) || die "the check fails with ${failed[*]}"
