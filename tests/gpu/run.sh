#!/usr/bin/env bash
# Runs a pack that pack.sh made, within ten minutes. It needs NVIDIA's driver, tar and xz.
# Logs go to $OUT, or else to results/ beside this script. Arguments go to the benchmark, except that --tiny also
# leaves out the models and the large op tests: use it to rehearse on the stand-in driver.
set -euo pipefail

pack=$(cd "$(dirname "$0")" && pwd)
results=$(realpath --canonicalize-missing "${OUT:-$pack/results}")
deadline=${DEADLINE_SECONDS:-580}
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT
mkdir -p "$results"
tar --extract --xz --file "$pack/contents.tar.xz" --directory "$work"
cd "$work"

failed=0

# stage NAME PERCENT COMMAND...: runs a command for at most that share of the time that is left.
stage() {
    local name=$1 start=$SECONDS limit=$((1 + (deadline - SECONDS) * $2 / 100)) status=0
    shift 2
    timeout --kill-after=3 "$((limit > 0 ? limit : 1))" "$@" >"$results/$name.log" 2>&1 || status=$?
    case $status in
    0) echo "passed: $name ($((SECONDS - start)) s)" ;;
    124) echo "OUT OF TIME: $name (after $limit s)" ;;
    *) echo "FAILED: $name (status $status)" && tail --lines=40 "$results/$name.log" ;;
    esac
    ((status == 0)) || failed=1
}

for binary in rust/*; do
    stage "rust-${binary#rust/}" 20 "$binary"
done

classpath=$work/java/classes$(printf ":%s" "$work"/java/lib/*)
java=(jvm/bin/java -Xmx4g "-XX:ErrorFile=$results/crash-%p.log" -Dnd4j.rust.device=cuda -cp "$classpath")

stage benchmark 20 "${java[@]}" dev.nd4jrust.benchmarks.GpuBenchmark "$@"
grep --invert-match '^SLF4J' "$results/benchmark.log" || true

checks='.*'
if [[ " $* " == *" --tiny "* ]]; then
    checks='(?!LARGE).*'
else
    rows=(--ours-only --filter '^(Training|Inference|ResNet50)')
    if python3 -c 'import torch' 2>/dev/null; then
        rows+=(--pytorch python3)
    fi
    stage models 40 "${java[@]}" -Dfile.encoding=UTF-8 -Dpytorch.worker=java/pytorch/pytorch_worker.py \
        dev.nd4jrust.benchmarks.Benchmark "${rows[@]}"
    grep '^|' "$results/models.log" || true
fi
stage junit 100 "${java[@]}" -ea "-Dreference.classpath=$classpath" "-Dbackend.classpath=$classpath" "-Dchecks=$checks" \
    org.junit.platform.console.ConsoleLauncher execute --scan-classpath=java/classes @java/suites.args \
    --details=summary --disable-banner --disable-ansi-colors --fail-if-no-tests
grep --extended-regexp 'tests (successful|failed|aborted)' "$results/junit.log" || true

echo "Logs are in $results"
exit "$failed"
