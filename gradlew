#!/bin/sh
# Runs Gradle: one on the PATH if it is of the right major version, else conda-forge's where micromamba is
# installed, else the one that Gradle's own wrapper downloads.
set -eu

root=$(cd "$(dirname "$0")" && pwd)
wrapper="$root/gradle/wrapper"
version=$(sed -n 's/^distributionUrl=.*gradle-\(.*\)-bin\.zip.*/\1/p' "$wrapper/gradle-wrapper.properties")

if command -v gradle >/dev/null && gradle --version 2>/dev/null | grep -q "^Gradle ${version%%.*}\."; then
    exec gradle "$@"
fi

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/nd4j-rust/gradle-$version"
if [ ! -x "$prefix/bin/gradle" ] && command -v micromamba >/dev/null; then
    echo "Installing Gradle $version from conda-forge in $prefix" >&2
    # Its only dependency is a JDK, and the user's own is the one to build with.
    micromamba create --yes --quiet --no-deps --prefix "$prefix" --channel conda-forge "gradle=$version" >&2 ||
        echo "That failed; using Gradle's wrapper instead" >&2
fi
if [ -x "$prefix/bin/gradle" ]; then
    exec "$prefix/bin/gradle" "$@"
fi

exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -Xmx64m -Dorg.gradle.appname=gradlew -jar "$wrapper/gradle-wrapper.jar" "$@"
