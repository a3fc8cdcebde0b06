#!/usr/bin/env bash
# Packs the CUDA tests, the GPU benchmark and a JVM into build/gpu-pack/, for a Linux machine that has only a driver.
# Arguments go to Gradle. CARGO_PROFILE=dev packs unoptimised code, which is enough for a rehearsal.
set -euo pipefail
cd "$(dirname "$0")/../.."

profile=${CARGO_PROFILE:-release}
stage=build/gpu-stage
pack=build/gpu-pack
most_bytes=$((64 << 20))

./gradlew --console=plain --quiet "-PcargoProfile=$profile" "$@" :tests:stageGpuPack

rm -rf "$stage/jvm" "$stage/rust" "$pack"
mkdir -p "$stage/rust" "$pack"
modules=java.base,java.logging,java.management,java.naming,java.sql,jdk.management,jdk.unsupported
"${JAVA_HOME:+$JAVA_HOME/bin/}jlink" --add-modules "$modules" --strip-debug --no-header-files --no-man-pages \
    --output "$stage/jvm"

# The crate's other tests are of the stand-in. Naming the JNI crate lets these use the dependencies just built.
cargo test --locked --no-run --profile "$profile" --package nd4j-rust-cuda --package nd4j-rust-jni \
    --test against_cpu --test cublas --test tf32 --message-format json-render-diagnostics |
    sed -n 's/.*"executable":"\([^"]*\)".*/\1/p' |
    while read -r binary; do
        name=$(basename "$binary")
        strip -o "$stage/rust/${name%-*}" "$binary"
    done

tar --create --directory "$stage" . | xz --threads=0 >"$pack/contents.tar.xz"
cp tests/gpu/run.sh "$pack/"

bytes=$(du --summarize --bytes "$pack" | cut -f1)
if ((bytes > most_bytes)); then
    echo "$pack has $bytes bytes, which is more than $most_bytes" >&2
    exit 1
fi
echo "$pack has $((bytes >> 20)) MiB. Copy it to the machine with the GPU, and run its run.sh there."
