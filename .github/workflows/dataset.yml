name: Dataset

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      max-shrink:
        description: Publish even if the dataset shrinks by up to this many percent
        default: "2"

permissions:
  contents: read

# Each run builds on the snapshot of the one before.
concurrency:
  group: dataset

env:
  GH_REPO: ${{ github.repository }}

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      - run: cargo build --release --locked --bin mcp-passport
      # Every job starts from the same snapshot, and the run ends here if that cannot be had.
      - name: Download the last snapshot
        run: |
          mkdir start && cp target/release/mcp-passport start/
          start/mcp-passport update --github "$GH_REPO" --if-published --root .
          if [ -d snapshots/latest ]; then cp -RL snapshots/latest start/previous; fi
        env:
          MCP_PASSPORT_TOKEN_GITHUB: ${{ github.token }}
      - uses: actions/upload-artifact@v4
        with:
          name: start
          path: start
          retention-days: 2

  shard:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    strategy:
      fail-fast: false
      matrix:
        index: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.index }}/${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: start
          path: start
      - run: chmod +x start/mcp-passport
      - name: Let Cargo record its registry's address
        run: cargo info serde
        working-directory: ${{ runner.temp }}
      - uses: actions/cache/restore@v4
        with:
          path: data/work
          key: work-${{ matrix.index }}-of-${{ strategy.job-total }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: work-${{ matrix.index }}-of-${{ strategy.job-total }}-
      - name: Take this shard's part of the last snapshot
        if: hashFiles('start/previous/manifest.json') != ''
        run: start/mcp-passport merge start/previous --shard "$SHARD"
      # A cancellation is signalled to the step's own process, so that has to be the binary.
      - name: Sync
        run: exec start/mcp-passport sync --all --osv --shard "$SHARD" --time-budget 18000 --config .github/mcp-passport.toml
        env:
          MCP_PASSPORT_CONTACT: ${{ github.server_url }}/${{ github.repository }}
          MCP_PASSPORT_TOKEN_GITHUB: ${{ secrets.CRAWL_GITHUB_TOKEN || github.token }}
          MCP_PASSPORT_TOKEN_DOCKER_HUB: ${{ secrets.DOCKER_HUB_LOGIN }}
          MCP_PASSPORT_TOKEN_DOCKER_AUTH: ${{ secrets.DOCKER_HUB_LOGIN }}
          MCP_PASSPORT_ENDPOINT_NPM_REPLICATE: ${{ vars.ENDPOINT_NPM_REPLICATE }}
          MCP_PASSPORT_ENDPOINT_NPM_DOWNLOADS: ${{ vars.ENDPOINT_NPM_DOWNLOADS }}
          MCP_PASSPORT_ENDPOINT_MAVEN_SEARCH: ${{ vars.ENDPOINT_MAVEN_SEARCH }}
          MCP_PASSPORT_ENDPOINT_GO_INDEX: ${{ vars.ENDPOINT_GO_INDEX }}
          MCP_PASSPORT_ENDPOINT_GO_PKGSITE: ${{ vars.ENDPOINT_GO_PKGSITE }}
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.index }}
          path: snapshots/latest/*
          if-no-files-found: error
          retention-days: 2
      # The shards share a cache of 10 GB. All that the crawl's state does not hold, the snapshot does.
      - name: Keep the working state under 2 GB
        run: |
          if [ "$(du -sm data/work | cut -f1)" -gt 2000 ]; then
            find data/work -mindepth 1 -maxdepth 1 ! -name crawl -exec rm -r {} +
          fi
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: data/work
          key: work-${{ matrix.index }}-of-${{ strategy.job-total }}-${{ github.run_id }}-${{ github.run_attempt }}

  publish:
    needs: [build, shard]
    # The packages of a shard that failed stay as the last snapshot has them.
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: write
      id-token: write
      attestations: write
    outputs:
      is-new: ${{ steps.merge.outputs.is-new }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: parts
      - name: Merge the shards, unless the result has shrunk
        id: merge
        run: |
          chmod +x parts/start/mcp-passport
          if [ -d parts/start/previous ]; then mv parts/start/previous snapshots/latest; fi
          parts/start/mcp-passport merge parts/shard-* --allow-missing-shards --max-shrink "$MAX_SHRINK" --json >merged.json
          version=$(parts/start/mcp-passport export-snapshot assets)
          printf 'is-new=%s\nversion=%s\n' "$(jq .is_new merged.json)" "$version" >>"$GITHUB_OUTPUT"
        env:
          MAX_SHRINK: ${{ inputs.max-shrink || '2' }}
      - if: steps.merge.outputs.is-new == 'true'
        uses: actions/attest-build-provenance@v2
        with:
          subject-path: assets/*
      # gh keeps the release a draft until every asset is there.
      - name: Publish the snapshot
        if: steps.merge.outputs.is-new == 'true'
        run: |
          jq -r '.row_counts | "\(.packages) packages, \(.releases) releases, \(.tools) distinct tools."' merged.json |
            gh release create "dataset-$VERSION" assets/* --latest --title "Dataset $VERSION" --notes-file -
        env:
          GH_TOKEN: ${{ github.token }}
          VERSION: ${{ steps.merge.outputs.version }}
      - name: Add the grading page
        if: steps.merge.outputs.is-new == 'true'
        run: rustup target add wasm32-unknown-unknown && toolkit/grader/build.sh reports
      - if: steps.merge.outputs.is-new == 'true'
        uses: actions/upload-pages-artifact@v3
        with:
          path: reports

  pages:
    needs: publish
    if: ${{ !cancelled() && needs.publish.result == 'success' && needs.publish.outputs.is-new == 'true' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
