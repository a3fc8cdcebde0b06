#!/usr/bin/env bash
# Builds the stand-in driver as OUT_DIR/libcuda.so.1, and its own tests as OUT_DIR/selftest.
# Needs g++ and make, on x86-64 Linux.
set -euo pipefail
out=$(realpath -m "${1:?usage: build.sh OUT_DIR}")
mkdir -p "$out"
# Several test processes may ask at once.
exec flock "$out" make --silent --jobs "$(nproc)" --directory "$(dirname "$0")" OUT="$out"
