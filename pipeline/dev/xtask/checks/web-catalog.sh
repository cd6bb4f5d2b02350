# shellcheck shell=bash
# Lints and type-checks the web catalog, then drives it in headless Chromium.
set -euo pipefail
source pipeline/dev/xtask/tools.sh

node_tools
browser=$(chromium_path)

site=stages/compile/site
tsc --allowJs --checkJs --noEmit --strict --target es2023 --skipLibCheck "$site"/*.js
(cd "$site" && eslint --max-warnings 0 . && prettier --log-level warn --check .)

build_programs
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
node "$site/tests/build.cjs" "$built/debug/mcp-passport" "$built/debug/examples/publish" "$scratch" >/dev/null
MCP_PASSPORT=$built/debug/mcp-passport CHROMIUM=$browser SITE_ROOT=$scratch node --test "$site"/tests/*.test.cjs
