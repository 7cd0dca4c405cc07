#!/usr/bin/env bash
# Runs the AVX-512 kernels on emulated CPUs, for machines that lack them: their results, and the
# single-stepped constant-time check. It says nothing of speed.
#
# usage: scripts/test.sh avx512

# shellcheck source=scripts/lib/common.sh
source "$(dirname "$(realpath "$0")")/../lib/common.sh"

need_packages bochs bochs-term libzydis-dev valgrind
scripts/build.sh ake15_test base_test gauss_ct_test
scripts/build.sh --preset ct ct_steps

# usage: expect PATTERN MODEL PROGRAM ARGUMENT...
expect() {
    local output
    output=$(python3 tests/emulator/run.py --model "${@:2}" 2>&1) || true
    if ! grep -E "$1" <<<"$output" || grep -q FAILED <<<"$output"; then
        die "${*:2}: $output"
    fi
}

# Skylake has neither SHA extensions nor VAES, and Tiger Lake has both. X25519 is left out, since on
# that model even OpenSSL's is wrong.
old=corei7_skylake_x new=tigerlake
passed='PASSED  \] [1-9]' equal='equal steps with .* avx512'

step "Results with AVX-512"
expect "$passed" $old build/tests/base_test --gtest_filter='Sha*Length:Sha*Streams*:Stream.Matches*'
expect "$passed" $new build/tests/base_test \
    --gtest_filter='Sha256*Length:Sha256*Streams*:Stream.Aes*:Stream.Matches*'
# Bochs 2.7 sometimes rounds a fused multiply-add wrongly, which spoils whole exchanges in doubles. So
# the ring's machine code is compared with the same source built lane by lane, which is tested natively.
expect "$passed" $old build/tests/ake15_test --gtest_filter='RingKernels.OfAvx512*'
expect "$passed" $old build/tests/gauss_ct_test \
    --gtest_filter='Wide.KernelsAgree*:Wide.EachStrip*:Wide.AllZeros*:Wide.ReadsWhole*'

step "Constant time with AVX-512"
expect "$equal" $old build-ct/tests/ct_steps no-leak primitives
expect "$equal" $new build-ct/tests/ct_steps no-leak primitives
expect 'a branch depends' $old build-ct/tests/ct_steps branch primitives
expect 'an address depends' $old build-ct/tests/ct_steps address primitives
expect 'an address depends' $old build-ct/tests/ct_steps mask primitives
expect "$equal" $old build-ct/tests/ct_steps no-leak ring
