name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    name: ${{ matrix.command }}
    runs-on: ubuntu-24.04
    # The oldest libraries that cqlpp supports. --init reaps the servers that the tests stop.
    container:
      image: debian:12
      options: --init
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        command: [.ci/run, ./dev package]
    steps:
      # Without git, the checkout would be no repository.
      - run: apt-get update -qq && apt-get install -qq --no-install-recommends ca-certificates git
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      # ./dev installs everything else.
      - run: .ci/toolchain
      - run: ${{ matrix.command }}
