name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  quick:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal --component rustfmt,clippy
      - run: rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
        with:
          shared-key: debug
      - run: cargo xtask check --quick

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2022]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal
      - run: rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --workspace --no-fail-fast

  named:
    name: ${{ matrix.check }}
    strategy:
      fail-fast: false
      matrix:
        check:
          - rust-models
          - go-models
          - python-models
          - javascript-models
          - python
          - workflows
          - deny
          - quiet-scan
          - hub
          - dataset
          - nights
          - tutorials
          - web-catalog
          - semantic
          - bundles
          - real-registries
          - live
          - configs
          - grader
          - release
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal --component rustfmt,clippy
      - run: rustup default 1.95.0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      # They start from the quick job's build, since a cache for each would not fit the quota.
      - uses: Swatinem/rust-cache@v2
        with:
          shared-key: debug
          save-if: false
      - run: cargo xtask check ${{ matrix.check }}
