# shellcheck shell=bash
# Holds the dependencies to deny.toml. Advisories are Dependabot's job, since they change without a commit.
set -euo pipefail
source pipeline/dev/xtask/tools.sh

version=0.19.0
tools=$built/deny-tools
if command -v micromamba >/dev/null; then
  conda_environment "$tools" "cargo-deny=$version"
else
  cargo install --quiet --locked --root "$tools" "cargo-deny@$version"
fi
"$tools/bin/cargo-deny" --locked check --hide-inclusion-graph licenses bans sources
