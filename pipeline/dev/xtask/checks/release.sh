# shellcheck shell=bash
# Builds what a release ships and uses it: the archive, the wheel, the limits and the manual's commands.
set -euo pipefail
source pipeline/dev/xtask/tools.sh

release=$built/release-tools
python_environment "$release" 'maturin>=1.9,<2' 'fastmcp>=2.10,<3'
cargo fmt --check --manifest-path pipeline/dev/fuzz/Cargo.toml
cargo xtask release version

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cargo package --quiet --workspace --no-verify --allow-dirty --target-dir "$scratch"
cargo xtask release archive "$scratch"
python3 pipeline/dev/xtask/checks/limits.py "$built/release/mcp-passport"
build_programs
"$release/bin/python" pipeline/dev/xtask/checks/commands.py "$built/release/mcp-passport" "$built/debug/examples/serve"
PATH=$PATH:$release/bin cargo xtask release wheel "$scratch"
