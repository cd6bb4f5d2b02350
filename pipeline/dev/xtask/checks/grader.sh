# shellcheck shell=bash
# Builds the grading page into the program, and checks in Chromium that the page which `sync` writes
# gives the command line's card.
set -euo pipefail
source pipeline/dev/xtask/tools.sh

node_tools
browser=$(chromium_path)

(
  cd toolkit/grader
  eslint --max-warnings 0 .
  prettier --log-level warn --check ./*.cjs page
  tsc --allowJs --checkJs --strict --noEmit --target es2023 ../../stages/compile/site/common.js page/grade.js
)

build_grader
cargo build --quiet --workspace --bin mcp-passport
program=$built/debug/mcp-passport
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$program" sync --from data/samples/tide-tables --root "$scratch" >/dev/null
CHROMIUM=$browser SITE_ROOT=$scratch MCP_PASSPORT=$program node --test toolkit/grader/page.test.cjs
