# shellcheck shell=bash
# Probes real servers on the official SDKs and the samples, and runs the GitHub Action's scripts.
set -euo pipefail
source pipeline/dev/xtask/tools.sh

export LIVE_SERVERS=$built/live-servers
node_environment "$LIVE_SERVERS" --ignore-scripts @modelcontextprotocol/{sdk@1.32.3,server@2.6.0,node@2.1.2} \
  @modelcontextprotocol/server-everything@2026.8.31 zod@4 typescript@5.9
python_environment "$LIVE_SERVERS/python-1" mcp==1.30.0 'fastmcp>=2.10,<3'
python_environment "$LIVE_SERVERS/python-2" mcp==2.4.1
system_program jq
cp toolkit/probe/tests/servers/*.{mjs,py} "$LIVE_SERVERS"
cargo build --quiet --manifest-path toolkit/probe/tests/servers/rmcp/Cargo.toml --target-dir "$LIVE_SERVERS/rmcp"

# The tests get a scratch home and, where the system allows it, a network with nothing but loopback.
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
runner="'env', 'HOME=$home'"
if unshare -n ip link set lo up 2>/dev/null; then
  runner+=", 'unshare', '-n', 'sh', '-c', 'ip link set lo up && exec \"\$@\"', '-'"
fi
cargo test --quiet --workspace --tests --config "target.'cfg(unix)'.runner = [$runner]" -- --ignored sdks:: action::
