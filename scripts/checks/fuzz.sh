#!/usr/bin/env bash
# Builds the targets of tests/fuzz with Clang, libFuzzer and the sanitizers, and runs one on each core.
# What the fuzzer finds stays in build-fuzz/, where the next run takes it up.
#
# usage: scripts/test.sh fuzz [SECONDS] [TARGET...]        by default, 60 seconds of each target

# shellcheck source=scripts/lib/common.sh
source "$(dirname "$(realpath "$0")")/../lib/common.sh"

seconds=60
if [[ ${1-} =~ ^[1-9][0-9]*$ ]]; then
    seconds=$1
    shift
fi
corpus=tests/fuzz/corpus
mapfile -t known < <(ls "$corpus")
(($#)) || set -- "${known[@]}"
for target; do
    [[ " ${known[*]} " == *" $target "* ]] || die "no target is named $target; there are: ${known[*]}"
done

need_packages clang-22 libclang-rt-22-dev llvm-22
scripts/build.sh --preset fuzz fuzzer

# usage: fuzz TARGET
fuzz() {
    local work=build-fuzz/found/$1
    mkdir -p "$work/corpus"
    # Standard error is closed to the programs' warnings, though not to the reports.
    if ! build-fuzz/tests/fuzzer --target="$1" -max_total_time="$seconds" -max_len=4096 \
        -timeout=60 -dict=tests/fuzz/tokens.dict -entropic_scale_per_exec_time=1 -close_fd_mask=2 \
        -artifact_prefix="$work/" "$work/corpus" "$corpus/$1" >"$work/log" 2>&1; then
        tail -n 80 "$work/log" >&2
        echo "$1 failed; the input and the log are in $work" >&2
        return 1
    fi
    echo "$1: $(grep DONE "$work/log")"
}

step "Fuzzing for $seconds seconds each: $*"
export -f fuzz
export seconds corpus
# shellcheck disable=SC2016 # The inner shell expands it.
printf '%s\n' "$@" | xargs -n 1 -P "$jobs" bash -c 'fuzz "$1"' fuzz || die "a target failed"
