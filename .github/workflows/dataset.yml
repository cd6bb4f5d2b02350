name: Dataset

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      trial:
        description: Crawl for ten minutes, and publish and keep nothing
        type: boolean
        default: false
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
  QUEUE_SECONDS: ${{ inputs.trial && 180 || 2700 }}
  SHARD_SECONDS: ${{ inputs.trial && 420 || 18000 }}
  # With five, passports.json.gz would outgrow a release's file before a million releases.
  FULL_TOOLSETS: ${{ vars.FULL_TOOLSETS || 1 }}
  MCP_PASSPORT_CONTACT: ${{ github.server_url }}/${{ github.repository }}
  MCP_PASSPORT_ENDPOINT_NPM_REPLICATE: ${{ vars.ENDPOINT_NPM_REPLICATE }}
  MCP_PASSPORT_ENDPOINT_NPM_DOWNLOADS: ${{ vars.ENDPOINT_NPM_DOWNLOADS }}
  MCP_PASSPORT_ENDPOINT_MAVEN_SEARCH: ${{ vars.ENDPOINT_MAVEN_SEARCH }}
  MCP_PASSPORT_ENDPOINT_GO_INDEX: ${{ vars.ENDPOINT_GO_INDEX }}
  MCP_PASSPORT_ENDPOINT_GO_PKGSITE: ${{ vars.ENDPOINT_GO_PKGSITE }}

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal --target wasm32-unknown-unknown && rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      - run: cargo build --release --locked --bin mcp-passport && mkdir start && cp target/release/mcp-passport start/
        env:
          MCP_PASSPORT_REPOSITORY: ${{ github.repository }}
      # The catalog links to it only if it is there first.
      - name: Build the grading page
        run: toolkit/grader/build.sh start/reports
      # Every job starts from the same snapshot, and the run ends here if that cannot be had.
      - name: Download the last snapshot
        run: |
          start/mcp-passport update --github "$GH_REPO" --if-published --root .
          if [ -d snapshots/latest ]; then mv "$(realpath snapshots/latest)" start/previous; fi
          if [ -d snapshots/deltas ]; then mv snapshots/deltas start/; fi
        env:
          MCP_PASSPORT_TOKEN_GITHUB: ${{ github.token }}
      - uses: actions/upload-artifact@v4
        with:
          name: start
          path: start
          compression-level: 0
          retention-days: 2

  queue:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 70
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: start
          path: start
      - run: |
          chmod +x start/mcp-passport
          if [ -d start/previous ]; then mv start/previous snapshots/latest; fi
      - name: Let Cargo record its registry's address
        run: cargo info serde
        working-directory: ${{ runner.temp }}
      - uses: actions/cache/restore@v4
        with:
          path: data/work
          key: queues-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: queues-
      # If it fails, the shards still have what earlier nights found.
      - name: Read the listings
        continue-on-error: true
        run: exec start/mcp-passport queue --shards 4 --time-budget "$QUEUE_SECONDS" --config .github/mcp-passport.toml
        env:
          MCP_PASSPORT_TOKEN_GITHUB: ${{ secrets.CRAWL_GITHUB_TOKEN || github.token }}
          MCP_PASSPORT_TOKEN_DOCKER_HUB: ${{ secrets.DOCKER_HUB_LOGIN }}
          MCP_PASSPORT_TOKEN_DOCKER_AUTH: ${{ secrets.DOCKER_HUB_LOGIN }}
      - uses: actions/upload-artifact@v4
        with:
          name: queues
          path: data/work
          if-no-files-found: error
          retention-days: 2
      - if: ${{ !inputs.trial }}
        uses: actions/cache/save@v4
        with:
          path: data/work
          key: queues-${{ github.run_id }}-${{ github.run_attempt }}

  shard:
    needs: queue
    runs-on: ubuntu-24.04
    timeout-minutes: 355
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
      - if: runner.environment == 'github-hosted'
        run: .github/dataset/free-disk.sh
      - uses: actions/download-artifact@v4
        with:
          name: start
          path: start
      - uses: actions/download-artifact@v4
        with:
          name: queues
          path: found/data/work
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
        run: |
          start/mcp-passport merge start/previous --shard "$SHARD" --full-toolsets 1 --site-budget 0
          rm -r start/previous
      # A cancellation is signalled to the step's own process, so that has to be the binary.
      # One shard reads the advisories, and the merge applies them to all.
      - name: Sync
        run: >-
          exec start/mcp-passport sync --all --queues found --shard "$SHARD" --time-budget "$SHARD_SECONDS"
          --always-publish --full-toolsets 1 --site-budget 0 --config .github/mcp-passport.toml
          ${{ matrix.index == 1 && '--osv' || '' }}
        env:
          MCP_PASSPORT_TOKEN_GITHUB: ${{ secrets.CRAWL_GITHUB_TOKEN || github.token }}
          MCP_PASSPORT_TOKEN_DOCKER_HUB: ${{ secrets.DOCKER_HUB_LOGIN }}
          MCP_PASSPORT_TOKEN_DOCKER_AUTH: ${{ secrets.DOCKER_HUB_LOGIN }}
      # A sync that fails for one source, such as the advisories, has still published the others.
      - if: ${{ !cancelled() }}
        run: start/mcp-passport export-snapshot part --for-merge
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.index }}
          path: part
          if-no-files-found: error
          compression-level: 0
          retention-days: 2
      # The shards share a cache of 10 GB. All that the crawl's state does not hold, the snapshot does.
      - name: Keep the working state under 2 GB
        if: ${{ !cancelled() }}
        run: |
          start/mcp-passport prune --work || true
          if [ "$(du -sm data/work | cut -f1)" -gt 2000 ]; then
            find data/work -mindepth 1 -maxdepth 1 ! -name crawl -exec rm -r {} +
          fi
      - if: ${{ !cancelled() && !inputs.trial }}
        uses: actions/cache/save@v4
        with:
          path: data/work
          key: work-${{ matrix.index }}-of-${{ strategy.job-total }}-${{ github.run_id }}-${{ github.run_attempt }}

  publish:
    needs: [queue, shard]
    # The packages of a shard that failed stay as the last snapshot has them.
    if: ${{ !cancelled() && needs.queue.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    permissions:
      contents: write
      id-token: write
      attestations: write
    outputs:
      publishes: ${{ steps.merge.outputs.publishes }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - if: runner.environment == 'github-hosted'
        run: .github/dataset/free-disk.sh
      - uses: actions/download-artifact@v4
        with:
          path: parts
      - name: Merge the shards, unless the result has shrunk
        id: merge
        run: |
          chmod +x parts/start/mcp-passport
          if [ -d parts/start/previous ]; then mv parts/start/previous snapshots/latest; fi
          if [ -d parts/start/deltas ]; then mv parts/start/deltas snapshots/; fi
          mv parts/start/reports/grade reports/
          parts/start/mcp-passport merge parts/shard-* --use-up --allow-missing-shards --max-shrink "$MAX_SHRINK" \
            --full-toolsets "$FULL_TOOLSETS" --json >merged.json
          parts/start/mcp-passport prune --keep 1 --work
          version=$(parts/start/mcp-passport export-snapshot assets --use-up --notes notes.md)
          cat notes.md >>"$GITHUB_STEP_SUMMARY"
          publishes=$(jq --argjson trial "$IS_TRIAL" '.is_new and ($trial | not)' merged.json)
          printf 'publishes=%s\nversion=%s\n' "$publishes" "$version" >>"$GITHUB_OUTPUT"
        env:
          MAX_SHRINK: ${{ inputs.max-shrink || '2' }}
          IS_TRIAL: ${{ inputs.trial || false }}
      - name: Keep a trial's snapshot to look at
        if: inputs.trial
        uses: actions/upload-artifact@v4
        with:
          name: trial
          path: assets
          retention-days: 7
      - name: Wait for the token's quota
        if: steps.merge.outputs.publishes == 'true'
        run: .github/dataset/wait-for-quota.sh
        env:
          GH_TOKEN: ${{ github.token }}
      # A private repository gets no attestation on most plans.
      - if: steps.merge.outputs.publishes == 'true'
        continue-on-error: true
        uses: actions/attest-build-provenance@v2
        with:
          subject-path: assets/*
      - name: Publish the snapshot
        if: steps.merge.outputs.publishes == 'true'
        run: .github/dataset/release.sh "$VERSION" assets notes.md
        env:
          GH_TOKEN: ${{ github.token }}
          VERSION: ${{ steps.merge.outputs.version }}
      - if: steps.merge.outputs.publishes == 'true'
        uses: actions/upload-pages-artifact@v3
        with:
          path: reports

  pages:
    needs: publish
    if: ${{ !cancelled() && needs.publish.result == 'success' && needs.publish.outputs.publishes == 'true' }}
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
