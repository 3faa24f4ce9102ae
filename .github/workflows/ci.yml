name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  without-ros:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  colcon:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy, lyrical]
    steps:
      - uses: actions/checkout@v4
      - run: docker build --build-arg DISTRO=${{ matrix.distro }} --build-arg WITH=tests -t irst_ros .
      # The tests send 640×512 frames through shared memory.
      - run: >-
          docker run --rm --shm-size 1g irst_ros
          colcon test --return-code-on-test-failure --event-handlers console_direct+
