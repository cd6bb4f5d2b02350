name: Release

# A tag publishes. A manual run is a dry run: it builds and tests everything, and uploads only to the test index.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
    inputs:
      version-suffix:
        description: Added to the wheel's version, such as .dev3, because an index takes each version once
        required: false

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        # Built against glibc 2.28, the Linux programs run on older systems than the runner.
        include:
          - os: ubuntu-24.04
            container: quay.io/pypa/manylinux_2_28_x86_64
          - os: ubuntu-24.04-arm
            container: quay.io/pypa/manylinux_2_28_aarch64
          - os: macos-15
          - os: windows-2022
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    env:
      # Its dataset becomes the program's default catalog.
      MCP_PASSPORT_REPOSITORY: ${{ github.repository }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Put rustup and Python on the container's path
        if: matrix.container
        run: |
          curl --proto '=https' -fsS https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          printf '%s\n' "$HOME/.cargo/bin" /opt/python/cp311-cp311/bin >>"$GITHUB_PATH"
      - run: rustup toolchain install 1.95.0 --profile minimal --target wasm32-unknown-unknown && rustup default 1.95.0
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Check and set the version
        env:
          TAG: ${{ github.event_name == 'push' && github.ref_name || '' }}
          SUFFIX: ${{ inputs.version-suffix }}
        run: cargo xtask release version --tag="$TAG" --suffix="$SUFFIX"
      - run: cargo xtask release archive dist/archives
      - run: python -m pip install 'maturin>=1.9,<2' && PYTHON=python cargo xtask release wheel dist/wheels
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.os }}
          path: dist

  wheels:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      id-token: write
    env:
      INDEX: ${{ vars[github.event_name == 'push' && 'PYTHON_INDEX_UPLOAD_URL' || 'TEST_PYTHON_INDEX_UPLOAD_URL'] }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - if: env.INDEX == ''
        run: echo "::warning::The wheels were not uploaded, because the repository variable with the index's address is not set."
      - if: env.INDEX != ''
        uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: dist/wheels
          repository-url: ${{ env.INDEX }}

  archives:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      # The release marked as the latest must stay the dataset's, whose address programs rely on.
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          mv dist/wheels/* dist/archives
          cd dist/archives
          sha256sum -- *.tar.gz *.whl >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --latest=false --notes "" -- *
