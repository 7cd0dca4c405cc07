#!/usr/bin/env bash
# Runs Mbed TLS's own unit tests against build/'s libaketls.a, on both back ends.
#
# usage: scripts/upstream-suite.sh SUITE...        for example: gcm

# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

(($#)) || die "usage: scripts/upstream-suite.sh SUITE..."
scripts/build.sh aketls_tls
build=$PWD/build
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

tar -xf "$build"/download/mbedtls-*.tar.bz2 -C "$scratch" --strip-components=1 --no-same-owner
cd "$scratch/tests"
compile=(cc -O1 -w -Iinclude -I../framework/tests/include
    -I"$build/mbedtls/include" -I"$build/mbedtls/library")
mkdir helpers
for source in ../framework/tests/src/*.c; do
    "${compile[@]}" -c "$source" -o "helpers/$(basename "$source").o"
done
ar rcs helpers.a helpers/*.o

for suite in "$@"; do
    for data in suites/test_suite_"$suite".*data; do
        name=$(basename "$data" .data)
        python3 ../framework/scripts/generate_test_code.py -f "suites/test_suite_$suite.function" \
            -d "$data" -t suites/main_test.function -p suites/host_test.function -s suites \
            --helpers-file suites/helpers.function -o .
        "${compile[@]}" "$name.c" helpers.a "$build/mbedtls-patch/libaketls.a" \
            -lmpfr -lgmp -lm -pthread -o "$name"
        for cpu in "" portable; do
            AKETLS_CPU=$cpu "./$name" >log || die "$name fails: $(grep -A 2 FAILED log)"
            echo "$name, ${cpu:-tuned}: $(tail -n 1 log)"
        done
    done
done
