# Cross-builds the jar once, and tests that jar on each platform.
name: platforms

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - run: ./gradlew check

  jar:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python3 -m pip install -r gradle/requirements.txt
      - run: ./gradlew -Pplatforms=all assemble :tests:stagePlatformTests
      - run: tests/platforms/run host ops
      - uses: actions/upload-artifact@v4
        with:
          name: jars
          path: |
            java/backend/build/libs
            java/jcudnn/build/libs
      - uses: actions/upload-artifact@v4
        with:
          name: platform-tests
          path: build/platform-tests/lib

  test:
    name: ${{ matrix.platform }}
    needs: jar
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x86_64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: linux-musl-x86_64, runner: ubuntu-24.04, image: "eclipse-temurin:21-jre-alpine" }
          - { platform: linux-musl-arm64, runner: ubuntu-24.04-arm, image: "eclipse-temurin:21-jre-alpine" }
          - { platform: macosx-x86_64, runner: macos-15-intel }
          - { platform: macosx-arm64, runner: macos-15 }
          - { platform: windows-x86_64, runner: windows-2025 }
    defaults:
      run:
        shell: bash
    env:
      JDK_JAVA_OPTIONS: -Dexpected.platform=${{ matrix.platform }}
      IMAGE: ${{ matrix.image }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: platform-tests
          path: build/platform-tests/lib
      - if: ${{ !matrix.image }}
        uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 21
      - if: ${{ !matrix.image }}
        run: tests/platforms/run host alone
      - if: ${{ matrix.image }}
        run: >
          docker run --rm --env JDK_JAVA_OPTIONS --volume "$PWD:/repository" "$IMAGE"
          sh -c 'apk add bash && /repository/tests/platforms/run host alone'
