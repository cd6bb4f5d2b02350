# shellcheck shell=bash
# Runs the scheduled build's own steps against the mock registry: a trial, and two nights.
set -euo pipefail
source pipeline/dev/xtask/tools.sh

python_environment "$built/nights" pyyaml==6.0.5
system_program jq
system_program curl
cargo build --quiet --workspace --bin mcp-passport --example nights
"$built/nights/bin/python" -B pipeline/dev/xtask/bench/nights.py --binaries "$built/debug" \
  --trial --nights 2 --speed 600
