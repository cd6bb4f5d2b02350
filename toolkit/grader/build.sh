#!/usr/bin/env bash
# Adds the grading page to the reports, as grade/. Needs Rust with the wasm32-unknown-unknown target.
# A program that is built with MCP_PASSPORT_GRADER set to that folder writes the page itself.
# Usage: toolkit/grader/build.sh [REPORTS]
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
page=${1:-reports}/grade

cargo build --quiet --release --manifest-path "$root/toolkit/grader/Cargo.toml" \
  --target wasm32-unknown-unknown --target-dir "$root/target/grader" \
  --config 'profile.release.opt-level="s"' --config 'profile.release.strip=true'

# A file that has not changed keeps its time, or the programs that carry it would be built again.
place() {
  cat >"$page/$1.tmp"
  if cmp -s "$page/$1.tmp" "$page/$1"; then rm "$page/$1.tmp"; else mv "$page/$1.tmp" "$page/$1"; fi
}

mkdir -p "$page"
place index.html <"$root/toolkit/grader/page/index.html"
place grade.js <"$root/toolkit/grader/page/grade.js"
# A page that is opened from disk can load a script, but no other file.
module=$root/target/grader/wasm32-unknown-unknown/release/mcp_passport_grader.wasm
printf 'globalThis.graderModule = "%s";\n' "$(gzip -9n <"$module" | base64 | tr -d '\r\n')" | place module.js
